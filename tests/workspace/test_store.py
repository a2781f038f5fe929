import itertools
import os
from types import SimpleNamespace

import numpy as np
import pytest

from explorer_core import InputError
from explorer_core.readers.file import ArrayBlob
from explorer_core.workspace import folders, store
from explorer_core.workspace.folders import DiskFolder, MemoryFolder
from explorer_core.workspace.store import Store, StoreFull, marks_of, name_of, owner_of
from explorer_core.workspace.tab_state import TabState
from explorer_core.workspace.workspace import Workspace
from tests.workspace.works import SHOPS, on_file, with_everything

ANN, BEN = owner_of("a" * 32), owner_of("b" * 32)
HOUR = 3600


@pytest.fixture(params=["disk", "memory"])
def folder(request, tmp_path):
    return DiskFolder(tmp_path / "work") if request.param == "disk" else MemoryFolder()


@pytest.fixture
def kept(folder):
    return Store(folder, 10**9, HOUR)


@pytest.fixture
def clock(monkeypatch):
    """Moves on by a second at each look."""
    now = SimpleNamespace(ticks=itertools.count(), time=lambda: next(now.ticks))
    monkeypatch.setattr(folders, "time", now)
    monkeypatch.setattr(store, "time", now)
    return now


def contents(folder):
    return [folder.read(entry.owner, entry.name) for entry in folder.entries()]


def ks(kept, owner=ANN):
    return sorted(recent.outline.spec.k for recent in kept.recent(owner))


def test_a_desk_comes_back_whole_and_to_its_owner_alone(kept):
    tab_state = TabState(with_everything()).choosing("wine").entering(Workspace())
    kept.save(ANN, "tab", tab_state)
    assert kept.tab_state(ANN, "tab") == tab_state
    assert (kept.tab_state(BEN, "tab"), kept.tab_state(ANN, "other")) == (None, None)


def test_an_edit_replaces_its_earlier_state_but_two_tabs_do_not_overwrite_each_other(kept, folder):
    first = on_file(k=2)
    kept.save(ANN, "left", TabState(first))
    kept.save(ANN, "left", TabState(first.changed(k=3)), replacing=first)
    assert ks(kept) == [3]
    kept.save(ANN, "right", TabState(first.changed(k=4)), replacing=first)
    kept.save(ANN, "third", TabState())
    assert (ks(kept), ks(kept, BEN)) == ([3, 4], [])
    assert kept.work(ANN, name_of(first.changed(k=3))) == kept.tab_state(ANN, "left").current
    assert contents(folder).count(SHOPS) == 1


def test_forgetting_leaves_no_copy_of_the_file_unless_other_work_uses_it(kept, folder):
    works = [on_file(k=2), on_file(k=3)]
    for tab, work in enumerate(works):
        kept.save(ANN, str(tab), TabState(work))
    kept.forget(ANN, name_of(works[0]))
    assert kept.work(ANN, name_of(works[1])) == works[1]
    kept.forget(ANN, name_of(works[1]))
    assert not any(b"shops" in content or SHOPS in content for content in contents(folder))


def test_forgetting_takes_the_work_off_every_desk_and_leaves_the_rest(kept):
    titled, other = Workspace(title="Secret"), on_file()
    kept.save(ANN, "shows it", TabState(titled))
    kept.save(ANN, "put it aside", TabState(titled).opening(other))
    kept.forget(ANN, name_of(titled))
    assert (kept.tab_state(ANN, "shows it"), kept.tab_state(ANN, "put it aside")) == (TabState(), TabState(other))
    ((name, marks),) = kept.tombstones(ANN).items()
    assert (bool(marks & marks_of(titled)), bool(marks & marks_of(other))) == (True, False)
    assert (kept.tombstones(ANN, known={name}), kept.tombstones(BEN)) == ({}, {})


def test_work_is_handed_over(kept):
    kept.save(ANN, "tab", TabState(on_file()))
    kept.hand_over(ANN, BEN)
    assert (ks(kept), ks(kept, BEN), kept.tab_state(BEN, "tab")) == ([], [3], TabState(on_file()))


def test_a_damaged_file_is_refused_and_saving_again_mends_it(kept, folder):
    kept.save(ANN, "tab", TabState(on_file()))
    folder.write(ANN, f"blob-{on_file().spec.source.file.blob.digest}", SHOPS[:-5])
    with pytest.raises(InputError, match="damaged"):
        kept.tab_state(ANN, "tab")
    kept.save(ANN, "tab", TabState(on_file()))
    assert kept.tab_state(ANN, "tab") == TabState(on_file())


