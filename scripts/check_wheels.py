"""Check that the README's commands need no compiler, by resolving for each platform with wheels only.

    uv run python -m scripts.check_wheels [PYTHON ...]

It asks the package index, and installs nothing. A platform for which Streamlit, NumPy, SciPy or scikit-learn has no
wheel is reported, and does not fail the check.
"""

import shutil
import subprocess
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).resolve().parents[1]
PLATFORMS = {
    "Windows x64": "x86_64-pc-windows-msvc",
    "Windows Arm": "aarch64-pc-windows-msvc",
    "macOS x64": "x86_64-apple-darwin",
    "macOS Arm": "aarch64-apple-darwin",
    "Linux x64": "x86_64-manylinux_2_28",
    "Linux Arm": "aarch64-manylinux_2_28",
}
FOUNDATIONS = ("streamlit", "numpy", "scipy", "scikit-learn")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def pinned_pythons() -> list[str]:
    """Return the versions of Python that `uv run` may take."""
    pin = SpecifierSet(PROJECT["tool"]["uv"]["dependency-groups"]["dev"]["requires-python"])
    return list(pin.filter(f"3.{minor}" for minor in range(100)))


def uv(*arguments: str, requirements: str = "") -> subprocess.CompletedProcess[str]:
    """Run uv. Any failure other than finding no solution raises."""
    done = subprocess.run(["uv", *arguments, "--quiet"], input=requirements, text=True, capture_output=True)
    if done.returncode and "No solution found" not in done.stderr:
        raise RuntimeError(done.stderr)
    return done


def fresh_lock() -> str:
    """Return the versions that `uv run` installs in a new clone, with the dev group, for all platforms."""
    with tempfile.TemporaryDirectory() as clone:
        local = shutil.ignore_patterns(".git", ".venv", ".*_cache", "node_modules", "uv.lock")
        shutil.copytree(ROOT, clone, ignore=local, dirs_exist_ok=True)
        done = uv("export", "--project", clone, "--no-emit-project", "--no-hashes", "--output-file", f"{clone}/pins")
        done.check_returncode()
        return Path(clone, "pins").read_text(encoding="utf-8")


def check(platform: str, python: str, lock: str) -> bool:
    """Print one platform's outcome, and return whether it passes.

    Installers take the newest version even if only an older one has a wheel, so the versions are chosen first.
    """
    resolve = ("pip", "compile", "-", "--python-platform", PLATFORMS[platform], "--python-version", python)

    def missing_wheels(requirements: str, *options: str) -> str:
        done = uv(*resolve, "--only-binary", ":all:", *options, requirements=requirements)
        return " ".join(done.stderr.split()) if done.returncode else ""

    needs = (ROOT / "requirements.txt").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        uv(*resolve, "--output-file", f"{folder}/pins", requirements=needs).check_returncode()
        as_by_pip = Path(folder, "pins").read_text(encoding="utf-8")
    error = missing_wheels(lock, "--no-deps") or missing_wheels(as_by_pip, "--no-deps")
    foundations = "\n".join(line for line in needs.splitlines() if Requirement(line).name in FOUNDATIONS)
    excuse = error and missing_wheels(foundations)
    outcome = f"out of reach. {excuse}" if excuse else f"FAILS. {error}" if error else "wheels only"
    print(f"{platform}, Python {python}: {outcome}", flush=True)
    return bool(excuse or not error)


if __name__ == "__main__":
    locked = fresh_lock()
    targets = product(PLATFORMS, sys.argv[1:] or pinned_pythons())
    with ThreadPoolExecutor(4) as pool:
        sys.exit(not all(list(pool.map(lambda target: check(target[0], target[1], locked), targets))))
