"""Solving the SDP of the current data in the background, and playing its states frame by frame."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.figures.heatmaps import blocks
from explorer_core.lessons.block_matrices import block_order, block_top, gap_of, solving_with_cuts
from explorer_core.lessons.teaching_sample import TeachingSample
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.verdict import FAILED
from explorer_core.relaxations.sdp.peng_wei import MAX_POINTS, Relaxed, relaxing
from explorer_core.runtime.jobs import Job
from explorer_core.ui import current, housekeeping, session
from explorer_core.ui.memory import memory_cap
from explorer_core.ui.widgets import live
from explorer_core.ui.widgets.lesson import clustering, is_means, means_sample

if TYPE_CHECKING:
    import plotly.graph_objects as go

MOST_POINTS = 600  # in a sample
SECONDS = 30.0  # of work before the solver stops by itself, and for each "Keep going"
_FRAME = 0.5  # seconds
_SLOW_FRAME, _SLOW_FROM = 1.5, 2_000  # seconds, and points: states then come slowly, and drawing holds the solver up
_WORK_OF_A_PAIR = 20  # at MAX_POINTS: 10 clusters, or 200 columns. With more, fewer rows are solved in SECONDS
_BYTES_A_PAIR = 8
_SHARE_OF_CAP = 1 / 8  # of the cap on memory, for all visitors' unfinished SDPs
_BYTES = "sdp bytes"


class SdpPlayback:
    """The frames of the SDP as it is solved, and then as cuts are added.

    Several may arrive between two redraws, so each redraw advances by one frame only.
    """

    def __init__(self, means: Clustering, cuts: bool) -> None:
        key = current.key_of(means)
        session.scratch()[_BYTES] = _BYTES_A_PAIR * len(means.X) ** 2
        self.plain = live.watch("sdp", key, lambda: relaxing(means.X, means.k, start=means), SECONDS)
        self.plain.wait(live.PATIENCE / 2)
        live.latest(self.plain, "Solving the SDP")
        self.cut = live.watch("sdp cuts", key, lambda: solving_with_cuts(means), SECONDS) if cuts else None
        self._seen = session.remember("sdp frames", (key, cuts), lambda: [0])

    @property
    def jobs(self) -> list[Job[Any]]:
        return [self.plain, self.cut] if self.cut else [self.plain]

    @property
    def playing(self) -> bool:
        return any(job.running for job in self.jobs) or self._seen[0] < len(self._frames()) - 1

    @property
    def frame(self) -> Relaxed:
        frames = self._frames()
        return frames[min(self._seen[0], len(frames) - 1)]

    def advance(self) -> None:
        self._seen[0] = min(self._seen[0] + 1, len(self._frames()) - 1)

    def _frames(self) -> list[Relaxed]:
        return [live.latest(self.plain), *((self.cut and self.cut.latest) or ())]


def excerpt() -> TeachingSample:
    """Return the page's clustering: of all rows if the SDP can take them, and otherwise of a small sample."""
    whole = clustering(None if is_means() else "means")
    (n, d), k = whole.X.shape, whole.k
    is_quick = n <= MAX_POINTS and n**2 * max(10 + k, d / 10) <= MAX_POINTS**2 * _WORK_OF_A_PAIR
    if n <= MOST_POINTS or not is_quick or not session.remember("room for the sdp", n, lambda: _has_room(n)):
        return means_sample(MOST_POINTS)
    if session.workspace().view_options.cuts or session.widget_value("nmf_form") == "kernel":
        sample = means_sample(MOST_POINTS)
        return replace(sample, notes=(*sample.notes, "The cuts and the kernel need a sample."))
    return means_sample(n)


def _has_room(n: int) -> bool:
    """Return whether an SDP of n points fits in memory beside other visitors' unfinished ones."""
    held = sum(
        other.scratch.get(_BYTES, 0)
        for other, _ in housekeeping.other_visits(session.visit())
        if (watched := other.jobs.get("sdp")) and not watched[1].finished
    )
    return held + _BYTES_A_PAIR * n**2 <= _SHARE_OF_CAP * memory_cap()


def play(film: SdpPlayback, draw: Callable[[], None], beside: Sequence[Job[Any]] = ()) -> bool:
    """Call `draw` for each frame while the film or the jobs `beside` it run, and return whether all is at rest."""

    def frame() -> None:
        draw()
        film.advance()

    every = _SLOW_FRAME if len(film.frame.factor) >= _SLOW_FROM else _FRAME
    return live.follow([*film.jobs, *beside], frame, every, lambda: film.playing)


def order_of(means: Clustering) -> Ints:
    """Return the order of the rows in which this clustering's matrix falls into blocks."""
    return session.remember("block order", current.key_of(means), lambda: block_order(means))


def heatmap(means: Clustering, factor: Array, height: int = 320) -> "go.Figure":
    """Plot FFᵀ with its rows in the order of the clustering `means`, on the colour scale of its partition matrix."""
    order = order_of(means)
    return blocks(factor[order], means.labels[order], block_top(means), height)


def sentence(relaxed: Relaxed, running: bool) -> str:
    if relaxed.failed:
        return FAILED
    cost, gap = phrases.number(relaxed.clustering.cost), phrases.gap(gap_of(relaxed))
    groups = phrases.count(relaxed.clustering.k, "group")
    floor = f"no clustering into {groups} can cost less than {phrases.bound(relaxed.lower_bound)}"
    cuts = f" with {phrases.count(relaxed.cuts, 'cut')}" if relaxed.cuts else ""
    if relaxed.tight:
        return f"The SDP is tight{cuts}: {floor}, and Z rounds to one that costs {cost}."
    if relaxed.progress < 1:
        so_far = f"so far {floor}, a gap of {gap}" if relaxed.lower_bound > 0 else "there is no bound yet"
        doing = "Sharpening Z" if cuts else "Solving the SDP"
        return f"{doing if running else 'The SDP was stopped early'}{cuts}: {so_far}."
    if cuts:
        return f"The gap is down to {gap}{cuts}, short of tight: {floor}, and Z rounds to one that costs {cost}."
    return f"The SDP is not tight: {floor}, and Z rounds to one that costs {cost}, a gap of {gap}."
