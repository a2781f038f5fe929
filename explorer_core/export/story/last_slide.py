"""The last slide: the data, the method and the proof in plain words, and all of it about the result in use."""

from dataclasses import replace

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.choose_k.resampling import FEWEST_POINTS
from explorer_core.analysis.describe.description import Description
from explorer_core.analysis.describe.name_suggestions import is_embedding
from explorer_core.analysis.describe.topic_halves import SPLIT_BY_HAND
from explorer_core.analysis.describe.wording import wording_of
from explorer_core.analysis.silhouette import Separation, separation
from explorer_core.data.dataset import Dataset
from explorer_core.export.story import depot_parts
from explorer_core.export.story.findings import Findings
from explorer_core.export.story.parts import Cell, Part, TextTable

TITLE = "How this was worked out, and how far to trust it"
_NEXT_TO_NOTHING = 0.01  # a gap
_LONGEST_NAMED = 30  # characters of a column that is named as an example


def last_slide(findings: Findings) -> Part:
    segments, result = findings.segments, findings.result
    notes = " ".join(result.notes)
    facts = {"The data": Cell(_data(findings))}
    if segments:
        facts["The method"] = Cell(_grouping(findings, segments), notes)
        if result.k > 1 and segments.silhouettes:
            facts[f"The {findings.group.many}"] = Cell(
                _distinctness(findings, segments.silhouettes.mean), _count(findings)
            )
    else:
        facts["The method"] = Cell(f"{_placing(findings)} {depot_parts.conditions(findings)}", notes)
    facts["The proof"] = _proof(findings)
    return Part(TITLE, grids=[TextTable.of([], list(facts.items()), words=2)], in_report=False)


def _data(findings: Findings) -> str:
    data = findings.data
    sentence = f"{findings.row.count(data.n_used)} from {phrases.label(data.table.name)}."
    if left_out := len(data.left_out):
        sentence += f" Another {left_out:,} {'was' if left_out == 1 else 'were'} left out{_why_left_out(data)}."
    if (partial := data.n_used - len(data.rows)) > 0:
        sentence += f" The {partial:,} with gaps were placed afterwards, and the proof is about the others."
    if data.filled is not None and len(data.filled):
        sentence += f" Gaps were filled in for {len(data.filled):,} of them."
    return sentence


def _why_left_out(data: Dataset) -> str:
    """Complete "Another 24 were left out" with the reason or, if there are several, with a count of each."""
    table, rest = data.table, set(data.left_out.tolist())
    causes: dict[str, set[int]] = {
        "as totals or notes": set(table.aside),
        "by choice": set(data.preparation.leave_out),
        **{
            f"by the rule {phrases.quoted(rule)}": set(np.flatnonzero(fails).tolist())
            for rule, fails in data.failing.items()
        },
        "with nothing to compare": set(data.directionless),
    }
    counts = {}
    for cause, rows in causes.items():
        counts[cause], rest = len(rest & rows), rest - rows
    if not data.rows_are_routes:  # whose other lines only repeat a place
        blanks = table.blank[sorted(rest)]
        lacking = [name for name in data.features if name in table.columns and blanks[:, table.position(name)].any()]
        is_one = len(lacking) == 1 and blanks[:, table.position(lacking[0])].all()
        cause = f"no value for {phrases.quoted(data.words.title(lacking[0]))}" if is_one else "missing values"
        counts[f"for having {cause}"] = len(rest)
    found = {cause: n for cause, n in counts.items() if n}
    if list(found.values()) == [len(data.left_out)]:
        return f" {next(iter(found))}"
    return f": {phrases.joined([f'{n:,} {cause}' for cause, n in found.items()])}" if found else ""


