"""Searches a Triton kernel's configurations at one shape, and chooses among them at any."""

import contextlib
import dataclasses
import functools
import inspect
import math
import re
import tempfile
import types
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
import triton

from perfcal._checking.case import Case, Effects
from perfcal._checking.comparison import Judge, WrongResult
from perfcal._command import ask, flags
from perfcal._database import Database
from perfcal._errors import Failure, NoModel
from perfcal._identity import digest
from perfcal._job import Codelet, Configuration, Function, Job
from perfcal._measuring import manifest_of, require_success, run, warn_of_failures
from perfcal._native import worker_library
from perfcal._sending import Pickler

_MOST_SIZES = 4
_MOST_VOTERS = 4  # for the baseline
_MOST_TRIED = 3  # at a new shape, before the baseline is served

# The one tunable's values. Each also says how many programs it had, which the choice at other shapes goes by.
_TUNABLE = "config"
_STORED_TEXT = re.compile(r"(.*) \((\d+) programs\)")


def text_of(config: Any) -> str:
    settings = " ".join(f"{name}={value}" for name, value in config.all_kwargs().items())
    return settings if config.pre_hook is None else f"{settings} pre_hook={digest(config.pre_hook)[:6]}"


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
        """None under Triton's interpreter, with tensors on the host."""
        tensors = [getattr(each, "base", each) for each in self.arguments.values()]  # a descriptor has its tensor there
        devices = [each.device for each in tensors if isinstance(each, torch.Tensor)]
        if devices and not any(each.type == "cuda" for each in devices) and not torch.cuda.is_initialized():
            return None
        return int(torch.cuda.current_device())  # on which Triton launches, wherever the tensors are

    def programs(self, config: Any) -> int:
        values = self.arguments | config.all_kwargs()
        kernel = self.kernel
        while hasattr(kernel, "values"):  # @triton.heuristics
            for name, heuristic in kernel.values.items():
                values[name] = heuristic(values)
            kernel = kernel.fn
        defaults = {name: each.default for name, each in inspect.signature(_plain(kernel)).parameters.items()}
        return max(int(math.prod(self.grid(defaults | values) if callable(self.grid) else self.grid)), 1)


def _plain(kernel: Any) -> Function:
    while not isinstance(kernel, types.FunctionType):
        kernel = kernel.fn
    return kernel


def _start(kernel: Any, grid: Any, settings: Any, arguments: dict[str, Any]) -> None:
    if settings.pre_hook is not None:
        settings.pre_hook(arguments | settings.all_kwargs())
    kernel.run(grid=grid, warmup=False, **arguments, **settings.all_kwargs())


def shape_and_name(
    launch: Launch, keys: Sequence[str], configs: Sequence[Any], is_pruned: bool
) -> tuple[dict[str, int], str]:
    """The name stands for all that a search depends on but the shape, which is the keys that are sizes."""
    function = _plain(launch.kernel)
    keyed: dict[str, Any] = {name: launch.arguments.get(name) for name in keys}
    sizes = [
        name
        for name, value in keyed.items()
        if type(value) is int and value > 0 and "constexpr" not in str(function.__annotations__.get(name))
    ]
    shape = {name: keyed.pop(name) for name in sizes[:_MOST_SIZES]}
    types_ = {name: str(each.dtype) for name, each in sorted(launch.arguments.items()) if hasattr(each, "dtype")}
    stack = (
        str(torch.__version__),
        triton.__version__,
        launch.gpu is not None and torch.cuda.get_device_name(launch.gpu),
    )
    checks = launch.reference, launch.rtol, launch.atol
    identity = digest(
        (launch.kernel, list(map(text_of, configs)), is_pruned, list(shape), keyed, types_, stack, checks)
    )
    return shape or {"n": 1}, f"{re.sub(r'[^A-Za-z0-9_]', '_', function.__name__):.40}-{identity[:12]}"


@dataclasses.dataclass(frozen=True)
class Findings:
    """Of the configurations that were right, by their text."""

    times_us: dict[str, float]
    programs: dict[str, int]
    shape: dict[str, int]
    winner: str


