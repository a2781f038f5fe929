"""Tables on slides: column widths, row heights, splitting across slides, and the PowerPoint table itself."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from explorer_core import palette
from explorer_core.export.slides.slide_text import (
    BOLD,
    GREY,
    LEADING,
    TEXT,
    Box,
    add_run,
    drawing_xml,
    line_count,
    rgb,
    width_of,
)
from explorer_core.export.story.parts import Cell, TextTable
from explorer_core.palette import colour, tint

_PLAIN_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # PowerPoint's "No Style, No Grid"
_RULE = '<a:lnB w="9525"><a:solidFill><a:srgbClr val="D5D8DD"/></a:solidFill></a:lnB>'
_ASIDE = 0.8  # of the type's size
_PADDING = 0.35  # the same, above and below a cell's text; twice that at its sides
_AIR = 0.8  # the same, added to each row of a table without a header, which holds sentences
_WIDEST = 0.22  # of a table, that a column can claim before its cells wrap
_DOT = "● "


@dataclass(frozen=True)
class SlideTable:
    """A table of text laid out at one font `size` on a `width`, both in points."""

    grid: TextTable
    size: float
    width: float

    @cached_property
    def widths(self) -> list[float]:
        """The columns' widths. Each has room for its figures and its longest heading word, and they share the rest."""
        needs = np.max([[self._need(cell) for cell in row] for row in self._all_rows], axis=0)
        least = np.max([[self._need(cell) for cell in row] for row in self.grid.rows], axis=0)
        least = np.minimum(least, _WIDEST * self.width)
        for j, cell in enumerate(self.grid.header):
            least[j] = max([least[j], *(BOLD * self._need(Cell(word)) for word in cell.text.split())])
        spare, wanting = self.width - least.sum(), np.maximum(BOLD * needs - least, 0)
        if spare < 0:
            return (least * self.width / least.sum()).tolist()
        if spare < wanting.sum():
            return (least + spare * wanting / wanting.sum()).tolist()
        return (least + wanting + (spare - wanting.sum()) / len(least)).tolist()

    @cached_property
    def heights(self) -> list[float]:
        """The rows' heights, the header's first if there is one."""
        return [max(map(self._height, row, self.widths)) for row in self._all_rows]

    @property
    def keeps_words_whole(self) -> bool:
        """Whether no word of the header is wider than its column."""
        columns = zip(self.grid.header, self.widths, strict=False)
        wrapped = [(cell.text.split(), width) for cell, width in columns if self._need(cell) > width]
        words = [(word, width) for own, width in wrapped for word in own]
        return all(width_of(word, BOLD * self.size) <= width - 4 * _PADDING * self.size for word, width in words)

    def slides_within(self, height: float) -> int:
        """Estimate how many slides the rows take if each has this much height, and the header."""
        return math.ceil(len(self.grid.rows) / self._most_rows(height))

    def rows_within(self, height: float) -> int:
        """Return how many rows to show on one slide, so that the last slide is not left with a few."""
        return math.ceil(len(self.grid.rows) / self.slides_within(height))

    def draw(self, shapes: Any, box: Box, rows: int) -> None:
        """Add the header and the first `rows` to a slide's shapes. Rows get some air if the box has room to spare."""
        heights = self.heights[: rows + bool(self.grid.header)]
        if self.grid.header and heights[0] + rows * max(heights[1:], default=0) <= box.height:  # even rows look calmer
            heights = [heights[0], *[max(heights[1:], default=0)] * rows]
        air = np.clip((box.height - sum(heights)) / len(heights) - 1, 0, self.size)
        heights = [height + air for height in heights]
        box = replace(box, height=sum(heights))
        table = shapes.add_table(len(heights), len(self.widths), *box.lengths).table
        table.first_row = bool(self.grid.header)
        table.horz_banding = False
        table._tbl.tblPr[0].text = _PLAIN_STYLE
        for column, width in zip(table.columns, self.widths, strict=True):
            column.width = Pt(width)
        for i, (row, cells) in enumerate(zip(table.rows, self._all_rows, strict=False)):
            row.height = Pt(heights[i])
            for j, (target, cell) in enumerate(zip(row.cells, cells, strict=True)):
                is_heading = i == 0 if self.grid.header else j == 0
                self._write(target, cell, PP_ALIGN.LEFT if j < self.grid.words else PP_ALIGN.RIGHT, is_heading)

    @property
    def _all_rows(self) -> Sequence[Sequence[Cell]]:
        return [self.grid.header, *self.grid.rows] if self.grid.header else self.grid.rows

    def _most_rows(self, height: float) -> int:
        fitting = np.count_nonzero(np.cumsum(self.heights) <= height)
        return max(1, int(fitting) - bool(self.grid.header))

    def _need(self, cell: Cell) -> float:
        text = _as_wide_as(cell)
        return max(width_of(text, self.size), width_of(cell.aside, _ASIDE * self.size)) + 5 * _PADDING * self.size

    def _height(self, cell: Cell, width: float) -> float:
        room = width - 4 * _PADDING * self.size
        lines = line_count(_as_wide_as(cell), self.size, room) or 1
        asides = line_count(cell.aside, _ASIDE * self.size, room)
        return self.size * (LEADING * (lines + _ASIDE * asides) + 2 * _PADDING + (0 if self.grid.header else _AIR))

    def _write(self, target: Any, cell: Cell, alignment: PP_ALIGN, bold: bool) -> None:
        target.margin_top = target.margin_bottom = Pt(_PADDING * self.size)
        target.margin_left = target.margin_right = Pt(2 * _PADDING * self.size)
        target.vertical_anchor = MSO_ANCHOR.MIDDLE
        line = target.text_frame.paragraphs[0]
        line.alignment = alignment
        if cell.cluster is not None:
            add_run(line, _DOT, self.size, colour(cell.cluster))
        ink = palette.TEXT if cell.deviation else TEXT  # a tint is light, even in a dark template
        add_run(line, cell.text or " ", self.size, ink, bold)  # an empty cell would take the default type's height
        if cell.aside:
            line = target.text_frame.add_paragraph()
            line.alignment = alignment
            add_run(line, cell.aside, _ASIDE * self.size, ink if cell.deviation else GREY)
        if cell.deviation:
            target.fill.solid()
            target.fill.fore_color.rgb = rgb(tint(cell.deviation))
        target._tc.get_or_add_tcPr().insert(0, drawing_xml(_RULE))


def _as_wide_as(cell: Cell) -> str:
    """Return the text that a cell is measured by: its own, after its cluster's dot if it has one."""
    return cell.text if cell.cluster is None else _DOT + cell.text
