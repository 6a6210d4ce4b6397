"""Lets a program that would hang run to its end, so that all of it can be recorded."""

from __future__ import annotations

from dataclasses import replace
from types import FrameType

from cceinterp._machine.state import Action, Awaited, Instruction, Launch
from cceinterp._machine.watcher import Watcher
from cceinterp._semantics.sync.cross_core import WaitForSignal
from cceinterp._semantics.sync.flags import Wait


class _Interruptible(Action):
    """A wait for another core. Its core counts as paused, since that is how a watcher may end a stall."""

    def __init__(self, wait: Action, blocked: dict[Instruction, _Interruptible]) -> None:
        self._wait, self._blocked = wait, blocked
        self.given_up = False

    def execute(self, instruction: Instruction) -> bool:
        if done := self.given_up or self._wait.execute(instruction):
            if self._blocked.pop(instruction, None):
                instruction.core.paused = None
        else:
            self._blocked[instruction] = self
            instruction.core.paused = instruction, Awaited("a signal")
        return done

    def awaited(self, instruction: Instruction) -> Awaited:
        return self._wait.awaited(instruction)


class Impatience(Watcher):
    """A wait for a flag that is not set is skipped, and one for a signal ends when no core can move.

    Under the eager schedule, each core then runs in program order, which gives the values that its author meant.
    """

    turn = 1  # others see each instruction as it was issued

    def __init__(self) -> None:
        self._blocked: dict[Instruction, _Interruptible] = {}

    def issuing(self, instruction: Instruction, frame: FrameType) -> None:
        action = instruction.plan.action
        if isinstance(action, WaitForSignal):
            instruction.plan = replace(instruction.plan, action=_Interruptible(action, self._blocked))
        elif isinstance(action, Wait) and (flag := instruction.core.flags[action.key]).balance < 0:
            flag.balance += 1
            instruction.plan = replace(instruction.plan, action=Action())

    def stalled(self, launch: Launch) -> None:
        if waits := [wait for wait in self._blocked if wait.core.launch is launch and wait.core.paused]:
            wait = min(waits, key=lambda wait: wait.number)
            self._blocked[wait].given_up, wait.core.paused = True, None
