"""Small tables, and the text that must stay text."""

import html
import re

import numpy as np

from explorer_core import cluster
from explorer_core.analysis.choose_k.k_scan import advised
from explorer_core.analysis.describe.description import Description
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.data.prepare import prepare
from explorer_core.export.story.findings import Findings
from explorer_core.export.story.outline import story_of
from explorer_core.readers.table import Table
from explorer_core.spec import Preparation

AWKWARD = ("=1+1", "<b>x</b>", "![i](x)")


def fitted(table, k, objective="means", **choices):
    """The dataset and the clustering of a dict of columns, unscaled unless told."""
    data = prepare(Table.from_frame(table, "table.csv"), Preparation(**{"scale": "none"} | choices))
    return data, cluster(data.X, k, objective)


def blobs(k, n=120, d=2, apart=9, seed=0):
    """Unit Gaussians on a zigzag, `apart` from their neighbours."""
    groups = np.arange(n) % k
    X = np.random.default_rng(seed).normal(size=(n, d))
    X[:, 0] += groups * apart / 2
    X[:, 1] += groups % 2 * apart * 3**0.5 / 2
    return X


def awkward_csv():
    """Three groups, with awkward text as the columns' names, as a category's values and as the rows' names."""
    rows = [f"{x:.2f},{y:.2f},{AWKWARD[i % 3]},{AWKWARD[i % 3]} {i}" for i, (x, y) in enumerate(blobs(3, 30))]
    return "\n".join([",".join([*AWKWARD, "</script>%{x}$a$"]), *rows])


def told(data, result, names=None, proof=None, agreement=None, advise=False, **words):
    """The story of a clustering. Only with `advise` does it have advice on k, which takes a second."""
    places = PlaceDisplay(data)
    segments = None if places.names_sites else Description(data, result)
    survey = advised(result.problem) if advise else None
    return story_of(Findings(places, result, segments, proof, agreement, survey, names), **words)


def report_text(report):
    """What a reader sees, on one line."""
    body = re.sub(r"<script.*?</script>", "", report[report.rindex("<body>") :], flags=re.DOTALL)
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", body)).split())
