"""`ci.compile`: checks its arguments, and builds."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cceinterp._cxx.build.compiler import find_compiler
from cceinterp._cxx.build.source import Source
from cceinterp._cxx.build.toolkit import find_toolkit
from cceinterp._cxx.errors import refusal
from cceinterp._cxx.module import Module
from cceinterp._diagnostics.finding import brief
from cceinterp._host.kernel import check_placement
from cceinterp._spec.index import TARGETS

PathLike = str | os.PathLike[str]
_MACRO = re.compile(r"[A-Za-z_]\w*(\([\w, .]*\))?", re.ASCII)
_RELATIVE_PATHS = "a relative path starts from the working directory; Path(__file__).parent is the script's"


def _each(given: Any) -> Iterable[Any]:
    return given if isinstance(given, Iterable) and not isinstance(given, str | bytes) else (given,)


def checked_path(value: object, what: str) -> Path:
    if not isinstance(value, str | os.PathLike) or "\0" in os.fsdecode(value):
        raise refusal(f"{what} is {brief(value)}, not a path", "pass a str or a pathlib.Path")
    return Path(os.path.expanduser(os.fsdecode(value))).absolute()


def include_options(include: Any) -> Iterator[str]:
    for given in () if include is None else _each(include):
        if not os.path.isdir(folder := checked_path(given, "an entry of include")):
            raise refusal(f"the include directory {folder} does not exist", _RELATIVE_PATHS)
        yield f"-I{folder}"


def define_options(define: Any) -> Iterator[str]:
    hint = 'pass a mapping such as {"TILE": 32, "T": "half", "DEBUG": None}'
    if not isinstance(define, Mapping | None):
        raise refusal(f"define is {brief(define)}, not a mapping", hint)
    for name, value in (define or {}).items():
        if not isinstance(name, str) or not _MACRO.fullmatch(name):
            raise refusal(f"{brief(name)} in define is not the name of a macro", hint)
        if name == "ASCENDC_CPU_DEBUG":
            raise refusal(f"{name} selects the vendor's CPU simulator", "drop that macro: the NPU's build runs here")
        value = 1 if value is None else int(value) if isinstance(value, int | np.bool_) else value
        if not isinstance(value, str | int | float | np.number) or re.search(r"[\0\r\n]", str(value)):
            raise refusal(f"the macro {name} is {brief(value)}, not a number or one line of text", hint)
        yield f"-D{name}={value}"


def compile(
    path: PathLike | Iterable[PathLike],
    core: str | None = None,
    target: str = "dav-c220",
    include: PathLike | Iterable[PathLike] | None = None,
    define: Mapping[str, object] | None = None,
    *,
    toolkit: PathLike | None = None,
    auto_sync: bool | None = None,
) -> Module:
    """Builds one C++ source file, or several. The result has each __global__ function as a kernel of the same name."""
    check_placement("mix" if core is None else core, target)
    paths = [checked_path(given, "the source") for given in _each(path)]
    if not paths:
        raise refusal("no source is given", "pass the path of a .asc, .cce or .cpp file")
    for source in paths:
        if not os.path.isfile(source) or not os.access(source, os.R_OK):
            raise refusal(f"{source} is not a file that can be read", _RELATIVE_PATHS)
    if not isinstance(auto_sync, bool | None):
        raise refusal(f"auto_sync is {brief(auto_sync)}", "pass True or False, or leave it out")
    options = (*include_options(include), *define_options(define))
    found = find_toolkit(None if toolkit is None else checked_path(toolkit, "the toolkit"))
    sources = [Source(find_compiler(), source, target, options, found) for source in paths]
    return Module(sources, "coupled" if TARGETS[target] else core, auto_sync)
