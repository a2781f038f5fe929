"""What a plan of depots says on its slides: the sites' names, the map's frame and labels, and the losses."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from explorer_core import read_model, solve
from explorer_core.export.story.last_slide import last_slide
from explorer_core.export.story.outline import story_of
from explorer_core.figures.picture import HEIGHT, SITE_RADIUS, TYPE_SIZE, WIDTH, picture_of
from explorer_core.runtime.resumable import finish
from explorer_core.workspace.auto_k import advising_k

# On the equator, where a degree is 111.2 km.
TOWNS = pd.DataFrame(
    {"town": ["Ash", "Birch", "Elm", "Fir"], "lon": [10, 11, 15, 17], "people": [60, 10, 20, 10], "lat": 0}
)


def slides_of(result):
    return [part for part in story_of(result.known_findings()).parts if part.on_slides]


def customers():
    offsets = np.tile([[0.01, 0], [-0.01, 0], [0, 0.01], [0, -0.01]], (4, 1))
    latitude, longitude = (np.repeat([[53.8, -1.55], [51.45, -2.59]], 8, axis=0) + offsets).T
    ids, cities = [f"C{i:04}" for i in range(16)], np.repeat(["Leeds", "Bristol"], 8)
    return pd.DataFrame({"customer_id": ids, "city": cities, "lat": latitude, "lon": longitude})


def mainland_and_islands(islands):
    """A grid of 36 places, and two far to the west that each weigh as much as `islands` of those."""
    latitude, longitude = np.mgrid[38:41:6j, -8:-5:6j].reshape(2, -1)
    return pd.DataFrame(
        {
            "town": [*(f"Town {chr(65 + i // 6)}{chr(97 + i % 6)}" for i in range(36)), "Horta", "Velas"],
            "lat": [*latitude, 38.5, 38.7],
            "lon": [*longitude, -28.6, -28.2],
            "people": [100] * 36 + [100 * islands + 1, 100 * islands],
        }
    )


def test_the_slides_name_the_towns_and_round_the_trips():
    overview, depots, losses, _ = slides_of(solve(TOWNS, 2, objective="medoids", kind="places"))
    assert overview.title == "2 depots at Ash and Elm: 33.4 km a person on average"
    assert [row[1].text for row in overview.grids[0].rows] == ["70%", "30%"]
    assert depots.lead == "The longest trip is 222 km, from Fir."
    assert [cell.text for cell in depots.grids[0].rows[0][1:]] == ["2 places, incl. Ash", "70", "16 km", "111 km"]
    # Without Ash, 60 people go 5° further and 10 go 3°; without Elm, 30 go 5°.
    assert losses.title == "Ash matters most: without it, the average trip would rise by 367 km"
    assert losses.drawing.own.texts == ["+367 km", "+167 km"]


def test_the_last_slide_says_in_plain_words_what_is_proven():
    result = solve(TOWNS, 2, objective="medoids", kind="places")
    proof = last_slide(result.investigate(5)).grids[0].rows[-1][1].text
    assert proof == "It is proven that under these conditions no plan with 2 depots does better, to within 0.01%."


def test_a_site_among_customers_is_named_after_their_town():
    assert sorted(solve(customers(), 2).names) == ["near Bristol", "near Leeds"]
    assert sorted(name[5:] for name in solve(customers(), 2, on_rows=True).names) == [" (Bristol)", " (Leeds)"]


def test_places_with_only_numbers_are_not_named_in_sentences():
    overview, depots, *_ = slides_of(solve(customers().drop(columns="city"), 2))
    assert overview.title.startswith("2 depots: ")
    assert depots.lead == "The longest trip is 1.1 km."


def test_sites_in_one_town_have_different_names():
    assert len(set(solve(customers().assign(city=["Leeds"] * 15 + ["York"]), 4).names)) == 4


def test_a_site_far_from_every_place_is_not_called_near_and_a_model_does_not_name_the_place(tmp_path):
    result = solve(TOWNS, 1, objective="center", kind="places")
    assert list(result.names) == ["167 km from Elm"]
    result.save(tmp_path / "model.json")
    assert read_model(tmp_path / "model.json").model.site_names == ("Site 1",)


def test_a_headline_names_every_site_or_none():
    towns = TOWNS.assign(town=["Ash", "Birch", "Elm", "Fir, WA"], lon=[10, 12, 14, 40])
    overview = slides_of(solve(towns.drop(1), 2, objective="center", kind="places"))[0]
    assert overview.title == "2 depots: the longest trip is 222 km"
    assert slides_of(solve(towns, 4, kind="places"))[0].title.startswith("4 depots at Ash, Elm, Birch and Fir (WA): ")
    assert slides_of(solve(mainland_and_islands(1), 7, objective="medoids"))[0].title.startswith("7 depots: ")


def test_a_site_is_named_after_a_city_just_past_50_km_with_its_state_if_it_has_a_namesake(tmp_path):
    # The middle of the four is at 10°: 11 km from Birch and 52 km from Ash.
    towns = TOWNS.assign(lon=[10.47, 10.1, 5, 15], state=["Ohio", "Ohio", "Utah", "Iowa"])
    assert list(solve(towns, 1, objective="center", kind="places").names) == ["near Ash"]
    towns = towns.assign(town=["Ash", "Birch", "Ash", "Fir"], state=["Ohio", "Ohio", "Utah", "Utah"])
    assert list(solve(towns, 1, objective="center", kind="places").names) == ["near Ash, Ohio"]
    hamlets = pd.DataFrame({"town": [f"{c}by" for c in "BCDEFGHIJKLMNOPQRSTUVWXYZ"], "lon": np.linspace(6, 8, 25)})
    towns = pd.concat([towns, hamlets.assign(lat=0, people=1, state="Utah")], ignore_index=True)
    result = solve(towns, 1, objective="center", kind="places")
    assert list(result.names) == ["near Ash, Ohio"]
    result.save(tmp_path / "model.json")
    assert read_model(tmp_path / "model.json").model.site_names == ("Site 1",)


def test_the_slide_on_counts_gives_the_figures_and_the_rule_of_the_advice():
    result = solve(mainland_and_islands(1)[:36], objective="medoids")
    slides = [part for part in story_of(result.investigate(20)).parts if part.on_slides]
    (counts,) = (part for part in slides if "would save" in part.title)
    reason = finish(advising_k(result.dataset, result.spec)).finding
    further, last, little = re.findall(r"[\d.]+ km", reason)
    assert re.findall(r"[\d.]+ km", f"{counts.title} {counts.lead}") == [last, further, little]
    assert counts.lead.endswith("is not counted, so how many to have is a judgement.")
    assert all("Distances are as the crow flies, not by road." in part.notes for part in slides[:2])


@pytest.mark.parametrize(("islands", "dots"), [(1, 36), (10, 38)])
def test_a_map_leaves_out_far_places_only_if_few_live_there(islands, dots):
    result = solve(mainland_and_islands(islands), 2, objective="center")
    picture = picture_of(result.display, result.clustering, names=["A", "B"])
    assert len(picture.dots) == dots
    assert ("Off the map: Horta and Velas." in picture.caption) == (dots == 36)
    assert sum(label.text.endswith("(off the map)") for label in picture.letterings) == (dots == 36)
    assert ((picture.sites > 0) & (picture.sites < (WIDTH, HEIGHT))).all()


def test_nothing_on_a_crowded_map_is_printed_over_anything_else():
    result = solve(mainland_and_islands(10), 9, objective="medoids")
    picture = picture_of(result.display, result.clustering, names=result.names)
    labels = [((label.u, label.v), (label.backing / 2, TYPE_SIZE / 2)) for label in picture.letterings if label.backing]
    assert len(labels) >= 4
    assert min(np.linalg.norm(a - b) for a, b in combinations(picture.sites, 2)) >= 2 * SITE_RADIUS
    boxes = [*labels, *((at, (SITE_RADIUS, SITE_RADIUS)) for at in picture.sites)]
    for i, (at, half) in enumerate(labels):
        assert all((np.abs(np.subtract(at, other)) >= np.add(half, size)).any() for other, size in boxes[i + 1 :])


def test_the_advised_count_of_depots_goes_by_trips_and_not_by_groups(monkeypatch):
    result = solve(mainland_and_islands(1)[:36])
    advice = finish(advising_k(result.dataset, result.spec))
    assert advice.k == result.k
    assert "one more saves little" in advice.reasons[advice.k]
    monkeypatch.setattr("explorer_core.workspace.auto_k._MOST_PLACES", 20)
    assert finish(advising_k(result.dataset, result.spec)).finding.endswith("on a sample of 20 places.")
