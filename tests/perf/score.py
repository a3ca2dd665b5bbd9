#!/usr/bin/env python3
"""Scores a calibration against times that perfcal did not produce.

gpu     a default calibration's linear algebra on cuda0, against a plain loop over the same library calls
beyond  a default calibration's linear algebra on one core, at four times the largest size that it measured
live    eight kernels that spin for a known time, with three sizes and a reference that is 100 times slower

Errors are the median and the 90th percentile, in percent. PERFCAL names another executable.
"""

import argparse
import csv
import ctypes
import json
import os
import random
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PERFCAL = Path(os.environ.get("PERFCAL", HERE / "../../build/bin/perfcal")).resolve()
ALGEBRA = [precision + name for name in ("gemm", "syrk", "trsm", "potrf") for precision in "ds"]

# Microseconds, in C.
COSTS = {
    "smooth": "3 + 2e-6 * m * n * k",
    "traffic": "2 + 1e-6 * m * n * k + 4e-4 * (m * k + n * k + 2.0 * m * n)",
    "padded": "4 + 2e-6 * UP(m, 32) * UP(n, 32) * k",
    "waves": "5 + 2e-3 * UP(UP(m, 64) * UP(n, 64) / 4096, 12) * (k + 24)",
    "aligned": "3 + 2e-6 * m * n * k * (m % 4 ? 1.3 : 1) * (k % 2 ? 1.15 : 1)",
    "cache": "2 + 1.5e-6 * m * n * k * (m * k + n * k > 300000 ? 1.8 : 1)",
    "sorting": "3 + 2e-4 * m * n * log2(k) + 5e-3 * k",
    "methods": "k < 100 ? 3 + 4e-6 * m * n * k : 9 + 1.5e-6 * m * n * k",
}

SPINNING = """
#include <math.h>
#include <time.h>
#define UP(x, step) (ceil((x) / (double)(step)) * (step))
double cost_us(int m, int n, int k) { return COST; }
static double now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}
static void spin(double us, const float *x, float *y) {
    const double start = now_us();
    for (int i = 0; i < 64; ++i) y[i] = 2 * x[i];
    while (now_us() - start < us) {}
}
void kernel(int m, int n, int k, const float *x, float *y) { spin(cost_us(m, n, k), x, y); }
void reference(int m, int n, int k, const float *x, float *y) { spin(100 * cost_us(m, n, k), x, y); }
"""

MANIFEST = """
name = "NAME"
sizes = [{ name = "m", from = 16, to = 4096 }, { name = "n", from = 16, to = 4096 },
         { name = "k", from = 16, to = 4096 }]
args = [{ name = "m", type = "i32", value = "m" }, { name = "n", type = "i32", value = "n" },
        { name = "k", type = "i32", value = "k" }, { name = "x", type = "f32", count = 64, access = "read" },
        { name = "y", type = "f32", count = 64, access = "write" }]
reference = { source = "NAME.c", entry = "reference" }
variant = [{ name = "spin", backend = "cpu", source = "NAME.c", entry = "kernel" }]
"""

Sizes = dict[str, int]


def output(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def perfcal(*words: str) -> Any:
    return json.loads(output(PERFCAL, *words, "--db", "perfcal.db", "--json"))


def sizes_of(codelet: str, m: int, n: int, k: int) -> Sizes:
    return {"m": m, "n": n, "k": k} if codelet.endswith("gemm") else {"n": n}


def score(codelet: str, truth: list[tuple[Sizes, float]], *flags: str) -> list[float]:
    """The two errors, and the share of the true times that lie in their intervals."""
    with open("sizes.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, list(truth[0][0]))
        writer.writeheader()
        writer.writerows(sizes for sizes, _ in truth)
    predictions = perfcal("predict", codelet, "--sizes", "sizes.csv", *flags)["predictions"]
    pairs = list(zip(predictions, (time_us for _, time_us in truth), strict=True))
    errors = sorted(100 * abs(each["time_us"] / time_us - 1) for each, time_us in pairs)
    inside = statistics.mean(each["low_us"] <= time_us <= each["high_us"] for each, time_us in pairs)
    return [statistics.median(errors), errors[len(errors) * 9 // 10], 100 * inside]


def print_scores(heading: str, scores: dict[str, list[float]]) -> None:
    print(heading)
    means = [statistics.mean(column) for column in zip(*scores.values(), strict=True)]
    for name, (median, tail, inside) in (scores | {"mean": means}).items():
        print(f"  {name:8} {median:5.1f} / {tail:5.1f}, {inside:3.0f}% inside the interval")


def gpu() -> None:
    output("nvcc", "-O2", "-arch=native", HERE / "peers/plain_cublas.cu", "-o", "loop", "-lcublas", "-lcusolver")
    rows = list(csv.DictReader(output("./loop").splitlines()))
    perfcal("calibrate")
    for clock in ("device", "host"):
        truth: dict[str, list[tuple[Sizes, float]]] = {name: [] for name in ALGEBRA}
        for row in rows:
            sizes = sizes_of(row["codelet"], *(int(row[name]) for name in "mnk"))
            truth[row["codelet"]].append((sizes, float(row[f"{clock}_us"])))
        flags = ("--device", "cuda0", "--clock", clock)
        print_scores(f"{clock} clock", {name: score(name, truth[name], *flags) for name in ALGEBRA})


def beyond() -> None:
    scores = {}
    for result in perfcal("calibrate")["results"]:
        name = result["codelet"]
        if name not in ALGEBRA or result["device"] != "cpu" or result["variant"] not in ("cblas", "lapacke"):
            continue
        n = 4 * round(statistics.geometric_mean(result["largest"].values()))
        time_us = float(output("env", "OPENBLAS_NUM_THREADS=1", PERFCAL.parent / "perfcal-plain-blas", name, str(n)))
        flags = ("--device", "cpu", "--variant", result["variant"])
        scores[f"{name} {n}"] = score(name, [(sizes_of(name, n, n, n), time_us)], *flags)
    print_scores("one size each", scores)


def live() -> None:
    for name, cost in COSTS.items():
        Path(f"{name}.c").write_text(SPINNING.replace("COST", cost))
        Path(f"{name}.toml").write_text(MANIFEST.replace("NAME", name))
    perfcal("calibrate", *(f"{name}.toml" for name in COSTS), "--device", "cpu", "--budget", "16s")
    scores = {}
    for name in COSTS:
        output("cc", "-shared", "-fPIC", f"{name}.c", "-o", f"{name}.so", "-lm")
        cost_us = ctypes.CDLL(f"./{name}.so").cost_us
        cost_us.restype = ctypes.c_double
        drawn = [{axis: round(2 ** random.uniform(4, 12)) for axis in "mnk"} for _ in range(1000)]
        scores[name] = score(name, [(sizes, cost_us(*sizes.values())) for sizes in drawn])
    print_scores("against the formulas", scores)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    benchmarks = {each.__name__: each for each in (gpu, beyond, live)}
    parser.add_argument("benchmark", choices=benchmarks)
    chosen = benchmarks[parser.parse_args().benchmark]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        chosen()
