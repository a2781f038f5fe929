import io

import numpy as np
import pandas as pd
import pytest
from pptx import Presentation

from explorer_core import InputError, read_model, solve
from explorer_core.analysis.contingency import adjusted_rand
from explorer_core.data.curve_groups import CurveGroups
from explorer_core.data.invented_meters import meters
from explorer_core.data.invented_tickets import tickets
from explorer_core.data.kinds import recognise
from explorer_core.data.timeline import find_timeline
from explorer_core.export.report import report_html
from explorer_core.export.slides.deck import slides_pptx
from explorer_core.export.story.findings import Findings
from explorer_core.export.story.outline import story_of
from explorer_core.readers.table import Table
from tests.apps import charts, checked, control, open_app, settle, visit, words
from tests.support import shared

METERS = pd.DataFrame(meters())
HOURS = [f"{hour:02}:00" for hour in range(24)]
MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


def wide(titles, rows=30):
    """Half of the rows rise and half fall, and every third is ten times as large."""
    rng, ramp = np.random.default_rng(0), np.linspace(1, 2, len(titles))
    values = [(ramp if i % 2 else ramp[::-1]) * (1 if i % 3 else 10) + rng.random(len(ramp)) / 20 for i in range(rows)]
    return pd.DataFrame(values, columns=titles).assign(name=[f"thing {i}" for i in range(rows)])


def are_curves(frame, kind="auto"):
    set_up = recognise(Table.from_frame(frame, "table"), {}, kind)
    return bool(set_up) and set_up.changes.get("kind") == "curves"


@pytest.mark.parametrize(
    ("titles", "unit"),
    [
        ("0:00|0:30|9:00|10:00", "hour"),
        ("12 AM|1 AM|12 PM|1 PM", "hour"),
        ("kWh 00:00-01:00|kWh 01:00-02:00|kWh 02:00-03:00", "hour"),
        ("2024-01-31 23:00|2024-02-01 00:00|2024-02-01 01:00", "hour"),
        ("lun|mar|mié|jue", "day"),
        ("30/01/2024|31/01/2024|01/02/2024", "day"),
        ("1/30/20|1/31/20|2/1/20", "day"),
        ("30 Jan 2024|1 Feb 2024|2 Feb 2024", "day"),
        ("week 2|week 9|week 10", "week"),
        ("sales_jan|sales_feb|sales_mar", "month"),
        ("Januar|März|Oktober|Dezember", "month"),
        ("Nov-21|Dec-21|Jan-22", "month"),
        ("Nov 2021|Dec 2021|Jan 2022", "month"),
        ("2021M11|2021M12|2022M01", "month"),
        ("2021-11-01|2021-12-01|2022-01-01", "month"),
        ("Q3 2021|Q4 2021|Q1 2022", "quarter"),
        ("1999 [YR1999]|2000 [YR2000]|2001 [YR2001]", "year"),
    ],
)
def test_titles_are_put_in_the_order_of_time(titles, unit):
    titles = tuple(titles.split("|"))
    timeline = find_timeline(("name", *titles[::-1]))
    assert (timeline.titles, timeline.unit) == (titles, unit)


def test_a_year_may_begin_in_april():
    assert find_timeline((*MONTHS[3:], *MONTHS[:3])).titles[0] == "Apr"


def test_meters_are_grouped_by_form_and_named_by_their_peaks():
    result = solve(METERS, 4)
    assert result.kind == "curves"
    assert adjusted_rand(result.clustering.labels, pd.factorize(METERS["premises"])[0]) > 0.98
    names = dict(zip(METERS["premises"], np.array(result.names)[result.clustering.labels], strict=True))
    assert [names[premises] for premises in ("bakery", "home", "bar")] == [f"Peak at {HOURS[h]}" for h in (5, 19, 22)]


