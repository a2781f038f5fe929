"""A figure says what it was counted over, on the page and in the report."""

import numpy as np
import pytest

from explorer_core.analysis.describe.cross_table import compare
from explorer_core.analysis.describe.profiles import profiles_of
from explorer_core.export.report import report_html
from explorer_core.figures.profile_charts import others_heatmap
from tests.analysis.support import fitted, report_text, told


def customers():
    """Of the 170 who spend most, 6 have cancelled. Only those who have cancelled have the other columns too."""
    data, result = fitted(
        {
            "spend": np.repeat([9000.5, 100.5], [170, 430]),
            "reason": ["Service"] * 6 + [""] * 164 + ["Price"] * 100 + [""] * 330,
            "refunded": ["Yes"] * 6 + [""] * 164 + ["No"] * 100 + [""] * 330,
            "refund": [80.5] * 6 + [np.nan] * 164 + [10.5] * 100 + [np.nan] * 330,
        },
        2,
        columns=("spend",),
    )
    return data, result, int(result.labels[0])


def test_a_categorys_rate_is_over_all_rows():
    data, result, top = customers()
    (service,) = [line for line in profiles_of(data, result).columns["reason"] if line.answer == "Service"]
    assert (service.means[top], service.overall) == pytest.approx((6 / 170, 6 / 600))
    comparison = compare(data, result, "reason")
    assert dict(zip(comparison.levels, comparison.counts[:, top], strict=True)) == {
        "Price": 0,
        "Service": 6,
        "(no value)": 164,
    }
    assert "100%" not in comparison.sentence


def test_any_other_figure_names_the_rows_with_a_value():
    data, result, top = customers()
    profiles = profiles_of(data, result)
    traits = "; ".join(profiles.trait_texts(top, clustered=False))
    assert "“refunded” is yes in 100% of the 6 rows with a value" in traits
    assert "in the 6 rows with a value, against" in traits
    assert f"100% in cluster {top + 1} (6 rows with a value)" in profiles.columns["refunded"][0].sentence
    cells = [row[top] for row in others_heatmap(profiles, ["a", "b"]).data[0].text]
    assert sum("of 6 rows" in cell for cell in cells) == 2
    story = told(data, result)
    full = [
        cell
        for part in story.parts
        for grid in part.grids
        for row in grid.rows
        for cell in row
        if cell.deviation > 1 and cell.text == "100%"
    ]
    assert full
    assert all("of 6 rows" in cell.aside for cell in full)
    assert "100% of rows" not in report_text(report_html(story))
