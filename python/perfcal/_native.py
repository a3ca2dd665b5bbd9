"""The compiled parts of perfcal, which lie inside the package."""

import ctypes
import functools
from pathlib import Path

_PREFIX = Path(__file__).absolute().parent / "native"

PROGRAM = _PREFIX / "bin" / "perfcal"


@functools.cache
def models_library() -> ctypes.CDLL:
    """libperfcal, with api/python.cpp."""
    library = ctypes.CDLL(str(_PREFIX / "lib" / "perfcal" / "python-models.so"))
    library.perfcal_last_error.restype = ctypes.c_char_p
    library.perfcal_python_size_name.restype = ctypes.c_char_p
    return library


@functools.cache
def worker_library(backend: str) -> ctypes.CDLL:
    """A back end's worker. It loads no driver until its `main` is called."""
    library = ctypes.CDLL(str(_PREFIX / "lib" / "perfcal" / f"perfcal-worker-{backend}.so"))
    library.perfcal_python_finish.restype = ctypes.c_char_p
    return library
