"""A clustering as a still picture of plain shapes, which the report draws as SVG and the slides as their own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from operator import add
from unicodedata import east_asian_width

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data.kinds import MILES
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.figures.result_figure import usual_layout
from explorer_core.figures.scatter import closed_positions
from explorer_core.figures.theme import round_step, ticks_in_units
from explorer_core.geometry.layout import Layout
from explorer_core.geometry.neighbour_view import NeighbourView
from explorer_core.geometry.place_view import PlaceView, view_of_places
from explorer_core.geometry.reach_circles import about_coverage, about_far_places, in_frame, reach_circles, shown_labels
from explorer_core.palette import MUTED, TEXT, colour
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.globe import KM_PER_MILE

WIDTH = 680  # every place and size is in pixels of a picture of this size, from its top left
HEIGHT = 420
TYPE_SIZE = 13
SITE_RADIUS = 11
LINE_COLOUR = "#B9BEC6"
_SEA = "#E4EEF6"
_LAND = "#FBFAF7"
_STATE_LINE = "#DADDE2"
_CLEARANCE = 18  # between the outermost dot and the frame
_LONGEST_AXIS_NAME = 55
_LONGEST_SITE_NAME = 24
_MOST_NAMED_SITES = 16
_FAR_SHARE = 0.08  # of the places, and of their weight, that a map may leave out: Portugal's islands have 5.5% and 4.3%
_FAR_GAP = 0.2  # of the others' span, that parts far places from them
_WORTH_ZOOMING = 1.3  # times as large, for the others
_SQUARE = 7 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])
_DOT = np.array([[np.cos(turn), np.sin(turn)] for turn in np.linspace(0, 2 * np.pi, 13)])
_CROSS = 3.5 * np.array([[[-1, -1], [1, 1]], [[-1, 1], [1, -1]]])  # an outlier's two strokes


@dataclass(frozen=True, eq=False)
class Outline:
    """Lines, each (m, 2), drawn in one style. With a `fill` they are closed rings."""

    lines: Sequence[Array]
    stroke: str | None = LINE_COLOUR
    fill: str | None = None
    width: float = 0.75
    opacity: float = 1.0  # of the fill


@dataclass(frozen=True)
class TextLabel:
    """Text centred on the pixel (u, v). If `upright`, it is read from the bottom up.

    With a `backing`, it is dark on a white strip of that width, to be read over dots.
    """

    text: str
    u: float
    v: float
    upright: bool = False
    backing: float = 0.0


@dataclass(frozen=True, eq=False)
class Picture:
    """A clustering as shapes in pixels, listed from back to front.

    `dots` (m, 3) are positions and radii, coloured by their `labels` (m,). Of the numbered `sites` (k, 2), the
    `squares` exist already, and one that is NaN is not drawn. `closed` are the marks of those that close.
    """

    outlines: Sequence[Outline]
    dots: Array
    labels: Ints
    sites: Array
    letterings: Sequence[TextLabel]
    caption: str
    squares: Sequence[int] = ()
    closed: Sequence[Outline] = ()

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
        """Convert NaN-separated lines to pixels, and press them against the frame where they go beyond it."""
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

    def holds(self, xy: Array) -> np.ndarray:
        """Return whether each of the points (m, 2) lies within the frame."""
        pixels = self.place(xy)
        return np.all((pixels >= self.low) & (pixels <= self.high), axis=1)

    def markers(self, xy: Array) -> Array:
        """Return the pixels (m, 2) for markers at these points: within the frame, and nudged off each other."""
        low, high = self.low + SITE_RADIUS + 2, self.high - SITE_RADIUS - 2
        pixels = self.place(xy).clip(low, high)
        turns = np.arange(len(xy))
        apart = 1e-6 * np.column_stack([np.cos(turns), np.sin(turns)])  # gives those that coincide a way to part
        for _ in range(30 if len(xy) <= _MOST_NAMED_SITES else 0):
            offsets = (pixels + apart)[:, None] - (pixels + apart)
            lengths = np.maximum(np.linalg.norm(offsets, axis=2, keepdims=True), 1e-12)
            pushes = offsets / lengths * np.maximum(0, 2 * SITE_RADIUS + 2 - lengths) / 2
            pixels = (pixels + pushes.sum(axis=1)).clip(low, high)
        return pixels

    @property
    def ring(self) -> Array:
        (left, top), (right, bottom) = self.low, self.high
        return np.array([[left, top], [right, top], [right, bottom], [left, bottom], [left, top]])


def picture_of(
    display: PlaceDisplay, result: Clustering, neighbours: Layout | None = None, names: Sequence[str] = ()
) -> Picture:
    """Draw a clustering in its usual layout. `neighbours` is the neighbour view, if that has been computed.

    A map is framed around the bulk of the places, and has the sites' `names` beside them.
    """
    problem, step = result.problem, result.steps[-1]
    layout = usual_layout(display, neighbours)
    bulk = np.ones(len(layout.rows), dtype=bool)
    if isinstance(layout, PlaceView) and layout.projection:
        bulk = _bulk(layout.xy, problem.weights[layout.rows])
        if not bulk.all() and (closer := view_of_places(display, layout.rows[bulk])).projection:
            layout = replace(
                closer, rows=layout.rows, xy=closer.projection.project(display.dataset.values[layout.rows])
            )
    sites, closed = layout.sites(problem, step), closed_positions(layout, display.costs, result)
    labels, radii = shown_labels(problem, step, layout.rows), layout.dot_radii(problem)
    if problem.radius is None:
        labels = result.labels[layout.rows]
    is_far = np.isin(np.arange(result.k), np.setdiff1d(labels, labels[bulk]))  # a site that serves far places alone
    framed = bulk & in_frame(layout, problem, step)
    everything = np.vstack([layout.xy[framed], sites[~is_far], closed])
    circles = reach_circles(layout, problem, step)
    if circles and problem.radius and 4 * problem.radius < np.ptp(everything, axis=0).max():  # small ones show whole
        everything = np.vstack([everything, *(piece for j in np.flatnonzero(~is_far) for piece in circles[j])])
    if isinstance(layout, PlaceView):
        frame = _Frame.around(everything, bottom=2 * TYPE_SIZE)
        outlines, letterings = _map(frame, layout, display.unit)
        markers = frame.markers(np.vstack([sites, closed]))
        closing = display.costs.closed_sites(result)
        texts = [phrases.label(name, _LONGEST_SITE_NAME) for name in (*names, *(closing.names if closing else ()))]
        asides = [*np.where(frame.holds(sites), "", " (off the map)"), *[" (closes)"] * len(closed)]
        if names and len(markers) <= _MOST_NAMED_SITES:
            letterings = [*_site_names(frame, markers, map(add, texts, asides)), *letterings]
    else:
        margin = 3.4 * TYPE_SIZE if any(layout.axes) else 1
        frame = _Frame.around(everything, left=margin, bottom=margin)
        outlines, letterings = [Outline([frame.ring])], _axes(frame, layout, display)
        markers = frame.place(np.vstack([sites, closed]))
    shown = frame.holds(layout.xy)
    loose = shown & (labels < 0)
    if problem.radius is None:
        crosses = [at + stroke for at in frame.place(layout.xy[loose]) for stroke in _CROSS]
        outlines.append(Outline(crosses, MUTED, width=1.5))
        about_marks = "A grey cross is set aside." if crosses else ""
    else:
        outlines += _coverage(frame, circles, layout.xy[loose], radii[loose])
        about_marks = about_coverage(layout, problem, step, display.length(problem.radius), "hollow")
    far = about_far_places(display, layout.rows[~shown])
    sentences = _key(display, result, layout), about_marks, far, layout.caption(len(result.labels))
    return Picture(
        outlines=[outline for outline in outlines if outline.lines],
        dots=np.column_stack([frame.place(layout.xy), radii])[shown],
        labels=labels[shown],
        sites=markers[: result.k],
        letterings=[lettering for lettering in letterings if lettering.text],
        caption=" ".join(filter(None, sentences)),
        squares=np.flatnonzero(display.costs.origins(result) >= 0).tolist(),
        closed=[Outline([at + _SQUARE, *(at + 2 * _CROSS)], TEXT, _LAND, 1.5) for at in markers[result.k :]],
    )


def _bulk(xy: Array, weights: Array) -> np.ndarray:
    """Return which places (m, 2) a map is framed around: all, unless a few far ones would make the others small."""
    low, high = np.quantile(xy, [_FAR_SHARE, 1 - _FAR_SHARE], axis=0, method="nearest")
    kept = np.zeros(len(xy), dtype=bool)
    while True:  # the middle of the places grows until a gap stops it
        gap = _FAR_GAP * (high - low).max()
        reached = ((xy >= low - gap) & (xy <= high + gap)).all(axis=1)
        if reached.sum() <= kept.sum():
            break
        kept = reached
        low, high = xy[kept].min(axis=0), xy[kept].max(axis=0)
    are_few = (~kept).mean() <= _FAR_SHARE and weights[~kept].sum() <= _FAR_SHARE * weights.sum()
    is_larger = are_few and gap > 0 and _Frame.around(xy[kept]).scale >= _WORTH_ZOOMING * _Frame.around(xy).scale
    return kept if is_larger else np.ones(len(xy), dtype=bool)


def _site_names(frame: _Frame, markers: Array, names: Iterable[str]) -> list[TextLabel]:
    """Write each name beside its marker, where it covers no marker and no other name. One with no room is left out."""
    taken = [(at, np.full(2, float(SITE_RADIUS))) for at in markers]  # boxes, as their middles and half sizes
    written = []
    for at, text in zip(markers, names, strict=True):
        ems = sum(1 if east_asian_width(letter) in "WF" else 0.7 if letter.isupper() else 0.5 for letter in text)
        half = TYPE_SIZE * np.array([ems / 2 + 0.2, 0.65])
        for side in ((1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (1, 1), (-1, -1), (-1, 1)):
            middle = at + (half + SITE_RADIUS + (2 if 0 in side else 0.1)) * side
            is_inside = (middle - half >= frame.low).all() and (middle + half <= frame.high).all()
            if is_inside and all((np.abs(middle - other) >= half + size).any() for other, size in taken):
                taken.append((middle, half))
                written.append(TextLabel(text, float(middle[0]), float(middle[1]), backing=float(2 * half[0])))
                break
    return written


def _coverage(frame: _Frame, circles: list[list[Array]], uncovered: Array, radii: Array) -> list[Outline]:
    """Return each site's circle, and a hollow dot of these `radii` (m,) at each of the `uncovered` places (m, 2)."""
    outlines = []
    for j, pieces in enumerate(circles):
        lines = [line for piece in pieces for line in frame.clipped(np.vstack([piece, [np.nan, np.nan]]))]
        outlines.append(Outline(lines, colour(j), width=1.25))
    dots = [at + radius * _DOT for at, radius in zip(frame.place(uncovered), radii, strict=True)]
    return [*outlines, Outline(dots, MUTED)]


