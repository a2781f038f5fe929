"""All that one tab holds: the work on the screen, and the work that was put aside for it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from explorer_core.workspace.settings import DRAWING, Source
from explorer_core.workspace.workspace import Workspace

MOST_DRAWINGS = 20  # 160 kB each at most


@dataclass(frozen=True)
class Desk:
    """`parked` has one workspace for each other sample, generator or file that was used, and one for each drawing.

    `scene` is the scene as it was entered, until its settings change. The other two are what Back returns to.
    """

    current: Workspace = field(default_factory=Workspace)
    parked: tuple[Workspace, ...] = ()
    scene: Workspace | None = None
    before_scene: Workspace | None = None
    before_drawing: Workspace | None = None

    def find(self, data: str) -> Workspace | None:
        """The work on this data, on the screen or not."""
        return next((work for work in (self.current, *self.parked) if work.settings.data == data), None)

    def editing(self, work: Workspace) -> "Desk":
        """With a later state of the current work. A scene whose settings are changed becomes the user's."""
        if self.scene and work.settings != self.scene.settings:
            return replace(self, current=work, scene=None, before_scene=None)
        return replace(self, current=work)

    def opening(self, work: Workspace) -> "Desk":
        """With other work on the screen, and the current work put aside."""
        parked = tuple(other for other in self._all_parked() if other != work)
        return replace(self, current=work, parked=parked, scene=None, before_scene=None)

    def choosing(self, data: str) -> "Desk":
        """With this data as it was left, or else as it opens."""
        settings = self.current.settings
        fresh = Workspace(settings.with_source(Source(data, settings.source.recipe)))
        return self.opening(next((work for work in self._all_parked() if work.settings.data == data), fresh))

    def entering(self, scene: Workspace) -> "Desk":
        before = self.before_scene or self.current
        return replace(self, current=scene, parked=self._all_parked(), scene=scene, before_scene=before)

    def leaving_scene(self) -> "Desk":
        return self.opening(self.before_scene) if self.before_scene else self

    @property
    def other_drawings(self) -> list[Workspace]:
        """The newest first."""
        return [work for work in self.parked if work.settings.data == DRAWING]

    def undoing_drawing(self) -> "Desk":
        """Back on the data that the current drawing was copied from, as if it had never been begun."""
        if self.current.settings.data != DRAWING or self.before_drawing is None:
            return self
        parked = tuple(work for work in self.parked if work != self.before_drawing)
        return replace(self, current=self.before_drawing, parked=parked, before_drawing=None)

    def without(self, unwanted: Callable[[Workspace], bool]) -> "Desk":
        def left(work: Workspace | None) -> Workspace | None:
            return None if work is None or unwanted(work) else work

        parked = tuple(filter(left, self.parked))
        if unwanted(self.current):
            return Desk(parked=parked)
        return Desk(self.current, parked, self.scene, left(self.before_scene), left(self.before_drawing))

    def _all_parked(self) -> tuple[Workspace, ...]:
        """With the current work. A scene is not kept, and work that came of one never displaces the user's own."""
        data = self.current.settings.data
        same = [work for work in self.parked if work.settings.data == data]
        if self.scene or (same and same[0].is_own and not self.current.is_own):
            return self.parked
        also_kept = same[: MOST_DRAWINGS - 1] if data == DRAWING else []
        return (self.current, *also_kept, *(work for work in self.parked if work.settings.data != data))
