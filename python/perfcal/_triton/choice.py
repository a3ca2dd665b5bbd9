"""Chooses a configuration for a shape from one search's results, and makes sure of it in this process."""

import functools
import math
import time
import warnings
from collections.abc import Sequence
from typing import Any

import torch
import triton

from perfcal._checking.case import Call, Case, Effects
from perfcal._checking.comparison import Judge, WrongResult
from perfcal._errors import Failure
from perfcal._native import worker_library
from perfcal._triton.launch import Launch, start, text_of
from perfcal._triton.search import SearchResults

_MOST_VOTERS = 9  # each may have to be compiled

_MOST_TIMED = 16
_MOST_TIMING_S = 1  # which only a slow kernel reaches, or one that must be compiled for this shape
_TIMINGS = 3
_HOLDING_CYCLES = 1_000_000  # the GPU waits about 0.5 ms, so that Python has queued the launch before the clock starts

# Closer times are a tie, so that two processes seldom choose differently.
_TIE_SHARE = 0.02
_TIE_US = 0.25


def _ranked(launch: Launch, results: SearchResults, verified: dict[str, Any], shape: dict[str, int]) -> list[Any]:
    """Programs run in waves over the multiprocessors, and a wave's time changes with the shape alike for all."""
    width = 1 if launch.gpu is None else torch.cuda.get_device_properties(launch.gpu).multi_processor_count

    def expected_us(text: str) -> float:
        if shape == results.shape and text == results.winner:
            return 0
        waves = math.ceil(launch.programs(verified[text]) / width)
        return results.times_us[text] * waves / math.ceil(results.programs[text] / width)

    return [verified[text] for text in sorted(verified, key=expected_us)]


class _Check:
    """Runs configurations on the launch's own arguments, and puts those back."""

    def __init__(self, launch: Launch, shape: dict[str, int], failures: list[Failure]) -> None:
        self._launch, self._shape, self._failures = launch, shape, failures
        finish = tuple if launch.gpu is None else torch.cuda.synchronize
        self._case = Case(
            dict(launch.arguments.items()), Judge(worker_library("cpu"), launch.rtol, launch.atol), finish
        )
        self.has_seen_outputs = False

    def _call_of(self, config: Any) -> Call:
        return functools.partial(start, self._launch.kernel, self._launch.grid, config, self._launch.arguments)

    def _report(self, config: Any, outcome: str, cause: str) -> None:
        phase = "verify" if outcome == "wrong_result" else "compile"
        self._failures.append(Failure(outcome, cause, phase, self._shape, config.all_kwargs()))
        warnings.warn(self._failures[-1].summary, stacklevel=7)

    def _effects_of(self, config: Any) -> Effects | None:
        try:
            effects = self._case.run(self._call_of(config))
        except triton.TritonError as error:
            self._report(config, "compile_error", str(error).strip().splitlines()[-1])
            return None
        self.has_seen_outputs |= bool(effects.changed)
        return effects

    def _difference(self, effects: Effects, expected: Effects, oracle: Call) -> str | None:
        try:
            self._case.compare(effects, expected, oracle)
        except WrongResult as wrong:
            return str(wrong)
        return None

    def _time_us(self, config: Any) -> float:
        """On the GPU's clock, with a cold cache."""
        if (effects := self._effects_of(config)) is None:
            return math.inf
        times_us = []
        begin, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        for _ in range(_TIMINGS):
            try:
                torch.cuda._sleep(_HOLDING_CYCLES)
                self._cache_filler.zero_()
                begin.record()
                self._call_of(config)()
                end.record()
                end.synchronize()
            finally:
                self._case.restore(list(effects.changed))
            times_us.append(1e3 * begin.elapsed_time(end))
        return float(min(times_us))

    @functools.cached_property
    def _cache_filler(self) -> Any:
        size = torch.cuda.get_device_properties(self._launch.gpu).L2_cache_size
        return torch.empty(size, dtype=torch.int8, device="cuda")

    def reranked(self, ranked: list[Any]) -> list[Any]:
        """Waves do not show how a configuration takes a half-empty GPU or a short loop, so the first few are timed."""
        end = time.monotonic() + _MOST_TIMING_S
        times_us = [self._time_us(each) for each in ranked[:_MOST_TIMED] if time.monotonic() < end]
        tie_us = min(times_us) * (1 + _TIE_SHARE) + _TIE_US
        order = sorted(range(len(times_us)), key=lambda place: max(times_us[place], tie_us))
        return [ranked[place] for place in order if times_us[place] < math.inf] + ranked[len(times_us) :]

    def first_like(self, reference: Any, ranked: list[Any]) -> Any:
        oracle = self._case.bind(reference)
        expected = self._case.run(oracle)
        for config in ranked:
            if (effects := self._effects_of(config)) is None:
                continue
            if (difference := self._difference(effects, expected, oracle)) is None:
                return config
            self._report(config, "wrong_result", difference)
        raise self._failures[-1]

    def best_of_majority(self, ranked: list[Any], listed: list[Any]) -> Any:
        """The fastest, if the first that is listed agrees. Else a vote, in which that one breaks a tie."""
        spread = listed[:: math.ceil(len(listed) / (_MOST_VOTERS - 2))]
        voters = {id(each): each for each in (listed[0], *ranked[:2], *spread)}.values()
        groups: list[tuple[Effects, list[Any], dict[int, str]]] = []  # with how each differs from those before it
        for config in voters:
            if (effects := self._effects_of(config)) is None:
                continue
            differences = {}
            for place, (expected, members, _) in enumerate(groups):
                if (difference := self._difference(effects, expected, self._call_of(members[0]))) is None:
                    members.append(config)
                    break
                differences[place] = difference
            else:
                groups.append((effects, [config], differences))
            if len(groups) == 1 and len(groups[0][1]) == 2:
                break
        if not groups:
            raise self._failures[-1]
        winner = max(range(len(groups)), key=lambda place: len(groups[place][1]))
        for place, (_, members, differences) in enumerate(groups):
            for config in members if place != winner else ():
                cause = differences.get(winner, "most other configurations give other outputs")
                self._report(config, "wrong_result", cause)
        return next(each for each in ranked if any(each is member for member in groups[winner][1]))


def choose(launch: Launch, results: SearchResults, allowed: Sequence[Any], failures: list[Failure]) -> tuple[Any, bool]:
    """Also says whether the choice has been checked. It has not if the launch changes nothing, as one on zeros."""
    verified = {text: each for each in allowed if (text := text_of(each)) in results.times_us}
    listed = list(verified.values())
    if len(listed) == 1 and launch.reference is None:
        return listed[0], True
    shape = {name: launch.arguments.get(name, 1) for name in results.shape}
    ranked = _ranked(launch, results, verified, shape)
    try:
        check = _Check(launch, shape, failures)
        if launch.gpu is not None and len(ranked) > 1:
            ranked = check.reranked(ranked)
        config = (
            check.first_like(launch.reference, ranked) if launch.reference else check.best_of_majority(ranked, listed)
        )
    except (MemoryError, torch.cuda.OutOfMemoryError):
        warnings.warn(f"there is no memory to check configurations at {shape}, so the first is used", stacklevel=4)
        return listed[0], True
    return (config, True) if check.has_seen_outputs else (listed[0], False)
