"""`Template`: an empty deck, the user's or the built-in one, with the layouts to use and the room that they leave."""

import io
import os
import zipfile
import zlib
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from lxml import etree
from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER as KIND
from pptx.exc import PythonPptxError
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Length, Pt

from explorer_core.errors import InputError
from explorer_core.export.slides.slide_text import Box, drawing_xml, rgb
from explorer_core.limits import MAX_TEMPLATE_BYTES
from explorer_core.palette import CLUSTERS, TEXT
from explorer_core.phrases import quoted
from explorer_core.readers.file import Blob, File
from explorer_core.readers.read import file_bytes

_WIDTH, _HEIGHT = 960, 540  # points: PowerPoint's 16:9
_FONT = "Arial"  # every system has it, or one of the same widths
_NAVY = "#14304F"
_TITLES = (KIND.TITLE, KIND.CENTER_TITLE)
_BODIES = (KIND.BODY, KIND.OBJECT)
_FOOTERS = (KIND.SLIDE_NUMBER, KIND.FOOTER, KIND.DATE)
# By the ends of their types, as LibreOffice begins some differently. The properties name the author and the slides.
_OF_OLD_SLIDES = ("/slide", "/thumbnail", "/core-properties", "/extended-properties")
# The view's and the show's settings can name slides, and PowerPoint needs them to be there.
_SETTINGS = {RELATIONSHIP_TYPE.VIEW_PROPS: "p:viewPr", RELATIONSHIP_TYPE.PRES_PROPS: "p:presentationPr"}
_LEAST_BODY = 0.35  # of a slide's area
# What the readers of zip files, of XML and of presentations raise on a file that is none.
_FAULTS = (zipfile.BadZipFile, zlib.error, etree.LxmlError, PythonPptxError, EOFError, RuntimeError)
_MISSING_PARTS = (LookupError, ValueError, AttributeError, TypeError)


@dataclass(frozen=True, eq=False)
class Template:
    """A `deck` without slides. `cover` and `content` are layouts of it, and `body` is the room below a title."""

    deck: Any
    cover: Any
    content: Any
    body: Box

    @classmethod
    def of(cls, file: File | None) -> "Template":
        """Open a .pptx or .potx file, or raise an InputError that says why it cannot be used."""
        if file is None:
            return cls._in(_built_in(), "")
        name = quoted(file.name)
        try:
            return cls._in(_opened(file.blob.content, name), name)
        except InputError:
            raise
        except (*_FAULTS, *_MISSING_PARTS):
            raise InputError(
                f"{name} is no PowerPoint template that can be read. Save it as .pptx or .potx, without a password."
            ) from None

    @classmethod
    def _in(cls, deck: Any, name: str) -> "Template":
        # Where a template has several masters, its second slide shows which of them is for content.
        masters = [slide.slide_layout.slide_master for slide in list(deck.slides)[1:2]]
        _remove_slides(deck)
        layouts = [layout for master in deck.slide_masters for layout in master.slide_layouts]
        titled = [layout for layout in layouts if _placed(layout, _TITLES)]
        rooms = {i: room for i, layout in enumerate(titled) if (room := _room_in(layout, deck))}
        if not rooms:
            raise InputError(f"{name} has no layout with a title at the top and room below it. Add “Title Only”.")
        ranks = [
            (layout.slide_master not in masters, layout.element.get("type") != "titleOnly", len(_contents(layout)))
            for layout in titled
        ]
        best = min(rooms, key=ranks.__getitem__)
        covers = (layout for layout in titled if _placed(layout, (KIND.CENTER_TITLE, KIND.SUBTITLE)))
        return cls(deck, next(covers, titled[best]), titled[best], rooms[best])

    @cached_property
    def scale(self) -> float:
        """The slides' size as a share of the usual one, by which every font size is multiplied."""
        return float(min(self.deck.slide_height.pt / _HEIGHT, self.deck.slide_width.pt / (_HEIGHT * 4 / 3)))

    def add_slide(self, layout: Any) -> Any:
        """Add a slide with the layout's title and subtitle and, unless it is the cover, its footer and number."""
        slide = self.deck.slides.add_slide(layout)
        for shape in list(slide.placeholders):
            if shape.placeholder_format.type not in (*_TITLES, KIND.SUBTITLE):
                shape.element.getparent().remove(shape.element)
        for shape in _placed(layout, (KIND.SLIDE_NUMBER, KIND.FOOTER)) if len(self.deck.slides) > 1 else ():
            if shape.has_text_frame and shape.text_frame.text.strip("<> ").casefold() not in ("", "footer"):
                slide.shapes.clone_placeholder(shape)
                text = slide.shapes[-1].element.get_or_add_txBody()
                text[2:] = map(deepcopy, shape.element.txBody.p_lst)  # after the text's two kinds of properties
                for number in text.xpath(".//a:fld[@type='slidenum']/a:t"):
                    number.text = str(len(self.deck.slides))
        return slide


def template_file(source: Any) -> File:
    """Return the template at a path, or in a File, once it is known to be usable. Else raise an InputError."""
    if isinstance(source, str | os.PathLike):
        source = File(Path(source).name, Blob(file_bytes(source)))
    if not isinstance(source, File):
        raise InputError("A template is given as the path of a .pptx or .potx file.")
    Template.of(source)
    return source


def box_of(shape: Any) -> Box:
    return Box(*(Length(length).pt for length in (shape.left, shape.top, shape.width, shape.height)))


def title_size(layout: Any) -> float:
    """Return the font size that a layout gives its title, in points."""
    sizes = _placed(layout, _TITLES)[0].element.xpath(".//a:lvl1pPr/a:defRPr/@sz")
    sizes += layout.slide_master.element.xpath(".//p:titleStyle/a:lvl1pPr/a:defRPr/@sz")
    return int(sizes[0]) / 100 if sizes else 44


