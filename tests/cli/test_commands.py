import io
import json
import os
import signal
import sqlite3
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import psutil
import pytest

from benchmarks.serving import serve
from explorer_core import InputError, cluster
from explorer_core.cli import main
from explorer_core.data.invented_tickets import tickets
from explorer_core.export import labelled_rows
from explorer_core.export.output_files import write_all
from tests.data.files import workbook
from tests.support import ROOT

GAPPY = "x,y\n0,0\n1,\n0,1\n10,0\n10,1"
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, pipes and links")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(GAPPY)
    return tmp_path


@pytest.fixture
def run(capsys):
    return lambda line, *more: (main([*line.split(), *more]), *capsys.readouterr())


@pytest.fixture
def fit(run):
    def facts(content, options, *more):
        Path("in.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        status, out, err = run(f"fit in.csv --scale none --json {options}", *more)
        assert status == 0, err
        return json.loads(out)

    return facts


def python(*words, **environment):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(
        [sys.executable, *words], env=os.environ | {"PYTHONPATH": str(ROOT)} | environment, **options
    )


def test_json_and_labels_for_a_row_with_a_gap(fit):
    facts = fit(GAPPY, "-k 2 --labels out.csv")
    first, second = (1, 2) if facts["sites"][0][0] == 0 else (2, 1)
    assert facts | {"sites": sorted(facts["sites"]), "names": sorted(facts["names"])} == {
        "kind": "table",
        "names": ["High x", "Low x"],
        "rows_read": 5,
        "rows_used": 4,
        "columns": ["x", "y"],
        "scale": "none",
        "objective": "means",
        "on_rows": False,
        "k": 2,
        "cost": 1,
        "distance": "euclidean",
        "sizes": [2, 2],
        "outliers": 0,
        "loads": [2, 2],
        "means": [{"x": 0, "y": 0.5}, {"x": 10, "y": 0.5}],
        "sites": [[0, 0.5], [10, 0.5]],
        "lower_bound": None,
        "stop_reason": None,
        "gap": None,
        "notes": ["1 row with no value in “y”, left out: row 2."],
    }
    rows = f"0,0,{first},0.5\n1,,,\n0,1,{first},0.5\n10,0,{second},0.5\n10,1,{second},0.5\n"
    assert Path("out.csv").read_text() == "x,y,cluster,distance\n" + rows


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("x\n1700000000\n1700000001\n1700000010\n1700000011", "-k 2", {"cost": 1}),
        ("x\n0\n1\n10\n11\n20\n21", "-k 3 --objective medoids", {"cost": 3, "objective": "median", "on_rows": True}),
        ("x,y\n0,0\n4,0\n1,1", "-k 1 --objective center", {"cost": pytest.approx(2)}),
        ("x,y\n0,0\n4,0\n1,0", "-k 1 --objective center --on-rows", {"cost": 3}),
        ("x,y\n3,3\n3,3\n3,3", "-k 1 --objective median", {"cost": 0, "sites": [[3, 3]]}),
        ("x,y\n" + "0,0\n" * 3 + "5,5\n" * 2, "-k 2 --prove 1", {"cost": 0, "gap": 0, "lower_bound": 0}),
        ("x\n1000\n3000", "-k 1 --scale standard", {"cost": 2, "sites": [[2000]]}),
        ("id,x\n0001,1\n0002,3\nTotal,4", "-k 1", {"rows_used": 2, "columns": ["x"]}),
        ("id,x\n0001,1\n0002,3\nTotal,4", "-k 1 --keep-totals", {"rows_used": 3}),
        ('x\n"1,500"\n"2,500"', "-k 1 --decimal comma", {"sites": [[2]]}),
        ("1,5\n2,5", "-k 1 --separator none --header none", {"sites": [[2]]}),
        ("x\n1\n-999\n3", "-k 1 --missing-codes -999 --missing median", {"rows_used": 3, "sites": [[2]]}),
        ("ю\n1".encode("cp1251"), "-k 1 --encoding cp1251", {"columns": ["ю"]}),
        (workbook(A=[["x"], [1]], B=[["y"], [2]]), "-k 1 --sheet B", {"columns": ["y"]}),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("-k") else "",
)
def test_each_option_reaches_the_result(fit, content, options, expected):
    facts = fit(content, options)
    assert {key: facts[key] for key in expected} == expected


@pytest.mark.parametrize("columns", ["a, b,c", '"a, b", c', "a, b, c,"])
def test_a_column_name_may_hold_a_comma(fit, columns):
    assert fit('"a, b",c,d\n1,2,3\n4,5,7', "-k 1", "--columns", columns)["columns"] == ["a, b", "c"]


