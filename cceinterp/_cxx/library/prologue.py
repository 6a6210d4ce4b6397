"""What runs before an Ascend C kernel, unseen in its source. cce_prologue.h has the part that calls the library."""

from __future__ import annotations

import re
from typing import Any
from weakref import WeakKeyDictionary

from cceinterp._cxx.build.source import Source
from cceinterp._cxx.program import Entry
from cceinterp._machine.state import Core, Launch
from cceinterp._memory.dtypes import uint8
from cceinterp._memory.pointer import Pointer

_FFTS_BASE = 1 << 47  # where the runtime has the cores signal each other; no allocation is there
_RESERVED, _RESERVED_IF_COUPLED = 16 << 20, 2 << 20  # the system's share of a workspace
_SENDS_MESSAGES = re.compile(rb"REGIST_(?:MATMUL|CUBE)_OBJ|KfcWorkspace")
_WORKSPACES: WeakKeyDictionary[Launch, int] = WeakKeyDictionary()


def _macros(source: Source) -> set[str]:
    return {option[2:].partition("=")[0] for option in source.options if option.startswith("-D")}


def with_prologue(source: Source, code: bytes) -> Source:
    """`code` is that of its files."""
    if b"__kfc_workspace__" not in code and "HAVE_WORKSPACE" not in _macros(source):
        return source
    macro = "#define __CCE_SENDS_MESSAGES\n" if _SENDS_MESSAGES.search(code) else ""
    return source._replace(appended=f"\n\n{macro}#include <cce_prologue.h>\n{source.appended}")


def workspace_position(source: Source, entry: Entry) -> int | None:
    """The parameter that is marked; or, in a project built with HAVE_WORKSPACE, the last before any tiling."""
    marked = [int(mark.partition(":")[0]) for mark in entry.marks if mark.endswith(":cce.workspace")]
    macros = _macros(source)
    if marked or "HAVE_WORKSPACE" not in macros or not entry.parameters:
        return next(iter(marked), None)
    return max(len(entry.parameters) - 1 - ("HAVE_TILING" in macros), 0)


def split_workspace(launch: Launch, values: tuple[Any, ...], position: int | None) -> tuple[Any, ...]:
    """The system takes the start of the workspace, and the kernel gets what follows."""
    if position is None or not isinstance(whole := values[position], Pointer):
        return values
    _WORKSPACES[launch] = whole.address
    rest = whole.cast(uint8) + (_RESERVED_IF_COUPLED if launch.target.coupled else _RESERVED)
    return (*values[:position], rest.cast(whole.dtype), *values[position + 1 :])


def set_ffts_base(core: Core) -> None:
    if "ffts_base_addr" in core.registers:
        core.registers["ffts_base_addr"] = _FFTS_BASE


def system_workspace(core: Core) -> int:
    return _WORKSPACES.get(core.launch, 0)


def is_mix(core: Core) -> bool:
    return core.launch.kind == "mix"
