"""The PowerPoint deck: a title slide, then a slide for each part of the story, or several if its table is long."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from pptx import Presentation
from pptx.enum.text import MSO_ANCHOR
from pptx.util import Pt

from explorer_core.export.slides.slide_drawings import add_bars, add_picture, add_stripe
from explorer_core.export.slides.slide_tables import SlideTable
from explorer_core.export.slides.slide_text import (
    GREY,
    Box,
    Paragraph,
    add_text,
    drawing_xml,
    fill,
    height_of,
    line_count,
)
from explorer_core.export.story.parts import Bars, Part, Story, TextTable
from explorer_core.figures.picture import Picture
from explorer_core.palette import colour

WIDTH = 960  # points: PowerPoint's 16:9
HEIGHT = 540
_TITLE = Box(44, 24, 872, 52)
_BODY = Box(44, 84, 872, 432)
_COVER = Box(72, 40, 816, 190)  # the title slide's title
_STRIPE = Box(0, 0, 18, HEIGHT)
_TITLE_SIZES = (28, 22, 16)
_SIZES = (18, 16, 14, 12)  # of a slide's text: the largest at which it takes the fewest slides
_SMALL_PRINT = 11
_GAP = 14
_BARS_SHARE = 0.46  # of the width, beside a table
_PICTURE_SHARE = 0.62
_LEAST_DRAWING = 230  # points of height
_TITLE_SLIDE = 0  # layouts of python-pptx's template
_TITLE_ONLY = 5


def slides_pptx(story: Story) -> bytes:
    deck = _wide_presentation()
    about = deck.core_properties
    about.title = story.title
    about.last_modified_by = about.comments = ""
    about.created = about.modified = datetime.now(UTC)
    _add_cover(deck, story)
    layouts = [_Layout.fitting(part) for part in story.parts if part.on_slides]
    of_clusters = min((layout.size for layout in layouts if layout.part.cluster is not None), default=0)
    for layout in layouts:
        _add_part(deck, layout if layout.part.cluster is None else replace(layout, size=of_clusters))
    file = io.BytesIO()
    deck.save(file)
    return file.getvalue()


@dataclass(frozen=True)
class _Layout:
    """The arrangement of one part at one font size: sentences on top, drawing beside table, notes at the foot."""

    part: Part
    size: float

    @classmethod
    def fitting(cls, part: Part) -> "_Layout":
        layouts = [cls(part, size) for size in _SIZES]
        roomy = [layout for layout in layouts if not part.drawing or layout.room.height >= _LEAST_DRAWING]
        return min(roomy or layouts[-1:], key=lambda layout: layout.faults)

    @property
    def sentences(self) -> list[Paragraph]:
        lead = [Paragraph(self.part.lead, self.size + 2)] if self.part.lead else []
        return lead if self.remarks else lead + self._points

    @property
    def remarks(self) -> list[Paragraph]:
        """The bullet points that stand beside a picture, above the table, as a picture needs the full height."""
        return self._points if isinstance(self.part.drawing, Picture) else []

    @property
    def _points(self) -> list[Paragraph]:
        return [Paragraph(point, self.size, bullet=True) for point in self.part.points if point]

    @property
    def notes(self) -> list[Paragraph]:
        text = " ".join(filter(None, self.part.notes))
        return [Paragraph(text, _SMALL_PRINT, GREY)] if text else []

    @property
    def room(self) -> Box:
        """The box between the sentences and the notes."""
        room = _BODY.below(height_of(self.sentences, _BODY.width) + _GAP / 2)
        return replace(room, height=room.height - height_of(self.notes, _BODY.width) - _GAP / 2)

    @property
    def drawing_room(self) -> Box:
        share = _BARS_SHARE if isinstance(self.part.drawing, Bars) else _PICTURE_SHARE
        return replace(self.room, width=share * _BODY.width) if self.part.grids or self.remarks else self.room

    @property
    def side(self) -> Box:
        taken = self.drawing_room.width + _GAP if self.part.drawing else 0
        return replace(self.room, left=_BODY.left + taken, width=_BODY.width - taken)

    @property
    def table_room(self) -> Box:
        return self.side.below(height_of(self.remarks, self.side.width))

    def table(self, grid: TextTable) -> SlideTable:
        return SlideTable(grid, self.size - 2 if self.size > min(_SIZES) else self.size - 1, self.table_room.width)

    @property
    def faults(self) -> tuple[int, int]:
        """The number of slides that the tables take, and of tables that break a word: the fewer the better."""
        tables = [self.table(grid) for grid in self.part.grids]
        slides = sum(table.slides_within(self.table_room.height) for table in tables)
        return slides, sum(not table.keeps_words_whole for table in tables)


def _add_part(deck: Any, layout: _Layout) -> None:
    part = layout.part
    title = part.title
    grids = list(part.grids)
    while True:
        shapes = _add_slide(deck, title, part.cluster)
        add_text(shapes, layout.sentences, _BODY)
        add_text(shapes, layout.remarks, layout.side)
        drawing = layout.part.drawing
        if isinstance(drawing, Bars):
            add_bars(shapes, drawing, layout.drawing_room, max(layout.size - 4, _SMALL_PRINT))
        elif drawing:
            add_picture(shapes, drawing, layout.drawing_room)
        if grids:
            grid = grids.pop(0)
            shown = layout.table(grid).rows_within(layout.table_room.height)
            layout.table(grid).draw(shapes, layout.table_room, shown)
            if shown < len(grid.rows):
                grids.insert(0, replace(grid, rows=grid.rows[shown:]))
        add_text(shapes, layout.notes, _BODY.below(_BODY.height - height_of(layout.notes, _BODY.width)))
        if not grids:
            return
        title = f"{part.title}, continued"
        layout = replace(layout, part=replace(part, lead="", points=()))


def _add_cover(deck: Any, story: Story) -> None:
    """Add the title slide. Notes that do not fit below the title go on to slides of their own."""
    slide = deck.slides.add_slide(deck.slide_layouts[_TITLE_SLIDE])
    title, subtitle = slide.placeholders
    add_stripe(slide.shapes, _STRIPE, colour(0))
    size = 40 if line_count(story.title, 44, _COVER.width) <= 3 else 28
    _place(title, _COVER, [Paragraph(story.title, size, bold=True, own_direction=True)], MSO_ANCHOR.BOTTOM)
    room = replace(_COVER, height=_BODY.top + _BODY.height - _COVER.top).below(_COVER.height + _GAP)
    source = Paragraph(story.source, 16, GREY)
    notes = [Paragraph(text, 18, own_direction=True) for text in story.notes]
    fit_here = height_of([source, *notes], room.width) <= room.height
    _place(subtitle, room, [source, *notes] if fit_here else [source], MSO_ANCHOR.TOP)
    if not fit_here:
        for page in _pages([replace(note, size=min(_SIZES)) for note in notes]):
            add_text(_add_slide(deck, "Notes"), page, _BODY)


def _pages(paragraphs: Sequence[Paragraph]) -> list[list[Paragraph]]:
    pages: list[list[Paragraph]] = []
    for paragraph in paragraphs:
        if not pages or height_of([*pages[-1], paragraph], _BODY.width) > _BODY.height:
            pages.append([])
        pages[-1].append(paragraph)
    return pages


def _add_slide(deck: Any, title: str, cluster: int | None = None) -> Any:
    """Add a slide with its title, its number and a stripe in a `cluster`'s colour, and return its shapes."""
    shapes = deck.slides.add_slide(deck.slide_layouts[_TITLE_ONLY]).shapes
    size = next((size for size in _TITLE_SIZES if line_count(title, 1.1 * size, _TITLE.width) == 1), _TITLE_SIZES[-1])
    _place(shapes.title, _TITLE, [Paragraph(title, size, bold=True)], MSO_ANCHOR.MIDDLE)
    if cluster is not None:
        add_stripe(shapes, _STRIPE, colour(cluster))
    number = f'<a:rPr sz="1000"/><a:t>{len(deck.slides)}</a:t>'
    field = drawing_xml(f'<a:fld id="{{C1FF6DA9-008F-8B48-92A6-B652298478BF}}" type="slidenum">{number}</a:fld>')
    shapes.add_textbox(*Box(WIDTH - 42, HEIGHT - 26, 40, 20).lengths).text_frame.paragraphs[0]._p.append(field)
    return shapes


def _place(placeholder: Any, box: Box, paragraphs: Sequence[Paragraph], anchor: MSO_ANCHOR) -> None:
    placeholder.left, placeholder.top, placeholder.width, placeholder.height = box.lengths
    placeholder.text_frame.vertical_anchor = anchor
    fill(placeholder.text_frame, paragraphs)


def _wide_presentation() -> Any:
    """Make an empty 16:9 deck from the 4:3 template. Its layouts are stretched too, for slides that the user adds."""
    deck: Any = Presentation()
    stretch = Pt(WIDTH) / deck.slide_width
    deck.slide_width = Pt(WIDTH)
    deck.slide_height = Pt(HEIGHT)
    del deck.element.sldSz.attrib["type"]
    for layout in (deck.slide_master, *deck.slide_layouts):
        for place in layout.element.xpath(".//p:spPr/a:xfrm"):
            place.x = round(place.x * stretch)
            place.cx = round(place.cx * stretch)
    return deck