def test_notes_give_the_options_of_each_remedy_and_own_up_to_apostrophes(fit):
    content = "tel,a\n" + "".join(f"+49 221 {i},{a}\n" for i, a in enumerate([1, 2, 3, 8, 9, -200, -200]))
    notes = " ".join(fit(content, "-k 2 --labels out.csv")["notes"])
    assert "Remedy: count as missing, with --missing-codes=-200." in notes
    assert "apostrophe before 7 cells such as “+49 221 0”" in notes


def test_a_table_of_words_is_offered(fit, run, monkeypatch):
    words = "q\nAgree\nAgree\nDisagree\nAgree"
    Path("in.csv").write_text(words)
    assert run("fit in.csv -k 2")[2].endswith("Add --answers.\n")
    monkeypatch.setattr("explorer_core.ui.launch.launch", lambda *args: 0)
    assert run("app in.csv")[0] == 0
    assert sorted(fit(words, "-k 2 --answers")["sizes"]) == [1, 3]


def test_the_app_starts_on_a_file_of_texts_but_not_on_one_with_nothing_to_cluster(run, monkeypatch):
    monkeypatch.setattr("explorer_core.ui.launch.launch", lambda *args: 0)
    Path("in.csv").write_text("message\n" + "".join(f'"{text}"\n' for text in tickets(60)["message"]))
    assert run("app in.csv")[0] == 0
    Path("in.csv").write_text("name\nAda\nBob\nCy\n")
    status, _, err = run("app in.csv")
    assert status == 2
    assert "no numeric column" in err


def test_the_summary_for_people(run):
    status, out, err = run("fit in.csv -k 2 --scale none --prove 5 --labels out.xlsx --model m.json --report r.html")
    assert status == 0, err
    for part in ("4 of 5 rows", "Cost: 1 ", "Optimal within", "left out: row 2", "Wrote “out.xlsx”"):
        assert part in out
    assert "Optimal within" in Path("r.html").read_text(encoding="utf-8")
    assert Path("out.xlsx").read_bytes().startswith(b"PK")


def test_assign_repeats_fit(fit, run):
    fit(GAPPY, "-k 2 --labels fitted.csv --model m.json --scale standard")
    status, out, _ = run("assign m.json in.csv --labels assigned.csv")
    assert (status, Path("assigned.csv").read_text()) == (0, Path("fitted.csv").read_text())
    assert "Labelled 4 of 5 rows" in out


def test_verify_exits_0_or_1_and_imports_no_solver(fit, run):
    facts = fit(GAPPY, "-k 2 --prove 20 --certificate c")
    assert facts["gap"] == pytest.approx(1 - facts["lower_bound"] / facts["cost"], abs=1e-12)
    assert facts["gap"] <= 1e-4
    script = "import sys; from explorer_core.cli import main; print(main(['verify', 'c']), *sys.modules)"
    out, _ = python("-c", script).communicate()
    status, *modules = out.splitlines()[-1].split()
    assert (status, "The certificate holds" in out) == ("0", True)
    assert not [
        name for name in modules if name.startswith(("explorer_core.solvers", "explorer_core.relax", "streamlit"))
    ]
    Path("c").write_bytes(Path("c").read_bytes()[:-30])
    status, out, err = run("verify c")
    assert (status, out, err.count("\n")) == (1, "", 1)


def test_a_cheaper_clustering_from_the_proof_is_the_one_reported_and_certified(fit, run, monkeypatch):
    monkeypatch.setattr("explorer_core.cli.fit.search", lambda _, data, *__: cluster(data.X, 2, init=[[2, 0], [2, 1]]))
    facts = fit("x,y\n0,0\n0,1\n4,0\n4,1", "-k 2 --prove 20 --certificate c")
    assert (facts["cost"], facts["gap"] <= 1e-4) == (1, True)
    assert "cheaper than the search's 16" in facts["notes"][-1]
    assert "at a cost of 1." in run("verify c")[1]


