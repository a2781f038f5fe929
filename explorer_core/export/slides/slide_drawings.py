"""Drawings on slides: bars as an editable PowerPoint chart, and the clusters' picture as a group of shapes."""

import math
import re
from collections.abc import Iterable
from typing import Any

from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE, XL_LABEL_POSITION, XL_TICK_LABEL_POSITION, XL_TICK_MARK
from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from explorer_core import phrases
from explorer_core.arrays import Array
from explorer_core.export.slides.slide_text import (
    GREY,
    Box,
    Paragraph,
    add_run,
    drawing_xml,
    fill,
    line_count,
    rgb,
    style,
    width_of,
)
from explorer_core.export.story.parts import Bars
from explorer_core.figures.picture import HEIGHT, LINE_COLOUR, SITE_RADIUS, TYPE_SIZE, WIDTH, Outline, Picture
from explorer_core.palette import TEXT, colour, ink

_MOST_LYING = 16  # bars that have room for their labels; more stand side by side, under their clusters' numbers
_MOST_WRITTEN = 24  # standing bars that have room for their values
_LABEL_ROOM = 0.25  # of the bars' span, beyond the end of the longest
_STEPS = 100  # to a pixel of a picture, as paths take whole numbers
_TURN = 21_600_000  # DrawingML's full circle
# A chart's labels go into a worksheet, which would take these for a formula or a link.
_NOT_TEXT = re.compile(r"^(?=\{?=|\w+://|(mailto|internal|external):)")


def add_bars(shapes: Any, bars: Bars, box: Box, scale: float) -> None:
    """Draw bars as a chart. `scale` multiplies its font sizes."""
    lying = len(bars.labels) * len(bars.series) <= _MOST_LYING
    written = lying or len(bars.labels) * len(bars.series) <= _MOST_WRITTEN
    longest = max(map(len, bars.labels))
    size = scale * (14 if lying and len(bars.labels) <= 6 and longest <= 45 else 12)
    data = CategoryChartData()
    labels = bars.labels if lying else [str(j + 1) for j in bars.clusters]
    data.categories = [_NOT_TEXT.sub("\u200e", label) for label in labels]
    for series in bars.series:
        data.add_series(_NOT_TEXT.sub("\u200e", series.name), series.values, series.number_format or "General")
    kind = XL_CHART_TYPE.BAR_CLUSTERED if lying else XL_CHART_TYPE.COLUMN_CLUSTERED
    frame = shapes.add_chart(kind, *box.lengths, data)
    _describe(frame, bars.title)
    chart = frame.chart
    for axis in chart._chartSpace.xpath(".//c:axId | .//c:crossAx"):
        axis.set("val", axis.get("val").lstrip("-"))  # python-pptx writes negative ones, which the schema forbids
    style(chart.font, size)
    chart.has_legend = False
    add_run(chart.chart_title.text_frame.paragraphs[0], bars.title, 13 * scale, GREY)
    if lying:  # left to itself, a chart cuts long labels short
        left = min(0.55, 0.04 + max(width_of(label, size) for label in bars.labels) / box.width)
        top = (1.2 * line_count(bars.title, 13 * scale, 0.8 * box.width) + 1.6) * 13 * scale / box.height
        _place_plot(chart, Box(left, top, 0.98 - left, 0.98 - top))
    chart.category_axis.reverse_order = lying
    chart.category_axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    chart.category_axis.major_tick_mark = XL_TICK_MARK.NONE
    chart.category_axis.format.line.color.rgb = rgb(LINE_COLOUR)
    chart.value_axis.visible = not written
    chart.value_axis.has_major_gridlines = False
    values = [0, *(value for series in bars.series for value in series.values)]
    room = _LABEL_ROOM * ((max(values) - min(values)) or 1)
    chart.value_axis.minimum_scale = min(values) and min(values) - room
    chart.value_axis.maximum_scale = max(values) + room
    plot = chart.plots[0]
    plot.gap_width = 60
    plot.vary_by_categories = False
    for drawn, series, shade in zip(plot.series, bars.series, (colour(bars.clusters[0]), LINE_COLOUR), strict=False):
        drawn.invert_if_negative = False
        _paint(drawn.format.fill, shade)
        if written:
            drawn.data_labels.show_value = True
            drawn.data_labels.number_format = series.number_format or "General"
            drawn.data_labels.position = XL_LABEL_POSITION.OUTSIDE_END
        for i, text in enumerate(series.texts if written and not series.number_format else ()):
            add_run(drawn.points[i].data_label.text_frame.paragraphs[0], text, size)
            drawn.points[i].data_label.position = XL_LABEL_POSITION.OUTSIDE_END
    for i, j in enumerate(bars.clusters):
        if j != bars.clusters[0]:
            _paint(plot.series[0].points[i].format.fill, colour(j))
    for point in chart._chartSpace.xpath(".//c:dPt/c:idx"):  # or PowerPoint draws a negative one white
        point.addnext(parse_xml(f'<c:invertIfNegative {nsdecls("c")} val="0"/>'))


def _place_plot(chart: Any, box: Box) -> None:
    """Fix where the bars lie, in shares of the chart's size."""
    edges = f'<c:x val="{box.left}"/><c:y val="{box.top}"/><c:w val="{box.width}"/><c:h val="{box.height}"/>'
    modes = '<c:layoutTarget val="inner"/><c:xMode val="edge"/><c:yMode val="edge"/>'
    layout = f"<c:layout {nsdecls('c')}><c:manualLayout>{modes}{edges}</c:manualLayout></c:layout>"
    chart._chartSpace.plotArea.insert(0, parse_xml(layout))


