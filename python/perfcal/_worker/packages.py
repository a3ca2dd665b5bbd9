"""The files that stand for the code that a function has imported. A model is stale once one of them changes."""

import functools
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from perfcal._origins import file_of, is_in_package_folder, is_python_or_perfcal


@functools.cache
def _descriptions(folder: Path) -> dict[str, Path]:
    """Of the packages that are installed there, by their modules' usual names."""
    found = {}
    for pattern in ("*.egg-info/PKG-INFO", "*.dist-info/METADATA"):
        for file in folder.glob(pattern):
            found[re.sub(r"(_cuda\d+x)?-.*", "", file.parent.name).lower()] = file
    return found


@functools.cache
def _files_of(name: str) -> list[Path]:
    file = file_of(sys.modules.get(name))
    if file is None or not file.is_file() or is_python_or_perfcal(file):
        return []
    if not is_in_package_folder(file):
        return [file]
    # An installed package's version stands for its thousands of files.
    if "." in name or name == "cloudpickle":
        return []
    is_folder = file.stem == "__init__"
    if description := _descriptions(file.parents[1 if is_folder else 0]).get(name.lower()):
        return [description]
    return [file, *(file.parent.glob("*version.py") if is_folder else ())]


def files_behind(modules: Iterable[str]) -> list[str]:
    files = {os.path.abspath(file) for name in modules for file in _files_of(name)}
    return sorted(files | {os.path.realpath(sys.executable)})
