"""A click on a download button reaches the server some time after the button was drawn."""

import json

import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.media_file_storage import MediaFileStorageError
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage

from explorer_core.ui.streamlit_internals.downloads import DownloadKeeper
from tests.browsing import headline, set_k


def test_a_click_that_a_rerun_overtakes_still_gives_its_file(new_tab):
    delayed = []

    def delay_downloads(browser_side):
        server_side = browser_side.connect_to_server()

        def forward(message):
            if BackMsg.FromString(message).backend_operation_request.HasField("deferred_file"):
                delayed.append(lambda: server_side.send(message))
            else:
                server_side.send(message)

        browser_side.on_message(forward)

    tab = new_tab("/your-results?data=iris&k=3")
    headline(tab).to_contain_text("3 clusters")
    tab.route_web_socket("**/_stcore/stream", delay_downloads)
    tab.reload()
    tab.get_by_role("tab", name="Download").click()
    tab.get_by_role("button", name="Model (JSON)").click()
    for k in (4, 2):
        set_k(tab, k)
        headline(tab).to_contain_text(f"{k} clusters")
    (request,) = delayed
    with tab.expect_download() as waiting:
        request()
    assert len(json.loads(waiting.value.path().read_text())["sites"]) == 3


def test_files_outlast_their_buttons_by_some_rounds_and_no_longer():
    files = MediaFileManager(MemoryMediaFileStorage("/media"))
    autosaver = DownloadKeeper(files, rounds=2, is_connected=lambda _: True)
    old = files.add_deferred(lambda: b"old", "text/plain", "one place")
    new = files.add_deferred(lambda: b"new", "text/plain", "one place")
    for _ in range(2):
        files.remove_orphaned_files()
        autosaver.sweep()
    built = files.execute_deferred(old).removeprefix("/media/")
    for _ in range(2):
        files.remove_orphaned_files()
        autosaver.sweep()
    assert files.read_file(built).content == b"old"
    autosaver.sweep()
    assert files.read_file(built) is None
    assert set(files._deferred_callables) == {new}


def test_large_files_that_differ_in_one_byte_have_their_own_addresses():
    files = MediaFileManager(MemoryMediaFileStorage("/media"))
    DownloadKeeper(files, rounds=2, is_connected=lambda _: True)
    contents = [bytes(10**6) + label + bytes(3 * 10**6) for label in (b"1", b"2")]
    urls = [files.execute_deferred(files.add_deferred(each.__bytes__, "text/csv", "place")) for each in contents]
    assert [files.read_file(url.removeprefix("/media/")).content[10**6] for url in urls] == list(b"12")


def test_a_download_that_is_revoked_while_it_is_built_gets_no_address():
    files = MediaFileManager(MemoryMediaFileStorage("/media"))
    autosaver = DownloadKeeper(files, rounds=2, is_connected=lambda _: True)
    button = files.add_deferred(lambda: autosaver.revoke(session) or b"rows", "text/csv", "place")
    session = files._deferred_callables[button]["session_id"]
    with pytest.raises(MediaFileStorageError, match="revoked"):
        files.execute_deferred(button)
    assert not files._file_metadata


def test_a_download_is_served_only_while_its_tab_is_connected():
    files, connected = MediaFileManager(MemoryMediaFileStorage("/media")), [True]
    DownloadKeeper(files, rounds=2, is_connected=lambda _: connected[0])
    built = files.execute_deferred(files.add_deferred(lambda: b"rows", "text/csv", "place")).removeprefix("/media/")
    assert files.read_file(built).content == b"rows"
    connected[0] = False
    assert files.read_file(built) is None
