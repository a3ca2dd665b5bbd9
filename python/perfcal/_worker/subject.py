"""The function under measurement. Each public method is a step that bench/worker/python_fixture.cpp asks for."""

import contextlib
import ctypes
import faulthandler
import gc
import inspect
import random
import resource
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from perfcal._checking.arrays import Array, as_array
from perfcal._checking.case import Call, Case, Effects, Key
from perfcal._checking.comparison import Judge, WrongResult
from perfcal._job import JOB_FILE, Configuration, Function, Job
from perfcal._sending import unpack
from perfcal._torch_settings import apply_settings
from perfcal._worker.compilers import CompilerWatch
from perfcal._worker.packages import files_behind

Reply = dict[str, Any]

_MOST_ARGUMENTS = 64


def _as_arguments(made: object, function: Function) -> dict[Key, object]:
    if isinstance(made, dict):
        return dict(made)
    # A list may be the arguments or the one argument. It is the former if it holds arrays, and suits the function.
    if isinstance(made, list) and any(as_array(each) for each in made[:_MOST_ARGUMENTS]):
        with contextlib.suppress(TypeError, ValueError):
            inspect.signature(function).bind_partial(*made)
            made = tuple(made)
    return dict(enumerate(made if isinstance(made, tuple) else () if made is None else (made,)))


def _give_triton_memory() -> None:
    """For descriptors that a kernel makes itself. The user's own allocator does not come along."""
    triton, torch = sys.modules.get("triton"), sys.modules.get("torch")
    if triton and torch and hasattr(triton, "set_allocator"):
        triton.set_allocator(lambda size, alignment, stream: torch.empty(size, dtype=torch.int8, device="cuda"))


def _waited_for(call: Call) -> Call:
    """JAX returns before it has computed, even on the CPU."""
    jax = sys.modules.get("jax")
    return call if jax is None else lambda: jax.block_until_ready(call())


