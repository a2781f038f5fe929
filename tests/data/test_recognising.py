"""What a file is taken for by `solve` and `fit`, and how the user overrules it."""

import shlex

import numpy as np
import pytest

from explorer_core import InputError, load, solve
from explorer_core.api.option_parsing import specify
from explorer_core.api.snippet import command_line, python_snippet
from explorer_core.cli import main
from explorer_core.data.kinds import KINDS, kind_of, recognise
from explorer_core.data.kinds.set_up import Question, SetUp
from explorer_core.data.kinds.table import Kind
from explorer_core.readers.frames import as_file
from explorer_core.workspace.workspace import Workspace
from tests.support import shared
from tests.towns import written

CITIES = """town,pop,lat,lon
Alder,4100000,40.3577,-75.4982
Birch,2900000,33.8377,-117.2099
Cedar,78000,42.1152,-87.3431
Dale,51000,40.9012,-74.8113
Elm,64000,34.2210,-117.9034
Fir,12000,41.6120,-88.0177
"""
PLAIN = "x,y\n1,20\n2,10\n8,90\n9,70\n"


def with_columns(table, *names):
    header, *rows = table.splitlines()
    cells = (",".join(str((7 * i + 3 * j) % 11 + 0.5) for j in range(len(names))) for i in range(len(rows)))
    return "\n".join([",".join([header, *names]), *map(",".join, zip(rows, cells, strict=True))])


@pytest.fixture
def opened(tmp_path):
    return lambda table=CITIES, **options: specify(written(tmp_path, "in", table), options)[0]


class Asking(Kind):
    """A kind that only `Preparation.kind` tells, and that must be told its weight."""

    name = "curves"

    def recognise(self, table, given, asked):
        if not (asked or "weight" in given):
            raise Question("Which counts?", {"By “x”": {"weight": "x"}})
        return SetUp({"kind": self.name, "log": ("y",), "objective": "median", "demand": "x"}, "These are logs.")


def test_a_table_that_is_mainly_coordinates_is_places(opened):
    work = opened()
    preparation = work.spec.preparation
    assert (preparation.distance, preparation.columns, preparation.weight) == ("haversine", ("lat", "lon"), "pop")
    assert (work.spec.problem.objective, work.recognised) == ("median", "These are places, weighted by “pop”.")
    assert opened(with_columns(CITIES, "area")).recognised


@pytest.mark.parametrize(
    "table",
    [
        with_columns(CITIES, "rooms", "age", "income"),
        "Breite,Länge\n12.5,30\n14,32.5\n20,41\n",
        "lat,long\n1200.5,3000\n1400,3200.5\n2000,4100\n",
    ],
)
def test_a_table_that_merely_has_such_columns_stays_a_table(opened, table):
    assert opened(table) == opened(table, kind="table")


@pytest.mark.parametrize("folder", ["labelled", "benchmarks", "user-files"])
def test_no_plain_table_becomes_places_or_distances(folder):
    kinds = {}
    for path in shared(folder).iterdir():
        file = as_file(path)
        set_up = recognise(file.read(), {"file": file})
        kinds[path.name] = kind_of(Workspace().changed(**set_up.changes if set_up else {}).spec.preparation).name
    placed = {name: kind for name, kind in kinds.items() if kind in ("places", "distances")}
    assert placed == ({"us-cities-top-1k.csv": "places"} if folder == "user-files" else {})


def test_a_few_large_towns_do_not_decide_alone():
    result = solve(shared("as-found/places-default.csv"), 3)
    assert (result.kind, result.sizes) == ("places", [4, 4, 4])
    assert result.notes[0] == "These are places, weighted by “pop”."


def test_unit_vectors_are_compared_by_direction():
    vectors = np.random.default_rng(0).normal(size=(30, 32)) * np.geomspace(0.05, 1, 32)
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    units[3] = 0
    for same in (units, units.round(3), units.astype(np.float16).astype(float)):
        dataset = specify(same, {})[1]
        assert (dataset.kind.name, dataset.distance, dataset.scale) == ("table", "cosine", "none")
    assert specify(units, {"kind": "table"})[1].distance == "euclidean"
    assert specify(units, {"scale": "standard"})[1].distance == "euclidean"
    for other in (vectors, np.eye(32)[np.arange(90) % 32]):
        assert specify(other, {})[1].distance == "euclidean"


def test_asking_for_a_kind_needs_no_evidence(opened):
    assert opened(with_columns(CITIES, "rooms", "age", "income"), kind="places").spec.preparation.weight == "pop"
    assert opened(PLAIN, kind="places", columns=["x", "y"]).spec.preparation.distance == "haversine"
    with pytest.raises(InputError, match="latitude"):
        opened("a,b,c\n1,2,3\n4,6,5\n9,7,8\n", kind="places")
    with pytest.raises(InputError, match="does not go with"):
        opened(kind="places", distance="cosine")


@pytest.mark.parametrize(
    "options", [{"kind": "table"}, {"columns": ["lat", "lon"]}, {"distance": "haversine"}, {"scale": "standard"}]
)
def test_some_options_leave_nothing_to_recognise(opened, options):
    work = opened(**options)
    assert (work.recognised, work.spec.preparation.weight, work.spec.problem.objective) == ("", None, "means")


def test_an_explicit_option_wins_even_at_its_default(opened):
    work = opened(objective="means", weight=None)
    assert (work.recognised, work.spec.problem.objective) == ("These are places.", "means")
    assert work.spec.preparation.weight is None


def test_load_and_projects_recognise_nothing(tmp_path):
    path = written(tmp_path, "in", CITIES)
    assert load(path).names == ("pop", "lat", "lon")
    solve(path, 2, kind="table").save(tmp_path / "plain.cluster")
    assert solve(tmp_path / "plain.cluster").kind == "table"
    with pytest.raises(InputError, match="keeps its kind"):
        solve(tmp_path / "plain.cluster", kind="places")


def test_a_set_up_that_fails_names_the_way_back(opened):
    with pytest.raises(InputError, match=r"These are places.* past 90 .*plain table: pass kind='table'"):
        opened(CITIES.replace("42.1152", "421.152"))


def test_a_question_names_the_options_that_answer_it(tmp_path, monkeypatch, capsys, opened):
    monkeypatch.setitem(KINDS, Asking.name, Asking())
    assert main(["fit", str(written(tmp_path, "in", PLAIN)), "-k", "2"]) != 0
    assert "Which counts? By “x”: add --weight x. Treat as a plain table: add --kind table." in capsys.readouterr().err
    assert opened(PLAIN, weight="x").recognised == "These are logs."


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (CITIES, {}),
        (CITIES, {"kind": "table"}),
        (CITIES, {"objective": "means", "weight": None}),
        (PLAIN, {"kind": "curves", "log": [], "objective": "means", "demand": None}),
    ],
)
def test_the_snippet_and_the_command_give_the_same_result(tmp_path, monkeypatch, table, options):
    if table == PLAIN:
        monkeypatch.setitem(KINDS, Asking.name, Asking())
    monkeypatch.chdir(tmp_path)
    result = solve(written(tmp_path, "in", table), 2, **options)
    scope = {}
    exec(python_snippet(result.dataset, result.spec, "in.csv"), scope)
    assert main([*shlex.split(command_line(result.dataset, result.spec, "in.csv"))[1:], "--project", "p.cluster"]) == 0
    for again in (scope["result"], solve("p.cluster")):
        assert (again.kind, again.cost, again.spec.problem) == (result.kind, result.cost, result.spec.problem)
        assert again.dataset.preparation.demand is None
