"""How a Python kernel opens a vector function and its loops. The machine is loaded only once it does."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any, cast

from cceinterp._diagnostics.finding import Fault, brief
from cceinterp._memory.current import CURRENT, abort, running
from cceinterp._memory.dtypes import as_integer


class VectorScope:
    """`with __VEC_SCOPE__:` makes its block a vector function."""

    def __enter__(self) -> None:
        from cceinterp._machine.functions.tracer import Tracer

        unit = running("__VEC_SCOPE__")
        if not isinstance(unit, Tracer):
            CURRENT.set(unit := Tracer(cast(Any, unit)))
        unit.depth += 1

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        from cceinterp._machine.functions.function import issue_function

        tracer = cast(Any, CURRENT.get())
        tracer.depth -= 1
        if not tracer.depth:
            CURRENT.set(unit := tracer.unit)
            if error is None and tracer.steps:
                issue_function(unit, tracer.words.tobytes(), lambda: tracer.steps, sys._getframe(1))


def hardware_loop(count: int) -> Iterator[int]:
    """`range(count)`, as a loop whose counter vag_b8, vag_b16 and vag_b32 follow."""
    from cceinterp._decode.overloads import outside_function
    from cceinterp._machine.functions.tracer import Tracer

    if not isinstance(tracer := running("hardware_loop"), Tracer):
        raise abort(outside_function("hardware_loop"), "hardware_loop")
    if (rounds := as_integer(count)) is None or not 0 <= rounds < 1 << 16:
        message = f"a hardware loop cannot make {brief(count)} rounds"
        raise abort(Fault("operand", message, "pass an int from 0 to 65535"), "hardware_loop")
    depth = len(tracer.counters)
    try:
        for counter in range(rounds):
            tracer.counters[depth:] = [counter]
            yield counter
    finally:
        del tracer.counters[depth:]
