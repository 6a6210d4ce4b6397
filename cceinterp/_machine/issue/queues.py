"""Runs the instructions in the queues of a core's pipes, in the order that the schedule prefers."""

from __future__ import annotations

from types import FrameType

from greenlet import getcurrent

from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.issue.policies import Eager
from cceinterp._machine.state import Core, Instruction, Launch
from cceinterp._spec.pipes import S


def pause() -> None:
    """Lets the other cores run, from inside a scalar unit."""
    getcurrent().parent.switch()  # type: ignore[union-attr]


class Queues:
    def __init__(self, launch: Launch, policy: Eager) -> None:
        self._launch, self._policy = launch, policy

    def submit(self, instruction: Instruction, frame: FrameType) -> None:
        """Queues an instruction. One for the scalar pipe has executed by the time that this returns."""
        core, launch = instruction.core, self._launch
        for hook in launch.hooks.issuing:
            hook(instruction, frame)
        for fault in instruction.plan.warnings:
            launch.fault(fault, instruction)
        instruction.pipe.queue.append(instruction)
        core.queued += 1
        scalar_queue = core.pipes[S].queue
        self.drain(core, None if scalar_queue else self._policy.allowance(core))
        if scalar_queue or core.paused is not None:
            pause()
        elif core.queued > launch.options.max_queued:
            self._overflow(instruction)

    def _overflow(self, instruction: Instruction) -> None:
        core = instruction.core
        self.drain(core)
        if core.queued > self._launch.options.max_queued:
            head = max(core.pipes, key=lambda pipe: len(pipe.queue)).queue[0]
            message = f"{core.queued - 1:,} instructions are queued, which is the limit; {head.pipe.name} is blocked"
            hint = "issue what that pipe waits for earlier, or raise the limit with ci.options(max_queued=...)"
            label = f"waits for {head.plan.action.awaited(head).what}"
            diagnostic = Fault("limit", message, hint).at(instruction.site(), head.site(label))
            self._launch.findings.add("limit", "error", (instruction.stack,), lambda: diagnostic, fatal=True)

    def drain(self, core: Core, allowance: int | None = None) -> bool:
        """Executes queued instructions, stopping early if that frees a scalar unit that a lazy schedule held."""
        ran = 0
        while core.queued and ran != allowance:
            for pipe in self._policy.preference([pipe for pipe in core.pipes if pipe.queue]):
                instruction = pipe.queue[0]
                if instruction.plan.action.execute(instruction):
                    break
            else:
                break
            pipe.queue.popleft()
            core.queued -= 1
            for hook in core.hooks.executed:
                hook(instruction)
            ran += 1
            if pipe.index == S and self._policy.starts_all_blocks:
                break
        return ran > 0
