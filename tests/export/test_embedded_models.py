"""Files clustered by cosine distance and by connection: preparing, saved models, and the command line."""

import json

import numpy as np
import pytest

from explorer_core import InputError, cluster, load
from explorer_core.analysis.contingency import adjusted_rand
from explorer_core.api.snippet import python_snippet
from explorer_core.cli import main
from explorer_core.data.preparation_edits import by_cosine
from explorer_core.export.model_labelling import assign_file
from explorer_core.export.saved_model import model_json, read_model
from explorer_core.spec import Spec
from tests.wide import embeddings_csv, moons_csv

CASES = {"cosine": (embeddings_csv, 8, ["vector"]), "shape": (moons_csv, 2, ["x", "y"])}


def fitted(tmp_path, distance):
    make, k, columns = CASES[distance]
    path = tmp_path / "rows.csv"
    path.write_text(make()[0])
    data = load(path, columns, distance=distance)
    return path, data, cluster(data.X, k, distance=data.distance)


@pytest.mark.parametrize("distance", CASES)
def test_a_saved_model_labels_its_own_rows_as_they_were_and_new_ones_rightly(tmp_path, distance):
    path, data, result = fitted(tmp_path, distance)
    model = read_model(model_json(data, result))
    own = assign_file(model, path.read_bytes(), path.name).labelled
    assert np.array_equal(own.labels, result.labels)
    assert np.allclose(own.distances, result.distances)
    text, truth = CASES[distance][0](seed=1)
    assert adjusted_rand(assign_file(model, text.encode(), "new.csv").labelled.labels, truth) == 1
    assert ("holds 200 rows" in model.rule) == (distance == "shape")


def test_a_model_by_shape_without_all_its_rows_is_refused(tmp_path):
    saved = json.loads(model_json(*fitted(tmp_path, "shape")[1:]))
    saved["held"]["rows"].pop()
    with pytest.raises(InputError, match=r"damaged.*held"):
        read_model(json.dumps(saved).encode())


@pytest.mark.parametrize("distance", CASES)
def test_the_snippet_and_the_command_line_give_the_same_clusters(tmp_path, distance, capsys):
    path, data, result = fitted(tmp_path, distance)
    scope = {}
    exec(python_snippet(data, Spec().changed(k=result.k), str(path)), scope)
    assert np.array_equal(scope["clusters"].tolist(), result.labels + 1)
    columns = ",".join(CASES[distance][2])
    main(["fit", str(path), "-k", str(result.k), "--columns", columns, "--distance", distance, "--json"])
    facts = json.loads(capsys.readouterr().out)
    assert (facts["distance"], facts["scale"], facts["sizes"]) == (distance, "none", result.sizes.tolist())


def test_cosine_leaves_vectors_unscaled_and_leaves_out_rows_of_zeros(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("a,b\n1,900\n0,0\n2,-700\n-1,30\n")
    data = load(path, distance="cosine")
    assert data.X.tolist() == [[1, 900], [2, -700], [-1, 30]]
    assert "needs a direction" in data.why_left_out(1)
    model = read_model(model_json(data, cluster(data.X, 2, distance="cosine")))
    assert assign_file(model, path.read_bytes(), path.name).labelled.rows.tolist() == [0, 2, 3]


@pytest.mark.parametrize("signed", [True, False])
def test_numbered_columns_look_like_embeddings_unless_they_are_like_pixels(tmp_path, signed):
    values = np.random.default_rng(0).normal(size=(50, 40))
    header = ",".join(f"dim_{j}" for j in range(40))
    np.savetxt(tmp_path / "rows.csv", values if signed else abs(values), delimiter=",", header=header, comments="")
    assert (by_cosine(load(tmp_path / "rows.csv")) is not None) == signed
