"""Work on places that version 1 stored. Each file was written by that release."""

from pathlib import Path

import pytest

from explorer_core.data.prepare import prepare
from explorer_core.workspace.folders import MemoryFolder
from explorer_core.workspace.problem_builder import table_of
from explorer_core.workspace.project import read_project
from explorer_core.workspace.store import Store, name_of

STORED = Path(__file__).parent / "stored"
CELLE, DORUM = (52.6, 10.1), (53.7, 8.6)


def kept_with_labels(label=b"Dorum"):
    """The app's folder after two towns were chosen as existing and candidates uploaded: the pins are their labels."""
    folder = MemoryFolder()
    for file in (STORED / "v1-label-pins").iterdir():
        folder.write("owner", file.name, file.read_bytes().replace(b'"Dorum"', b'"%s"' % label))
    (tab,) = [file.name.removeprefix("desk-") for file in (STORED / "v1-label-pins").glob("desk-*")]
    return Store(folder, 10**9, 3600), tab


@pytest.mark.parametrize("label", [b"Dorum", b"Dorum (53.7, 8.6)", b"At 53.7, 8.6"])
def test_pins_that_were_stored_as_labels_are_places_again(label):
    store, tab = kept_with_labels(label)
    (listed,) = store.recent("owner")
    for work in (store.work("owner", listed.name), store.tab_state("owner", tab).current):
        assert work.spec.problem.pins == (CELLE, DORUM)
        assert work.spec.preparation.candidates.name == "stores.csv"


def test_work_that_an_earlier_release_kept_is_listed_once_after_its_first_edit():
    store, tab = kept_with_labels()
    kept = store.tab_state("owner", tab)
    store.save("owner", "next", kept)
    assert [recent.name for recent in store.recent("owner")] == [name_of(kept.current)]
    store.save("owner", "next", kept.editing(kept.current.changed(k=4)), replacing=kept.current)
    assert [recent.outline.spec.k for recent in store.recent("owner")] == [4]


def test_a_label_whose_place_is_gone_is_named():
    store, tab = kept_with_labels(b"Potsdam")
    spec = store.tab_state("owner", tab).current.spec
    assert spec.problem.pins == (CELLE,)
    assert "“Potsdam”" in spec.source.file.notice
    assert prepare(table_of(spec.source), spec.preparation).candidates.names == ("North", "South")


def test_a_row_with_no_coordinates_stays_left_out():
    work, data = read_project((STORED / "v1-gap.cluster").read_bytes())
    assert (work.spec.preparation.leave_out, data.rows.tolist()) == ((0,), [1, 2, 3])


def test_a_list_with_no_heading_keeps_the_sites_that_it_had():
    _, data = read_project((STORED / "v1-names.cluster").read_bytes())
    assert data.fixed.names == ("Dorum",)
    assert any("“Celle”, is taken as a heading" in note for note in data.notes)
