"""`read_model` and its `SavedModel`, which labels new rows and compares them with the earlier ones."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from explorer_core.analysis.change.snapshot import Snapshot
from explorer_core.api.comparison import Comparison
from explorer_core.api.option_parsing import FOR_READING, KEYWORDS, asking, stored
from explorer_core.api.result import Result
from explorer_core.api.solve import solve
from explorer_core.data.kinds.set_up import Question
from explorer_core.data.row_references import about
from explorer_core.data.texts.sentence_model import fetching
from explorer_core.errors import InputError
from explorer_core.export import saved_model
from explorer_core.export.change import Change, Earlier, with_date_order
from explorer_core.export.model_labelling import assign_file
from explorer_core.readers.file import Blob, File
from explorer_core.readers.frames import as_file
from explorer_core.readers.read import file_bytes
from explorer_core.runtime.progress import finish_reporting
from explorer_core.workspace.project import is_project
from explorer_core.workspace.redo import Redo

FOR_NEW_ROWS = FOR_READING | {"date_order": KEYWORDS["date_order"]}


@dataclass(frozen=True)
class SavedModel:
    """A clustering's preparation, sites and names, as `read_model` gives them; and its `result`, if that is at hand."""

    model: saved_model.Model
    result: Result | None = None

    @property
    def names(self) -> list[str]:
        """The clusters' names, from cluster 1."""
        return list(self.model.names)

    def predict(self, data: Any, distances: Any = None, *, anyway: bool = False, **reading: Any) -> pd.Series:
        """Return the cluster of each new row, from 1, or <NA> for one that lacks a value.

        Parameters
        ----------
        data : path, DataFrame or array
            The new rows. Columns are matched by name, and prepared as the original rows were.
        distances : path or DataFrame, optional
            Their distances to the sites, if the model was made with a table of distances.
        anyway : bool
            Whether to label a file in which most rows lie beyond all that the model saw, which is otherwise refused.
        **reading
            The options of `solve` that say how a file is read, such as `sheet` and `date_order`.
        """
        return SavedModel(self.model).compare(data, distances=distances, anyway=anyway, **reading).clusters

    def compare(
        self,
        data: Any,
        id: str | None = None,
        *,
        previous: Any = None,
        distances: Any = None,
        anyway: bool = False,
        **reading: Any,
    ) -> Comparison:
        """Label new rows, and return who moved, what drifted, and whether the clusters still hold.

        Parameters
        ----------
        data, distances, anyway, **reading
            As for `predict`.
        id : str, optional
            The column that matches the new rows with the earlier ones. By default it is the first ID in both.
        previous : path or DataFrame, optional
            The earlier rows with their column "cluster". A model holds no rows, so it needs them to tell who moved.
        """
        return self.comparison(data, distances, reading, previous, id, anyway)

    def comparison(
        self,
        data: Any,
        distances: Any,
        options: Mapping[str, Any],
        previous: Any,
        id: str | None,
        anyway: bool,
        as_flags: bool = False,
    ) -> Comparison:
        """Do as `compare` does. With `as_flags` the `options` are the flags' texts, and messages name flags."""
        reading = stored(options, FOR_NEW_ROWS, as_flags)
        order = reading.pop("date_order", None)
        file = as_file(data).with_reading(**reading)
        distances, previous = (None if table is None else as_file(table) for table in (distances, previous))
        try:
            comparison = self.compare_files(file, distances, previous, id, order)
        except Question as question:
            orders = {label: answer for label, answer in question.answers.items() if "date_order" in answer}
            raise asking(question, orders, as_flags) from None
        change = comparison.change
        if change.fault and not anyway:
            remedy = "Nothing was written: add --anyway" if as_flags else "Pass anyway=True"
            raise InputError(f"{change.fault} {remedy} to label it as it is.")
        if id and change.earlier is None:
            raise InputError("A model holds no rows to match by their ID: give the previous ones too.")
        if (id or previous is not None) and change.unmatched:
            raise InputError(change.unmatched)
        has_same_rows = isinstance(data, pd.DataFrame) and len(data) == change.assigned.labelled.table.n_rows
        return replace(comparison, frame=data.copy(deep=False) if has_same_rows else None)

    def compare_files(
        self, file: File, distances: File | None, previous: File | None, id: str | None, date_order: str | None
    ) -> Comparison:
        """Return the comparison even of a file that does not fit the model, or whose rows cannot be matched."""
        model = with_date_order(self.model, date_order)
        assigned = assign_file(model, file.blob.content, file.name, file.reading, distances)
        earlier = None
        if previous:
            with about(previous.name):
                earlier = Earlier.read(self.model if self.model.preparation.date_order else model, previous)
        elif self.result:
            snapshot = Snapshot.of(self.result.dataset, self.result.clustering)
            earlier = Earlier(snapshot, snapshot.table_labels)
        work = self.result.work if self.result else None
        return Comparison(Redo(Change(model, assigned, earlier, id), file, distances, work))

    def __repr__(self) -> str:
        return f"SavedModel({len(self.names)} clusters. {self.model.rule})"


def model_in(file: File, text_model: str | None = None) -> SavedModel:
    """Return the model in a model's file, or that of a project's result."""
    if is_project(file.blob.content):
        options: dict[str, Any] = {"text_model": text_model} if text_model else {}
        result = solve(file, progress=False, **options)
        return SavedModel(result.model, result)
    model = saved_model.read_model(file.blob.content)
    if text_model:
        if model.sentence_model is None:
            raise InputError("The model was made without a sentence model, and takes none.")
        finish_reporting(fetching(text_model))
        model = replace(model, sentence_model=replace(model.sentence_model, name=text_model))
    return SavedModel(model)


def read_model(path: str | os.PathLike[str], text_model: str | os.PathLike[str] | None = None) -> SavedModel:
    """Open a model that `Result.save`, `fit --model` or the app wrote, in this release or an earlier one.

    Parameters
    ----------
    path : path
        The model's JSON file, or a project.
    text_model : str or path, optional
        The name or folder of the sentence model that it was made with. Without it, nothing is downloaded.

    Returns
    -------
    SavedModel
        With `names`, `predict` and `compare`.

    Examples
    --------
    >>> from explorer_core import solve
    >>> solve([[1, 1], [2, 1], [8, 9], [9, 9]], 2).save("model.json")
    >>> read_model("model.json").predict([[10, 10], [0, 0]]).tolist()
    [2, 1]
    """
    return model_in(File(os.fspath(path), Blob(file_bytes(path))), str(text_model) if text_model else None)
