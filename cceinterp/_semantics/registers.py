"""Special registers that hold one operand as it is."""

from __future__ import annotations

from typing import Any

from cceinterp._decode.op import Op
from cceinterp._machine.actions import Assign, Query
from cceinterp._machine.state import Action


def set_register(op: Op, *, register: str, value: Any) -> Action:
    return Assign(**{register: value})


def get_register(op: Op, *, register: str) -> Action:
    return Query(lambda core: core.registers[register] or 0)
