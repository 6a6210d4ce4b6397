"""The event ids that a TPipe lends to its queues."""

from __future__ import annotations

from collections import defaultdict

from cceinterp._diagnostics.finding import Fault
from cceinterp.ascendc._calls import cce
from cceinterp.ascendc._enums import HardEvent
from cceinterp.ascendc._state import State
from cceinterp.ascendc._system import signal

_EVENT_IDS = 8


class EventIds:
    def __init__(self, core: State) -> None:
        self.core = core
        self.taken: defaultdict[HardEvent, set[int]] = defaultdict(set)

    def free_id(self, event: HardEvent) -> int:
        if len(self.taken[event]) == _EVENT_IDS:
            hint = "queues of one position share them, one for each queued or freed buffer: use fewer, or FreeAllEvent"
            raise Fault("queue", f"all {_EVENT_IDS} event ids of {event} are taken", hint)
        return min(set(range(_EVENT_IDS)) - self.taken[event])

    def take(self, event: HardEvent) -> int:
        self.taken[event].add(number := self.free_id(event))
        return number

    def announce(self, event: HardEvent) -> int:
        signal(self.core, cce.set_flag, event, number := self.take(event))
        return number

    def hand_over(self, event: HardEvent) -> None:
        """Makes one pipe wait for another, now."""
        self.wait(event, self.announce(event))

    def wait(self, event: HardEvent, number: int) -> None:
        signal(self.core, cce.wait_flag, event, number)
        self.taken[event].discard(number)
