"""One face for the arrays of NumPy, CuPy, PyTorch and Numba. No framework is imported that the user has not."""

from __future__ import annotations

import array as standard_array
import sys
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

# perfcal's names for the reals, whose precision decides the default tolerance.
_REAL_TYPES = {
    "float16": "f16",
    "bfloat16": "bf16",
    "float8_e4m3fn": "f8e4m3",
    "float8_e4m3fnuz": "f8e4m3",
    "float8_e5m2": "f8e5m2",
    "float8_e5m2fnuz": "f8e5m2",
    "float32": "f32",
    "float64": "f64",
    "float128": "f64",
    "complex32": "f16",
    "complex64": "f32",
    "complex128": "f64",
    "complex256": "f64",
}

# As a real of any width it is far from any result, or NaN.
_POISON_BYTE = 0x7F


class Array(ABC):
    def __init__(self, value: Any) -> None:
        self.value = value

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.value.shape)

    @property
    def type_name(self) -> str:
        return str(self.value.dtype).removeprefix("torch.")

    @property
    def precision(self) -> str | None:
        """None unless it holds reals."""
        return _REAL_TYPES.get(self.type_name)

    def has_same_bits(self, other: Array) -> bool:
        return (
            (type(self), self.is_on_gpu, self.shape, self.type_name)
            == (type(other), other.is_on_gpu, other.shape, other.type_name)
        ) and self._equals(other)

    @property
    def is_on_gpu(self) -> bool:
        return self.gpu is not None

    @property
    @abstractmethod
    def gpu(self) -> int | None:
        """The one that it lies on."""

    @property
    @abstractmethod
    def address(self) -> int: ...

    @abstractmethod
    def copy(self) -> Array: ...

    @abstractmethod
    def assign(self, other: Array) -> None:
        """From a copy of it, or from an array on the host."""

    @abstractmethod
    def on_host(self) -> NDArray[Any]:
        """It may share the memory. Reals that NumPy lacks are widened."""

    @abstractmethod
    def poisoned_like(self) -> object:
        """A new allocation of its size, from its allocator."""

    @abstractmethod
    def _equals(self, other: Array) -> bool: ...


class NumpyArray(Array):
    """CuPy's too."""

    @property
    def _library(self) -> Any:
        return sys.modules["cupy"] if self.is_on_gpu else np

    @property
    def gpu(self) -> int | None:
        return None if isinstance(self.value, np.ndarray) else int(self.value.device.id)

    @property
    def address(self) -> int:
        return int(self.value.data.ptr if self.is_on_gpu else self.value.ctypes.data)

    def copy(self) -> Array:
        return NumpyArray(self.value.copy(order="K"))

    def assign(self, other: Array) -> None:
        if self.shape != other.shape:
            self.value.resize(other.shape, refcheck=False)
        self.value[...] = self._library.asarray(other.value)

    def on_host(self) -> NDArray[Any]:
        return np.asarray(self.value.get() if self.is_on_gpu else self.value)

    def poisoned_like(self) -> object:
        return self._library.full(self.value.nbytes, _POISON_BYTE, np.uint8)

    def _equals(self, other: Array) -> bool:
        if self.value.dtype.hasobject:
            return bool(self.value.tolist() == other.value.tolist())
        word = f"u{min(self.value.itemsize & -self.value.itemsize, 8) or 1}"
        mine, theirs = (self._library.ascontiguousarray(each.value).reshape(-1).view(word) for each in (self, other))
        return bool((mine == theirs).all())


class Tensor(Array):
    """It goes through `.data`, which autograd does not see."""

    @property
    def gpu(self) -> int | None:
        return int(self.value.device.index) if self.value.is_cuda else None

    @property
    def address(self) -> int:
        return int(self.value.data_ptr())

    def copy(self) -> Array:
        return Tensor(self.value.data.clone())

    def assign(self, other: Array) -> None:
        if self.shape != other.shape:
            self.value.resize_(other.shape)
        self.value.data.copy_(sys.modules["torch"].as_tensor(other.value))

    def on_host(self) -> NDArray[Any]:
        data = self.value.data
        if self.precision not in (None, "f32", "f64"):
            data = data.cfloat() if data.is_complex() else data.float()
        return np.asarray(data.numpy(force=True))

    def poisoned_like(self) -> object:
        torch = sys.modules["torch"]
        count = self.value.numel() * self.value.element_size()
        return torch.full((count,), _POISON_BYTE, dtype=torch.uint8, device=self.value.device)

    def _equals(self, other: Array) -> bool:
        torch = sys.modules["torch"]
        flat = (each.value.data.resolve_conj().resolve_neg().contiguous().view(-1) for each in (self, other))
        return bool(torch.equal(*(each.as_strided(each.shape, (1,)).view(torch.uint8) for each in flat)))


class NumbaArray(Array):
    """Numba has no operations on its device arrays, so copies of them are kept on the host."""

    @property
    def gpu(self) -> int | None:
        return int(sys.modules["numba.cuda"].get_current_device().id)

    @property
    def address(self) -> int:
        return int(self.value.__cuda_array_interface__["data"][0])

    def copy(self) -> Array:
        return NumpyArray(self.on_host())

    def assign(self, other: Array) -> None:
        self.value.copy_to_device(other.value)

    def on_host(self) -> NDArray[Any]:
        return np.asarray(self.value.copy_to_host())

    def poisoned_like(self) -> object:
        return None

    def has_same_bits(self, other: Array) -> bool:
        return self._equals(other)

    def _equals(self, other: Array) -> bool:
        return self.copy().has_same_bits(other)


def as_array(value: Any) -> Array | None:
    """None unless it has elements that can be changed in place."""
    if isinstance(value, np.ndarray | memoryview | standard_array.array):
        return NumpyArray(np.asarray(value))
    if "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor):
        return Tensor(value) if value.layout == sys.modules["torch"].strided else None
    if "cupy" in sys.modules and isinstance(value, sys.modules["cupy"].ndarray):
        return NumpyArray(value)
    return NumbaArray(value) if hasattr(type(value), "copy_to_device") else None
