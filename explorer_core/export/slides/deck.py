"""The PowerPoint deck: a title slide, then a slide for each part of the story, or several if its table is long."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from pptx.util import Pt

from explorer_core import phrases
from explorer_core.export.slides.slide_drawings import add_bars, add_picture
from explorer_core.export.slides.slide_tables import SlideTable
from explorer_core.export.slides.slide_text import GREY, Box, Paragraph, add_text, height_of, set_direction
from explorer_core.export.slides.template import Template, box_of, title_size
from explorer_core.export.story.parts import Bars, Part, Story, TextTable
from explorer_core.readers.file import File

# Font sizes and lengths are in points, on a slide of the usual size.
_SIZES = (18, 16, 14, 12, 11)  # of a slide's text: the largest at which it fits, on the fewest slides
_TITLE_SIZE = 28  # at most, as a title is a sentence
_COVER_SIZE = 44
_SMALL_PRINT = 11
_LONGEST_HEADLINE = 80  # characters
_GAP = 22
_DRAWING_SHARE = 0.62  # of the width, beside text
_BARS_SHARE = 0.45  # the same, for bars beside a table
_INSETS = 15, 7  # of a placeholder's text, across and down


def slides_pptx(story: Story, template: File | None = None) -> bytes:
    """Return the story as slides, in the look of a .pptx or .potx `template` if there is one."""
    look = Template.of(template)
    about = look.deck.core_properties
    about.title = story.title
    about.last_modified_by = about.comments = ""
    about.created = about.modified = datetime.now(UTC)
    notes = _add_cover(look, story)
    layouts = [_Layout.fitting(part, look) for part in story.parts if part.on_slides]
    of_clusters = min((layout.points for layout in layouts if layout.part.cluster is not None), default=0)
    for layout in layouts:
        if notes and layout is layouts[-1]:  # after the findings, and before the method
            _add_notes(look, notes)
        _add_part(layout if layout.part.cluster is None else replace(layout, points=of_clusters))
    file = io.BytesIO()
    look.deck.save(file)
    return file.getvalue()


@dataclass(frozen=True)
class _Layout:
    """One part at a font size of `points`: drawing on the left, sentences above the table, notes at the foot."""

    part: Part
    look: Template
    points: float

    @classmethod
    def fitting(cls, part: Part, look: Template) -> "_Layout":
        return min((cls(part, look, points) for points in _SIZES), key=lambda layout: layout.faults)

    @property
    def size(self) -> float:
        return self.points * self.look.scale

    @property
    def gap(self) -> float:
        return _GAP * self.look.scale

    @property
    def sentences(self) -> list[Paragraph]:
        part = self.part
        lead = [Paragraph(part.lead, self.size, bold=bool(part.drawing and any(part.points)))] if part.lead else []
        points = [*filter(None, part.points)]
        return lead + [Paragraph(point, self.size, bullet=len(points) > 1) for point in points]

    @property
    def notes(self) -> list[Paragraph]:
        text = " ".join(filter(None, self.part.notes))
        return [Paragraph(text, _SMALL_PRINT * self.look.scale, GREY)] if text else []

    @property
    def room(self) -> Box:
        """The box between the title and the notes."""
        body = self.look.body
        return replace(body, height=body.height - height_of(self.notes, body.width))

    @property
    def drawing_room(self) -> Box:
        share = _BARS_SHARE if isinstance(self.part.drawing, Bars) and self.part.grids else _DRAWING_SHARE
        return replace(self.room, width=share * self.room.width) if self.part.grids or self.sentences else self.room

    @property
    def side(self) -> Box:
        taken = self.drawing_room.width + self.gap if self.part.drawing else 0
        return replace(self.room, left=self.room.left + taken, width=self.room.width - taken)

    @property
    def table_room(self) -> Box:
        return self.side.below(height_of(self.sentences, self.side.width))

    def table(self, grid: TextTable) -> SlideTable:
        return SlideTable(grid, max(self.points - 2, _SMALL_PRINT) * self.look.scale, self.side.width)

    @property
    def faults(self) -> tuple[float, int, int]:
        """How far the sentences run over, the slides that the tables take, and the tables that break a word."""
        tables = [self.table(grid) for grid in self.part.grids]
        slides = sum(table.slides_within(self.table_room.height) for table in tables)
        return max(0, -self.table_room.height), slides, sum(not table.keeps_words_whole for table in tables)


def _add_part(layout: _Layout) -> None:
    part, look = layout.part, layout.look
    title = part.title
    grids = list(part.grids)
    while True:
        shapes = _add_slide(look, title)
        drawing = layout.part.drawing
        if isinstance(drawing, Bars):
            add_bars(shapes, drawing, layout.drawing_room, look.scale)
        elif drawing:
            add_picture(shapes, drawing, layout.drawing_room)
        above = max(0, layout.table_room.height) * 0.4 if drawing and not part.grids else 0  # near the middle
        add_text(shapes, layout.sentences, layout.side.below(above))
        if grids:
            grid = grids.pop(0)
            shown = layout.table(grid).rows_within(layout.table_room.height)
            layout.table(grid).draw(shapes, layout.table_room, shown)
            if shown < len(grid.rows):
                grids.insert(0, replace(grid, rows=grid.rows[shown:]))
        add_text(shapes, layout.notes, look.body.below(layout.room.height + layout.gap / 3))
        if not grids:
            return
        title = f"{part.title} (continued)"
        layout = replace(layout, part=replace(part, lead="", points=()))


def _add_cover(look: Template, story: Story) -> Sequence[str]:
    """Add the title slide, with the notes if they are one short paragraph. Return those that it does not show."""
    slide = look.add_slide(look.cover)
    title, size = slide.shapes.title, 18 * look.scale
    _write(title, [story.title], min(title_size(look.cover), _COVER_SIZE * look.scale))
    subtitle = next((shape for shape in slide.placeholders if shape != title and shape.width), None)
    top = box_of(title)
    room = box_of(subtitle) if subtitle else look.body.below(max(0, top.top + top.height - look.body.top))
    texts = [story.source, *story.notes]
    fit_here = len(story.notes) < 2 and height_of([Paragraph(text, size) for text in texts], room.width) <= room.height
    texts = texts if fit_here else texts[:1]
    if subtitle:
        _write(subtitle, texts, size)
    else:
        add_text(slide.shapes, [Paragraph(text, size, own_direction=True) for text in texts], room)
    return () if fit_here else story.notes


def _add_notes(look: Template, notes: Sequence[str]) -> None:
    """Add the user's notes as a list. A short first line with no full stop is their headline."""
    has_headline = len(notes) > 1 and len(notes[0]) <= _LONGEST_HEADLINE and not notes[0].endswith(".")
    title, *points = notes if has_headline else ["Notes", *notes]
    paragraphs = [Paragraph(text, 20 * look.scale, bullet=len(points) > 1, own_direction=True) for text in points]
    if height_of(paragraphs, look.body.width) > look.body.height:
        paragraphs = [replace(paragraph, size=14 * look.scale) for paragraph in paragraphs]
    for page in _pages(paragraphs, look.body):
        add_text(_add_slide(look, title.removesuffix(":")), page, look.body)


