"""Lets a program that would hang run to its end, so that all of it can be recorded."""

from __future__ import annotations

from dataclasses import replace
from types import FrameType

from cceinterp._machine.state import Action, Awaited, Instruction, Launch
from cceinterp._machine.watcher import Watcher
from cceinterp._semantics.sync.cross_core import WaitForSignal
from cceinterp._semantics.sync.flags import Wait


class _Interruptible(Action):
    """A wait for another core."""

    def __init__(self, wait: Action) -> None:
        self._wait, self.given_up = wait, False

    def execute(self, instruction: Instruction) -> bool:
        return self.given_up or self._wait.execute(instruction)

    def awaited(self, instruction: Instruction) -> Awaited:
        return self._wait.awaited(instruction)


class WaitSkipper(Watcher):
    """A wait for a flag that is not set is skipped, and one for a signal ends when no core can move.

    Under the eager schedule, each core then runs in program order, which gives the values that its author meant.
    """

    turn = 1  # others see each instruction as it was issued

    def issuing(self, instruction: Instruction, frame: FrameType) -> None:
        action = instruction.plan.action
        if isinstance(action, WaitForSignal):
            instruction.plan = replace(instruction.plan, action=_Interruptible(action))
        elif isinstance(action, Wait) and (flag := instruction.core.flags[action.key]).balance < 0:
            flag.balance += 1
            instruction.plan = replace(instruction.plan, action=Action())

    def stalled(self, launch: Launch) -> None:
        heads = (pipe.queue[0] for core in launch.resident for pipe in core.pipes if pipe.queue)
        actions = (head.plan.action for head in sorted(heads, key=lambda head: head.number))
        if wait := next((action for action in actions if isinstance(action, _Interruptible)), None):
            wait.given_up = True
