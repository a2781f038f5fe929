"""The step by which a kind turns the table as read into the one that is clustered, and the way back."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from explorer_core import read_model, solve
from explorer_core.data.kinds import KINDS, Kind
from explorer_core.data.kinds.set_up import SetUp
from explorer_core.errors import InputError
from explorer_core.readers.table import Table


class Pairs(Kind):
    """Adds up each two rows. An odd last row belongs to none."""

    name = "survey"
    derived_from = ("kind",)

    def recognise(self, table, given, asked):
        return SetUp({"kind": self.name}, "These are pairs.")

    def derive(self, table, preparation):
        n = table.n_rows // 2
        sums = Table.from_frame({"sum": table.numbers("x")[: 2 * n].reshape(n, 2).sum(axis=1)}, table.name)
        return replace(sums, owners=np.where(np.arange(table.n_rows) < 2 * n, np.arange(table.n_rows) // 2, -1))


@pytest.fixture
def result(monkeypatch):
    monkeypatch.setitem(KINDS, Pairs.name, Pairs())
    return solve(pd.DataFrame({"x": [1, 2, 0, 90, 3, 1, 7]}, index=list("abcdefg")), 2, kind=Pairs.name)


def test_each_row_of_the_file_gets_the_cluster_of_the_row_that_stands_for_it(result):
    assert result.sizes == [2, 1]
    assert result.clusters.fillna(0).to_dict() == dict(zip("abcdefg", [1, 1, 2, 2, 1, 1, 0], strict=True))
    assert result.to_frame()["x"].tolist() == [1, 2, 0, 90, 3, 1, 7]
    doubted = replace(result.labelled_rows, doubtful=np.array([False, True, False]))
    assert doubted.added()["moves_in_a_rival"].tolist() == ["no", "no", "yes", "yes", "no", "no", ""]


def test_a_model_derives_the_table_of_new_rows_unless_they_are_derived_already(result, tmp_path):
    result.save(path := tmp_path / "model.json")
    assert read_model(path).predict(pd.DataFrame({"x": [40, 40, 1, 1]})).tolist() == [2, 2, 1, 1]
    assert read_model(path).predict(pd.DataFrame({"sum": [80, 2]})).tolist() == [2, 1]
    path.write_text(json.dumps(json.loads(path.read_text()) | {"derivation": {"distances": "secret.csv"}}))
    with pytest.raises(InputError, match="derivation"):
        read_model(path)
