from dataclasses import replace

import pytest

from explorer_core.data.generate import Recipe
from explorer_core.ui.scenes import SCENES
from explorer_core.ui.settings import FILE, Settings, from_link, to_link

UNUSUAL = Settings("rings", Recipe(77, 3, 2, 9.5, 12), "robust", 7, "center", True, "farthest", 5)


@pytest.mark.parametrize("settings", [Settings(), UNUSUAL, *(scene.settings for scene in SCENES)])
def test_a_link_reopens_the_same_settings(settings):
    assert from_link(to_link(settings)) == (settings, "")


def test_a_sample_brings_its_k_and_scaling():
    settings, _ = from_link({"data": "Cancer"})
    assert (settings.k, settings.scale) == (2, "standard")


@pytest.mark.parametrize(
    ("name", "value"),
    [("k", "0"), ("k", "3.5"), ("k", "1e9"), ("objective", "mode"), ("data", "../x"), ("separation", "nan"), ("n", "")],
)
def test_a_mangled_part_falls_back_and_is_named(name, value):
    settings, sentence = from_link({"seed": "4", name: value})
    assert settings == Settings(seed=4)
    assert f"({name})" in sentence


def test_a_link_says_only_that_there_was_a_file():
    link = to_link(replace(Settings().with_data(FILE), k=5))
    assert link == {"data": "file", "k": "5", "objective": "means", "seed": "0"}
    settings, sentence = from_link(link)
    assert settings == Settings()
    assert sentence.startswith("A file outlasts neither a reload nor a link")
