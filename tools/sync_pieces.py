"""The pieces of synchronisation in a recorded program, each of which makes a mutant when it is deleted."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from pathlib import Path
from types import CodeType
from typing import Any, TypeVar

from ordering_oracle import Op, Oracle
from ordering_trace import Trace

from cceinterp._diagnostics.sources import is_ours

# Smaller runs that still go round every loop.
ARGUMENTS = {"tensor_matmul.py": ["--shape", "272", "136", "320"]}
SINGLES = {"set": "flag", "wait": "flag", "barrier": "barrier", "signal": "cross-core call", "await": "cross-core call"}
PAIRS = {"set": "flag pair", "signal": "cross-core pair", "lock": "lock pair"}
KINDS = [*dict.fromkeys([*SINGLES.values(), *PAIRS.values(), "queue hand-over"])]

Place = TypeVar("Place", bound=Hashable)


def pieces(trace: Trace, places: Mapping[Op, Place]) -> Iterator[tuple[str, frozenset[Place]]]:
    yield from dict.fromkeys((SINGLES[op.what], frozenset([places[op]])) for op in places if op.what in SINGLES)
    # A pair takes along what else its ends are matched with, such as the set before a loop and the wait after it.
    groups: dict[tuple[Place, Any], tuple[str, frozenset[tuple[Place, Any]]]] = {}
    for program in trace.launches:
        for pair in Oracle(program).pairs:
            ends = [(places[op], op.key) for op in pair]
            members = frozenset(ends).union(*(groups[end][1] for end in ends if end in groups))
            files = (item.co_filename for item in trace.calls[pair[0]][0] if isinstance(item, CodeType))
            queued = any(Path(file).name == "_queues.py" and is_ours(file) for file in files)
            groups.update(dict.fromkeys(members, ("queue hand-over" if queued else PAIRS[pair[0].what], members)))
    yield from dict.fromkeys((kind, frozenset(place for place, _ in members)) for kind, members in groups.values())
