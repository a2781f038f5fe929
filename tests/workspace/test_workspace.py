from dataclasses import fields, is_dataclass

import numpy as np
import pytest

from explorer_core.readers.file import ArrayBlob
from explorer_core.spec import FILE, GeneratorOptions
from explorer_core.workspace.default_specs import built_in
from explorer_core.workspace.tab_state import TabState
from explorer_core.workspace.workspace import Workspace
from tests.workspace.works import on_file, with_everything


def test_every_field_has_a_name_of_its_own_so_that_changed_finds_it():
    work = Workspace()
    parts = [work, work.view_options, work.spec, *filter(is_dataclass, vars(work.spec).values())]
    names = [field.name for part in parts for field in fields(part)]
    assert len(names) == len(set(names))
    with pytest.raises(TypeError, match="kk"):
        work.changed(kk=4)


def test_an_adopted_clustering_waits_for_its_settings_and_placed_sites_do_not():
    work = with_everything()
    assert work.changed(colour="shop", k=2).hand == work.hand
    other = work.changed(k=3)
    assert (other.adopted_run, other.hand) == (None, None)
    assert other.changed(k=2).adopted_run == work.adopted[0]


def test_columns_chosen_go_only_with_the_dimensions_that_they_name():
    work = Workspace(built_in("blobs", columns=("y",)))
    assert work.changed(recipe=GeneratorOptions(n=50)).spec.preparation.columns == ("y",)
    assert work.changed(recipe=GeneratorOptions(dimensions=5)).spec.preparation.columns is None


@pytest.mark.parametrize("mine", [with_everything(), Workspace().changed(k=4), Workspace(built_in("wine", k=7))])
def test_scenes_and_samples_leave_the_users_work_as_it_was(mine):
    in_scenes = TabState(mine).entering(Workspace(built_in("wine", seed=1))).entering(Workspace(built_in("moons")))
    assert in_scenes.leaving_scene().current == mine
    assert in_scenes.choosing("digits").choosing(mine.spec.data).current == mine


def test_work_that_came_of_a_scene_does_not_displace_the_users_own():
    mine = Workspace(built_in("wine", columns=("hue", "ash")))
    tab_state = TabState(mine).entering(Workspace(built_in("wine", seed=1)))
    tab_state = tab_state.editing(tab_state.current.changed(k=5))
    assert tab_state.leaving_scene().current == mine
    assert tab_state.choosing("iris").choosing("wine").current == mine


def test_a_scene_that_is_changed_on_the_stage_stays_a_scene():
    mine = Workspace(built_in("wine", k=4))
    entered = TabState(mine).entering(Workspace(built_in("wine", seed=1)))
    tab_state = entered.editing(entered.current.changed(k=2, hand=ArrayBlob.of(np.eye(2, 13)))).playing_on(entered)
    assert tab_state.leaving_scene().current == tab_state.choosing("iris").choosing("wine").current == mine


def test_other_work_on_the_same_sample_displaces_none():
    first, second = (Workspace(built_in("wine"), title=title) for title in ("First", "Second"))
    assert TabState(first).opening(second).choosing("iris").parked == (second, first)


def test_an_objective_passes_from_sample_to_sample_but_not_from_a_map():
    assert TabState(Workspace().changed(objective="center")).choosing("wine").current.spec.problem.objective == "center"
    assert TabState().choosing("cities").choosing("wine").current.spec == built_in("wine")


def test_the_latest_file_is_the_one_that_comes_back():
    second = on_file(b"x\n1\n2\n3\n")
    assert TabState(on_file()).opening(second).choosing("iris").choosing(FILE).current == second
