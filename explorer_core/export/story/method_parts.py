"""The report's appendix: how the clusters were found and how far to trust them, for a reader who wants to check."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from explorer_core import phrases
from explorer_core.analysis import silhouette
from explorer_core.analysis.choose_k.k_scan import KScan
from explorer_core.analysis.describe.description import Description
from explorer_core.analysis.describe.profiles import MAX_COLUMNS
from explorer_core.analysis.describe.wording import wording_of
from explorer_core.arrays import Ints
from explorer_core.data.columns import label_column
from explorer_core.export.story import depot_parts
from explorer_core.export.story.findings import Findings
from explorer_core.export.story.parts import Cell, Part, TextTable
from explorer_core.figures.animation import animate
from explorer_core.figures.k_charts import MEANINGS, measure_charts
from explorer_core.figures.profile_charts import silhouette_plot
from explorer_core.figures.result_figure import in_units
from explorer_core.spec import SCALES

_MOST_LEFT_OUT = 20
_MOST_SITE_COLUMNS = 6
_LONGEST_ROW_NAME = 40


def method(findings: Findings) -> Part:
    result, segments, proof, agreement = findings.result, findings.segments, findings.proof, findings.agreement
    wording = wording_of(findings.display)
    what_was_done = wording.description(segments.profiles)[1] if segments else _how_placed(findings)
    facts = {"The method": Cell(what_was_done, " ".join(result.notes))}
    if space := findings.data.metric.caution:
        facts["The distance"] = Cell(space)
    if findings.survey and (advice := findings.survey.advice):
        facts["The choice of k"] = Cell(advice.about(result.k))
    if segments and segments.silhouettes:
        facts["The separation"] = Cell(wording.reworded(segments.silhouettes.sentence(*findings.doubts)))
    if agreement and result.k > 1:
        facts["Other answers"] = Cell(agreement.verdict, agreement.caveat if segments else "")
    facts["The proof"] = (
        Cell(wording.verdict(proof), wording.caveat) if proof else Cell("It was stopped before it began.")
    )
    cost = "The spread, or cost," if wording.says_spread else "The cost"
    notes = [f"{cost} is {result.problem.objective.meaning} from rows to their sites."] if segments else []
    if proof and proof.lower_bound:
        notes.append(f"Method of proof: {proof.method}.")
    return Part("Method and proof", grids=[TextTable.of([], list(facts.items()), words=2)], notes=notes)


def evidence(findings: Findings, segments: Description) -> Iterator[Part]:
    """Yield the appendix for a reader who wants to check the clusters."""
    data, result, silhouettes = findings.data, findings.result, segments.silhouettes
    if findings.survey and findings.survey.advice:
        yield _why_this_k(findings, segments, findings.survey)
    if silhouettes:
        # Numbers and not names: a file that is sent on should not carry a hidden list of everyone in the table.
        rows = [f"Row {row + 1}" for row in data.rows[silhouettes.positions]]
        yield Part(
            "How well the rows fit",
            data.words.reworded(silhouettes.sentence(*findings.doubts)),
            figures={"": silhouette_plot(silhouettes, result.labels, rows, findings.names, 290)},
            notes=[
                "Each cluster's rows, from the best fitting to the worst.",
                "A row below 0 is nearer, on average, to the rows of another cluster.",
            ],
        )
    yield _examples(findings, segments)
    if data.kind.clusters_columns and (result.objective != "means" or result.problem.is_discrete):
        sites = data.sites_in_units(result)[:, :_MOST_SITE_COLUMNS]
        header = ["", *map(phrases.label, data.titles[:_MOST_SITE_COLUMNS])]
        lines = [[findings.clusters[j], *(Cell(phrases.number(x)) for x in site)] for j, site in enumerate(sites)]
        yield Part("The sites", grids=[TextTable.of(header, lines)])
    if result.problem.uses_only("sample_weight", "outliers") and not result.problem.embedding:
        yield Part(
            "How the sites were found",
            figures={"": in_units(animate(result, findings.names, data.titles), data)},
            notes=["Each dot is a row, and each numbered disc a cluster's site: a row belongs to the nearest one."],
        )


def about_the_data(findings: Findings) -> Part:
    data = findings.data
    left_out = phrases.count(len(data.left_out), "was", "were") if len(data.left_out) else "none was"
    file = phrases.label(data.table.name)
    lead = f"{file} has {phrases.count(data.table.n_rows, 'row')}, of which {left_out} left out."
    notes = list(data.all_notes)
    grids = []
    if findings.segments and data.kind.clusters_columns:
        lead += f" The scaling is “{data.scale}”: {SCALES[data.scale]}."
        grids.append(_shares(data.ranked_shares))
        # The preparation explains the columns that it passed over itself, but not those that the user did.
        if data.preparation.columns and (unused := [name for name in data.table.columns if name not in data.shares]):
            notes.append(f"Not used: {phrases.listed(unused, 20)}.")
    if len(data.left_out):
        rows = [[str(row + 1), data.why_left_out(row)] for row in data.left_out[:_MOST_LEFT_OUT].tolist()]
        if more := len(data.left_out) - len(rows):
            rows.append([f"{more:,} more", "They have no cluster in the labelled rows."])
        grids.append(TextTable.of(["Row left out", "Why"], rows, words=2))
    return Part("The data and what was left out", lead, notes, grids=grids)


def _how_placed(findings: Findings) -> str:
    problem = findings.result.problem
    how = f"{findings.group.titled.many} were placed by {problem.title}, with trips measured {problem.metric.measured}."
    return f"{how} {depot_parts.conditions(findings)}"


def _why_this_k(findings: Findings, segments: Description, survey: KScan) -> Part:
    result, advice = findings.result, survey.advice
    assert advice is not None
    notes = []
    if survey.measured:
        survey = replace(survey, bounds={}).including(result, segments.silhouettes)
        survey = survey.proven(findings.proof) if findings.proof else survey
    else:
        survey = survey.advice_only
        notes.append("These silhouettes are those of the quick k-means runs on which the advice rests.")
    known = [name for name in survey.table[0] if any(line[name] for line in survey.table)]
    rows = [[line[name] for name in known] for line in survey.table]
    for k, row in zip(survey.ks, rows, strict=True):
        row[0] += " (in use)" if k == result.k else ""
    finding = "" if advice.clear and advice.k != result.k else advice.finding  # that is about the advised groups
    return Part(
        "Why this k",
        f"{advice.headline} {advice.reasons[advice.k]} {finding}".rstrip(),
        [advice.about(result.k)] if advice.k != result.k else [],
        figures={name: chart for name, chart in measure_charts(survey).items() if name in known},
        grids=[TextTable.of(known, [row for row in rows if any(row[1:])])] if len(known) > 1 else [],
        notes=[*(f"{name} {meaning}" for name, meaning in MEANINGS.items() if name in known), *notes, *survey.notes],
    )


def _examples(findings: Findings, segments: Description) -> Part:
    data, examples, silhouettes = findings.data, segments.examples, segments.silhouettes
    values = silhouettes.values_at(np.arange(len(data.rows))) if silhouettes and silhouettes.exact else None

    def named(positions: Ints, rivals: bool = False) -> str:
        lines = []
        for position, name in zip(positions, data.row_names(positions), strict=True):
            score = "" if values is None else f" ({silhouette.written(values[position])})"
            rival = f", next to {examples.rivals[position] + 1}" if rivals else ""
            lines.append(phrases.label(name, _LONGEST_ROW_NAME) + score + rival)
        return "\n".join(lines)

    rows: list[list[Cell | str]] = [
        [cell, named(typical), named(doubtful, rivals=True)]
        for cell, typical, doubtful in zip(findings.clusters, examples.typical, examples.doubtful, strict=True)
    ]
    label = data.preparation.text or label_column(data.table)
    notes = [
        "Typical rows are nearest their site, and doubtful ones nearest the border with another cluster.",
        f"Rows go by their {phrases.quoted(label)}." if label else "",
        "" if values is None else "In brackets is the row's silhouette.",
    ]
    grid = TextTable.of(["Cluster", "Most typical", "Most doubtful"], rows, words=3)
    return Part("Typical and doubtful rows", grids=[grid], notes=notes)


def _shares(shares: dict[str, float]) -> TextTable:
    rows = [[phrases.label(column), phrases.share(share)] for column, share in list(shares.items())[:MAX_COLUMNS]]
    if rest := list(shares.values())[MAX_COLUMNS:]:
        rows.append([phrases.count(len(rest), "other column"), phrases.share(sum(rest))])
    return TextTable.of(["Column used", "Share of the distance between rows"], rows)
