"""One codelet's model on one device, as libperfcal serves it."""

from __future__ import annotations

import base64
import ctypes
import html
import numbers
import os
import warnings
import weakref
from collections.abc import Mapping
from ctypes import byref, c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar, overload

from perfcal._command import ask, flags
from perfcal._errors import Error, NoModel
from perfcal._native import models_library

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

Clock = Literal["host", "device"]
Cache = Literal["warm", "cold"]
Time = TypeVar("Time")
Basis = TypeVar("Basis")

_STALE, _NO_MODEL, _BAD_ARGUMENT = 1, 2, 3  # of perfcal_status
_BASES = ("measured", "interpolated", "extrapolated", "none")
_MOST_TUNABLES = 64
_LARGEST_SIZE = 2**53


@dataclass(frozen=True)
class Prediction(Generic[Time, Basis]):
    """Numbers for one size, and arrays for many. Where an array's size is not served, it has NaN and "none"."""

    time_us: Time
    low_us: Time  # to high_us: holds a new measurement nine times in ten
    high_us: Time
    basis: Basis  # "measured", "interpolated" or "extrapolated"


class _Estimate(ctypes.Structure):
    _fields_ = (("time_us", c_double), ("low_us", c_double), ("high_us", c_double), ("basis", c_int))


class _Parameter(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("text", c_char_p), ("number", c_double))


def _reason() -> str:
    return str(models_library().perfcal_last_error().decode(errors="replace"))


def _check(status: int) -> int:
    if status > _STALE:
        raise {_NO_MODEL: NoModel, _BAD_ARGUMENT: ValueError}.get(status, Error)(_reason())
    return status


def _plain_value(text: str) -> Any:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return {"True": True, "False": False, "None": None}.get(text, text)


class Model:
    """It stays as it was when it was read, whatever is stored later."""

    def __init__(
        self, db: str | None, codelet: str, device: str, variant: str | None, clock: Clock, cache: Cache
    ) -> None:
        if clock not in ("host", "device") or cache not in ("warm", "cold"):
            raise ValueError('`clock` must be "host" or "device", and `cache` "warm" or "cold"')
        self.codelet, self.device, self.clock, self.cache = codelet, device, clock, cache
        self._db = db
        self._variant = variant.encode() if variant else None

        library = models_library()
        models = c_void_p()
        path = os.fsencode(db) if db else None
        _check(library.perfcal_python_open(path, clock == "device", cache == "cold", byref(models)))
        weakref.finalize(self, library.perfcal_close, models)
        self._handle = c_void_p()
        status = _check(library.perfcal_find(models, codelet.encode(), device.encode(), byref(self._handle)))
        self.stale_reason: str | None = _reason() if status == _STALE else None

        names: list[str] = []
        while name := library.perfcal_python_size_name(self._handle, c_size_t(len(names))):
            names.append(name.decode())
        self.size_names = tuple(names)

    @overload
    def predict(self, **sizes: float) -> Prediction[float, str]: ...  # type: ignore[overload-overlap]
    @overload
    def predict(self, **sizes: ArrayLike) -> Prediction[NDArray[Any], NDArray[Any]]: ...
    def predict(self, **sizes: Any) -> Prediction[Any, Any]:
        """The time at these sizes. Arrays of sizes are broadcast against each other."""
        if self.stale_reason:
            warnings.warn(f"the model of {self.codelet} is stale: {self.stale_reason}; calibrate again", stacklevel=2)
        if not all(isinstance(size, numbers.Real) for size in sizes.values()):
            return self._predict_arrays(self._in_order(sizes))
        found = _Estimate()
        _check(models_library().perfcal_predict_variant(self._handle, self._variant, *self._point(sizes), byref(found)))
        return Prediction(found.time_us, found.low_us, found.high_us, _BASES[found.basis])

    def config(self, **sizes: int) -> dict[str, Any]:
        """The tunables' values that the time at these sizes stands for."""
        return {name: _plain_value(text) for name, text in self._config_text(sizes).items()}

    def _config_text(self, sizes: Mapping[str, int]) -> dict[str, str]:
        found = (_Parameter * _MOST_TUNABLES)()
        count = c_size_t()
        _check(
            models_library().perfcal_parameters(
                self._handle, self._variant, *self._point(sizes), found, c_size_t(len(found)), byref(count)
            )
        )
        return {each.name.decode(): each.text.decode() for each in found[: count.value]}

    def _is_only_unverified(self, sizes: Mapping[str, int]) -> bool:
        return bool(models_library().perfcal_python_is_only_unverified(self._handle, *self._point(sizes)))

    def _in_order(self, sizes: Mapping[str, Any]) -> list[Any]:
        if sizes.keys() != set(self.size_names):
            raise TypeError(f"{self.codelet} takes {', '.join(self.size_names)}, not {', '.join(sizes) or 'nothing'}")
        return [sizes[name] for name in self.size_names]

    def _point(self, sizes: Mapping[str, Any]) -> tuple[ctypes.Array[c_int64], c_size_t]:
        values = self._in_order(sizes)
        _require_sizes(all(1 <= value <= _LARGEST_SIZE for value in values))
        return (c_int64 * len(values))(*(int(round(value)) for value in values)), c_size_t(len(values))

    def _predict_arrays(self, sizes: list[Any]) -> Prediction[Any, Any]:
        import numpy as np

        table = np.stack(np.broadcast_arrays(*sizes), axis=-1)
        _require_sizes(table.size == 0 or 1 <= table.min() <= table.max() <= _LARGEST_SIZE)
        table = np.ascontiguousarray(table if table.dtype.kind in "iu" else np.rint(table), np.int64)
        found = np.empty(table.shape[:-1], np.dtype(_Estimate))
        _check(
            models_library().perfcal_python_predict(
                self._handle,
                self._variant,
                c_void_p(table.ctypes.data),
                c_size_t(found.size),
                c_void_p(found.ctypes.data),
            )
        )
        return Prediction(found["time_us"], found["low_us"], found["high_us"], np.array(_BASES, object)[found["basis"]])

    def __repr__(self) -> str:
        return f"<perfcal.Model of {self.codelet}({', '.join(self.size_names)}) on {self.device}>"

    def _repr_svg_(self) -> str | None:
        conditions = flags(db=self._db, device=self.device, clock=self.clock, cache=self.cache)
        return ask("export", "svg", *conditions, "--", self.codelet).text or None

    def _repr_html_(self) -> str | None:
        """As an image, so that its styles stay out of the notebook's."""
        picture = self._repr_svg_()
        if picture is None:
            return None
        source = "data:image/svg+xml;base64," + base64.b64encode(picture.encode()).decode()
        return f'<img src="{source}" alt="{html.escape(f"{self.codelet} on {self.device}: time against size")}">'


def _require_sizes(are_sound: bool) -> None:
    if not are_sound:
        raise ValueError("each size must be a number from 1 to 2^53")
