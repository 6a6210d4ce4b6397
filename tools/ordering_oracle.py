"""A brute-force judge of ordering, which shares no code and no method with the checker.

Every instruction has an issue, a start and a finish node. Each rule of docs/machine.md adds edges, and two accesses
to a common byte race unless the transitive closure leads from the finish of one to the start of the other.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement, product
from typing import Any, NamedTuple

import numpy as np

LINE = 64  # bytes of a line of the scalar unit's data cache
COUNTER = 15  # the most that a cross-core counter holds
NEVER = 0  # the node that nothing reaches


class Core(NamedTuple):
    block: int
    kind: str
    subblock: int = 0


class Touch(NamedTuple):
    """A set of bytes: bit i of `bits` stands for byte `first + i`."""

    memory: tuple[Hashable, ...]  # its space, such as "gm", then whatever tells it from others of that space
    kind: str  # "read", "write" or "atomic"
    first: int
    bits: int

    @classmethod
    def of(cls, memory: tuple[Hashable, ...], kind: str, addresses: Any) -> Touch:
        addresses = np.asarray(addresses)
        first = int(addresses.min())
        present = np.zeros(int(addresses.max()) - first + 1, bool)
        present[addresses - first] = True
        return cls(memory, kind, first, int.from_bytes(np.packbits(present, bitorder="little").tobytes(), "little"))

    def meets(self, other: Touch) -> bool:
        low, high = (self, other) if self.first <= other.first else (other, self)
        return bool(low.bits >> high.first - low.first & high.bits)

    @property
    def line(self) -> tuple[Hashable, int]:
        return self.memory, self.first // LINE


@dataclass(eq=False)
class Op:
    """One instruction. What `key` holds depends on `what`:

    "work": nothing.  "set", "wait": (source pipe, waiting pipe, id).  "barrier": nothing; its pipe may be "ALL".
    "signal": (mode, id) and "await": (id,), or for one core of the block ("intra", id) in both.
    "lock", "unlock": (id, mode).  "dcci": a Touch's `line`, or nothing for the whole cache.
    """

    what: str
    pipe: str
    key: tuple[Any, ...] = ()
    touches: Sequence[Touch] = ()
    large: bool = False  # a mad of at least 10 fractals
    unit_flag: int = 0
    in_order: bool = False  # it starts once the earlier work of its pipe has finished, as on the 950's PIPE_V


Program = Mapping[Core, Sequence[Op]]


class Oracle:
    """Judges one launch. `waves` says that it has more blocks than the chip has cores."""

    def __init__(self, program: Program, waves: bool = False) -> None:
        self._program = program
        self._core = {op: core for core, ops in program.items() for op in ops}
        self._sources: list[list[int]] = [[NEVER]]
        self._issue, self._start, self._finish = ({op: self._node() for op in self._core} for _ in range(3))
        self.misuse: set[str] = set()  # the codes of the findings other than races and deadlocks
        self.pairs: list[tuple[Op, Op]] = []  # each set, signal or lock, with a wait or unlock that goes with it
        self._overflows: list[tuple[Op | None, Op]] = []  # a wait that has to precede a signal
        for ops in program.values():
            self._pipes(ops)
            self._flags(ops)
            self._mutexes(ops)
            self._unit_flags(ops)
        self._counters(waves)
        if {op for op in self._core if op.what == "signal"} - {giver for giver, _ in self.pairs}:
            self.misuse.add("unconsumed-flag")
        self._known = self._closure()
        self.stuck = [op for op in self._core if self._finish[op] not in self._known]
        if any(not wait or not self._precedes(wait, self._finish[signal]) for wait, signal in self._overflows):
            self.misuse.add("double-set")

    def codes(self) -> set[str]:
        """The kinds of finding that the launch deserves. Races are judged only if it can finish."""
        if self.stuck:
            return self.misuse - {"unconsumed-flag"} | {"deadlock"}
        return self.misuse | ({"race"} if any(self.races()) else set())

    def _node(self, *sources: int) -> int:
        self._sources.append(list(sources))
        return len(self._sources) - 1

    def _edge(self, source: int, target: int) -> None:
        self._sources[target].append(source)

    def _release(self, wait: Op, by: Op | None) -> None:
        self._edge(self._finish[by] if by else NEVER, self._finish[wait])

    def _pipes(self, ops: Sequence[Op]) -> None:
        issued = self._node()
        started: dict[str, int] = defaultdict(self._node)  # what the next instruction of each pipe starts after
        drained: dict[str, int] = defaultdict(self._node)  # all of its work so far has finished
        for op in ops:
            issue, start, finish = self._issue[op], self._start[op], self._finish[op]
            self._edge(issued, issue)
            self._edge(issue, start)
            self._edge(started[op.pipe], start)
            self._edge(start, finish)
            if op.in_order:
                self._edge(drained[op.pipe], start)
            if op.what in ("set", "signal", "unlock", "barrier") or op.unit_flag == 3:
                for pipe in list(drained) if op.pipe == "ALL" else [op.pipe]:
                    self._edge(drained[pipe], finish)
            waits = op.what in ("wait", "await", "lock")
            barrier = op.what == "barrier" or (op.what == "signal" and op.key[0] != "intra" and op.pipe != "S")
            issued = finish if op.pipe == "ALL" or (waits and op.pipe == "S") else issue
            started[op.pipe] = finish if waits or barrier else start
            drained[op.pipe] = self._node(drained[op.pipe], finish)

    def _flags(self, ops: Sequence[Op]) -> None:
        sets, waits = defaultdict[Any, list[Op]](list), defaultdict[Any, list[Op]](list)
        for op in ops:
            if op.what == "set" and len(sets[op.key]) > len(waits[op.key]):
                self.misuse.add("double-set")
            if op.what in ("set", "wait"):
                (sets if op.what == "set" else waits)[op.key].append(op)
        for key in {*sets, *waits}:
            self._match([[op] for op in sets[key]], waits[key])

    def _match(self, counts: Sequence[Sequence[Op]], waits: Sequence[Op]) -> None:
        """The n-th wait takes the n-th count, which all of some instructions give together."""
        if len(counts) > len(waits):
            self.misuse.add("unconsumed-flag")
        for wait, givers in zip(waits, counts, strict=False):
            for giver in givers:
                self._release(wait, giver)
                self.pairs.append((giver, wait))
        for wait in waits[len(counts) :]:
            self._release(wait, None)

    def _mutexes(self, ops: Sequence[Op]) -> None:
        held: dict[int, Op] = {}
        released = defaultdict[int, dict[str, Op]](dict)  # the latest of each pipe, which fires after its others
        for op in ops:
            if op.what == "lock":
                if op.key[0] in held:
                    self.misuse.add("mutex")
                held[op.key[0]] = op
                for unlock in released[op.key[0]].values():
                    if unlock.pipe != op.pipe and not op.key[1]:
                        self._release(op, unlock)
            elif op.what == "unlock":
                lock = held.pop(op.key[0], None)
                if lock and (lock.pipe, lock.key) == (op.pipe, op.key):
                    self.pairs.append((lock, op))
                else:
                    self.misuse.add("mutex")
                released[op.key[0]][op.pipe] = op
        if held:
            self.misuse.add("mutex")

    def _unit_flags(self, ops: Sequence[Op]) -> None:
        flagged = [(op, bit) for op in ops if op.unit_flag >= 2 for bit in _unit_bits(op)]
        flips = defaultdict[tuple[str, int], list[Op]](list)
        for op, bit in flagged:
            if op.unit_flag == 3:
                flips[op.pipe, bit].append(op)
        done = defaultdict[tuple[str, int], int](int)
        for op, bit in flagged:
            needed = done[op.pipe, bit] + (op.pipe == "FIX")  # flips by the other pipe
            others = flips["M" if op.pipe == "FIX" else "FIX", bit]
            if needed:
                self._edge(self._finish[others[needed - 1]] if needed <= len(others) else NEVER, self._start[op])
            done[op.pipe, bit] += op.unit_flag == 3

    def _counters(self, waves: bool) -> None:
        sent = defaultdict[tuple[Core, Any], list[Op]](list)
        for op, core in self._core.items():
            if op.what == "signal":
                sent[core, op.key].append(op)
        counters = {key[1:] for _, key in sent if key[0] != "intra"}
        counters |= {("intra", key[1] % 16 + side) for _, key in sent if key[0] == "intra" for side in (0, 16)}
        for core, ops in self._program.items():
            waits = defaultdict[Any, list[Op]](list)
            for op in ops:
                if op.what == "await":
                    waits[op.key].append(op)
            for key in {*waits, *counters}:
                ways = [[sent.get(sender, []) for sender in way] for way in self._senders(core, key, waves)]
                used = [counts for way in ways if (counts := list(zip(*way, strict=False)))]
                if len(used) > 1:
                    raise NotImplementedError("signals of several modes reach one counter")
                counts = used[0] if used else []
                self._match(counts, waits[key])
                for n, givers in enumerate(counts[COUNTER:]):
                    self._overflows += [(waits[key][n] if n < len(waits[key]) else None, op) for op in givers]

    def _senders(self, core: Core, key: tuple[Any, ...], waves: bool) -> Iterator[list[tuple[Core, Any]]]:
        """For each mode, the signals that together give one count to a core's counter."""
        block = [other for other in self._program if other.block == core.block]
        across = [other for other in block if other.kind != core.kind]
        if key[0] == "intra":
            if core.kind == "cube":
                yield [(other, ("intra", key[1] % 16)) for other in across if other.subblock == key[1] // 16]
            elif key[1] < 16:
                yield [(other, ("intra", key[1] + 16 * core.subblock)) for other in across]
            return
        if not waves:
            yield [(other, (0, *key)) for other in self._program if other.kind == core.kind]
        if core.kind == "vector":
            pair = block if across else [other for other in self._program if other.block // 2 == core.block // 2]
            yield [(other, (1, *key)) for other in pair if other.kind == "vector"]
        yield [(other, (2, *key)) for other in across]

    def _closure(self) -> dict[int, int]:
        """For each node that can be reached, the set of finish nodes that lead to it, one bit each."""
        self._bit = {node: n for n, node in enumerate(self._finish.values())}
        targets: list[list[int]] = [[] for _ in self._sources]
        for node, sources in enumerate(self._sources):
            for source in sources:
                targets[source].append(node)
        missing = [len(sources) for sources in self._sources]
        ready = [node for node, count in enumerate(missing) if not count]
        known: dict[int, int] = {}
        for node in ready:
            known[node] = 1 << self._bit[node] if node in self._bit else 0
            for source in self._sources[node]:
                known[node] |= known[source]
            for target in targets[node]:
                missing[target] -= 1
                if not missing[target]:
                    ready.append(target)
        return known

    def _precedes(self, op: Op, node: int) -> bool:
        return node not in self._known or bool(self._known[node] >> self._bit[self._finish[op]] & 1)

    def races(self) -> Iterator[tuple[Op, Op]]:
        """Every racing pair among the instructions that can run; a pair may come more than once."""
        first, last = self._cache_spans()
        for (a, touch_a), (b, touch_b) in self._conflicts():
            if self._core[a] == self._core[b] and a.pipe == b.pipe:
                if a.pipe == "S" or (a.large and b.large and touch_a.memory[0] == touch_b.memory[0] == "cc"):
                    continue
            whole_line = touch_a.memory[0] == "line"
            begins = {op: first.get(op, op) if whole_line or op not in last else op for op in (a, b)}
            if not any(
                (end := last.get(x, x)) and self._precedes(end, self._start[begins[y]]) for x, y in ((a, b), (b, a))
            ):
                yield a, b

    def _cache_spans(self) -> tuple[dict[Op, Op], dict[Op, Op | None]]:
        """For each scalar access to GM, the one that cached its line; for each store, the dcci that writes it back."""
        first: dict[Op, Op] = {}
        last: dict[Op, Op | None] = {}
        for ops in self._program.values():
            cached = defaultdict[Any, list[Op]](list)
            for op in ops:
                if op.what == "dcci":
                    for line in [op.key] if op.key else list(cached):
                        last.update((store, op) for store in cached.pop(line, ()) if store in last)
                elif op.pipe == "S" and op.touches and op.touches[0].memory[0] == "gm":
                    cached[op.touches[0].line].append(op)
                    first[op] = cached[op.touches[0].line][0]
                    if op.touches[0].kind == "write":
                        last[op] = None
        return first, last

    def _conflicts(self) -> Iterator[tuple[tuple[Op, Touch], tuple[Op, Touch]]]:
        by_memory = defaultdict[Any, dict[Touch, list[Op]]](dict)
        for op in self._core:
            for touch in op.touches if self._finish[op] in self._known else ():
                by_memory[touch.memory].setdefault(touch, []).append(op)
                if op.pipe == "S" and touch.memory[0] == "gm" and touch.kind == "write":  # written back whole
                    line = Touch(("line", *touch.line), "write", 0, 1)
                    by_memory[line.memory].setdefault(line, []).append(op)
        for users in by_memory.values():
            for (x, ops_x), (y, ops_y) in combinations_with_replacement(users.items(), 2):
                if (x.kind != y.kind or x.kind == "write") and x.meets(y):
                    yield from (((a, x), (b, y)) for a, b in product(ops_x, ops_y) if a is not b)


def _unit_bits(op: Op) -> set[int]:
    """The 512-byte pieces of L0C that it touches."""
    return {
        piece
        for touch in op.touches
        if touch.memory[0] == "cc"
        for piece in range(touch.first // 512, (touch.first + touch.bits.bit_length()) // 512 + 1)
        if touch.meets(Touch(touch.memory, "read", piece * 512, (1 << 512) - 1))
    }
