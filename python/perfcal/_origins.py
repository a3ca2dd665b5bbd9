"""Tells the user's own code from that of installed packages."""

import sys
import sysconfig
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

_PERFCAL = Path(__file__).parent


def file_of(module: ModuleType | None) -> Path | None:
    # Not by getattr, which a lazy module answers by importing something.
    name = getattr(module, "__dict__", {}).get("__file__")
    return Path(name) if isinstance(name, str) else None


def is_in_package_folder(file: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(file.parts)


def is_python_or_perfcal(file: Path) -> bool:
    is_standard = file.is_relative_to(sysconfig.get_path("stdlib")) and not is_in_package_folder(file)
    return is_standard or file.is_relative_to(_PERFCAL) or file.name.startswith("<frozen ")


def is_own_file(file: Path) -> bool:
    return not is_in_package_folder(file) and not is_python_or_perfcal(file)


def is_own_module(name: object) -> bool:
    """One that cannot be imported counts, as a notebook's does."""
    if not isinstance(name, str):
        return False
    if name == "__main__" or name not in sys.modules:
        return True
    file = file_of(sys.modules[name])
    return file is not None and file.is_absolute() and is_own_file(file)


def package_of_type(value: object) -> str:
    return str(type(value).__module__).partition(".")[0]  # Cython's types may have no text there


def is_triton_function(value: object) -> bool:
    return package_of_type(value) == "triton" and type(value).__name__ in ("JITFunction", "InterpretedFunction")


def torch_compile_context(value: object) -> Any:
    """What `torch.compile` has made a function with; None for anything else."""
    if not isinstance(value, FunctionType) or getattr(value, "_torchdynamo_wrapper_id", id(value)) != id(value):
        return None
    if not hasattr(value, "_torchdynamo_orig_callable") or "self" not in value.__code__.co_freevars:
        return None
    return (value.__closure__ or ())[value.__code__.co_freevars.index("self")].cell_contents


def is_cached_function(value: object) -> bool:
    return type(value).__name__ == "_lru_cache_wrapper"


def is_torch_module(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].nn.Module)


def is_code(value: object) -> bool:
    """And not data that can be called, as a network or an object of the user's own class can."""
    if isinstance(value, ModuleType | type):
        return True
    return callable(value) and not is_torch_module(value) and not is_own_module(type(value).__module__)
