"""A table of distances that is given alone: its forms, its sides, what is not one, and all that follows from it."""

import itertools
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from explorer_core import InputError, read_model, solve
from explorer_core.api.option_parsing import specify
from explorer_core.api.snippet import python_snippet
from explorer_core.cli import main
from explorer_core.data.distance_tables import minutes_in
from tests.support import shared

NAMES = ["Alder", "Birch", "Cedar", "Long Beach", "Elmwood", "Fenton", "Garth", "Holloway", "Ivybank", "Juniper"]


def between(seed, n=8):
    """Whole distances, all above 0, between n points of a plane."""
    points = np.random.default_rng(seed).uniform(0, 400, (n, 2))
    return np.ceil(np.linalg.norm(points[:, None] - points, axis=2)).astype(int)


def best(distances, k, weights=1):
    choices = itertools.combinations(range(distances.shape[1]), k)
    return min((weights * distances[:, sites].min(axis=1)).sum() for sites in choices)


def matrix(d, names=NAMES, corner="", cell=lambda d, i, j: d[i, j], top=True, side=True):
    lines = [[corner] * side + names[: d.shape[1]]] * top
    return lines + [[names[i]] * side + [cell(d, i, j) for j in range(d.shape[1])] for i in range(len(d))]


def pairs(d, header=("from", "to", "km"), keep=lambda i, j: True, cell=int):
    return [header, *([NAMES[i], NAMES[j], cell(d[i, j])] for i, j in np.ndindex(d.shape) if keep(i, j))]


def clock(minutes):
    return f"{minutes // 60}:{minutes % 60:02}"


def spelled(minutes):
    return f"{minutes // 60} hours {minutes % 60} mins" if minutes >= 60 else f"{minutes} mins"


def beside(lines, **columns):
    return [[*line, *more] for line, more in zip(lines, [columns, *zip(*columns.values(), strict=True)], strict=False)]


IDS = ["17", "5", "90", "2", "41", "33", "8", "64", "12", "70"]
FORMS = {
    "named": matrix,
    "with a corner": lambda d: matrix(d, corner="from"),
    "bare": lambda d: matrix(d, top=False, side=False),
    "names on top": lambda d: matrix(d, side=False),
    "names down the side": lambda d: matrix(d, top=False),
    "from R": lambda d: [NAMES[: len(d)], *matrix(d, top=False)],
    "numbered": lambda d: matrix(d, list(map(str, range(10)))),
    "IDs": lambda d: matrix(d, IDS),
    "IDs with a corner": lambda d: matrix(d, IDS, "id"),
    "columns in another order": lambda d: [[line[0], *line[:0:-1]] for line in matrix(d)],
    "empty diagonal": lambda d: matrix(d, cell=lambda d, i, j: d[i, j] or ""),
    "lower triangle": lambda d: matrix(d, cell=lambda d, i, j: d[i, j] if j < i else ""),
    "upper triangle": lambda d: matrix(d, cell=lambda d, i, j: d[i, j] if j > i else "-" if i == j else ""),
    "triangle and zeros": lambda d: matrix(np.tril(d)),
    "clock": lambda d: matrix(d, cell=lambda d, i, j: clock(d[i, j])),
    "clock and 0": lambda d: matrix(d, cell=lambda d, i, j: d[i, j] and clock(d[i, j])),
    "spelled": lambda d: matrix(d, corner="town", cell=lambda d, i, j: spelled(d[i, j])),
    "coordinates": lambda d: beside(matrix(d), Latitude=np.arange(10) + 40.5, Longitude=np.arange(10) - 80.5),
    "pairs": pairs,
    "pairs in no words": lambda d: pairs(d, ("a", "b", "c")),
    "pairs but itself": lambda d: pairs(d, keep=lambda i, j: i != j),
    "each pair once": lambda d: pairs(d, keep=lambda i, j: i < j),
    "pairs by the clock": lambda d: pairs(d, ("from", "to", "time"), cell=clock),
}