def _placed(layout: Any, kinds: tuple[KIND, ...]) -> list[Any]:
    """Return a layout's or master's placeholders of these kinds, if they have a position."""
    return [shape for shape in layout.placeholders if shape.placeholder_format.type in kinds and shape.width]


def _contents(layout: Any) -> list[Any]:
    return [shape for shape in layout.placeholders if shape.placeholder_format.type not in (*_TITLES, *_FOOTERS)]


def _room_in(layout: Any, deck: Any) -> Box | None:
    """Return the room below a layout's title, as far as the template lets its own text go; None if that is little."""
    width, height = deck.slide_width.pt, deck.slide_height.pt
    title = box_of(_placed(layout, _TITLES)[0])
    bodies = [box_of(shape) for shape in _placed(layout, _BODIES) + _placed(layout.slide_master, _BODIES)]
    bodies = [body for body in bodies if body.width * body.height >= _LEAST_BODY * width * height]
    body = bodies[0] if bodies else Box(0.05 * width, 0, 0.9 * width, 0.9 * height)
    room = body.below(max(0, title.top + title.height - body.top))
    inset = 7.2  # PowerPoint's own, so that text lines up with the title
    room = replace(room, left=room.left + inset, width=room.width - 2 * inset)
    return room if room.width * room.height >= _LEAST_BODY * width * height else None


def _opened(content: bytes, name: str) -> Any:
    """Open a presentation, or a .potx file, which differs from one only in the type that it states."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as archive, zipfile.ZipFile(copy, "w") as retyped:
        if sum(member.file_size for member in archive.infolist()) > MAX_TEMPLATE_BYTES:
            raise InputError(f"{name} is past the limit of {MAX_TEMPLATE_BYTES >> 20} MB for a template, unpacked.")
        for member in archive.infolist():
            with archive.open(member) as file:
                part = file.read(member.file_size)
            if member.filename == "[Content_Types].xml":
                if b"macroEnabled.main" in part:
                    raise InputError(f"{name} is saved with macros. Save it as .pptx or .potx.")
                part = part.replace(
                    CONTENT_TYPE.PML_TEMPLATE_MAIN.encode(), CONTENT_TYPE.PML_PRESENTATION_MAIN.encode()
                )
            retyped.writestr(member.filename, part)
    return Presentation(copy)


def _remove_slides(deck: Any) -> None:
    """Remove a deck's slides and all that lists or pictures them, so that none of their content is passed on."""
    for entry in deck.element.xpath("p:sldIdLst/p:sldId | p:custShowLst | p:extLst/*[*[local-name()='sectionLst']]"):
        entry.getparent().remove(entry)
    for relations in (deck.part.rels, deck.part.package._rels):
        for key, relation in list(relations.items()):
            if relation.reltype.endswith(_OF_OLD_SLIDES):
                relations.pop(key)
            elif tag := _SETTINGS.get(relation.reltype):
                relation.target_part.blob = f"<{tag} {nsdecls('p')}/>".encode()
                for own in list(relation.target_part.rels):
                    relation.target_part.rels.pop(own)


def _built_in() -> Any:
    """Make python-pptx's plain 4:3 template a 16:9 one, with a dark cover and titles that hold a sentence."""
    deck: Any = Presentation()
    stretch = Pt(_WIDTH) / deck.slide_width
    deck.slide_width, deck.slide_height = Pt(_WIDTH), Pt(_HEIGHT)
    del deck.element.sldSz.attrib["type"]
    master, cover = deck.slide_master, deck.slide_layouts[0]
    for layout in (master, *deck.slide_layouts):
        for place in layout.element.xpath(".//p:spPr/a:xfrm"):
            place.x, place.cx = round(place.x * stretch), round(place.cx * stretch)
    boxes = Box(40, 22, 880, 76), Box(40, 108, 880, 392), Box(72, 70, 816, 200), Box(72, 280, 816, 220)
    for shape, box in zip([*master.placeholders][:2] + [*cover.placeholders][:2], boxes, strict=True):
        shape.left, shape.top, shape.width, shape.height = box.lengths
    (style,) = master.element.xpath(".//p:titleStyle/a:lvl1pPr")
    style.set("algn", "l")
    style.find(qn("a:defRPr")).attrib.update({"sz": "2400", "b": "1"})
    style.find(f".//{qn('a:schemeClr')}").set("val", "tx2")
    cover.background.fill.solid()
    cover.background.fill.fore_color.rgb = rgb(_NAVY)
    white = '<a:solidFill><a:schemeClr val="bg1"/></a:solidFill>'
    for shape, size, anchor in zip(cover.placeholders, (40, 18), "bt", strict=False):
        shape.element.txBody.bodyPr.set("anchor", anchor)
        level = f'<a:lvl1pPr marL="0" indent="0" algn="l"><a:buNone/><a:defRPr sz="{size}00">{white}</a:defRPr>'
        shape.element.txBody[1][:] = [drawing_xml(f"{level}</a:lvl1pPr>")]
    part = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    theme = parse_xml(part.blob)
    for latin in theme.iter(qn("a:latin")):
        latin.set("typeface", _FONT)
    shades = {"dk1": TEXT, "dk2": _NAVY} | {f"accent{i}": shade for i, shade in enumerate(CLUSTERS[:6], 1)}
    for name, shade in shades.items():
        next(theme.iter(qn(f"a:{name}")))[:] = [drawing_xml(f'<a:srgbClr val="{shade[1:]}"/>')]
    part.blob = etree.tostring(theme, xml_declaration=True, encoding="UTF-8", standalone=True)
    return deck
