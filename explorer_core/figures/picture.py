"""A clustering as a still picture of plain shapes, which the report draws as SVG and the slides as their own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data.dataset import Dataset
from explorer_core.data.place_display import MILES, PlaceDisplay
from explorer_core.figures.theme import round_step, ticks_in_units
from explorer_core.geometry.neighbour_view import NeighbourView, is_better, viewing
from explorer_core.geometry.place_view import view_of_places
from explorer_core.geometry.plane_view import sample_rows, view_of
from explorer_core.geometry.view_coordinates import site_places
from explorer_core.palette import TEXT
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.globe import KM_PER_MILE
from explorer_core.runtime.resumable import finish

WIDTH = 680  # every place and size is in pixels of a picture of this size, from its top left
HEIGHT = 420
TYPE_SIZE = 13
SITE_RADIUS = 11
LINE_COLOUR = "#B9BEC6"
_SEA = "#E4EEF6"
_LAND = "#FBFAF7"
_STATE_LINE = "#DADDE2"
_MOST_DOTS = 2_000
_CLEARANCE = 18  # between the outermost dot and the frame
_LONGEST_AXIS_NAME = 55


@dataclass(frozen=True, eq=False)
class Outline:
    """Lines, each (m, 2), of one look. With a `fill` they are rings."""

    lines: Sequence[Array]
    stroke: str | None = LINE_COLOUR
    fill: str | None = None
    width: float = 0.75


@dataclass(frozen=True)
class Lettering:
    """Text centred on a place. If `upright`, it is read from the bottom up."""

    text: str
    u: float
    v: float
    upright: bool = False


@dataclass(frozen=True, eq=False)
class Picture:
    """From back to front: `outlines`, `dots` (m, 3) as place and radius in the colours of their `labels` (m,),
    numbered `sites` (k, 2), of which the first `squares` exist already, and `letterings`.
    """

    outlines: Sequence[Outline]
    dots: Array
    labels: Ints
    sites: Array
    letterings: Sequence[Lettering]
    caption: str
    squares: int = 0

    @property
    def dots_by_cluster(self) -> list[Array]:
        return [self.dots[self.labels == j] for j in range(len(self.sites))]


@dataclass(frozen=True, eq=False)
class _Frame:
    """A rectangle of the picture, from `low` (2,) to `high` (2,), that shows a plane at equal scale."""

    low: Array
    high: Array
    middle: Array
    scale: float

    @classmethod
    def around(cls, xy: Array, left: float = 1, bottom: float = 1) -> "_Frame":
        low = np.array([left, 1.0])
        high = np.array([WIDTH - 1.0, HEIGHT - bottom])
        extent = np.ptp(xy, axis=0)
        scale = 1 / ((extent / (high - low - 2 * _CLEARANCE)).max() or 1)
        return cls(low, high, xy.min(axis=0) + extent / 2, scale)

    def place(self, xy: Array) -> Array:
        return (self.low + self.high) / 2 + (xy - self.middle) * [self.scale, -self.scale]

    def clipped(self, xy: Array) -> list[Array]:
        """Lines with a row of NaN after each, placed, and pressed against the frame where they go beyond it."""
        lines = []
        for line in np.split(self.place(xy), np.flatnonzero(np.isnan(xy[:, 0])) + 1)[:-1]:
            pressed = line[:-1].clip(self.low, self.high)
            if np.ptp(pressed, axis=0).min() > 0:
                on_edge = (pressed == self.low) | (pressed == self.high)
                along = on_edge[1:] & (pressed[1:] == pressed[:-1])
                # Of a run along the frame, its ends are enough. Of several points in one corner, one must stay.
                inner = (along[1:] & along[:-1]).any(axis=1) & ~on_edge[1:-1].all(axis=1)
                lines.append(pressed[~np.pad(inner, 1)])
        return lines

    @property
    def ring(self) -> Array:
        (left, top), (right, bottom) = self.low, self.high
        return np.array([[left, top], [right, top], [right, bottom], [left, bottom], [left, top]])


def scatter_picture(data: Dataset, result: Clustering, neighbours: NeighbourView | None = None) -> Picture:
    """The rows on their two columns, or on their principal plane. One column is spread out vertically.

    Where that plane hides most of the variation it is their neighbour view, which is worked out unless it is given.
    """
    view = view_of(result.X, data.names)
    if is_better(data, view):
        return _neighbour_picture(result, neighbours or finish(viewing(data.drawn)))
    rows = sample_rows(len(result.X), _MOST_DOTS)
    xy = view.project(result.X[rows])
    sites = view.project(result.sites)
    if result.X.shape[1] == 1:
        xy[:, 1] = np.random.default_rng(0).uniform(-0.2, 0.2, len(xy)) * np.ptp(xy[:, 0])
    frame = _Frame.around(np.vstack([xy, sites]), left=3.4 * TYPE_SIZE, bottom=3.4 * TYPE_SIZE)
    across, up = (phrases.label(name, _LONGEST_AXIS_NAME) for name in view.axes)
    u, v = (frame.low + frame.high) / 2
    letterings = [Lettering(across, u, HEIGHT - 0.8 * TYPE_SIZE), Lettering(up, 0.8 * TYPE_SIZE, v, upright=True)]
    for axis in view.columns if result.problem.stated_distance != "cosine" else ():
        coordinates, texts = ticks_in_units(data, axis)
        for text, (u, v) in zip(texts, frame.place(np.outer(coordinates, [1, 1])), strict=True):
            beside = Lettering(text, frame.low[0] - 0.9 * TYPE_SIZE, v, upright=True)
            letterings.append(beside if axis else Lettering(text, u, frame.high[1] + 0.9 * TYPE_SIZE))
    dots = np.column_stack([frame.place(xy), _radii(result, rows)])
    caption = f"Each dot is a row, and each numbered disc a cluster's site. {view.sentence} {_sampled(result, rows)}"
    border = [Outline([frame.ring])]
    return Picture(border, dots, result.labels[rows], frame.place(sites), letterings, " ".join(caption.split()))


def map_picture(places: PlaceDisplay, result: Clustering) -> Picture:
    """The rows and the depots among coasts and borders, with a scale bar; or a sketch, if they have no coordinates."""
    rows = sample_rows(len(result.labels), _MOST_DOTS)
    rows = rows[np.argsort(-result.problem.weights[rows], kind="stable")]  # small dots on top
    layout = view_of_places(places, rows)
    sites = layout.place(result.sites)
    frame = _Frame.around(np.vstack([layout.xy, sites]), bottom=2 * TYPE_SIZE)
    layers = {layer: frame.clipped(lines) for layer, lines in layout.outlines.items()}
    outlines = [
        Outline([frame.ring], None, _SEA if layers["shores"] else _LAND),
        Outline(layers["shores"], fill=_LAND, width=0.5),
        Outline(layers["states"], _STATE_LINE, width=0.5),
        Outline(layers["borders"]),
        Outline([frame.ring], width=1),
    ]
    letterings = []
    if layout.projection and not layout.projection.whole_world:  # the world's map has no one scale
        bar, length = _scale_bar(frame, places.unit == MILES)
        outlines.append(bar)
        letterings.append(length)
    sized = f", sized by {phrases.quoted(places.weight_name)}" if places.weight_name else ""
    existing = result.problem.fixed_count
    depots = "each square an existing depot, and each disc a new one" if existing else "and each numbered disc a depot"
    caption = [f"Each dot is a place{sized}, {depots}.", _sampled(result, rows), layout.sentence]
    return Picture(
        outlines=[outline for outline in outlines if outline.lines],
        dots=np.column_stack([frame.place(layout.xy), _radii(result, rows)]),
        labels=result.labels[rows],
        sites=frame.place(sites),
        letterings=letterings,
        caption=" ".join(filter(None, caption)),
        squares=existing,
    )


def _neighbour_picture(result: Clustering, view: NeighbourView) -> Picture:
    frame = _Frame.around(view.xy)
    sites = site_places(result.problem.X[view.rows], view.xy, result.solution.sites)
    dots = np.column_stack([frame.place(view.xy), _radii(result, view.rows)])
    caption = f"Each dot is a row, and each numbered disc the middle of a cluster. {view.caption(len(result.X))}"
    return Picture([Outline([frame.ring])], dots, result.labels[view.rows], frame.place(sites), [], caption)


def _scale_bar(frame: _Frame, in_miles: bool) -> tuple[Outline, Lettering]:
    """Below the left end of a frame whose plane is in km."""
    pixels_a_unit = frame.scale * (KM_PER_MILE if in_miles else 1)
    length = round_step(WIDTH / pixels_a_unit, 10)
    left = frame.low[0]
    right = left + length * pixels_a_unit
    v = HEIGHT - TYPE_SIZE
    bar = Outline([np.array([[left, v - 3], [left, v + 3], [right, v + 3], [right, v - 3]])], TEXT, width=1.25)
    words = f"{phrases.number(length)} {MILES if in_miles else 'km'}"
    return bar, Lettering(words, right + (0.3 * len(words) + 0.6) * TYPE_SIZE, v)


def _radii(result: Clustering, rows: Ints) -> Array:
    """In pixels. A dot's area follows its row's weight, between a size that still shows and one that hides little."""
    usual = np.clip(24 / len(rows) ** 0.33, 1.8, 5)
    weights = result.problem.weights[rows]
    return np.clip(usual * np.sqrt(weights / (weights.mean() or 1)), 1.2, 16)


def _sampled(result: Clustering, rows: Ints) -> str:
    n = len(result.labels)
    return f"The dots are a sample of {len(rows):,} of the {n:,} rows." if len(rows) < n else ""
