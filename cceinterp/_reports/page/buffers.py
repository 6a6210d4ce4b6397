"""The map of the on-chip buffers: the bytes that each source line writes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._diagnostics.sources import Stack, display_path, identity, resolve, source_line
from cceinterp._machine.state import Instruction
from cceinterp._spec.model import Buffer
from cceinterp._timing.model.usage import merged

Spans = list[tuple[int, int]]
_ROWS_SHOWN = 40
_SPANS_KEPT = 4096  # of one call, before neighbours are joined


class Row(NamedTuple):
    place: str
    source: str
    spans: Spans


class BufferMap(NamedTuple):
    label: str
    size: int
    used: int
    top: int  # the end of the highest bytes that are written or raced on
    rows: list[Row]
    more: int  # lines that are left out
    raced: Spans


class Writes:
    """Of one launch, over all its cores."""

    def __init__(self) -> None:
        self._calls: dict[tuple[str, object], tuple[Buffer, Stack, set[tuple[int, int]]]] = {}

    def note(self, instruction: Instruction) -> None:
        for access in instruction.accesses:
            if access.kind != "read" and (buffer := access.region.place.buffer) and not buffer.state:
                key = buffer.name, identity(instruction.stack)
                spans = self._calls.setdefault(key, (buffer, instruction.stack, set()))[2]
                spans.add((access.start, access.end))
                if len(spans) % _SPANS_KEPT == 0:
                    self._calls[key] = buffer, instruction.stack, set(merged(list(spans)))

    def maps(self, diagnostics: Sequence[Diagnostic]) -> Iterator[BufferMap]:
        buffers: defaultdict[Buffer, defaultdict[tuple[str, int], Spans]] = defaultdict(lambda: defaultdict(list))
        for buffer, stack, spans in self._calls.values():
            place = resolve(stack)[0]
            buffers[buffer][place.file, place.line] += spans
        for buffer, lines in buffers.items():
            races = (each.details for each in diagnostics if each.code == "race")
            raced = merged([(race["start"], race["end"]) for race in races if race.get("space") == buffer.name])
            rows = [
                Row(f"{display_path(file)}:{line}", source_line(file, line).strip(), merged(spans))
                for (file, line), spans in lines.items()
            ]
            written = merged([span for row in rows for span in row.spans])
            used, top = sum(end - start for start, end in written), max(end for _, end in written + raced)
            yield BufferMap(buffer.label, buffer.bytes, used, top, rows[:_ROWS_SHOWN], len(rows[_ROWS_SHOWN:]), raced)
