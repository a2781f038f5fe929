"""What the four pages show, through AppTest."""

import base64
import re
import threading

import numpy as np
import pytest

from explorer_core import cluster
from explorer_core.lessons import objectives_contrast
from explorer_core.ui import geometry_lessons as geometry
from explorer_core.ui import objective_lessons as objectives
from explorer_core.ui.sdp_nmf import sdp_job
from tests.apps import canvas_data, charts, checked, control, open_app, settle, visit, words
from tests.problems import cost

STEPS = (
    "(1) Sites",
    "(2) Means",
    "(3) Pairs",
    "(4) Z",
    "(5) U",
    "(6) XXᵀ",
    "Sites again",
    "Constraints",
    "Relaxations",
)


def choose(app, key, option):
    return checked(app.segmented_control(key=key).set_value(option).run())


def heatmaps(app):
    found = [trace["z"] for chart in charts(app) for trace in chart["data"] if trace["type"] == "heatmap"]
    shapes = [[int(side) for side in z["shape"].split(",")] for z in found]
    return [
        np.frombuffer(base64.b64decode(z["bdata"]), z["dtype"]).reshape(s) for z, s in zip(found, shapes, strict=True)
    ]


def chips(app):
    return {chip["name"]: chip["value"] for chip in canvas_data(app, "lessons-matrices")["chips"]}


def matrices(app):
    return {matrix["name"]: matrix["values"] for matrix in canvas_data(app, "lessons-matrices")["matrices"]}


def blur(app):
    partition, Z, _ = heatmaps(app)[:3]
    return np.linalg.norm(Z - partition) / np.linalg.norm(partition)


def test_iris_has_a_blurred_z_that_the_cuts_sharpen_frame_by_frame():
    app = settle(open_app("sdp_nmf"))
    assert re.search(r"not tight: .* less than 75\.5[23]", words(app, "headline"))
    assert "Cost 78.851." in words(app, "caption")
    assert re.search(
        r"no partition matrix.* trace is 9,5\d\d, .* is 3\. It misses under 0\.1% of XXᵀ\.", words(app, "text")
    )
    partition, Z, _ = heatmaps(app)
    assert (partition.sum(axis=1), Z.sum(axis=1)) == (pytest.approx(1, abs=1e-4), pytest.approx(1, abs=1e-3))
    assert np.count_nonzero(np.diff(partition, axis=0).any(axis=1)) == 2
    control(app, "cuts").set_value(True).run()
    blurs = [blur(app)]
    settle(app)
    while "Sharpening" in words(app, "headline") or len(blurs) == 1:
        blurs.append(blur(checked(app.run())))
    assert blurs[0] > 0.2 > blurs[-1]
    assert len(set(blurs)) > 2
    assert re.search(r"with [\d,]+ cuts.* less than 78\.8[45].* costs 78\.851", words(app, "headline"))


def test_the_sentence_rounds_the_bound_down_and_the_gap_up():
    result = cluster([[0], [2], [10], [12]], 2)
    sentence = sdp_job.sentence(sdp_job.Relaxed(np.eye(4), 3.899999, result, progress=1), running=False)
    assert "less than 3.8999, and Z rounds to one that costs 4, a gap of 2.6%" in sentence


def test_separation_snaps_z_to_exact_blocks_and_gives_u():
    app = settle(open_app("sdp_nmf", data="blobs", n=60, separation=2))
    assert "not tight" in words(app, "headline")
    assert "raise Separation" in words(app, "text")
    assert blur(app) > 0.2
    settle(control(app, "recipe_separation").set_value(10.0).run())
    assert "is tight" in words(app, "headline")
    assert blur(app) < 0.01
    app.session_state["inside"] = True
    recovered, factor = heatmaps(checked(app.run()))[3:]
    assert recovered @ recovered.T == pytest.approx(heatmaps(app)[0], abs=1e-6)
    assert factor @ factor.T == pytest.approx(heatmaps(app)[2], abs=1e-3)
    assert "hold 100.0% of Z's trace" in words(app, "caption")


def test_the_sdp_page_owns_up_to_a_sample_and_to_k_means_and_offers_three_forms(monkeypatch):
    monkeypatch.setattr(sdp_job, "MOST_POINTS", 40)
    monkeypatch.setattr(sdp_job, "MAX_POINTS", 99)
    app = settle(open_app("sdp_nmf", data="blobs", n=100, objective="center"))
    assert "both relax k-means" in words(app, "notice")
    assert "A sample of 40 of the 100 rows" in words(app, "caption")
    assert "Gaussian kernel" in words(settle(choose(app, "nmf_form", "kernel")), "text")
    assert heatmaps(settle(choose(app, "nmf_form", "constrained")))[2].sum(axis=1) == pytest.approx(1, abs=1e-2)


