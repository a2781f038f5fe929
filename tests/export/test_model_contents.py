"""What a saved model holds of single rows, and which labels it gives again."""

import json
from pathlib import Path

import numpy as np
import pytest

from explorer_core import cluster
from explorer_core.cli import main
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.export.model_labelling import assign_file
from explorer_core.export.saved_model import model_json, model_notes, read_model
from tests.data.files import prepared
from tests.wide import moons_csv

LONG_NAME = "Customer " + "with a long name " * 5
CUSTOMERS = f"name,lat,lon\nCustomer A,50,8\nCustomer B,50.2,8.3\n{LONG_NAME}C,53,10\n{LONG_NAME}D,53.1,10.4\n"


def test_a_map_model_names_no_customer():
    data = prepared(CUSTOMERS, distance="haversine")
    result = cluster(data.X, 2, distance="haversine")
    near = PlaceDisplay(data).site_names(result)
    assert all(name.startswith("near Customer") for name in near)
    for names in (None, near, [name[:59] + "…" * (len(name) > 59) for name in near]):
        assert b"Customer" not in model_json(data, result, names)
    assert read_model(model_json(data, result, ["near the sea", near[1]])).names == ("near the sea", "Cluster 2")
    assert model_notes(data, result) == []


@pytest.mark.parametrize(
    ("rows", "options", "note"),
    [
        (
            CUSTOMERS,
            "--distance haversine --objective medoids",
            "2 sites stand on rows of your table, so the model holds the name and place",
        ),
        ("x,y\n0.1,1\n0.3,2\n90.7,7", "", "1 site stands on a row of your table, so the model holds the values"),
        (moons_csv()[0], "--distance shape --columns x,y", "holds the values of 200 rows"),
        ("x,who\n1,Al\n2,Al\n8,Bo\n9,Cy", "--categories who", "every value of “who”, and some belong to a single row"),
    ],
    ids=["medoids", "a cluster of one", "by connection", "a category like an ID"],
)
def test_fit_says_what_the_model_holds_of_rows(tmp_path, monkeypatch, capsys, rows, options, note):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(rows)
    assert main(f"fit in.csv -k 2 --model model.json {options}".split()) == 0
    assert note in capsys.readouterr().out


def test_a_row_that_was_left_out_leaves_no_value_in_the_model():
    data = prepared("x,who\n1,a\n2,a\n8,b\n9,b\n7777,Secret", categories=("who",), leave_out=(4,), scale="standard")
    content = model_json(data, cluster(data.X, 2))
    assert b"Secret" not in content
    assert b"7777" not in content


def test_the_rows_that_change_sides_under_limits_are_counted():
    rows = "x\n" + "0.5\n" * 6 + "9\n10\n"
    data = prepared(rows)
    result = cluster(data.X, 2, max_size=4)
    again = assign_file(read_model(model_json(data, result)), rows.encode(), "same.csv").labelled.labels
    moved = np.count_nonzero(again != result.labels)
    assert moved in (2, 4)  # equal rows cannot be told apart
    assert f"gives {moved} rows of yours another cluster" in model_notes(data, result)[-1]


@pytest.mark.parametrize("choices", [{"categories": ("channel", "plan", "use")}, {"answers": True}])
def test_a_model_takes_its_values_in_other_spellings(choices):
    rng = np.random.default_rng(0)
    columns = [
        rng.choice(values, 60) for values in (["Online", "In Store"], ["TRUE", "FALSE"], ["Never", "Often", "Always"])
    ]
    rows = "\n".join(["channel,plan,use", *map(",".join, zip(*columns, strict=True))])
    data = prepared(rows, **choices)
    result = cluster(data.X, 4)
    new = rows.lower().replace("in store", "in_store").replace("true", "1").replace("false", "0")
    assigned = assign_file(read_model(model_json(data, result)), new.encode(), "new.csv")
    assert assigned.labelled.labels.tolist() == result.labels.tolist()
    assert "Took “in_store” and “online” for the model's “In Store” and “Online” in “channel”." in assigned.notes


def test_values_that_the_model_tells_apart_by_capitals_stay_apart():
    data = prepared("grade\n" + "aa\nAA\n" * 4, categories=("grade",))
    result = cluster(data.X, 2)
    assigned = assign_file(read_model(model_json(data, result)), b"grade\naa\nAA\nAa", "new.csv")
    assert assigned.labelled.labels[:2].tolist() == result.labels[:2].tolist()
    assert "none of its values of “grade”: “Aa”" in assigned.notes[-1]


def test_a_model_of_version_2_gives_its_labels():
    content = Path(__file__).with_name("model-2.json").read_bytes()
    labelled = assign_file(read_model(content), b"lat,lon\n50,8\n53.1,10.4", "new.csv").labelled
    assert json.loads(content)["version"] == 2
    assert [labelled.sites[j] for j in labelled.labels] == ["near Alzey", "near Celle"]
