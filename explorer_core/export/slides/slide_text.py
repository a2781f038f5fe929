"""Text boxes on slides, and estimates of their size, on the generous side as a file cannot measure its own text."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.text import PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Length, Pt

from explorer_core import phrases

# Text has the template's own colour, or a paler one, unless it is given one as "#RRGGBB".
TEXT, GREY = "text", "grey"
LEADING = 1.2  # a line's height, in sizes of the type
_CHARACTER = 0.51  # and a character's width: a little above the average of English in Arial
BOLD = 1.1  # how much wider bold type runs
_PARAGRAPH_GAP = 0.7
_INDENT = 1.1  # of a bullet's text


@dataclass(frozen=True)
class Box:
    """A rectangle on a slide, in points from its top left."""

    left: float
    top: float
    width: float
    height: float

    @property
    def lengths(self) -> tuple[Length, Length, Length, Length]:
        return Pt(self.left), Pt(self.top), Pt(self.width), Pt(self.height)

    def below(self, height: float) -> "Box":
        """Return the box that is left when this much is taken from the top."""
        return replace(self, top=self.top + height, height=self.height - height)


@dataclass(frozen=True)
class Paragraph:
    text: str
    size: float
    colour: str = TEXT
    bold: bool = False
    bullet: bool = False
    own_direction: bool = False  # for the user's own sentences, which may run from right to left

    @property
    def gap(self) -> float:
        return _PARAGRAPH_GAP * self.size

    def height(self, width: float) -> float:
        room = (width - self.bullet * _INDENT * self.size) / (BOLD if self.bold else 1)
        return self.size * LEADING * line_count(self.text, self.size, room) + self.gap


def width_of(text: str, size: float) -> float:
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    capitals = sum(map(str.isupper, text))
    return size * _CHARACTER * (len(text) + wide + 0.3 * capitals)


def line_count(text: str, size: float, room: float) -> int:
    if not text:
        return 0
    return max(1, len(textwrap.wrap(text, max(1, int(len(text) * room / width_of(text, size))))))


def height_of(paragraphs: Sequence[Paragraph], width: float) -> float:
    return sum(paragraph.height(width) for paragraph in paragraphs)


def add_text(shapes: Any, paragraphs: Sequence[Paragraph], box: Box) -> None:
    if paragraphs:
        box = replace(box, height=height_of(paragraphs, box.width))
        fill(shapes.add_textbox(*box.lengths).text_frame, paragraphs)


def fill(frame: Any, paragraphs: Sequence[Paragraph]) -> None:
    frame.word_wrap = True
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    for i, paragraph in enumerate(paragraphs):
        line = frame.add_paragraph() if i else frame.paragraphs[0]
        line.alignment = PP_ALIGN.LEFT
        line.space_before = Pt(paragraph.gap if i else 0)
        add_run(line, paragraph.text, paragraph.size, paragraph.colour, paragraph.bold)
        properties = line._p.get_or_add_pPr()  # python-pptx has no word for bullets
        if paragraph.bullet:
            properties.set("marL", str(Pt(_INDENT * paragraph.size)))
            properties.set("indent", str(-Pt(_INDENT * paragraph.size)))
            properties.append(drawing_xml('<a:buChar char="•"/>'))
        if paragraph.own_direction:
            set_direction(line, paragraph.text)


def add_run(line: Any, text: str, size: float, colour: str = TEXT, bold: bool = False) -> None:
    run = line.add_run()
    run.text = phrases.printable(text)  # XML allows no control characters
    style(run.font, size, colour, bold)


def style(font: Any, size: float, colour: str = TEXT, bold: bool = False) -> None:
    font.size = Pt(round(size, 1))
    font.bold = bold
    if colour in (TEXT, GREY):
        font.color.theme_color = MSO_THEME_COLOR.TEXT_1
        font.color.brightness = 0.25 if colour == GREY else 0
    else:
        font.color.rgb = rgb(colour)


def rgb(colour: str) -> RGBColor:
    return RGBColor.from_string(colour[1:])


def drawing_xml(xml: str) -> Any:
    """Parse an element of DrawingML, whose prefix is "a". It must hold none of the user's text."""
    return parse_xml(re.sub(r"^<a:\w+", lambda tag: f"{tag[0]} {nsdecls('a')}", xml))


def set_direction(line: Any, text: str) -> None:
    """Make a paragraph run from right to left if its text begins so."""
    directions = map(unicodedata.bidirectional, text)
    if next((direction for direction in directions if direction in ("L", "R", "AL")), "L") != "L":
        line._p.get_or_add_pPr().set("rtl", "1")
        line.alignment = PP_ALIGN.RIGHT
