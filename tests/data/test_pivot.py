from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from explorer_core.data.prepare import prepare
from tests.data.files import LONG, prepared, said


def spread(text):
    data = prepared(text)
    return prepare(data.table, replace(data.preparation, **data.oddities["long"].changes))


@pytest.mark.parametrize("header", ["Country,Indicator,Value", "Land,Merkmal,Wert", "who,what,amount"])
def test_a_long_table_is_offered_to_be_spread(header):
    wide = spread(LONG.replace("Country,Indicator,Value", header))
    assert (wide.names, wide.row_names([0, 3])) == (("Life span", "Income"), ["A", "D"])
    assert wide.values.tolist() == [[80, 30000], [81, 31000], [60, 2000], [61, 2100]]


def test_an_agencys_table_with_codes_years_flags_and_gaps_agrees_with_pandas():
    rng = np.random.default_rng(0)
    rows = [
        (f"Land {c}", f"L{c}", f"Series {s}", f"S.{s}", year, round(rng.normal(), 3), rng.choice(["p", "e"]))
        for c in range(8)
        for s in range(4)
        for year in (2020, 2021)
    ]
    frame = pd.DataFrame(rows, columns=["Country", "ISO", "Series Name", "Series Code", "Year", "Value", "Flag"])
    frame = frame.sample(frac=0.9, random_state=0)
    wide = spread(frame.to_csv(index=False))
    expected = frame.pivot(index=["Country", "Year"], columns="Series Name", values="Value").dropna()
    assert wide.table.columns[:3] == ("Country", "ISO", "Year")
    assert sorted(wide.values.tolist()) == sorted(expected[list(wide.names)].to_numpy().tolist())
    assert "Dropped, for differing within a row: “Series Code” and “Flag”." in said(wide)


def test_events_are_no_long_table():
    rng = np.random.default_rng(0)
    sales = {"shop": rng.choice(list("abcd"), 60), "item": rng.choice(list("pqr"), 60), "value": rng.normal(size=60)}
    assert prepared(pd.DataFrame(sales).to_csv(index=False)).oddities == {}
