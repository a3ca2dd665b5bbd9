"""One launch of a Triton kernel, which any configuration can run."""

import dataclasses
import functools
import inspect
import math
import re
import types
from collections.abc import Sequence
from typing import Any

import torch
import triton

from perfcal._identity import digest
from perfcal._job import Function

_MOST_SIZES = 4


def text_of(config: Any) -> str:
    settings = " ".join(f"{name}={value}" for name, value in config.all_kwargs().items())
    return settings if config.pre_hook is None else f"{settings} pre_hook={digest(config.pre_hook)[:6]}"


def plain_function(kernel: Any) -> types.FunctionType:
    while not isinstance(kernel, types.FunctionType):
        kernel = kernel.fn
    return kernel


def start(kernel: Any, grid: Any, config: Any, arguments: dict[str, Any]) -> None:
    if config.pre_hook is not None:
        config.pre_hook(arguments | config.all_kwargs())
    kernel.run(grid=grid, warmup=False, **arguments, **config.all_kwargs())


@dataclasses.dataclass
class Launch:
    kernel: Any
    grid: Any
    arguments: dict[str, Any]
    reference: Function | None
    rtol: float | None
    atol: float | None

    @functools.cached_property
    def gpu(self) -> int | None:
        """The one that Triton launches on; None under its interpreter."""
        kernel = self.kernel
        while not isinstance(kernel.fn, types.FunctionType):
            kernel = kernel.fn
        return int(torch.cuda.current_device()) if isinstance(kernel, triton.JITFunction) else None

    @property
    def device(self) -> str:
        return "cpu" if self.gpu is None else f"cuda{self.gpu}"

    def grid_of(self, config: Any) -> tuple[int, ...]:
        if not callable(self.grid):
            return tuple(map(int, self.grid))
        values = self.arguments | config.all_kwargs()
        kernel = self.kernel
        while hasattr(kernel, "values"):  # @triton.heuristics
            for name, heuristic in kernel.values.items():
                values[name] = heuristic(values)
            kernel = kernel.fn
        parameters = inspect.signature(plain_function(kernel)).parameters
        return tuple(map(int, self.grid({name: each.default for name, each in parameters.items()} | values)))

    def programs(self, config: Any) -> int:
        return max(math.prod(self.grid_of(config)), 1)

    def shape_and_name(self, keys: Sequence[str], scope: object) -> tuple[dict[str, int], str]:
        """The shape is the keys that are sizes. The name stands for `scope` and all else that a search depends on."""
        function = plain_function(self.kernel)
        keyed: dict[str, Any] = {name: self.arguments.get(name) for name in keys}
        sizes = [
            name
            for name, value in keyed.items()
            if type(value) is int and value > 0 and "constexpr" not in str(function.__annotations__.get(name))
        ]
        shape = {name: keyed.pop(name) for name in sizes[:_MOST_SIZES]}
        dtypes = {name: str(each.dtype) for name, each in sorted(self.arguments.items()) if hasattr(each, "dtype")}
        card = self.gpu is not None and torch.cuda.get_device_name(self.gpu)
        stack = str(torch.__version__), triton.__version__, card
        identity = digest((self.kernel, scope, list(shape), keyed, dtypes, stack, self.reference, self.rtol, self.atol))
        return shape or {"n": 1}, f"{re.sub(r'[^A-Za-z0-9_]', '_', function.__name__):.40}-{identity[:12]}"
