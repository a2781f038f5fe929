"""`fit -k auto` takes the advice that Choose k gives."""

import json

import numpy as np

from explorer_core import choose_k, load
from explorer_core.analysis.choose_k.k_scan import advised
from explorer_core.cli import main
from explorer_core.spec import ProblemOptions
from explorer_core.workspace.problem_builder import problem_of
from tests.analysis.support import blobs


def test_the_advice_counts_the_weights(tmp_path, capsys):
    """Of four groups, two have next to no people."""
    X, path = blobs(4), tmp_path / "towns.csv"
    people = np.tile([1000, 1000, 0.001, 0.001], len(X) // 4)
    np.savetxt(path, np.column_stack([X, people]), delimiter=",", header="x,y,people", comments="")
    assert main(["fit", str(path), "-k", "auto", "--weight", "people", "--json"]) == 0
    data = load(path, weight="people")
    in_the_app = advised(problem_of(data, ProblemOptions())).advice
    assert json.loads(capsys.readouterr().out)["k"] == in_the_app.k == 2
    assert choose_k(data.X).k == 4
