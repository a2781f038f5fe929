import pytest

from explorer_core.errors import InputError
from explorer_core.ui import autosave
from explorer_core.workspace.folders import DiskFolder, MemoryFolder
from explorer_core.workspace.store import Store, name_of
from explorer_core.workspace.tab_state import TabState
from tests.apps import checked, open_app, words
from tests.workspace.works import on_file

DIRECT = {"Host": "127.0.0.1:8501", "Origin": "http://127.0.0.1:8501"}


@pytest.mark.parametrize(
    ("address", "headers", "own"),
    [
        ("127.0.0.1", DIRECT, True),
        ("localhost", {"Origin": "http://localhost:8501"}, True),
        ("::1", {"Origin": "http://[::1]:8501"}, True),
        ("0.0.0.0", DIRECT, False),
        (None, DIRECT, False),
        ("127.0.0.1", DIRECT | {"X-Forwarded-For": "192.0.2.1"}, False),
        ("127.0.0.1", DIRECT | {"Origin": "https://clusters.example"}, False),
        ("127.0.0.1", DIRECT | {"Origin": "http://localhost:8080"}, False),
        ("127.0.0.1", {}, False),
    ],
)
def test_a_server_is_shared_on_another_address_or_behind_a_proxy(address, headers, own):
    assert autosave.is_own_machine(address, 8501, headers) is own


@pytest.mark.parametrize(
    ("flag", "own", "on_disk"), [(None, True, True), (None, False, False), ("1", False, True), ("0", True, False)]
)
def test_the_flags_decide_before_the_address(flag, own, on_disk, monkeypatch):
    monkeypatch.delenv(autosave.KEEP_VARIABLE, raising=False)
    if flag:
        monkeypatch.setenv(autosave.KEEP_VARIABLE, flag)
    assert (autosave.store_for(own) is not autosave.MEMORY) == on_disk


def test_when_the_disk_fails_work_is_kept_in_memory_and_the_user_is_told(tmp_path):
    (tmp_path / "a file").touch()
    autosaver = autosave.Autosaver(Store(DiskFolder(tmp_path / "a file" / "work"), 10**9, 60), "owner-1", "tab")
    autosaver.save(TabState(on_file()))
    assert "cannot be saved on disk" in autosaver.trouble
    assert autosave.MEMORY.tab_state("owner-1", "tab") == TabState(on_file())


def test_a_folder_that_cannot_be_written_keeps_its_list(tmp_path, monkeypatch):
    autosaver = autosave.Autosaver(Store(DiskFolder(tmp_path), 10**9, 60), "owner-2", "tab")
    old, new = on_file(k=2), on_file(k=4)
    autosaver.save(TabState(old))

    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(DiskFolder, "write", refuse)
    monkeypatch.setattr(DiskFolder, "delete", refuse)
    autosaver.save(TabState(new))
    with pytest.raises(PermissionError):
        autosaver.forget(name_of(old))
    assert "Permission denied" in autosaver.trouble
    assert {autosaver.work(recent.name) for recent in autosaver.recent()} == {old, new}


@pytest.mark.parametrize("work", [on_file(), TabState().current.changed(title="Secret")])
def test_another_tab_does_not_bring_forgotten_work_back_even_on_another_server(tmp_path, work):
    first, second = (autosave.Autosaver(Store(DiskFolder(tmp_path), 10**9, 60), "owner-3", tab) for tab in "ab")
    for autosaver in (first, second):
        autosaver.save(TabState(work))
    first.forget(name_of(work))
    for k in (4, 5):
        second.save(TabState(work.changed(k=k)), replacing=work)
        work = work.changed(k=k)
    assert (first.recent(), first.store.tab_state("owner-3", "b")) == ([], TabState())

    later = autosave.Autosaver(first.store, "owner-3", "c")
    later.save(TabState(work))
    assert len(later.recent()) == 1


def test_the_user_is_told_while_work_is_too_large_to_keep():
    autosaver = autosave.Autosaver(Store(MemoryFolder(), 50_000, 60), "owner-4", "tab")
    autosaver.save(TabState(on_file(bytes(60_000))))
    assert "no room to keep this work" in autosaver.trouble
    autosaver.save(TabState(on_file()))
    assert autosaver.trouble == ""


def test_forgetting_play_in_a_scene_leads_back_to_the_users_work():
    mine, played = on_file(), TabState().current.changed(pins=((1.0, 2.0, 3.0, 4.0),))
    tab_state = TabState(mine).entering(TabState().current).editing(played)
    assert tab_state.without(lambda work: work == played) == TabState(mine)


@pytest.mark.parametrize("is_gone", [False, True])
def test_forget_on_an_entry_that_has_gone_stale_forgets_the_edited_work_or_says_why_not(is_gone):
    app = open_app(table="x\n0\n1\n10\n11\n", k=2)
    app.session_state["kept"] = True
    checked(app.run())
    visit = app.session_state["visit"]
    work, other_tab = visit.tab_state.current, autosave.Autosaver(visit.autosaver.store, visit.autosaver.owner, "b")
    if is_gone:
        other_tab.store.discard(other_tab.owner, name_of(work))
    else:
        other_tab.save(TabState(work.changed(k=3)), replacing=work)
    app.button(key=f"forget-{name_of(work)}").click()
    app.session_state["kept"] = True
    assert ("no longer kept" if is_gone else "is forgotten") in words(checked(app.run()))
    assert other_tab.recent() == []


def test_a_stale_entry_never_stands_for_work_that_was_listed_beside_it_or_for_one_of_two_edits():
    autosaver = autosave.Autosaver(Store(MemoryFolder(), 10**9, 60), "owner-5", "tab")
    for k in (2, 3):
        autosaver.save(TabState(on_file(k=k)))
    listed = autosaver.recent()
    (entry,) = [recent for recent in listed if recent.name == name_of(on_file(k=2))]
    autosaver.save(TabState(on_file(k=4)), replacing=on_file(k=2))
    assert autosaver.latest_name(entry, listed) == name_of(on_file(k=4))
    autosaver.save(TabState(on_file(k=5)), replacing=on_file(k=2))
    with pytest.raises(InputError, match="Choose again"):
        autosaver.latest_name(entry, listed)
