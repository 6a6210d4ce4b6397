"""What semantics know of a call besides its operands."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from cceinterp._diagnostics.finding import Fault
from cceinterp._memory.dtypes import DType, uint8
from cceinterp._memory.region import Place
from cceinterp._spec.model import Target


class Op:
    __slots__ = ("_registers", "captured", "kind", "name", "target", "warnings")

    def __init__(self, target: Target, kind: str, name: str, registers: Mapping[str, Any]) -> None:
        self.target, self.kind, self.name = target, kind, name
        self._registers = registers
        self.captured: dict[str, Any] = {}
        self.warnings: list[Fault] = []

    def register_or_none(self, name: str) -> Any:
        value = self.captured[name] = self._registers[name]
        return value

    def register(self, name: str) -> Any:
        """A special register as it is at issue; `unset-register` if it has no value."""
        value = self.captured[name] = self._registers[name]
        if value is None:
            setter = self.target.registers[name].setter
            message = f"{self.name} depends on the {name} register, which this kernel has not set"
            raise Fault("unset-register", message, f"call {setter}(...) before it; see `cceinterp isa {setter}`")
        return value

    def fields(self, name: str) -> dict[str, int]:
        """A special register, decoded by its layout."""
        layout = self.target.registers[name].layout
        assert layout is not None
        return layout.decode(self.register(name))

    def place(self, space: str, address: int = 0, name: str = "", dtype: DType = uint8) -> Place:
        """An on-chip place that no pointer operand names: a `[state]` register, or an address from an integer."""
        buffer = self.target.buffers[space]
        return Place(name or buffer.label, dtype, buffer, address)

    def warn(self, code: str, message: str, hint: str) -> None:
        self.warnings.append(Fault(code, message, hint, severity="warning"))
