"""A Result in brief: an object for scripts, a few lines for people, and a table for notebooks."""

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.coverage_wording import CoverageWording, only_covered
from explorer_core.analysis.describe.outlier_rows import OutlierRows
from explorer_core.analysis.describe.profile_lines import is_year
from explorer_core.analysis.describe.profiles import numeric_means
from explorer_core.analysis.describe.trip_lengths import longest_trips, mean_trip, mean_trips
from explorer_core.analysis.describe.wording import depot_wording_of, wording_of
from explorer_core.api.snippet import options_for
from explorer_core.arrays import Array
from explorer_core.data.dataset import Dataset
from explorer_core.data.missing_codes import codes_by_column
from explorer_core.data.partial_rows import with_placed
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.phrases import listed, quoted
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.coverage import covered_share
from explorer_core.problem.size_limits import SizeLimits

if TYPE_CHECKING:
    from explorer_core.api.result import Result
    from explorer_core.proofs.proof import Proof

_SHOWN = 6  # columns of the sites
_SHOWN_IN_NOTEBOOK = 24


def notes(dataset: Dataset, result: Clustering) -> list[str]:
    """Return the notes of the data and of the search, with the options that would carry out each remedy."""
    oddities = [
        f"{odd.note[:-1]}, with {options_for(odd.changes)}." if odd.remedy else f"{odd.note} See --outliers."
        for odd in dataset.oddities.values()
        if odd.remedy or not result.problem.outliers
    ]
    origin = dataset.table.origin
    remedies = []
    if origin and origin.ambiguous and origin.asked.decimal is None:
        other = "comma" if origin.used.decimal == "." else "point"
        remedies.append(f"Some numbers read two ways. For the other way, add --decimal {other}.")
    if codes_by_column(dataset.preparation, dataset.table) != tuple(dict.fromkeys(dataset.preparation.column_codes)):
        remedies.append("To take the codes for “missing” as numbers, add --keep-codes.")
    return [*dataset.table.notes, *dataset.notes, *remedies, *oddities, *result.notes]


def facts(solved: "Result", notes: Sequence[str]) -> dict[str, Any]:
    """Return what `fit --json` prints."""
    dataset, places, result, proof = solved.dataset, solved.display, solved.clustering, solved.proof
    standing = places.costs.standing_cost
    return {
        "kind": solved.kind,
        "rows_read": solved.labelled_rows.table.n_rows,
        "rows_used": dataset.n_used,
        "columns": dataset.names,
        "scale": dataset.scale,
        "distance": dataset.distance,
        "objective": result.objective,
        "on_rows": result.on_rows,
        "k": result.k,
        "cost": solved.cost,
        **_money(solved),
        **({} if result.problem.radius is None else {"covered": covered_share(result.problem, result.cost)}),
        "names": solved.names,
        "sizes": solved.sizes,
        "outliers": len(result.outlier_rows),
        "loads": with_placed(dataset, result)[1].loads.tolist(),
        "sites": dataset.sites_in_units(result).tolist(),
        **({"site_names": places.site_names(result)} if places.names_sites else {}),
        "means": numeric_means(dataset, result),
        "lower_bound": proof.lower_bound + standing if proof else None,
        "gap": proof.gap * (result.cost / solved.cost if standing else 1) if proof else None,
        "stop_reason": proof.stop_reason if proof else None,
        "notes": notes,
        **({"clear_groups": solved.advice.clear} if solved.advice and solved.advice.clear is not None else {}),
    }


def _money(solved: "Result") -> dict[str, Any]:
    """Return the facts about a plan's costs, if any were given, and about closing, if that was allowed."""
    costs, result = solved.display.costs, solved.clustering
    found: dict[str, Any] = {}
    if costs.options.has_costs:
        found["costs"] = {name.lower(): amount for name, amount in costs.bill(result).parts.items()}
    if costs.options.closable:
        closed = costs.closed_sites(result)
        found |= {"status": costs.statuses(result), "closed": closed.names if closed else ()}
    return found


def html(solved: "Result") -> str:
    """Return the headline, the profiles and the notes as HTML, in which the user's text stays text."""
    headline = wording_of(solved.display).headline(solved.clustering)
    table = solved.profiles().to_html(max_cols=_SHOWN_IN_NOTEBOOK, float_format=lambda x: phrases.number(x, 4))
    items = "".join(f"<li>{escape(note)}</li>" for note in solved.notes)
    return f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(headline)}</b></p>{table}<ul>{items}</ul></div>'


def text(solved: "Result", notes: Sequence[str]) -> str:
    """Return the summary that `fit` and `print` show."""
    dataset, places, result = solved.dataset, solved.display, solved.clustering
    proof, advice = solved.proof, solved.advice
    rows = f"{dataset.n_used:,} of {dataset.words.row.count(dataset.table.n_rows)}"
    lines = [
        f"{result.problem.title}, k = {result.k}, on {rows} of {quoted(dataset.table.name)}",
        *([left_out] if (left_out := wording_of(places).left_out) else []),
        *([_set_aside(outliers)] if (outliers := OutlierRows.of(dataset, result)) else []),
        *([advice.headline, dataset.words.reworded(advice.finding)] if advice else []),
        *_measures(places, result),
        *_verdict(places, proof),
        "",
        *_sites(places, result),
    ]
    if notes:
        lines += ["", *(f"- {note}" for note in notes)]
    return "\n".join(lines)


