"""All that one tab holds: the work on the screen, and the work that was put aside for it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from explorer_core.spec import DRAWING, FILE, Source
from explorer_core.workspace.default_specs import spec_for
from explorer_core.workspace.workspace import ViewOptions, Workspace

MOST_ALIKE = 20  # drawings, of 160 kB each at most; sheets of one file; pieces of work on one sample


@dataclass(frozen=True)
class SideEffects:
    """A sentence on what the latest change did beyond what was asked, and the work `before` it, for Undo."""

    sentence: str
    before: Workspace


@dataclass(frozen=True)
class TabState:
    """The `current` work of one browser tab, and its ways back to other work.

    `parked` has the work that was put aside, the newest first: on samples, drawings and the last file's sheets.
    `scene` is the scene as it was entered or changed on the stage, until a control changes its settings.
    `before_scene` and `before_drawing` are what Back returns to. `side_effects` last until the settings change again.
    """

    current: Workspace = field(default_factory=Workspace)
    parked: tuple[Workspace, ...] = ()
    scene: Workspace | None = None
    before_scene: Workspace | None = None
    before_drawing: Workspace | None = None
    side_effects: SideEffects | None = None

    @property
    def all_work(self) -> tuple[Workspace, ...]:
        return (self.current, *self.parked)

    def find(self, data: str) -> Workspace | None:
        """Return the newest work on this source of data, whether it is on the screen or put aside."""
        return next((work for work in self.all_work if work.spec.data == data), None)

    def editing(self, work: Workspace) -> "TabState":
        """Return the state after an edit of the current work. A scene whose settings are changed becomes the user's.

        The way back stays if it leads to more than settings.
        """
        edited = replace(self, current=work, side_effects=self.side_effects if work.spec == self.current.spec else None)
        if self.scene and work.spec != self.scene.spec:
            before = self.before_scene if self.before_scene and self.before_scene.is_own else None
            return replace(edited, scene=None, before_scene=before)
        return edited

    def playing_on(self, earlier: "TabState") -> "TabState":
        """Return this state, which came of an edit on the stage, still in the scene that the `earlier` one was in."""
        is_scene = earlier.scene and self.current.spec.data != DRAWING
        return replace(self, scene=self.current if is_scene else None, before_scene=earlier.before_scene)

    def opening(self, work: Workspace) -> "TabState":
        """Return the state with this work on the screen, and the current work put aside."""
        parked = tuple(other for other in self._all_parked() if other != work)
        return TabState(work, parked, before_drawing=self.before_drawing)

    def choosing(self, data: str) -> "TabState":
        """Return the state showing this source of data: its parked work, or else its defaults."""
        spec, view_options = self.current.spec, self.current.view_options
        overlays = ViewOptions(show=view_options.show, hide=view_options.hide)
        fresh = Workspace(spec_for(Source(data, spec.source.recipe), spec), overlays)
        return self.opening(next((work for work in self._all_parked() if work.spec.data == data), fresh))

    def entering(self, scene: Workspace) -> "TabState":
        is_new_work = not self.scene and self.current.is_authored
        before = self.current if is_new_work else self.before_scene or self.current
        return TabState(scene, self._all_parked(), scene, before, self.before_drawing)

    def leaving_scene(self) -> "TabState":
        return self.opening(self.before_scene) if self.before_scene else self

    @property
    def other_drawings(self) -> list[Workspace]:
        """The work on drawings that was put aside, the newest first."""
        return [work for work in self.parked if work.spec.data == DRAWING]

    def undoing_drawing(self) -> "TabState":
        """Return the state showing the data that the current drawing was copied from, without the drawing."""
        if self.current.spec.data != DRAWING or self.before_drawing is None:
            return self
        parked = tuple(work for work in self.parked if work != self.before_drawing)
        return TabState(self.before_drawing, parked, self.scene, self.before_scene)

    def without(self, unwanted: Callable[[Workspace], bool]) -> "TabState":
        def left(work: Workspace | None) -> Workspace | None:
            return None if work is None or unwanted(work) else work

        parked = tuple(filter(left, self.parked))
        if unwanted(self.current):
            back = left(self.before_scene) or Workspace()
            return TabState(back, tuple(work for work in parked if work != back))
        effects = self.side_effects if self.side_effects and left(self.side_effects.before) else None
        return TabState(self.current, parked, self.scene, left(self.before_scene), left(self.before_drawing), effects)

    def _all_parked(self) -> tuple[Workspace, ...]:
        """Return `parked` with the current work added.

        A scene is added only if it has names, notes or kept runs, and mere settings displace no work of the user's.
        """
        now = self.current
        same = [work for work in self.parked if work.spec.data == now.spec.data]
        if (self.scene and not now.is_authored) or (same and same[0].is_own and not now.is_own):
            return self.parked
        also_kept = [work for work in same if work.is_own and work != now]
        if now.spec.data == FILE:  # files are large, and the others are in the list of recent work
            also_kept = [work for work in also_kept if _is_other_sheet(work, now)]
        others = (work for work in self.parked if work.spec.data != now.spec.data)
        return (now, *also_kept[: MOST_ALIKE - 1], *others)


def _is_other_sheet(work: Workspace, other: Workspace) -> bool:
    one, two = work.spec.source.file, other.spec.source.file
    return bool(one and two and one.blob == two.blob and one.reading.sheet != two.reading.sheet)