def _stored(database: Database, name: str, device: str) -> Findings | None:
    """A search that was cut short has no model yet."""
    try:
        model = database.model(name, device)
    except NoModel:
        return None
    exported = ask("export", "t4", *flags(db=database.path, device=device), "--", name)
    if model.stale_reason or not exported.text:
        return None
    shape = dict(zip(model.size_names, exported.json["metadata"]["problem_size"], strict=True))
    times_us, programs = {}, {}
    for result in exported.json["results"]:
        if result["correctness"]:
            text, count = _parts_of(result["configuration"][_TUNABLE])
            times_us[text], programs[text] = 1e3 * result["measurements"][0]["value"], count
    try:
        return Findings(times_us, programs, shape, _parts_of(model.config(**shape)[_TUNABLE])[0])
    except NoModel:
        return None  # the model is of an earlier search than these evaluations


def _parts_of(stored_text: str) -> tuple[str, int]:
    parts = _STORED_TEXT.fullmatch(stored_text)
    assert parts is not None
    return parts[1], int(parts[2])


@dataclasses.dataclass
class _SavedLaunch:
    """The user's own tensors, by way of a file. A compiler needs only their types."""

    kernel: Any
    file: Path
    outline: dict[str, Any]

    @functools.cached_property
    def _loaded(self) -> tuple[Any, dict[str, Any]]:
        grid, arguments = torch.load(self.file, weights_only=False)
        return grid, arguments

    def inputs(self, **_shape: int) -> dict[str, Any]:
        return self._loaded[1]

    def __call__(self, /, **arguments: Any) -> None:
        settings = arguments.pop(_SETTINGS)
        _start(self.kernel, self._loaded[0], settings, arguments)


_SETTINGS = "perfcal settings"  # no kernel's parameter has that name


@dataclasses.dataclass
class _Search(Job):
    name: str = ""

    def values_of(self, configuration: Mapping[str, str]) -> dict[str, Any]:
        return {_SETTINGS: super().values_of(configuration)[_TUNABLE]}

    def identity(self) -> str:
        return self.name

    def users_functions(self) -> list[object]:
        return [_plain(self._saved.kernel), self.reference]

    @property
    def _saved(self) -> _SavedLaunch:
        assert isinstance(self.function, _SavedLaunch)
        return self.function

    def failure(self, row: Mapping[str, Any]) -> Failure:
        failure = super().failure(row)
        failure.config = failure.config[_SETTINGS].all_kwargs() if failure.config else {}
        return failure

    def compile(self, configuration: Configuration, ordinal: int) -> None:
        if ordinal != 0:
            torch.cuda.set_device(ordinal)
        outline = {name: triton.MockTensor.wrap_dtype(each) for name, each in self._saved.outline.items()}
        self._saved.kernel.run(
            grid=None, warmup=True, **outline, **self.values_of(configuration)[_SETTINGS].all_kwargs()
        )

    def baseline(self, case: Case, folder: Path) -> Configuration:
        """The first configuration that another agrees with, or else the first that runs.

        A worker may die in one, so each leaves a file while it runs, and the next worker passes over it.
        """
        texts = list(self.tunables[_TUNABLE])
        decision = folder / "baseline"
        voters: dict[str, Effects] = {}
        for place, text in enumerate(texts):
            running = folder / f"running-{place}"
            if decision.exists() or len(voters) == _MOST_VOTERS:
                break
            if running.exists():
                continue
            running.touch()
            call = case.bind(self.function, **self.values_of({_TUNABLE: text}))
            try:
                effects = case.run(call)
            except Exception:
                case.finish()  # raises if the device is lost
                continue
            running.unlink()
            for earlier, expected in voters.items() if effects.arrays() else ():
                with contextlib.suppress(WrongResult):
                    case.compare(effects, expected, case.bind(self.function, **self.values_of({_TUNABLE: earlier})))
                    decision.write_text(earlier)
                    break
            voters[text] = effects
        if not decision.exists():
            decision.write_text(next(iter(voters), texts[0]))
        return {_TUNABLE: decision.read_text()}


