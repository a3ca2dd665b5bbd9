"""What a call has returned and changed, as arrays that can be compared."""

import dataclasses
import numbers
import sys
import types
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from perfcal._checking.arrays import Array, NumpyArray, as_array
from perfcal._origins import is_code, is_own_module, is_torch_module

_NUMBERS = (numbers.Complex, np.number, np.bool_)


class Output(NamedTuple):
    path: str  # within a result or an argument, such as "['loss']"
    array: Array


def _objects(values: list[Any]) -> Array:
    return NumpyArray(np.fromiter(values, object, len(values)))


def _is_one_array(sequence: Any) -> bool:
    """A tuple of an index and a value is two, so that the index stays exact."""
    kinds = set(map(type, sequence))
    return all(issubclass(kind, _NUMBERS) for kind in kinds) and (len(kinds) == 1 or not isinstance(sequence, tuple))


def _labelled_parts(value: Any) -> list[tuple[str, Any]]:
    """Of what is more than its array: columns, labels, fields and masks."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(value, pandas.DataFrame | pandas.Series):
        columns = value.items() if isinstance(value, pandas.DataFrame) else [(None, value)]
        parts = [("" if name is None else f"[{name!r}]", each.to_numpy()) for name, each in columns]
        is_plain = value.index.equals(pandas.RangeIndex(len(value)))
        return parts if is_plain else [*parts, (".index", value.index.to_numpy())]
    if isinstance(value, np.ma.MaskedArray):
        mask = np.broadcast_to(value.mask, value.shape)
        return [("", np.where(mask, np.zeros_like(value.data), value.data)), (".mask", mask)]
    names = value.dtype.names if isinstance(value, np.ndarray) else None
    return [(f"[{name!r}]", value[name]) for name in names or ()]


def _parts(value: Any) -> Iterator[tuple[str, Any]]:
    """Nothing for another package's handle, such as the kernel that Triton's launch returns."""
    if isinstance(value, list | tuple | deque):
        yield from ((f"[{place}]", each) for place, each in enumerate(value))
    elif isinstance(value, Mapping):
        yield from ((f"[{key!r}]", value[key]) for key in sorted(value, key=repr))
    elif is_torch_module(value):
        yield from ((f".{name}", each) for name, each in (*value.named_parameters(), *value.named_buffers()))
    elif hasattr(value, "block_shape") and hasattr(
        value, "base"
    ):  # a descriptor, whose block goes by the configuration
        yield "", value.base
    elif hasattr(value, "tocsr"):
        matrix = value.tocsr(copy=True)
        matrix.sum_duplicates()
        yield from ((f".{name}", getattr(matrix, name)) for name in ("indptr", "indices", "data"))
    elif hasattr(value, "to_dense"):
        yield "", value.to_dense()
    elif dataclasses.is_dataclass(value):
        yield from ((f".{each.name}", getattr(value, each.name)) for each in dataclasses.fields(value))
    elif isinstance(value, types.SimpleNamespace) or is_own_module(type(value).__module__):
        yield from ((f".{name}", each) for name, each in sorted(getattr(value, "__dict__", {}).items()))


def outputs_in(value: Any, path: str = "", outer: tuple[int, ...] = ()) -> Iterator[Output]:
    if value is None or id(value) in outer or is_code(value):
        return
    if isinstance(value, Iterator | types.CoroutineType):
        raise TypeError(f"a {type(value).__name__} does its work after the call is timed; return a list or an array")
    if labelled := _labelled_parts(value):
        for step, part in labelled:
            yield from outputs_in(part, path + step)
    elif (array := as_array(value)) is not None:
        yield Output(path, array)
        if getattr(value, "requires_grad", False) and value.is_leaf:
            yield from outputs_in(value.grad, path + ".grad")
    elif isinstance(value, bytes | bytearray):
        yield Output(path, NumpyArray(np.frombuffer(bytes(value), np.uint8)))
    elif isinstance(value, str | set | frozenset):
        yield Output(path, _objects([frozenset(value) if isinstance(value, set) else value]))
    elif isinstance(value, list | tuple | deque | range) and _is_one_array(value):
        yield Output(path, NumpyArray(np.array(value)))
    elif isinstance(value, list) and set(map(type, value)) == {str}:
        yield Output(path, _objects(value))
    elif isinstance(value, numbers.Number) or (hasattr(value, "__array__") and not hasattr(value, "to_dense")):
        yield Output(path, NumpyArray(np.asarray(value)))
    elif parts := list(_parts(value)):
        for step, part in parts:
            yield from outputs_in(part, path + step, (*outer, id(value)))
    elif any("__eq__" in vars(kind) for kind in type(value).__mro__[:-1]):
        yield Output(path, _objects([value]))


def copies_of(outputs: Iterable[Output]) -> list[Output]:
    return [Output(path, array.copy()) for path, array in outputs]
