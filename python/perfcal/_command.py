"""Runs the `perfcal` program, which holds the engine."""

import functools
import json
import os
import re
import select
import signal
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from perfcal._errors import Error
from perfcal._native import PROGRAM

_MESSAGE_START = "perfcal: "
_PROGRESS_LINE = re.compile(r"\[ *[\d.]+ s\] (.*)")
_BAD_INPUT = 2  # the exit status


@dataclass(frozen=True)
class Answer:
    text: str
    messages: list[str]

    @functools.cached_property
    def json(self) -> dict[str, Any]:
        answer: dict[str, Any] = json.loads(self.text)
        return answer


class _Progress:
    """One line that renews itself in a terminal or a notebook, and a line now and then in a log."""

    def __init__(self, title: str) -> None:
        self.stage = ""
        self._title = title
        self._is_live = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._start = self._shown_at = time.monotonic()
        self._width = 0

    def show(self) -> None:
        now = time.monotonic()
        if now - self._shown_at < (1 if self._is_live else 10):
            return
        self._shown_at = now
        line = f"perfcal: {self._title}, {now - self._start:.0f} s: {self.stage}"
        if self._is_live:
            self._width = 79
            self._write(f"\r{line:<79.79}")
        else:
            self._write(line + "\n")

    def erase(self) -> None:
        if self._width:
            self._write(f"\r{'':<{self._width}}\r")

    @staticmethod
    def _write(text: str) -> None:
        print(text, end="", file=sys.stderr, flush=True)


def flags(**values: object) -> list[str]:
    """`compile_timeout=5, force=True, label=None` is `--compile-timeout=5 --force`."""
    return [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in values.items()
        if value is not None and value is not False and value != ""
    ]


def _answer(status: int, text: bytes, errors: bytes) -> Answer:
    lines = errors.decode(errors="replace").splitlines()
    messages = [line.removeprefix(_MESSAGE_START) for line in lines if line.startswith(_MESSAGE_START)]
    if status == _BAD_INPUT or status < 0:
        reasons = [each.removeprefix("error: ") for each in messages if each.startswith("error: ")]
        raise Error("\n".join(reasons or lines[-5:]) or f"perfcal ended with status {status}")
    return Answer(text.decode(errors="replace"), messages)


def ask(*words: str) -> Answer:
    """For a command that only reads."""
    done = subprocess.run([PROGRAM, *words], stdin=subprocess.DEVNULL, capture_output=True, check=False)
    return _answer(done.returncode, done.stdout, done.stderr)


def _chunks(descriptor: int) -> Iterator[bytes]:
    """Gives an empty one whenever nothing has come for a moment."""
    waiting = select.poll()
    waiting.register(descriptor, select.POLLIN)
    while True:
        if not waiting.poll(250):
            yield b""
        elif chunk := os.read(descriptor, 1 << 16):
            yield chunk
        else:
            return


def measure(title: str, *words: str) -> dict[str, Any]:
    """For a command that measures. Ctrl-C lets it store what it has, and is then raised."""
    progress = _Progress(title)
    errors = b""
    # In a session of its own, or a terminal's Ctrl-C would reach it twice, and the second ends it at once.
    with (
        tempfile.TemporaryFile() as output,
        subprocess.Popen(
            [PROGRAM, *words, "--json"],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as process,
    ):
        assert process.stderr is not None
        try:
            for chunk in _chunks(process.stderr.fileno()):
                errors += chunk
                progress.stage = [progress.stage, *_PROGRESS_LINE.findall(chunk.decode(errors="replace"))][-1]
                progress.show()
            process.wait()
        except BaseException:
            process.send_signal(signal.SIGINT)
            try:
                process.communicate()
            finally:
                process.kill()
            raise
        finally:
            progress.erase()
        output.seek(0)
        answer = _answer(process.returncode, output.read(), errors)
    for message in answer.messages if answer.json["run"] is not None else ():
        warnings.warn(message, stacklevel=4)
    return answer.json
