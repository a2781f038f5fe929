"""The report and the slides of embeddings and of curved groups."""

import numpy as np
from sklearn.datasets import make_circles

from explorer_core import cluster, load
from explorer_core.analysis.describe.profiles import profiles_of
from explorer_core.analysis.describe.typical_rows import examples_of
from explorer_core.data.prepare import prepare
from explorer_core.export.report import report_html
from explorer_core.export.slides.deck import slides_pptx
from explorer_core.readers.table import Table
from explorer_core.spec import Preparation
from tests.analysis.support import report_text, told
from tests.wide import embeddings_csv, moons_csv


def story(folder, text, k, **choices):
    path = folder / "table.csv"
    path.write_text(text)
    data = load(path, **choices)
    return told(data, cluster(data.X, k, distance=data.distance))


def test_embeddings_are_told_by_their_neighbours_and_their_texts(tmp_path):
    embeddings = story(tmp_path, embeddings_csv()[0], 8, columns=["vector"], distance="cosine")
    text = report_text(report_html(embeddings))
    assert "A neighbour view (t-SNE)" in text
    assert text.count("Most typical: “") == 8
    assert "about the rows scaled to length 1" in text
    assert "k-means by cosine distance on" in text
    assert slides_pptx(embeddings).startswith(b"PK")


def test_a_report_by_shape_says_which_space_its_proof_is_about(tmp_path):
    moons = story(tmp_path, moons_csv()[0], 2, distance="shape")
    assert "about the unfolded space" in report_text(report_html(moons))


def test_rings_by_shape_are_told_by_their_distance_and_their_central_rows():
    X = make_circles(200, noise=0.03, factor=0.3, random_state=0)[0]
    data = prepare(Table.from_frame({"x": X[:, 0], "y": X[:, 1]}, "rings"), Preparation(distance="shape", scale="none"))
    result = cluster(data.X, 2, distance="shape")
    profiles, examples = profiles_of(data, result), examples_of(result)
    assert profiles.method("at a cost of 0") == "k-means by connection on 2 columns with no scaling."
    assert profiles.headline == "200 rows fall into 2 clusters of 100 each, by connection."
    for j, typical in enumerate(examples.typical):
        own = np.flatnonzero(result.labels == j)
        assert typical[0] == own[np.linalg.norm(X[own] - X[own].mean(axis=0), axis=1).argmin()]
        assert len(examples.doubtful[j]) == 0


def test_long_vectors_deserve_no_look_by_cosine():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(200, 4)) * rng.lognormal(0, 1.5, (200, 1))
    table = Table.from_frame(dict(zip("abcd", vectors.T, strict=True)), "vectors")
    assert "extreme" in prepare(table).oddities
    assert not prepare(table, Preparation(distance="cosine")).oddities
