"""The report and the slides of embeddings and of curved groups."""

from explorer_core import cluster, load
from explorer_core.export.report import report_html
from explorer_core.export.slides.deck import slides_pptx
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
    assert text.count("Its most typical texts") == 8
    assert "about the rows scaled to length 1" in text
    assert slides_pptx(embeddings).startswith(b"PK")


def test_a_report_by_shape_says_which_space_its_proof_is_about(tmp_path):
    moons = story(tmp_path, moons_csv()[0], 2, distance="shape")
    assert "about the unfolded space" in report_text(report_html(moons))
