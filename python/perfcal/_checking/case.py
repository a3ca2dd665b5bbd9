"""One set of arguments, on which several functions can be called and their effects compared."""

import functools
import inspect
import math
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perfcal._checking.arrays import Array, NumpyArray, as_array
from perfcal._checking.comparison import Inputs, Judge, WrongResult, compare
from perfcal._checking.outputs import Output, copies_of, outputs_in
from perfcal._checking.snapshot import Snapshot

Key = int | str  # of an argument: its place, or its keyword
Call = Callable[[], object]

_MOST_PERTURBATIONS = 4
_PERTURBING_S = 1
_POISONED_BLOCKS = 3  # an allocator hands out what was freed last, and a call frees about so many of a size
_SAMPLED_ELEMENTS = 512


@dataclass
class Effects:
    """Copies of what one call gave."""

    returned: list[Output]
    changed: dict[Key, list[Output]]
    given_back: set[Key]  # the arguments that it also returned

    def arrays(self) -> list[Array]:
        return [each.array for outputs in (self.returned, *self.changed.values()) for each in outputs]

    def has_same_bits(self, other: "Effects") -> bool:
        def paths(effects: Effects) -> list[object]:
            return [[each.path for each in outputs] for outputs in (effects.returned, *effects.changed.values())]

        return (self.changed.keys(), paths(self)) == (other.changed.keys(), paths(other)) and all(
            mine.has_same_bits(theirs) for mine, theirs in zip(self.arrays(), other.arrays(), strict=True)
        )


