"""Work to save and reopen."""

import numpy as np

from explorer_core import cluster
from explorer_core.data.dataset import Choices
from explorer_core.data.prepare import prepare
from explorer_core.readers.file import Blob, File
from explorer_core.readers.table import Reading
from explorer_core.workspace.blobs import ArrayBlob
from explorer_core.workspace.building import table_of
from explorer_core.workspace.naming import Naming
from explorer_core.workspace.runs import Run
from explorer_core.workspace.settings import FILE, Settings, Source
from explorer_core.workspace.workspace import Workspace

SHOPS = "shop;größe;sales;staff\nA;1,5;10;1\nB;2,5;11;1\nC;9,5;50;4\nD;8,5;52;5\nE;;90;9\n".encode("cp1252")


def on_file(content=SHOPS, name="shops.csv", **changes):
    source = Source(FILE, file=File(name, Blob(content)))
    return Workspace(Settings().with_source(source)).changed(**changes)


def dataset_of(work):
    return prepare(table_of(work.settings.source), work.settings.choices)


def with_everything():
    work = on_file(
        file=File("shops.csv", Blob(SHOPS), Reading(encoding="cp1252", decimal=",")),
        choices=Choices(("größe", "sales", "staff"), "none", missing_codes=(-999.0,)),
        k=2,
        objective="median",
        seed=7,
        plane="columns",
        across="sales",
    )
    data = dataset_of(work)
    result = cluster(data.X, 2, "median", init=data.X[[0, 2]])
    work = work.adopting(Run.of(work.settings, result))
    return work.changed(namings=(Naming.of(data, result, ["Small", "Große"]),), hand=ArrayBlob.of(np.eye(2, 3)))
