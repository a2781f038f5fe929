"""`suggested` takes the app's offers, names them, and overrules no option."""

import json

import numpy as np
import pandas as pd
from sklearn.datasets import make_moons

from explorer_core import solve
from explorer_core.cli import main


def customers():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"age": random.normal(45, 9, 300), "visits": random.normal(20, 3, 300)})
    frame["spend"] = random.lognormal(4, 1.5, 300)
    frame["age_in_months"] = 12 * frame["age"]
    frame.loc[7, "visits"] = 4_000
    return frame


def taken(result):
    return [note.split("“")[1].rstrip("”. ").split("”")[0] for note in result.notes if note.startswith("Took the sugg")]


def test_every_remedy_is_taken_and_named():
    result = solve(customers(), 3, suggested=True)
    assert taken(result) == ["Leave the repeats out", "Use a log scale", "Leave out row 8"]
    by_hand = solve(customers(), 3, describe_only=["age_in_months"], log=["spend"], leave_out=[7])
    assert result.clusters.equals(by_hand.clusters)
    assert taken(solve(customers(), 3)) == []


def test_columns_that_were_asked_for_stay():
    result = solve(customers(), 3, suggested=True, columns=["age", "age_in_months", "spend"])
    assert result.dataset.names == ("age", "age_in_months", "spend")
    assert taken(result) == ["Use a log scale"]


def test_moons_are_clustered_by_shape_unless_a_distance_is_given(tmp_path, capsys):
    points, moon = make_moons(300, noise=0.05, random_state=0)
    pd.DataFrame(points, columns=["u", "v"]).to_csv(tmp_path / "moons.csv", index=False)
    assert main(["fit", str(tmp_path / "moons.csv"), "--suggested", "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["distance"], facts["sizes"]) == ("shape", np.bincount(moon).tolist())
    assert any("Cluster by connection" in note for note in facts["notes"])
    assert solve(points, 2, suggested=True, distance="euclidean").dataset.distance == "euclidean"


def test_a_wide_table_goes_on_the_map_unless_it_is_to_stay_a_table():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(40, 12)), columns=list("abcdefghijkl"))
    frame = frame.assign(latitude=random.uniform(45, 55, 40), longitude=random.uniform(5, 15, 40))
    result = solve(frame, 3, suggested=True)
    assert (result.kind, result.clustering.objective, taken(result)) == ("places", "median", ["Show them on a map"])
    assert solve(frame, 3, suggested=True, objective="means").clustering.objective == "means"
    assert solve(frame, 3, suggested=True, kind="table").kind == "table"
