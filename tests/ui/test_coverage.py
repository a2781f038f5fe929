"""The objective coverage through `fit`, `solve` and the pages."""

import json

import numpy as np
import pandas as pd
import pytest

from explorer_core import InputError, read_model, solve, verify
from explorer_core.analysis.choose_k import coverage_counts
from explorer_core.api.snippet import command_line
from explorer_core.cli import main
from tests import covering
from tests.apps import canvas_data, charts, control, open_app, settle, visit, words
from tests.export.slide_reader import slides_in

# On the equator, where a degree is 111.2 km. Within 120 km Birch reaches 60 people, Elm or Date 30, and Fir 10.
TOWNS = pd.DataFrame(
    {
        "town": ["Ash", "Birch", "Cedar", "Date", "Elm", "Fir"],
        "latitude": 0.0001,
        "longitude": [10.0, 11, 12, 20, 21, 30],
        "population": [30, 10, 20, 10, 20, 10],
    }
)


@pytest.fixture
def fit(tmp_path, monkeypatch, capsys):
    """Run `fit` on the towns, and give its exit status and all that it printed."""
    monkeypatch.chdir(tmp_path)
    TOWNS.to_csv("towns.csv", index=False)
    TOWNS.iloc[[1, 3], :3].to_csv("two.csv", index=False)
    return lambda flags: (main(["fit", "towns.csv", *flags.split()]), "".join(capsys.readouterr()))


def test_fit_gives_the_share_the_uncovered_rows_a_model_and_a_certificate(fit):
    outputs = "--json --labels out.csv --model model.json --prove 60 --certificate plan.cert"
    _, printed = fit(f"-k 2 --objective coverage --radius 120 {outputs}")
    facts = json.loads(printed)
    assert (facts["covered"], facts["cost"]) == (0.9, 10)
    assert facts["site_names"] == ["Birch", "Elm"]  # Date covers the same, with longer trips
    assert pd.read_csv("out.csv")["covered"].tolist() == ["yes"] * 5 + ["no"]
    assert verify("plan.cert").verdict.endswith("can bring more than 90% of the weight within 120 km.")
    assert main(["assign", "model.json", "towns.csv", "--labels", "again.csv"]) == 0
    assert pd.read_csv("again.csv")["covered"].tolist() == ["yes"] * 5 + ["no"]
    assert "covered if that is within 120 km" in read_model("model.json").model.rule


def test_a_radius_in_miles_is_the_same_plan_and_its_command_gives_it_again(fit):
    _, printed = fit("-k 2 --objective coverage --radius 75 --miles")
    assert "2 depots bring 90% of the people within 75 miles." in printed
    assert "Left uncovered: 10 people in 1 place, namely Fir." in printed
    result = solve("towns.csv", 2, objective="coverage", radius=75, miles=True)
    assert "--radius 120.7008" in command_line(result.dataset, result.spec, "towns.csv")
    assert "--radius" not in command_line(result.dataset, result.spec.changed(objective="median"), "towns.csv")


@pytest.mark.parametrize(("cover", "k"), [("60%", 1), ("60.1%", 2), ("90%", 2), (0.91, 3), ("100%", 3)])
def test_a_share_gets_the_fewest_sites(cover, k):
    result = solve(TOWNS, objective="coverage", radius=120, cover=cover)
    assert result.k == k
    assert ("That is proven to be the fewest" if k > 1 else "There cannot be fewer") in repr(result)


def test_the_fewest_sites_are_those_of_the_integer_programme_or_are_not_called_proven(monkeypatch):
    options, distances = covering.case("rows", 3, 80, reach=0.2)
    fewest = next(k for k in range(1, 30) if covering.by_integer_programme(options | {"k": k}, distances) < 4.5)
    asked = {"objective": "coverage", "radius": 0.2, "cover": "95%", "scale": "none"}
    result = solve(options["X"], **asked)
    assert (result.k, result.cost <= 4) == (fewest, True)
    assert f"proven to be the fewest for 95%: no {fewest - 1} can" in repr(result)
    monkeypatch.setattr(coverage_counts, "_PROOF_WORK", -1)
    assert "it is not proven that there is none" in repr(solve(options["X"], **asked))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-k 2 --objective coverage", "Coverage needs a radius"),
        ("-k 2 --objective coverage --radius 0", "above 0"),
        ("-k 2 --objective coverage --radius=-3", "--radius must be a number"),
        ("-k 2 --radius 30", "--radius counts only for coverage: add --objective coverage."),
        ("--cover 90%", "--cover counts only for coverage"),
        ("-k 2 --objective coverage --radius 30 --cover 90%", "give it or k, not both"),
        ("--objective coverage --radius 30 --cover 90", "a share such as 90% or 0.9"),
        ("--objective coverage --radius 120 --cover 95% --candidates two.csv", "bring only 90% of the people"),
        ("-k 2 --objective coverage --radius 30 --max-size 70", "not with limits on size"),
    ],
)
def test_what_cannot_be_asked_gets_a_message(fit, flags, message):
    status, printed = fit(flags)
    assert status == 2
    assert message in printed


