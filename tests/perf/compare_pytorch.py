#!/usr/bin/env python3
"""Holds perfcal's tensor-core products against PyTorch's, on one NVIDIA GPU.

    compare_pytorch.py rates PERFCAL           each precision's time at a few sizes, by both
    compare_pytorch.py models PERFCAL DB [N]   a calibration's models against PyTorch's times at N random shapes

PyTorch's time is the median of five CUDA-event timings after two warm-ups, with the stream held busy while the work is
queued. Its inputs are spread as perfcal's are, since a card's clock depends on them.
"""

import csv
import io
import json
import math
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import torch

PRECISIONS = ["tf32", "fp16", "bf16", "fp8", "int8"]
Shape = tuple[int, int, int]


def product(precision: str, shape: Shape) -> Callable[[], object]:
    """C = A^T B with columns stored together, which is B A^T with rows."""
    m, n, k = shape
    torch.backends.cuda.matmul.allow_tf32 = True
    if precision == "int8":
        a, b = (torch.randint(0, 100, (rows, k), device="cuda", dtype=torch.int8) for rows in (m, n))
        return lambda: torch._int_mm(b, a.t())
    kind = {"tf32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16, "fp8": torch.float8_e4m3fn}[precision]
    a, b = (torch.empty(rows, k, device="cuda").uniform_(-1, 1).to(kind) for rows in (m, n))
    if precision == "fp8":
        one = torch.ones((), device="cuda")
        return lambda: torch._scaled_mm(b, a.t(), one, one, out_dtype=torch.bfloat16)
    return lambda: b @ a.t()


def time_us(run: Callable[[], object]) -> float:
    times = []
    for _ in range(7):
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        torch.cuda._sleep(200_000)
        start.record()
        run()
        stop.record()
        torch.cuda.synchronize()
        times.append(1e3 * start.elapsed_time(stop))
    return float(statistics.median(times[2:]))


def output_of(*words: str) -> str:
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def sizes_of(shape: Shape) -> list[str]:
    return [f"{name}={size}" for name, size in zip("mnk", shape, strict=True)]


def compare_rates(perfcal: str) -> None:
    print("precision      n  perfcal  PyTorch (TFlop/s)  ratio")
    for precision in PRECISIONS:
        for n in (2048, 4096, 8192):
            with tempfile.TemporaryDirectory() as folder:
                common = [f"gemm_{precision}", "--db", f"{folder}/times.db"]
                output_of(
                    perfcal, "qualify", *common, "--processes", "2", "--budget", "3s", "--at", *sizes_of((n, n, n))
                )
                rows = csv.DictReader(io.StringIO(output_of(perfcal, "export", "csv", *common, "--clock", "device")))
                own_us = statistics.median(float(row["time_us"]) for row in rows)
            run = product(precision, (n, n, n))
            peer_us = statistics.median(time.sleep(0.1) or time_us(run) for _ in range(3))  # type: ignore[func-returns-value]
            own, peer = (2 * n**3 / each / 1e6 for each in (own_us, peer_us))
            print(f"{precision:9} {n:6} {own:8.0f} {peer:8.0f} {own / peer:16.3f}")


def score_models(perfcal: str, database: str, count: int) -> None:
    chooser = random.Random(1)
    print("precision  median  90th percentile  inside the interval")
    for precision in PRECISIONS:
        errors = []
        inside = 0
        for _ in range(count):
            m, n, k = (16 * round(2 ** chooser.uniform(2, 10)) for _ in range(3))
            true_us = time_us(product(precision, (m, n, k)))
            words = [perfcal, "predict", f"gemm_{precision}", *sizes_of((m, n, k)), "--clock", "device", "--json"]
            predicted = json.loads(output_of(*words, "--db", database))["predictions"][0]
            errors.append(abs(predicted["time_us"] / true_us - 1))
            inside += predicted["low_us"] <= true_us <= predicted["high_us"]
        errors.sort()
        ninetieth = errors[math.ceil(0.9 * count) - 1]
        print(f"{precision:9} {statistics.median(errors):7.1%} {ninetieth:16.1%} {inside / count:20.0%}")


def main() -> None:
    match sys.argv[1:]:
        case ["rates", perfcal]:
            compare_rates(perfcal)
        case ["models", perfcal, database, *count]:
            score_models(perfcal, database, int(count[0]) if count else 200)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