def _pages(paragraphs: Sequence[Paragraph], room: Box) -> list[list[Paragraph]]:
    pages: list[list[Paragraph]] = []
    for paragraph in paragraphs:
        if not pages or height_of([*pages[-1], paragraph], room.width) > room.height:
            pages.append([])
        pages[-1].append(paragraph)
    return pages


def _add_slide(look: Template, title: str) -> Any:
    """Add a slide with this title, and return its shapes."""
    shapes = look.add_slide(look.content).shapes
    _write(shapes.title, [title], min(title_size(look.content), _TITLE_SIZE * look.scale))
    return shapes


def _write(placeholder: Any, texts: Sequence[str], largest: float) -> None:
    """Fill a placeholder in the template's own style, at the largest size up to this one at which the texts fit."""
    box, frame = box_of(placeholder), placeholder.text_frame
    for size in (share * largest for share in (1, 0.92, 0.84, 0.76, 0.68, 0.6, 0.5)):
        bold = [Paragraph(text, size, bold=True) for text in texts]
        if height_of(bold, box.width - _INSETS[0]) - bold[0].gap <= box.height - _INSETS[1]:
            break
    for i, text in enumerate(texts):
        line = frame.add_paragraph() if i else frame.paragraphs[0]
        run = line.add_run()
        run.text, run.font.size = phrases.printable(text), Pt(round(size))
        set_direction(line, text)
