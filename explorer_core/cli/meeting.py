"""The report and the slides of `fit`."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from explorer_core.analysis.choose_k.k_scan import advised
from explorer_core.analysis.describe.rules import Rules
from explorer_core.analysis.uniqueness.agreement_prover import prove_agreement
from explorer_core.cli.streams import Say
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.export.story.findings import Findings, Segments
from explorer_core.export.story.outline import story_of
from explorer_core.problem.clustering import Clustering
from explorer_core.proofs.proof import Proof
from explorer_core.proofs.prover import prove

PROOF_SECONDS = 5  # without --prove


def files(
    places: PlaceDisplay,
    result: Clustering,
    proof: Proof | None,
    rules: Rules | None,
    options: argparse.Namespace,
    say: Say,
) -> dict[Path, Iterable[bytes]]:
    """The search for other answers gets the time that the proof has left over."""
    seconds = PROOF_SECONDS if options.prove is None else options.prove
    if proof is None:
        say("Proving")
        proof = prove(result, seconds)
    agreement = None
    if proof.stop_reason != "time up" and (left := min(seconds - proof.history[-1][0], PROOF_SECONDS)) > 0:
        say("Looking for other answers")
        agreement = prove_agreement(result, left)
    segments = survey = None
    if not places.names_sites:
        say("Describing the clusters")
        segments = Segments.of(places.dataset, result, rules)
        survey = advised(result.problem)
    story = story_of(Findings(places, result, segments, proof, agreement, survey), options.title, options.notes)
    say("Writing the results")
    written: dict[Path, Iterable[bytes]] = {}
    if options.report:
        from explorer_core.export.report import report_html

        written[options.report] = [report_html(story).encode(errors="replace")]
    if options.slides:
        from explorer_core.export.slides.deck import slides_pptx

        written[options.slides] = [slides_pptx(story)]
    return written
