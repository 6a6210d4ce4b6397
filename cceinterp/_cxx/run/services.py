"""What compiled code asks of the interpreter besides intrinsics."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from cceinterp import cce
from cceinterp._cxx.run import failures
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.state import Core
from cceinterp._memory.current import abort, report

_READ_REGISTER = {"SYS_CNT": "get_sys_cnt", "PC": "get_pc"}


def _narrow_float(core: Core) -> None:
    fault = Fault(
        "unsupported",
        "the scalar unit's conversions of e8m0 and of 4-bit pairs are not modelled",
        "copy them as they are, or as uint8_t",
    )
    raise abort(fault, core.launch.name)


def _undocumented(core: Core) -> None:
    fault = Fault("unsupported", "no document says what this built-in does", "use a call that the manual describes")
    raise abort(fault, core.launch.name)


# For each name in wire.SERVICES but "note", which is the server's own.
# It is given the core, and then the arguments, decoded as an intrinsic's are.
SERVICES: dict[str, Callable[..., Any]] = {"narrow_float": _narrow_float, "undocumented": _undocumented}


def special(core: Core, kind: str, text: str, operand: int) -> int:
    """Carries out or refuses what the instrumenter could not leave in the code."""
    if kind == "asm" and (match := re.fullmatch(r"MOV \$0 ?, ?(SYS_CNT|PC)", text.upper())):
        return int(getattr(cce, _READ_REGISTER[match[1]])())
    if kind == "asm" and (match := re.fullmatch(r"MOVEMASK MASK\[([01])\] ?, ?\$0", text.upper())):
        masks = {word: core.registers[word] for word in ("mask1", "mask0")} | {f"mask{match[1]}": operand}
        cce.set_vector_mask(*masks.values())
        return 0
    if kind == "division":
        hint = "check for a divisor of zero; the result is meaningless, which does no harm if nothing uses it"
        report(Fault("trap", "the kernel divides by zero", hint, severity="warning"), core.launch.name)
        return 0
    raise abort(failures.unmodelled(kind, text), core.launch.name)
