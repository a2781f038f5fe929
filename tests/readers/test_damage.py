"""Damaged input gives a sound result or an InputError, never anything else."""

import json
import random
import warnings

import numpy as np
import pytest

from explorer_core import InputError, cluster
from explorer_core.data.prepare import prepare
from explorer_core.export.labelled_rows import LabelledRows
from explorer_core.export.model_labelling import assign
from explorer_core.export.saved_model import model_json, read_model
from explorer_core.spec import Preparation
from tests.data.files import parquet, prepared, read, rezipped, workbook

TEXTS = [
    'id,name,x,y\n001,"A, b",1.5,$2\n002,É,-3,$4\n003,C,,$5\n004,C,7,$9\nTotal,,5.5,$20\n',
    "Title\n\nx;y\ncm;kg\n0,5;1.200\n2,25;3\n\nSource: z\n",
    "1\t\t2\n3\t4\r\n5\t6",
    "name     x    y\nNew York 1    2\nRome     3.5  4\n",
    "h\n1,5\n2,5\n",
]
PIECES = [
    *',;\t| "\n\r\0.-(#%:e9é\x0b\u2028',
    "\n\n",
    '""',
    "1e999",
    "NA",
    "Total",
    "sep=",
    "---",
    "```",
    "１",
    "\ufeff",
]
SETTINGS = [{}] * 8 + [{"header": row} for row in range(4)] + [{"separator": s} for s in ("", " ", "\t", "1")]


def damaged(content, rng, pieces=PIECES):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(len(content) + 1)
        noise = rng.choice([b"", rng.randbytes(1), *(rng.choice(pieces).encode() for _ in range(4))])
        content[at : at + rng.choice([0, 1, 1, 4, 20, len(noise)])] = noise
    return bytes(content[: rng.randrange(len(content) + 1)] if rng.random() < 0.15 else content)


def outcome(work, *inputs):
    with warnings.catch_warnings(action="error"):
        try:
            return work(*inputs)
        except InputError as error:
            message = str(error)
    assert message.endswith(".")
    assert message.isprintable()
    return None


def read_and_export(content, settings, choices):
    data = prepare(read(content, **settings), choices)
    assert np.isfinite(data.X).all()
    assert all(note.isprintable() for note in data.all_notes)
    assert all(map(data.why_left_out, data.left_out))
    n = len(data.rows)
    assert b"".join(LabelledRows(data.table, data.rows, np.zeros(n, int), np.zeros(n), ("a",)).csv())
    return data


def fuzz_text(seed):
    rng = random.Random(seed)
    content = damaged(rng.choice(TEXTS).encode(rng.choice(["utf-8"] * 9 + ["utf-16"])), rng)
    return outcome(read_and_export, content, rng.choice(SETTINGS), Preparation(missing=rng.choice(["drop", "median"])))


def fuzz_parquet(seed):
    rng = random.Random(seed)
    columns = {"x": [1.5, 2, None, 4], "n": [1, 2, 3, 9], "g": ["a", "b", None, "a"]}
    content = bytearray(parquet(columns, compression=rng.choice(["none", "snappy"]), store_schema=rng.random() < 0.3))
    for _ in range(rng.choice([1, 1, 2])):
        content[rng.randrange(4, len(content))] = rng.randrange(256)
    return outcome(read_and_export, bytes(content), {}, Preparation())


def fuzz_workbook(seed):
    rng, book = random.Random(seed), workbook(A=[["x", "g"], [1.5, "a"], [2, "b"], [7, "a"]])
    part = rng.choice([None, "xl/workbook.xml", *["xl/worksheets/sheet1.xml"] * 3])
    content = rezipped(book, part, lambda xml: damaged(xml, rng)) if part else damaged(book, rng)
    return outcome(read_and_export, content, {}, Preparation())


@pytest.mark.parametrize(("fuzz", "tries"), [(fuzz_text, 400), (fuzz_parquet, 8), (fuzz_workbook, 14)])
def test_a_damaged_table(fuzz, tries):
    outcomes = [fuzz(seed) for seed in range(tries)]
    assert 0 < outcomes.count(None) < tries


def test_a_parquet_file_on_which_arrow_aborts():
    content = parquet({"x": [1.5, 2.5]}, store_schema=False)
    optional, required = b"\x25\x02\x18\x01x", b"\x25\x00\x18\x01x"  # the column's entry in the footer
    assert optional in content
    with pytest.raises(InputError, match="damaged"):
        read(content.replace(optional, required))


def test_one_damaged_cell_changes_no_other_row():
    rng = random.Random(0)
    rows = [[f"{rng.uniform(-50, 50):.2f}" for _ in range(3)] for _ in range(12)]
    for _ in range(120):
        spoilt, i, j = [list(row) for row in rows], rng.randrange(12), rng.randrange(3)
        spoilt[i][j] = damaged(rows[i][j].encode(), rng).decode(errors="ignore").translate({10: None, 13: None})
        table = outcome(read, "a,b,c\n" + "\n".join(map(",".join, spoilt)))
        if table is not None:
            assert table.n_rows == 12
            assert np.delete(table.values[:, :3], i, 0).tolist() == np.delete(np.array(rows, float), i, 0).tolist()


def test_a_damaged_model():
    data = prepared("x,y,g\n1,2,a\n3,,b\n5,9,a\n8,1,b", log=("x",), categories=("g",), missing="median")
    content = model_json(data, cluster(data.X, 2))
    odd = [None, True, -1, 0, 1e-320, 1e308, 10**400, float("nan"), "", "log", "\ud800", [], [[]], {}, {"a": 1}]

    def replaced(rng):
        saved = holder = json.loads(content)
        while True:
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (isinstance(holder[key], dict | list) and holder[key] and rng.random() < 0.8):
                holder[key] = rng.choice(odd)
                return json.dumps(saved).encode()
            holder = holder[key]

    def label(saved):
        labelled = assign(read_model(saved), data.table).labelled
        assert np.isfinite(labelled.distances).all()
        return b"".join(labelled.csv())

    rng = random.Random(0)
    outcomes = [outcome(label, replaced(rng) if i % 3 else damaged(content, rng)) for i in range(600)]
    assert 0 < outcomes.count(None) < 600
    assert outcome(label, b"[" * 100_000) is None