@pytest.fixture
def written(tmp_path):
    def write(lines, name="table.csv"):
        (tmp_path / name).write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
        return tmp_path / name

    return write


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_distances(written, form):
    for seed, n in enumerate((5, 8, 10)):
        d = between(seed, n)
        work, data = specify(written(FORMS[form](d)), {})
        assert (data.kind.name, work.spec.problem.objective) == ("distances", "median")
        order = [data.candidates.names.index(name) for name in data.row_names(range(n))]
        assert data.distances[:, order].tolist() == d.tolist()


@pytest.mark.parametrize(("file", "cost"), [("distances-alone.csv", 134.30), ("bare-matrix.csv", 160.20)])
def test_the_files_as_found(file, cost):
    assert solve(shared(f"as-found/{file}"), 3, objective="medoids").cost == pytest.approx(cost)


def test_an_array_and_a_frame_are_recognised():
    d = between(0)
    assert solve(d, 2).cost == best(d, 2)
    assert solve(pd.DataFrame(d, NAMES[:8], NAMES[:8]), 2).clusters.index.tolist() == NAMES[:8]


def test_coordinates_and_a_population_beside_a_matrix_give_the_map_and_the_weights(written):
    d, people = between(1), np.arange(8) * 100 + 50
    path = written(beside(matrix(d), Population=people, Latitude=np.arange(8) + 40.5, Longitude=np.arange(8) + 7.5))
    result = solve(path, 2)
    assert result.cost == best(d, 2, people)
    assert result.display.has_map
    second = solve(written([["town"], *([name] for name in NAMES[:8])], "towns.csv"), 2, distances=path)
    assert not {"Latitude", "Longitude"} & set(second.dataset.candidates.names)


def test_times_are_minutes_in_a_second_table_too(written):
    d = between(2)
    towns = written([["town", "n"], *([name, 1] for name in NAMES[:8])], "towns.csv")
    result = solve(towns, 2, objective="median", distances=written(FORMS["clock"](d)))
    assert (result.cost, result.display.unit) == (best(d, 2), "minutes")
    assert [minutes_in(cell) for cell in ("3:55", "0:07:30", "2 h", "3:75", "", "Ulm")] == [
        235,
        7.5,
        120,
        None,
        None,
        None,
    ]


TRIPS = np.random.default_rng(3).integers(5, 90, (5, 7))  # more sites than rows, so that no count gives the sides away


def trips(header, flip=False):
    lines = [[f"P{i}", f"Q{j}", TRIPS[i, j]] for i, j in np.ndindex(TRIPS.shape)]
    return [[line[1], line[0], line[2]] if flip else line for line in [header, *lines]]


@pytest.mark.parametrize("flip", [False, True])
@pytest.mark.parametrize("header", [("student", "school", "time"), ("a", "depot", "distance"), ("from", "to", "km")])
def test_titles_tell_which_side_has_the_sites(written, header, flip):
    result = solve(written(trips(header, flip)), 2)
    assert result.cost == best(TRIPS, 2)
    assert result.clusters.notna().sum() == TRIPS.size  # every line has the cluster of its place


def test_sides_that_nothing_tells_apart_are_asked_for(written):
    path = written(trips(("a", "b", "distance")))
    with pytest.raises(InputError, match=r"distance_columns=\['a', 'b', 'distance'\].*\['b', 'a', 'distance'\]"):
        solve(path, 2)
    assert solve(path, 2, distance_columns=["b", "a", "distance"]).cost == best(TRIPS.T, 2)

    path = written([["", *(f"Q{j}" for j in range(7))], *([f"P{i}", *row] for i, row in enumerate(TRIPS))])
    assert solve(path, 2).kind == "table"
    with pytest.raises(InputError, match=r"sites_in='columns'.*sites_in='rows'"):
        solve(path, 2, kind="distances")
    assert solve(path, 2, sites_in="columns").cost == best(TRIPS, 2)
    assert solve(path, 2, sites_in="rows").cost == best(TRIPS.T, 2)


@pytest.mark.parametrize("flip", [False, True])
def test_some_of_the_places_are_the_sites_on_either_side(written, flip):
    d = between(4, 10)[:, :4]
    assert solve(written(matrix(d.T if flip else d)), 2).cost == best(d, 2)


