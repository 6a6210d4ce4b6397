"""The text that comes before a kernel: the macros of a call, and the structs of its tiling data."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from cceinterp._cxx.build import cache as builds
from cceinterp._cxx.build.toolkit import Toolkit
from cceinterp._operators.arguments import OperatorCall, dtype_in, format_in
from cceinterp._operators.host.steps import members
from cceinterp._operators.numbering import DATA_TYPES, DTYPE_NUMBERS, NUMBERS, cxx_name

Typing = tuple[tuple[str, str, str], ...]  # for each input and output: its name, type and format


def typing_of(call: OperatorCall, column: int) -> Typing:
    """A package is built for whole columns, so an absent tensor has its macros too."""
    found: dict[str, tuple[str, str, str]] = {}
    definition = call.definition
    for each, slot in zip((*definition.inputs, *definition.outputs), (*call.inputs, *call.outputs), strict=True):
        name = each.name.upper() + "_REF" * (each.name.upper() in found)
        if dtype := slot[0].dtype if slot else dtype_in(call, each, column):
            found[name] = name, dtype, format_in(each, column)
    return tuple(found.values())


def call_macros(typing: Typing, key: int) -> str:
    """The user's own -D wins."""
    macros: dict[str, object] = {**NUMBERS, **{f"C_{name}": number for name, number in NUMBERS.items()}}
    for name, dtype, layout in typing:
        macros |= {f"DTYPE_{name}": cxx_name(dtype), f"ORIG_DTYPE_{name}": DATA_TYPES[DTYPE_NUMBERS[dtype]]}
        macros.setdefault(f"FORMAT_{name}", layout)
    lines = [f"#ifndef {name}\n#define {name} {value}\n#endif" for name, value in macros.items() if name.isidentifier()]
    return "\n".join(
        [*lines, "#undef TILING_KEY_VAR", f"#define TILING_KEY_VAR {key}UL", "#define ASCENDC_TPL_KERNEL\n"]
    )


def structs(layouts: Sequence[list[Any]], toolkit: Toolkit | None) -> str:
    """Plain structs for the classes that the host registered, except those of the toolkit's own."""
    header = toolkit.find("kernel_tiling/kernel_tiling.h") if toolkit else None
    theirs = Path(header).read_text(encoding="latin-1") if header else ""
    done: set[str] = set()

    def declare(name: str, shown: dict[str, Any]) -> Iterator[str]:
        if name in done or f"::{name};" in theirs or f"struct {name} " in theirs:
            return
        done.add(name)
        fields = []
        for field, kind, value in members(shown):
            if isinstance(value, dict):
                yield from declare(kind := kind.rpartition("::")[2], value)
            fields.append(f"    ::__cce::Same<{kind}> {field};\n")
        yield f"struct {name} {{\n{''.join(fields)}}};\n"

    return "".join(text for _, name, _, shown in layouts for text in declare(name.rpartition("::")[2], shown))


def tiling_macros(default_struct: str) -> str:
    return f"{Path(__file__).with_name('cce_tiling.h').read_text()}#define __CCE_TILING_STRUCT {default_struct}\n"


def kept(name: str, text: str) -> Path:
    """A file with this text."""
    data = os.fsencode(text or "\n")
    return builds.entry(builds.digest(name, data), (name,), lambda into: into.joinpath(name).write_bytes(data)) / name
