"""The `fit` command: what `solve` does, with flags and files."""

import argparse
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from explorer_core.api import exports, summary
from explorer_core.api.option_parsing import KEYWORDS
from explorer_core.api.result import STORY_SECONDS, Result
from explorer_core.api.solve import search, set_up
from explorer_core.cli.streams import show, table_file, tell
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.errors import InputError
from explorer_core.export.output_files import check_outputs, write_all
from explorer_core.phrases import quoted
from explorer_core.runtime.progress import reporting
from explorer_core.spec import SecondTable
from explorer_core.workspace.project import check_spec
from explorer_core.workspace.workspace import TemplateFile


def fit(flags: argparse.Namespace) -> int:
    """Solve, perhaps prove, write the outputs and print a summary. Return the exit status."""
    options = {keyword: text for keyword, text in vars(flags).items() if keyword in KEYWORDS}
    outputs: dict[str, Path] = {name: path for name in exports.EXPORTS if (path := getattr(flags, name))}
    _check_flags(flags, options, outputs)
    with reporting(True, tell) as say:
        file = table_file(flags.file)
        work, dataset, advice = set_up(file, flags.k, options, say, True, flags.suggested, flags.seconds)
        for path in (outputs[name] for name in outputs if exports.EXPORTS[name].needs_ending):
            exports.check_data_fits(path, PlaceDisplay(dataset))
        if flags.project:
            check_spec(work.spec)
        result = Result.of(work, dataset, search(work, dataset, flags.seconds, say), advice=advice, progress=say)
        if flags.prove is not None:
            result = result.with_proof(result.prove(flags.prove, flags.scheduler))
        if flags.report or flags.slides:
            result = replace(result, findings=result.investigate(STORY_SECONDS if flags.prove is None else flags.prove))
        say("Writing the results")
        write_all({path: exports.pieces(result, name, path.suffix) for name, path in outputs.items()})
    notes = result.notes
    for name, path in outputs.items():
        notes += exports.EXPORTS[name].notes(result, path.suffix.lower())
    if flags.json:
        accuracy = {"rules_accuracy": result.description.rules.accuracy} if flags.rules else {}
        show(json.dumps(summary.facts(result, notes) | accuracy))
    else:
        written = ", ".join(quoted(str(path), 200) for path in outputs.values())
        show(summary.text(result, notes) + f"\n\nWrote {written}." * bool(outputs))
    if result.proof and result.proof.failed:
        tell(result.proof.verdict)
        return 1
    return 0


def _check_flags(flags: argparse.Namespace, options: dict[str, Any], outputs: dict[str, Path]) -> None:
    """Refuse all that can be refused before the table is read."""
    for name in ("certificate", "scheduler"):
        if getattr(flags, name) is not None and flags.prove is None:
            raise InputError(f"--{name} needs a proof: add --prove SECONDS.")
    if "dialect" in options and not flags.rules:
        raise InputError("--dialect says how to write the rules: add --rules OUT.sql.")
    if "template" in options and not (flags.slides or flags.project):
        raise InputError("--template gives the slides their look: add --slides OUT.pptx.")
    tables = [
        Path(text) for name, text in options.items() if isinstance(KEYWORDS[name].type, SecondTable | TemplateFile)
    ]
    check_outputs(list(outputs.values()), [flags.file, *tables])
    for name, path in outputs.items():
        exports.check_ending(name, path)
