"""Tells when a call is compiling or importing. That is not timed, and has the compiler's deadline, not a hang's."""

import functools
import sys
import threading
from collections.abc import Callable
from typing import Any

# Each is a module, and the path in it of a function that all its compiling goes through. Where a version has no
# such function, compiling counts towards the deadline of the first execution, which is not timed either.
_COMPILERS = (
    ("importlib._bootstrap", "_find_and_load"),
    ("numba.core.dispatcher", "_DispatcherBase._compile_for_args"),
    ("numba.core.dispatcher", "Dispatcher.compile"),
    ("numba.np.ufunc.dufunc", "DUFunc._compile_for_args"),
    ("numba.cuda.dispatcher", "CUDADispatcher.compile"),
    ("triton.runtime.jit", "JITFunction._do_compile"),
    ("triton.compiler", "compile"),
    ("triton.runtime.build", "_build"),
    ("triton.runtime.autotuner", "Autotuner._bench"),
    ("perfcal._autotune", "Autotuner._choose"),
    ("torch._dynamo.convert_frame", "_compile"),
    ("cupy.cuda.compiler", "_compile_module_with_cache"),
    ("jax._src.compiler", "compile_or_get_cached"),
)


class CompilerWatch:
    def __init__(self, tell: Callable[[bool], object]) -> None:
        """`tell` is given True as the main thread starts to compile, and False as it ends."""
        self._tell = tell
        self._is_compiling = False
        self._waiting = set(_COMPILERS)
        self._wrap_those_loaded()

    def _wrap_those_loaded(self) -> None:
        for module, path in [each for each in self._waiting if each[0] in sys.modules]:
            self._waiting.remove((module, path))
            *classes, name = path.split(".")
            owner = getattr(sys.modules[module], classes[0], None) if classes else sys.modules[module]
            if hasattr(owner, name):
                setattr(owner, name, self._watched(getattr(owner, name)))

    def _watched(self, compiler: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(compiler)
        def watched(*arguments: Any, **keywords: Any) -> Any:
            if self._is_compiling or threading.current_thread() is not threading.main_thread():
                return compiler(*arguments, **keywords)
            self._is_compiling = True
            self._tell(True)
            try:
                return compiler(*arguments, **keywords)
            finally:
                self._wrap_those_loaded()
                self._is_compiling = False
                self._tell(False)

        return watched
