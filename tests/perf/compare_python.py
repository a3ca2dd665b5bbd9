#!/usr/bin/env python3
"""Holds the Python package against its peers in one run: compare_python.py timeit | do_bench | reading | autotune

Set OPENBLAS_NUM_THREADS=1, as a worker does for one core. `do_bench` and `autotune` need Triton and a GPU.
Triton searches for a quarter of a minute at each of the 51 shapes; with TRITON_SHAPES=3 it does only the first three.
"""

import itertools
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import perfcal

ROUNDS = int(os.environ.get("ROUNDS", "15"))


def compare(function: Any, inputs: Any, sizes: list[int], peer_us: Callable[..., float], **more: Any) -> None:
    rounds = [
        (calibrated_us(function, inputs, sizes, **more), [peer_us(function, inputs, n) for n in sizes])
        for _ in range(ROUNDS)
    ]
    for place, n in enumerate(sizes):
        mine, theirs = zip(*((own[place], peer[place]) for own, peer in rounds), strict=True)
        ratio = statistics.median(a / b for a, b in zip(mine, theirs, strict=True))
        spread = max(theirs) / min(theirs) - 1
        name = f"{function.__name__} n={n}"
        print(f"{name:<20} {statistics.median(mine):10.2f} us {statistics.median(theirs):10.2f} us", end="")
        print(f"   perfcal / peer {ratio:.3f}   the peer's own spread {spread:.0%}")


def calibrated_us(function: Any, inputs: Any, sizes: list[int], *, clock: Any = "host", **more: Any) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        db = f"{folder}/perfcal.db"
        perfcal.calibrate(function, inputs=inputs, sizes={"n": sizes}, name="f", db=db, **more)
        model = perfcal.open(db).model("f", clock=clock, cache=more.get("cache", "warm"))
        return [model.predict(n=n).time_us for n in sizes]


def timeit_us(function: Any, inputs: Any, n: int) -> float:
    timer = timeit.Timer(partial(function, *inputs(n)))
    number = max(int(1e-3 / min(timer.repeat(5, 1))), 1)  # short, so that the machine changes little between the two
    return 1e6 * statistics.median(timer.repeat(25, number)) / number


def do_bench_us(function: Any, inputs: Any, n: int) -> float:
    import triton.testing

    return 1e3 * float(triton.testing.do_bench(partial(function, *inputs(n)), return_mode="median"))


def compare_with_timeit() -> None:
    def vector(n: int) -> tuple[Any, ...]:
        return (np.random.rand(n),)

    def matrices(n: int) -> tuple[Any, ...]:
        return np.random.rand(n, n), np.random.rand(n, n)

    def count(n: int) -> tuple[Any, ...]:
        return (range(n),)

    on_cpu: list[tuple[Any, Any, int]] = [(sum, count, 10), (sum, count, 10**4), (np.sum, vector, 100)]
    on_cpu += [(np.exp, vector, 10**4), (np.sort, vector, 10**5), (np.matmul, matrices, 256)]
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # the worker's too
    for function, inputs, n in on_cpu:
        compare(function, inputs, [n], timeit_us)


def compare_with_do_bench() -> None:
    import torch

    def halves(n: int) -> tuple[Any, ...]:
        return tuple(torch.randn(n, n, dtype=torch.half, device="cuda") for _ in range(2))

    # do_bench clears the L2 cache before each call.
    for function in (torch.add, torch.matmul):
        compare(function, halves, [256, 1024, 4096], do_bench_us, clock="device", device="cuda", cache="cold")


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


def matmul_arguments() -> Iterator[list[Any]]:
    import torch

    draw = random.Random(int(os.environ.get("SEED", "1")))
    shapes = [(4096, 4096, 4096)] + [tuple(16 * round(2 ** draw.uniform(4, 9)) for _ in "mnk") for _ in range(50)]
    for m, n, k in shapes:
        yield [torch.randn(*shape, dtype=torch.half, device="cuda") for shape in ((m, k), (k, n), (m, n))]


def time_autotuner(which: str) -> None:
    """Prints each shape's seconds for its first launch, each one's choice, and the microseconds that a call adds."""
    import torch
    import triton
    from triton_matmul import CONFIGS, launch, matmul

    kernel = {"perfcal": perfcal.autotune, "triton": triton.autotune}[which](CONFIGS, ["M", "N", "K"])(matmul)
    seconds, choices = [], []
    most = int(os.environ.get("TRITON_SHAPES", "51")) if which == "triton" else None
    for arguments in itertools.islice(matmul_arguments(), most):
        start = time.perf_counter()
        launch(kernel, *arguments)
        torch.cuda.synchronize()
        seconds.append(time.perf_counter() - start)
        choices.append(CONFIGS.index(kernel.best_config))

    def call_us(*given: Any, **settings: int) -> float:
        # Few enough that the GPU's queue never fills.
        return 1e6 * timeit.timeit(partial(launch, *given, **settings), torch.cuda.synchronize, number=20) / 20

    settings = kernel.best_config.all_kwargs()
    added_us = [call_us(kernel, *arguments) - call_us(matmul, *arguments, **settings) for _ in range(200)]
    print(json.dumps({"seconds": seconds, "choices": choices, "added_us": statistics.median(added_us)}))


def times_of_all_configurations() -> Iterator[list[float]]:
    """For each shape. As do_bench times them, but that the GPU waits for Python before the clock starts."""
    import torch
    import triton
    from triton_matmul import CONFIGS, launch, matmul

    filler = torch.empty(2**27, dtype=torch.int8, device="cuda")

    def time_ms(arguments: list[Any], config: Any) -> float:
        events = [[torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(3)]
        try:
            launch(matmul, *arguments, **config.all_kwargs())
        except triton.OutOfResources:
            return math.inf
        torch.cuda._sleep(1_000_000)
        for begin, end in events:
            filler.zero_()
            begin.record()
            launch(matmul, *arguments, **config.all_kwargs())
            end.record()
        torch.cuda.synchronize()
        return float(statistics.median(begin.elapsed_time(end) for begin, end in events))

    for arguments in matmul_arguments():
        yield [time_ms(arguments, each) for each in CONFIGS]


def compare_autotuners() -> None:
    """perfcal's first process compiles the kernels, and the others find them compiled."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(TRITON_CACHE_DIR=f"{folder}/cache", PERFCAL_DB=f"{folder}/perfcal.db")
        runs = {
            title: json.loads(subprocess.check_output([sys.executable, __file__, title.split(",")[0]]))
            for title in ("perfcal", "perfcal, again", "triton")
        }
        times = list(times_of_all_configurations())
    for title, run in runs.items():
        first_s, *later_s = run["seconds"]
        ratios = [row[choice] / min(row) for row, choice in zip(times, run["choices"], strict=False)]
        print(f"{title}: {first_s:.1f} s at the first shape, and {sum(later_s):.1f} s at {len(later_s)} others")
        print(f"  its kernels over the fastest: {statistics.mean(ratios):.3f} on average, {max(ratios):.3f} at worst")
        print(f"  added to a call: {run['added_us']:.1f} us")


if __name__ == "__main__":
    modes: dict[str, Callable[[], None]] = {"timeit": compare_with_timeit, "do_bench": compare_with_do_bench}
    modes |= {"reading": time_reading, "autotune": compare_autotuners}
    modes |= {each: partial(time_autotuner, each) for each in ("perfcal", "triton")}
    modes[sys.argv[1]]() if len(sys.argv) == 2 and sys.argv[1] in modes else sys.exit(__doc__)
