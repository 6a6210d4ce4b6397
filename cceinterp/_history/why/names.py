"""Words for elements, numbers and source lines."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import prod
from typing import Any

import numpy as np

from cceinterp._diagnostics.finding import listing, plural
from cceinterp._diagnostics.sources import display_path
from cceinterp._history.why.events import Event, Values
from cceinterp._history.why.tape import REGISTERS, GmSpace
from cceinterp._memory.dtypes import Array
from cceinterp._memory.region import span_text

_MOST_RUNS = 4
_MOST_BOXES = 3


def number(value: Any) -> str:
    if isinstance(value, np.void):
        return value.tobytes().hex()
    return str(int(value)) if isinstance(value, int | np.integer | np.bool_) else f"{float(value):.6g}"


def _axis(indices: Array, length: int) -> str:
    """Ascending indices, as NumPy's slices."""
    steps = np.diff(indices)
    if len(indices) == length > 1:
        return ":"
    if len(indices) > _MOST_RUNS and steps[0] > 1 and (steps == steps[0]).all():
        return f"{indices[0]}:{indices[-1] + 1}:{steps[0]}"
    breaks = np.flatnonzero(steps > 1)
    runs = zip(indices[np.r_[0, breaks + 1]][:_MOST_RUNS], indices[np.r_[breaks, -1]], strict=False)
    texts = [str(a) if a == b else f"{a}:{b + 1}" for a, b in runs] + ["..."] * (len(breaks) >= _MOST_RUNS)
    return f"{{{', '.join(texts)}}}" if len(breaks) else texts[0]


def _boxes(flat: Array, shape: Sequence[int]) -> list[list[str]] | None:
    """The set as a few products of one set for each axis, if it is that."""
    if len(shape) == 1:
        return [[_axis(flat, shape[0])]]
    heads, rest = np.divmod(flat, prod(shape[1:]))
    present, starts = np.unique(heads, return_index=True)
    alike: dict[bytes, list[int]] = {}
    for head, start, end in zip(present.tolist(), starts, [*starts[1:], len(flat)], strict=True):
        alike.setdefault(rest[start:end].tobytes(), []).append(head)
        if len(alike) > _MOST_BOXES:
            return None
    found = []
    for inner, group in alike.items():
        if (boxes := _boxes(np.frombuffer(inner, rest.dtype), shape[1:])) is None:
            return None
        found += [[_axis(np.array(group), shape[0]), *box] for box in boxes]
    return found if len(found) <= _MOST_BOXES else None


def subscripts(label: str, flat: Array, shape: Sequence[int]) -> str:
    """Some elements of an array by their flat indices, such as "k[{2, 5}, 0:32, :]"."""
    flat, shape = np.unique(flat), tuple(shape) or (1,)
    if (boxes := _boxes(flat, shape)) is not None:
        return listing(f"{label}[{', '.join(box)}]" for box in boxes)
    axes = (_axis(np.unique(each), length) for each, length in zip(np.unravel_index(flat, shape), shape, strict=True))
    return f"{len(flat):,} of {label}[{', '.join(axes)}]"


def elements(values: Values) -> str:
    space, first = values.space, int(values.addresses.min())
    if space.label == REGISTERS:
        return REGISTERS
    if not isinstance(space, GmSpace):
        if len(values) == 1:
            return f"{space.label}[{first:#x}]"
        end = int(values.addresses.max()) + values.dtype.size
        span = span_text(space.label, first, end)
        return span if end - first == values.data.size else f"{plural(len(values), 'element')} in {span}"
    offsets, label = values.addresses - space.location, space.label or "GM"
    if space.is_raw and space.dtype is not values.dtype:
        size = values.dtype.size
        return f"{subscripts(label, offsets // size, (-(-space.size // size),))} as {values.dtype}"
    return subscripts(label, offsets // space.dtype.size, space.shape)


class Lines:
    """Names the lines of some events: by number alone in the file of the first, and by caller where that differs."""

    def __init__(self, events: Sequence[Event]) -> None:
        self.file = events[0].places[0].file if events else ""
        self._callers: dict[object, set[object]] = {}
        for event in events:
            self._callers.setdefault(event.line[0], set()).add(event.line)
        self.named: set[object] = set()

    def is_shared(self, event: Event) -> bool:
        """Whether its line is in a helper that is called from several places."""
        return len(self._callers.get(event.line[0], ())) > 1

    def _place(self, file: str, line: int) -> str:
        return str(line) if file == self.file else f"{display_path(file)}:{line}"

    def _name(self, event: Event) -> str:
        self.named.add(event.line)
        others: Any = self._callers.get(event.line[0], set()) - {event.line}
        differing = (at for n, at in enumerate(event.line) if any(other[n : n + 1] != (at,) for other in others))
        caller = next(differing, None)
        return self._place(*event.line[0]) + (f" (from {self._place(*caller)})" if caller else "")

    def __call__(self, events: Event | Iterable[Event]) -> str:
        names = list(dict.fromkeys(map(self._name, [events] if isinstance(events, Event) else events)))
        return f"line{'s' * (len(names) > 1)} {listing(names)}"
