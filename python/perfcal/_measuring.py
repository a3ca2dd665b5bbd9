"""`calibrate`, `tune` and `qualify` for a Python function."""

import contextlib
import re
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from perfcal._command import flags, measure
from perfcal._database import Database, PathName, device_id
from perfcal._errors import Error, Failure, NoModel
from perfcal._job import Codelet, Function, Job, SizeRange, default_name, named_values, require_match
from perfcal._model import Cache, Model

Points = Iterable[Mapping[str, int]]
Strategy = Literal["model", "random", "exhaustive"]


@dataclass(frozen=True)
class Tuned:
    model: Model  # of the function as it is tuned
    failures: list[Failure]  # one for each configuration that failed
    _job: Job = field(repr=False)

    def config(self, **sizes: int) -> dict[str, Any]:
        """The keyword arguments to call the function with. Beyond the sizes that were verified, the defaults."""
        try:
            return self._job.values_of(self.model._config_text(sizes))
        except NoModel:
            default = self._job.values_of(self._job.default())
            if not self.model._is_only_unverified(sizes) or any(each.config == default for each in self.failures):
                raise
            return default


@dataclass(frozen=True)
class Qualification:
    """The last four are as `perfcal compare --json` gives them, and empty unless it was `against` another."""

    run: int
    verdict: str | None
    findings: list[dict[str, Any]]
    stack_changes: list[dict[str, Any]]
    caveats: list[str]


@contextlib.contextmanager
def manifest_of(codelet: Codelet) -> Iterator[Path]:
    """It lasts only for the run: no code is kept, and the folder is the user's alone."""
    with tempfile.TemporaryDirectory(prefix="perfcal-") as folder:
        yield codelet.write(Path(folder))


def run(command: str, codelet: Codelet, manifest: Path, words: list[str]) -> dict[str, Any]:
    try:
        answer = measure(codelet.name, command, str(manifest), *flags(device=codelet.device), *words)
    except Error as error:
        # The user wrote arguments, not this file.
        raise Error(re.sub(re.escape(str(manifest)) + r"(:\d+)?", codelet.name, str(error))) from None
    if answer["unavailable"] and not answer["results"] and not answer["not_run"]:
        absent = answer["unavailable"][0]
        raise Failure("unsupported", f"{codelet.device} is unavailable: {absent['reason']}; {absent['remedy']}")
    return answer


def require_success(job: Job, answer: Mapping[str, Any]) -> None:
    for result in answer["results"]:
        if result["outcome"] != "ok":
            raise job.failure(result)
    if answer["not_run"]:
        skipped = answer["not_run"][0]
        raise Error(f"{skipped['codelet']} was not finished: {skipped['reason']}; give a longer `budget`")


def _codelet(job: Job, name: str | None, sizes: Mapping[str, SizeRange], device: str, **more: Any) -> Codelet:
    if not isinstance(sizes, Mapping):
        raise TypeError('`sizes` must give each dimension a range, as in {"n": (1000, 10**7)}')
    require_match(job, sizes)
    return Codelet(job, name or default_name(job), sizes, device_id(device), **more)


def _pins(points: Points) -> list[str]:
    words = [f"{name}={size}" for point in points for name, size in point.items()]
    return ["--at", *words] if words else []


def warn_of_weak_checks(name: str, result: Mapping[str, Any]) -> None:
    if result.get("has_no_outputs"):
        warnings.warn(
            f"{name} neither returns nor changes anything that can be compared, so it was not checked", stacklevel=3
        )
    elif result.get("verification") == "guards":
        warnings.warn(f"the reference is too slow at {name}'s largest sizes, so those were not checked", stacklevel=3)


