"""What is stored, as the commands read it."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from perfcal._command import Answer, ask, flags
from perfcal._errors import Error, NoModel
from perfcal._model import Cache, Clock, Model

if TYPE_CHECKING:
    import pandas as pd

PathName = str | os.PathLike[str]


@dataclass(frozen=True)
class Placement:
    device: str  # that finishes first
    candidates: list[dict[str, Any]]  # as `perfcal place --json` gives them


def device_id(name: object) -> str:
    """Takes PyTorch's spelling too: "cuda:1" is cuda1, and "cuda" is the first."""
    return re.sub(r"^cuda$", "cuda0", str(name)).replace(":", "")


class Database:
    """Reading it runs none of the code that it has measured."""

    def __init__(self, path: PathName | None = None) -> None:
        self.path = os.path.abspath(path) if path is not None else None

    def model(
        self,
        codelet: str,
        device: str | None = None,
        *,
        variant: str | None = None,
        clock: Clock = "host",
        cache: Cache = "warm",
    ) -> Model:
        """`device` may be left out if only one has a model. Without a `variant`, the fastest at each size answers."""
        if device is None:
            shown = self._ask("show", *flags(cache=cache), "--json", "--", codelet).json
            devices = sorted({each["device"] for each in shown["models"]})
            if not devices:
                raise NoModel(f"{codelet} has no model; calibrate it")
            if len(devices) > 1:
                raise Error(f"{codelet} has models on {', '.join(devices)}; name one as `device`")
            device = devices[0]
        return Model(self.path, codelet, device_id(device), variant, clock, cache)

    def place(
        self,
        codelet: str,
        /,
        *,
        data_on: str | None = None,
        results_stay: bool = False,
        queue_us: Mapping[str, float] | None = None,
        **sizes: int,
    ) -> Placement:
        """The device that would finish one task first, with its copies and the work that is queued there."""
        words = flags(data_on=data_on and device_id(data_on), results_stay=results_stay)
        words += [f"--queue={device_id(device)}={time_us}us" for device, time_us in (queue_us or {}).items()]
        answer = self._ask("place", *words, "--json", "--", codelet, *(f"{name}={n}" for name, n in sizes.items()))
        if not answer.json.get("device"):
            raise NoModel("; ".join(answer.messages))
        return Placement(answer.json["device"], answer.json["candidates"])

    def runs(self) -> pd.DataFrame:
        """A row for each command that measured or imported, oldest first."""
        import pandas as pd

        runs = self._ask("runs", "--json").json["runs"]
        frame = pd.DataFrame(runs) if runs else pd.DataFrame(columns=["id", "started_at", "kind", "label", "status"])
        frame["started_at"] = pd.to_datetime(frame["started_at"], utc=True)
        return frame

    def measurements(
        self,
        codelet: str | None = None,
        device: str | None = None,
        *,
        clock: Clock = "host",
        cache: Cache = "warm",
        label: str | None = None,
    ) -> pd.DataFrame:
        """The times behind the models: a row for each size and process, with a column for each size, and time_us."""
        return self._table(codelet, device, flags(clock=clock, cache=cache, label=label))

    def samples(
        self,
        codelet: str | None = None,
        device: str | None = None,
        *,
        clock: Clock = "host",
        cache: Cache = "warm",
        label: str | None = None,
    ) -> pd.DataFrame:
        """The same, with a row for each raw sample."""
        return self._table(codelet, device, flags(clock=clock, cache=cache, label=label, samples=True))

    def _table(self, codelet: str | None, device: str | None, words: list[str]) -> pd.DataFrame:
        import pandas as pd

        words += flags(device=device and device_id(device)) + (["--", codelet] if codelet else [])
        answer = ask("export", "csv", *flags(db=self.path), *words)
        if not answer.text:
            raise NoModel("; ".join(answer.messages))
        texts = ["codelet", "device", "variant", "config", "verification", "doubts"]
        frame = pd.read_csv(
            io.StringIO(answer.text), dtype=dict.fromkeys(texts, str), keep_default_na=False, na_values=[""]
        )
        # The file has an apostrophe before text that a spreadsheet would run.
        frame[texts] = frame[texts].fillna("").replace(r"^'(?='*[-=+@])", "", regex=True)
        return frame

    def _ask(self, command: str, *words: str) -> Answer:
        return ask(command, *flags(db=self.path), *words)

    def __repr__(self) -> str:
        return f"perfcal.open({self.path!r})" if self.path else "perfcal.open()"


def open(path: PathName | None = None) -> Database:
    """The database at that path, or else the one that the commands use."""
    return Database(path)
