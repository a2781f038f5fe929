"""The wheel, outside the checkout."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile

import psutil
import pytest
from hatchling.builders.wheel import WheelBuilder

from benchmarks.serving import serve
from explorer_core.data.samples import SAMPLES
from tests.browsing import Stage, choose_data, go_to, headline
from tests.support import ROOT


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The options that run a process on the unpacked wheel alone."""
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(folder / "site")
    return {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(folder / "site")}}


def test_the_wheel_holds_every_file_of_the_package(installed):
    def files(package):
        return {path.relative_to(package) for path in package.rglob("*.*") if path.suffix != ".pyc"}

    assert files(ROOT / "explorer_core") <= files(installed["cwd"] / "site" / "explorer_core")
    where = [sys.executable, "-c", "from explorer_core.ui.launch import app_path; print(app_path())"]
    assert subprocess.check_output(where, text=True, **installed).startswith(str(installed["cwd"]))


def test_every_sample_loads_from_the_wheel(installed):
    script = "from explorer_core.data.samples import SAMPLES; print(*[key for key in SAMPLES if SAMPLES[key].load()])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True, **installed).split() == list(SAMPLES)


def test_the_installed_app_opens_a_file_and_a_map_and_listens_on_loopback_only(installed, new_tab):
    (installed["cwd"] / "mine.csv").write_text("x;y\n0;0\n0;1\n9;0\n9;1\n4;20\n")
    command = [sys.executable, "-m", "explorer_core", "app", "mine.csv", "--no-browser", "--port"]
    with serve(command, **installed) as (url, pid):
        tab = new_tab("/your-results", url=url)
        go_to(tab, "Cluster")
        headline(tab).to_contain_text("3 groups explain 99.7% of the variation in the 5 points of mine.csv.")
        assert {link.laddr.ip for link in psutil.Process(pid).net_connections()} == {"127.0.0.1"}
        choose_data(tab, "Sample", SAMPLES["cities"].title)
        Stage(tab).until("s.points.map?.shores.length")


def test_the_command_is_installed():
    command = shutil.which("cluster-explorer", path=os.path.dirname(sys.executable))
    assert "verify" in subprocess.check_output([command, "--help"], text=True)


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")
def test_uv_run_refuses_a_python_outside_the_pin(tmp_path):
    """The pin is a setting that older versions of uv ignore. It is tried here with this Python shut out."""
    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    pin = tomllib.loads(project)["tool"]["uv"]["dependency-groups"]["dev"]["requires-python"]
    assert "<" in pin
    shut_out = f"{pin},!={sys.version_info.major}.{sys.version_info.minor}.*"
    (tmp_path / "pyproject.toml").write_text(project.replace(pin, shut_out), encoding="utf-8")
    command = ["uv", "run", "--offline", "--python", sys.executable, "cluster-explorer"]
    assert "incompatible" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
