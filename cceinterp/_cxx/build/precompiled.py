"""Which of the toolkit's headers can be compiled ahead of a source, and under which of the user's macros.

The source is preprocessed with stubs for the toolkit's headers. That shows which of the large ones it reaches, and
which macros it has defined by then. Only those that the toolkit mentions are kept, so most sources share a prefix.
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cceinterp._cxx.build.source import Files
from cceinterp._cxx.build.toolkit import Toolkit

_LARGE = ("kernel_operator.h", "c_api/asc_simd.h", "lib/matmul_intf.h", "tiling/tiling_api.h")
_STANDARD = ("algorithm", "fstream", "iostream", "iterator", "map", "memory", "mutex", "string", "vector")
_REACHED = "#pragma cce_reached "
_DIRECTIVE = re.compile(r"#(define|undef) (\w+)")
_WHATEVER_THE_ORDER = re.compile(
    r"use of undeclared|unknown type|no (?:member|matching)|.* file not found|expected ';'"
)


class Prefix(NamedTuple):
    headers: tuple[str, ...]
    defines: tuple[str, ...]  # -D
    text: str

    def may_cause(self, errors: str) -> bool:
        """Whether the source might have compiled, had the prefix not come before its own first lines."""
        return "#define" in self.text or not _WHATEVER_THE_ORDER.match(errors.partition("error: ")[2])


def write_stubs(folder: Path, files: Files) -> bool:
    """Unless the source includes none of the large headers."""
    if files.from_toolkit.keys().isdisjoint(_LARGE):
        return False
    for name in files.from_toolkit:
        if not os.path.isabs(name) and ".." not in name:
            (stub := folder / name).parent.mkdir(parents=True, exist_ok=True)
            stub.write_text(f"#pragma once\n{_REACHED}{name}\n" if name in _LARGE else "")
    return True


def prefix(preprocessed: str, options: Sequence[str], files: Files, toolkit: Toolkit) -> Prefix | None:
    """From the output of -E -dD."""

    def matters(macro: str) -> bool:
        return macro.startswith("_GLIBCXX") or macro.endswith("_SOURCE") or toolkit.mentions(macro)

    macros, in_system_header = set(filter(matters, files.macros)), False
    headers, lines, pending = list[str](), list[str](), list[str]()
    for line in preprocessed.rpartition('"<built-in>" 2')[2].splitlines():
        if line.startswith("# "):
            in_system_header = " 3" in line.rpartition('"')[2]
        elif line.startswith(_REACHED):
            headers += [line.removeprefix(_REACHED).strip()]
            lines, pending = [*lines, *pending, f"#include <{headers[-1]}>"], []
        elif (match := _DIRECTIVE.match(line)) and match[2] in macros and not in_system_header:
            # The user's #ifndef may have been meant for the real header, where the stub defines nothing.
            pending += [f"#ifndef {match[2]}\n{line}\n#endif" if headers and match[1] == "define" else line]
    if not headers:
        return None
    if any(f"<{name}>".encode() in files.code for name in _STANDARD):  # it has host code
        first = next(n for n, line in enumerate(lines) if line.startswith("#include"))
        lines[first:first] = [f"#include <{name}>" for name in _STANDARD]
    defines = sorted(o for o in options if o.startswith("-D") and matters(re.split("[=(]", o)[0][2:]))
    return Prefix(tuple(headers), tuple(defines), "\n".join([*lines, ""]))
