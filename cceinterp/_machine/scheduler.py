"""Runs the blocks of a launch. Each scalar unit is a greenlet, left only when it blocks or polls."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from types import FrameType

from greenlet import GreenletExit, getcurrent, greenlet

from cceinterp._checks.races.clocks import join
from cceinterp._diagnostics.collector import Stop
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine import endings
from cceinterp._machine.core import Core
from cceinterp._machine.current import CURRENT
from cceinterp._machine.instruction import Instruction
from cceinterp._machine.launch import Launch
from cceinterp._machine.policies import policy_named
from cceinterp._machine.scalar_unit import Issuer
from cceinterp._memory.buffers import Bank
from cceinterp._spec.pipes import S

_MIX = (("cube", 0), ("vector", 0), ("vector", 1))


class Scheduler:
    def __init__(self, launch: Launch, function: Callable[..., object], args: tuple[object, ...]) -> None:
        self._launch, self._function, self._args = launch, function, args
        self._policy = policy_named(launch.options.schedule)
        # No greenlet may be referred to once the launch has ended. When a thread exits, greenlet drops a reference to
        # its main greenlet that it cannot find, and it cannot find one in garbage that is being collected: a crash.
        self._greenlets: dict[Core, greenlet] = {}
        self._next_block = 0
        self._slots: set[int] = set()
        self._spare: dict[str, list[Bank]] = {"cube": [], "vector": [], "coupled": []}

    def run(self) -> None:
        launch = self._launch
        idle_polls = 0
        try:
            while launch.resident or self._next_block < launch.blocks:
                while self._policy.starts_all_blocks and self._admit():
                    pass
                moved = [self._advance(core) for core in self._policy.order(launch.resident.copy())]
                if any(moved) or self._admit():
                    idle_polls = 0
                    continue
                pollers = sum(core.polling for core in launch.resident)
                idle_polls += pollers
                if not pollers or idle_polls > launch.options.max_polls:
                    endings.deadlock(launch, launch.blocks - self._next_block)
            for check in launch.at_end:
                check()
            launch.completed = True
        finally:
            launch.stop()
            while self._greenlets:
                with suppress(Stop, Exception):
                    self._greenlets.popitem()[1].throw()
            launch.checker.close()

    def _admit(self) -> bool:
        launch = self._launch
        if self._next_block == launch.blocks or len(self._slots) == launch.capacity:
            return False
        slot = self._next_block % launch.capacity
        if slot in self._slots:
            slot = next(free for free in range(launch.capacity) if free not in self._slots)
        kinds = _MIX if launch.kind == "mix" else ((launch.kind, 0),)
        cores = tuple(Core(launch, kind, self._next_block, sub, slot, self._bank(kind)) for kind, sub in kinds)
        self._slots.add(slot)
        self._next_block += 1
        for core in cores:
            core.peers = cores
            launch.resident.append(core)
            self._greenlets[core] = thread = greenlet(self._scalar_unit)
            thread.gr_context = copy_context()
            for watcher in launch.watchers:
                watcher.core_started(core)
        return True

    def _bank(self, kind: str) -> Bank:
        if not self._spare[kind]:
            return Bank()
        bank = self._spare[kind].pop()
        bank.clear()
        return bank

    def _scalar_unit(self, core: Core) -> None:
        issuer = Issuer(core, self)
        issuer.root = sys._getframe()
        CURRENT.set(issuer)
        try:
            self._function(*self._args)
            while core.at_exit:
                core.at_exit.pop()()
        except (Stop, GreenletExit):
            raise
        except Exception as error:
            if not self._launch.stopped:
                for watcher in self._launch.watchers:
                    watcher.raised(core, error)
            raise
        core.returned, core.polling = True, False

    def _advance(self, core: Core) -> bool:
        """Runs a core as far as it can go, and says whether that could matter to any core."""
        if core.done:
            return False
        moved = self._drain(core)
        if not core.returned and not core.pipes[S].queue:
            was_polling, changes = core.polling, self._launch.checker.changes
            core.polling = False
            self._greenlets[core].switch(core)
            moved = not (was_polling and core.polling) or self._launch.checker.changes != changes
            self._drain(core)
        if core.returned and not core.queued:
            self._finish(core)
            return True
        return moved

    def _finish(self, core: Core) -> None:
        launch = self._launch
        core.done = True
        del self._greenlets[core]
        endings.leftovers(core)
        for watcher in launch.watchers:
            watcher.core_finished(core)
        if all(peer.done for peer in core.peers):
            self._slots.remove(core.slot)
            for peer in core.peers:
                launch.resident.remove(peer)
                self._spare[peer.kind].append(peer.bank)
                if not launch.steppers:
                    peer.shed()

    def submit(self, instruction: Instruction, frame: FrameType) -> None:
        """Queues an instruction. One for the scalar pipe has executed by the time that this returns."""
        core, launch = instruction.core, self._launch
        for watcher in launch.steppers:
            watcher.issuing(instruction, frame)
        for fault in instruction.plan.warnings:
            launch.fault(fault, instruction)
        instruction.pipe.queue.append(instruction)
        core.queued += 1
        scalar_queue = core.pipes[S].queue
        self._drain(core, None if scalar_queue else self._policy.allowance(core))
        if scalar_queue:
            self.pause()
        elif core.queued > launch.options.max_queued:
            self._overflow(instruction)
        if core.polling:
            self.pause()

    def pause(self) -> None:
        """Lets the other cores run, from inside a scalar unit."""
        getcurrent().parent.switch()  # type: ignore[union-attr]

    def _overflow(self, instruction: Instruction) -> None:
        core = instruction.core
        self._drain(core)
        if core.queued > self._launch.options.max_queued:
            head = max(core.pipes, key=lambda pipe: len(pipe.queue)).queue[0]
            message = f"{core.queued - 1:,} instructions are queued, which is the limit; {head.pipe.name} is blocked"
            hint = "issue what that pipe waits for earlier, or raise the limit with ci.options(max_queued=...)"
            label = f"waits for {head.plan.action.awaited(head).what}"
            diagnostic = Fault("limit", message, hint).at(instruction.site(), head.site(label))
            self._launch.findings.add("limit", "error", (instruction.stack,), lambda: diagnostic, fatal=True)

    def _drain(self, core: Core, allowance: int | None = None) -> bool:
        """Executes queued instructions, stopping early if that frees a scalar unit that a lazy schedule held."""
        ran = 0
        while core.queued and ran != allowance:
            for pipe in self._policy.preference([pipe for pipe in core.pipes if pipe.queue]):
                if self._execute(pipe.queue[0]):
                    break
            else:
                break
            ran += 1
            if pipe.index == S and self._policy.starts_all_blocks:
                break
        return ran > 0

    def _execute(self, instruction: Instruction) -> bool:
        pipe = instruction.pipe
        if instruction.clock is not pipe.issue_clock:
            pipe.issue_clock = instruction.clock
            pipe.clock = join(pipe.clock, instruction.clock)
        if not instruction.plan.action.execute(instruction):
            return False
        pipe.queue.popleft()
        pipe.core.queued -= 1
        for watcher in self._launch.steppers:
            watcher.executed(instruction)
        return True
