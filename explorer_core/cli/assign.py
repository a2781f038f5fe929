"""The `assign` command, and the file of labels that it shares with `fit`."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from explorer_core.cli.arguments import reading
from explorer_core.cli.streams import progress, show, table_bytes
from explorer_core.data.loading import file_at
from explorer_core.errors import InputError
from explorer_core.export.labelled_rows import LabelledRows
from explorer_core.export.model_labelling import assign_file
from explorer_core.export.output_files import check_outputs, write_all
from explorer_core.export.saved_model import read_model
from explorer_core.phrases import quoted
from explorer_core.readers.read import file_bytes


def assign(options: argparse.Namespace) -> None:
    check_outputs([options.labels], [path for path in (options.model, options.file, options.distances) if path])
    excel = wants_excel(options.labels)
    with progress() as say:
        say("Reading the table")
        model = read_model(file_bytes(options.model))
        content = table_bytes(options.file)
        assigned = assign_file(model, content, options.file.name, reading(options), file_at(options.distances))
        say("Writing the labels")
        write_all({options.labels: label_pieces(assigned.labelled, excel)})
    csv_notes = () if excel else assigned.labelled.csv_notes
    show("\n- ".join([assigned.sentence, *([model.rule] if model.limits else []), *assigned.notes, *csv_notes]))


def wants_excel(path: Path) -> bool:
    if path.suffix.lower() not in (".csv", ".xlsx", ".txt", ""):
        raise InputError(f"Labels are written as .csv or .xlsx, not as {quoted(path.suffix)}.")
    return path.suffix.lower() == ".xlsx"


def label_pieces(labelled: LabelledRows, excel: bool) -> Iterable[bytes]:
    """Made only when asked for, so that a full disk is met inside `write_all`."""
    yield from [labelled.excel()] if excel else labelled.csv()
