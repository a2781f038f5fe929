import numpy as np
import pytest

from explorer_core import cluster, prove, verify
from explorer_core.workspace import cluster_names
from explorer_core.workspace.default_specs import built_in
from explorer_core.workspace.workspace import Workspace
from tests.workspace.works import dataset_of, on_file

WINE = dataset_of(Workspace(built_in("wine")))
NAMES = ["Rich", "Light", "Sharp"]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("change", [{"scale": "robust"}, {"columns": WINE.names[1:]}])
def test_names_and_numbers_follow_their_rows(change, seed):
    before = cluster(WINE.X, 3)
    data = dataset_of(Workspace(built_in("wine", **change)))
    after = cluster_names.renumbered(cluster(data.X, 3), np.random.default_rng(seed).permutation(3))
    found = cluster_names.best_match([cluster_names.ClusterNames.of(WINE, before, NAMES)], data, after)
    assert np.mean(np.array(found.names)[after.labels] == np.array(NAMES)[before.labels]) > 0.9
    shown = cluster_names.renumbered(after, found.order)
    assert np.mean(shown.labels == before.labels) > 0.9
    assert np.array_equal(shown.problem.assign(shown.steps[-1].sites).labels, shown.labels)


def clustered(values, sites):
    data = dataset_of(on_file(("x\n" + "".join(f"{value}\n" for value in values)).encode(), scale="none"))
    return data, cluster(data.X, len(sites), init=np.array(sites, dtype=float)[:, None])


LINE = [0.5, 1.5, 10.5, 11.5, 90.5, 91.5]


def test_a_cluster_that_splits_is_named_as_unmatched_and_the_others_keep_their_numbers():
    named = cluster_names.ClusterNames.of(*clustered(LINE, [5, 90]), ["Low", "High"])
    found = cluster_names.best_match([named], *clustered(LINE, [1, 11, 90]))
    assert (found.names, found.unmatched, found.order.tolist()) == (["", "", "High"], ["Low"], [0, 2, 1])


def test_a_pinned_site_stays_first_and_takes_its_name_along():
    data, before = clustered(LINE, [1, 11, 91])
    named = cluster_names.ClusterNames.of(data, before, ["Low", "Middle", "High"])
    pinned = cluster(data.X, 3, fixed=[91])
    shown = cluster_names.renumbered(pinned, cluster_names.best_match([named], data, pinned).order)
    assert shown.sites.ravel().tolist() == [91, 11, 1]
    assert cluster_names.best_match([named], data, shown).names == ["High", "Middle", "Low"]
    assert verify(prove(shown, seconds=0).certificate()).cost == shown.cost


def test_under_limits_the_stored_labels_and_offsets_are_renumbered_too():
    result = cluster([0, 1, 2, 10], 2, max_size=2)
    shown = cluster_names.renumbered(result, np.array([1, 0]))
    assert shown.labels.tolist() == shown.steps[-1].labels.tolist() == [1, 1, 0, 0]
    assert result.solution.offsets[0] > result.solution.offsets[1]
    assert shown.solution.offsets.tolist() == result.solution.offsets[::-1].tolist()


def test_names_given_for_another_k_do_not_erase_the_first():
    two, three = clustered(LINE, [5, 90]), clustered(LINE, [1, 11, 90])
    namings = cluster_names.renamed(cluster_names.renamed((), *two, ["Low", "High"]), *three, ["a", "b", "c"])
    assert cluster_names.best_match(namings, *two).names == ["Low", "c"]
    assert len(cluster_names.renamed(namings, *two, ["Less", "More"])) == 2


GROUPS = [0, 1, 2, 10, 11, 50, 51, 52, 90, 91, 92, 99]
BY_K = {3: [5, 50, 90], 4: [1, 10, 50, 90], 5: [1, 10, 50, 91, 99]}


def test_a_new_name_follows_its_rows_to_every_k_and_a_merger_loses_none():
    three, four, five = (clustered(GROUPS, sites) for sites in BY_K.values())
    namings = cluster_names.renamed((), *four, ["A", "B", "C", "D"])
    assert cluster_names.best_match(namings, *three).names == ["A", "C", "D"]
    namings = cluster_names.renamed(namings, *three, ["A and B", "Middle", "D"])
    assert cluster_names.best_match(namings, *four).names == ["A", "B", "Middle", "D"]
    assert cluster_names.best_match(namings, *five).names == ["A", "B", "Middle", "D", ""]
    assert cluster_names.best_match(namings, *three).names == ["A and B", "Middle", "D"]
    assert cluster_names.best_match(cluster_names.renamed(namings, *three, ["", "", "D"]), *five).names == [
        "A",
        "B",
        "",
        "D",
        "",
    ]


def test_numbers_alone_push_out_no_names():
    namings = cluster_names.renamed((), *clustered(GROUPS, BY_K[3]), ["A", "B", "C"])
    for k in range(1, len(GROUPS) + 1):
        namings = cluster_names.numbered(namings, *clustered(GROUPS, GROUPS[:k]))
    assert (len(namings), namings[0].names) == (cluster_names.MOST_NAMINGS, ("A", "B", "C"))


def test_names_do_not_pass_to_a_table_with_other_rows():
    named = cluster_names.ClusterNames.of(*clustered(LINE, [5, 90]), ["Low", "High"])
    assert cluster_names.best_match([named], *clustered(LINE[1:], [5, 90])).unmatched == ["Low", "High"]
