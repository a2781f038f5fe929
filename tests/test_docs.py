"""Every example in the manual runs, and every link and picture in it leads somewhere."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_moons

import explorer_core
from explorer_core.cli import main
from tests import towns
from tests.support import ROOT

DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def name(doc):
    return doc.relative_to(ROOT).as_posix()


@pytest.fixture
def customers(tmp_path, monkeypatch):
    """An empty folder to work in, with the files that the examples name."""
    rng, group = np.random.default_rng(0), np.arange(200) % 3
    centres = np.array([[25, 30_000, 70], [45, 90_000, 80], [60, 50_000, 20]])
    frame = pd.DataFrame((centres[group] + rng.normal(size=(200, 3)) * [4, 6_000, 7]).round().astype(int))
    frame.columns = ["age", "income", "spend"]
    frame.insert(0, "segment", np.array(["student", "family", "retired"])[group])
    frame.insert(0, "id", [f"{row:04}" for row in range(1, 201)])
    frame.to_csv(tmp_path / "customers.csv", index=False)
    moons, _ = make_moons(100, noise=0.05, random_state=0)
    pd.DataFrame(moons, columns=["x", "y"]).to_csv(tmp_path / "moons.csv", index=False)
    pd.DataFrame({"embedding": list(rng.normal(size=(60, 16)))}).to_parquet(tmp_path / "reviews.parquet")
    for stem, text in {"towns": towns.TOWNS, "stores": towns.STORES, "roads": towns.LONG}.items():
        towns.written(tmp_path, stem, text)
    monkeypatch.chdir(tmp_path)


def examples(doc):
    """In order: Python blocks, and the command lines that need no server."""
    for language, block in re.findall(r"^```(python|bash)\n(.*?)^```", doc.read_text(encoding="utf-8"), re.M | re.S):
        if language == "python":
            yield block
        else:
            lines = block.replace("\\\n", " ")
            for line in re.findall(r"^(?:uv run )?cluster-explorer ((?:fit|assign|verify) .*)", lines, re.M):
                yield shlex.split(line, comments=True)


@pytest.mark.parametrize("doc", [doc for doc in DOCS if any(examples(doc))], ids=name)
@pytest.mark.usefixtures("customers")
def test_the_examples_run(doc):
    names = {}
    for example in examples(doc):
        if isinstance(example, str):
            exec(example, names)
        else:
            assert main(example) == 0, example


@pytest.mark.parametrize("doc", DOCS, ids=name)
def test_the_links_lead_somewhere(doc):
    text = re.sub(r"```.*?```|`[^`]*`", "", doc.read_text(encoding="utf-8"), flags=re.S)
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = doc.parent / path if path else doc
        titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M) if anchor and target.exists() else []
        if not target.exists() or (
            anchor and anchor not in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
        ):
            broken.append(f"{path}#{anchor}")
    assert not broken


@pytest.mark.parametrize(("index", "folder"), [("README.md", "docs"), ("docs/methods/README.md", "docs/methods")])
def test_an_index_lists_every_page(index, folder):
    index = ROOT / index
    pages = {page.relative_to(index.parent).as_posix() for page in (ROOT / folder).glob("*.md") if page != index}
    assert pages - set(re.findall(r"\]\(([^)#]*)\)", index.read_text(encoding="utf-8"))) == set()


def test_every_picture_is_shown():
    text = "".join(doc.read_text(encoding="utf-8") for doc in DOCS)
    assert [image.name for image in (ROOT / "docs" / "images").glob("[!.]*") if f"/{image.name})" not in text] == []


def test_the_manual_names_every_option_of_the_command_line(capsys):
    manual = (ROOT / "docs" / "command-line.md").read_text(encoding="utf-8")
    for command in ("app", "fit", "assign", "verify"):
        with pytest.raises(SystemExit):
            main([command, "--help"])
    option = re.compile(r"(?<![\w-])--[a-z][a-z-]*[a-z]")
    offered = {found for line in capsys.readouterr().out.splitlines() for found in option.findall(line)}
    assert offered == set(option.findall(manual))


def test_the_manual_has_every_public_name():
    manual = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    assert [name for name in explorer_core.__all__ if f"`{name}" not in manual] == []
    assert all(getattr(explorer_core, name) for name in explorer_core.__all__)
