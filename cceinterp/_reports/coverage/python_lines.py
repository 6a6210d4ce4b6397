"""Counts the lines of Python kernels by tracing them.

Kernel code is what runs during a launch in a module that imports cceinterp. So are the functions of such modules that
it names, and the kernels that stand beside it, whether or not they run.
"""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dis import findlinestarts
from inspect import unwrap
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from cceinterp._diagnostics.sources import is_ours, position
from cceinterp._host.kernel import Kernel

Globals = dict[str, Any]


class PythonLines:
    """For one launch, on its thread."""

    def __init__(self) -> None:
        self._entered: dict[int, tuple[CodeType, Globals]] = {}  # by id, since hashing a code object walks all of it
        self._passes: Counter[tuple[int, int]] = Counter()  # by code, and by the offset at which a line began
        self._is_kernel_file: dict[str, bool] = {}
        self._outer = sys.gettrace()
        sys.settrace(self._call)

    def _call(self, frame: FrameType, event: str, argument: object) -> Any:
        code = frame.f_code
        if (wanted := self._is_kernel_file.get(code.co_filename)) is None:
            wanted = self._is_kernel_file[code.co_filename] = _is_kernel_code(code, frame.f_globals)
        if not wanted or code.co_name == "<module>":
            return None
        self._entered[id(code)] = code, frame.f_globals
        return self._line

    def _line(self, frame: FrameType, event: str, argument: object) -> Any:
        if event == "line":
            self._passes[id(frame.f_code), frame.f_lasti] += 1
        return self._line

    def finish(self) -> dict[str, dict[int, int]]:
        """By file, how often each line has run."""
        sys.settrace(self._outer)
        files: defaultdict[str, dict[int, int]] = defaultdict(dict)
        for code in _with_what_they_name(list(self._entered.values())):
            body = {line for offset, line in findlinestarts(code) if line and line != code.co_firstlineno}
            files[code.co_filename] = dict.fromkeys(body, 0) | files[code.co_filename]
        for (number, offset), count in self._passes.items():  # a call over several lines comes back to its first
            code = self._entered[number][0]
            lines, line = files[code.co_filename], position(code, offset)[0]
            lines[line] = max(lines.get(line, 0), count)
        return files


def _is_kernel_code(code: CodeType, names: Globals) -> bool:
    def is_from_us(value: object) -> bool:
        home = value.__name__ if type(value) is ModuleType else type(value).__module__
        return str(value.__module__ if type(value) is FunctionType else home).partition(".")[0] == "cceinterp"

    file = code.co_filename
    return not (is_ours(file) or file in ("<string>", "<stdin>")) and any(map(is_from_us, list(names.values())))


def _with_what_they_name(pending: list[tuple[CodeType, Globals]]) -> Iterator[CodeType]:
    for names in {id(names): names for _, names in pending}.values():
        pending += [found for value in list(names.values()) if type(value) is Kernel for found in _functions(value, ())]
    done: set[int] = set()
    while pending:
        code, names = pending.pop()
        if id(code) not in done and _is_kernel_code(code, names):
            done.add(id(code))
            yield code
            pending += [(inner, names) for inner in code.co_consts if isinstance(inner, CodeType)]
            pending += [found for name in code.co_names for found in _functions(names.get(name), code.co_names)]


def _functions(value: object, attributes: tuple[str, ...]) -> Iterator[tuple[CodeType, Globals]]:
    """A function itself, the methods of a class, or those `attributes` of a module."""
    members = [value]
    if isinstance(value, type):
        members = list(vars(value).values())
    elif isinstance(value, ModuleType):
        members = [vars(value).get(name) for name in attributes]
    for member in members:
        if isinstance(member, FunctionType | Kernel | staticmethod | classmethod):
            if isinstance(function := unwrap(member), FunctionType):  # type: ignore[arg-type]
                yield function.__code__, function.__globals__
