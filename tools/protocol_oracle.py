"""Judges a protocol of flags and counters in GM by trying every interleaving of its cores.

It has no clocks and no notion of a poll. Each step is one indivisible action, and a wait is a step that cannot be taken
until its condition holds. Two steps race if some interleaving leaves both about to run.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple


class ProtocolStep(NamedTuple):
    """`what` is "write" or "read" of a piece of data; or "set", "add", "at least" or "exactly" of a word."""

    what: str
    place: int
    value: int = 0


class Outcomes(NamedTuple):
    race: bool
    deadlock: bool
    waited_on: frozenset[int]  # the words on which some interleaving has to wait


Protocol = Sequence[Sequence[ProtocolStep]]  # by core
Words = tuple[int, ...]
_CONFLICTS = ({"write"}, {"read", "write"}, {"set"}, {"set", "add"})


def _after(step: ProtocolStep, words: Words) -> Words | None:
    """The words after a step; None while it has to wait."""
    if step.what in ("set", "add"):
        value = step.value + (words[step.place] if step.what == "add" else 0)
        return (*words[: step.place], value, *words[step.place + 1 :])
    if step.what == "at least":
        return words if words[step.place] >= step.value else None
    return None if step.what == "exactly" and words[step.place] != step.value else words


def _states(protocol: Protocol, initial: Words) -> Iterator[tuple[list[ProtocolStep], Words]]:
    """For each reachable state, the next step of every unfinished core, and the words."""
    pending = [((0,) * len(protocol), initial)]
    seen = set(pending)
    while pending:
        positions, words = pending.pop()
        heads = {
            core: steps[at] for core, (steps, at) in enumerate(zip(protocol, positions, strict=True)) if at < len(steps)
        }
        yield list(heads.values()), words
        for core, step in heads.items():
            state = (*positions[:core], positions[core] + 1, *positions[core + 1 :]), _after(step, words)
            if state[1] is not None and state not in seen:
                seen.add((state[0], state[1]))
                pending.append((state[0], state[1]))


def explore(protocol: Protocol, initial: Words) -> Outcomes:
    race = deadlock = False
    waited_on: set[int] = set()
    for heads, words in _states(protocol, initial):
        blocked = [step for step in heads if _after(step, words) is None]
        waited_on.update(step.place for step in blocked)
        deadlock |= 0 < len(blocked) == len(heads)
        race |= any(a.place == b.place and {a.what, b.what} in _CONFLICTS for a, b in combinations(heads, 2))
    return Outcomes(race, deadlock, frozenset(waited_on))