def _set_aside(outliers: OutlierRows) -> str:
    farthest = [phrases.label(name, 32) for name in outliers.data.row_names(outliers.points[:3])]
    return f"{outliers.sentence} Farthest: {phrases.joined(farthest)}."


def _verdict(places: PlaceDisplay, proof: "Proof | None") -> list[str]:
    if proof and places.options.minimises_money:
        return [wording_of(places).verdict(proof), wording_of(places).caveat]
    return [proof.verdict, proof.caveat] if proof else []


def _measures(places: PlaceDisplay, result: Clustering) -> list[str]:
    if result.problem.radius is not None:
        wording = CoverageWording(places)
        return [wording.headline(result).removesuffix(wording.left_out).strip(), wording.reach(result)]
    dataset = places.dataset
    meaning = result.problem.objective.meaning
    weighted = f", weighted by {quoted(places.weight_name)}" if places.weight_name else ""
    if result.problem.objective.combine == "sum":
        meaning += weighted
    if unit := result.problem.metric.unit:
        meaning += f"; distances in {unit}"
    lines = [f"Columns: {listed(dataset.names, 12)}"] if result.problem.metric.has_coordinates else []
    if dataset.kind.picture == "places":
        longest = places.length(longest_trips(result).max())
        lines.append(f"To the site: {places.length(mean_trip(result))} on average{weighted}; {longest} at most")
    elif dataset.kind.clusters_columns:
        lines.append(f"Scaling: {dataset.scale}")
    else:
        lines = [dataset.kind.summary(dataset)]
    if space := dataset.metric.caution:
        lines.append(space)
    if limits := result.problem.limits:
        lines.append(f"Loads: {_limits(limits)}, in {quoted(places.load_name) if places.load_name else 'rows'}")
    if closed := places.costs.closed_sites(result):
        lines.append(f"Closed: {listed(closed.names, 20)}")
    if places.options.has_costs:
        lines.append(depot_wording_of(places).bill(result))
    if places.options.minimises_money:
        return lines
    return [*lines, f"Cost: {phrases.number(result.cost, 6)} ({meaning})"]


def _limits(limits: SizeLimits) -> str:
    parts = [f"at least {phrases.number(limits.least)}"] if limits.least else []
    if isinstance(limits.most, np.ndarray):
        parts.append("at most each site's capacity")
    elif np.isfinite(limits.most):
        parts.append(f"at most {phrases.number(limits.most)}")
    return phrases.joined(parts) or "any"


def _as_column(sites: Array, values: Array) -> list[str]:
    """Write the sites' numbers in a column with these values: years as years, and counts to three digits."""
    if is_year(values):
        return [f"{site:.0f}" for site in sites]
    is_whole = (values == np.rint(values)).all()
    return [phrases.number(round(site, 2), 3) if is_whole else phrases.number(site) for site in sites]


def _sites(places: PlaceDisplay, result: Clustering) -> list[str]:
    dataset = places.dataset
    k = result.k

    def numbers(title: str, values: Array) -> list[str]:
        return [title, *map(phrases.number, values)]

    columns = [["cluster", *map(str, range(1, k + 1))]]
    if places.names_sites:
        marks = [
            {"existing": " (exists)", "kept": " (kept)"}.get(status, "") for status in places.costs.statuses(result)
        ]
        names = [phrases.label(name, 32) for name in places.site_names(result)]
        columns.append(["site", *map(str.__add__, names, marks)])
    everyone = with_placed(dataset, result)[1]
    columns.append(["size", *(f"{size:,}" for size in everyone.sizes)])
    if places.load_name:
        columns.append(numbers("load", everyone.loads))
    if result.problem.radius is not None:
        result = only_covered(result)  # the distances that follow are theirs
        columns.append(numbers("covered", result.loads))
    if dataset.has_capacities:
        columns.append([cell.replace("inf", "any") for cell in numbers("capacity", result.capacities)])
    if dataset.kind.picture == "places":
        columns.append(numbers(f"mean {places.unit}".strip(), mean_trips(result) * places.per_distance))
        columns.append(numbers(f"longest {places.unit}".strip(), longest_trips(result) * places.per_distance))
    if dataset.preparation.text:  # a vector's single numbers tell nobody anything
        columns.append(["topic", *wording_of(places).default_names(result)])
    elif result.problem.metric.has_coordinates:
        for j, values in enumerate(dataset.sites_in_units(result).T[:_SHOWN]):
            is_noise = np.abs(values) < 1e-12 * np.abs(values).max()  # from scaling a 0 and scaling it back
            written = _as_column(np.where(is_noise, 0, values), dataset.values[:, j])
            columns.append([phrases.label(dataset.titles[j], 24), *written])
    if len(dataset.names) > _SHOWN and not dataset.preparation.text:
        columns.append(["…"] * (k + 1))
    padded = [[cell.rjust(max(map(len, column))) for cell in column] for column in columns]
    return ["  ".join(row) for row in zip(*padded, strict=True)]
