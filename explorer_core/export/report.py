"""One HTML file that tells the whole story of a clustering, needs no network and prints well."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from typing import Any

import numpy as np
import plotly.graph_objects as go
from jinja2 import Environment, StrictUndefined
from plotly.offline import get_plotlyjs

from explorer_core import phrases
from explorer_core.analysis import silhouette
from explorer_core.analysis.choose_k.survey import Survey, surveying
from explorer_core.analysis.describe.examples import examples_of
from explorer_core.analysis.describe.profiles import MAX_COLUMNS, profiles_of
from explorer_core.data.columns import label_column
from explorer_core.data.dataset import Dataset
from explorer_core.data.scaling import SCALES
from explorer_core.export.labels import cluster_names
from explorer_core.figures.animation import animate, in_units
from explorer_core.figures.clusters import REACH, silhouette_plot
from explorer_core.figures.measures import MEANINGS, measure_charts
from explorer_core.palette import DIVERGING, colour
from explorer_core.phrases import listed
from explorer_core.problem.clustering import Clustering
from explorer_core.proofs.proof import Proof
from explorer_core.proofs.prover import prove

PROOF_SECONDS = 5
_WIDTH = 680  # pixels: what A4 and Letter leave between their margins
_MOST_LEFT_OUT = 20


def report_html(
    data: Dataset,
    result: Clustering,
    names: Sequence[str] | None = None,
    proof: Proof | None = None,
    survey: Survey | None = None,
) -> str:
    """A missing `proof` or an unfinished `survey` of k is worked out here, which takes some seconds."""
    names = cluster_names(result.k, names)
    proof = proof or prove(result, PROOF_SECONDS)
    if survey is None or not survey.measured:
        survey = next(state for state in surveying(result.problem) if state.measured)
    silhouettes = silhouette.silhouettes_of(result)
    survey = replace(survey, bounds={}).including(result, silhouettes).proven(proof)

    charts = {"animation": _chart("animation", in_units(animate(result, names, data.names), data))}
    if silhouettes:
        # Numbers and not names: a file that is sent on should not carry a hidden list of everyone in the table.
        rows = [f"Row {row + 1}" for row in data.rows[silhouettes.positions]]
        plot = silhouette_plot(silhouettes, result.labels, rows, names, 290)
        charts["silhouettes"] = _chart("silhouettes", plot)

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"number": phrases.number, "count": phrases.count, "bound": phrases.bound}
    environment.filters |= {"share": phrases.share, "silhouette": silhouette.written, "colour": colour, "tint": _tint}
    template = environment.from_string(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    return template.render(
        data=data,
        result=result,
        names=names,
        profiles=profiles_of(data, result),
        examples=examples_of(result),
        silhouettes=silhouettes,
        survey=survey,
        proof=proof,
        objective=result.problem.objective,
        meanings=MEANINGS,
        charts=charts,
        measures={
            name: _chart(f"measure-{i}", chart, _WIDTH // 2 - 10)
            for i, (name, chart) in enumerate(measure_charts(survey).items())
        },
        plotly=get_plotlyjs(),
        **_about_the_data(data),
    )


def _about_the_data(data: Dataset) -> dict[str, Any]:
    # The preparation explains the columns that it passed over itself, but not those that the user did.
    unused = [name for name in data.table.columns if name not in data.shares] if data.choices.columns else []
    return {
        "preparation": [*data.all_notes, *([f"Not used: {listed(unused, 20)}."] if unused else [])],
        "row_label": label_column(data.table),
        "scaling": SCALES[data.scale],
        "shares": list(data.ranked_shares.items())[:MAX_COLUMNS],
        "left_out": [(row + 1, data.why_left_out(row)) for row in data.left_out[:_MOST_LEFT_OUT].tolist()],
    }


def _chart(name: str, fig: go.Figure, width: int = _WIDTH) -> str:
    """Of a fixed width, as Plotly does not redraw for the printer."""
    fig.update_layout(template="none", width=width, font={"family": "system-ui, sans-serif", "color": "#22262E"})
    options = {"include_plotlyjs": False, "full_html": False, "auto_play": False, "config": {"displayModeBar": False}}
    return fig.to_html(div_id=name, **options)


def _tint(deviation: float) -> str:
    """The heatmap's colour as CSS, pale enough to read and print."""
    return f"{DIVERGING[-1 if deviation > 0 else 0][1]}{round(200 * np.clip(abs(deviation) / REACH, 0, 1)):02X}"