def test_the_sdp_page_takes_all_rows_unless_the_cuts_the_kernel_or_memory_forbid_it(monkeypatch):
    monkeypatch.setattr(sdp_job, "MOST_POINTS", 40)
    app = settle(open_app("sdp_nmf", data="blobs", n=420, separation=10))
    assert "sample" not in words(app, "caption")
    assert all(100 < len(matrix) < 200 for matrix in heatmaps(app))
    assert "A sample of 40 of the 420 rows" in words(settle(choose(app, "nmf_form", "kernel")), "caption")
    assert "sample" not in words(settle(choose(app, "nmf_form", "gram")), "caption")
    assert "need a sample" in words(settle(control(app, "cuts").set_value(True).run()), "caption")

    monkeypatch.setenv("CLUSTER_EXPLORER_MAX_MEMORY", "0.005")
    assert "A sample of 40" in words(settle(open_app("sdp_nmf", data="blobs", n=420, separation=10)), "caption")


def test_the_sdp_can_be_stopped_and_go_on(monkeypatch):
    solve, free = sdp_job.relaxing, threading.Event()

    def held_up(*args, **options):
        states = solve(*args, **options)
        first = next(states)
        while not free.wait(0.01):
            yield first
        yield from states

    monkeypatch.setattr(sdp_job, "relaxing", held_up)
    app = open_app("sdp_nmf", data="blobs", n=40, separation=2)
    assert words(app, "headline").startswith("Solving the SDP")
    assert "stopped early" in words(settle(app.button(key="sdp-stop").click().run()), "headline")
    app.session_state["inside"] = True
    text = words(checked(app.run()), "text")
    assert "not yet its solution" in text
    assert not re.search("not tight|Add the cuts|Separation", text)
    free.set()
    assert "not tight" in words(settle(app.button(key="sdp-more").click().run()), "headline")


def test_cuts_that_were_not_needed_are_said_to_be_so():
    app = settle(open_app("sdp_nmf", data="blobs", n=60, separation=10))
    assert "Lower Separation in the sidebar to see it blur" in words(app, "text")
    text = words(settle(control(app, "cuts").set_value(True).run()), "text")
    assert "no cuts were needed. Turn them off and lower Separation" in text


def test_the_kernel_of_moons_shows_its_own_two_blocks():
    app = settle(choose(settle(open_app("sdp_nmf", data="moons", separation=8)), "nmf_form", "kernel"))
    kernel = heatmaps(app)[2]
    half = len(kernel) // 2
    assert kernel[:half, half:].sum() < 0.02 * kernel[:half, :half].sum()
    assert "in all three" not in words(app, "text")


def test_nmf_of_a_scaled_table_says_how_much_it_misses_and_why():
    X = np.random.default_rng(0).normal(50, 5, (40, 2)).round(2)
    app = settle(open_app("sdp_nmf", table=csv(X * [1, 1000]), k=4))
    centred = (X - X.mean(axis=0)) / X.std(axis=0)
    fitted, gram = heatmaps(app)[2], centred @ centred.T
    said = re.search(r"trace is ([\d.]+),.* misses (\d+)% of XXᵀ, mostly its negative", words(app, "text"))
    assert float(said[1]) == pytest.approx(fitted.trace(), rel=1e-3)
    # At a stationary point ‖A − UUᵀ‖² = ‖A‖² − ‖UUᵀ‖², whatever the order of the rows.
    assert int(said[2]) == pytest.approx(100 - 100 * (fitted**2).sum() / (gram**2).sum(), abs=1)


