"""A model's problem posed again on new rows, and the work that takes over from it with new sites."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.change.refit import Refit
from explorer_core.arrays import Ints
from explorer_core.data import column_selection
from explorer_core.data.dataset import Dataset
from explorer_core.data.derived_tables import derivation
from explorer_core.data.name_matching import positions
from explorer_core.data.partial_rows import filled_from_nearest
from explorer_core.data.prepare import prepare
from explorer_core.data.row_amounts import amounts
from explorer_core.data.table_joins import with_second_tables
from explorer_core.data.texts.text_transform import TextTransform
from explorer_core.data.word_suggestions import readable
from explorer_core.errors import InputError
from explorer_core.export import labelled_rows
from explorer_core.export.change import Change
from explorer_core.export.saved_model import Model
from explorer_core.options import options_of
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import members
from explorer_core.readers.file import File
from explorer_core.readers.table import Table
from explorer_core.runtime.resumable import finish
from explorer_core.solvers.fit import fitting
from explorer_core.spec import FILE, KeptScaling, Preparation, ProblemOptions, Source, Spec
from explorer_core.workspace.cluster_names import ClusterNames, renumbered
from explorer_core.workspace.problem_builder import problem_of
from explorer_core.workspace.stored_runs import Run
from explorer_core.workspace.workspace import ViewOptions, Workspace

_OF_COLUMNS = (
    "columns", "log", "categories", "several", "describe_only", "orders", "column_codes", "column_weights",
    "weight", "demand", "text",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Redo:
    """The problem of a `change`'s model, on the new `file` and any table of its `distances`.

    `earlier` is the work that the model came from, if that is at hand. Each property raises an InputError if the
    problem cannot be posed like for like.
    """

    change: Change
    file: File
    distances: File | None = None
    earlier: Workspace | None = None

    @property
    def table(self) -> Table:
        """The new file's table as it was read."""
        return self.change.assigned.as_read or self.change.assigned.labelled.table

    @cached_property
    def work(self) -> Workspace:
        """The earlier settings on the new file."""
        model, later, origin = self.change.model, self.change.later, self.table.origin
        if not model.predictor.metric.keeps_columns:
            raise InputError("By connection, each file has distances of its own, so two fits cannot be compared.")
        earlier = self.earlier or _work_of(model)
        old = earlier.spec.preparation
        titles = {name: later.title_of(name) or name for name in filter(None, (old.weight, old.demand))}
        titles |= later.renamed
        changes = {name: _retitled(getattr(old, name), titles) for name in _OF_COLUMNS}
        changes["describe_only"] = tuple(name for name in changes["describe_only"] if name in later.table.columns)
        transform = model.transform.renamed(titles)
        if transform.features and not isinstance(transform, TextTransform):
            changes["columns"] = transform.columns
        if model.scale != "none":
            scaled = tuple((f.name, f.log, f.centre, f.spread) for f in transform.features)
            changes["kept_scaling"] = KeptScaling(model.scale, changes["column_weights"], scaled)
        spec = earlier.spec.changed(
            source=Source(FILE, file=replace(self.file, reading=origin.asked if origin else self.file.reading)),
            scale=model.scale,
            leave_out=(),
            distances=self.distances,
            date_order=model.preparation.date_order,
            text_model=model.sentence_model.name if model.sentence_model else None,
            **changes,
        )
        return Workspace(spec, earlier.view_options, title=earlier.title)

    @cached_property
    def dataset(self) -> Dataset:
        """The new rows as the model measures them, with their weights and the tables of sites."""
        model, later, as_read = self.change.model, self.change.later, self.table
        if model.table:
            return prepare(as_read, self.work.spec.preparation)
        table, transform = later.table, model.transform.renamed(later.renamed)
        preparation = column_selection.resolved(table, self.work.spec.preparation)
        rows, X, values = later.rows, later.X, later.values
        # Rows with gaps were placed by the earlier sites, which must not gain by that.
        if 2 * np.count_nonzero(has_gap := np.isnan(values).any(axis=1)) > len(rows):
            values = filled_from_nearest(values)
            X = transform.scaled(values)
        elif has_gap.any():
            rows, X, values = rows[~has_gap], X[~has_gap], values[~has_gap]
        weights, demand = (
            amounts(table, column, rows, noun, transform.missing_codes) if column else None
            for column, noun in ((preparation.weight, "weight"), (preparation.demand, "demand"))
        )
        dataset = Dataset(table, as_read, preparation, transform, model.scale, X, values, rows, (), weights, demand)
        return with_second_tables(dataset)

    @cached_property
    def problem(self) -> Problem:
        return problem_of(self.dataset, self.work.spec.problem)

    @property
    def earlier_sites(self) -> np.ndarray:
        """The model's sites in the terms of the `problem`."""
        model, candidates = self.change.model, self.dataset.candidates
        if model.table and candidates:
            return positions(model.site_names, candidates.names)[:, None]
        return model.predictor.sites

    def taking(self, refit: Refit) -> tuple[Workspace, Dataset, Clustering]:
        """Return the work on the new file that has the refit's best sites, with the earlier numbers and names."""
        work, best = self.work, refit.best
        dataset = prepare(self.table, work.spec.preparation)
        work = work.changed(preparation=dataset.preparation, k=best.k)
        order = _order(refit.counterparts, best.problem.fixed_count)
        best = renumbered(best, order)
        problem = problem_of(dataset, work.spec.problem)
        if not np.array_equal(problem.X, best.problem.X):
            # New words or categories make other points, among which the same groups are the start.
            labels = np.full(dataset.table.n_rows, -1)
            labels[self.dataset.rows] = best.labels
            groups = members(labels[dataset.rows], best.k)
            means = np.array([problem.X[rows if len(rows) else [0]].mean(axis=0) for rows in groups])
            best = finish(fitting(problem, init=problem.nearest_allowed(means)))
        names = _carried_names(self.change.model, refit)
        naming = ClusterNames.of(dataset, best, [names[j] for j in order])
        return work.adopting(Run.of(work.spec, best)).changed(namings=(naming,)), dataset, best


