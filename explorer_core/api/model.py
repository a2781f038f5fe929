"""`read_model` and its `SavedModel`, which labels new rows."""

import os
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from explorer_core.api.data_frames import cluster_series
from explorer_core.api.option_parsing import FOR_READING, stored
from explorer_core.data.texts.sentence_model import fetching
from explorer_core.errors import InputError
from explorer_core.export import saved_model
from explorer_core.export.model_labelling import Assigned, assign_file
from explorer_core.readers.frames import as_file
from explorer_core.readers.read import file_bytes
from explorer_core.runtime.progress import finish_reporting


@dataclass(frozen=True)
class SavedModel:
    """A clustering's preparation, sites and names, as `read_model` gives them."""

    model: saved_model.Model

    @property
    def names(self) -> list[str]:
        """The clusters' names, from cluster 1."""
        return list(self.model.names)

    def predict(self, data: Any, distances: Any = None, **reading: Any) -> pd.Series:
        """Return the cluster of each new row, from 1, or <NA> for one that lacks a value.

        Parameters
        ----------
        data : path, DataFrame or array
            The new rows. Columns are matched by name, and prepared as the original rows were.
        distances : path or DataFrame, optional
            Their distances to the sites, if the model was made with a table of distances.
        **reading
            The options of `solve` that say how a file is read, such as `sheet`.
        """
        labelled = self.assign(data, distances, stored(reading, FOR_READING)).labelled
        has_same_rows = isinstance(data, pd.DataFrame) and len(data) == labelled.table.n_rows
        return cluster_series(labelled, data if has_same_rows else None)

    def assign(self, data: Any, distances: Any, reading: dict[str, Any]) -> Assigned:
        """Label new rows as `predict` does, and return them with notes. `reading` holds fields of ReadOptions."""
        file = as_file(data)
        table = None if distances is None else as_file(distances)
        return assign_file(self.model, file.blob.content, file.name, replace(file.reading, **reading), table)

    def __repr__(self) -> str:
        return f"SavedModel({len(self.names)} clusters. {self.model.rule})"


def read_model(path: str | os.PathLike[str], text_model: str | os.PathLike[str] | None = None) -> SavedModel:
    """Open a model that `Result.save`, `fit --model` or the app wrote, in this release or an earlier one.

    Parameters
    ----------
    path : path
        The model's JSON file.
    text_model : str or path, optional
        The name or folder of the sentence model that it was made with. Without it, nothing is downloaded.

    Returns
    -------
    SavedModel
        With `names` and `predict`.

    Examples
    --------
    >>> from explorer_core import solve
    >>> solve([[1, 1], [2, 1], [8, 9], [9, 9]], 2).save("model.json")
    >>> read_model("model.json").predict([[10, 10], [0, 0]]).tolist()
    [2, 1]
    """
    model = saved_model.read_model(file_bytes(path))
    if text_model:
        if model.sentence_model is None:
            raise InputError("The model was made without a sentence model, and takes none.")
        finish_reporting(fetching(str(text_model)))
        model = replace(model, sentence_model=replace(model.sentence_model, name=str(text_model)))
    return SavedModel(model)
