"""Compares two arrays. Reals go by the same rule as a manifest's outputs, which is the worker library's."""

import ctypes
import math
import sys
from collections.abc import Callable
from ctypes import c_char_p, c_double, c_size_t, c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perfcal._checking.arrays import Array

_NARROWEST_FIRST = ("f8e5m2", "f8e4m3", "bf16", "f16", "f32", "f64")

# How far each expected component moves when the inputs are off by that share.
Sensitivity = Callable[[float, "np.dtype[Any]"], NDArray[np.float64]]
_SensitivityCallback = ctypes.CFUNCTYPE(c_void_p, c_double)


class WrongResult(Exception):
    pass


class _Reals(ctypes.Structure):
    """`PythonReals` of bench/worker/interpreter.h."""

    _fields_ = (
        ("type", c_char_p),
        ("precision", c_char_p),
        ("actual", c_void_p),
        ("expected", c_void_p),
        ("count", c_size_t),
        ("rtol", c_double),
        ("atol", c_double),
        ("input_count", c_double),
        ("input_magnitude", c_double),
        ("sensitivity", _SensitivityCallback),
        ("wrong_count", c_size_t),
        ("first_wrong", c_size_t),
        ("largest_error", c_double),
    )


@dataclass(frozen=True)
class Judge:
    library: ctypes.CDLL
    rtol: float | None = None
    atol: float | None = None


@dataclass(frozen=True)
class Inputs:
    """What the default tolerance needs to know of a call's arguments."""

    count: int
    magnitude: float  # the typical one of the largest real input
    precisions: list[str]  # of the real arrays


def _differ(got: NDArray[Any], wanted: NDArray[Any]) -> Any:
    """A missing value, such as NaT, is unequal even to itself, and is right where it is expected."""
    if pandas := sys.modules.get("pandas"):  # whose NA refuses to be compared
        got, wanted = (
            np.where(pandas.isna(each), np.nan, each) if each.dtype == object else each for each in (got, wanted)
        )
    return (got != wanted) & ((got == got) | (wanted == wanted))


def _precision_of(actual: Array, expected: Array, inputs: Inputs) -> str | None:
    """A result is as precise as its data: its own type excuses nothing if narrow, nor demands more if wide."""
    rank = _NARROWEST_FIRST.index
    own = actual.precision
    if own and inputs.precisions:
        own = max(own, min(inputs.precisions, key=rank), key=rank)
        own = min(own, max([*inputs.precisions, "f32"], key=rank), key=rank)
    return min(filter(None, (own, expected.precision)), key=rank, default=None)


def compare(
    name: str, actual: Array, expected: Array, judge: Judge, inputs: Inputs, sensitivity: Sensitivity | None
) -> float:
    """Raises `WrongResult`, or returns the largest error as a share of its tolerance."""
    if actual.shape != expected.shape and not math.prod(actual.shape) == math.prod(expected.shape) == 1:
        raise WrongResult(f"{name} has the shape {actual.shape}, expected {expected.shape}")
    got, wanted = actual.on_host().reshape(-1), expected.on_host().reshape(-1)
    precision = _precision_of(actual, expected, inputs)
    error = 0.0
    if precision and got.size and not (got.dtype.kind in "OSU" or wanted.dtype.kind in "OSU"):
        found = _compare_reals(got, wanted, precision, judge, inputs, sensitivity)
        count, first, error = found.wrong_count, found.first_wrong, found.largest_error
    else:
        differs = np.broadcast_to(_differ(got, wanted), got.shape)
        count, first = int(differs.sum()), int(differs.argmax()) if got.size else 0
    if count == 0:
        return float(error)
    values = f"is {got[first]!s:.60}, expected {wanted[first]!s:.60}"
    if actual.precision not in (precision, expected.precision, None):
        values += f", in {actual.type_name} against {expected.type_name}"
    if got.size == 1:
        raise WrongResult(f"{name} {values}")
    index = ", ".join(map(str, np.unravel_index(first, actual.shape)))
    raise WrongResult(f"{name}[{index}] {values} ({count} of {got.size} elements wrong)")


def _compare_reals(
    got: NDArray[Any],
    wanted: NDArray[Any],
    precision: str,
    judge: Judge,
    inputs: Inputs,
    sensitivity: Sensitivity | None,
) -> _Reals:
    is_complex = "c" in (got.dtype.kind, wanted.dtype.kind)
    is_double = precision == "f64" or max(got.real.itemsize, wanted.real.itemsize) > 4
    type_name = [["f32", "f64"], ["c64", "c128"]][is_complex][is_double]
    dtype = np.dtype({"f32": "f4", "f64": "f8", "c64": "c8", "c128": "c16"}[type_name])
    got, wanted = np.ascontiguousarray(got, dtype), np.ascontiguousarray(wanted, dtype)
    if (is_nan := np.isnan(wanted)).any():  # which is right where it is expected
        is_nan &= np.isnan(got)
        got, wanted = np.where(is_nan, 0, got).astype(dtype), np.where(is_nan, 0, wanted).astype(dtype)

    kept: list[NDArray[np.float64]] = []

    def measure_sensitivity(share: float) -> int | None:
        try:
            kept.extend([sensitivity(share, dtype)] if sensitivity else [])
        except Exception:
            return None  # the reference cannot take other inputs, so they excuse nothing
        return kept[-1].ctypes.data if kept else None

    reals = _Reals(
        type_name.encode(),
        precision.encode(),
        got.ctypes.data,
        wanted.ctypes.data,
        got.size,
        math.nan if judge.rtol is None else judge.rtol,
        math.nan if judge.atol is None else min(judge.atol, 1e300),
        inputs.count,
        inputs.magnitude,
        _SensitivityCallback(measure_sensitivity),
    )
    judge.library.perfcal_python_compare(ctypes.byref(reals))
    return reals