def test_published_meters_split_as_by_cosine_with_no_advice_to_drop_hours():
    path = shared("raw/meters.csv")
    result = solve(path, 2)
    assert adjusted_rand(result.clustering.labels, solve(path, 2, distance="cosine").clustering.labels) == 1
    assert not result.dataset.oddities
    assert all(result.description.profiles.sentence(j).startswith("Peaks at") for j in range(2))
    assert len(set(result.names)) == 2


def test_size_counts_over_years_unless_the_user_says_otherwise():
    years, rows = wide([str(year) for year in range(2010, 2022)]), np.arange(30)
    assert adjusted_rand(solve(years, 2).clustering.labels, np.minimum(rows % 3, 1)) == 1
    by_form = solve(years, 2, kind="curves", distance="cosine")
    assert adjusted_rand(by_form.clustering.labels, rows % 2) == 1
    assert sorted(by_form.names) == ["Falling", "Rising"]
    assert adjusted_rand(solve(wide(MONTHS), 2).clustering.labels, rows % 2) == 1


def test_the_line_is_the_mean_and_the_band_the_middle_of_the_curves():
    result = solve(METERS[HOURS[::-1]], 2)
    groups = CurveGroups.of(result.dataset, result.clustering.labels, 2)
    own = METERS[HOURS][result.clustering.labels == 1]
    own = 100 * own.div(own.mean(axis=1), axis=0)
    assert np.allclose(
        [groups.means[1], groups.lows[1], groups.highs[1]], [own.mean(), *own.quantile([0.1, 0.9]).values]
    )


@pytest.mark.parametrize(
    "titles",
    [
        [f"Q{i}" for i in range(1, 13)],
        [f"x{i}" for i in range(20)],
        [f"pixel{i}" for i in range(24)],
        ["2019", "2020", "2021"],
        [f"{what} {month}" for what in ("sales", "visits") for month in MONTHS],
        [*MONTHS[:6], "age", "income", "height"],
        ["market", "margin", "decay", "junk", "sunk", "money", "satisfaction"],
    ],
)
def test_other_columns_stay_a_plain_table(titles):
    assert not are_curves(wide(titles))
    assert are_curves(wide(titles), "curves")


def test_bare_numbers_are_hours_only_if_the_values_run_smoothly():
    titles = [f"h{hour}" for hour in range(24)]
    assert are_curves(wide(titles))
    assert not are_curves(pd.DataFrame(np.random.default_rng(0).random((30, 24)), columns=titles))


def test_too_few_columns_are_refused():
    with pytest.raises(InputError, match="three columns"):
        solve(wide(["a", "b"]), 2, kind="curves")


def test_a_long_table_has_its_countries_as_rows():
    path = shared("as-found/long.csv")
    result = solve(path, 2)
    assert (result.kind, result.dataset.X.shape, len(result.to_frame())) == ("curves", (12, 24), 288)
    assert solve(path, 2, kind="table").dataset.oddities["long"].changes["pivot"] == ("TIME", "Value", "LOCATION")


@pytest.mark.parametrize("times", [HOURS, range(24)])
def test_a_shuffled_long_table_gives_the_wide_one_s_groups_on_its_own_rows(times, tmp_path):
    few = METERS[:40].rename(columns=dict(zip(HOURS, times, strict=True)))
    long = few.melt(["meter", "premises"], var_name="hour", value_name="kWh").sample(frac=1, random_state=0)
    result = solve(long, 4)
    expected = pd.Series(solve(METERS[:40], 4).clustering.labels, few["meter"])[long["meter"]]
    assert adjusted_rand(result.clusters.to_numpy(int), expected.to_numpy()) == 1
    assert f"Peak at {'19:00' if times is HOURS else 'hour 19'}" in result.names
    result.save(tmp_path / "model.json")
    assert read_model(tmp_path / "model.json").predict(long).equals(result.clusters)
    result.save(tmp_path / "work.cluster")
    assert solve(tmp_path / "work.cluster").dataset.X.shape == (40, 24)
    assert not are_curves(long.sample(frac=0.5, random_state=0))