def _search(
    launch: Launch, codelet_name: str, shape: dict[str, int], configs: Sequence[Any], db: Database
) -> list[Failure]:
    with tempfile.TemporaryDirectory(prefix="perfcal-") as folder:
        outline = {name: each.dtype if torch.is_tensor(each) else each for name, each in launch.arguments.items()}
        has_only_types = not any(hasattr(each, "base") for each in outline.values())
        saved = _SavedLaunch(launch.kernel, Path(folder) / "launch.pt", outline if has_only_types else {})
        pickling = types.SimpleNamespace(Pickler=Pickler, __name__=__name__)
        torch.save((launch.grid, launch.arguments), saved.file, pickle_module=pickling, pickle_protocol=4)
        named = {f"{text_of(each)} ({launch.programs(each)} programs)": each for each in configs}
        job = _Search(
            saved, saved.inputs, launch.reference, {_TUNABLE: named}, launch.rtol, launch.atol, name=codelet_name
        )
        job.compiles_ahead = has_only_types and launch.gpu is not None
        codelet = Codelet(job, codelet_name, shape, _device_of(launch))
        command = ["tune", *flags(strategy="exhaustive", evaluations=len(named))] if len(named) > 1 else ["calibrate"]
        with manifest_of(codelet) as manifest:
            marks = -1
            # Each time that a worker dies in the vote for the baseline, one configuration fewer is left for that.
            while marks < (marks := len(list(manifest.parent.glob("running-*")))):
                answer = run(command[0], codelet, manifest, command[1:] + flags(db=db.path))
                if all(each.get("phase") != "reference" for each in answer["results"]):
                    break
    require_success(job, answer)
    return [job.failure(each) for each in answer["results"][0].get("failures", ())]


def _device_of(launch: Launch) -> str:
    return "cpu" if launch.gpu is None else f"cuda{launch.gpu}"


def findings_of(
    launch: Launch,
    name: str,
    shape: dict[str, int],
    configs: Sequence[Any],
    database: Database,
    failures: list[Failure],
) -> Findings:
    """The stored ones, or else those of a search at this shape."""
    if findings := _stored(database, name, _device_of(launch)):
        return findings
    found = _search(launch, name, shape, configs, database)
    failures += found
    warn_of_failures(name, found)
    if findings := _stored(database, name, _device_of(launch)):
        return findings
    raise found[-1] if found else NoModel(f"the search of {name} has stored nothing")


def choose(launch: Launch, findings: Findings, allowed: Sequence[Any], failures: list[Failure]) -> Any:
    """The fastest by the search, if it is right at this shape too."""
    verified = {text: each for each in allowed if (text := text_of(each)) in findings.times_us}
    shape = {name: launch.arguments.get(name, 1) for name in findings.shape}
    if shape == findings.shape and findings.winner in verified:
        return verified[findings.winner]

    # Programs run in waves over the multiprocessors, and a wave's time changes with the shape alike for all.
    width = 1 if launch.gpu is None else torch.cuda.get_device_properties(launch.gpu).multi_processor_count

    def expected_us(text: str) -> float:
        waves, waves_before = (
            math.ceil(each / width) for each in (launch.programs(verified[text]), findings.programs[text])
        )
        return findings.times_us[text] * waves / waves_before

    ranked = [verified[text] for text in sorted(verified, key=expected_us)]
    return _first_right(launch, ranked, next(iter(verified.values())), shape, failures)


def _first_right(
    launch: Launch, ranked: list[Any], baseline: Any, shape: dict[str, int], failures: list[Failure]
) -> Any:
    """In this process, on the launch's own arguments, which are put back."""
    if launch.reference is None and ranked[0] is baseline:
        return baseline
    judge = Judge(worker_library("cpu"), launch.rtol, launch.atol)
    case = Case(dict(launch.arguments.items()), judge, tuple if launch.gpu is None else torch.cuda.synchronize)

    def call_of(config: Any) -> functools.partial[None]:
        return functools.partial(_start, launch.kernel, launch.grid, config, launch.arguments)

    oracle = case.bind(launch.reference) if launch.reference else call_of(baseline)
    expected = case.run(oracle)
    for config in ranked if launch.reference else ranked[:_MOST_TRIED]:
        try:
            case.compare(case.run(call_of(config)), expected, oracle)
            return config
        except WrongResult as wrong:
            failures.append(Failure("wrong_result", str(wrong), "verify", shape, config.all_kwargs()))
        except (triton.OutOfResources, triton.CompilationError) as error:
            failures.append(
                Failure("compile_error", str(error).strip().splitlines()[-1], "compile", shape, config.all_kwargs())
            )
        warnings.warn(failures[-1].summary, stacklevel=5)
    if launch.reference:
        raise failures[-1]
    return baseline
