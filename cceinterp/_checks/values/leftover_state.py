"""Reports a core that ends with atomics or count mode on. It does not look at other modes, or at the mask's bits."""

from __future__ import annotations

from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.state import Core, Instruction
from cceinterp._machine.watcher import Watcher

_ATOMICS = Fault(
    "leftover-state",
    "the kernel ends with atomics on, so the next kernel's copies to GM would combine with what is there",
    "call set_atomic_none() after the last atomic copy, on every path to the end of the kernel",
    severity="warning",
)
_COUNT_MODE = Fault(
    "leftover-state",
    "the kernel ends with the mask in count mode, so the next kernel's masks would be taken as counts",
    "call set_mask_norm() and set_vector_mask(-1, -1) after the last counted instruction, on every path to the end",
    severity="warning",
)


class LeftoverState(Watcher):
    def core_finished(self, core: Core) -> None:
        if not core.setters:
            return
        if core.registers.get("mask_count_mode"):
            core.launch.fault(_COUNT_MODE, core.setters["set_mask_count"], label="nothing turns this off")
        if _atomic_type(core):
            last, *others = _atomic_setters(core)
            core.launch.fault(_ATOMICS, last, *((other, "") for other in others), label="nothing turns this off")


def _atomic_type(core: Core) -> int:
    """It is a field of CTRL, or else a register of its own."""
    ctrl = core.launch.target.registers.get("ctrl")
    fields = ctrl.layout.decode(core.registers["ctrl"]) if ctrl and ctrl.layout else {}
    return int(fields.get("atomic_type", core.registers.get("atomic_type", 0)))


def _atomic_setters(core: Core) -> list[Instruction]:
    """The latest that chose an operation and the latest that chose a type, since atomics were last off."""
    off = core.setters["set_atomic_none"].number if "set_atomic_none" in core.setters else 0
    since = sorted((each for each in core.setters.values() if each.number > off), key=lambda each: each.number)
    chosen = {
        each.plan.name in ("set_atomic_add", "set_atomic_max", "set_atomic_min"): each
        for each in since
        if each.plan.name.startswith("set_atomic_")
    }
    return [chosen[key] for key in (True, False) if key in chosen] or [core.setters["set_ctrl"]]
