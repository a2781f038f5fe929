"""Solving the SDP of the current data in the background, and playing its states frame by frame."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from explorer_core import phrases
from explorer_core.arrays import Array
from explorer_core.figures.heatmaps import blocks
from explorer_core.lessons.block_matrices import block_order, block_top, gap_of, solving_with_cuts
from explorer_core.lessons.teaching_sample import TeachingSample
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.verdict import FAILED
from explorer_core.relaxations.sdp.peng_wei import Relaxed, relaxing
from explorer_core.runtime.jobs import Job
from explorer_core.ui import current, session
from explorer_core.ui.widgets import live
from explorer_core.ui.widgets.lesson import means_sample

if TYPE_CHECKING:
    import plotly.graph_objects as go

MOST_POINTS = 600
SECONDS = 30.0  # of work before the solver stops by itself, and for each "Keep going"
_FRAME = 0.5  # seconds


class SdpPlayback:
    """The frames of the SDP as it is solved, and then as cuts are added.

    Several may arrive between two redraws, so each redraw advances by one frame only.
    """

    def __init__(self, means: Clustering, cuts: bool) -> None:
        key = current.key_of(means)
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
    return means_sample(MOST_POINTS)


def play(film: SdpPlayback, draw: Callable[[], None], beside: Sequence[Job[Any]] = ()) -> bool:
    """Call `draw` for each frame while the film or the jobs `beside` it run, and return whether all is at rest."""

    def frame() -> None:
        draw()
        film.advance()

    return live.follow([*film.jobs, *beside], frame, _FRAME, lambda: film.playing)


def heatmap(means: Clustering, factor: Array, height: int = 320) -> "go.Figure":
    """Plot FFᵀ with its rows in the order of the clustering `means`, on the colour scale of its partition matrix."""
    order = session.remember("block order", current.key_of(means), lambda: block_order(means))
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