def test_the_report_and_the_slides_draw_a_band_for_each_group():
    result = solve(METERS[:60], 3, init="farthest")
    story = story_of(Findings(result.display, result.clustering, result.description))
    assert report_html(story).count('fill-opacity="0.16"') == 3 + 3
    slides = [slide.element.xml for slide in Presentation(io.BytesIO(slides_pptx(story))).slides]
    assert [count for xml in slides if (count := xml.count("<a:alpha "))] == [3, 1, 1, 1]
    assert sum("Peaks at" in xml for xml in slides) == 3


def test_the_app_draws_curves_and_has_a_switch_for_size():
    def bands(app):
        return [trace for trace in charts(app)[0]["data"] if trace.get("fill") == "toself"]

    app = settle(open_app(data="meters"))
    assert "in the form of the 300 meters" in words(app, "headline")
    assert len(bands(app)) == 4
    settle(checked(control(app, "size-counts").set_value(True).run()))
    assert "variation in the 300 meters" in words(app, "headline")
    assert len(bands(settle(visit(app, "results")))) == 4


def test_weeks_that_few_rows_have_are_no_part_of_the_curves():
    ranks = np.random.default_rng(0).uniform(40, 60, (50, 12))
    ranks[1:, 8:] = np.nan
    result = solve(pd.DataFrame(ranks, columns=[f"week {n}" for n in range(1, 13)]), 2)
    assert (result.kind, sum(result.sizes), result.dataset.names[-1]) == ("curves", 50, "week 8")


def test_curves_are_filled_where_many_have_gaps():
    frame = wide(MONTHS)
    frame.iloc[::2, 9:12] = frame.iloc[1, 1:12] = np.nan
    result = solve(frame, 2)
    assert (result.kind, result.clusters.isna().tolist()) == ("curves", [i == 1 for i in range(30)])


def test_unnamed_columns_are_curves_if_each_is_like_the_last(tmp_path):
    rng = np.random.default_rng(0)
    steps = rng.normal(size=(30, 120))
    for name, values in (("walks", steps.cumsum(axis=1)), ("noise", steps)):
        np.savetxt(tmp_path / f"{name}.txt", np.column_stack([rng.integers(1, 3, 30), values]))
    walks = solve(tmp_path / "walks.txt", 2).dataset
    assert (walks.kind.name, walks.distance) == ("curves", "euclidean")
    np.testing.assert_allclose(walks.X, steps.cumsum(axis=1))  # without the class
    assert solve(tmp_path / "noise.txt", 2).kind == "table"
    along = np.sort(rng.random(40))
    assert not are_curves(pd.DataFrame(abs(along - along[:, None]), columns=[f"V{i}" for i in range(40)]))


def test_a_long_table_may_have_a_numbered_time_and_traits_in_numbers():
    rng = np.random.default_rng(0)
    rat, time = np.repeat(np.arange(1, 13), 8), np.tile(np.arange(1, 57, 7), 12)
    frame = pd.DataFrame({"weight": rng.normal(250 + time, 5), "Time": time, "Rat": rat, "Diet": rat % 3})
    dataset = solve(frame, 2).dataset
    assert dataset.kind.name == "curves"
    np.testing.assert_allclose(dataset.X, frame["weight"].to_numpy().reshape(12, 8))
    assert not are_curves(frame.assign(length=rng.normal(20, 1, 96)))


@pytest.mark.parametrize("frame", [wide(MONTHS), pd.DataFrame(tickets(60))], ids=["curves", "texts"])
def test_results_are_told_without_the_word_cosine(frame):
    result = solve(frame, 2)
    slides = Presentation(io.BytesIO(slides_pptx(story_of(result.known_findings(proof=result.prove(0.1)))))).slides
    assert "cosine" not in (repr(result) + "".join(slide.part.blob.decode() for slide in slides)).lower()
