import json
import os
import subprocess
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[1]


class Shell:
    """Runs programs in a test's own folder, on its own database."""

    def __init__(self, folder, prefix):
        self.folder = folder
        self.environment = os.environ | {
            "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}",
            "PERFCAL_DB": str(folder / "perfcal.db"),
        }

    def run(self, *words, status=0):
        """`status` is the exit status that it must have, or a tuple of those that it may."""
        done = subprocess.run(words, cwd=self.folder, env=self.environment, capture_output=True, text=True, check=False)
        assert done.returncode in (status if isinstance(status, tuple) else (status,)), done.stdout + done.stderr
        return done.stdout + (done.stderr if status else "")

    def answer(self, *words):
        return json.loads(self.run("perfcal", *words, "--json"))

    def import_times(self, rows, *flags):
        """Each row is a codelet, a device, a process, a size and a time."""
        lines = ["codelet,device,process,n,time_us"] + [",".join(map(str, row)) for row in rows]
        (self.folder / "times.csv").write_text("\n".join(lines))
        self.run("perfcal", "import", "times.csv", *flags)


@pytest.fixture(scope="session")
def checkout():
    return CHECKOUT


@pytest.fixture(scope="session")
def build():
    return Path(os.environ.get("PERFCAL_BUILD", CHECKOUT / "build"))


@pytest.fixture(scope="session")
def prefix(build, tmp_path_factory):
    """An installation that has been moved since."""
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run(["cmake", "--install", build, "--prefix", folder / "first"], check=True, capture_output=True)
    return (folder / "first").rename(folder / "moved")


@pytest.fixture
def shell(tmp_path, prefix):
    library_folder = next(prefix.rglob("libperfcal.so")).parent
    shell = Shell(tmp_path, prefix)
    shell.environment["PKG_CONFIG_PATH"] = str(library_folder / "pkgconfig")
    shell.environment["LD_LIBRARY_PATH"] = f"{library_folder}:{os.environ.get('LD_LIBRARY_PATH', '')}".rstrip(":")
    return shell
