"""The manual's recipe for Σ r³, carried out on a copy of the package."""

import json
import os
import re
import shutil
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from tests import support

GROUPS = np.random.default_rng(0).exponential(size=(3, 14, 2)) + np.array([[[0, 0]], [[20, 0]], [[0, 20]]])
X = GROUPS.reshape(-1, 2)


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Runs Python beside the changed copy and points.csv, and gives the JSON that it prints."""
    folder = tmp_path_factory.mktemp("cubes")
    shutil.copytree(support.ROOT / "explorer_core", folder / "explorer_core")
    recipe = (support.ROOT / "docs/methods/solvers.md").read_text(encoding="utf-8").split("## Adding an objective")[1]
    new_file, changed_file = (folder / path for path in re.findall(r"`(explorer_core/\S+\.py)`", recipe)[:2])
    new_file.write_text(re.search(r"```python\n(.*?)```", recipe, re.DOTALL)[1], encoding="utf-8")
    source = changed_file.read_text(encoding="utf-8")
    for old, new in re.findall(r"^-(.*\n)((?:\+.*\n)+)", recipe, re.MULTILINE):
        assert old in source
        source = source.replace(old, re.sub(r"^\+", "", new, flags=re.MULTILINE))
    changed_file.write_text(source, encoding="utf-8")
    for name in ("pages", "tests"):
        shutil.copytree(support.ROOT / name, folder / name, ignore=shutil.ignore_patterns("test_*", "__pycache__"))
    shutil.copy(support.ROOT / "app.py", folder)
    np.savetxt(folder / "points.csv", X, delimiter=",", header="x,y", comments="")
    environment = {**os.environ, "PYTHONPATH": str(folder)}
    return lambda *words: json.loads(subprocess.check_output([sys.executable, *words], cwd=folder, env=environment))


def optimum(on_rows):
    if on_rows:
        return (cdist(X, X) ** 3)[list(combinations(range(len(X)), 3))].min(axis=1).sum(axis=1).min()
    return sum(minimize(lambda site, G: (cdist([site], G) ** 3).sum(), G[0], (G,)).fun for G in GROUPS)


def test_it_clusters_in_python(python):
    script = (
        "import json, numpy as np\n"
        "from explorer_core import cluster\n"
        "X = np.loadtxt('points.csv', delimiter=',', skiprows=1)\n"
        "results = [cluster(X, 3, 'cubes', on_rows) for on_rows in (False, True)]\n"
        "print(json.dumps([result.cost for result in results]))"
    )
    assert python("-c", script) == [pytest.approx(optimum(on_rows)) for on_rows in (False, True)]


def test_it_takes_weights_and_the_globe(python):
    script = (
        "import json\n"
        "from explorer_core import cluster\n"
        "X = [[0, 179], [0, -178], [50, 0]]\n"
        "print(json.dumps(cluster(X, 2, 'cubes', sample_weight=[4, 1, 1], distance='haversine').cost))"
    )
    assert python("-c", script) == pytest.approx(
        (4 * 1**3 + 2**3) * 111.19508**3
    )  # 1° from one place, 2° from the other


@pytest.mark.parametrize("on_rows", [False, True])
def test_it_clusters_on_the_command_line(python, on_rows):
    flags = ["--objective", "cubes", "--scale", "none", "--json", *(["--on-rows"] if on_rows else [])]
    summary = python("-m", "explorer_core", "fit", "points.csv", "-k", "3", *flags)
    assert summary["cost"] == pytest.approx(optimum(on_rows))


LESSONS = """
import json, numpy as np
from explorer_core.analysis.choose_k.k_scan import scanning_k
from explorer_core.problem.problem import Problem
from explorer_core.problem.validate_problem import make_problem
from explorer_core.runtime.resumable import last
from tests.apps import canvas_data, open_app, settle, words

app = settle(open_app("objectives", open("points.csv").read(), k=3, objective="cubes"))
text = words(app)
app.segmented_control(key="objectives_lesson").set_value("Residuals").run()
(shown,) = [one for one in canvas_data(app, "lessons-histograms")["solutions"] if one["title"] == "k-cubes"]
survey = last(scanning_k(make_problem(np.loadtxt("points.csv", delimiter=",", skiprows=1), 1, "cubes"), up_to=4))
found = {"text": text, "objective": shown["objective"], "costs": [shown["cost"], survey.fits[3].cost]}
print(json.dumps(found | {"bounds": list(survey.bounds.values()), "k": survey.advice.k}))
"""


def test_the_objectives_page_and_choose_k_cluster_it_and_prove_nothing(python):
    found = python("-c", LESSONS)
    assert found["costs"] == pytest.approx([optimum(on_rows=False)] * 2)
    assert (found["objective"]["power"], found["objective"]["combine"]) == (3, "sum")
    assert "under k-cubes (Σ r³) a point twice as far pulls 4 times as hard" in found["text"]
    assert (found["k"], found["bounds"]) == (3, [0] * 4)
