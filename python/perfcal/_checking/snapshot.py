"""Notes all that can be changed in an argument, to tell later whether it has been, and to put it back in place."""

import gc
import io
import operator
import pickle
import random
from collections import deque
from typing import Any

import numpy as np

from perfcal._checking.arrays import Array, Tensor, as_array
from perfcal._origins import is_code

_ATOMS = frozenset((type(None), bool, int, float, complex, str, bytes, range))
_CONTAINERS = (list, dict, set, deque, bytearray)
_STATEFUL = (random.Random, io.BytesIO, io.StringIO)


def _contents(container: Any) -> list[Any]:
    return [*container, *container.values()] if isinstance(container, dict) else list(container)


def _refill(container: Any, contents: list[Any]) -> None:
    container.clear()
    if isinstance(container, dict):
        for key, value in zip(contents, contents[len(contents) // 2 :], strict=False):
            container[key] = value
    elif isinstance(container, set):
        container.update(contents)
    else:
        container.extend(contents)


def _state_of(value: Any) -> bytes | None:
    if isinstance(value, np.random.BitGenerator):
        return pickle.dumps(value.state)
    return pickle.dumps(value.__getstate__()) if isinstance(value, _STATEFUL) else None


def _set_state(value: Any, state: bytes) -> None:
    if isinstance(value, np.random.BitGenerator):
        value.state = pickle.loads(state)
    else:
        value.__setstate__(pickle.loads(state))


class Snapshot:
    def __init__(self, argument: object) -> None:
        self.arrays: list[tuple[Array, Array]] = []  # each with its copy
        self._containers: list[tuple[Any, list[Any]]] = []
        self._states: list[tuple[Any, bytes]] = []  # of generators and streams
        self._without_gradient: list[Any] = []  # tensors, on which `backward` would add up
        seen: dict[int, object] = {}
        waiting = [argument]
        while waiting:
            value = waiting.pop()
            if id(value) not in seen:
                seen[id(value)] = value
                waiting += [each for each in self._note(value) if type(each) not in _ATOMS]

    def _note(self, value: Any) -> list[Any]:
        """Returns what it holds."""
        if (array := as_array(value)) is not None:
            self.arrays.append((array, array.copy()))
            if isinstance(value, np.ma.MaskedArray):
                return [vars(value)]
            if not (isinstance(array, Tensor) and value.requires_grad and value.is_leaf):
                return []
            if value.grad is None:
                self._without_gradient.append(value)
            return [value.grad]
        if isinstance(value, _CONTAINERS):
            self._containers.append((value, _contents(value)))
            return self._containers[-1][1]
        if (state := _state_of(value)) is not None:
            self._states.append((value, state))
            return []
        # Code is no data, and its caches must stay warm.
        if is_code(value):
            return []
        return [getattr(value, "__dict__", None), *gc.get_referents(value)]

    def has_changed(self) -> bool:
        return (
            any(tensor.grad is not None for tensor in self._without_gradient)
            or any(_state_of(value) != state for value, state in self._states)
            or bool(self._changed_containers())
            or not all(array.has_same_bits(copy) for array, copy in self.arrays)
        )

    def _changed_containers(self) -> list[tuple[Any, list[Any]]]:
        def differs(now: list[Any], before: list[Any]) -> bool:
            return len(now) != len(before) or any(map(operator.is_not, now, before))

        return [(each, before) for each, before in self._containers if differs(_contents(each), before)]

    def restore(self) -> None:
        for tensor in self._without_gradient:
            tensor.grad = None
        for value, state in self._states:
            _set_state(value, state)
        for container, before in self._changed_containers():
            _refill(container, before)
        # A lone array is known to have changed. Of several, some may be read-only.
        for array, copy in self.arrays:
            if len(self.arrays) == 1 and not self._containers or not array.has_same_bits(copy):
                array.assign(copy)
