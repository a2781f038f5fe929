"""The grids of figures on Results stay legible for any k."""

import re

import numpy as np
import pytest

from explorer_core.analysis.describe.cross_table import compare
from explorer_core.analysis.describe.profiles import profiles_of
from explorer_core.figures.profile_charts import cross_heatmap, others_heatmap, profile_heatmap
from tests.analysis.support import fitted


@pytest.mark.parametrize("k", [2, 7, 10, 16])
def test_every_cell_has_its_figure_in_type_of_11_px_or_more(k):
    rng = np.random.default_rng(0)
    table = {"x": rng.normal(size=300), "income": rng.lognormal(10, 0.5, 300), "kind": rng.choice(list("abc"), 300)}
    data, result = fitted(table, k, columns=("x",))
    profiles, names = profiles_of(data, result), [f"Cluster {j + 1}" for j in range(k)]
    for figure in (
        profile_heatmap(profiles, names),
        others_heatmap(profiles, names),
        cross_heatmap(compare(data, result, "kind"), names),
    ):
        (grid,) = figure.data
        texts = [cell for row in grid.text for cell in row]
        assert all(texts)
        assert grid.textfont.size >= 11
        assert set(re.findall(r"font-size:([^\"]+)", "".join(texts))) <= {"11px"}
