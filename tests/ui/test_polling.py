import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.forward_msg_queue import ForwardMsgQueue

from explorer_core.ui.streamlit_internals.polling import BrowserCache, LeanPolling

FINISHED = ForwardMsg(script_finished=ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY).SerializeToString()


def element(name):
    message = ForwardMsg(hash=name)
    message.delta.fragment_id = "poll"
    message.delta.new_element.markdown.body = name * 2000
    message.metadata.delta_path[:] = [0, 3]
    return message.SerializeToString()


def request(cached=(), is_poll=True):
    return BackMsg(rerun_script={"is_auto_rerun": is_poll, "cached_message_hashes": cached}).SerializeToString()


def test_an_element_is_sent_once_until_the_browser_may_have_dropped_it():
    cache = BrowserCache(max_age=6)
    assert ForwardMsg.FromString(cache.shorten(element("a"))).metadata.cacheable
    for _ in range(10):
        cache.shorten(FINISHED)
        again = ForwardMsg.FromString(cache.shorten(element("a")))
        assert (again.ref_hash, again.metadata.delta_path) == ("a", [0, 3])
    for _ in range(3):
        cache.shorten(FINISHED)
    assert ForwardMsg.FromString(cache.shorten(element("a"))).HasField("delta")


def test_a_poll_is_skipped_while_an_answer_is_on_its_way_but_a_click_is_not():
    cache = BrowserCache(max_age=6)
    assert not cache.is_early_poll(request())
    cache.shorten(element("a"))
    assert cache.is_early_poll(request())
    assert not cache.is_early_poll(request(is_poll=False))
    assert not cache.is_early_poll(request(["a"]))
    assert not cache.is_early_poll(b"\xff")
    assert not all(cache.is_early_poll(request()) for _ in range(200))


@pytest.mark.parametrize("kind", ["file_urls_response", "backend_operation_response"])
def test_a_rerun_does_not_drop_the_answer_to_an_upload_or_a_download(kind):
    LeanPolling(app=None)
    queue, answer = ForwardMsgQueue(), ForwardMsg(**{kind: {}})
    queue.enqueue(ForwardMsg.FromString(element("a")))
    queue.enqueue(answer)
    queue.clear(retain_lifecycle_msgs=True)  # as Streamlit does when a run begins
    assert queue.flush() == [answer]
