"""The `fit` command: read, prepare, solve, perhaps prove, and write."""

import argparse
import json
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from explorer_core import phrases
from explorer_core.analysis.describe.profiles import profiles_of
from explorer_core.analysis.describe.rules import rules_of
from explorer_core.analysis.describe.sql_rules import rules_sql
from explorer_core.cli import placing, summary
from explorer_core.cli.arguments import reading
from explorer_core.cli.assign import label_pieces, wants_excel
from explorer_core.cli.preparing import prepared
from explorer_core.cli.streams import Say, progress, show, table_bytes, tell
from explorer_core.data.dataset import Dataset
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.errors import InputError
from explorer_core.export.labelled_rows import LabelledRows, check_fits_excel
from explorer_core.export.output_files import check_outputs, write_all
from explorer_core.export.saved_model import model_json, model_notes
from explorer_core.export.site_files import assignments_geojson, check_has_map, sites_csv, sites_geojson
from explorer_core.problem.clustering import Clustering
from explorer_core.readers.file import Blob, File
from explorer_core.runtime.resumable import last
from explorer_core.solvers.fit import fitting
from explorer_core.workspace.problem_builder import problem_of, table_of
from explorer_core.workspace.project import check_spec, write_project
from explorer_core.workspace.spec import FILE, SearchOptions, Source, Spec
from explorer_core.workspace.stored_runs import Run
from explorer_core.workspace.workspace import ViewOptions, Workspace

if TYPE_CHECKING:
    from explorer_core.analysis.choose_k.advice import Advice
    from explorer_core.proofs.proof import Proof

_GEOJSON = ".geojson"
_OUTPUTS = ("labels", "sites", "model", "report", "certificate", "project", "rules", "slides")


def fit(options: argparse.Namespace) -> int:
    """Returns the exit status."""
    _check_options(options)
    labels_in_table = bool(options.labels) and not _is_geojson(options.labels)
    excel = labels_in_table and wants_excel(options.labels)
    with progress() as say:
        say("Reading the table")
        source = Source(FILE, file=File(options.file.name, Blob(table_bytes(options.file)), reading(options)))
        table = table_of(source)
        if excel:
            check_fits_excel(table)
        dataset = prepared(table, options)
        places = PlaceDisplay(dataset, placing.unit(options))
        if _is_geojson(options.labels) or _is_geojson(options.sites):
            check_has_map(places)
        advice = _advised(dataset, options, say) if options.k is None else None
        problem = placing.problem_settings(dataset, advice.k if advice else options.k, options)
        spec = Spec(source, dataset.preparation, problem, SearchOptions(seed=options.seed))
        if options.project:
            check_spec(spec)
        result = searched = _solved(dataset, spec, say)
        proof = None if options.prove is None else _proven(result, options, say)
        result = proof.result if proof else result
        say("Writing the results")
        files = _files(places, result, proof, options, excel)
        rules = rules_of(profiles_of(dataset, result)) if options.rules else None
        if rules:
            files[options.rules] = [rules_sql(rules, options.dialect or "ansi").encode(errors="replace")]
        if options.report or options.slides:
            from explorer_core.cli import meeting

            files |= meeting.files(places, result, proof, rules, options, say)
        if options.project:
            taken = None if result is searched else Run.of(spec, result)
            work = Workspace(spec, ViewOptions(unit=places.asked_unit), title=options.title, notes=options.notes)
            files[options.project] = [write_project(work.adopting(taken))]
        write_all(files)
    notes = summary.notes(dataset, result)
    if options.model:
        notes += model_notes(dataset, result)
    if labels_in_table and not excel:
        notes += LabelledRows.of(dataset, result).csv_notes
    if rules:
        notes += [rules.sentence, *rules.notes]
    if options.json:
        show(json.dumps(summary.facts(dataset, result, proof, notes, advice, rules)))
    else:
        show(summary.text(places, result, proof, notes, _outputs(options), advice))
    if proof and proof.failed:
        tell(proof.verdict)
        return 1
    return 0


def _outputs(options: argparse.Namespace) -> list[Path]:
    return [path for name in _OUTPUTS if (path := getattr(options, name))]


def _check_options(options: argparse.Namespace) -> None:
    """All that can be refused before the table is read."""
    for name in ("certificate", "scheduler"):
        if getattr(options, name) is not None and options.prove is None:
            raise InputError(f"--{name} needs a proof: add --prove SECONDS.")
    if options.dialect and not options.rules:
        raise InputError("--dialect says how to write the rules: add --rules OUT.sql.")
    placing.check_options(options)
    check_outputs(_outputs(options), [options.file, *placing.second_tables(options)])
    if options.sites and options.sites.suffix.lower() not in (".csv", ".txt", "", _GEOJSON):
        raise InputError(f"Sites are written as .csv or {_GEOJSON}, not as {phrases.quoted(options.sites.suffix)}.")
    if options.slides and options.slides.suffix.lower() != ".pptx":
        raise InputError("Slides are written as PowerPoint: end the file's name in .pptx.")


def _advised(dataset: Dataset, options: argparse.Namespace, say: Say) -> "Advice":
    from explorer_core.analysis.choose_k.k_scan import choose_k

    say("Choosing k")
    return choose_k(dataset.X, options.objective, dataset.distance, dataset.weights)


def _solved(dataset: Dataset, spec: Spec, say: Say) -> Clustering:
    doing = f"Clustering {phrases.count(len(dataset.X), 'row')}"
    steps = fitting(problem_of(dataset, spec.problem), spec.search.seed)
    with closing(steps):
        while True:
            try:
                say(f"{doing}: the lowest cost so far is {phrases.number(next(steps).cost)}")
            except StopIteration as end:
                return end.value


def _proven(result: Clustering, options: argparse.Namespace, say: Say) -> "Proof":
    """A proof about the cheapest clustering known at its end."""
    from explorer_core.proofs.prover import proving_for

    def said(proof: "Proof") -> "Proof":
        say(f"Proving: the gap is at most {phrases.gap(proof.gap)}")
        return proof

    with closing(proving_for(result, options.prove, scheduler=options.scheduler)) as proofs:
        proof = last(map(said, proofs))
    if not proof.improved:
        return proof
    note = f"The proof found this clustering, which is cheaper than the search's {phrases.number(result.cost, 8)}."
    best = replace(proof.best, notes=(*proof.best.notes, note))
    return replace(proof, result=best, best=best)


def _is_geojson(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() == _GEOJSON


def _files(
    places: PlaceDisplay, result: Clustering, proof: "Proof | None", options: argparse.Namespace, excel: bool
) -> dict[Path, Iterable[bytes]]:
    dataset = places.dataset
    files: dict[Path, Iterable[bytes]] = {}
    if _is_geojson(options.labels):
        files[options.labels] = assignments_geojson(places, result)
    elif options.labels:
        files[options.labels] = label_pieces(LabelledRows.of(dataset, result, unit=places.unit), excel)
    if _is_geojson(options.sites):
        files[options.sites] = sites_geojson(places, result)
    elif options.sites:
        files[options.sites] = [sites_csv(places, result)]
    if options.model:
        files[options.model] = [model_json(dataset, result)]
    if options.certificate and proof:
        files[options.certificate] = [proof.certificate()]
    return files