def _describe(shape: Any, text: str) -> None:
    """Give a shape the text that a screen reader speaks."""
    shape._element.xpath("./*/p:cNvPr")[0].set("descr", phrases.printable(text))


def add_picture(shapes: Any, picture: Picture, box: Box) -> None:
    """Draw a picture as large as fits the box, at its top and centred."""
    scale = min(box.width / WIDTH, box.height / HEIGHT)
    whole = Box(box.left + (box.width - scale * WIDTH) / 2, box.top, scale * WIDTH, scale * HEIGHT)
    group = shapes.add_group_shape()
    group.name = "Picture of the clusters"
    _describe(group, picture.caption)

    def around(u: float, v: float, width: float, height: float) -> Box:
        left = whole.left + scale * (u - width / 2)
        return Box(left, whole.top + scale * (v - height / 2), scale * width, scale * height)

    for outline in picture.outlines:
        _add_path(group.shapes, whole, map(_line, outline.lines), outline)
    for j, dots in enumerate(picture.dots_by_cluster):
        if len(dots):
            # Overlaps within one path would be holes, so each dot is a path of the cluster's one shape.
            shape = _add_path(
                group.shapes, whole, map(_disc, dots), Outline([], "#FFFFFF", colour(j), 0.25), apart=True
            )
            shape.name = f"Dots of cluster {j + 1}"
    for cross in picture.closed:
        _add_path(group.shapes, whole, map(_line, cross.lines), cross).name = "A site that closes"
    for j, (u, v) in enumerate(picture.sites):
        if math.isnan(u):
            continue
        form = MSO_SHAPE.RECTANGLE if j in picture.squares else MSO_SHAPE.OVAL
        disc = group.shapes.add_shape(form, *around(u, v, 2 * SITE_RADIUS, 2 * SITE_RADIUS).lengths)
        _apply_style(disc, Outline([], TEXT, colour(j), 1.25))
        _centre(disc, Paragraph(str(j + 1), scale * TYPE_SIZE, ink(j), bold=True))
    for words in picture.letterings:
        if words.backing:
            room = around(words.u, words.v, words.backing, 1.3 * TYPE_SIZE)
            strip = group.shapes.add_shape(MSO_SHAPE.RECTANGLE, *room.lengths)
            _apply_style(strip, Outline([], None, "#FFFFFF", opacity=0.85))
            _centre(strip, Paragraph(words.text, scale * TYPE_SIZE, TEXT))
        elif words.text:
            size = width_of(words.text, TYPE_SIZE), 1.5 * TYPE_SIZE
            label = group.shapes.add_textbox(*around(words.u, words.v, *size[:: -1 if words.upright else 1]).lengths)
            if words.upright:
                label.element.txBody.bodyPr.set("vert", "vert270")
            _centre(label, Paragraph(words.text, scale * TYPE_SIZE))


def _add_path(shapes: Any, box: Box, traces: Iterable[str], look: Outline, apart: bool = False) -> Any:
    """Add one free-form shape over the whole picture. python-pptx's own have no arcs, and are slow for many points."""
    shape = shapes.add_shape(MSO_SHAPE.RECTANGLE, *box.lengths)
    opening = f'<a:path w="{WIDTH * _STEPS}" h="{HEIGHT * _STEPS}">'
    paths = opening + (f"</a:path>{opening}" if apart else "").join(traces) + "</a:path>"
    properties = shape._element.spPr
    properties.replace(properties.prstGeom, drawing_xml(f"<a:custGeom><a:pathLst>{paths}</a:pathLst></a:custGeom>"))
    _apply_style(shape, look)
    return shape


def _line(points: Array) -> str:
    first, *rest = (f'<a:pt x="{u}" y="{v}"/>' for u, v in (points * _STEPS).astype(int).tolist())
    closing = "<a:close/>" if (points[0] == points[-1]).all() else ""
    return f"<a:moveTo>{first}</a:moveTo>" + "".join(f"<a:lnTo>{point}</a:lnTo>" for point in rest) + closing


def _disc(dot: Array) -> str:
    u, v, radius = (dot * _STEPS).astype(int).tolist()
    arc = f'<a:arcTo wR="{radius}" hR="{radius}" stAng="0" swAng="{_TURN}"/>'
    return f'<a:moveTo><a:pt x="{u + radius}" y="{v}"/></a:moveTo>{arc}<a:close/>'


def _apply_style(shape: Any, look: Outline) -> None:
    _paint(shape.fill, look.fill)
    if look.opacity < 1:
        shade = shape._element.xpath("p:spPr/a:solidFill/a:srgbClr")[0]
        shade.append(drawing_xml(f'<a:alpha val="{round(look.opacity * 100_000)}"/>'))
    _paint(shape.line.fill, look.stroke)
    shape.line.width = Pt(look.width)
    shape._element.remove(shape._element.xpath("p:style")[0])  # the template's, with a shadow


def _paint(area: Any, shade: str | None) -> None:
    if shade is None:
        area.background()
    else:
        area.solid()
        area.fore_color.rgb = rgb(shade)


def _centre(shape: Any, paragraph: Paragraph) -> None:
    frame = shape.text_frame
    fill(frame, [paragraph])
    frame.word_wrap = False
    frame.vertical_anchor = MSO_ANCHOR.MIDDLE
    frame.paragraphs[0].alignment = PP_ALIGN.CENTER
