"""The paths that a copy of the basic API can take."""

from __future__ import annotations

from cceinterp._memory.pointer import Pointer
from cceinterp.ascendc._state import State

# As (source, destination), with the unit whose core makes the copy.
ROUTES = {
    **dict.fromkeys(
        [("gm", "ubuf"), ("cc", "ubuf"), *(("ubuf", dst) for dst in ("gm", "ubuf", "cbuf", "cc"))], "vector"
    ),
    **dict.fromkeys([("gm", "cbuf"), *(("cbuf", dst) for dst in ("gm", "ubuf", "bt", "fbuf"))], "cube"),
}


def starts(core: State, dst: Pointer, src: Pointer) -> bool:
    """Whether this core makes the copy."""
    return not core.skips(ROUTES[src.space, dst.space])
