import base64
import re
from xml.etree import ElementTree

import numpy as np
import pytest

from explorer_core.analysis.choose_k.depot_counts import Gains
from explorer_core.analysis.choose_k.k_scan import Fit, KScan
from explorer_core.data.site_costs import Bill
from explorer_core.figures.k_charts import costs_chart, measure_charts, thumbnail
from explorer_core.palette import colour


def drawn(address):
    return ElementTree.fromstring(base64.b64decode(address.partition(",")[2]))


def places(path):
    return np.array(re.findall(r"[ML]([\d.]+) ([\d.]+)", path.get("d")), dtype=float)


def test_the_cost_line_breaks_at_an_unknown_k_and_hover_rounds_a_bound_down():
    fits = {k: Fit(cost, None, None, None) for k, cost in {4: 100.0, 1: 400.0, 2: 300.0}.items()}
    survey = KScan(9, range(1, 5), None, None, fits=fits, bounds={1: 0.0, 2: 299.9999})
    costs, bounds = measure_charts(survey)["Cost"].data
    assert (costs.x, costs.y) == ((1, 2, 3, 4), (400, 300, None, 100))
    assert bounds.y == (None, 299.9999, None, None)
    assert (costs.text[1], bounds.text[1]) == ("300", "299.99")


def test_a_thumbnail_keeps_equal_scale_with_up_at_the_top():
    picture = drawn(thumbnail(np.array([[0.0, 0], [4, 0], [0, 2]]), np.arange(3)))
    dots = {node.get("stroke"): places(node)[0] for node in picture}
    origin, right, up = (dots[colour(j)] for j in range(3))
    assert right[0] - origin[0] == pytest.approx(2 * (origin[1] - up[1]), abs=2)


def test_the_word_for_the_sites_is_escaped_once_on_an_axis():
    chart = costs_chart(Gains([1], bills={1: Bill(5.0, 0.0, 2.0, 1)}), 1, "R&D labs", 300)
    assert chart.layout.xaxis.title.text == "R&amp;D labs"
