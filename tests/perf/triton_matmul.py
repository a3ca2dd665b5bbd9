"""A tiled matrix product of contiguous halves, for compare_python.py."""

import itertools
from typing import Any

import triton
import triton.language as tl

CONFIGS = [
    triton.Config({"TM": rows, "TN": columns, "TK": depth}, num_warps=warps, num_stages=stages)
    for rows, columns, depth, warps, stages in itertools.product(
        (32, 64, 128), (64, 128, 256), (32, 64, 128), (4, 8), (3, 4)
    )
]


@triton.jit  # type: ignore[misc]
def matmul(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    M: tl.tensor,
    N: tl.tensor,
    K: tl.tensor,
    TM: tl.constexpr,
    TN: tl.constexpr,
    TK: tl.constexpr,
) -> None:
    rows = tl.program_id(0) * TM + tl.arange(0, TM)[:, None]
    columns = tl.program_id(1) * TN + tl.arange(0, TN)[None, :]
    total = tl.zeros((TM, TN), tl.float32)
    for start in range(0, K, TK):
        inner = start + tl.arange(0, TK)
        left = tl.load(a + rows * K + inner[None, :], (rows < M) & (inner[None, :] < K), 0)
        right = tl.load(b + inner[:, None] * N + columns, (inner[:, None] < K) & (columns < N), 0)
        total = tl.dot(left, right, total)
    tl.store(c + rows * N + columns, total.to(tl.float16), (rows < M) & (columns < N))


def launch(kernel: Any, a: Any, b: Any, c: Any, **settings: int) -> None:
    (m, k), n = a.shape, b.shape[1]
    kernel[lambda meta: (triton.cdiv(m, meta["TM"]), triton.cdiv(n, meta["TN"]))](a, b, c, m, n, k, **settings)