def test_rows_that_name_their_present_site_are_not_read_backwards(written):
    times = written(trips(("student", "school", "time")), "times.csv")
    rows = [["ID", "current_school"], *([f"P{i}", f"Q{i}"] for i in range(5))]
    assert solve(written(rows), 2, objective="median", distances=times).cost == best(TRIPS, 2)
    with pytest.raises(InputError, match="--key"):
        solve(written(rows[:4]), 2, distances=times)


def test_the_present_schools_as_found():
    rows, times = (shared(f"as-found/current-site-{name}.csv") for name in ("rows", "times"))
    assert solve(rows, 3, objective="medoids", distances=times).cost == 138


def test_a_released_project_that_was_read_backwards_reopens_as_it_was():
    result = solve(Path(__file__).parents[1] / "workspace/stored/v1-present-site.cluster")
    assert (result.cost, result.dataset.key_column) == (68, "current_school")


def test_the_report_the_slides_and_the_sites_name_the_plan(written, tmp_path):
    result = solve(written(matrix(between(8))), 2)
    outputs = {"report": "out.html", "slides": "out.pptx", "sites": "out.csv"}
    flags = [word for name, file in outputs.items() for word in (f"--{name}", str(tmp_path / file))]
    assert main(["fit", str(tmp_path / "table.csv"), "-k", "2", *flags]) == 0
    with zipfile.ZipFile(tmp_path / "out.pptx") as slides:
        spoken = "".join(slides.read(name).decode() for name in slides.namelist() if "slides/slide" in name)
    for text in (spoken, (tmp_path / "out.html").read_text(), (tmp_path / "out.csv").read_text()):
        assert all(name in text for name in result.names)


def _others():
    random = np.random.default_rng(5)
    links = np.triu(random.integers(0, 2, (10, 10)), 1)
    flows = np.round(random.lognormal(5, 2, (10, 10))) * (1 - np.eye(10))
    yield "correlations", matrix(np.corrcoef(random.uniform(size=(10, 30))))
    yield "confusion", matrix(random.integers(1, 9, (10, 10)) + 50 * np.eye(10))
    yield "links", matrix(links + links.T)
    yield "flows", matrix(flows)
    yield "flows in pairs", pairs(flows, ("from", "to", "migrants"))
    yield "square", matrix(random.uniform(size=(10, 10)), top=False, side=False)
    yield "a log of runs", trips(("runner", "week", "distance"))
    yield "races", trips(("runner", "race", "minutes"))
    yield "prices", trips(("store", "product", "cost"))
    yield "flights", beside(trips(("from", "to", "miles")), fare=random.uniform(50, 500, TRIPS.size))


@pytest.mark.parametrize(("name", "lines"), [*_others()], ids=lambda value: value if isinstance(value, str) else "")
def test_other_tables_stay_tables(written, name, lines):
    assert specify(written(lines), {})[1].kind.name != "distances"


@pytest.mark.parametrize("form", ["bare", "IDs", "clock", "coordinates", "each pair once"])
def test_the_project_the_snippet_and_the_model_give_the_plan_again(written, tmp_path, form):
    d = between(6)
    path = written(FORMS[form](d))
    result = solve(path, 3)
    result = solve(path, 3, pin=[result.dataset.candidates.names[1]])
    for name in ("plan.cluster", "model.json", "rows.csv", "rows.xlsx"):
        result.save(tmp_path / name)
    again = {}
    exec(python_snippet(result.dataset, result.spec, str(path)), again)
    for clusters in (solve(tmp_path / "plan.cluster").clusters, again["clusters"]):
        assert clusters.equals(result.clusters)
    assert read_model(tmp_path / "model.json").predict(path).tolist() == result.clusters.tolist()
    assert len(pd.read_csv(tmp_path / "rows.csv")) == result.dataset.table_as_read.n_rows


def test_a_model_labels_new_places_by_their_distances_to_its_sites(written, tmp_path):
    d = between(7, 10)
    result = solve(written(matrix(d[:8, :8])), 2)
    result.save(tmp_path / "model.json")
    new = written([matrix(d[:, :8])[i] for i in (0, 9, 10)], "new.csv")
    sites = result.clustering.sites[:, 0].astype(int)
    assert read_model(tmp_path / "model.json").predict(new).tolist() == (d[8:, sites].argmin(axis=1) + 1).tolist()