class Case:
    def __init__(self, arguments: Mapping[Key, object], judge: Judge, finish: Callable[[], object]) -> None:
        """`finish` waits for all that has been queued on the device."""
        self.arguments = arguments
        self.names = {key: key if isinstance(key, str) else f"argument {key}" for key in arguments}
        self._judge = judge
        self.finish = finish
        finish()
        self._snapshots = {key: Snapshot(value) for key, value in arguments.items()}
        self._latest_returned: list[Output] = []

    def name_after(self, function: Callable[..., Any]) -> None:
        try:
            parameters = inspect.signature(function).parameters.values()
        except (TypeError, ValueError):
            return
        for place, parameter in enumerate(parameters):
            if place in self.names and parameter.kind <= parameter.POSITIONAL_OR_KEYWORD:
                self.names[place] = parameter.name

    def bind(self, function: Callable[..., Any], **more: object) -> Call:
        positional = [value for key, value in self.arguments.items() if isinstance(key, int)]
        keywords = {key: value for key, value in self.arguments.items() if isinstance(key, str)}
        return functools.partial(function, *positional, **keywords, **more)

    def input_arrays(self) -> list[Array]:
        return [array for snapshot in self._snapshots.values() for array, _ in snapshot.arrays]

    def restore(self, keys: list[Key] | None = None) -> None:
        """Those arguments, or else any that has changed."""
        for key in keys if keys is not None else self._changed_keys():
            self._snapshots[key].restore()

    def _changed_keys(self) -> list[Key]:
        return [key for key, snapshot in self._snapshots.items() if snapshot.has_changed()]

    def poison_free_memory(self, expected: Effects | None = None) -> None:
        """Or an output that starts as `empty` and is left unwritten would hold an earlier call's right answer."""
        outputs = self._latest_returned + (expected.returned if expected else [])
        kinds = {(type(array), array.shape, array.type_name): array for _, array in outputs}
        blocks = [array.poisoned_like() for array in kinds.values() for _ in range(_POISONED_BLOCKS)]
        del blocks

    def collect(self, returned: object) -> Effects:
        """After a call. It restores the arguments."""
        self.finish()
        changed = self._changed_keys()
        outputs = list(outputs_in(returned))
        addresses = {array.address for _, array in outputs}
        parts = returned if isinstance(returned, tuple) else (returned,)

        def is_given_back(argument: object) -> bool:
            array = as_array(argument)
            return array.address in addresses if array else any(argument is each for each in parts)

        effects = Effects(
            copies_of(outputs),
            {key: copies_of(outputs_in(self.arguments[key])) for key in changed},
            {key for key in changed if is_given_back(self.arguments[key])},
        )
        self.restore(changed)
        self._latest_returned = effects.returned
        return effects

    def run(self, call: Call) -> Effects:
        try:
            self.poison_free_memory()
            self.finish()
            return self.collect(call())
        except BaseException:
            self.restore()
            raise

    def compare(self, actual: Effects, expected: Effects, oracle: Call | None = None) -> float:
        """Raises `WrongResult`, or returns the largest error as a share of its tolerance.

        `oracle` gave the expected effects. It may be called again, to learn what rounding can explain.
        """
        largest = 0.0
        for place, (name, got, wanted) in enumerate(self._pairs(actual, expected)):
            if not got.has_same_bits(wanted):
                sensitivity = functools.partial(self._sensitivity, actual, place, wanted, oracle) if oracle else None
                largest = max(largest, compare(name, got, wanted, self._judge, self._inputs, sensitivity))
        return largest

    def _pairs(self, actual: Effects, expected: Effects) -> Iterator[tuple[str, Array, Array]]:
        for name, got, wanted, has_same_paths in self._groups(actual, expected):
            if len(got) != len(wanted):
                raise WrongResult(f"{name} has {len(got)} arrays or values, expected {len(wanted)}")
            for mine, theirs in zip(got, wanted, strict=True):
                if has_same_paths and mine.path != theirs.path:
                    raise WrongResult(f"there is {name}{mine.path}, expected {name}{theirs.path}")
                yield name + mine.path, mine.array, theirs.array

    def _groups(self, actual: Effects, expected: Effects) -> Iterator[tuple[str, list[Output], list[Output], bool]]:
        changed = [key for key in self.arguments if key in actual.changed or key in expected.changed]
        if bool(actual.returned) == bool(expected.returned):
            yield "result", actual.returned, expected.returned, True
            # One may give its result in an argument that the other leaves alone.
            done = (actual.given_back - expected.changed.keys()) | (expected.given_back - actual.changed.keys())
        else:
            in_place, returning = (actual, expected) if expected.returned else (expected, actual)
            done = {key for key in in_place.changed if key not in returning.changed or key in returning.given_back}
            keys = [key for key in changed if key in done]
            if keys or not in_place.changed:
                keys = keys or self._holders_of(returning.returned)
                written = [each for key in keys for each in self._after(in_place, key)]
                got, wanted = (written, expected.returned) if in_place is actual else (actual.returned, written)
                yield " and ".join(self.names[key] for key in keys) or "result", got, wanted, False
            done |= returning.given_back - in_place.changed.keys()
        for key in changed:
            if key not in done:
                yield self.names[key], self._after(actual, key), self._after(expected, key), True

    def _after(self, effects: Effects, key: Key) -> list[Output]:
        return effects.changed[key] if key in effects.changed else list(outputs_in(self.arguments[key]))

    def _holders_of(self, result: list[Output]) -> list[Key]:
        """Work in place changes nothing if, say, the list was sorted already. This is the argument most like it."""
        wanted = result[0].array
        agreement = {}
        for key, value in self.arguments.items():
            arrays = [each.array for each in outputs_in(value)]
            if len(arrays) == len(result) and arrays[0].shape == wanted.shape:
                agreement[key] = np.count_nonzero(arrays[0].on_host() == wanted.on_host())
        return [max(reversed(agreement), key=agreement.__getitem__)] if agreement else []

    @functools.cached_property
    def _inputs(self) -> Inputs:
        data = (value for value in self.arguments.values() if not isinstance(value, Iterator))
        arrays = [each.array for value in data for each in outputs_in(value)]
        reals = [each for each in arrays if each.precision and each.shape]
        magnitudes = []
        for array in reals:
            flat = array.on_host().reshape(-1)
            sample = np.abs(
                flat[np.random.default_rng(0).integers(flat.size or 1, size=min(flat.size, _SAMPLED_ELEMENTS))]
            )
            sample = sample[np.isfinite(sample) & (sample > 0)]
            magnitudes += [float(np.median(sample))] if sample.size else []
        return Inputs(
            sum(math.prod(each.shape) for each in arrays),
            max(magnitudes, default=1.0),
            [each.precision for each in reals if each.precision],
        )

    def _sensitivity(
        self, actual: Effects, place: int, wanted: Array, oracle: Call, share: float, dtype: "np.dtype[Any]"
    ) -> NDArray[np.float64]:
        def components(array: Array) -> NDArray[Any]:
            flat = np.ascontiguousarray(array.on_host(), dtype).reshape(-1)
            return flat.view(flat.real.dtype).copy()

        usual = components(wanted)
        distances = np.zeros(usual.size)
        end = time.monotonic() + _PERTURBING_S
        for run in range(_MOST_PERTURBATIONS):
            try:
                self._perturb(share, np.random.default_rng(run))
                moved = Case(self.arguments, self._judge, self.finish).run(oracle)
            finally:
                self.restore()
            with np.errstate(all="ignore"):
                distance = np.abs(components(list(self._pairs(actual, moved))[place][2]) - usual)
            distances = np.maximum(distances, np.where(np.isfinite(distance), distance, 0))
            if time.monotonic() > end:
                break
        return distances

    def _perturb(self, share: float, random: np.random.Generator) -> None:
        """Whole numbers are exact, and stay."""
        for array in self.input_arrays():
            if array.precision:
                values = array.on_host()
                with np.errstate(all="ignore"):
                    moved = values * (1 + share * random.uniform(-1, 1, values.shape))
                    array.assign(NumpyArray(np.where(values == np.round(values), values, moved).astype(values.dtype)))
