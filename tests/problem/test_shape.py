import numpy as np
import pytest
from sklearn.datasets import make_circles, make_moons

from benchmarks.shapes import LABELLED, labelled, offered, spirals
from explorer_core import ClusterExplorer, InputError, animate, choose_k, cluster, load, prove, verify
from explorer_core.analysis.choose_k.k_scan import scanning_k
from explorer_core.analysis.contingency import adjusted_rand
from explorer_core.analysis.curved_groups import counting_cut_groups
from explorer_core.data.generators import generate
from explorer_core.data.prepare import prepare
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.validate_problem import make_problem
from explorer_core.readers.table import Table
from explorer_core.runtime.resumable import finish, last
from explorer_core.spec import GeneratorOptions
from tests.support import shared

MOONS, SIDES = make_moons(300, noise=0.06, random_state=0)
published = pytest.mark.skipif(not LABELLED.exists(), reason="the reference data is absent")


def by_shape(X, k, *arguments, **options):
    return cluster(X, k, *arguments, distance="shape", **options)


@published
@pytest.mark.parametrize("name", ["atom", "jain", "lsun", "spiral", "aggregation"])
def test_published_shapes_are_found(name):
    X, classes = labelled(name)
    k = classes.max() + 1
    assert adjusted_rand(by_shape(X, k).labels, classes) >= 0.95
    if name != "aggregation":
        advice = choose_k(X, distance="shape")
        assert (advice.k, advice.clear) == (k, True)
        assert finish(counting_cut_groups(cluster(X, k)))


def test_sparse_spirals_get_few_neighbours():
    X, arms = spirals(100)
    result = by_shape(X, 3)
    assert adjusted_rand(result.labels, arms) == 1
    assert result.problem.embedding.neighbours < 10


@pytest.mark.parametrize("objective", ["means", "median", "center", "medoids"])
def test_the_result_is_in_the_users_terms(objective):
    X = 1.7e9 + 100 * MOONS
    result = by_shape(X, 2, objective)
    assert adjusted_rand(result.labels, SIDES) == 1
    np.testing.assert_array_equal(result.X, X)
    assert [result.labels[(site == X).all(axis=1)].item() for site in result.sites] == [0, 1]
    np.testing.assert_array_equal(animate(result).data[0].x, X[:, 0])


def test_copies_and_weights_leave_the_graph_alone():
    weights = np.random.default_rng(0).integers(0, 30, size=300)
    weighted = by_shape(MOONS, 3, sample_weight=weights)
    copied = by_shape(MOONS.repeat(weights, axis=0), 3)
    assert weighted.cost == pytest.approx(copied.cost)
    assert weighted.labels.repeat(weights).tolist() == copied.labels.tolist()


def test_stray_points_take_no_cluster():
    strays = [[9, 9], [9.1, 9], [9, 9.1], [-7, 3], [1e6, -3]]
    assert adjusted_rand(by_shape(np.vstack([MOONS, strays]), 2).labels[:300], SIDES) == 1


def test_more_pieces_than_k_are_joined_by_nearness_and_noted():
    rng = np.random.default_rng(0)
    X = np.repeat([[0, 0], [20, 0], [100, 0], [125, 0]], 40, axis=0) + rng.normal(size=(160, 2))
    result = by_shape(X, 2)
    assert result.labels.tolist() == [0] * 80 + [1] * 80
    assert "4 separate pieces" in result.notes[0]


@pytest.mark.parametrize(("n", "k"), [(1, 1), (2, 2), (3, 2), (5, 5), (7, 3), (12, 9)])
def test_the_smallest_inputs_fill_every_cluster(n, k):
    X = np.random.default_rng(n).random((n, 2)).repeat(2, axis=0)
    assert by_shape(X, k).sizes.all()
    assert choose_k(X, distance="shape").k <= n


def test_many_rows_are_sampled_and_say_so():
    X, sides = make_moons(12_000, noise=0.05, random_state=0)
    result = by_shape(X, 2)
    assert adjusted_rand(result.labels, sides) == 1
    assert "sample of 5,000 of the 12,000 rows" in result.notes[0]


