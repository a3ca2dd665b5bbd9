"""`@perfcal.autotune`, in place of `@triton.autotune`: the launches of a kernel, and the choice for each shape."""

from __future__ import annotations

import functools
import inspect
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from perfcal._database import Database, PathName
from perfcal._errors import Failure
from perfcal._job import Function, require_tolerances

if TYPE_CHECKING:
    from perfcal._triton.launch import Launch
    from perfcal._triton.search import SearchResults

_MOST_EMPTY_CHECKS = 3  # a kernel whose launches change nothing is not checked at every one


class Autotuner:
    """A Triton kernel, which is launched as `kernel[grid](...)`."""

    def __init__(
        self,
        fn: Any,
        configs: Iterable[Any],
        key: Sequence[str],
        prune_configs_by: Mapping[str, Any],
        reference: Function | None,
        rtol: float | None,
        atol: float | None,
        db: PathName | None,
    ) -> None:
        if not hasattr(fn, "arg_names"):
            raise TypeError("@perfcal.autotune goes above @triton.jit")
        self.fn, self.configs, self.keys = fn, list(configs), list(key)
        self.arg_names: list[str] = fn.arg_names
        self.best_config: Any = None  # of the latest launch
        self.failures: list[Failure] = []  # that this process has found
        require_tolerances(rtol, atol)
        self._pruning, self._reference, self._rtol, self._atol, self._db = prune_configs_by, reference, rtol, atol, db
        self._key_places = [(self.arg_names.index(name), name) for name in self.keys if name in self.arg_names]
        self._chosen: dict[object, tuple[Any, dict[str, Any]]] = {}  # each configuration with its keywords
        self._empty_checks: Counter[object] = Counter()
        self._results: dict[str, SearchResults] = {}
        self._choosing = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        settings = self._pruning, self._reference, self._rtol, self._atol, self._db
        return Autotuner, (self.fn, self.configs, self.keys, *settings)

    def __getitem__(self, grid: Any) -> Callable[..., Any]:
        return functools.partial(self.run, grid=grid, warmup=False)

    def run(self, *args: Any, grid: Any, warmup: bool = False, **kwargs: Any) -> Any:
        count = len(args)
        key = (
            *[args[place] if place < count else kwargs.get(name) for place, name in self._key_places],
            *[each.dtype for each in (*args, *kwargs.values()) if type(each) is not int and hasattr(each, "dtype")],
        )
        if chosen := self._chosen.get(key):
            config, keywords = chosen
        else:
            config, is_checked = self._choose(grid, dict(zip(self.arg_names, args, strict=False)), kwargs)
            keywords = config.all_kwargs()
            self._empty_checks[key] += not is_checked
            if is_checked or self._empty_checks[key] == _MOST_EMPTY_CHECKS:
                self._chosen[key] = config, keywords
        self.best_config = config
        if config.pre_hook is not None:
            config.pre_hook(dict(zip(self.arg_names, args, strict=False)) | kwargs | keywords)
        return self.fn.run(*args, grid=grid, warmup=warmup, **kwargs, **keywords)

    def warmup(self, *args: Any, **kwargs: Any) -> list[Any]:
        """Compiles every configuration, and runs none."""
        allowed = self._allowed(dict(zip(self.arg_names, args, strict=False)), kwargs)
        return [self.fn.warmup(*args, **kwargs, **each.all_kwargs()) for each in allowed]

    def _choose(self, grid: Any, positional: dict[str, Any], keywords: dict[str, Any]) -> tuple[Any, bool]:
        from perfcal._triton.choice import choose
        from perfcal._triton.launch import Launch

        allowed = self._allowed(positional, keywords | {"grid": grid, "warmup": False})
        if len(allowed) == 1 and self._reference is None:
            return allowed[0], True
        launch = Launch(self.fn, grid, positional | keywords, self._reference, self._rtol, self._atol)
        with self._choosing:
            return choose(launch, self._results_for(launch, allowed), allowed, self.failures)

    def _allowed(self, positional: dict[str, Any], keywords: dict[str, Any]) -> list[Any]:
        """As Triton prunes them."""
        configs = self.configs
        if prune := self._pruning.get("early_config_prune"):
            configs = list(prune(configs, positional, **keywords))
            if not configs:
                raise ValueError("`early_config_prune` has left no configuration; it must return at least one")
        if estimate := self._pruning.get("perf_model"):
            most = self._pruning.get("top_k", 1.0)
            most = int(len(self.configs) * most) if isinstance(most, float) else most
            configs = sorted(configs, key=lambda each: estimate(**positional, **keywords, **each.all_kwargs()))
            configs = configs[: max(most, 1)]
        return configs

    def _results_for(self, launch: Launch, allowed: list[Any]) -> SearchResults:
        """One search serves every shape, unless pruning leaves none of the configurations that it verified."""
        from perfcal._triton.launch import text_of
        from perfcal._triton.search import search_results

        for scope in (self.configs, allowed):
            shape, name = launch.shape_and_name(self.keys, (list(map(text_of, scope)), scope is self.configs))
            if name not in self._results:
                self._results[name] = search_results(launch, name, shape, allowed, Database(self._db), self.failures)
            if any(text_of(each) in self._results[name].times_us for each in allowed):
                break
        return self._results[name]


def autotune(
    configs: Iterable[Any],
    key: Sequence[str],
    prune_configs_by: Mapping[str, Any] | None = None,
    *,
    reference: Function | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    db: PathName | None = None,
    **ignored: Any,
) -> Callable[[Any], Autotuner]:
    """Has the first launch search the configurations in a worker. Other shapes and later processes reuse that.

    Triton's options for its own benchmarks, such as `restore_value`, are accepted, and not needed: the search runs
    on copies of the arguments. `reference` takes the kernel's arguments but the tuned ones, by name.
    """
    import triton

    inspect.signature(triton.autotune).bind(configs, key, **ignored)
    return lambda fn: Autotuner(
        fn, list(configs) or [triton.Config({})], key, prune_configs_by or {}, reference, rtol, atol, db
    )