def _work_of(model: Model) -> Workspace:
    """Return the settings that a saved model was made with."""
    view = ViewOptions(sites_are=model.sites_are)
    if words := model.words:
        view = replace(
            view,
            rows_are=f"{words.row.one}/{words.row.many}",
            renamed=tuple((name, text) for name, text in words.titles.items() if text != readable(name)),
            total_columns=words.total or None,
            total_is=words.total_name,
            outcome=words.outcome,
        )
    use_project = "Start from the project that it was made in, to compare its fit with the best."
    if model.settings:
        if tables := [options_of(Preparation)[name].label for name in model.settings.tables if name != "distances"]:
            raise InputError(f"The model does not hold the table of {phrases.joined(tables).lower()}. {use_project}")
        return Workspace(model.settings.spec, view)
    if model.site_names or model.limits:
        raise InputError(f"This model does not hold its limits, or where a site may stand. {use_project}")
    features = model.transform.features
    preparation = Preparation(
        missing="median" if features[0].fill is not None else "drop",
        log=tuple(f.column for f in features if f.log),
        categories=tuple(dict.fromkeys(f.column for f in features if f.level is not None)),
        orders=tuple((f.column, f.order) for f in features if f.order),
        missing_codes=model.missing_codes,
        column_codes=tuple((f.column, code) for f in features for code in f.codes),
        column_weights=tuple(model.column_weights.items()),
        pivot=model.pivot,
        weight=model.weight,
        distance=model.distance,
    )
    problem = ProblemOptions(len(model.names), model.objective, model.on_rows)
    return Workspace(Spec(preparation=replace(preparation, **derivation(model.preparation)), problem=problem), view)


def _retitled(value: Any, titles: Mapping[str, str]) -> Any:
    """Return an option's column, columns, or pairs of a column and something else, under these other titles."""
    if not isinstance(value, tuple):
        return titles.get(value, value)
    return tuple(
        titles.get(each, each) if isinstance(each, str) else (titles.get(each[0], each[0]), each[1]) for each in value
    )


def _order(counterparts: Ints, fixed: int) -> Ints:
    """List the new clusters so that each has its counterpart's number, as far as k and the `fixed` sites allow."""
    k = len(counterparts)
    clusters = {j: j for j in range(fixed)}
    clusters |= {old: new for new, old in enumerate(counterparts.tolist()) if new >= fixed and fixed <= old < k}
    others = (j for j in range(k) if j not in clusters.values())
    return np.array([clusters[number] if number in clusters else next(others) for number in range(k)])


def _carried_names(model: Model, refit: Refit) -> list[str]:
    """Return each new cluster's name: the one given to its counterpart, if most rows of either are in the other."""
    usual = labelled_rows.cluster_names(len(model.names))
    shared, names = refit.shared_rows, []
    for new, old in enumerate(refit.counterparts.tolist()):
        name = model.names[old]
        is_given = old >= 0 and name != usual[old] and name not in model.site_names
        is_same = 2 * shared[new, old] >= min(shared[new].sum(), shared[:, old].sum())
        names.append(name if is_given and is_same else "")
    return names