def test_new_rows_and_starts_go_with_their_neighbours():
    estimator = ClusterExplorer(2, distance="shape").fit(MOONS)
    new, sides = make_moons(100, noise=0.06, random_state=1)
    assert adjusted_rand(estimator.predict(new), sides) == 1
    np.testing.assert_array_equal(estimator.predict(MOONS), estimator.labels_)
    swapped = by_shape(MOONS, 2, init=estimator.cluster_centers_[::-1])
    np.testing.assert_array_equal(swapped.labels, 1 - estimator.labels_)


@pytest.mark.parametrize(
    ("objective", "options"),
    [
        ("means", {}),
        ("means", {"sample_weight": np.arange(40) % 3}),
        ("means", {"max_size": 14}),
        ("median", {}),
        ("medoids", {}),
        ("center", {}),
    ],
)
def test_proofs_are_about_the_embedding_and_never_read_the_users_terms(objective, options, monkeypatch):
    for name in ("X", "sites"):
        monkeypatch.delattr(Clustering, name)
    X = np.random.default_rng(0).random((40, 2))
    proof = prove(by_shape(X, 3, objective, **options), seconds=0.7)
    checked = verify(proof.certificate())
    assert checked.cost == pytest.approx(proof.result.cost)
    assert "3 groups in the spectral embedding" in checked.scope


def test_a_survey_embeds_the_rows_for_each_k():
    survey = last(scanning_k(make_problem(MOONS, 3, distance="shape"), up_to=4))
    assert (survey.advice.k, survey.stage) == (2, "done")
    assert [survey.fits[k].cost for k in (1, 4)] == pytest.approx([0, by_shape(MOONS, 4).cost])


@pytest.mark.parametrize(("k", "options"), [(2, {"fixed": [[0, 0]]}), (2, {"candidates": MOONS}), (101, {})])
def test_what_makes_no_sense_is_refused(k, options):
    with pytest.raises(InputError, match="by connection"):
        by_shape(MOONS, k, **options)


def test_cut_moons_are_noticed_but_not_blobs_or_noise():
    rng = np.random.default_rng(0)
    noise = rng.random((400, 2))
    blobs = rng.normal(size=(400, 2)) + 6 * np.eye(3, 2)[np.arange(400) % 3]
    assert finish(counting_cut_groups(cluster(MOONS, 2)))
    assert not finish(counting_cut_groups(by_shape(MOONS, 2)))
    assert not any(finish(counting_cut_groups(cluster(X, k))) for X in (noise, blobs) for k in (2, 3, 4))
    assert not choose_k(noise, distance="shape").clear


@pytest.mark.parametrize("seed", [0, 1, 6])
def test_round_groups_of_which_some_touch_are_not_cut(seed):
    """Seed 0 is the first scene."""
    blobs = generate("blobs", GeneratorOptions(n=300, groups=5, separation=4.5, seed=seed))
    assert not finish(counting_cut_groups(cluster(prepare(Table.from_frame(blobs, "blobs")).X, 5)))


@pytest.mark.parametrize("k", [1, 3, 6, 14])
def test_the_offer_counts_two_noisy_moons_at_any_k(k):
    assert offered(make_moons(200, noise=0.1, random_state=42)[0], k) == 2
    assert offered(make_moons(300, noise=0.08, random_state=k)[0], k) == 2


@pytest.mark.parametrize("k", [2, 3])
def test_the_offer_counts_moons_and_rings_together(k):
    rings = make_circles(300, noise=0.04, factor=0.5, random_state=0)[0]
    assert offered(np.vstack([MOONS, rings + np.array([5, 0])]), k) == 4


@pytest.mark.parametrize("columns", [None, ["Annual Income (k$)", "Spending Score (1-100)"]])
def test_the_offer_stays_away_from_customers(columns):
    assert offered(load(shared("user-files/Mall_Customers.csv"), columns=columns).X, 6) is None