def _key(display: PlaceDisplay, result: Clustering, layout: Layout) -> str:
    """Say what the dots, discs and squares stand for."""
    dot, disc = (
        ("a place", f"one {display.site.one}")
        if isinstance(layout, PlaceView)
        else (display.dataset.words.reworded("a row"), "a cluster's site")
    )
    if isinstance(layout, NeighbourView):
        disc = "the middle of a cluster"
    if display.weight_name:
        dot += f", sized by {phrases.quoted(display.weight_name)}"
    if display.costs.may_close:
        return (
            f"Each dot is {dot}. Squares are {display.site.many} that stay, discs are new, and one crossed out closes."
        )
    if result.problem.fixed_count:
        return f"Each dot is {dot}, each square an existing {display.site.one}, and each disc a new one."
    return f"Each dot is {dot}, and each numbered disc {disc}."


def _axes(frame: _Frame, layout: Layout, display: PlaceDisplay) -> list[TextLabel]:
    """Return the axes' titles, and their ticks in the user's units."""
    across, up = (phrases.label(name, _LONGEST_AXIS_NAME) for name in layout.axes)
    u, v = (frame.low + frame.high) / 2
    letterings = [TextLabel(across, u, HEIGHT - 0.8 * TYPE_SIZE), TextLabel(up, 0.8 * TYPE_SIZE, v, upright=True)]
    for axis, (coordinates, texts) in enumerate(ticks_in_units(display.dataset)):
        for text, (u, v) in zip(texts, frame.place(np.outer(coordinates, [1, 1])), strict=True):
            beside = TextLabel(text, frame.low[0] - 0.9 * TYPE_SIZE, v, upright=True)
            letterings.append(beside if axis else TextLabel(text, u, frame.high[1] + 0.9 * TYPE_SIZE))
    return letterings


