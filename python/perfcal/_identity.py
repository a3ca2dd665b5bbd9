"""A digest of what a function does. Unlike its pickle, it is the same in any process, file or notebook cell."""

import copyreg
import dataclasses
import dis
import hashlib
import sys
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from perfcal._origins import (
    is_cached_function,
    is_own_file,
    is_own_module,
    is_triton_function,
    package_of_type,
    torch_compile_context,
)

_ATOMS = (type(None), bool, int, float, complex, str, bytes, type(Ellipsis))

# Their state moves on with every use, and says nothing of the work.
_RANDOM_GENERATORS = ("Generator", "RandomState", "Random")


def _instructions(code: types.CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from _instructions(inner)


@dataclasses.dataclass(frozen=True)
class Variable:
    """Of one of the user's modules, which may have been set since it was imported."""

    module: str
    name: str
    value: object


def _code_parts(function: types.FunctionType) -> Iterator[object]:
    used = list(_instructions(function.__code__))
    names = sorted({each.argval for each in used if each.opname in ("LOAD_GLOBAL", "LOAD_NAME")})
    attributes = sorted({each.argval for each in used if each.opname in ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")})
    space, captured = function.__globals__, _captured(function)
    yield function.__code__, function.__defaults__, function.__kwdefaults__, captured
    yield from (Variable(space.get("__name__", ""), name, space[name]) for name in names if name in space)

    imported = [sys.modules.get(each.argval) for each in used if each.opname == "IMPORT_NAME"]
    waiting, seen = [*captured, *imported, *map(space.get, names)], set()
    while waiting:
        module = waiting.pop()
        if isinstance(module, types.ModuleType) and is_own_module(module.__name__) and module not in seen:
            seen.add(module)
            found = [Variable(module.__name__, name, vars(module)[name]) for name in attributes if name in vars(module)]
            waiting += [each.value for each in found]
            yield from found


def _function_parts(function: types.FunctionType) -> Iterator[object]:
    if is_own_file(Path(function.__code__.co_filename)):
        yield from _code_parts(function)
        return
    # A package's code belongs to the stack, which may be upgraded under an unchanged function.
    yield function.__module__, function.__qualname__, getattr(function, "__wrapped__", None)
    if "<locals>" in function.__qualname__:
        yield _captured(function)


def _captured(function: types.FunctionType) -> list[object]:
    return [cell.cell_contents for cell in function.__closure__ or () if cell != types.CellType()]


def _parts(value: Any) -> Iterator[object]:
    from perfcal._checking.arrays import as_array

    kind = type(value)
    if isinstance(value, Variable):
        yield value.name, value.value
    elif isinstance(value, types.ModuleType):
        yield value.__name__
    elif isinstance(value, types.CodeType):
        yield value.co_code, value.co_consts, value.co_names, value.co_varnames, value.co_argcount
    elif context := torch_compile_context(value):
        backend = context.callback
        while hasattr(backend, "_torchdynamo_orig_backend"):
            backend = backend._torchdynamo_orig_backend
        yield value._torchdynamo_orig_callable, context._dynamic
        yield [getattr(backend, name, None) for name in ("compiler_name", "config", "kwargs")]
    elif isinstance(value, types.FunctionType):
        yield from _function_parts(value)
    elif isinstance(value, type):
        yield value.__qualname__
        if is_own_module(value.__module__):
            members = vars(value).items()
            yield value.__bases__, {name: each for name, each in members if callable(each) or name[:2] != "__"}
    elif isinstance(value, staticmethod | classmethod | types.MethodType):
        yield value.__func__, getattr(value, "__self__", None)
    elif is_cached_function(value):
        yield value.__wrapped__
    elif isinstance(value, property):
        yield value.fget
    elif is_triton_function(value):
        # A package's kernel too: it is sent as code, so the worker may never import that package.
        yield from [value.fn] if value.fn.__module__.startswith("triton.") else _code_parts(value.fn)
        yield [name for name, each in value.fn.__annotations__.items() if "constexpr" in str(each)]
    elif package_of_type(value) == "numba" and callable(value):
        dispatcher = getattr(value, "_dispatcher", value)
        yield getattr(dispatcher, "py_func", kind), getattr(dispatcher, "targetoptions", None)
    elif isinstance(value, list | tuple):
        yield from value
    elif isinstance(value, dict):
        for entry in value.items():
            yield from entry
    elif isinstance(value, set | frozenset):
        yield from sorted(map(digest, value))
    elif (array := as_array(value)) is not None:
        contents = array.on_host()
        yield array.type_name, contents.shape
        yield contents.tolist() if contents.dtype.hasobject else hashlib.sha256(contents.tobytes()).digest()
    elif kind.__name__ not in _RANDOM_GENERATORS:
        yield from _state(value)


def _state(value: Any) -> list[object]:
    try:
        reducer = copyreg.dispatch_table.get(type(value))
        reduced = reducer(value) if reducer else value.__reduce_ex__(4)
    except Exception:
        return []  # a lock or a handle
    return [list(each) if isinstance(each, Iterator) else each for each in reduced]


def _walk(value: object) -> Iterator[tuple[object, bytes]]:
    """All that it refers to, each with its own share of the digest."""
    seen: dict[int, tuple[int, object]] = {}  # holds them, so that no id is used again
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if type(value) in _ATOMS:
            yield value, ascii(hex(value) if type(value) is int else value).encode() + type(value).__name__.encode()
        elif id(value) in seen:
            yield None, b"again %d;" % seen[id(value)][0]
        else:
            if type(value) is not tuple:  # whether equal ones are shared is the compiler's choice
                seen[id(value)] = len(seen), value
            parts = list(_parts(value))
            yield value, f"{type(value).__qualname__} of {len(parts)};".encode()
            waiting += parts


def digest(value: object) -> str:
    """Of the value, and of all the user's own code and data that it refers to."""
    hasher = hashlib.sha256()
    for _, share in _walk(value):
        hasher.update(share)
    return hasher.hexdigest()


def variables_behind(value: object) -> list[Variable]:
    found = {(each.module, each.name): each for each, _ in _walk(value) if isinstance(each, Variable)}
    return list(found.values())


def versions_behind(value: object) -> dict[str, str]:
    """Of Python, NumPy, and each installed package that it refers to."""
    names = {"numpy"}
    for each, _ in _walk(value):
        owner = each if isinstance(each, type | types.FunctionType | types.BuiltinFunctionType) else type(each)
        name = each.__name__ if isinstance(each, types.ModuleType) else getattr(owner, "__module__", None)
        names.add(str(name).partition(".")[0])
    spaces = {name: vars(sys.modules[name]) for name in sorted(names) if not is_own_module(name)}
    return {"python": sys.version} | {name: str(space.get("__version__")) for name, space in spaces.items()}
