"""examples/cluster/health-check, in the empty environment that slurmd gives it."""

import shutil

import pytest

SOUND_LINE = "y[i] = a * x[i] + y[i];"


@pytest.fixture
def check(shell, prefix, checkout):
    """Gives what scontrol was told, which is nothing unless the node was drained."""
    tools = shell.folder / "sbin"
    tools.mkdir()
    shutil.copy(checkout / "examples/cluster/health-check", tools)
    (tools / "perfcal").symlink_to(prefix / "bin/perfcal")
    told = shell.folder / "told"
    told.touch()
    (tools / "scontrol").write_text(f'#!/bin/sh\necho "$@" >"{told}"\n')
    (tools / "scontrol").chmod(0o755)

    def run(*arguments, status):
        shell.run("env", "-i", "SLURMD_NODENAME=x", tools / "health-check", *arguments, status=status)
        return told.read_text()

    return run


def codelet_with(shell, line):
    shell.run("perfcal", "new", "mine")
    source = shell.folder / "mine/mine.c"
    assert SOUND_LINE in source.read_text()
    source.write_text(source.read_text().replace(SOUND_LINE, line))
    return "mine", "--device", "cpu", "--ignore", "dgemm,sgemm,load", "--burn", "0.2s"


def test_a_healthy_node_stays(check):
    """Other tests may keep it busy, and then it cannot tell."""
    assert check("--device", "cpu", "--ignore", "dgemm,sgemm,load", status=(0, 3)) == ""


def test_a_check_that_cannot_be_made_drains_nothing(check, shell):
    assert check("no-such-codelet", status=2) == ""
    assert check(*codelet_with(shell, "no such statement;"), status=3) == ""


@pytest.mark.parametrize(
    ("line", "outcome"),
    [("y[i] = a * x[i] - y[i];", "wrong_result"), ("__builtin_trap();", "crash"), ("for (;;) {}", "timeout")],
)
def test_a_fault_drains_the_node(check, shell, line, outcome):
    told = check(*codelet_with(shell, line), status=1)
    assert told.startswith("update NodeName=x State=DRAIN Reason=perfcal: FAILED")
    assert outcome in told


def test_a_named_device_that_has_gone_drains_the_node(check):
    assert "opencl63 is unavailable" in check("triad", "--device", "opencl63", status=1)
