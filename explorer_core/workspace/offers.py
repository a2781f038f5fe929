"""The offers: changes that are a matter of judgement. The app shows them, and `suggested` takes them all.

To add one, list a function in `_FINDERS`, or add a check to `data/oddities.py` if it is the remedy for a warning.
"""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from explorer_core import phrases
from explorer_core.data import preparation_edits
from explorer_core.data.dataset import Dataset
from explorer_core.data.kinds.distances import possible_set_ups
from explorer_core.data.kinds.set_up import SetUp
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.data.prepare import prepare
from explorer_core.errors import InputError
from explorer_core.phrases import quoted
from explorer_core.problem.clustering import Clustering
from explorer_core.runtime.resumable import Work, run_yielding
from explorer_core.solvers.fit import fitting
from explorer_core.spec import Preparation, ProblemOptions, Spec
from explorer_core.workspace.carry_over import carried_pins
from explorer_core.workspace.problem_builder import problem_of
from explorer_core.workspace.workspace import Workspace

_MOST_TAKEN = 20  # one remedy can bring the next to light, as with one extreme row after another
_ADDED_TO = ("log", "describe_only", "leave_out", "missing_codes", "column_codes")  # an offer keeps what these hold
_OPTIONAL = ("k", "objective")  # an offer is still worth taking without its change to these


@dataclass(frozen=True)
class Offer:
    """A `finding`, and the `changes` to the Spec's fields that a button with this `label` and `key` makes.

    One that is not `urgent` is taken once at most. An `alternative` is one of several for the user to choose from.
    """

    key: str
    finding: str
    label: str
    changes: dict[str, Any] = field(repr=False)
    urgent: bool = True
    alternative: bool = False


@dataclass(frozen=True)
class Taken:
    """The `work` and its `dataset` after these `offers`."""

    work: Workspace
    dataset: Dataset
    offers: tuple[Offer, ...] = ()

    @property
    def notes(self) -> list[str]:
        return [f"Took the suggestion “{offer.label}”, made for this reason: {offer.finding}" for offer in self.offers]


def set_up_offers(dataset: Dataset) -> list[Offer]:
    """Return the offers to measure the rows in another way: those of the first finder that has any."""
    return next(filter(None, (list(find(dataset)) for find in _FINDERS)), [])


def all_offers(dataset: Dataset) -> list[Offer]:
    """Return the offers that need no clustering, in the order in which to take them."""
    oddities = [(name, odd) for name, odd in dataset.oddities.items() if odd.remedy]
    remedies = [Offer(f"remedy_{name}", odd.doubt, odd.remedy, odd.changes, odd.urgent) for name, odd in oddities]
    return [*set_up_offers(dataset), *remedies]


def shape_offer(k: int) -> Offer:
    """Return the offer for a clustering that cuts through k connected groups."""
    finding = f"Straight borders cut through groups that hang together. By connection there are {k}."
    return Offer("use_shape", finding, "Cluster by connection", {"distance": "shape", "k": k})


def offering_outliers(display: PlaceDisplay, result: Clustering, seed: int = 0) -> Work[Offer | None]:
    """Return the offer to set some rows aside, if far ones hold or drag a site of this clustering."""
    from explorer_core.analysis.outlier_advice import advising_outliers  # slow to import

    if not (advice := (yield from advising_outliers(result, seed))):
        return None
    dataset, count, weights = display.dataset, len(advice.rows), result.problem.weights
    are_places = dataset.kind.picture == "places"
    row = dataset.words.row
    site = display.site if are_places else phrases.Noun.of("cluster" if advice.captured else "site")
    rows = f"{count:,} {'far' if are_places else 'extreme'} {row.one if count == 1 else row.many}"
    if display.weight_name:
        rows += f" ({phrases.share(weights[advice.rows].sum() / weights.sum())} of {quoted(display.weight_name)})"
    s, them = ("s", "it") if count == 1 else ("", "them")
    harm = f"take{s} up {site.count(advice.captured)}" if advice.captured else f"drag{s} the {site.many} away"
    gain = f"the others lie {phrases.share(1 - advice.after / advice.before)} nearer their sites"
    if are_places:
        before, after = (phrases.number(trip * display.per_distance, 3) for trip in (advice.before, advice.after))
        trip = "longest" if result.problem.objective.combine == "max" else "average"
        gain = f"the others' {trip} trip falls from {before} to {after} {display.unit}".rstrip()
    finding = f"{rows} {harm}. With {them} set aside, {gain}."
    return Offer("set_aside", finding, f"Set {row.count(count)} aside", {"outliers": advice.outliers})


