"""Takes functions, with what they refer to, to another process."""

import ast
import contextlib
import ctypes
import functools
import inspect
import io
import linecache
import marshal
import os
import pickle
import sys
import textwrap
import types
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import cloudpickle

from perfcal._identity import digest, variables_behind
from perfcal._origins import is_cached_function, is_own_module, is_triton_function, torch_compile_context

_JIT_OPTIONS = ("do_not_specialize", "do_not_specialize_on_alignment", "debug", "noinline")


def _triton_function(function: Any, options: dict[str, Any], source: str | None, annotated: dict[str, Any]) -> Any:
    import triton

    function.__globals__.update(annotated)
    kernel = triton.jit(function, **options)
    if source is not None and kernel.src != source:  # its file has been edited since
        kernel._unsafe_update_src(source)
    return kernel


def _named_in_signature(function: Any) -> dict[str, Any]:
    """Triton compiles from the source, so it needs the globals that only annotations and defaults name."""
    definition: Any = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    names = {each.id for each in ast.walk(definition.args) if isinstance(each, ast.Name)}
    return {name: function.__globals__[name] for name in names & function.__globals__.keys()}


def _compiled_function(context: Callable[[object], object], function: object) -> object:
    return context(function)


def _cached_function(function: Callable[..., Any], options: dict[str, Any]) -> object:
    return functools.lru_cache(**options)(function)


class Pickler(cloudpickle.CloudPickler):  # type: ignore[misc]
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.source_files: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        if is_triton_function(value):  # it holds a lock, and its compiled kernels
            options = {name: getattr(value, name) for name in _JIT_OPTIONS if hasattr(value, name)}
            return _triton_function, (value.fn, options, getattr(value, "src", None), _named_in_signature(value.fn))
        if is_cached_function(value) and is_own_module(value.__module__):  # it would go by its name alone
            return _cached_function, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, ctypes.CDLL):  # it would go with this process's addresses
            raise TypeError(f"cannot pickle the ctypes library {value._name}")
        if context := torch_compile_context(value):
            return _compiled_function, (context, value._torchdynamo_orig_callable)
        if isinstance(value, types.CodeType):  # cloudpickle would leave out its file's name
            self.source_files.add(value.co_filename)
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)


@contextlib.contextmanager
def _by_value(modules: Iterable[types.ModuleType]) -> Iterator[None]:
    added = [each for each in modules if each.__name__ not in cloudpickle.list_registry_pickle_by_value()]
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)


def _can_be_sent(value: object) -> bool:
    try:
        with open(os.devnull, "wb") as nowhere:
            Pickler(nowhere).dump(value)
    except Exception:
        return False
    return True


def _pickled(value: object) -> bytes:
    variables = [(each.module, each.name, each.value) for each in variables_behind(value) if _can_be_sent(each.value)]
    body = io.BytesIO()
    pickler = Pickler(body)
    pickler.dump((value, variables))
    # Tracebacks show a notebook's cells, and Triton compiles from them.
    sources = {name: linecache.getlines(name) for name in pickler.source_files if not os.path.exists(name)}
    return pickle.dumps((sources, body.getvalue()))


def pack(value: object, functions: Iterable[object]) -> bytes:
    """The user's modules that define `functions` go as they are in memory, where they may differ from their files."""
    found = {inspect.getmodule(each) for each in functions}
    modules = [each for each in found if each and is_own_module(each.__name__) and each.__name__ in sys.modules]
    try:
        with _by_value(modules):
            return _pickled(value)
    except Exception:
        return _pickled(value)  # the worker may import what cannot be sent, such as a module's ctypes library


def unpack(packed: bytes) -> Any:
    """Also gives the user's modules that it imports the values that their variables had for the sender."""
    sources, body = pickle.loads(packed)
    for name, lines in sources.items():
        linecache.cache[name] = (len(lines), None, lines, name)
    value, variables = pickle.loads(body)
    for module, name, then in variables:
        if module in sys.modules and digest(vars(sys.modules[module]).get(name)) != digest(then):
            setattr(sys.modules[module], name, then)
    return value