def _grouping(findings: Findings, segments: Description) -> str:
    data, problem = findings.data, findings.result.problem
    titles = [data.words.title(column) for column in data.transform.columns]
    ranked = list(dict.fromkeys(line.title for line in segments.profiles.clustered))
    if segments.key_phrases:
        basis = "what they say"
    elif findings.display.story == "curves":
        basis = "their form over time" if data.metric.ignores_length else "their values over time"
    elif data.kind.name == "survey":
        basis = f"their answers to {phrases.count(len(titles), 'question')}"
    elif is_embedding(data) or not ranked or max(map(len, ranked[:3])) > _LONGEST_NAMED:
        basis = phrases.count(len(data.names if data.table.vectors else titles), "measure")
    else:
        basis = phrases.joined(list(map(phrases.quoted, ranked[:3])), len(titles))
    sentences = [f"{findings.row.titled.many} that are alike were put together ({problem.title}), going by {basis}."]
    if problem.limits is not None:
        sentences.append("The sizes keep to the limits that were set.")
    sentences += [segments.profiles.caution, segments.outcome.caution if segments.outcome else ""]
    return " ".join(filter(None, sentences))


def _placing(findings: Findings) -> str:
    problem, site = findings.result.problem, findings.display.site
    name = wording_of(findings.display).terms(problem).name
    return (
        f"The {site.many} were placed to make the {name} as {'low' if problem.radius is None else 'high'} as possible."
    )


def _distinctness(findings: Findings, silhouette: float) -> str:
    """Say how distinct the groups are. The silhouette, the test against noise and the rivals give one verdict."""
    rows, (like_noise, has_rival) = findings.row.many, findings.doubts
    if len(findings.result.labels) < FEWEST_POINTS:
        return f"There are too few {rows} to tell how distinct they are."
    found = separation(silhouette, like_noise, has_rival)
    advice = f", so some {rows} could as well be in another" * (found is Separation.BLENDED)
    rival = ""
    if findings.agreement and has_rival:
        moved = phrases.share(1 - (findings.agreement.rival_agreement or 0))
        rival = f" A split that places {moved} of {findings.whole} differently would fit about as well."
    return f"They {found.value.replace('rows', rows)}{advice}.{rival}"


def _count(findings: Findings) -> str:
    """Say whether the data itself suggests this many groups, if that has been worked out."""
    advice, k = findings.survey and findings.survey.advice, findings.result.k
    if not advice or advice.like_noise:
        return ""
    if advice.k == k:
        return f"Of the counts that were tried, the data best supports {k}."
    return f"The count of {k} is a choice of how much detail to show."


def _proof(findings: Findings) -> Cell:
    proof, wording = findings.proof, wording_of(findings.display)
    if proof is None:
        return Cell("It was stopped before it began, so nothing is proven.")
    proof = replace(proof, loose=(), estimate=None)  # the report has those
    if not findings.segments:
        return Cell(proof.verdict_in(depot_parts.proof_terms(findings)), wording.caveat)
    if proof.stop_reason == "no method":
        return Cell("Nothing is proven, as no method of proof applies here.")
    split = f"split into {findings.group.count(findings.result.k)}"
    terms = replace(
        wording.terms(proof.result.problem),
        scope=split,
        zero="It is proven that no {scope} fits better.",
        optimal="It is proven that no {scope} fits better, to within {gap}.",
        bounded="It is proven that no {scope} fits more than {gap} better.",
        unbounded="It is not proven how close this is to the best {scope}.",
        improved="A better {scope} was found. It is proven that none fits more than {gap} better than this one.",
        improved_unbounded="A better {scope} was found, and it is not proven how close either is to the best.",
    )
    if SPLIT_BY_HAND in findings.result.notes:  # the closest fit was given up on purpose, as the method's line says
        terms = replace(terms, improved=terms.bounded)
    scope = (
        f"A better fit means that the {findings.row.many} in each {findings.group.one} are more alike, by the same "
        "measure and under the same rules. It is not a share of right answers."
    )
    meaning = "More searching would gain next to nothing. " * (proof.gap <= _NEXT_TO_NOTHING and not proof.improved)
    return Cell(meaning + proof.verdict_in(terms), scope * proof.useful)