def test_existing_sites_that_may_close_are_kept_for_whom_they_cover(fit):
    asked = "--objective coverage --radius 120 --pin Fir --pin Birch --pin Date --closable"
    assert "1 depot brings 60% of the people within 120 km, against 100% with today's 3." in fit(f"{asked} -k 1")[1]
    _, printed = fit(f"{asked} --cover 90%")
    assert "2 depots bring 90% of the people within 120 km, against 100% with today's 3. Fir closes." in printed
    assert "proven to be the fewest" in printed


def test_auto_takes_the_count_after_which_one_more_reaches_few(fit):
    assert "After 3, one more reaches few" in fit("--objective coverage --radius 120")[1]


def test_a_radius_among_scaled_columns_is_refused():
    with pytest.raises(InputError, match="columns that are not scaled"):
        solve(np.arange(12.0).reshape(6, 2), 2, objective="coverage", radius=1, scale="standard")


def test_rows_with_no_route_to_the_sites_are_uncovered_in_every_output(tmp_path):
    roads = pd.DataFrame({"town": TOWNS.town, "North": [1, 2, 9, *[None] * 3], "South": [*[None] * 3, 1, 2, 3]})
    result = solve(
        TOWNS[["town", "population"]], 1, objective="coverage", radius=3, distances=roads, weight="population"
    )
    assert "1 depot brings 40% of the people within 3" in repr(result)
    assert result.clusters.isna().tolist() == [False] * 3 + [True] * 3  # North has the shorter trips
    for name in ("rows.csv", "report.html", "model.json", "work.cluster"):
        result.save(tmp_path / name)
    result.save(tmp_path / "sites.csv", "sites")
    for text in (repr(result), *((tmp_path / name).read_text() for name in ("rows.csv", "model.json", "sites.csv"))):
        assert "inf" not in text.lower()


def test_the_slides_have_the_share_its_proof_and_who_is_left(tmp_path):
    solve(TOWNS, 2, objective="coverage", radius=120).save(tmp_path / "plan.pptx")
    slides = slides_in((tmp_path / "plan.pptx").read_bytes())
    text = " ".join(slide.text for slide in slides)
    assert slides[1].title == "2 depots at Birch and Elm bring 90% of the people within 120 km"
    assert "no plan with 2 depots does better" in slides[-1].text
    assert "Left uncovered: 10 people in 1 place, namely Fir" in text
    assert "Each circle is 120 km" in text


def test_the_app_offers_it_for_places_alone_and_answers_on_every_page():
    assert "coverage" not in control(open_app(), "objective").options
    app = open_app(table=TOWNS.to_csv(index=False), k=2, objective="coverage")
    assert control(app, "radius").value > 0
    settle(control(app, "radius").set_value(120).run())
    assert words(app, "headline") == "2 depots bring 90% of the people within 120 km."
    assert words(app, "verdict").startswith("Optimal: no 2 of these places can bring more than 90% of the people")
    assert canvas_data(app, "stage")["run"]["objective"]["radius"] == pytest.approx(120)
    assert visit(app, "results").dataframe[0].value["People within 120 km"].tolist() == ["60", "30"]
    settle(visit(app, "choose_k"))
    assert "One more depot raises the share of the people within 120 km from 90% to 100%." in words(app, "headline")
    assert charts(app)[0]["data"][0]["y"][:3] == pytest.approx([0.6, 0.9, 1])
    settle(control(app, "cover").set_value(95).run())
    assert "proven to be the fewest for 95%: no 2 can reach more than 90%." in words(app, "text")
    app.button("place_these").click().run()
    assert words(visit(app, "cluster"), "headline") == "3 depots bring 100% of the people within 120 km."
    for page in ("data", "objectives", "geometry", "low_rank", "sdp_nmf"):
        assert not words(visit(app, page), "problem")
    control(visit(app, "cluster"), "radius").set_value(0).run()
    assert "above 0" in words(app, "problem")
