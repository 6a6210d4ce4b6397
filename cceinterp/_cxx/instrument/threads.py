"""What the child's runtime has to know about the SIMT code of a program."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from cceinterp._cxx.instrument import ir

KERNEL_MARK = "cce.threads"  # of a kernel whose launch starts its threads
HAS_THREADS = "@__cce_has_threads"  # the header declares it, and `tables` defines it
_DEFAULT_BOUND = 1024


def tables(unit: ir.Unit, kernels: Mapping[str, object], symbols: Sequence[str]) -> str:
    """The IR of the constants that native/threads.c and cce_simt_threads.h declare."""
    entries = {symbol: f"@__cce_entry{n}" for n, symbol in enumerate(kernels)}
    bounds = [(entries.get(symbol, symbol), bound) for symbol, bound in _bounds(unit).items() if symbol in symbols]
    rows = [f"{{ ptr, i64 }} {{ ptr {symbol}, i64 {bound} }}" for symbol, bound in (*bounds, ("null", _DEFAULT_BOUND))]
    return (
        f"@__cce_bounds = constant [{len(rows)} x {{ ptr, i64 }}] [{', '.join(rows)}]\n"
        f"@__cce_is_simt = constant i32 {int(bool(unit.marked(KERNEL_MARK)))}\n"
        f"{HAS_THREADS} = constant i32 {int('@__cce_threads' in symbols)}\n"
        f"@__cce_has_warps = constant i32 {int('@__cce_warp' in symbols)}\n"
    )


def _bounds(unit: ir.Unit) -> dict[str, str]:
    """The argument of each function's __launch_bounds__."""
    found = {}
    for marked, mark, *rest in unit.annotation_rows:
        if unit.string(mark) == "cce.bound" and isinstance(arguments := unit[rest[-1]], ir.IrVariable):
            found[marked] = next((word for word in arguments.value.split() if word.isdigit()), "0")
    return found