def _map(frame: _Frame, layout: PlaceView, unit: str) -> tuple[list[Outline], list[TextLabel]]:
    """Return the sea, the land and its borders, and a scale bar if the map has one scale."""
    layers = {layer: frame.clipped(lines) for layer, lines in layout.outlines.items()}
    outlines = [
        Outline([frame.ring], None, _SEA if layers["shores"] else _LAND),
        Outline(layers["shores"], fill=_LAND, width=0.5),
        Outline(layers["states"], _STATE_LINE, width=0.5),
        Outline(layers["borders"]),
        Outline([frame.ring], width=1),
    ]
    if layout.projection is None or layout.projection.whole_world:
        return outlines, []
    bar, length = _scale_bar(frame, unit == MILES)
    return [*outlines, bar], [length]


def _scale_bar(frame: _Frame, in_miles: bool) -> tuple[Outline, TextLabel]:
    """Return a scale bar and its text, to go below the left end of a frame whose plane is in km."""
    pixels_a_unit = frame.scale * (KM_PER_MILE if in_miles else 1)
    length = round_step(WIDTH / pixels_a_unit, 10)
    left = frame.low[0]
    right = left + length * pixels_a_unit
    v = HEIGHT - TYPE_SIZE
    bar = Outline([np.array([[left, v - 3], [left, v + 3], [right, v + 3], [right, v - 3]])], TEXT, width=1.25)
    words = f"{phrases.number(length)} {MILES if in_miles else 'km'}"
    return bar, TextLabel(words, right + (0.3 * len(words) + 0.6) * TYPE_SIZE, v)