def calibrate(
    function: Function,
    *,
    inputs: Function,
    sizes: Mapping[str, SizeRange],
    name: str | None = None,
    reference: Function | None = None,
    device: str = "cpu",
    budget: float = 60,
    timeout: float | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    flops: str | None = None,
    bytes: str | None = None,
    at: Points = (),
    cache: Cache = "warm",
    target_error: float | None = None,
    force: bool = False,
    label: str | None = None,
    seed: int | None = None,
    db: PathName | None = None,
) -> Model:
    """Measures `function(*inputs(**sizes))` across the sizes in a worker, checks its results, and models its time.

    It takes `budget` seconds at most, and far less if the stored model still holds. Raises `Failure` on a fault.
    """
    job = Job(function, inputs, reference, {}, rtol, atol)
    codelet = _codelet(job, name, sizes, device, flops=flops, bytes=bytes)
    database = Database(db)
    words = flags(budget=budget, timeout=timeout, cache=cache, force=force, label=label, seed=seed, db=database.path)
    words += flags(target_error=None if target_error is None else f"{100 * target_error}%") + _pins(at)
    with manifest_of(codelet) as manifest:
        answer = run("calibrate", codelet, manifest, words)
    require_success(job, answer)
    warn_of_weak_checks(codelet.name, answer["results"][0])
    return database.model(codelet.name, codelet.device, cache=cache)


def tune(
    function: Function,
    *,
    inputs: Function,
    sizes: Mapping[str, SizeRange],
    tunables: Mapping[str, Iterable[Any]],
    require: Sequence[str] = (),
    name: str | None = None,
    reference: Function | None = None,
    device: str = "cpu",
    budget: float = 60,
    timeout: float | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    flops: str | None = None,
    bytes: str | None = None,
    at: Points = (),
    cache: Cache = "warm",
    strategy: Strategy = "model",
    force: bool = False,
    label: str | None = None,
    seed: int | None = None,
    db: PathName | None = None,
) -> Tuned:
    """Finds the fastest keyword arguments for each range of sizes, among those that give the right result.

    Each tunable's first value is its default. Raises `Failure` only if no configuration works.
    """
    named = {key: named_values(key, values) for key, values in tunables.items()}
    if all(len(values) == 1 for values in named.values()):
        raise ValueError('there is nothing to tune; give `tunables` such as {"BLOCK": [256, 128]}')
    job = Job(function, inputs, reference, named, rtol, atol)
    codelet = _codelet(job, name, sizes, device, require=require, flops=flops, bytes=bytes)
    database = Database(db)
    words = flags(budget=budget, timeout=timeout, cache=cache, force=force, label=label, seed=seed, db=database.path)
    with manifest_of(codelet) as manifest:
        answer = run("tune", codelet, manifest, words + flags(strategy=strategy) + _pins(at))
    require_success(job, answer)
    result = answer["results"][0]
    failures = [job.failure(each) for each in result["failures"]]
    warn_of_weak_checks(codelet.name, result)
    warn_of_failures(codelet.name, failures)
    try:
        return Tuned(database.model(codelet.name, codelet.device, cache=cache), failures, job)
    except NoModel:
        if not failures:
            raise
        raise failures[-1] from None  # what had won failed at another size


def warn_of_failures(name: str, failures: Sequence[Failure]) -> None:
    most = 8
    if failures:
        lines = [each.summary for each in failures[:most]] + ["..."] * (len(failures) > most)
        warnings.warn("\n  ".join([f"{len(failures)} of {name}'s configurations failed:", *lines]), stacklevel=3)


def qualify(
    function: Function,
    *,
    inputs: Function,
    sizes: Mapping[str, SizeRange],
    label: str | None = None,
    against: str | None = None,
    name: str | None = None,
    reference: Function | None = None,
    device: str = "cpu",
    budget: float | None = None,
    timeout: float | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    at: Points = (),
    seed: int | None = None,
    db: PathName | None = None,
) -> Qualification:
    """Checks and times the function in many processes, and compares that with the run labelled `against`.

    In a comparison a fault is one of the findings. In a baseline it raises `Failure`.
    """
    job = Job(function, inputs, reference, {}, rtol, atol)
    codelet = _codelet(job, name, sizes, device, spans_upgrades=True)
    words = flags(label=label, against=against, budget=budget, timeout=timeout, seed=seed, db=Database(db).path)
    with manifest_of(codelet) as manifest:
        answer = run("qualify", codelet, manifest, words + _pins(at))
    if against is None:
        require_success(job, answer)
    for result in answer["results"]:
        warn_of_weak_checks(codelet.name, result)
    lists = (answer.get(key, []) for key in ("findings", "stack_changes", "caveats"))
    return Qualification(answer["run"], answer.get("verdict"), *lists)