def test_the_scheduler_reaches_the_proof(fit, monkeypatch):
    from explorer_core.proofs import prover

    seen, real = [], prover.proving_for
    monkeypatch.setattr(prover, "proving_for", lambda *given, scheduler: seen.append(scheduler) or real(*given))
    fit(GAPPY, "-k 2 --prove 0 --scheduler somewhere")
    assert seen == ["somewhere"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fit absent.csv -k 2", "“absent.csv” cannot be read"),
        ("fit . -k 2", "cannot be read"),
        ("fit in.csv -k two", "-k"),
        ("fit in.csv -k 0", "at least 1"),
        ("fit in.csv -k 5", "only 4 distinct points"),
        ("fit in.csv -k 2 --seed -1", "seed"),
        ("fit in.csv -k 2 --objective mode", "--objective must be one of"),
        ("fit in.csv -k 2 --columns z", "no column “z”"),
        ("fit in.csv -k 2 --column-weights x", "“=” and a number"),
        ("fit in.csv -k 2 --leave-out 0", "table's 5 rows"),
        ("fit in.csv -k 2 --order z", "no column “z”"),
        ("fit in.csv -k 2 --prove nan", "seconds"),
        ("fit in.csv -k 2 --header top", "--header must be a whole number"),
        ("fit in.csv -k 2 --certificate c", "needs a proof"),
        ("fit in.csv -k 2 --labels in.csv", "it is the input"),
        ("fit in.csv -k 2 --report ./in.csv", "it is the input"),
        ("fit in.csv -k 2 --labels o.csv --model o.csv", "two outputs"),
        ("fit in.csv -k 2 --labels o.csv --model no/m.json", "folder does not exist"),
        ("fit in.csv -k 2 --model .", "is a folder"),
        ("fit in.csv -k 2 --labels o.xls", ".csv, .xlsx or .geojson"),
        ("assign in.csv in.csv --labels o.csv", "not a saved model"),
        ("assign in.csv other.csv --labels in.csv", "it is the input"),
        ("verify absent", "cannot be read"),
        ("app absent.csv", "cannot be read"),
        ("app --port 99999", "65535"),
        ("cluster", "invalid choice"),
        ("fit in.csv -k", "-k: expected one"),
        ("fit", "required: FILE"),
    ],
)
def test_bad_input_exits_2_with_one_line_and_changes_nothing(run, folder, line, cause):
    status, out, err = run(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [("in.csv", GAPPY)]


@posix
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_to_the_input_is_the_input(run, link):
    link("in.csv", "other.csv")
    assert "it is the input" in run("fit in.csv -k 2 --labels other.csv")[2]


@pytest.mark.parametrize(("fault", "status"), [(OSError(28, "No space left on device"), 2), (KeyboardInterrupt(), 130)])
def test_a_write_that_fails_midway_leaves_the_old_file_and_no_new_one(run, folder, monkeypatch, fault, status):
    def half(self):
        yield b"x,y"
        raise fault

    Path("out.csv").write_text("old")
    monkeypatch.setattr(labelled_rows.LabelledRows, "csv", half)
    assert run("fit in.csv -k 2 --model m.json --labels out.csv")[0] == status
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"in.csv": GAPPY, "out.csv": "old"}


def test_no_file_is_replaced_until_all_are_whole():
    with pytest.raises(InputError, match=r"absent.*cannot be written"):
        write_all({Path("in.csv"): [b"new"], Path("absent/second"): [b""]})
    assert Path("in.csv").read_text() == GAPPY


@posix
def test_a_replaced_file_keeps_its_mode_and_a_pipe_is_written_through(run):
    Path("private.json").touch(0o600)
    os.mkfifo("pipe")
    got = []
    reader = threading.Thread(target=lambda: got.append(Path("pipe").read_text()), daemon=True)
    reader.start()
    assert run("fit in.csv -k 2 --model private.json --labels pipe")[0] == 0
    reader.join(30)
    assert (got[0].count("\n"), Path("pipe").is_fifo()) == (6, True)
    assert Path("private.json").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("line", "given"),
    [
        ("", (None, "127.0.0.1", None, True, None, [], None)),
        ("--keep-work --no-browser", (None, "127.0.0.1", None, False, True, [], None)),
        ("app in.csv --port 9000 --host ::1 --no-keep-work", (Path("in.csv"), "::1", 9000, True, False, [], None)),
        ("--public-host a --public-host b --max-memory 2", (None, "127.0.0.1", None, True, None, ["a", "b"], 2)),
    ],
)
def test_app_is_the_default_and_listens_on_loopback(run, monkeypatch, line, given):
    calls = []
    monkeypatch.setattr("explorer_core.ui.launch.launch", lambda *args: calls.append(args) or 0)
    assert (run(line)[0], calls) == (0, [given])


@posix
def test_long_work_shows_progress_and_stops_cleanly_on_ctrl_c(folder):
    np.savetxt("in.csv", np.random.default_rng(0).normal(size=(400, 12)))
    script = (
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from explorer_core.cli import main; from explorer_core.runtime import progress\n"
        "progress.LOG_EVERY = 0.05; sys.exit(main())"
    )
    with python("-c", script, "fit", "in.csv", "-k", "9", "--prove", "600", "--labels", "out.csv") as child:
        assert any(line.startswith("Proving") for line in child.stderr)
        child.send_signal(signal.SIGINT)
        err, out = child.stderr.read(), child.stdout.read()
    assert (child.returncode, out, err.splitlines()[-1]) == (130, "", "Stopped.")
    assert "Traceback" not in err
    assert [path.name for path in folder.iterdir()] == ["in.csv"]


