"""The bit per 512 bytes of L0C by which mad and the fixpipe hand a tile to each other."""

from __future__ import annotations

from cceinterp._machine.actions import proceed, release
from cceinterp._machine.state import Action, Awaited, Core, Instruction, SyncState
from cceinterp._memory.region import Region, span_text
from cceinterp._spec.pipes import FIX

_SHIFT = 9


class UnitFlags(SyncState):
    def __init__(self) -> None:
        self.full: set[int] = set()
        self.flipped_by: dict[int, Instruction] = {}
        self.kept_by: dict[int, Instruction] = {}  # the latest instruction that passed a bit without flipping it

    def rows(self) -> tuple[str, ...]:
        return (f"unit flags set on {_where(self.full)}",) if self.full else ()


def _state(core: Core) -> UnitFlags:
    return core.sync.get("unit flags") or core.sync.setdefault("unit flags", UnitFlags())


def _where(units: set[int] | frozenset[int]) -> str:
    return span_text("L0C", min(units) << _SHIFT, max(units) + 1 << _SHIFT)


class UnitFlagGate:
    def __init__(self, region: Region, produces: bool, flips: bool) -> None:
        self._units = frozenset(region.footprint.pages(region.start, _SHIFT))
        self._produces, self._flips = produces, flips

    def _pending(self, state: UnitFlags) -> frozenset[int]:
        return self._units & state.full if self._produces else self._units - state.full

    def enter(self, instruction: Instruction) -> bool:
        state = _state(instruction.core)
        if self._pending(state):
            return False
        proceed(instruction, tuple({state.flipped_by[unit]: None for unit in self._units if unit in state.flipped_by}))
        return True

    def leave(self, instruction: Instruction) -> None:
        state = _state(instruction.core)
        if self._flips:
            state.full ^= self._units
            release(instruction)
            state.flipped_by.update(dict.fromkeys(self._units, instruction))
        else:
            state.kept_by.update(dict.fromkeys(self._units, instruction))

    def awaited(self, instruction: Instruction) -> Awaited:
        state = _state(instruction.core)
        pending = self._pending(state)
        other, verb = ("fixpipe", "cleared") if self._produces else ("mad", "set")
        keeper = state.kept_by.get(min(pending))
        near = [(keeper, "unit flag 2 leaves it as it is")] if keeper and keeper.pipe is not instruction.pipe else []
        hint = f"give the last {other} on this tile unit flag 3, and let the two cover the same rows and columns"
        return Awaited(f"the unit flag of {_where(pending)} to be {verb}", hint, near)


def unit_flag_gate(mode: int, region: Region, *, produces: bool) -> UnitFlagGate | None:
    """The gate of a mad (which `produces`) or a fixpipe with this unit-flag operand, over its valid rows in L0C."""
    return UnitFlagGate(region, produces, mode == 3) if mode in (2, 3) and not region.empty else None


class ClearUnitFlags(Action):
    """Sets registers at issue, and clears every unit flag behind the work that FIX has queued."""

    pipe = FIX

    def __init__(self, **registers: int) -> None:
        self.registers = registers

    def issue(self, instruction: Instruction) -> None:
        instruction.core.registers.update(self.registers)

    def execute(self, instruction: Instruction) -> bool:
        state = _state(instruction.core)
        release(instruction)
        state.flipped_by.update(dict.fromkeys(state.full, instruction))
        state.full.clear()
        return True
