"""Runs the blocks of a launch. Each scalar unit is a greenlet, left only when it blocks or is paused."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context

from greenlet import GreenletExit, greenlet

from cceinterp._diagnostics.collector import Stop
from cceinterp._machine import endings
from cceinterp._machine.issue.policies import policy_named
from cceinterp._machine.issue.queues import Queues
from cceinterp._machine.issue.scalar_unit import Issuer
from cceinterp._machine.state import Core, Launch
from cceinterp._memory.buffers import Bank
from cceinterp._memory.current import CURRENT
from cceinterp._spec.pipes import S


class Scheduler:
    def __init__(self, launch: Launch, function: Callable[..., object], args: tuple[object, ...]) -> None:
        self._launch, self._function, self._args = launch, function, args
        self._policy = policy_named(launch.options.schedule)
        self._queues = Queues(launch, self._policy)
        # No greenlet may be referred to once the launch has ended. When a thread exits, greenlet drops a reference to
        # its main greenlet that it cannot find, and it cannot find one in garbage that is being collected: a crash.
        self._greenlets: dict[Core, greenlet] = {}
        self._slots: set[int] = set()
        self._spare: dict[str, list[Bank]] = {"cube": [], "vector": [], "coupled": []}
        self._ended: list[Core] = []

    def run(self) -> None:
        launch = self._launch
        try:
            while launch.resident or launch.unstarted:
                while self._policy.starts_all_blocks and self._admit():
                    pass
                moved = [self._advance(core) for core in self._policy.order(launch.resident.copy())]
                if not (any(moved) or self._admit() or self._resumed()):
                    endings.deadlock(launch)
            for check in launch.at_end:
                check()
            launch.completed = True
        finally:
            launch.stop()
            while self._greenlets:
                with suppress(Stop, Exception):
                    self._greenlets.popitem()[1].throw()

    def dismantle(self) -> None:
        """Unties what refers to itself, so that the launch and the host's arrays go at once, with no collection."""
        launch = self._launch
        for core in (*self._ended, *launch.resident):
            _shed(core)
            core.sync.clear()
            core.pipes = core.peers = ()
        for parts in (launch.resident, launch.sync, launch.at_end, launch.watchers, vars(launch.hooks)):
            parts.clear()
        launch.findings.listeners, launch.findings.before_stop, launch.again = (), None, None

    def _resumed(self) -> bool:
        paused = [core for core in self._launch.resident if core.paused is not None]
        for hook in self._launch.hooks.stalled:
            hook(self._launch)
        waiting = (core for core in self._launch.resident if core.queued)
        return any(core.paused is None for core in paused) or any(map(self._queues.drain, waiting))

    def _admit(self) -> bool:
        launch = self._launch
        if not launch.unstarted or len(self._slots) == launch.capacity:
            return False
        block = launch.chosen[-launch.unstarted]
        slot = block % launch.capacity
        if slot in self._slots:
            slot = next(free for free in range(launch.capacity) if free not in self._slots)
        kinds = enumerate(launch.block_cores)
        cores = tuple(Core(launch, kind, block, max(n - 1, 0), slot, self._bank(kind)) for n, kind in kinds)
        self._slots.add(slot)
        launch.unstarted -= 1
        for core in cores:
            core.peers = cores
            launch.resident.append(core)
            self._greenlets[core] = thread = greenlet(self._scalar_unit)
            thread.gr_context = copy_context()
            for hook in launch.hooks.core_started:
                hook(core)
        return True

    def _bank(self, kind: str) -> Bank:
        if not self._spare[kind]:
            return Bank()
        bank = self._spare[kind].pop()
        bank.clear()
        return bank

    def _scalar_unit(self, core: Core) -> None:
        issuer = Issuer(core, self._queues)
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
                for hook in core.hooks.raised:
                    hook(core, error)
            raise
        finally:
            issuer.root = None  # this frame holds the issuer
        core.returned = True

    def _advance(self, core: Core) -> bool:
        """Runs a core as far as it can go, and says whether it moved."""
        if core.done:
            return False
        moved = core.queued > 0 and self._queues.drain(core)
        if not core.returned and core.paused is None and not core.pipes[S].queue:
            self._greenlets[core].switch(core)
            self._queues.drain(core)
            moved = True
        if core.returned and not core.queued:
            self._finish(core)
            return True
        return moved

    def _finish(self, core: Core) -> None:
        launch = self._launch
        core.done = True
        del self._greenlets[core]
        endings.leftovers(core)
        for hook in launch.hooks.core_finished:
            hook(core)
        if all(peer.done for peer in core.peers):
            self._slots.remove(core.slot)
            for peer in core.peers:
                launch.resident.remove(peer)
                self._spare[peer.kind].append(peer.bank)
                if not any(watcher.interactive for watcher in launch.watchers):  # the debugger looks back at them
                    _shed(peer)
                    self._ended.append(peer)


def _shed(core: Core) -> None:
    """Drops what an ended block no longer needs. The access history keeps its cores for the rest of the launch."""
    for parts in (core.flags, core.registers, core.setters, core.front_end, core.at_exit, core.pipes[0].queue):
        parts.clear()
    core.last = core.paused = None
    for pipe in core.pipes:
        pipe.queue, pipe.barrier, pipe.armed = core.pipes[0].queue, None, ()