@posix
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_the_app_stops_without_a_traceback(stop):
    script = (
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from explorer_core.cli import main; sys.exit(main())"
    )
    command = [sys.executable, "-c", script, "app", "--no-browser", "--port"]
    with Path("errors").open("w") as errors, serve(command, stderr=errors) as (_, pid):
        server = psutil.Process(pid)
        server.send_signal(stop)
        assert server.wait(120) == 128 + stop
    said = Path("errors").read_text()
    assert said.endswith("Stopped.\n")
    assert "Traceback" not in said


@posix
def test_sigterm_leaves_no_worker_and_no_half_file(folder):
    script = """
import os, sys, time
from explorer_core.cli import main
from explorer_core.data.invented_tickets import tickets
from explorer_core.export.labelled_rows import LabelledRows
from explorer_core.runtime import pools

def stall(self):
    yield b"x,y"
    with pools.local_processes() as workers:
        workers.submit(time.sleep, 600)
        print("writing", flush=True)
        time.sleep(600)

LabelledRows.csv = stall
sys.exit(main())
"""
    with python("-c", script, "fit", "in.csv", "-k", "2", "--labels", "out.csv") as child:
        assert child.stdout.readline() == "writing\n"
        workers = psutil.Process(child.pid).children(recursive=True)
        assert workers
        assert len(list(folder.glob(".*.part"))) == 1
        child.terminate()
        err = child.stderr.read()  # ends only when the workers, which share it, have gone too
    assert (child.returncode, err.splitlines()[-1]) == (143, "Stopped.")
    assert [path.name for path in folder.iterdir()] == ["in.csv"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("line", ["fit in.csv -k 2", "--help"])
def test_a_full_or_closed_standard_output_is_a_sentence(run, monkeypatch, line):
    with Path("/dev/full").open("w") as full:
        monkeypatch.setattr(sys, "stdout", full)
        assert run(line) == (2, "", "Standard output cannot be written: No space left on device.\n")
    monkeypatch.setattr(sys, "stdout", None)
    status, _, err = run(line)
    assert (status, err.splitlines()[-1]) == (2, "Standard output cannot be written: it is closed.")


def test_a_dash_reads_standard_input(run, monkeypatch):
    for line in ("fit - -k 2 --model m.json --labels fitted.csv", "assign m.json - --labels assigned.csv"):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(GAPPY.encode())))
        assert "4 of 5 rows of “stdin”" in run(line)[1]
    assert Path("assigned.csv").read_text() == Path("fitted.csv").read_text()
    Path("-").write_text("x\n1\n2")
    assert "2 of 2 rows" in run("fit ./- -k 1")[1]


def test_a_terminal_is_shown_the_progress(run, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    status, out, err = run("fit in.csv -k 2 --json")
    assert (status, json.loads(out)["k"]) == (0, 2)
    assert "Writing the results" in err


def test_python_dash_m_under_an_ascii_locale():
    Path("in.csv").write_text("Größe\n1\n2", encoding="utf-8")
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    child = python("-m", "explorer_core", "fit", "in.csv", "-k", "1", **locale)
    out, err = child.communicate()
    assert (child.returncode, "Cost: 0.5" in out) == (0, True), err


def test_k_auto_takes_the_advice(fit, run):
    X = np.random.default_rng(0).normal(size=(60, 2)) + np.repeat([[0, 0], [12, 0], [0, 12]], 20, axis=0)
    facts = fit("x,y\n" + "\n".join(f"{x},{y}" for x, y in X), "-k auto")
    assert (facts["k"], facts["clear_groups"]) == (3, True)
    assert "Work with 3 groups" in run("fit in.csv -k auto")[1]
    assert fit(GAPPY, "-k auto")["clear_groups"] is False


def test_rules_are_written_as_sql_with_their_accuracy(fit):
    facts = fit("x,unused\n0,1\n1,\n10,5\n11,7\n", "-k 2 --columns x --rules out.sql")
    assert facts["means"] == [{"x": 0.5, "unused": 1}, {"x": 10.5, "unused": 6}]
    assert facts["rules_accuracy"] == 1
    query = f"SELECT {Path('out.sql').read_text()} FROM (SELECT 1 AS x UNION ALL SELECT 10)"
    assert sqlite3.connect(":memory:").execute(query).fetchall() == [(1,), (2,)]
