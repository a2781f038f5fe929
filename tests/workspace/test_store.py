import itertools
import os
from types import SimpleNamespace

import pytest

from explorer_core import InputError
from explorer_core.workspace import folders, store
from explorer_core.workspace.desk import Desk
from explorer_core.workspace.folders import DiskFolder, MemoryFolder
from explorer_core.workspace.store import Store, name_of, owner_of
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
    return sorted(recent.outline.settings.k for recent in kept.recent(owner))


def test_a_desk_comes_back_whole_and_to_its_owner_alone(kept):
    desk = Desk(with_everything()).choosing("wine").entering(Workspace())
    kept.save(ANN, "tab", desk)
    assert kept.desk(ANN, "tab") == desk
    assert (kept.desk(BEN, "tab"), kept.desk(ANN, "other")) == (None, None)


def test_an_edit_replaces_its_earlier_state_but_two_tabs_do_not_overwrite_each_other(kept, folder):
    first = on_file(k=2)
    kept.save(ANN, "left", Desk(first))
    kept.save(ANN, "left", Desk(first.changed(k=3)), replacing=first)
    assert ks(kept) == [3]
    kept.save(ANN, "right", Desk(first.changed(k=4)), replacing=first)
    kept.save(ANN, "third", Desk())
    assert (ks(kept), ks(kept, BEN)) == ([3, 4], [])
    assert kept.work(ANN, name_of(first.changed(k=3))) == kept.desk(ANN, "left").current
    assert contents(folder).count(SHOPS) == 1


def test_forgetting_leaves_no_copy_of_the_file_unless_other_work_uses_it(kept, folder):
    works = [on_file(k=2), on_file(k=3)]
    for tab, work in enumerate(works):
        kept.save(ANN, str(tab), Desk(work))
    kept.forget(ANN, name_of(works[0]))
    assert kept.work(ANN, name_of(works[1])) == works[1]
    kept.forget(ANN, name_of(works[1]))
    assert contents(folder) == []


def test_work_is_handed_over(kept):
    kept.save(ANN, "tab", Desk(on_file()))
    kept.hand_over(ANN, BEN)
    assert (ks(kept), ks(kept, BEN), kept.desk(BEN, "tab")) == ([], [3], Desk(on_file()))


def test_a_damaged_file_is_refused_and_saving_again_mends_it(kept, folder):
    kept.save(ANN, "tab", Desk(on_file()))
    folder.write(ANN, f"blob-{on_file().settings.source.file.blob.digest}", SHOPS[:-5])
    with pytest.raises(InputError, match="damaged"):
        kept.desk(ANN, "tab")
    kept.save(ANN, "tab", Desk(on_file()))
    assert kept.desk(ANN, "tab") == Desk(on_file())


def test_the_oldest_goes_when_room_or_time_runs_out_unless_its_tab_is_open(clock):
    folder = MemoryFolder()
    kept = Store(folder, 250_000, HOUR)
    for k in (1, 2, 3, 4):
        kept.save(ANN, str(k), Desk(on_file(bytes([k]) * 100_000, k=k)))
    kept.trim(open_tabs={"1"})
    assert ks(kept) == [3, 4]
    assert [bool(kept.desk(ANN, tab)) for tab in "1234"] == [True, False, True, True]
    clock.ticks = itertools.count(2 * HOUR)
    kept.trim()
    assert contents(folder) == []


def test_the_list_has_a_greatest_length(clock):
    kept = Store(MemoryFolder(), 10**9, HOUR)
    for k in range(1, 41):
        kept.save(ANN, str(k), Desk(on_file(k=k)))
    kept.trim()
    assert ks(kept) == list(range(11, 41))


@pytest.mark.skipif(os.name != "posix", reason="permissions")
def test_on_disk_only_the_user_can_read_it_and_a_failed_write_changes_nothing(tmp_path, monkeypatch):
    kept = Store(DiskFolder(tmp_path / "work"), 10**9, HOUR)
    kept.save(ANN, "tab", Desk(on_file()))
    paths = sorted(tmp_path.rglob("*"))
    assert {path.stat().st_mode & 0o777 for path in paths} == {0o700, 0o600}

    def fail(*_):
        raise OSError("full")

    monkeypatch.setattr(os, "replace", fail)
    with pytest.raises(OSError, match="full"):
        kept.save(ANN, "tab", Desk(on_file(k=4)))
    assert (sorted(tmp_path.rglob("*")), kept.desk(ANN, "tab")) == (paths, Desk(on_file()))
