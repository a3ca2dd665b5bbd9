import os
import subprocess
import sys
from pathlib import Path

import pytest

# With PERFCAL_BUILD empty, the package that is installed is tested.
BUILD = os.environ.get("PERFCAL_BUILD", str(Path(__file__).resolve().parents[2] / "build"))
if BUILD:
    sys.path.insert(0, f"{BUILD}/python")


@pytest.fixture(autouse=True)
def own_database(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PERFCAL_DB", str(tmp_path / "perfcal.db"))
    monkeypatch.setenv("PYTHONPATH", f"{BUILD}/python" if BUILD else "")


@pytest.fixture
def command():
    def run(*words):
        return subprocess.run([sys.executable, "-m", "perfcal", *words], capture_output=True, text=True, check=False)

    return run


@pytest.fixture
def script(tmp_path):
    """Runs source text in a process of its own, and returns what it printed."""

    def run(source):
        (tmp_path / "script.py").write_text(source)
        done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
