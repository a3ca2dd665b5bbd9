"""Makes this interpreter a worker. The back end's own loop takes the requests and the samples, and calls back here."""

import ctypes
import itertools
import json
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from perfcal._native import worker_library
from perfcal._origins import is_python_or_perfcal

_Ask = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)
_Act = ctypes.CFUNCTYPE(ctypes.c_int)

# By the names of their classes, or of those they derive from.
_COMPILE_ERRORS = {
    *("CompilationError", "OutOfResources", "PTXASError"),  # Triton
    *("TypingError", "LoweringError", "UnsupportedError"),  # Numba
    *("CompileException", "BackendCompilerFailed"),  # CuPy, PyTorch
}
_MEMORY_ERRORS = {"MemoryError", "OutOfMemoryError"}


def _describe(error: BaseException) -> dict[str, Any]:
    kinds = {kind.__name__ for kind in type(error).__mro__}
    if kinds & _MEMORY_ERRORS or "can't allocate memory" in str(error):
        return {"skipped": "there is too little memory for it"}
    if "WrongResult" in kinds:
        return {"outcome": "wrong_result", "cause": str(error), "output": ""}
    report = traceback.TracebackException.from_exception(error)
    while report.stack and is_python_or_perfcal(Path(report.stack[0].filename)):
        del report.stack[0]
    lines = str(error).strip().splitlines() or [""]
    # Triton quotes the source first, and says what is wrong last.
    words = lines[-1] if "CompilationError" in kinds else lines[0]
    outcome = "compile_error" if kinds & _COMPILE_ERRORS else "crash" if "SystemExit" in kinds else "launch_error"
    cause = f"{type(error).__name__}: {words:.400}".removesuffix(": ")
    return {"outcome": outcome, "cause": cause, "output": "".join(report.format())}


def _adopt_environment() -> None:
    """The back end has set the thread counts, and `os.environ` is only a copy from the start."""
    entries = ctypes.POINTER(ctypes.c_char_p).in_dll(ctypes.CDLL(None), "environ")
    for entry in list(itertools.takewhile(bool, (entries[place] for place in itertools.count()))):
        name, _, value = entry.partition(b"=")
        if name and os.environb.get(name) != value:
            os.environb[name] = value


class _Server:
    """Its callbacks are `Interpreter` of bench/worker/interpreter.h."""

    def __init__(self, folder: Path, library: ctypes.CDLL) -> None:
        self._folder = folder
        self._library = library
        self._modules_before = set(sys.modules)
        self._subject: Any = None
        self._error: dict[str, Any] = {}
        self._reply = ctypes.create_string_buffer(0)
        self._call: Callable[[], object] = tuple

    def _answer(self, step: str, arguments: dict[str, Any]) -> object:
        if step == "last_error":
            return self._error
        if self._subject is None:
            _adopt_environment()
            from perfcal._worker.subject import Subject  # which imports NumPy, now that the device is set up

            self._subject = Subject(self._folder, self._library, self._modules_before)
        reply = getattr(self._subject, step)(**arguments)
        self._call = self._subject.call
        return reply or {}

    def ask(self, request: bytes) -> int:
        try:
            reply = self._answer(*json.loads(request))
        except BaseException as error:
            reply = _describe(error)
        text = json.dumps(reply, ensure_ascii=False).encode(errors="backslashreplace")
        self._reply = ctypes.create_string_buffer(text)
        return ctypes.addressof(self._reply)

    def timed(self, is_empty: bool) -> Callable[[], int]:
        """The empty one does all but the call, so that its time can be taken off."""

        def run() -> int:
            try:
                call = self._call
                if not is_empty:
                    call()
            except BaseException as error:
                self._error = _describe(error)
                return 1
            return 0

        return run


def main(folder: str, backend: str) -> None:
    library = worker_library(backend)
    server = _Server(Path(folder), library)
    callbacks = _Ask(server.ask), _Act(server.timed(False)), _Act(server.timed(True))
    library.perfcal_python_attach(*callbacks)
    sys.exit(library.main())
