#!/usr/bin/env python3
"""Predicts a task's time through libperfcal: predict.py CODELET DEVICE SIZE..."""

import ctypes
import sys
from collections.abc import Sequence
from ctypes import POINTER, byref, c_char_p, c_double, c_int32, c_int64, c_size_t, c_void_p

STALE = 1  # up to this status, there is a result


class Estimate(ctypes.Structure):
    _fields_ = (("time_us", c_double), ("low_us", c_double), ("high_us", c_double), ("basis", c_int32))


library = ctypes.CDLL("libperfcal.so.1")
library.perfcal_last_error.restype = c_char_p
library.perfcal_open.argtypes = (c_char_p, POINTER(c_void_p))
library.perfcal_find.argtypes = (c_void_p, c_char_p, c_char_p, POINTER(c_void_p))
library.perfcal_predict.argtypes = (c_void_p, POINTER(c_int64), c_size_t, POINTER(Estimate))
library.perfcal_close.argtypes = (c_void_p,)
library.perfcal_close.restype = None


class PerfcalError(Exception):
    pass


def check(status: int) -> None:
    if status > STALE:
        raise PerfcalError(library.perfcal_last_error().decode(errors="replace"))


class Models:
    """With no path, it finds the database as the commands do."""

    def __init__(self, path: str | None = None) -> None:
        self._handle = c_void_p()
        check(library.perfcal_open(path.encode() if path else None, byref(self._handle)))

    def predict(self, codelet: str, device: str, sizes: Sequence[int]) -> Estimate:
        values = (c_int64 * len(sizes))(*sizes)
        if list(values) != list(sizes):  # ctypes wraps silently
            raise PerfcalError("a size does not fit in 64 bits")
        model, estimate = c_void_p(), Estimate()
        check(library.perfcal_find(self._handle, codelet.encode(), device.encode(), byref(model)))
        check(library.perfcal_predict(model, values, len(values), byref(estimate)))
        return estimate

    def close(self) -> None:
        library.perfcal_close(self._handle)
        self._handle = c_void_p()  # so that a later call is an error, and no crash


def main(codelet: str, device: str, *sizes: str) -> None:
    models = Models()
    estimate = models.predict(codelet, device, [int(size) for size in sizes])
    print(f"{estimate.time_us:.6g} us ({estimate.low_us:.3g} to {estimate.high_us:.3g})")
    models.close()


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except (PerfcalError, ValueError) as error:
        sys.exit(str(error))
