"""What `fit` prints: an object for scripts, or a few lines for people."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from explorer_core import phrases
from explorer_core.data.dataset import Dataset
from explorer_core.export.snippet import options_for
from explorer_core.phrases import listed, quoted
from explorer_core.problem.clustering import Clustering

if TYPE_CHECKING:
    from explorer_core.analysis.choose_k.advice import Advice
    from explorer_core.proofs.proof import Proof

_SHOWN = 6  # columns of the sites


def notes(dataset: Dataset, result: Clustering) -> list[str]:
    """The dataset's and the result's, with the options that would carry out each remedy."""
    oddities = [f"{odd.note[:-1]}, with {options_for(odd.changes)}." for odd in dataset.oddities.values()]
    return [*dataset.table.notes, *dataset.notes, *oddities, *result.notes]


def facts(
    dataset: Dataset, result: Clustering, proof: "Proof | None", notes: Sequence[str], advice: "Advice | None"
) -> dict[str, Any]:
    return {
        "rows_read": dataset.table.n_rows,
        "rows_used": len(dataset.rows),
        "columns": dataset.names,
        "scale": dataset.scale,
        "objective": result.objective,
        "on_rows": result.on_rows,
        "k": result.k,
        "cost": result.cost,
        "sizes": result.sizes.tolist(),
        "sites": dataset.sites_in_units(result).tolist(),
        "lower_bound": proof.lower_bound if proof else None,
        "gap": proof.gap if proof else None,
        "stop_reason": proof.stop_reason if proof else None,
        "notes": notes,
        **({"clear_groups": advice.clear} if advice else {}),
    }


def text(
    dataset: Dataset,
    result: Clustering,
    proof: "Proof | None",
    notes: Sequence[str],
    written: Sequence[Path],
    advice: "Advice | None",
) -> str:
    rows = f"{len(dataset.rows):,} of {phrases.count(dataset.table.n_rows, 'row')}"
    lines = [
        f"{result.problem.title}, k = {result.k}, on {rows} of {quoted(dataset.table.name)}",
        *([advice.headline, advice.finding] if advice else []),
        f"Columns: {listed(dataset.names, 12)}",
        f"Scaling: {dataset.scale}",
        f"Cost: {phrases.number(result.cost, 6)} ({result.problem.objective.meaning})",
        *([proof.verdict, proof.caveat] if proof else []),
        "",
        *_sites(dataset, result),
    ]
    if notes:
        lines += ["", *(f"- {note}" for note in notes)]
    if written:
        lines += ["", f"Wrote {', '.join(quoted(str(path), 200) for path in written)}."]
    return "\n".join(lines)


def _sites(dataset: Dataset, result: Clustering) -> list[str]:
    more = ["…"] if len(dataset.names) > _SHOWN else []
    rows = [["cluster", "size", *(quoted(name, 24)[1:-1] for name in dataset.names[:_SHOWN]), *more]]
    for j, site in enumerate(dataset.sites_in_units(result)):
        rows.append([str(j + 1), f"{result.sizes[j]:,}", *map(phrases.number, site[:_SHOWN]), *more])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True)) for row in rows]
