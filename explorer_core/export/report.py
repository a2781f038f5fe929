"""The story as one HTML file that needs no network and prints well."""

from importlib.resources import files

import plotly.graph_objects as go
from jinja2 import Environment, StrictUndefined
from plotly.offline import get_plotlyjs

from explorer_core import palette
from explorer_core.export.story.parts import Bars, Story
from explorer_core.figures import picture

_GUTTER = 20  # pixels between two charts in a row


def report_html(story: Story) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"colour": palette.colour, "ink": palette.ink, "tint": palette.tint}
    environment.filters |= {"chart": _chart, "path": _path}
    environment.tests["bars"] = lambda drawing: isinstance(drawing, Bars)
    template = environment.from_string(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    plotly = get_plotlyjs() if any(part.figures for part in story.parts) else ""
    return template.render(story=story, canvas=picture, plotly=plotly)


def _chart(fig: go.Figure, in_a_row: int) -> str:
    """Of a fixed width, as Plotly does not redraw for the printer."""
    width = (picture.WIDTH + _GUTTER) // in_a_row - _GUTTER
    fig.update_layout(template="none", width=width, font={"family": "system-ui, sans-serif", "color": palette.TEXT})
    return fig.to_html(include_plotlyjs=False, full_html=False, auto_play=False, config={"displayModeBar": False})


def _path(outline: picture.Outline) -> str:
    return "".join("M" + " ".join(f"{u:.1f},{v:.1f}" for u, v in line.tolist()) for line in outline.lines)
