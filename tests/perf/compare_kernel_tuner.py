#!/usr/bin/env python3
"""Tunes CUDA T1 files with perfcal and Kernel Tuner for the same seconds, and times both winners with the latter.

Usage: tests/perf/compare_kernel_tuner.py PATH STRATEGY[,STRATEGY...] SECONDS FILE...
PATH is the folder that Kernel Tuner is installed in; it needs CuPy.
"""

import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any

Config = dict[str, Any]

PERFCAL = os.environ.get("PERFCAL", str(Path(__file__).resolve().parents[2] / "build/bin/perfcal"))
ROUNDS = 3


def run_peer(file: Path, work: Path, strategy: str, seconds: float, only: Config | None = None) -> list[Config]:
    problem = json.loads(file.read_text())
    kernel = problem["KernelSpecification"]
    source = (file.parent / kernel["KernelFile"]).resolve()
    kernel["KernelFile"] = str(source)
    for argument in kernel["Arguments"]:
        if argument["Type"] == "uint8":  # it makes only arrays of floats
            argument.update(Type="float", Size=f"({argument['Size']}) // 4 + 1")
    for parameter in problem["ConfigurationSpace"]["TuningParameters"] if only else []:
        parameter["Values"] = str([(only or {})[parameter["Name"]]])
    (work / "peer.json").write_text(json.dumps(problem))
    interface: Any = importlib.import_module("kernel_tuner.interface")
    tune_kernel = interface.tune_kernel
    beyond_t1 = {"lang": "cupy", "compiler_options": [f"-I{source.parent}"]}
    interface.tune_kernel = lambda *given, **named: tune_kernel(*given, **{**named, **beyond_t1})
    try:
        options = {} if only else {"time_limit": seconds, "max_fevals": 10**6}
        results, _ = interface.tune_kernel_T1(
            work / "peer.json", device=0, strategy=strategy, strategy_options=options, output_T4=False
        )
    finally:
        interface.tune_kernel = tune_kernel
    return list(results)


def compare(file: Path, strategies: list[str], seconds: float, work: Path) -> None:
    command = [
        PERFCAL,
        "tune",
        str(file),
        "--device",
        "cuda0",
        "--budget",
        f"{seconds}s",
        "--db",
        str(work / "db"),
        "--json",
    ]
    own = json.loads(subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, check=False).stdout)
    winners = {"perfcal": (len(own["trace"]), own["best"]["config"])}
    for strategy in strategies:
        results = run_peer(file, work, strategy, seconds)
        timed = [each for each in results if isinstance(each.get("time"), float)]
        tried = {tuple(each[name] for name in own["best"]["config"]) for each in results}
        winners[strategy] = (len(tried), min(timed, key=lambda each: float(each["time"])))
    times: dict[str, list[float]] = {name: [] for name in winners}
    for _ in range(ROUNDS):
        for name, (_, config) in winners.items():
            times[name].append(run_peer(file, work, "brute_force", seconds, config)[0]["time"])
    for name, (count, _) in winners.items():
        print(f"{file.name} {name}: {count} evaluations, winner {statistics.median(times[name]):.4g} ms", flush=True)


def main() -> None:
    if len(sys.argv) < 5:
        sys.exit(__doc__)
    sys.path.insert(0, sys.argv[1])
    # Kernel Tuner 1.4.0 fails on the card's UUID as CuPy 14 gives it, and only records it.
    vars(importlib.import_module("kernel_tuner.backends.cupy"))["uuid"] = SimpleNamespace(UUID=dict)
    for file in sys.argv[4:]:
        with tempfile.TemporaryDirectory() as work:
            compare(Path(file), sys.argv[2].split(","), float(sys.argv[3]), Path(work))


main()
