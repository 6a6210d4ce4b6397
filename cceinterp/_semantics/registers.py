"""Special registers that hold one operand as it is."""

from __future__ import annotations

from typing import Any

from cceinterp._machine.instruction import Action, Assign, Query
from cceinterp._machine.planner import Op


def set_register(op: Op, *, register: str, value: Any) -> Action:
    return Assign(**{register: value})


def get_register(op: Op, *, register: str) -> Action:
    return Query(lambda core: core.registers[register] or 0)
