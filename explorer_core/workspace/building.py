"""From settings to what they state: Source → Table, and Dataset → Problem."""

from explorer_core.data.dataset import Dataset
from explorer_core.data.generate import SHAPES, generate
from explorer_core.data.samples import SAMPLES
from explorer_core.problem.problem import Problem
from explorer_core.problem.stating import state_problem
from explorer_core.readers.table import Table
from explorer_core.workspace.settings import ProblemSettings, Source


def table_of(source: Source) -> Table:
    if source.file:
        from explorer_core.readers.read import read_table  # slow to import, and the first picture needs no reader

        return read_table(source.file.blob.content, source.file.name, source.file.reading)
    if source.points:
        x, y = source.points.array.T
        return Table.from_frame({"x": x, "y": y}, title_of(source))
    if source.data in SAMPLES:
        return Table.from_frame(SAMPLES[source.data].load(), title_of(source))
    return Table.from_frame(generate(source.data, source.recipe), title_of(source))


def title_of(source: Source) -> str:
    if source.file:
        return source.file.name
    if source.points:
        return "Your drawing"
    return SAMPLES[source.data].title if source.data in SAMPLES else SHAPES[source.data].title


def problem_of(dataset: Dataset, settings: ProblemSettings) -> Problem:
    """The one place where settings become a Problem. Raises InputError if they state none."""
    return state_problem(dataset.X, settings.k, settings.objective, settings.on_rows)
