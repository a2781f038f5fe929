"""Reads a deck as its audience sees it, and checks the file."""

import io

from openxml_audit import OpenXmlValidator
from pptx import Presentation

from explorer_core.export.slides.deck import slides_pptx


class Slide:
    def __init__(self, slide):
        self.shapes = list(slide.shapes)
        self.title = slide.shapes.title.text
        boxes = [shape.text_frame for shape in self.shapes[1:] if shape.has_text_frame]
        self.sentences = ["".join(run.text for run in line.runs) for box in boxes for line in box.paragraphs]
        self.sentences = [sentence for sentence in self.sentences if sentence]
        tables = [shape.table for shape in self.shapes if shape.has_table]
        self.rows = [[cell.text.removeprefix("● ") for cell in row.cells] for table in tables for row in table.rows]
        self.charts = [shape.chart for shape in self.shapes if shape.has_chart]
        self.chart = next(iter(self.charts), None)
        self.pictures = [shape for shape in self.shapes if shape.name == "Picture of the clusters"]

    @property
    def text(self):
        drawn = [
            text for each in self.charts for text in each._chartSpace.xpath(".//a:t/text() | .//c:strRef//c:v/text()")
        ]
        drawn += [text for picture in self.pictures for text in picture.element.xpath(".//a:t/text()")]
        return " ".join([self.title, *self.sentences, *(cell for row in self.rows for cell in row), *drawn])


def slides_in(content):
    """Nothing may reach beyond its slide."""
    deck = Presentation(io.BytesIO(content))
    for shape in (shape for slide in deck.slides for shape in slide.shapes):
        assert 0 <= shape.left <= shape.left + shape.width <= deck.slide_width
        assert 0 <= shape.top <= shape.top + shape.height <= deck.slide_height
    return [Slide(slide) for slide in deck.slides]


def slides_of(story):
    return slides_in(slides_pptx(story))


def schema_faults(path):
    """What a port of the Open XML SDK's validator finds in a file."""
    return [f"{error.part_uri}: {error.description}" for error in OpenXmlValidator().validate(path).errors]
