"""`solve` and `load`: from a file, a DataFrame or an array to a Result, or only to its points."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, Literal

from explorer_core import phrases
from explorer_core.api.data_frames import own_copy
from explorer_core.api.option_parsing import FOR_LOADING, KEYWORDS, specify, stored, with_options
from explorer_core.api.result import Result
from explorer_core.data.dataset import Dataset
from explorer_core.errors import InputError
from explorer_core.problem.argument_checks import check_k
from explorer_core.problem.clustering import Clustering
from explorer_core.readers.frames import as_file
from explorer_core.runtime.progress import Progress, Say, reporting
from explorer_core.runtime.resumable import finish
from explorer_core.solvers.fit import fitting
from explorer_core.workspace.offers import taking_offers
from explorer_core.workspace.problem_builder import problem_of
from explorer_core.workspace.project import is_project
from explorer_core.workspace.workspace import Workspace


@with_options(KEYWORDS)
def solve(
    data: Any,
    k: int | Literal["auto"] = "auto",
    *,
    suggested: bool = False,
    seconds: float | None = None,
    progress: Progress = True,
    **options: Any,
) -> Result:
    """Cluster a table as the app and the `fit` command do: choose its columns, scale them, and search.

    Parameters
    ----------
    data : path, DataFrame or array
        A table in any format that the app reads, a project, a pandas or polars DataFrame, or an array (n, d).
    k : int or "auto"
        The number of clusters. "auto" takes the advice of Choose k, or a project's own k. With sites, limits or
        a table of distances, that is the count after which one more saves little. With an opening cost it is the
        cheapest count.
    suggested : bool
        Whether to take every offer that the app would make, unless it overrules an option. The notes name each.
    seconds : float, optional
        The search's time limit, at which it gives the best clustering so far.
    progress : bool or callable
        Whether work of several seconds reports on standard error; or a function that takes each report.
    {options}

    Returns
    -------
    Result

    Raises
    ------
    InputError
        If the data or an option cannot be used. The message names the cause.

    Examples
    --------
    >>> import pandas as pd
    >>> shops = pd.DataFrame({"sales": [10, 12, 90, 95], "staff": [1, 2, 8, 9]}, index=["a", "b", "c", "d"])
    >>> solve(shops, 2).clusters.to_dict()
    {'a': 1, 'b': 1, 'c': 2, 'd': 2}
    """
    with reporting(progress) as say:
        work, dataset, advice = set_up(data, k, options, say, suggested=suggested, seconds=seconds)
        clustering = search(work, dataset, seconds, say)
    return Result.of(work, dataset, clustering, advice=advice, frame=own_copy(data), progress=progress)


@with_options(FOR_LOADING)
def load(path: Any, columns: Sequence[str] | None = None, **options: Any) -> Dataset:
    """Read a table and prepare it as `solve` does, to give scaled points for `cluster`, with no kind or outcome.

    Parameters
    ----------
    path : path, DataFrame or array
        The table.
    columns : list of str, optional
        The columns that count. By default they are the measurements, without IDs, dates and constants.
    {options}

    Returns
    -------
    Dataset
        With the points `X` (n, d), their columns' `names`, their `rows` in the table, `to_units` and `all_notes`.

    Examples
    --------
    >>> import pandas as pd
    >>> data = load(pd.DataFrame({"age": [20, None, 60], "shop": ["a", "b", "c"]}), scale="range")
    >>> data.names, data.X.tolist(), data.rows.tolist()
    (('age',), [[0.0], [1.0]], [0, 2])
    """
    stored(dict.fromkeys(options), FOR_LOADING)  # refuses the options that only `solve` has
    file = as_file(path)
    plain = {} if is_project(file.blob.content) else {"kind": "table", "outcome": ""}
    return specify(file, plain | (options if columns is None else options | {"columns": columns}))[1]


def set_up(
    data: Any,
    k: Any,
    options: Mapping[str, Any],
    say: Say,
    as_flags: bool = False,
    suggested: bool = False,
    seconds: float | None = None,
) -> tuple[Workspace, Dataset, Any]:
    """Read and prepare the data, and settle k. Return the work, its Dataset, and the Advice on k if it was asked."""
    say("Reading the table")
    file = as_file(data)
    is_auto = _is_auto(k)
    asked = {} if is_auto else {"k": check_k(k), "any_k": False}
    work, dataset = specify(file, options, as_flags)
    work = work.changed(**asked)
    is_open = is_auto and not is_project(file.blob.content)
    if suggested:
        say("Taking the suggestions")
        given = {KEYWORDS[name].name for name, value in options.items() if value is not None and not _is_auto(value)}
        taken = finish(taking_offers(work, dataset, given if is_open else given | {"k"}))
        earlier = [work.recognised] if work.recognised != taken.work.recognised else []
        work, dataset = taken.work, replace(taken.dataset, notes=(*earlier, *taken.notes, *taken.dataset.notes))
        is_open &= not any("k" in offer.changes for offer in taken.offers)
    if options.get("cover") is not None:
        if not is_auto:
            raise InputError("A share to cover decides the number of sites: give it or k, not both.")
        from explorer_core.workspace.auto_k import taking_fewest_sites  # slow to import

        say("Counting the sites")
        work, fewest = finish(taking_fewest_sites(work, dataset))
        return work, dataset, fewest
    if not is_open:
        return work, dataset, None
    problem = work.spec.problem
    if work.display(dataset).costs.can_choose_count:
        return work.changed(any_k=True), dataset, None
    if problem.opening_cost is not None and not problem.minimises_money:
        raise InputError(f"The cheapest count is found for the objective median, not {problem.objective}: give k.")
    from explorer_core.workspace.auto_k import advising_k  # slow to import

    say("Choosing k")
    advice = finish(advising_k(dataset, work.spec, seconds, work.display(dataset)))
    return work.changed(k=advice.k), dataset, advice


def search(work: Workspace, dataset: Dataset, seconds: float | None, say: Say) -> Clustering:
    """Return the clustering that the work holds for its Spec, or else search for one."""
    problem = problem_of(dataset, work.spec.problem)
    if work.adopted_run:
        return work.adopted_run.clustering(problem)
    doing = f"Clustering {phrases.count(len(dataset.X), 'row')}"
    with closing(fitting(problem, work.spec.search.seed, work.spec.search.init, seconds, work.spec.relocates)) as steps:
        while True:
            try:
                say(f"{doing}: the lowest cost so far is {phrases.number(next(steps).cost)}")
            except StopIteration as end:
                return end.value


def _is_auto(value: Any) -> bool:
    return isinstance(value, str) and value == "auto"
