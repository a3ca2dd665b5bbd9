"""Has workers try a Triton kernel's configurations on copies of one launch's arguments, or finds that stored."""

import contextlib
import dataclasses
import functools
import re
import tempfile
import types
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from triton.runtime.jit import MockTensor

from perfcal._checking.case import Case, Effects
from perfcal._checking.comparison import WrongResult
from perfcal._command import ask, flags
from perfcal._database import Database
from perfcal._errors import Failure, NoModel
from perfcal._job import Codelet, Configuration, Job
from perfcal._measuring import manifest_of, require_success, run, warn_of_failures, warn_of_weak_checks
from perfcal._sending import Pickler
from perfcal._triton.launch import Launch, plain_function, start, text_of

_MOST_VOTERS = 4  # for the baseline

# The one tunable's values. Each also says how many programs it had, which the choice at other shapes goes by.
_TUNABLE = "config"
_STORED_TEXT = re.compile(r"(.*) \((\d+) programs\)")

# The keyword that takes a configuration, with its grid, to the launch. No kernel has such a parameter.
_SETTINGS = "perfcal settings"


@dataclasses.dataclass(frozen=True)
class SearchResults:
    """Of the configurations that were right, by their text."""

    times_us: dict[str, float]
    programs: dict[str, int]
    shape: dict[str, int]
    winner: str


def _stored(database: Database, name: str, device: str) -> SearchResults | None:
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
        return SearchResults(times_us, programs, shape, _parts_of(model.config(**shape)[_TUNABLE])[0])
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
    def _arguments(self) -> dict[str, Any]:
        arguments: dict[str, Any] = torch.load(self.file, weights_only=False)
        for tensor in (getattr(each, "base", each) for each in arguments.values()):
            # On a warm-up's zeros or ones, wrong configurations would agree with right ones.
            if torch.is_tensor(tensor) and tensor.is_floating_point() and _is_constant(tensor):
                with contextlib.suppress(RuntimeError):  # its elements share their memory
                    tensor.data.copy_(torch.rand(tensor.shape, device=tensor.device) / 2 + 0.5)
        return arguments

    def inputs(self, **_shape: int) -> dict[str, Any]:
        return self._arguments

    def __call__(self, /, **arguments: Any) -> None:
        config, grid = arguments.pop(_SETTINGS)
        start(self.kernel, grid, config, arguments)


def _is_constant(tensor: Any) -> bool:
    return tensor.numel() > 1 and bool((tensor == tensor[(0,) * tensor.dim()]).all())


@dataclasses.dataclass
class _Search(Job):
    name: str = ""

    def values_of(self, configuration: Mapping[str, str]) -> dict[str, Any]:
        return {_SETTINGS: super().values_of(configuration)[_TUNABLE]}

    def identity(self) -> str:
        return self.name

    def users_functions(self) -> list[object]:
        return [plain_function(self._saved.kernel), self.reference]

    @property
    def _saved(self) -> _SavedLaunch:
        assert isinstance(self.function, _SavedLaunch)
        return self.function

    def failure(self, row: Mapping[str, Any]) -> Failure:
        failure = super().failure(row)
        failure.config = failure.config[_SETTINGS][0].all_kwargs() if failure.config else {}
        return failure

    def compile(self, configuration: Configuration, ordinal: int) -> None:
        if ordinal != 0:
            torch.cuda.set_device(ordinal)
        # As `warmup` does it, which takes types in place of tensors but only by position.
        outline = {name: MockTensor.wrap_dtype(each) for name, each in self._saved.outline.items()}
        self._saved.kernel.run(
            grid=None, warmup=True, **outline, **self.values_of(configuration)[_SETTINGS][0].all_kwargs()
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
        torch.save(launch.arguments, saved.file, pickle_module=pickling, pickle_protocol=4)
        named = {
            f"{text_of(each)} ({launch.programs(each)} programs)": (each, launch.grid_of(each)) for each in configs
        }
        job = _Search(
            saved, saved.inputs, launch.reference, {_TUNABLE: named}, launch.rtol, launch.atol, name=codelet_name
        )
        job.compiles_ahead = has_only_types and launch.gpu is not None
        codelet = Codelet(job, codelet_name, shape, launch.device)
        command = ["tune", *flags(strategy="exhaustive", evaluations=len(named))] if len(named) > 1 else ["calibrate"]
        with manifest_of(codelet) as manifest:
            marks = -1
            # Each time that a worker dies in the vote for the baseline, one configuration fewer is left for that.
            while marks < (marks := len(list(manifest.parent.glob("running-*")))):
                answer = run(command[0], codelet, manifest, command[1:] + flags(db=db.path))
                if all(each.get("phase") != "reference" for each in answer["results"]):
                    break
    require_success(job, answer)
    warn_of_weak_checks(codelet_name, answer["results"][0])
    return [job.failure(each) for each in answer["results"][0].get("failures", ())]


def search_results(
    launch: Launch,
    name: str,
    shape: dict[str, int],
    configs: Sequence[Any],
    database: Database,
    failures: list[Failure],
) -> SearchResults:
    """The stored ones, or else those of a search at this shape."""
    if results := _stored(database, name, launch.device):
        return results
    found = _search(launch, name, shape, configs, database)
    failures += found
    warn_of_failures(name, found)
    if results := _stored(database, name, launch.device):
        return results
    raise found[-1] if found else NoModel(f"the search of {name} has stored nothing")
