"""A click on a download button reaches the server some time after the button was drawn."""

import json

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage

from explorer_core.ui.streamlit_internals import DownloadKeeper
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
    keeper = DownloadKeeper(files, rounds=2)
    old = files.add_deferred(lambda: b"old", "text/plain", "one place")
    new = files.add_deferred(lambda: b"new", "text/plain", "one place")
    for _ in range(2):
        files.remove_orphaned_files()
        keeper.sweep()
    built = files.execute_deferred(old).removeprefix("/media/")
    for _ in range(2):
        files.remove_orphaned_files()
        keeper.sweep()
    assert files.read_file(built).content == b"old"
    keeper.sweep()
    assert files.read_file(built) is None
    assert set(files._deferred_callables) == {new}