def changes_of(offer: Offer, spec: Spec) -> dict[str, Any]:
    """Return those of an offer's changes that alter this Spec. An objective that the user chose stays."""
    now = vars(spec.preparation) | vars(spec.problem)
    kept = ("objective",) if spec.problem.objective != ProblemOptions.objective else ()
    return {name: value for name, value in offer.changes.items() if name not in kept and value != now.get(name)}


def taking_offers(work: Workspace, dataset: Dataset, given: Collection[str], keeps_k: bool = False) -> Work[Taken]:
    """Take each offer in turn, and those that come up on the way, unless it overrules the fields that are `given`.

    A clustering judges the last, of outliers or of shapes: with the work's k if that is given or it `keeps_k`,
    and else with the advised one.
    """
    from explorer_core.analysis.curved_groups import counting_cut_groups  # these are slow to import
    from explorer_core.workspace.auto_k import advising_k, has_sites_or_limits

    taken = Taken(work, dataset)
    while len(taken.offers) < _MOST_TAKEN:
        yield
        done = {offer.key for offer in taken.offers}
        offers = [offer for offer in all_offers(taken.dataset) if offer.urgent or offer.key not in done]
        if not (more := next(filter(None, (_after(taken, offer, given) for offer in offers)), None)):
            break
        taken = more
    spec, dataset = taken.work.spec, taken.dataset
    may_bend = "distance" not in given and dataset.metric.is_plain and not has_sites_or_limits(dataset, spec.problem)
    is_plan = spec.problem.limits_sizes or spec.problem.minimises_money or spec.problem.objective == "coverage"
    may_trim = "outliers" not in given and not (is_plan or dataset.has_capacities)
    if spec.problem.outliers or not (may_bend or may_trim):
        return taken
    if not ("k" in given or keeps_k):
        spec = spec.changed(k=(yield from advising_k(dataset, spec)).k)
    problem = problem_of(dataset, spec.changed(k=dataset.most_sites(spec.k)).problem)
    result = yield from run_yielding(None, fitting(problem, spec.search.seed, spec.search.init))
    if may_trim and (offer := (yield from offering_outliers(taken.work.display(dataset), result, spec.search.seed))):
        return Taken(taken.work.changed(**offer.changes), dataset, (*taken.offers, offer))
    k = (yield from counting_cut_groups(result)) if may_bend else None
    return (k and _after(taken, shape_offer(k), given)) or taken


def _after(taken: Taken, offer: Offer, given: Collection[str]) -> Taken | None:
    """Return the state after one more offer; None if it changes nothing, overrules the user, or is refused."""
    spec = taken.work.spec
    changes = changes_of(offer, spec)
    changes = {name: value for name, value in changes.items() if not (name in _OPTIONAL and name in given)}
    overruled = {name for name in changes if name not in _ADDED_TO or not changes[name]}
    overruled |= {"columns", "categories", "orders"} if "describe_only" in changes else set()
    after = spec.changed(**changes).preparation
    if after.are_places != spec.preparation.are_places or after.kind != spec.preparation.kind:
        overruled |= {"kind", "columns"}
    if offer.alternative or after == spec.preparation or overruled.intersection(given):
        return None
    with suppress(InputError):
        dataset = prepare(taken.dataset.table_as_read, after)
        pins, lost = carried_pins(spec.problem.pins, taken.dataset, dataset) if spec.problem.pins else ((), [])
        if not lost:
            work = taken.work.changed(**changes).changed(preparation=dataset.preparation, pins=pins)
            return Taken(work, dataset, (*taken.offers, offer))
    return None


def _map(dataset: Dataset) -> Iterator[Offer]:
    if set_up := preparation_edits.on_map(dataset):
        yield Offer("show_map", _as_doubt(set_up), "Show them on a map", dict(set_up.changes))


def _distances(dataset: Dataset) -> Iterator[Offer]:
    if dataset.kind.clusters_columns and dataset.table is dataset.table_as_read and dataset.table.origin:
        ways = possible_set_ups(dataset.table)
        for i, (label, set_up) in enumerate(ways.items()):
            changes = vars(Preparation()) | dict(set_up.changes)
            yield Offer(f"use_distances_{i}", _as_doubt(set_up), label, changes, alternative=len(ways) > 1)


def _cosine(dataset: Dataset) -> Iterator[Offer]:
    if preparation := preparation_edits.by_cosine(dataset):
        finding = "These look like embeddings, which are best compared by direction."
        yield Offer("use_cosine", finding, "Use cosine distance", vars(preparation))


def _as_doubt(set_up: SetUp) -> str:
    return set_up.sentence.replace("These are", "These look like", 1)


_FINDERS = (_map, _distances, _cosine)
