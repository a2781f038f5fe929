"""The `assign` command: label new rows with a model, and say what has changed."""

import argparse
import json
from pathlib import Path
from typing import Any

from explorer_core.api import exports
from explorer_core.api.comparison import OUTPUTS
from explorer_core.api.model import FOR_NEW_ROWS, read_model
from explorer_core.api.result import STORY_SECONDS
from explorer_core.cli.streams import show, table_file, tell
from explorer_core.errors import InputError
from explorer_core.export.output_files import check_outputs, write_all
from explorer_core.runtime.progress import reporting

_REDO_ENDINGS = (".json", ".cluster")


def assign(flags: argparse.Namespace) -> int:
    """Label a table's rows, compare them with the earlier ones, and write the outputs. Return the exit status."""
    outputs: dict[str, Path] = {name: path for name in OUTPUTS if (path := getattr(flags, name))}
    _check_flags(flags, outputs)
    template = flags.template and exports.template_for("slides", flags.slides, flags.template)
    options = {name: text for name, text in vars(flags).items() if name in FOR_NEW_ROWS}
    with reporting(True, tell) as say:
        say("Reading the table")
        saved = read_model(flags.model, flags.text_model)
        file = table_file(flags.file)
        comparison = saved.comparison(file, flags.distances, options, flags.previous, flags.id, flags.anyway, True)
        verdict, seconds = None, STORY_SECONDS if flags.prove is None else flags.prove
        if flags.prove is not None or flags.report or flags.slides or flags.redo:
            say("Comparing the earlier sites with the best")
            verdict = comparison.verdict_part(seconds)
        say("Writing the results")
        files = {path: comparison.pieces(name, path.suffix, verdict, template) for name, path in outputs.items()}
        if flags.redo:
            files[flags.redo] = exports.pieces(comparison.redo(), exports.export_named(flags.redo), flags.redo.suffix)
        write_all(files)
    is_csv = flags.labels.suffix.lower() in exports.CSV_ENDINGS
    notes = comparison.change.assigned.labelled.csv_notes if is_csv else ()
    if not flags.json:
        show(comparison.text(verdict, notes))
        return 0
    facts: dict[str, Any] = comparison.facts() | {"notes": [*comparison.notes, *notes]}
    if verdict:
        facts["keep_or_redo"] = {"verdict": " ".join([verdict.lead, *verdict.points])}
    if refit := comparison.refits.get(seconds):
        cost = refit.kept.cost if refit.kept.cost < float("inf") else None
        figures = {"cost": cost, "best_cost": refit.best.cost, "lower_bound": refit.lower_bound}
        facts["keep_or_redo"] |= figures | {"moved": refit.moved_share}
    show(json.dumps(facts))
    return 0


def _check_flags(flags: argparse.Namespace, outputs: dict[str, Path]) -> None:
    """Refuse all that can be refused before the table is read."""
    inputs = [path for path in (flags.model, flags.file, flags.distances, flags.previous) if path]
    check_outputs([*outputs.values(), *filter(None, [flags.redo])], inputs)
    for name, path in outputs.items():
        exports.check_ending(name, path, OUTPUTS[name])
    if flags.template and not flags.slides:
        raise InputError("--template gives the slides their look: add --slides OUT.pptx.")
    if flags.id and not flags.previous and flags.model.suffix.lower() == ".json":
        raise InputError("--id matches the rows with earlier ones: add --previous LABELLED_FILE.")
    if flags.redo and flags.redo.suffix.lower() not in _REDO_ENDINGS:
        raise InputError("--redo writes a model, as .json, or a project, as .cluster.")