def large(k, size=100_000):
    return on_file(bytes([k]) * size, k=k)


def test_old_work_goes_unless_its_tab_is_open(clock):
    folder = MemoryFolder()
    kept = Store(folder, 10**9, HOUR)
    for k in (1, 2, 3):
        kept.save(ANN, str(k), TabState(large(k)))
    kept.forget(ANN, name_of(large(3)))
    clock.ticks = itertools.count(2 * HOUR)
    kept.trim(open_tabs={"1"})
    assert (ks(kept), kept.tab_state(ANN, "1"), kept.tab_state(ANN, "2")) == ([], TabState(large(1)), None)
    kept.trim()
    assert contents(folder) == []


def test_an_upload_evicts_its_owners_oldest_work_and_nobody_elses(clock):
    folder = MemoryFolder()
    kept, tab_state = Store(folder, 350_000, HOUR), TabState()
    kept.save(BEN, "ben", TabState(large(9)))
    evicted = []
    for k in (1, 2, 3, 4):
        tab_state = tab_state.opening(large(k))
        evicted.append([old.outline.spec.k for old in kept.save(ANN, "ann", tab_state)])
        assert sum(map(len, contents(folder))) <= 350_000
        assert kept.tab_state(ANN, "ann").current == large(k)
    kept.trim()
    assert (evicted, ks(kept), ks(kept, BEN)) == ([[], [], [1], [2]], [3, 4], [9])


@pytest.mark.parametrize(("most", "most_each"), [(350_000, 0), (10**9, 250_000)])
def test_work_that_cannot_fit_is_refused_and_evicts_nothing(most, most_each):
    folder = MemoryFolder()
    kept = Store(folder, most, HOUR, most_each)
    kept.save(BEN, "ben", TabState(large(9)))
    kept.save(ANN, "ann", TabState(large(1)))
    before = contents(folder)
    with pytest.raises(StoreFull):
        kept.save(ANN, "ann", TabState(large(2, 260_000)))
    assert contents(folder) == before


def test_small_work_is_not_evicted_in_vain(clock):
    kept = Store(MemoryFolder(), 150_000, HOUR)
    for work in (large(1, 10), large(2), large(3)):
        kept.save(ANN, "tab", TabState(work))
    assert ks(kept) == [1, 3]


def test_the_list_has_a_greatest_length(clock):
    kept = Store(MemoryFolder(), 10**9, HOUR)
    evicted = [old for k in range(1, 41) for old in kept.save(ANN, str(k), TabState(on_file(k=k)))]
    kept.trim()
    assert (ks(kept), [old.outline.spec.k for old in evicted]) == (list(range(11, 41)), list(range(1, 11)))


@pytest.mark.parametrize("room", [10**9, 130_000])
def test_play_with_a_scene_never_pushes_out_a_file_or_a_titled_sample(clock, room):
    kept, scene = Store(MemoryFolder(), room, HOUR), Workspace()
    mine = [large(2), Workspace(title="For Monday")]
    for work in mine:
        kept.save(ANN, "tab", TabState(work))
    tab_state = TabState(mine[0])
    for drag in range(40):
        tab_state = tab_state.entering(scene).editing(scene.changed(hand=ArrayBlob.of(np.full((3, 4), drag))))
        kept.save(ANN, "tab", tab_state, replacing=scene)
        kept.trim()
    assert [kept.work(ANN, name_of(work)) for work in mine] == mine
    assert kept.tab_state(ANN, "tab") == tab_state
    assert len(kept.recent(ANN)) <= 32


@pytest.mark.skipif(os.name != "posix", reason="permissions")
def test_on_disk_only_the_user_can_read_it_and_a_failed_write_changes_nothing(tmp_path, monkeypatch):
    kept = Store(DiskFolder(tmp_path / "work"), 10**9, HOUR)
    kept.save(ANN, "tab", TabState(on_file()))
    paths = sorted(tmp_path.rglob("*"))
    assert {path.stat().st_mode & 0o777 for path in paths} == {0o700, 0o600}

    def fail(*_):
        raise OSError("full")

    monkeypatch.setattr(os, "replace", fail)
    with pytest.raises(OSError, match="full"):
        kept.save(ANN, "tab", TabState(on_file(k=4)))
    assert (sorted(tmp_path.rglob("*")), kept.tab_state(ANN, "tab")) == (paths, TabState(on_file()))