class Subject:
    def __init__(self, folder: Path, library: ctypes.CDLL, modules_before: set[str]) -> None:
        faulthandler.enable()
        with contextlib.suppress(OSError):  # when memory runs out, the system then ends this and not the notebook
            Path("/proc/self/oom_score_adj").write_text("1000")
        self._folder = folder
        self._library = library
        self._modules_before = modules_before
        self._job: Job = unpack((folder / JOB_FILE).read_bytes())
        apply_settings(self._job.torch_settings)
        _give_triton_memory()
        # Those that came with the functions, as `rng = np.random.default_rng()` does.
        self._generators = [each for each in gc.get_objects() if issubclass(type(each), np.random.BitGenerator)]
        self._compilers = CompilerWatch(library.perfcal_python_compiling)
        gc.freeze()  # or a collection would go through a framework's every object, within some sample

        self.call: Call = tuple
        self._visits: Counter[str] = Counter()
        self._case: Case
        self._made_for = ""
        self._seed = 0
        self._gpu: int | None = None
        self._configuration: Configuration = {}
        self._oracle: Call | None = None
        self._baseline: Configuration | None = None
        self._expected: Effects | None = None
        self._passed: Effects | None = None  # the last that were right
        self._first: Effects | None = None  # of this cell, if they are all that it can be held against
        self._returned: object = None
        self._changed: list[Key] = []

    def load(self) -> None:
        """Making this object has done it."""

    def compile(self, configuration: Configuration, ordinal: int) -> None:
        self._job.compile(configuration, ordinal)

    def libraries(self) -> Reply:
        return {"files": files_behind(sys.modules.keys() - self._modules_before)}

    def prepare(
        self, sizes: dict[str, int], seed: int, configuration: Configuration, gpu: int | None, memory_bytes: int
    ) -> Reply:
        """Returns where the inputs lie on the host."""
        self._gpu = gpu
        if gpu is None:
            _limit_memory(memory_bytes)
        wanted = f"{sizes} {seed}"
        if wanted == self._made_for:
            self._case.restore()
        else:
            self._make_case(sizes, wanted)
        self._configuration, self._first = configuration, None
        self.call = self._bind(configuration)
        arrays = (each.on_host() for each in self._case.input_arrays() if not each.is_on_gpu)
        return {"buffers": [[each.ctypes.data, each.nbytes] for each in arrays if each.flags.forc and each.size]}

    def _make_case(self, sizes: dict[str, int], wanted: str) -> None:
        if self._made_for:
            self._case.restore()  # `inputs` may give the same objects again
            del self._case
        self._made_for, self.call = "", tuple
        self._oracle = self._expected = self._passed = self._first = None
        # New values at each visit, so that no memory that was freed holds the answer.
        self._visits[wanted] += 1
        self._seed = random.Random(f"{wanted} {self._visits[wanted]}").getrandbits(31)
        self._seed_generators(self._seed)
        judge = Judge(self._library, self._job.rtol, self._job.atol)
        self._case = Case(_as_arguments(self._job.inputs(**sizes), self._job.function), judge, self._finish)
        self._made_for = wanted
        self._case.name_after(self._job.function)
        self._require_own_device(self._case.input_arrays())

    def _seed_generators(self, seed: int) -> None:
        for place, generator in enumerate(self._generators):
            generator.state = type(generator)([seed, place]).state
        random.seed(seed)
        np.random.seed(seed)
        if "torch" in sys.modules:
            sys.modules["torch"].manual_seed(seed)
        if "cupy" in sys.modules:
            sys.modules["cupy"].random.seed(seed)

    def _finish(self) -> None:
        if cause := self._library.perfcal_python_finish():
            raise RuntimeError(cause.decode())

    def _require_own_device(self, arrays: list[Array]) -> None:
        cards = {each.gpu for each in arrays} - {None}
        if cards and self._gpu not in cards:
            card = f"cuda{cards.pop()}"
            raise ValueError(f'its data is on {card}, whose work would not be waited for; give device="{card}"')

    def _bind(self, configuration: Configuration) -> Call:
        return _waited_for(self._case.bind(self._job.function, **self._job.values_of(configuration)))

    def _seeded(self, call: Call) -> Call:
        """A function that draws random numbers gets the same ones in each execution that is checked."""

        def seeded() -> object:
            self._seed_generators(self._seed + 1)
            return call()

        return seeded

    def expect(self) -> None:
        if self._expected is not None:
            return
        if self._job.reference is not None:
            self._oracle = self._seeded(self._case.bind(self._job.reference))
        else:
            self._baseline = self._job.baseline(self._case, self._folder)
            if self._baseline == self._configuration:
                return  # so that a failure of its own is not called the reference's
            self._oracle = self._seeded(self._bind(self._baseline))
        self._expected = self._case.run(self._oracle)
        _refuse_all_nan(self._expected)

    def reset(self) -> None:
        self._case.restore()
        self._case.poison_free_memory(self._expected)
        self._seed_generators(self._seed + 1)

    def execute(self) -> None:
        self._returned = self.call()

    def restore(self) -> None:
        self._case.restore(self._changed)

    def verify(self, with_reference: bool) -> Reply:
        returned, self._returned = self._returned, None
        actual = self._case.collect(returned)
        self._require_own_device(actual.arrays())
        self._changed = list(actual.changed)
        reply = {"restores": bool(actual.changed), "has_outputs": bool(actual.arrays()), "error": 0.0}
        if self._job.reference is None and self._configuration == (self._baseline or self._job.default()):
            return reply | self._verify_by_repeat(actual)
        if not with_reference or self._expected is None:
            return reply | {"verification": "guards"}
        if self._passed is None or not actual.has_same_bits(self._passed):
            try:
                reply["error"] = self._case.compare(actual, self._expected, self._oracle)
            except WrongResult as wrong:
                raise WrongResult(f"{wrong}{self._origin_of_expected()}") from None
            self._passed = actual
        return reply | {"verification": "full" if self._job.reference else "agreement"}

    def _origin_of_expected(self) -> str:
        if self._job.reference is not None or self._baseline is None:
            return ""
        return "; the expected values are those of " + " ".join(f"{k}={v}" for k, v in self._baseline.items())

    def _verify_by_repeat(self, actual: Effects) -> Reply:
        if self._first is None:
            self._first = actual
            _refuse_all_nan(actual)
            return {"verification": "guards"}
        try:
            return {"verification": "repeat", "error": self._case.compare(actual, self._first)}
        except WrongResult as wrong:
            raise WrongResult(
                f"{wrong}; the expected values are those of its own first execution, so it does not repeat itself. "
                "If it keeps a state between calls, make that an argument"
            ) from None


def _refuse_all_nan(effects: Effects) -> None:
    arrays = [each for each in effects.arrays() if 0 not in each.shape]
    if arrays and all(each.precision and np.isnan(each.on_host()).all() for each in arrays):
        raise WrongResult("every value that it gives is NaN, which would hide any fault; check the inputs")


def _limit_memory(available: int) -> None:
    """A size that does not fit then raises MemoryError, and does not drive the machine into swapping."""
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if soft == resource.RLIM_INFINITY:
        in_use = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_DATA, (in_use + available * 4 // 5, hard))
