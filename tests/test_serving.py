"""Who reaches a running server, directly, through nginx and over a slow link, and how much memory they get."""

import http.client
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from benchmarks.serving import ROOT, free_port, serve
from tests.browsing import headline, set_k, start_upload, upload
from tests.slow_link import slow_link

APP = [sys.executable, "-m", "explorer_core", "app", "--no-browser"]
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}
# `streamlit run app.py`, with stand-ins for the look-ups of its address, which print a word and send nothing. It takes
# the branch of a server that is open to the network when it prints its address, yet listens on loopback.
WATCHED = """
from streamlit import config, net_util
from streamlit.web import cli

net_util.get_internal_ip = net_util.get_external_ip = lambda: print("LOOK-UP", flush=True)
is_set = config.is_manually_set
config.is_manually_set = lambda option: option != "server.address" and is_set(option)
cli.main()
"""


def status(url, path, **headers):
    with closing(http.client.HTTPConnection(url.removeprefix("http://"), timeout=60)) as connection:
        connection.request("GET", path, headers=headers | (HANDSHAKE if path.endswith("stream") else {}))
        return connection.getresponse().status


def test_every_route_refuses_foreign_names_and_pages_and_the_server_looks_nothing_up(tmp_path):
    command = [sys.executable, "-c", WATCHED, "run", "app.py", "--server.headless=true", "--server.port"]
    env = os.environ | {"CLUSTER_EXPLORER_PUBLIC_HOST": "clusters.example"}
    routes = {"/": 200, "/_stcore/health": 200, "/your-data": 200, "/media/none.csv": 404, "/_stcore/stream": 101}
    with (tmp_path / "log").open("w") as log, serve(command, env=env, stdout=log, stderr=log) as (url, _):
        for path, usual in routes.items():
            assert status(url, path, Origin=url) == usual
            assert status(url, path, Origin="https://clusters.example") == usual
            assert status(url, path, Host="other.example") == 403
            assert status(url, path, Host="other.example", Origin="http://other.example") == 403
            assert status(url, path, Origin="http://127.0.0.1:1") == 403
    printed = (tmp_path / "log").read_text()
    assert "--public-host" in printed
    assert "LOOK-UP" not in printed


@contextmanager
def nginx(folder, port, app_url):
    """The manual's configuration, with its ports and paths changed."""
    (site,) = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/serving.md").read_text(encoding="utf-8"), re.DOTALL)
    changes = {"listen 443": f"listen 127.0.0.1:{port}", "http://127.0.0.1:8501": app_url, "/etc/nginx": str(folder)}
    for old, new in changes.items():
        assert old in site
        site = site.replace(old, new)
    spools = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    user = "user root;" if os.geteuid() == 0 else ""  # or it could not read the test's folder
    frame = f"{user} daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {spools} {site} }}"
    (folder / "nginx.conf").write_text(frame)
    (folder / "clusters.users").write_text("ann:{PLAIN}secret\n")
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=clusters -keyout clusters.key -out clusters.crt"
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        try:
            while not _listens(port):
                assert proxy.poll() is None
                time.sleep(0.05)
            yield
        finally:
            proxy.terminate()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_the_app_works_behind_the_manuals_nginx(new_tab, tmp_path):
    if NGINX is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No nginx: on Debian, `apt-get install nginx-light`.")
    port = free_port()
    host = f"clusters.localhost:{port}"  # Chromium takes it for loopback, and the app for a name like any other
    mine = tmp_path / "mine.csv"
    mine.write_text("x,y,note\n" + "".join(f"{i % 2 * 99},{i % 7},{'words ' * 500}\n" for i in range(400)))  # 1.2 MB
    env = os.environ | {"CLUSTER_EXPLORER_HOME": str(tmp_path / "home")}
    with serve([*APP, "--public-host", host, "--port"], env=env) as (url, _), nginx(tmp_path, port, url):
        log_in = {"http_credentials": {"username": "ann", "password": "secret"}, "ignore_https_errors": True}
        tab = new_tab(url=f"https://{host}", **log_in)
        upload(tab, mine)
        headline(tab).to_contain_text("400 points of mine.csv")
        tab.get_by_role("button", name="Save and reopen").click()
        with tab.expect_download() as project:
            tab.get_by_role("button", name="Save project").click()
        assert project.value.path().read_bytes().startswith(b"PK")
        tab.close()
    assert not (tmp_path / "home").exists()


def test_a_polling_page_goes_on_over_a_slow_link(new_tab, server):
    with slow_link(server, 3_000_000) as link:
        tab = new_tab("/_stcore/health", url=link.url)
        received = []
        tab.on("websocket", lambda stream: stream.on("framereceived", lambda frame: received.append(frame)))
        tab.goto(link.url + "/sdp-and-nmf?data=blobs&k=4&separation=1&n=150")
        tab.get_by_text("Add the cuts", exact=True).click()
        headline(tab).to_contain_text(re.compile(r"with [\d,]+ cuts"))
        set_k(tab, 2)
        headline(tab).to_contain_text("into 2 groups")
        tab.close()
    messages = [ForwardMsg.FromString(frame) for frame in received]
    partitions = [each.hash for each in messages if "heatmap-partition" in each.delta.new_element.plotly_chart.id]
    assert len(partitions) == len(set(partitions)) > 0
    assert sum(each.ref_hash in partitions for each in messages) >= 2  # every poll draws it
    assert link.sockets == 1


def test_a_table_past_the_cap_on_memory_is_refused_until_another_tab_closes(new_tab, tmp_path):
    large = "/your-data?data=blobs&n=10000&dimensions=10&k=2"  # 6 MB, by the estimate
    (tmp_path / "large.csv").write_text("x,y\n" + "1.2345,6.789\n" * 130_000)
    with serve([*APP, "--max-memory", "0.01", "--port"]) as (url, _):
        first = new_tab(large, url=url)
        headline(first).to_contain_text("Of 10 columns")
        first.reload()
        headline(first).to_contain_text("Of 10 columns")

        second = new_tab(large, url=url)
        expect(second.locator(".problem")).to_contain_text("needs about 6 MB of the server's memory, and other tabs")
        third = new_tab(url=url)
        start_upload(third, tmp_path / "large.csv")
        expect(third.locator(".problem")).to_contain_text("large.csv was not loaded. This table needs about")
        headline(third).to_contain_text("Iris")

        first.close()
        third.close()
        second.get_by_role("button", name="Try again").click()
        headline(second).to_contain_text("Of 10 columns")
        second.close()
