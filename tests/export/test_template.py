"""Slides in the user's own PowerPoint template."""

import io
import zipfile
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from pptx import Presentation
from pptx.util import Pt

from explorer_core import InputError, solve
from explorer_core.cli import main
from explorer_core.export.slides import template as templates
from explorer_core.ui.results import download_tab
from tests.analysis.support import blobs
from tests.apps import checked, open_app, words
from tests.export.slide_reader import schema_faults, slides_in

TABLE = pd.DataFrame(blobs(2, 30, 3), columns=["a", "b", "c"])


def saved(deck):
    deck.save(file := io.BytesIO())
    return file.getvalue()


def house_style(stretch=1.0):
    """A 4:3 presentation with a footer, and a slide of its own that must not be passed on."""
    deck = Presentation()
    deck.slides.add_slide(deck.slide_layouts[1]).shapes.title.text = "Last year's secret"
    deck.slide_layouts[5].placeholders[2].text = "Acme Ltd"
    deck.slide_width, deck.slide_height = Pt(720 * stretch), Pt(540 * stretch)
    for layout in (deck.slide_master, *deck.slide_layouts):
        for place in layout.element.xpath(".//p:spPr/a:xfrm"):
            place.x, place.y, place.cx, place.cy = (round(x * stretch) for x in (place.x, place.y, place.cx, place.cy))
    return saved(deck)


def edited(content, old, new):
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new))
    return file.getvalue()


def is_in_house_style(content):
    return "Acme Ltd" in slides_in(content)[-1].text


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("table.csv", index=False)
    Path("house.potx").write_bytes(edited(house_style(), b"presentation.main+xml", b"template.main+xml"))


@pytest.fixture(scope="module")
def result():
    result = solve(TABLE, 2, init="k-means++")
    return replace(result, findings=result.known_findings())


def test_slides_take_a_templates_size_footer_and_fonts_and_none_of_its_slides(result):
    result.save("deck.pptx", template="house.potx")
    deck = Presentation("deck.pptx")
    assert (deck.slide_width.pt, deck.slide_height.pt) == (720, 540)
    assert [slide.slide_layout.name for slide in deck.slides] == ["Title Slide"] + ["Title Only"] * 5
    assert is_in_house_style(Path("deck.pptx").read_bytes())
    assert not any(slide.element.xpath(".//a:latin") for slide in deck.slides)
    with zipfile.ZipFile("deck.pptx") as parts:
        assert not any(b"secret" in parts.read(name) for name in parts.namelist())
    assert schema_faults("deck.pptx") == []


@pytest.mark.parametrize("stretch", [0.5, 2])
def test_text_is_as_large_as_the_slides_are(result, stretch):
    Path("other.pptx").write_bytes(house_style(stretch))
    result.save("usual.pptx", template="house.potx")
    result.save("deck.pptx", template="other.pptx")
    usual, other = (Presentation(name).slides[-1].element.xpath(".//a:tc//@sz") for name in ("usual.pptx", "deck.pptx"))
    assert [int(size) for size in other] == pytest.approx([stretch * int(size) for size in usual], rel=0.02)
    assert is_in_house_style(Path("deck.pptx").read_bytes())


def test_a_template_with_only_title_and_content_leaves_no_empty_placeholder(result):
    deck = Presentation()
    for layout in [layout for layout in deck.slide_layouts if layout.name != "Title and Content"]:
        deck.slide_layouts.remove(layout)
    deck.save("plain.pptx")
    result.save("deck.pptx", template="plain.pptx")
    slides = Presentation("deck.pptx").slides
    assert all(shape.text_frame.text for slide in slides for shape in slide.placeholders)
    assert "From data" in slides_in(Path("deck.pptx").read_bytes())[0].text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"", "no PowerPoint template"),
        (lambda: b"a,b\n1,2\n", "no PowerPoint template"),
        (lambda: house_style()[:9_000], "no PowerPoint template"),
        (lambda: edited(house_style(), b"presentationml.presentation.main", b"other.main"), "no PowerPoint template"),
        (lambda: edited(house_style(), b"</p:sldMaster>", b""), "no PowerPoint template"),
        (lambda: edited(house_style(), b"presentation.main+xml", b"macroEnabled.main+xml"), "with macros"),
        (lambda: edited(edited(house_style(), b'"title"', b'"body"'), b'"ctrTitle"', b'"body"'), "no layout with a"),
    ],
)
def test_a_bad_template_is_refused_and_nothing_is_written(result, content, message):
    Path("bad.pptx").write_bytes(content())
    with pytest.raises(InputError, match=f"“bad.pptx” .*{message}"):
        result.save("deck.pptx", template="bad.pptx")
    assert not Path("deck.pptx").exists()


def test_a_template_past_the_limit_is_refused(result, monkeypatch):
    monkeypatch.setattr(templates, "MAX_TEMPLATE_BYTES", 9_000)
    with pytest.raises(InputError, match="past the limit"):
        result.save("deck.pptx", template="house.potx")


def test_a_template_is_never_written_over_or_ignored(result, capsys):
    Path("own.pptx").write_bytes(content := house_style())
    with pytest.raises(InputError):
        result.save("own.pptx", template="own.pptx")
    assert main(["fit", "table.csv", "-k", "2", "--template", "own.pptx", "--slides", "own.pptx"]) == 2
    assert Path("own.pptx").read_bytes() == content
    with pytest.raises(InputError, match="is for slides"):
        result.save("report.html", template="own.pptx")
    assert main(["fit", "table.csv", "-k", "2", "--template", "own.pptx"]) == 2
    assert "add --slides" in capsys.readouterr().err


def test_the_commands_take_a_template_and_a_project_keeps_it():
    fit = "fit table.csv -k 2 --prove 0 --template house.potx --slides a.pptx --project work.cluster --model model.json"
    assert main(fit.split()) == 0
    assert main(["fit", "work.cluster", "--prove", "0", "--slides", "b.pptx"]) == 0
    assign = "assign model.json table.csv --labels l.csv --prove 0 --template house.potx --slides c.pptx"
    assert main(assign.split()) == 0
    assert all(is_in_house_style(Path(name).read_bytes()) for name in ("a.pptx", "b.pptx", "c.pptx"))


def test_the_app_keeps_a_good_template_and_says_what_is_wrong_with_a_bad_one(monkeypatch):
    def give(name, content):
        (uploader,) = (each for each in app.file_uploader if each.key == "story-template")
        uploader.set_value((name, content, "application/octet-stream"))
        on_download()

    def on_download():
        app.session_state["results-tab"] = "Download"
        checked(app.run())

    builders = {}
    monkeypatch.setattr(download_tab, "download", lambda _, build, ending, **__: builders.update({ending: build}))
    app = open_app("results", "x\n0\n1\n10\n11\n", k=2)
    on_download()
    give("house.potx", Path("house.potx").read_bytes())
    give("notes.txt", b"Notes")
    assert "“notes.txt” is no PowerPoint template" in words(app)
    assert is_in_house_style(builders["slides.pptx"]())


def test_a_template_from_libreoffice_gets_one_set_of_properties(result):
    usual, own = b"package/2006/relationships/metadata/core", b"officedocument/2006/relationships/metadata/core"
    Path("other.pptx").write_bytes(edited(house_style(), usual, own))
    result.save("deck.pptx", template="other.pptx")
    with zipfile.ZipFile("deck.pptx") as parts:
        assert parts.namelist().count("docProps/core.xml") == 1
