import numpy as np
import pytest

from explorer_core import cluster
from explorer_core.workspace import naming
from explorer_core.workspace.settings import built_in
from explorer_core.workspace.workspace import Workspace
from tests.workspace.works import dataset_of, on_file

WINE = dataset_of(Workspace(built_in("wine")))
NAMES = ["Rich", "Light", "Sharp"]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("change", [{"scale": "robust"}, {"columns": WINE.names[1:]}])
def test_names_and_numbers_follow_their_rows(change, seed):
    before = cluster(WINE.X, 3)
    data = dataset_of(Workspace(built_in("wine", **change)))
    after = naming.renumbered(cluster(data.X, 3), np.random.default_rng(seed).permutation(3))
    found = naming.match(naming.Naming.of(WINE, before, NAMES), data, after)
    assert np.mean(np.array(found.names)[after.labels] == np.array(NAMES)[before.labels]) > 0.9
    shown = naming.renumbered(after, found.order)
    assert np.mean(shown.labels == before.labels) > 0.9
    assert np.array_equal(shown.problem.assign(shown.steps[-1].sites).labels, shown.labels)


def clustered(values, sites):
    data = dataset_of(on_file(("x\n" + "".join(f"{value}\n" for value in values)).encode(), scale="none"))
    return data, cluster(data.X, len(sites), init=np.array(sites, dtype=float)[:, None])


LINE = [0.5, 1.5, 10.5, 11.5, 90.5, 91.5]


def test_a_cluster_that_splits_is_named_as_unmatched_and_the_others_keep_their_numbers():
    named = naming.Naming.of(*clustered(LINE, [5, 90]), ["Low", "High"])
    found = naming.match(named, *clustered(LINE, [1, 11, 90]))
    assert (found.names, found.unmatched, found.order.tolist()) == (["", "", "High"], ["Low"], [0, 2, 1])


def test_names_given_for_another_k_do_not_erase_the_first():
    two, three = clustered(LINE, [5, 90]), clustered(LINE, [1, 11, 90])
    namings = naming.renamed(naming.renamed((), *two, ["Low", "High"]), *three, ["a", "b", "c"])
    assert naming.best_match(namings, *two).names == ["Low", "High"]
    assert len(naming.renamed(namings, *two, ["Less", "More"])) == 2


def test_names_do_not_pass_to_a_table_with_other_rows():
    named = naming.Naming.of(*clustered(LINE, [5, 90]), ["Low", "High"])
    assert naming.match(named, *clustered(LINE[1:], [5, 90])).unmatched == ["Low", "High"]
