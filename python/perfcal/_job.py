"""A function as a codelet: what its worker gets, and the manifest that the engine reads."""

from __future__ import annotations

import inspect
import json
import numbers
import operator
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from perfcal._errors import Error, Failure
from perfcal._identity import digest, versions_behind
from perfcal._origins import is_own_module
from perfcal._torch_settings import changed_settings

if TYPE_CHECKING:
    from perfcal._checking.case import Case

Function = Callable[..., Any]
SizeRange = tuple[int, int] | tuple[int, int, int] | Iterable[int] | int
Configuration = dict[str, str]  # each tunable's value as the database has it

JOB_FILE = "job.pickle"
_MANIFEST_FILE = "python-function.toml"  # spec/manifest.h knows it by this name
_IDENTITY_FILE = "identity"
_WORKER = "import sys; sys.path[:] = sys.argv[3:]; from perfcal._worker.serve import main; main(*sys.argv[1:3])"


@dataclass
class Job:
    function: Function
    inputs: Function
    reference: Function | None = None
    tunables: dict[str, dict[str, Any]] = field(default_factory=dict)  # values by their text; the first is the default
    rtol: float | None = None
    atol: float | None = None

    compiles_ahead: bool = False
    torch_settings: dict[str, Any] = field(default_factory=changed_settings)

    def __post_init__(self) -> None:
        require_tolerances(self.rtol, self.atol)

    def values_of(self, configuration: Mapping[str, str]) -> dict[str, Any]:
        return {name: values[configuration[name]] for name, values in self.tunables.items()}

    def default(self) -> Configuration:
        return {name: next(iter(values)) for name, values in self.tunables.items()}

    def baseline(self, case: Case, folder: Path) -> Configuration:
        """The configuration that gives the expected outputs, if there is no reference."""
        return self.default()

    def compile(self, configuration: Configuration, ordinal: int) -> None:
        """If it `compiles_ahead`, fills a cache that the worker of that device will find."""
        raise NotImplementedError

    def identity(self) -> str:
        return digest(self)

    def users_functions(self) -> list[object]:
        return [self.function, self.inputs, self.reference]

    def failure(self, row: Mapping[str, Any]) -> Failure:
        """From an entry of a command's JSON."""
        texts = {name: _same_text(value, self.tunables[name]) for name, value in (row.get("config") or {}).items()}
        return Failure(
            row["outcome"],
            row["cause"],
            row["phase"],
            row.get("sizes") or {},
            self.values_of(texts) if texts else {},
            row.get("output") or "",
        )


def require_tolerances(*tolerances: object) -> None:
    if not all(each is None or (isinstance(each, numbers.Real) and float(each) >= 0) for each in tolerances):
        raise ValueError("`rtol` and `atol` must be numbers of 0 or more, such as 1e-3")


def _same_text(value: object, texts: Iterable[str]) -> str:
    """JSON has turned a text that is a number into one."""
    return next(text for text in texts if text == value or (not isinstance(value, str) and _number(text) == value))


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def named_values(name: str, values: Iterable[Any]) -> dict[str, Any]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise TypeError(f"the tunable {name} needs a list of values, such as [32, 8, 128]")
    named: dict[str, Any] = {}
    for place, value in enumerate(values):
        text = getattr(value, "__name__", None) or str(value)
        # What has no short and lasting name of its own goes by its place in the list.
        if not re.fullmatch(r"[ -~]{1,80}", text) or " at 0x" in text or named.get(text, value) is not value:
            is_repeat = text in named and isinstance(value, int | float) and isinstance(named[text], int | float)
            text = text if is_repeat else f"#{place}"
        named.setdefault(text, value)
    if not named:
        raise ValueError(f"the tunable {name} has no values; list at least its default")
    return named


def default_name(job: Job) -> str:
    """A package's function has that in front, so that `numpy.sort` does not take the place of the built-in `sort`."""
    name, module = getattr(job.function, "__name__", "<>"), getattr(job.function, "__module__", None)
    if not re.fullmatch(r"\w+", name, re.ASCII):
        return f"function-{job.identity()[:8]}"
    return name if module is None or is_own_module(module) else f"{module.partition('.')[0]}.{name}"


def require_match(job: Job, size_names: Iterable[str]) -> None:
    """What can be told without running anything."""
    for role in ("function", "inputs", "reference"):
        given = getattr(job, role)
        if not callable(given) and not (role == "reference" and given is None):
            raise TypeError(f"`{role}` must be callable, and is a {type(given).__name__}")
    for function, names, bind, complaint in (
        (job.inputs, size_names, inspect.Signature.bind, "`inputs` must take the sizes by name"),
        (job.function, job.tunables, inspect.Signature.bind_partial, "the function must take each tunable by name"),
    ):
        try:
            bind(inspect.signature(function), **dict.fromkeys(names))
        except TypeError as error:
            raise TypeError(f"{complaint} ({', '.join(names)}): {error}") from None
        except ValueError:
            continue  # it has no signature to look at


def _whole(value: Any) -> int:
    return int(value) if isinstance(value, float) and value.is_integer() else operator.index(value)


def _size_entry(name: str, given: Any) -> dict[str, object]:
    try:
        if not isinstance(given, tuple):
            return {
                "name": name,
                "values": [_whole(each) for each in (given if isinstance(given, Iterable) else [given])],
            }
        if len(given) in (2, 3):
            return {"name": name, **dict(zip(("from", "to", "multiple_of"), map(_whole, given), strict=False))}
    except TypeError:
        pass
    raise TypeError(f"the size {name} must be (least, greatest), (least, greatest, multiple) or a list of integers")


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


@dataclass
class Codelet:
    job: Job
    name: str
    sizes: Mapping[str, SizeRange]
    device: str
    require: Sequence[str] = ()
    flops: str | None = None
    bytes: str | None = None
    spans_upgrades: bool = False  # as a qualification does; else each set of versions has its own models and searches

    def write(self, folder: Path) -> Path:
        """Returns the manifest's path."""
        from perfcal._sending import pack

        backend = re.match(r"[a-z]*", self.device)
        if backend is None or backend[0] not in ("cpu", "cuda"):
            raise ValueError(f'a function runs on "cpu", "cpu-all" or a GPU such as "cuda0", not on "{self.device}"')
        try:
            (folder / JOB_FILE).write_bytes(pack(self.job, self.job.users_functions()))
        except OSError:
            raise
        except Exception as error:
            raise Error(
                f"{self.name} cannot be sent to a worker, since it, its inputs or its reference refers to something "
                f"that does not pickle: {error}. Make that inside `inputs`, or in a module that the worker can import"
            ) from error

        described = {
            "name": self.name,
            "sizes": [_size_entry(name, given) for name, given in self.sizes.items()],
            **{key: text for key, text in (("flops", self.flops), ("bytes", self.bytes)) if text},
            "tunables": {name: list(values) for name, values in self.job.tunables.items()},
            "require": [self.require] if isinstance(self.require, str) else list(self.require),
        }
        versions = {} if self.spans_upgrades else versions_behind(self.job)
        (folder / _IDENTITY_FILE).write_text(digest((described, self.job.identity(), versions)))
        manifest = described | {
            "backend": backend[0],
            "identity": _IDENTITY_FILE,
            "compiles_ahead": self.job.compiles_ahead,
            "worker": [sys.executable, "-u", "-c", _WORKER, str(folder), backend[0], *map(str, sys.path)],
        }
        path = folder / _MANIFEST_FILE
        path.write_text("".join(f"{key} = {_toml(value)}\n" for key, value in manifest.items()), encoding="utf-8")
        return path
