"""What the first release's manual named keeps working. Add to these lists, and never take from them."""

import inspect
import json
import shlex
from pathlib import Path

import numpy as np
import pytest

import explorer_core
from explorer_core import ClusterExplorer, InputError, animate, cluster, load, nmf, prove, sdp, verify, voronoi
from explorer_core.cli import main
from explorer_core.cli.arguments import parse
from explorer_core.ui.links import from_link, to_link

X = [[0, 0], [0, 1], [4, 0], [4, 1]]
CALLS = [
    "cluster(X, k, objective='means', on_rows=False, seed=0, init=None)",
    "prove(result, seconds=10, gap=0.0001, scheduler=None)",
    "verify(certificate)",
    "load(path, columns=None, *, scale='auto', missing='drop', missing_codes=(), log=(), categories=(), sheet=None,"
    " encoding=None, separator=None, decimal=None, header=None, keep_totals=False)",
    "sdp(X, k)",
    "nmf(X, k, form='gram', seed=0)",
    "voronoi(sites, box)",
    "animate(result, names=None, columns=None)",
    "ClusterExplorer(n_clusters=8, *, objective='means', on_rows=False, init=None, random_state=0)",
]
READING = "--encoding utf-8 --separator , --decimal point --header 1 --keep-totals"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text("x,y,shop\n1,1,a\n1,2,a\n5,1,b\n5,2,b\n5,-9,b\n")


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.split("(")[0])
def test_arguments_keep_their_names_places_and_defaults(call):
    name = call.split("(")[0]
    stubs = {}
    exec(f"def {call}: ...", stubs)
    released = inspect.signature(stubs[name]).parameters
    now = inspect.signature(getattr(explorer_core, name)).parameters
    assert name in explorer_core.__all__
    by_position = [key for key, parameter in released.items() if parameter.kind == parameter.POSITIONAL_OR_KEYWORD]
    assert list(now)[: len(by_position)] == by_position
    assert [(now[key].kind, now[key].default) for key in released] == [(p.kind, p.default) for p in released.values()]
    assert all(now[key].default is not inspect.Parameter.empty for key in now.keys() - released.keys())


def test_results_keep_their_attributes():
    result = cluster(X, 2)
    proof = prove(result)
    named = [
        (result, "labels sites cost sizes distances steps notes X k objective on_rows"),
        (result.steps[0], "sites cost kind"),
        (proof, "lower_bound gap best improved verdict method estimate history certificate"),
        (verify(proof.certificate()), "objective on_rows k rows cost lower_bound gap verdict"),
        (load("in.csv"), "X names rows to_units all_notes"),
        (sdp(X, 2), "Z factor spectrum lower_bound clustering labels tight U progress cuts"),
        *((nmf(np.array(X), 2, form), "U labels losses") for form in ("gram", "kernel", "constrained")),
        (voronoi(X, (-1, -1, 5, 2)), "cells edges triangles"),
        (animate(result), "write_html"),
        (ClusterExplorer(2).fit(X), "labels_ cluster_centers_ cost_ result_ predict transform score"),
    ]
    assert [name for value, names in named for name in names.split() if not hasattr(value, name)] == []
    assert {len(moment) for moment in proof.history} == {3}
    assert issubclass(InputError, ValueError)


def test_the_commands_keep_their_flags_and_json_keys(capsys):
    fit = (
        "fit in.csv -k 2 --objective median --on-rows --seed 1 --columns x,y --scale none --log x --categories shop"
        f" --missing median --missing-codes=-9,-1 {READING} --prove 0 --certificate out.cert --labels out.xlsx"
        " --model out.json --report out.html --json"
    )
    assert main(shlex.split(fit)) == 0
    keys = "rows_read rows_used columns scale objective on_rows k cost sizes sites lower_bound gap notes"
    assert set(keys.split()) <= json.loads(capsys.readouterr().out).keys()
    assert main(shlex.split(f"assign out.json in.csv --labels out.csv {READING}")) == 0
    assert Path("out.csv").read_text(encoding="utf-8-sig").startswith("x,y,shop,cluster,distance\n")
    assert main(["verify", "out.cert"]) == 0
    only_parsed = parse(shlex.split("fit in.csv -k 2 --sheet first --scheduler there"))
    assert (only_parsed.sheet, only_parsed.scheduler) == ("first", "there")
    app = parse(shlex.split("app in.csv --port 8600 --host 127.0.0.1 --no-browser"))
    assert (app.file.name, app.port, app.no_browser, parse([]).command) == ("in.csv", 8600, True, "app")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("data", "iris wine cancer digits blobs unequal stretched outliers moons rings uniform"),
        ("k", "1 100"),
        ("seed", "0 999999"),
        ("objective", "means median center medoids"),
        ("on_rows", "true false"),
        ("scale", "auto none standard robust range"),
        ("start", "search k-means++ farthest random"),
        ("n", "300"),
        ("dimensions", "3"),
        ("groups", "7"),
        ("separation", "2.5"),
        ("draw", "5"),
    ],
)
def test_links_keep_their_parameters(name, values):
    usual = {"on_rows": "false", "start": "search", "scale": from_link({"data": "blobs"})[0].spec.preparation.scale}
    for value in values.split():
        work, complaint = from_link({"data": "blobs", name: value})
        assert not complaint
        assert (usual | to_link(work))[name] == value


def test_pages_keep_their_addresses():
    from app import LEARN, PAGES

    released = {"your-data", "choose-k", "your-results", "the-objectives", "the-geometry", "low-rank", "sdp-and-nmf"}
    assert released <= {path for _, _, path in PAGES + LEARN}
