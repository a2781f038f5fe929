"""Projects and models of files whose reading has changed. Release cd08e85 wrote them, and `expected.json`."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from explorer_core import cluster, solve
from explorer_core.export.model_labelling import assign_file
from explorer_core.export.saved_model import read_model
from explorer_core.runtime.resumable import finish
from explorer_core.solvers.fit import fitting
from explorer_core.workspace import documents
from explorer_core.workspace.cluster_names import best_match
from explorer_core.workspace.problem_builder import problem_of
from explorer_core.workspace.project import MANIFEST, read_project, write_project
from explorer_core.workspace.tab_state import TabState
from tests.apps import open_app, upload, words

STORED = Path(__file__).parent / "stored" / "readings"
EXPECTED = json.loads((STORED / "expected.json").read_text())
CORRECTED = {"shared-label": "labels were lost", "tick": "counts as no", "wide-json": "wrong way round"}


def opened(name):
    if name == "spss":
        pytest.importorskip("pyreadstat")
    return read_project((STORED / f"{name}.cluster").read_bytes())


@pytest.mark.parametrize("name", [name for name in EXPECTED if name not in CORRECTED])
def test_a_project_reopens_with_its_points_clusters_and_names(name):
    work, data = opened(name)
    assert data.rows.tolist() == EXPECTED[name]["rows"]
    np.testing.assert_allclose(data.X, EXPECTED[name]["X"], atol=1e-8)
    result = work.adopted_run.clustering(problem_of(data, work.spec.problem))
    assert result.labels.tolist() == EXPECTED[name]["labels"]
    assert best_match(work.namings[:1], data, result).names == ["Low", "High"]
    assert bool(work.spec.source.file.notice) == (name in ("encoding", "short", "explicit"))
    assert read_project(write_project(work))[0] == work


@pytest.mark.parametrize("name", CORRECTED)
def test_a_corrected_misreading_is_told(name):
    work, data = opened(name)
    assert CORRECTED[name] in work.spec.source.file.notice
    assert work.namings[0].names == ("Low", "High")
    assert len(data.rows) == (5 if name == "wide-json" else 12)


@pytest.mark.parametrize("name", ["shared-label", "tick"])
def test_names_follow_their_rows_through_a_correction(name):
    work, data = opened(name)
    result = cluster(data.X, 2, seed=0)
    names = best_match(work.namings[:1], data, result).names
    for row, label in zip(EXPECTED[name]["rows"], EXPECTED[name]["labels"], strict=True):
        assert names[result.labels[row]] == ["Low", "High"][label]


def test_kept_work_is_migrated_wherever_it_lies_in_a_desk():
    archive = zipfile.ZipFile(STORED / "percent.cluster")
    document = json.loads(archive.read(MANIFEST))
    document["work"] = {"parked": [document["work"]], "before_scene": document["work"]}
    tab_state = documents.decode(json.dumps(document).encode(), TabState, archive.read)
    assert tab_state.parked[0] == tab_state.before_scene == opened("percent")[0]


@pytest.mark.parametrize("name", [name for name in EXPECTED if name not in ("wide-json", "explicit")])
def test_a_model_gives_the_labels_that_it_gave(name):
    content = opened(name)[0].spec.source.file.blob.content
    model = read_model(json.dumps(EXPECTED[name]["model"]).encode())
    labelled = assign_file(model, content, name).labelled
    rows, labels, distances = EXPECTED[name]["assigned"]
    if name == "amounts":  # whose header is no row
        rows = [row - 1 for row in rows]
    if name == "subtotals":  # whose first three rows are sums, to which no cluster applies
        rows, labels, distances = rows[3:], labels[3:], distances[3:]
    assert (labelled.rows.tolist(), labelled.labels.tolist()) == (rows, labels)
    np.testing.assert_allclose(labelled.distances, distances, atol=1e-8)


def test_the_app_shows_the_notice():
    app = upload(open_app("data"), (STORED / "shared-label.cluster").read_bytes(), "old.cluster")
    assert "value labels were lost" in words(app, "notice")


def test_a_project_that_was_scaled_by_auto_keeps_its_clusters():
    result = solve(STORED.parent / "v1-auto-scale.cluster")
    assert (result.spec.preparation.scale, result.sizes) == ("standard", [2, 17, 21])
    assert solve(result.spec.source.file, 3).sizes == [13, 14, 13]


def test_coordinates_that_were_taken_for_sites_are_corrected_with_a_notice():
    result = solve(STORED.parent / "v1-coordinates-as-sites.cluster")
    assert (result.dataset.site_columns, result.spec.problem.pins) == (("North", "South", "West"), ())
    assert "latitude and longitude were taken for sites" in result.spec.source.file.notice


@pytest.mark.parametrize("version", [1, 2])
def test_a_project_with_many_sites_keeps_its_clustering(version):
    """Commits cd08e85 and 136d1a5 wrote these, with a cost of 1,237,747.32. Another processor may end elsewhere."""
    reopened = solve(STORED.parent / f"v{version}-many-sites.cluster")
    problem = reopened.clustering.problem
    assert reopened.cost == finish(fitting(problem, relocates=True)).cost != finish(fitting(problem)).cost
    assert reopened.cost == pytest.approx(1_237_747.32, rel=0.01)
    assert read_project(write_project(reopened.work))[0].spec.relocates
    assert not opened("encoding")[0].spec.relocates
