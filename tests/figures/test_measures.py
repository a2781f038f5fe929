import base64
import re
from xml.etree import ElementTree

import numpy as np
import pytest

from explorer_core.analysis.choose_k.survey import Fit, Survey
from explorer_core.figures.measures import measure_charts, thumbnail
from explorer_core.palette import BOUND, colour


def drawn(address):
    return ElementTree.fromstring(base64.b64decode(address.partition(",")[2]))


def places(path):
    return np.array(re.findall(r"[ML]([\d.]+) ([\d.]+)", path.get("d")), dtype=float)


def test_costs_and_bounds_stand_at_their_ticks_and_the_line_breaks_at_an_unknown_k():
    fits = {k: Fit(cost, None, None, None) for k, cost in {4: 100.0, 1: 400.0, 2: 300.0}.items()}
    chart = drawn(measure_charts(Survey(9, range(1, 5), None, None, fits=fits, bounds={1: 0.0, 2: 200.0}))["Cost"])
    ticks = {node.text: (float(node.get("x")), float(node.get("y")) - 4) for node in chart if node.text}
    (line,) = [node for node in chart if node.get("stroke-width") == "2"]
    (bounds,) = [node for node in chart if node.get("fill") == BOUND]
    expected = [(ticks[k][0], ticks[cost][1]) for k, cost in (("1", "400"), ("2", "300"), ("4", "100"), ("2", "200"))]
    np.testing.assert_allclose(np.vstack([places(line), places(bounds)[1:]]), expected)
    assert re.sub("[^ML]", "", line.get("d")) == "MLM"


def test_a_thumbnail_keeps_equal_scale_with_up_at_the_top():
    picture = drawn(thumbnail(np.array([[0.0, 0], [4, 0], [0, 2]]), np.arange(3)))
    dots = {node.get("stroke"): places(node)[0] for node in picture}
    origin, right, up = (dots[colour(j)] for j in range(3))
    assert right[0] - origin[0] == pytest.approx(2 * (origin[1] - up[1]), abs=2)
