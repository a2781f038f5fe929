"""`solve` and `load`: from a file, a DataFrame or an array to a Result, or only to its points."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any, Literal

from explorer_core import phrases
from explorer_core.api.data_frames import own_copy
from explorer_core.api.keywords import FOR_LOADING, KEYWORDS, specify, stored, with_options
from explorer_core.api.result import Result
from explorer_core.data.dataset import Dataset
from explorer_core.errors import InputError
from explorer_core.problem.argument_checks import check_k
from explorer_core.problem.clustering import Clustering
from explorer_core.readers.frames import as_file
from explorer_core.runtime.progress import Progress, Say, reporting
from explorer_core.solvers.fit import fitting
from explorer_core.workspace.problem_builder import problem_of
from explorer_core.workspace.project import is_project
from explorer_core.workspace.workspace import Workspace

_NOT_WITH_AUTO = ("distances", "candidates", "fixed", "pin", "min_size", "max_size", "equal_sizes", "demand")


@with_options(KEYWORDS)
def solve(
    data: Any,
    k: int | Literal["auto"] = "auto",
    *,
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
        The number of clusters. "auto" takes the advice of Choose k, or a project's own k.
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
        work, dataset, advice = set_up(data, k, options, say)
        clustering = search(work, dataset, seconds, say)
    return Result.of(work, dataset, clustering, advice=advice, frame=own_copy(data), progress=progress)


@with_options(FOR_LOADING)
def load(path: Any, columns: Sequence[str] | None = None, **options: Any) -> Dataset:
    """Read a table and prepare it as `solve` does, to give scaled points for `cluster`. It recognises no kind.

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
    plain = {} if is_project(file.blob.content) else {"kind": "table"}
    return specify(file, plain | (options if columns is None else options | {"columns": columns}))[1]


def set_up(
    data: Any, k: Any, options: Mapping[str, Any], say: Say, as_flags: bool = False
) -> tuple[Workspace, Dataset, Any]:
    """Read and prepare the data, and settle k. Return the work, its Dataset, and the Advice on k if it was asked."""
    say("Reading the table")
    file = as_file(data)
    is_auto = isinstance(k, str) and k == "auto"
    if is_auto and is_project(file.blob.content):
        return *specify(file, options, as_flags), None
    if not is_auto:
        k = check_k(k)
    elif given := next((name for name in _NOT_WITH_AUTO if _is_given(options.get(name))), None):
        auto, name = ("-k auto", KEYWORDS[given].flag) if as_flags else ('k="auto"', given)
        raise InputError(f"{auto} looks for groups in the rows, and does not take {name}: give k as a number.")
    work, dataset = specify(file, options, as_flags)
    if not is_auto:
        return work.changed(k=k), dataset, None
    from explorer_core.analysis.choose_k.k_scan import choose_k  # slow to import

    say("Choosing k")
    advice = choose_k(dataset.X, work.spec.problem.objective, dataset.distance, dataset.weights)
    return work.changed(k=advice.k), dataset, advice


def search(work: Workspace, dataset: Dataset, seconds: float | None, say: Say) -> Clustering:
    """Return the clustering that the work holds for its Spec, or else search for one."""
    problem = problem_of(dataset, work.spec.problem)
    if work.adopted_run:
        return work.adopted_run.clustering(problem)
    doing = f"Clustering {phrases.count(len(dataset.X), 'row')}"
    with closing(fitting(problem, work.spec.search.seed, work.spec.search.init, seconds)) as steps:
        while True:
            try:
                say(f"{doing}: the lowest cost so far is {phrases.number(next(steps).cost)}")
            except StopIteration as end:
                return end.value


def _is_given(value: Any) -> bool:
    return value is not None and value is not False and not (isinstance(value, list | tuple) and not value)