def test_low_rank_begins_with_three_points_and_all_forms_agree_on_iris():
    app = choose(open_app("low_rank"), "low_rank_step", "(5) U")
    assert matrices(app)["UUᵀ"] == pytest.approx(np.array([[0.5, 0.5, 0], [0.5, 0.5, 0], [0, 0, 1]]))
    assert list(chips(app).values()) == ["5"] * 6
    choose(app, "low_rank_points", "Your data")
    assert list(chips(app).values()) == ["78.851"] * 6
    assert "150 × 150, but has only 3 different rows" in words(app, "headline")
    for step, terms in [("(1) Sites", "Each row's least"), ("(2) Means", "To its own mean")]:
        assert matrices(choose(app, "low_rank_step", step))[terms].sum() == pytest.approx(78.8514, abs=1e-4)
    D, Z = matrices(choose(app, "low_rank_step", "(4) Z")).values()
    assert np.vdot(D, Z) / 2 == pytest.approx(78.8514, abs=1e-4)
    assert "9,539.3 − 9,460.4 = 78.851" in words(choose(app, "low_rank_step", "(6) XXᵀ"), "headline")
    _, recovered, means = matrices(choose(app, "low_rank_step", "Sites again")).values()
    assert recovered == pytest.approx(means)
    assert chips(choose(app, "low_rank_step", "Relaxations"))["The SDP's bound"].startswith("75.5")
    assert app.get("page_link")[0].proto.page == "sdp-and-nmf"


def test_each_switch_breaks_its_own_constraint_only():
    app = choose(open_app("low_rank"), "low_rank_step", "Constraints")
    assert list(chips(app).values())[:3] == ["holds"] * 3
    for i, lesson in enumerate(["is PCA", "may overlap", "leave out the other 1, at a cost of 0"]):
        checked(control(app, f"constraint_{i}").set_value(False).run())
        assert [value == "broken" for value in list(chips(app).values())[:3]] == [j == i for j in range(3)]
        assert [toggle.value for toggle in app.main.toggle] == [j != i for j in range(3)]
        assert lesson in words(app, "headline")


def test_rounding_noise_is_shown_as_zero():
    app = choose(open_app("low_rank", k=1), "low_rank_step", "Relaxations")
    assert matrices(app)["SDP"][2, :2].tolist() == [0, 0]
    choose(app, "low_rank_points", "Your data")
    assert "9,539.3 − 8,857.9 = 681.37" in words(choose(app, "low_rank_step", "(6) XXᵀ"), "headline")
    assert chips(choose(app, "low_rank_step", "Sites again"))["Largest difference of the sites"] == "0"
    app = choose(open_app("low_rank", table=csv(AWKWARD["k = n"][0]), k=3), "low_rank_points", "Your data")
    assert "full rank" in words(choose(app, "low_rank_step", "(5) U"), "headline")
    checked(control(choose(app, "low_rank_step", "Constraints"), "constraint_0").set_value(False).run())
    assert chips(app)["½⟨D, UUᵀ⟩"] == "0"


def test_each_objective_wins_its_own_column_and_center_follows_the_outlier_most():
    app = settle(open_app("objectives", data="blobs", n=40, k=1))
    data = canvas_data(app, "lessons-outlier")
    points = np.vstack([data["points"], data["outlier"]])
    for own, objective in zip(data["solutions"], ("means", "median", "center"), strict=False):
        assert min(data["solutions"], key=lambda rival: cost(points, rival["sites"], objective)) is own
    pull = np.linalg.norm(data["outlier"] - data["points"].mean(axis=0)) / 41
    assert re.search(rf"by [\d.]+ under k-center, .*{pull:.2g} under k-means", words(app, "headline"))
    choose(app, "objectives_lesson", "Residuals")
    means, median, center, _ = canvas_data(app, "lessons-histograms")["solutions"]
    totals = [(means["distances"] ** 2).sum(), median["distances"].sum(), center["distances"].max()]
    assert totals == pytest.approx([means["cost"], median["cost"], center["cost"]])
    choose(app, "objectives_lesson", "Why the mean")
    assert "adds 40 ‖δ‖²" in words(app, "headline")


def test_the_geometry_page_counts_comparisons_and_tells_regression_from_pca():
    app = open_app("geometry")
    assert re.search(r"32 sites in at most (\d|1[01]) comparisons", words(app, "headline"))
    assert "at most 5 comparisons" in words(choose(app, "space", "line"), "headline")
    assert canvas_data(choose(app, "space", "scan"), "lessons-post_office")["offsets"].min() > 0
    data = canvas_data(choose(app, "geometry_lesson", "Regression and PCA"), "lessons-residuals")
    assert data["axes"] == ["sepal length (cm)", "petal length (cm)"]
    assert data["pca"]["cost"] < data["regression"]["cost"] / 2
    app.session_state["pca_bound"] = True
    assert "give 15.205 and the points' residuals 15.205" in words(checked(app.run()), "text")
    settle(choose(app, "geometry_lesson", "Many dimensions"))
    assert re.match(r"The Voronoi diagram grows from \d\d corners", words(app, "headline"))
    assert len(charts(app)) == 3


