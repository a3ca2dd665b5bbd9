#!/usr/bin/env python3
"""Holds the Python package against its peers in one run: compare_python.py times | reading | autotune

Set OPENBLAS_NUM_THREADS=1, as a worker does for one core.
`times` is beside timeit and, with a GPU, Triton's do_bench. `autotune` is beside triton.autotune, and needs a GPU.
"""

import importlib.util
import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import perfcal

ROUNDS = int(os.environ.get("ROUNDS", "15"))


def compare(name: str, own: Callable[[], float], peer: Callable[[], float]) -> None:
    """Both give microseconds."""
    mine, theirs = zip(*((own(), peer()) for _ in range(ROUNDS)), strict=True)
    ratio = statistics.median(a / b for a, b in zip(mine, theirs, strict=True))
    spread = max(theirs) / min(theirs) - 1
    print(f"{name:<26} {statistics.median(mine):10.2f} us {statistics.median(theirs):10.2f} us", end="")
    print(f"   perfcal / peer {ratio:.3f}   the peer's own spread {spread:.0%}")


def calibrated_us(function: Any, inputs: Any, n: int, *, clock: Any = "host", **more: Any) -> float:
    with tempfile.TemporaryDirectory() as folder:
        db = f"{folder}/perfcal.db"
        perfcal.calibrate(function, inputs=inputs, sizes={"n": n}, name="f", db=db, **more)
        return perfcal.open(db).model("f", clock=clock, cache=more.get("cache", "warm")).predict(n=n).time_us


def timeit_us(function: Any, inputs: Any, n: int) -> float:
    timer = timeit.Timer(partial(function, *inputs(n)))
    number = max(int(1e-3 / min(timer.repeat(5, 1))), 1)  # short, so that the machine changes little between the two
    return 1e6 * statistics.median(timer.repeat(25, number)) / number


def do_bench_us(function: Any, inputs: Any, n: int) -> float:
    import triton.testing

    return 1e3 * float(triton.testing.do_bench(partial(function, *inputs(n)), return_mode="median"))


def has_gpu() -> bool:
    return importlib.util.find_spec("torch") is not None and importlib.import_module("torch").cuda.is_available()


def compare_times() -> None:
    def vector(n: int) -> tuple[Any, ...]:
        return (np.random.rand(n),)

    def matrices(n: int) -> tuple[Any, ...]:
        return np.random.rand(n, n), np.random.rand(n, n)

    def count(n: int) -> tuple[Any, ...]:
        return (range(n),)

    on_cpu: list[tuple[Any, Any, int]] = [(sum, count, 10), (sum, count, 10**4), (np.sum, vector, 100)]
    on_cpu += [(np.exp, vector, 10**4), (np.sort, vector, 10**5), (np.matmul, matrices, 256)]
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})  # the worker's too
    for case in on_cpu:
        compare(f"{case[0].__name__} n={case[2]}", partial(calibrated_us, *case), partial(timeit_us, *case))
    os.sched_setaffinity(0, cores)
    if not has_gpu():
        return
    import torch

    def halves(n: int) -> tuple[Any, ...]:
        return tuple(torch.randn(n, n, dtype=torch.half, device="cuda") for _ in range(2))

    # do_bench clears the L2 cache before each call.
    for case in itertools.product((torch.add, torch.matmul), [halves], (256, 1024, 4096)):
        own = partial(calibrated_us, *case, clock="device", device="cuda", cache="cold")
        compare(f"torch.{case[0].__name__} n={case[2]}", own, partial(do_bench_us, *case))


def time_reading() -> None:
    source = "import time; start = time.perf_counter(); import perfcal; print(time.perf_counter() - start)"
    imports = [float(subprocess.check_output([sys.executable, "-c", source])) for _ in range(ROUNDS)]
    print(f"import perfcal: {statistics.median(imports):.3f} s")
    with tempfile.TemporaryDirectory() as folder:
        for codelet, names in (("triad", "n"), ("dgemm", "mnk")):
            words = ["calibrate", codelet, "--device", "cpu", "--budget", "5s", "--db", f"{folder}/perfcal.db"]
            subprocess.run([sys.executable, "-m", "perfcal", *words], capture_output=True, check=True)
            model = perfcal.open(f"{folder}/perfcal.db").model(codelet)
            sizes = {name: np.random.randint(32, 2048, 10**6) for name in names}
            seconds = statistics.median(timeit.repeat(partial(model.predict, **sizes), number=1, repeat=ROUNDS))
            print(f"a million predictions of {codelet}: {seconds:.3f} s")


def time_autotuner(which: str) -> None:
    """Prints the seconds of all first launches, each shape's microseconds, and those that a call adds."""
    import torch
    import triton
    from triton_matmul import CONFIGS, launch, matmul

    kernel = {"perfcal": perfcal.autotune, "triton": triton.autotune}[which](CONFIGS, ["M", "N", "K"])(matmul)
    draw = random.Random(1)
    shapes = [(4096, 4096, 4096)] + [tuple(16 * round(2 ** draw.uniform(4, 9)) for _ in "mnk") for _ in range(50)]
    tuning_s, times_us = 0.0, []
    for m, n, k in shapes:
        a, b, c = (torch.randn(*shape, dtype=torch.half, device="cuda") for shape in ((m, k), (k, n), (m, n)))
        start = time.perf_counter()
        launch(kernel, a, b, c)
        torch.cuda.synchronize()
        tuning_s += time.perf_counter() - start
        chosen = partial(launch, matmul, a, b, c, **kernel.best_config.all_kwargs())
        times_us.append(1e3 * triton.testing.do_bench(chosen, return_mode="median"))
    # Few enough that the GPU's queue never fills.
    calls_us = [1e6 * min(timeit.repeat(each, number=20, repeat=20, setup=torch.cuda.synchronize)) / 20
                for each in (partial(launch, kernel, a, b, c), chosen)]  # fmt: skip
    print(json.dumps([tuning_s, times_us, calls_us[0] - calls_us[1]]))


def compare_autotuners() -> None:
    with tempfile.TemporaryDirectory() as folder:

        def run(which: str) -> Any:
            own = {"TRITON_CACHE_DIR": f"{folder}/{which}", "PERFCAL_DB": f"{folder}/perfcal.db"}
            return json.loads(subprocess.check_output([sys.executable, __file__, which], env=os.environ | own))

        first, second, peer = run("perfcal"), run("perfcal"), run("triton")
    ratios = [mine / theirs for mine, theirs in zip(first[1], peer[1], strict=True)]
    print(f"tuning: {first[0]:.0f} s, and {second[0]:.1f} s in a second process; Triton {peer[0]:.0f} s")
    print(f"kernels' times over Triton's: {statistics.mean(ratios):.3f} on average, {max(ratios):.3f} at worst")
    print(f"added to a call: {second[2]:.1f} us; by Triton {peer[2]:.1f} us")


if __name__ == "__main__":
    modes: dict[str, Callable[[], None]] = {"times": compare_times, "reading": time_reading}
    modes |= {"autotune": compare_autotuners, **{each: partial(time_autotuner, each) for each in ("perfcal", "triton")}}
    modes[sys.argv[1]]() if len(sys.argv) == 2 and sys.argv[1] in modes else sys.exit(__doc__)
