"""Work to save and reopen."""

import numpy as np

from explorer_core import cluster
from explorer_core.data.prepare import prepare
from explorer_core.readers.file import ArrayBlob, Blob, File
from explorer_core.readers.table import ReadOptions
from explorer_core.spec import FILE, Preparation, Source
from explorer_core.workspace.cluster_names import ClusterNames
from explorer_core.workspace.default_specs import spec_for
from explorer_core.workspace.problem_builder import table_of
from explorer_core.workspace.stored_runs import Run
from explorer_core.workspace.workspace import Workspace

SHOPS = "shop;größe;sales;staff\nA;1,5;10;1\nB;2,5;11;1\nC;9,5;50;4\nD;8,5;52;5\nE;;90;9\n".encode("cp1252")


def on_file(content=SHOPS, name="shops.csv", **changes):
    source = Source(FILE, file=File(name, Blob(content)))
    return Workspace(spec_for(source)).changed(**changes)


def dataset_of(work):
    return prepare(table_of(work.spec.source), work.spec.preparation)


def with_everything():
    work = on_file(
        file=File("shops.csv", Blob(SHOPS), ReadOptions(encoding="cp1252", decimal=",")),
        preparation=Preparation(("größe", "sales", "staff"), "none", missing_codes=(-999.0,)),
        k=2,
        objective="median",
        seed=7,
        plane="columns",
        across="sales",
    )
    data = dataset_of(work)
    result = cluster(data.X, 2, "median", init=data.X[[0, 2]])
    work = work.adopting(Run.of(work.spec, result))
    return work.changed(namings=(ClusterNames.of(data, result, ["Small", "Große"]),), hand=ArrayBlob.of(np.eye(2, 3)))
