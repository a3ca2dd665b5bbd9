from dataclasses import dataclass, field
from typing import Any


class Error(Exception):
    """Bad input, or something that perfcal could not do."""


class NoModel(Error, LookupError):
    """Nothing valid is stored for that codelet, device and sizes."""


@dataclass(eq=False)
class Failure(Error):
    """A function crashed, hung, raised an exception or gave a wrong result."""

    outcome: str  # as the commands name it, such as "wrong_result"
    cause: str
    phase: str = "start"
    sizes: dict[str, int] = field(default_factory=dict)
    config: dict[str, Any] = field(default_factory=dict)
    output: str = field(default="", repr=False)  # a traceback, or the end of what the worker printed

    def __post_init__(self) -> None:
        super().__init__(self.outcome, self.cause)  # for pickle

    @property
    def summary(self) -> str:
        def listed(word: str, values: dict[str, Any]) -> str:
            return " ".join(["", word, *(f"{name}={value}" for name, value in values.items())]) if values else ""

        return f"{self.outcome}{listed('at', self.sizes)}{listed('with', self.config)}: {self.cause}"

    def __str__(self) -> str:
        return f"{self.summary}\n\n{self.output}".strip()
