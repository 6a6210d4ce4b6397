"""The paths that a copy of the basic API can take."""

from __future__ import annotations

from cceinterp._memory.pointer import Pointer
from cceinterp.ascendc._state import State

# As (source, destination), and the pipe of those that the compiler synchronises.
ROUTES = {
    ("gm", "ubuf"): "MTE2",
    ("ubuf", "gm"): "MTE3",
    ("ubuf", "ubuf"): "V",
    ("ubuf", "cbuf"): "MTE3",
    ("ubuf", "cc"): "V",
    ("cc", "ubuf"): "V",
    **{("cbuf", dst): "" for dst in ("gm", "ubuf", "bt", "fbuf")},
    ("gm", "cbuf"): "",
}


def starts(core: State, dst: Pointer, src: Pointer) -> bool:
    """Whether this core makes the copy; if so, what must precede it has been issued."""
    pipe = ROUTES[src.space, dst.space]
    if core.skips("vector" if pipe else "cube"):
        return False
    if pipe:
        core.auto_sync.before(pipe, (dst,), (src,))
    return True
