"""Outliers and the lasso on the stage, with the browser's arithmetic checked against Python's."""

import numpy as np
import pytest

from explorer_core.figures.stage_data import objective
from explorer_core.problem.validate_problem import make_problem
from tests.browsing import Stage, headline


@pytest.mark.parametrize(
    ("name", "outliers", "weighted"),
    [("means", 5, False), ("means", 5, True), ("median", 5, True), ("center", 5, True), ("center", 0.1, True)],
)
def test_the_browser_sets_the_same_rows_aside_as_python(call_script, name, outliers, weighted):
    rng = np.random.default_rng(0)
    X = rng.integers(0, 9, (60, 2)).astype(float)  # with ties
    weights = rng.integers(0, 4, 60).astype(float) ** 2 if weighted else None
    problem = make_problem(X, 3, name, sample_weight=weights, outliers=outliers)
    solution, budget = problem.assign(X[:3]), problem.outlier_budget
    points = {"flat": X.ravel().tolist(), "stride": 2, "n": 60, "weight": 1}
    points["weights"] = weights.tolist() if weighted else None
    run = {"objective": objective(problem), "outliers": {"room": budget.total, "byWeight": budget.sizes is not None}}
    script = """(points, sites, run) => {
        const nearest = assign(points, sites);
        const { labels, squared } = withOutliers(nearest, chooseOutliers(points, nearest.squared, run));
        return [[...labels].map((j) => Math.max(j, -1)), costOf(points, squared, run.objective)];
    }"""
    labels, cost = call_script(["stage/measure", "stage/outliers"], script, points, X[:3].tolist(), run)
    assert (labels, cost) == (solution.labels.tolist(), pytest.approx(solution.cost))


def test_the_lasso_leaves_a_row_out_and_undo_brings_it_back(new_tab):
    tab = new_tab("/?data=outliers&n=45&groups=3&separation=5&draw=3&k=3&outliers=1")
    stage = Stage(tab).end()
    assert stage.read("s.frame().labels.indexOf(-2)") == 44
    stage.read("s.toolbar.takeLasso()")
    u, v = stage.pixel(stage.read("[s.points.xy[88], s.points.xy[89]]"))
    stage.drag((u, v + 25), (u + 25, v - 10), release=False)  # from below, clear of the corner's buttons
    tab.mouse.move(u - 25, v - 10)
    tab.mouse.up()
    stage.until("s.points.n === 44 && !s.editor.awaited")
    assert stage.read("[...s.data.space.leftOut]") == [44]
    headline(tab).to_contain_text("44 points")
    stage.read("s.editor.undo()")
    stage.until("s.points.n === 45 && !s.editor.awaited")
