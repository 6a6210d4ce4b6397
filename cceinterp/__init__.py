"""An instruction-level interpreter, checker and debugger for the CCE intrinsics of Ascend NPUs."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cceinterp._diagnostics.finding import Diagnostic, KernelError, KernelWarning, Site
from cceinterp._host.api import address, empty, options, peek, written
from cceinterp._host.kernel import Kernel, kernel
from cceinterp._memory.pointer import Pointer

if TYPE_CHECKING:
    from cceinterp import layouts
    from cceinterp._cxx.compiling import compile as compile
    from cceinterp._debugger.entry import breakpoint as breakpoint
    from cceinterp._history.why.explanation import Explanation
    from cceinterp._host.why import why
    from cceinterp._machine.report import Report
    from cceinterp._operators.judge.entry import judge
    from cceinterp._operators.judge.verdict import Judgement
    from cceinterp._operators.operator import operator as operator
    from cceinterp._operators.sweep.entry import SweepError, sweep
    from cceinterp._spec.configs import decode, encode

__version__ = "0.1.0"
__all__ = [  # without breakpoint, compile and operator, which would hide Python's own from a `*` import
    "Diagnostic",
    "Explanation",
    "Judgement",
    "Kernel",
    "KernelError",
    "KernelWarning",
    "Pointer",
    "Report",
    "Site",
    "SweepError",
    "address",
    "decode",
    "empty",
    "encode",
    "judge",
    "kernel",
    "layouts",
    "options",
    "peek",
    "sweep",
    "why",
    "written",
]

# Loaded on first use, to keep the import quick.
_LAZY = {
    "Explanation": "_history.why.explanation",
    "Judgement": "_operators.judge.verdict",
    "Report": "_machine.report",
    "SweepError": "_operators.sweep.entry",
    "breakpoint": "_debugger.entry",
    "compile": "_cxx.compiling",
    "decode": "_spec.configs",
    "encode": "_spec.configs",
    "judge": "_operators.judge.entry",
    "operator": "_operators.operator",
    "sweep": "_operators.sweep.entry",
    "why": "_host.why",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in ("ascendc", "cce", "layouts", "testing"):
            return import_module(f"cceinterp.{name}")
        if name not in _LAZY:
            raise AttributeError(f"module 'cceinterp' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"cceinterp.{_LAZY[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*__all__, *_LAZY})
