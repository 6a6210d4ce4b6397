"""The timeline in Chrome's Trace Event Format, written as it is made."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from threading import Lock
from typing import TextIO

from cceinterp._diagnostics.finding import brief
from cceinterp._diagnostics.sources import source_line
from cceinterp._machine.report import Report
from cceinterp._machine.state import Instruction, Launch
from cceinterp._memory.pointer import Pointer
from cceinterp._spec.pipes import PIPES
from cceinterp._timing.model.costs import chip_of
from cceinterp._timing.model.prices import WORK, Price
from cceinterp._timing.model.recorder import Output, TimelineReader
from cceinterp._timing.model.steps import Line, PhysicalCore, TimedStep
from cceinterp._timing.model.timeline import Timeline

_ABOUT = {"time": "An estimate. One microsecond stands for one cycle, or on a target without timings one instruction."}
_FIRST_EVENT = {"ph": "M", "name": "process_name", "pid": 0, "tid": 0, "args": {"name": "cceinterp"}}
_HELD_BACK = 32  # slices of one track


class TraceFile(Output):
    """One file for all launches. It is whole after `close`, wherever they were cut off."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._lock = stream, Lock()
        self._open = True
        self._failure: OSError | None = None
        self.ids = count(1)  # of processes, tracks and arrows
        self.launches = count(1)
        self.end = 0  # of the launches so far
        # With a first event safely in the file, an interrupt that loses any later one leaves the commas right.
        stream.write(f'{{"otherData": {json.dumps(_ABOUT)}, "traceEvents": [\n{json.dumps(_FIRST_EVENT)}')
        stream.flush()

    def reader(self, launch: Launch) -> TimelineReader:
        return _LaunchTrace(self, launch)

    def write(self, event: str) -> None:
        with self._lock:
            if self._open:
                try:
                    self._stream.write(f",\n{event}")
                except OSError as error:  # not the program's fault, so not raised inside it
                    self._open, self._failure = False, error

    def close(self) -> None:
        with self._lock:
            self._open = False
            if self._failure:
                raise self._failure
            self._stream.write("\n]}\n")


class _Track:
    def __init__(self, where: str) -> None:
        self.where = where  # its pid and tid, as JSON
        self.held: list[
            tuple[int, TimedStep, int, int, tuple[TimedStep, ...]]
        ] = []  # block, step, start, end, what it awaits
        self.drawn_to = 0


class _LaunchTrace(TimelineReader):
    def __init__(self, file: TraceFile, launch: Launch) -> None:
        self._file, self._origin = file, file.end
        unit = "estimated cycles" if chip_of(launch.target.name) else "instruction order"
        self._title = f"launch {next(file.launches)}, {launch.name}[{launch.blocks}] in {unit}"
        self._processes: dict[PhysicalCore, int] = {}
        self._tracks: dict[tuple[PhysicalCore, int], _Track] = {}
        self._source = lru_cache(maxsize=None)(_source)

    def issued(self, instruction: Instruction, step: TimedStep) -> None:
        step.operands = ", ".join(_operands(instruction))

    def placed(self, physical: PhysicalCore, block: int, step: TimedStep, start: int, end: int) -> None:
        assert step.price is not None
        track = self._tracks.get((physical, step.pipe)) or self._new_track(physical, step.pipe)
        if step.price.role == WORK or len(track.held) == _HELD_BACK:
            self._draw(track, start)
        track.held.append((block, step, start, end, tuple(step.after)))

    def finished(self, report: Report, timeline: Timeline | None) -> None:
        for track in self._tracks.values():
            self._draw(track, None)
            self._file.end = max(self._file.end, self._origin + track.drawn_to)

    def _metadata(self, name: str, where: str, /, **args: object) -> None:
        self._file.write(f'{{"ph": "M", "name": "{name}", {where}, "args": {json.dumps(args)}}}')

    def _new_track(self, physical: PhysicalCore, pipe: int) -> _Track:
        if physical not in self._processes:
            pid = self._processes[physical] = next(self._file.ids)
            self._metadata("process_name", f'"pid": {pid}, "tid": 0', name=f"{physical} ({self._title})")
            self._metadata("process_sort_index", f'"pid": {pid}, "tid": 0', sort_index=pid)
        track = self._tracks[physical, pipe] = _Track(
            f'"pid": {self._processes[physical]}, "tid": {next(self._file.ids)}'
        )
        self._metadata("thread_name", track.where, name=f"PIPE_{PIPES[pipe]}")
        self._metadata("thread_sort_index", track.where, sort_index=pipe)
        return track

    def _draw(self, track: _Track, limit: int | None) -> None:
        """A pipe starts an instruction before the last has finished, but slices may not overlap: they are cut short."""
        held, track.held = track.held, []
        stops, stop = [], 0
        for _, _, _, end, _ in held:
            stops.append(stop := max(stop, end))
        for n in reversed(range(len(held))):
            stops[n] = stops[n] if limit is None else min(stops[n], limit)
            limit = stops[n] - 1
        for (block, step, start, end, awaited), stop in zip(held, stops, strict=True):
            assert step.price is not None
            begin, track.drawn_to = max(start, track.drawn_to), stop
            if awaited and step.price.role != WORK:  # Perfetto turns an arrow round if its target starts first
                begin = stop - 1
            self._file.write(
                f'{{"ph": "X", "name": "{step.call.name}", "cat": "{"work" if step.price.role == WORK else "sync"}", '
                f'{track.where}, "ts": {self._origin + begin}, "dur": {stop - begin}, '
                f'"args": {{{self._source(step.call.line)}, "operands": {json.dumps(step.operands)}, '
                f'"block": {block}, "instruction": {step.number}, "start": {start}, "end": {end}'
                f"{_extras(step.price)}}}}}"
            )
            step.spot = f'{track.where}, "ts": {self._origin + stop - 1}.5'
            for arrow in step.arrows:
                self._arrow('"ph": "s"', arrow, step.spot)
            head = f'{track.where}, "ts": {self._origin + begin}.5'
            for other in awaited:
                arrow = next(self._file.ids)
                if other.spot is None:
                    other.arrows += (arrow,)
                else:
                    self._arrow('"ph": "s"', arrow, other.spot)
                self._arrow('"ph": "f", "bp": "e"', arrow, head)

    def _arrow(self, phase: str, number: int, spot: str) -> None:
        self._file.write(f'{{{phase}, "name": "releases", "cat": "sync", "id": {number}, {spot}}}')


def _source(line: Line) -> str:
    return json.dumps({"file": line.file, "line": line.number, "source": source_line(*line).strip()[:500]})[1:-1]


def _extras(price: Price) -> str:
    moved = f', "path": "{price.path}", "bytes": {price.bytes}' if price.path else ""
    return moved + (f', "bank_conflict_cycles": {price.cycles - price.conflict.ideal}' if price.conflict else "")


def _operands(instruction: Instruction) -> Iterator[str]:
    """Under their C names, with packed words spread out."""
    plan = instruction.plan
    for n, value in enumerate(instruction.args):
        operand = plan.form[n] if n < len(plan.form) else None
        if operand is None:
            yield _text(value)
        elif operand.layout:
            fields = (field.name for field in operand.layout.fields)
            yield from (f"{name}={plan.operands[name]}" for name in fields if name in plan.operands)
        else:
            yield f"{operand.name}={_text(value)}"


def _text(value: object) -> str:
    return repr(value) if isinstance(value, Pointer) or type(value) is bool else brief(value)