def test_a_scene_starts_without_the_cuts():
    app = open_app("sdp_nmf", data="blobs", n=30, separation=9)
    control(app, "cuts").set_value(True).run()
    next(button for button in visit(app, "scenes").button if button.label == "SDP: blurred").click().run()
    settle(visit(app, "sdp_nmf"))
    assert not control(app, "cuts").value
    assert blur(app) > 0.2


@pytest.mark.parametrize("link", [{"data": "moons"}, {"data": "moons", "separation": 12}, {"data": "blobs", "k": 7}])
def test_separation_is_not_advised_where_it_cannot_help(link):
    text = words(settle(open_app("sdp_nmf", n=60, **link)), "text")
    assert "Add the cuts to see it sharpen" in text
    assert "Separation" not in text


def test_the_matrix_pages_own_up_to_scaling_and_keep_the_rows_names_and_units():
    table = "town,people,area\nAsh,9000,1.5\nBirch,100,30.5\nCedar,9400,2.5\nDeal,300,33.5"
    app = settle(open_app("sdp_nmf", table=table, k=2))
    assert "distances and costs are not in the table's units" in words(app, "caption")
    choose(choose(visit(app, "low_rank"), "low_rank_points", "Your data"), "low_rank_step", "Sites again")
    assert "distances and costs are not in the table's units" in words(app, "caption")
    assert matrices(app)["Sites from U"] == pytest.approx(np.array([[9200, 2], [200, 32]]))
    data = canvas_data(app, "lessons-matrices")
    assert dict(zip(data["names"], data["numbers"], strict=True)) == {"Ash": 1, "Birch": 2, "Cedar": 3, "Deal": 4}


def test_the_post_office_admits_that_a_scan_wins_among_few_sites():
    app = open_app("geometry")
    assert "scan" not in words(app, "headline")
    for sites in (3, 4):
        assert re.search(
            f"a scan (wins|does as well): it takes {sites - 1}",
            words(app.slider(key="sites").set_value(sites).run(), "headline"),
        )


def test_the_outlier_s_figures_are_interim_until_the_search_ends(monkeypatch):
    search, free = objectives_contrast.adding_outlier, threading.Event()

    def held_up(*args):
        states = search(*args)
        first = next(states)
        yield first
        while not free.wait(0.01):
            yield first
        yield from states

    monkeypatch.setattr(objectives_contrast, "adding_outlier", held_up)
    app = open_app("objectives", data="blobs", n=20, k=1)
    assert "interim" in words(app, "text")
    free.set()
    assert "interim" not in words(settle(app), "text")
    assert "under k-center (max r) only the farthest point counts" in words(app, "text")


def csv(X):
    return "\n".join(",".join(map(str, row)) for row in [[f"c{j}" for j in range(len(X[0]))], *X])


AWKWARD = {
    "one row": ([[1.5, 2.5]], 1),
    "one far column": ([[1.7e9 + x] for x in (0.5, 1.5, 10.5, 11.5)], 2),
    "k = n": ([[0.5, 0.1], [1.5, 0.3], [0.2, 0.9]], 3),
    "wide and tiny, with a repeated row": (1e-9 * np.random.default_rng(0).normal(size=(6, 30))[[0, *range(6)]], 2),
}


@pytest.mark.parametrize(("X", "k"), AWKWARD.values(), ids=AWKWARD)
def test_every_lesson_works_on_awkward_data(X, k):
    app = settle(open_app("sdp_nmf", table=csv(X), k=k))
    assert [len(matrix) for matrix in heatmaps(app)] == [len(X)] * 3
    choose(visit(app, "low_rank"), "low_rank_points", "Your data")
    assert len(set(chips(app).values())) == 1
    lessons = {
        "low_rank": ("low_rank_step", STEPS),
        "objectives": ("objectives_lesson", objectives.LESSONS),
        "geometry": ("geometry_lesson", [name for name in geometry.LESSONS if name != "Many dimensions"]),
    }
    for name, (key, options) in lessons.items():
        visit(app, name)
        for option in options:
            assert words(choose(app, key, option), "headline")
            assert not re.search(r"\b(nan|inf)\b", words(app))
            assert not words(app, "problem")
