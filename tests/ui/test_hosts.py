import pytest

from explorer_core import InputError
from explorer_core.ui.allowed_hosts import public_host, refusal

LOOPBACK, NETWORK = "127.0.0.1", "0.0.0.0"
PUBLIC = ["clusters.example", "team.example:8443"]


@pytest.mark.parametrize(
    ("address", "public", "host", "origin", "answered"),
    [
        (LOOPBACK, [], "127.0.0.1:8501", None, True),
        (LOOPBACK, [], "LOCALHOST:9000", "http://localhost:9000", True),  # through an SSH tunnel
        ("::1", [], "[::1]:8501", "http://[::1]:8501", True),
        (LOOPBACK, [], "other.example:8501", "http://other.example:8501", False),
        (LOOPBACK, [], "other.example:8501", None, False),
        (LOOPBACK, [], "localhost.other.example", None, False),
        (LOOPBACK, [], "other.example@localhost", None, False),
        (LOOPBACK, [], "", None, False),
        (LOOPBACK, [], "localhost:8501", "http://localhost:3000", False),
        (LOOPBACK, [], "localhost:8501", "null", False),
        (LOOPBACK, [], "127.0.0.1:8501", "https://clusters.example", False),
        (LOOPBACK, PUBLIC, "clusters.example", "https://clusters.example", True),
        (LOOPBACK, PUBLIC, "clusters.example:443", "https://clusters.example", True),
        (LOOPBACK, PUBLIC, "127.0.0.1:8501", "https://clusters.example", True),  # the proxy rewrites Host
        (LOOPBACK, PUBLIC, "team.example", "https://team.example:8443", True),  # or drops its port
        (LOOPBACK, PUBLIC, "clusters.example", "https://clusters.example:444", False),
        (LOOPBACK, PUBLIC, "other.example", None, False),
        (NETWORK, [], "office-pc:8501", "http://office-pc:8501", True),
        (NETWORK, [], "office-pc:8501", "http://other.example", False),
        (NETWORK, PUBLIC, "office-pc:8501", None, False),
    ],
)
def test_who_is_answered(address, public, host, origin, answered):
    assert (refusal(host, origin, address, public) == "") is answered


def test_a_public_host_is_written_as_a_browser_sends_it():
    assert public_host(" Clusters.Example:443") == "clusters.example"


@pytest.mark.parametrize("text", ["", "*", "https://clusters.example", "clusters.example/app", "a,b"])
def test_a_public_host_that_is_no_host_is_refused(text):
    with pytest.raises(InputError, match="A public host is a name such as"):
        public_host(text)
