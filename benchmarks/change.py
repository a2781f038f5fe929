"""False alarms of drift, what is detected, and the time of comparing: `python -m benchmarks.change [--quick]`."""

import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import header, row
from explorer_core import cluster, read_model, solve
from explorer_core.analysis.change import drift
from explorer_core.analysis.change.snapshot import Snapshot
from explorer_core.arrays import Array
from explorer_core.cli import main as command
from explorer_core.data.prepare import prepare
from explorer_core.export.model_labelling import assign_file
from explorer_core.export.saved_model import Model
from explorer_core.problem.problem import Problem
from explorer_core.readers.table import Table
from explorer_core.spec import Preparation

COLUMNS = ["age", "income", "visits", "member", "score", "spend"]


def customers(n: int, rng: np.random.Generator) -> Array:
    """Return rows (n, 6) in three overlapping groups: bell curves, long tails, a count and a rare yes."""
    group = rng.integers(3, size=n)
    columns = [
        rng.normal(35 + 10 * group, 9).round(),
        rng.lognormal(10 + 0.4 * group, 0.5).round(),
        rng.poisson(1 + 2 * group),
        rng.random(n) < 0.05,
        rng.random(n),
        rng.lognormal(4, 1.2, n).round(2),
    ]
    return np.column_stack(columns).astype(float)


def fitted(n: int, rng: np.random.Generator) -> tuple[Model, Snapshot]:
    table = Table.from_frame(dict(zip(COLUMNS, customers(n, rng).T, strict=True)), "customers")
    dataset = prepare(table, Preparation(tuple(COLUMNS), "standard"))
    result = cluster(dataset.X, 3, init="k-means++")
    return Model.of(dataset, result), Snapshot.of(dataset, result)


def alarms(model: Model, fitted_rows: Snapshot, values: Array) -> bool:
    """Return whether these rows raise any alarm: a column, the distances, or a refusal."""
    assert model.baseline
    X = model.transform.scaled(values)
    solution = Problem(X, 3).assign(model.predictor.sites)
    rows, distances = np.arange(len(X)), np.sqrt(solution.squared)
    snapshot = Snapshot(fitted_rows.table, model.transform, rows, solution.labels, distances, X, values)
    found = drift.Drift.of(model.baseline, snapshot, model.names)
    return bool(found.columns or found.farther or drift.out_of_range(model.baseline, snapshot))


def alarm_table(trials: dict[int, int], models: dict[int, int], shift: float) -> None:
    """Print the alarms by the rows of the model and of the new file, whose ages are `shift` deviations higher."""
    rng = np.random.default_rng(0)
    header("rows of the model", *(f"{m:,} new" for m in trials))
    for n, count in models.items():
        fits = [fitted(n, rng) for _ in range(count)]
        cells = []
        for m, times in trials.items():
            samples = (customers(m, rng) + np.eye(6)[0] * 12 * shift for _ in range(times))
            cells.append(f"{sum(alarms(*fits[i % count], values) for i, values in enumerate(samples))} of {times}")
        row(f"{n:,}", *cells)


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    with redirect_stdout(StringIO()):
        work()
    return time.process_time() - start


def time_table(n: int) -> None:
    """Print the processor's time for comparing, beside that for labelling alone."""
    rng = np.random.default_rng(0)
    may = pd.DataFrame(customers(n, rng), columns=COLUMNS).round(4)
    may.insert(0, "id", [f"C{number:07}" for number in range(n)])
    june = may.assign(income=(may.income * rng.lognormal(0, 0.2, n)).round()).sample(frac=1, random_state=0)
    with tempfile.TemporaryDirectory() as folder:
        model, previous, new, out = (str(Path(folder, name)) for name in ("m.json", "may.csv", "june.csv", "out.csv"))
        result = solve(may, 3, columns=COLUMNS, init="k-means++", progress=False)
        result.save(model)
        result.save(previous)
        june.to_csv(new, index=False)
        saved, line = read_model(model), ["assign", model, new, "--labels", out]

        def label_and_write() -> None:
            labelled = assign_file(saved.model, Path(new).read_bytes(), new).labelled
            Path(out).write_bytes(b"".join(labelled.csv()))

        labelling, writing = seconds(lambda: saved.predict(new)), seconds(label_and_write)
        header(f"{n:,} rows", "labelling (s)", "comparing (s)", "ratio")
        for name, alone, work in (
            ("`read_model(…).compare`", labelling, lambda: repr(saved.compare(new))),
            ("`Result.compare`, with who moved", labelling, lambda: repr(result.compare(new))),
            ("`assign`", writing, lambda: command(line)),
            ("`assign --previous`", writing, lambda: command([*line, "--previous", previous])),
        ):
            row(name, f"{alone:.1f}", f"{(taken := seconds(work)):.1f}", f"{taken / alone:.1f}")


def main(words: list[str]) -> None:
    is_quick = "--quick" in words
    if "--time" not in words:
        trials = {20: 500, 100: 500, 1_000: 500, 30_000: 100} | ({} if is_quick else {1_000_000: 10})
        models = {20: 100, 200: 50, 5_000: 10} | ({} if is_quick else {1_000_000: 1})
        print("\nFalse alarms, on fresh samples of the same data:")
        alarm_table(trials, models, 0)
        print("\nAlarms when one column has moved by half a standard deviation:")
        alarm_table({20: 100, 100: 100, 300: 100, 1_000: 100}, {200: 10, 5_000: 5}, 0.5)
    if "--alarms" not in words:
        time_table(200_000 if is_quick else 1_000_000)


if __name__ == "__main__":
    main(sys.argv[1:])
