"""Films the real app for the README. scripts/make_pictures.py runs it."""

import io
import math
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from benchmarks.serving import STAGE

WIDTH = 1024
LINK = "/?data=blobs&n=400&groups=5&k=5&separation=4.5&seed=2"


class Film:
    """The stage is moved by hand between exposures, so the film is smooth however slow the machine is."""

    def __init__(self, tab: Page) -> None:
        self.tab = tab
        self.frames: list[Image.Image] = []
        self.milliseconds: list[int] = []

    def stage(self, expression: str) -> list[float]:
        return self.tab.evaluate(f"() => {{ const s = {STAGE}; return {expression} }}")

    def expose(self, milliseconds: int = 80) -> None:
        self.stage("new Promise(requestAnimationFrame)")
        shot = Image.open(io.BytesIO(self.tab.screenshot())).convert("RGB")
        self.frames.append(shot.resize((WIDTH, WIDTH * shot.height // shot.width), Image.Resampling.LANCZOS))
        self.milliseconds.append(milliseconds)

    def play(self, start: int, hold: int) -> None:
        (beats,) = self.stage("[s.player.run.beats]")
        for beat in range(start, int(beats)):
            (seconds,) = self.stage(f"[s.player.run.seconds({beat})]")
            parts = math.ceil(6 * seconds)
            for part in range(parts):
                self.stage(f"s.player.jump({beat + (part + 1) / parts})")
                self.expose()
        self.milliseconds[-1] = hold

    def drag(self, site: int, by: tuple[int, int]) -> None:
        box = self.tab.locator(".stage canvas").bounding_box() or {"x": 0.0, "y": 0.0}
        u, v = self.stage(f"s.plot.toScreen(s.frame().sites[{site}])")
        self.tab.mouse.move(box["x"] + u, box["y"] + v)
        self.tab.mouse.down()
        for part in range(1, 17):
            self.tab.mouse.move(box["x"] + u + by[0] * part / 16, box["y"] + v + by[1] * part / 16)
            self.expose()
        self.tab.mouse.up()
        self.tab.get_by_text("Your score").wait_for()
        self.tab.wait_for_function(f"() => {{ const s = {STAGE}; return !s.editor.awaited && !s.editor.draft }}")
        self.tab.get_by_role("button", name="Use my run on all pages").wait_for()
        self.tab.locator("[data-stale=true]").first.wait_for(state="detached")
        self.expose(1_500)

    def save(self, path: Path) -> None:
        palette = self.frames[len(self.frames) // 3].quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=3)
        first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in self.frames)
        first.save(path, save_all=True, append_images=rest, duration=self.milliseconds, loop=0)


def film(tab: Page, path: Path) -> None:
    """Lloyd's steps, a site dragged by hand, and the steps from there."""
    reel = Film(tab)
    tab.goto(LINK)
    tab.get_by_text("Any grouping that fits").wait_for()
    tab.get_by_role("button", name="Stop").wait_for(state="detached")
    reel.stage("s.player.jump(s.player.run.beats)")
    reel.expose(1_200)  # the first frame is the one that a still preview shows
    reel.play(0, hold=1_800)
    reel.drag(0, (170, 150))
    reel.play(2, hold=1_500)
    reel.save(path)
