"""The figures that a story quotes, against pandas, SciPy and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import silhouette_score
from sklearn.metrics.pairwise import haversine_distances

from explorer_core import cluster, load
from explorer_core.analysis.describe.cross_table import compare
from explorer_core.analysis.describe.description import Description
from explorer_core.analysis.describe.key_words import text_column
from explorer_core.analysis.describe.name_suggestions import suggested_names
from explorer_core.analysis.describe.profiles import numeric_means, profiles_of
from explorer_core.analysis.describe.rules import rules_of
from explorer_core.analysis.describe.total_shares import total_of
from explorer_core.analysis.describe.typical_rows import examples_of
from explorer_core.analysis.silhouette import silhouettes_of
from explorer_core.data.prepare import prepare
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem
from explorer_core.readers.read import read_table
from tests.analysis.support import blobs, fitted
from tests.support import shared
from tests.wide import embeddings_csv


@pytest.fixture(scope="module")
def marketing():
    path = shared("user-files/marketing_campaign.csv")
    data = load(path, scale="balanced", missing="median", log=["MntWines"], describe_only=["Response", "Recency"])
    result = cluster(data.X, 3, init="k-means++")
    return profiles_of(data, result), pd.read_csv(path, sep=";").groupby(result.labels)


def test_every_mean_median_and_rate_is_that_of_pandas(marketing):
    profiles, groups = marketing
    means = groups.mean(numeric_only=True)
    pd.testing.assert_frame_equal(pd.DataFrame(numeric_means(profiles.data, profiles.result)), means)
    for name, lines in profiles.columns.items():
        for line in lines:
            cells = groups.obj[name].isin(line.levels) if line.answer else groups.obj[name]
            np.testing.assert_allclose(line.means, cells.groupby(profiles.result.labels).mean())
            assert line.overall == pytest.approx(cells.mean())
    for name, line in profiles.numbers.items():
        np.testing.assert_allclose(profiles.quantiles(line.variable, [0.5])[:3, 0], groups[name].median())
    overall = [profiles.cells(profiles.columns[name][0])[-1] for name in ("Year_Birth", "Response", "MntWines")]
    assert overall == ["1969", "15%", "304"]


def test_columns_that_were_not_clustered_have_intervals_and_the_most_different_leads(marketing):
    profiles, groups = marketing
    response, recency = profiles.columns["Response"][0], profiles.columns["Recency"][0]
    assert profiles.others[0] is response
    assert (response.differs, recency.differs) == (True, False)
    for j, part in groups:
        wilson = stats.binomtest(part["Response"].sum(), len(part)).proportion_ci(method="wilson")
        np.testing.assert_allclose(response.intervals[j], wilson)
        np.testing.assert_allclose(recency.intervals[j], stats.ttest_1samp(part["Recency"], 0).confidence_interval())


def test_spending_is_added_up_and_shared_out(marketing):
    profiles, groups = marketing
    total = total_of(profiles)
    spend = groups.sum(numeric_only=True).filter(like="Mnt").sum(axis=1)
    np.testing.assert_allclose(total.shares, spend / spend.sum())
    np.testing.assert_allclose(total.row_shares, groups.size() / 2_240)
    assert total.leader == spend.idxmax()
    assert total_of(profiles, ["Year_Birth", "Education", "gone"]) is None


def test_a_column_whose_rates_differ_is_said_to_differ(marketing):
    profiles, groups = marketing
    sentence = compare(profiles.data, profiles.result, "Response").sentence
    assert sentence.startswith("The clusters differ in “Response”.")
    assert f"to {groups['Response'].mean().max():.0%} in cluster" in sentence


@pytest.mark.parametrize(
    ("names", "added"),
    [
        (["wine spend", "total spend"], ("total spend",)),
        (["Spending Score", "age"], None),
        (["a", "Sales"], ("Sales",)),
    ],
)
def test_only_amounts_are_added_up_unasked_and_none_twice(names, added):
    total = total_of(profiles_of(*fitted(dict.fromkeys(names, (1.5, 2, 30, 40)), 2)))
    assert (total and total.columns) == added


def test_a_whole_weight_is_that_many_copies_but_no_more_evidence():
    rng = np.random.default_rng(0)
    X, weights = blobs(3, 60, apart=3), rng.integers(0, 4, 60)
    frame = pd.DataFrame({"spend": np.exp(X[:, 0] / 3), "y": X[:, 1], "shop": rng.choice(["a", "b", "c"], 60)})
    data, result = fitted(frame, 3)
    heavy = Clustering.at(Problem(data.X, 3, sample_weight=weights.astype(float)), result.sites)
    copies, _ = fitted(frame.loc[frame.index.repeat(weights)], 1)
    copied = Clustering.at(Problem(copies.X, 3), result.sites)
    first, second = profiles_of(data, heavy), profiles_of(copies, copied)
    for one, other in zip(first.clustered + first.others, second.clustered + second.others, strict=True):
        assert (first.cells(one), first.cells(one, True)) == (second.cells(other), second.cells(other, True))
        assert (np.diff(one.intervals) > np.diff(other.intervals)).all()
    np.testing.assert_allclose(total_of(first).shares, total_of(second).shares)
    assert rules_of(first).accuracy == pytest.approx(rules_of(second).accuracy)
    assert silhouettes_of(heavy).mean == pytest.approx(silhouette_score(copies.X, copied.labels))
    assert weights[np.concatenate(examples_of(heavy).typical)].all()


def test_on_the_globe_rows_are_judged_by_great_circles():
    X = np.array([[0, 179.0], [1, -179], [0, -177], [0, 160], [2, 161], [0, 0], [3, 1]])
    result = Clustering.at(Problem(X, 3, distance="haversine"), np.array([[0, -179.0], [0, 160], [0, 0]]))
    arcs = haversine_distances(np.radians(X))
    assert silhouettes_of(result).mean == pytest.approx(silhouette_score(arcs, result.labels, metric="precomputed"))
    assert examples_of(result).rivals[:5].tolist() == [1, 1, 1, 0, 0]


def test_a_table_of_distances_has_doubtful_rows_but_no_silhouettes():
    table = np.array([[1, np.inf], [2, 3], [9, 1], [5, 4.0]])
    result = Clustering.at(Problem(table, 2, distance="precomputed"), np.array([[0], [1]]))
    assert silhouettes_of(result) is None
    np.testing.assert_allclose(examples_of(result).doubt, [0, 2 / 3, 1 / 9, 4 / 5])


def test_ordered_answers_are_told_in_their_words():
    answers = ["Never", "Never", "Rarely", "Rarely", "Often", "Always", "Always", "Always"]
    profiles = profiles_of(*fitted({"recline": answers}, 2, answers=True))
    assert profiles.sentence(0) == "“recline” is “Never or Rarely” in 100% of rows (against 50% overall)."
    assert profiles.cells(profiles.clustered[0], medians=True)[1] == "Always"
    assert suggested_names(profiles) == ["Recline: Never or Rarely", "Recline: Often or Always"]


def test_clusters_of_embedded_texts_are_named_by_their_words():
    topics = ["the parcel came late again", "a refund is what I want"]
    table = {f"e{i}": column for i, column in enumerate(blobs(2, 80, 40).T)}
    data, result = fitted({"review": [f"{topics[i % 2]} no{i}" for i in range(80)], **table}, 2)
    assert text_column(data.table) == "review"
    assert sorted(Description(data, result).suggested_names) == ["Parcel came late", "Refund"]


def test_the_headline_does_not_cite_single_numbers_of_a_vector():
    data = prepare(read_table(embeddings_csv()[0].encode(), "texts.csv"))
    assert "vector" not in profiles_of(data, cluster(data.X, 8)).headline
