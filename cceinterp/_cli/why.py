"""cceinterp run --why: the history of one element, for a program that cannot call ci.why."""

from __future__ import annotations

import argparse
import re
import sys

import numpy as np

from cceinterp._cli.terminal import UsageError, flush_output
from cceinterp._diagnostics.finding import brief, listing
from cceinterp._history.why.events import QueryCache, Values, element_type
from cceinterp._history.why.explanation import explain, sliced_element
from cceinterp._history.why.names import elements
from cceinterp._history.why.paths import path_of
from cceinterp._history.why.recording import recording_of
from cceinterp._history.why.tape import GmSpace, Tape
from cceinterp._machine.report import Report
from cceinterp._machine.state import Launch
from cceinterp._machine.watcher import Watcher
from cceinterp._memory.dtypes import DTYPES, Array, DType, uint8
from cceinterp._memory.host_arrays import bytes_at

_ELEMENT = re.compile(r"\s*(\w+)\s*\[\s*([0-9]{1,18}(?:\s*,\s*[0-9]{1,18})*)\s*\](?:\s+as\s+(\w+))?\s*")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = "tell where an element of a kernel's parameter came from, such as 'z[17]' or 'z[17] as half'; repeatable"
    parser.add_argument("--why", metavar="ELEMENT", action="append", default=[], help=text)


class Question(Watcher):
    """It is answered for the last launch that writes an array of its name."""

    def __init__(self, text: str) -> None:
        if not (match := _ELEMENT.fullmatch(text)) or (match[3] and match[3] not in DTYPES):
            raise UsageError(f"--why takes a kernel's parameter and an index, such as 'z[17]', not {brief(text)}")
        self._name, self._index = match[1], tuple(map(int, match[2].split(",")))
        self._dtype = DTYPES.get(match[3])
        self._written: set[str] = set()
        self._latest: tuple[Tape, GmSpace, Array] | None = None

    def launch_started(self, launch: Launch) -> None:
        recording_of(launch)

    def launch_finished(self, launch: Launch, report: Report) -> None:
        tape = recording_of(launch).tape
        for array in tape.outputs:
            self._written.add(array.label)
            if array.label == self._name:
                allocation = launch.memory.device.find(array.address)
                size = array.size - (allocation.padding if allocation else 0)
                self._latest = tape, array, bytes_at(array.location, size).copy()

    def answer(self, after_errors: bool) -> None:
        if self._latest is None:
            if after_errors:
                flush_output()
                print(f"cceinterp: --why: nothing had written {self._name}; mend the error first", file=sys.stderr)
                return
            others = f"; they wrote {listing(sorted(self._written))}" if self._written else ""
            raise UsageError(f"--why: no launch wrote an array named {self._name}{others}")
        tape, array, data = self._latest

        def at(offset: int, dtype: DType) -> Values:
            addresses = np.array([array.location + offset])
            return Values(tape, tape.end, array, addresses, dtype, data[None, offset : offset + dtype.size])

        with QueryCache() as cache:
            dtype = self._dtype or array.dtype
            if array.is_raw and not self._dtype:
                stores = (o.start for step in tape.steps for o in step.operands[len(step.values) :] if o.space is array)
                dtype = _stored_type(cache, at(next(stores, array.location) - array.location, uint8))
            shape = array.shape if dtype is array.dtype and len(self._index) > 1 else (data.size // dtype.size,)
            if len(shape) != len(self._index) or any(n >= size for n, size in zip(self._index, shape, strict=True)):
                message = f"--why: {self._name} has the shape {shape} of {dtype}, and no element {list(self._index)}"
                flat = "; give one index, such as row * columns + column" if len(shape) == 1 < len(self._index) else ""
                raise UsageError(message + flat)
            value = at(int(np.ravel_multi_index(self._index, shape)) * dtype.size, dtype)
            flush_output()
            print(explain(sliced_element(cache, value), elements(value)), file=sys.stderr)
            if dtype is uint8 and array.is_raw and not self._dtype:
                example = f"'{self._name}[{self._index[0]}] as half'"
                print(
                    f"That is one byte of {self._name}. If it holds another type, ask as in {example}.", file=sys.stderr
                )


def _stored_type(cache: QueryCache, byte: Values) -> DType:
    """What a kernel keeps in an array of bytes: the type that it computed, or else that it copied."""
    path = path_of(cache, byte)
    visits = [path.maker, *path.copies] if path.maker else path.copies
    regions = [each.event.writes[each.write].region for each in visits]
    types = [*map(element_type, regions[: bool(path.maker)]), *(region.place.dtype for region in regions)]
    types[:0] = [each.event.atomic[1] for each in visits if each.event.atomic]
    return next((dtype for dtype in types if dtype.kind in "fi" or dtype.size > 1), uint8)
