"""Schedules: which of the legal orders the pipes and cores run in."""

from __future__ import annotations

import random
from collections.abc import Callable

from cceinterp._machine.state import Core, Pipe

_BACKLOG = 4096  # a schedule that puts work off catches up beyond this many queued instructions


class Eager:
    """Program order, as far as the waits allow."""

    starts_all_blocks = False  # otherwise a block starts only when no earlier one can move

    def preference(self, pipes: list[Pipe]) -> list[Pipe]:
        """Pipes with queued work, in the order in which to try them."""
        return sorted(pipes, key=lambda pipe: pipe.queue[0].number)

    def allowance(self, core: Core) -> int | None:
        """How many instructions may run after an issue that does not block; None for all that can."""
        return None

    def order(self, cores: list[Core]) -> list[Core]:
        return cores


class Lazy(Eager):
    """Nothing runs until the scalar unit needs it, and then the latest instruction and the last block go first."""

    starts_all_blocks = True

    def preference(self, pipes: list[Pipe]) -> list[Pipe]:
        return sorted(pipes, key=lambda pipe: -pipe.queue[0].number)

    def allowance(self, core: Core) -> int | None:
        return None if core.queued % _BACKLOG == 0 else 0

    def order(self, cores: list[Core]) -> list[Core]:
        return cores[::-1]


class Random(Eager):
    starts_all_blocks = True

    def __init__(self, seed: int) -> None:
        self._random: Callable[[], float] = random.Random(seed).random

    def preference(self, pipes: list[Pipe]) -> list[Pipe]:
        return sorted(pipes, key=lambda _: self._random())

    def allowance(self, core: Core) -> int | None:
        return None if core.queued % _BACKLOG == 0 else int(self._random() ** 8 * 8)

    def order(self, cores: list[Core]) -> list[Core]:
        return sorted(cores, key=lambda _: self._random())


def policy_named(name: str) -> Eager:
    kind, _, seed = name.partition(":")
    return Random(int(seed)) if seed else {"eager": Eager, "lazy": Lazy}[kind]()
