"""When no core can move: which of the paused ones go on."""

from __future__ import annotations

from collections import Counter
from math import inf

from cceinterp._checks.conflict import Conflict
from cceinterp._checks.races.polling.delivery import Deliveries, rank
from cceinterp._checks.races.polling.explanation import endless_wait
from cceinterp._checks.races.polling.readings import Reading, Trial, Waiter
from cceinterp._checks.races.report import Explain, report_races
from cceinterp._machine.state import Launch

LONG_PATIENCE = 1024  # looks that make a wait, if they come from the data cache or amid other work in GM
_SHORT_ROUND = 4  # instructions; a loop with more in each round gets fewer rounds, so that a deadlock shows as soon
_LEAST_CACHED = 4096  # rereads from the data cache are allowed this much of max_polls, however low that is


def resume(launch: Launch, paused: list[Waiter], explain: Explain) -> None:
    """Lets those go on for which there is news, or else those that may yet end their own loops."""
    paused.sort(key=lambda waiter: rank(waiter.core))
    deliveries, loops = Deliveries(), {waiter: waiter.in_its_loop() for waiter in paused}
    # Counters go last, so that every arrival that does not depend on them is there to be weighed.
    flags = [w for w in paused if not any(write.atomic for reading in loops[w] for write in reading.hidden)]
    woken = [waiter for waiter in flags if _has_news(waiter, loops[waiter], deliveries)]
    woken = woken or [w for w in paused if w not in flags and _has_news(w, loops[w], deliveries)]
    woken = woken or [waiter for waiter in paused if _held_back_by_a_cache(launch, loops[waiter], explain)]
    for waiter in woken:
        trigger = waiter.trigger
        waiter.trial = Trial(trigger, loops[waiter], trigger.site, trigger.last - trigger.previous)
    for waiter in woken or _with_patience_left(paused, launch.options.max_polls):
        waiter.core.paused = None
        for reading in loops[waiter]:
            reading.looks = reading.idle = 0


def _with_patience_left(paused: list[Waiter], limit: int) -> list[Waiter]:
    """The call sites share the limit. At each, one core gets that share, and the others together a quarter of it."""
    patient, sharing, served = [], Counter(waiter.trigger.site for waiter in paused), set()
    for waiter in paused:
        trigger = waiter.trigger
        allowed = limit * _SHORT_ROUND // max(trigger.last - trigger.previous, _SHORT_ROUND) // len(sharing)
        allowed //= 4 * sharing[trigger.site] if trigger.site in served else 1
        allowed = max(allowed, _LEAST_CACHED) if trigger.cached else allowed
        served.add(trigger.site)
        if waiter.fruitless < allowed:
            waiter.grace = min(LONG_PATIENCE, allowed - waiter.fruitless)
            patient.append(waiter)
        else:
            waiter.core.paused = trigger.record.instruction, endless_wait(trigger)
    return patient


def _has_news(waiter: Waiter, readings: list[Reading], deliveries: Deliveries) -> bool:
    # A read from the data cache sees nothing new, however long it goes on.
    fresh = [reading for reading in readings if reading.cached < reading.looks - 1]
    if any(reading.shown != reading.seen for reading in readings):
        return True
    return deliveries.give(waiter.core, fresh)


def _held_back_by_a_cache(launch: Launch, readings: list[Reading], explain: Explain) -> bool:
    """Reports a wait that only a missing dcci keeps going, and lets it see the write."""
    for reading in readings:
        if writes := [write for write in reading.hidden if write.old != write.new]:
            cache = "unflushed" if writes[0].side.record.done == inf else "stale"
            conflict = Conflict(reading.side, writes[0].side, reading.access, cache)
            if launch.options.checks:
                report_races(launch, [conflict], explain)
            reading.give(writes[:1])
            reading.needed = reading.given.copy()
            return True
    return False
