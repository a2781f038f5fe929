"""What differs on Windows: files that Office has locked, and the quoting of cmd.exe."""

import os

import pytest

from explorer_core.api.snippet import command_line, shell_line
from explorer_core.cli import main
from explorer_core.spec import Spec
from tests.data.files import prepared


def test_an_output_that_is_open_in_office_is_refused_before_the_table_is_read(tmp_path, monkeypatch, capsys):
    locked = tmp_path / "rows.xlsx"
    locked.write_bytes(b"open in Excel")
    real_open = os.open

    def sharing_violation(path, flags, *more, **options):
        if path == locked and flags & (os.O_WRONLY | os.O_RDWR):
            raise PermissionError(13, "Permission denied")
        return real_open(path, flags, *more, **options)

    monkeypatch.setattr(os, "open", sharing_violation)
    assert main(["fit", str(tmp_path / "not read.csv"), "-k", "2", "--labels", str(locked)]) == 2
    assert "it is open in another program" in capsys.readouterr().err
    assert locked.read_bytes() == b"open in Excel"


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        ("age,income", "age,income"),
        ("my file's.csv", '"my file\'s.csv"'),
        ("R&D (k$)", '"R&D (k$)"'),
        ('"a, b",c|d', '"""a, b"",c|d"'),
        ("%PATH% share", '^%PATH^%" share"'),
        ("a b\\", '"a b\\\\"'),
        ("", '""'),
    ],
)
def test_words_are_quoted_for_cmd(word, quoted):
    assert shell_line([word], windows=True) == quoted


def test_the_command_line_has_no_single_quotes_on_windows():
    data = prepared("net pay,age\n1.5,2\n3,4")
    line = command_line(data, Spec().changed(k=1), "my file.csv", windows=True)
    assert line.startswith('cluster-explorer fit "my file.csv" -k 1 --columns "net pay,age" ')
