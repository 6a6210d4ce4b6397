"""How the machine is watched. It knows the debugger, the timeline and the race checker only in these terms."""

from __future__ import annotations

from collections.abc import Sequence
from types import FrameType
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from cceinterp._diagnostics.finding import Diagnostic
    from cceinterp._machine.core import Core
    from cceinterp._machine.instruction import Awaited, Instruction
    from cceinterp._machine.launch import Launch, Report
    from cceinterp._memory.buffers import Access


class Watcher:
    """Every hook does nothing unless it is overridden. An exception from one ends the launch and propagates."""

    steps = False  # whether it wants `issuing`, `committing` and `executed`, which slow every instruction
    interactive = False  # whether it may stop the launch to use the terminal
    shows_findings = False  # whether it shows them to the user, so that warnings need no other outlet

    def launch_started(self, launch: Launch) -> None: ...

    def core_started(self, core: Core) -> None: ...

    def issuing(self, instruction: Instruction, frame: FrameType) -> None:
        """It has passed its operand checks and is about to join its queue. `frame` is the caller's, still live."""

    def committing(self, instruction: Instruction) -> None:
        """A memory instruction is about to store; its `accesses` are final, and memory is still as it was."""

    def executed(self, instruction: Instruction) -> None:
        """It has run and left its queue."""

    def found(self, diagnostic: Diagnostic) -> None:
        """A new finding, before an error unwinds the launch."""

    def raised(self, core: Core, error: BaseException) -> None:
        """The kernel's own code raised `error`."""

    def core_finished(self, core: Core) -> None: ...

    def launch_finished(self, launch: Launch, report: Report) -> None:
        """Called however the launch ended."""


class Checker(Protocol):
    """Hears of every memory access, before it takes effect."""

    changes: int  # grows with each write to GM, so that a polling core knows when to look again

    def access(self, instruction: Instruction, accesses: Sequence[Access]) -> None: ...

    def flush(self, instruction: Instruction, line: tuple[object, int] | None) -> None:
        """The data cache writes back and drops one line, given as (array, offset), or all."""

    def close(self) -> None:
        """No access will follow."""

    def poll_of(self, core: Core) -> tuple[Instruction, Awaited] | None:
        """The read that a polling core repeats, and what it waits for."""
