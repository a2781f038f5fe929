"""Each refusal about places that gives advice, with that advice followed; and what every output says of a plan."""

import html
import re
import shlex
import zipfile
from pathlib import Path

import pytest

from explorer_core.cli import main
from tests.analysis.support import report_text
from tests.export.slide_reader import slides_in
from tests.towns import LONG, MATRIX, STORES, TOWNS, written

FILES = {
    "towns": TOWNS,
    "stores": STORES,
    "matrix": MATRIX,
    "gap": TOWNS.replace("8,50", ","),
    "unweighed": TOWNS.replace(",100,", ",,"),
    "zero": TOWNS.replace(",100,", ",0,"),
    "twins": "town,people,lat,lon\nAlzey,5,-50,8\n"
    + "".join(f"{name},7,-5{i},9\n" for i, name in enumerate([*"BCDEFGHI", "Alzey"])),
    "alzey": "name\nAlzey\n",
    "alzey_placed": "name,lat,lon\nAlzey,-50,8\n",
    "stranded": MATRIX.replace("8,2,5", ",,"),
    "one_route": MATRIX.replace("8,2,5", ",2,"),
    "negative": MATRIX.replace("8,2,5", "-1,2,5"),
    "emptied": MATRIX.replace("8,2,5", ",2,5"),
    "no_zeros": MATRIX.replace("02,", "2,"),
    "two_numbers": LONG.replace("\n", ",7\n").replace("minutes,7", "minutes,km"),
    "old": "town,room\nCelle,200\n",
    "bad_room": "town,room\nCelle,lots\nDorum,200\n",
    "no_room": "town,room\nCelle,0\nDorum,200\n",
}
GLOBE = "--distance haversine --weight people --objective median"
OLD = f"towns.csv {GLOBE} --fixed old.csv"
ROADS = "towns.csv --weight people --distances"

# The refused command, the advice in its message, and a command for each way to follow it.
ADVICE = [
    (f"unweighed.csv {GLOBE}", "0 for none, or leave", [f"zero.csv {GLOBE}", f"unweighed.csv {GLOBE} --leave-out 2"]),
    (f"{ROADS} stranded.csv", "Add one, or leave", [f"{ROADS} one_route.csv", f"{ROADS} stranded.csv --leave-out 2"]),
    (f"{ROADS} negative.csv", "leave the cell empty", [f"{ROADS} emptied.csv"]),
    (f"{ROADS} no_zeros.csv --key zip", "with any leading zeros", [f"{ROADS} matrix.csv --key zip"]),
    (f"{ROADS} two_numbers.csv", "say which of", [f"{ROADS} two_numbers.csv --distance-columns from,to,km"]),
    ("towns.csv --key zip", "give one too", ["towns.csv --key zip --distances matrix.csv"]),
    (f"twins.csv {GLOBE} --fixed alzey.csv", "give coordinates", [f"twins.csv {GLOBE} --fixed alzey_placed.csv"]),
    (f"twins.csv {GLOBE} --pin Alzey", "as in --pin=-50,8", [f"twins.csv {GLOBE} --pin=-50,8"]),
    (
        f"{OLD} --capacity room",
        "Choose medoids, give a table of candidates, or do without the capacities",
        [f"{OLD} --capacity room --objective medoids", f"{OLD} --capacity room --candidates stores.csv", OLD],
    ),
    (
        f"towns.csv {GLOBE} -k 3 --on-rows --fixed bad_room.csv --capacity room",
        "with 0 for none",
        [f"towns.csv {GLOBE} -k 3 --on-rows --fixed no_room.csv --capacity room"],
    ),
    (f"{OLD} --equal-sizes --max-size 500", "do without other limits", [f"{OLD} --equal-sizes"]),
    ("towns.csv --kind table --miles", "needs --distance haversine", ["towns.csv --miles --distance haversine"]),
    (f"{ROADS} matrix.csv --sites s.geojson", "write CSV instead", [f"{ROADS} matrix.csv --sites s.csv"]),
    (f"towns.csv {GLOBE} --scale standard", "do without scaling", [f"towns.csv {GLOBE}"]),
    (f"towns.csv {GLOBE} --columns lon,lat", "latitude comes first", [f"towns.csv {GLOBE} --columns lat,lon"]),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    for stem, text in FILES.items():
        written(tmp_path, stem, text)
    monkeypatch.chdir(tmp_path)


def fit(command):
    return main(["fit", "-k", "2", *shlex.split(command)])


@pytest.mark.parametrize(("refused", "advice", "followed"), ADVICE, ids=[advice for _, advice, _ in ADVICE])
def test_following_the_advice_works(capsys, refused, advice, followed):
    assert fit(refused) != 0
    assert advice in capsys.readouterr().err
    for command in followed:
        assert fit(command) == 0, capsys.readouterr().err


def slides_text(path):
    with zipfile.ZipFile(path) as deck:
        slides = [deck.read(name).decode() for name in deck.namelist() if name.startswith("ppt/slides/slide")]
    return html.unescape(re.sub("<[^>]+>", " ", "".join(slides)))


def test_every_output_gives_the_share_of_the_people_left_out(capsys):
    assert fit(f"gap.csv {GLOBE} --report r.html --slides s.pptx") == 0
    sentence = "This leaves out “Alzey”: 40% of the people."
    assert capsys.readouterr().out.splitlines()[1] == sentence
    assert f"on average {sentence}" in report_text(Path("r.html").read_text(encoding="utf-8"))
    assert sentence in slides_in(Path("s.pptx").read_bytes())[1].sentences


def test_an_existing_site_of_a_matrix_has_no_capacity():
    assert fit(f"{ROADS} matrix.csv --pin North --sites s.csv --slides s.pptx") == 0
    assert "capacity" not in Path("s.csv").read_text(encoding="utf-8-sig")
    assert "Capacity" not in slides_text("s.pptx")


def test_the_sites_can_be_given_back_with_their_capacities():
    assert fit(f"{OLD} --capacity room --on-rows --sites s.csv") == 0
    assert fit(f"towns.csv {GLOBE} --fixed s.csv --capacity capacity --sites again.csv") == 0
    assert Path("again.csv").read_bytes() == Path("s.csv").read_bytes().replace(b",new,", b",existing,")
