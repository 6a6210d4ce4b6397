"""Follows infinities and NaNs through a vector function that has run, whose file still has every register's value."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from cceinterp._checks.values import float_tags, nonfinite_causes
from cceinterp._checks.values.nonfinite_causes import Cause
from cceinterp._machine.flows import Tag
from cceinterp._machine.functions.actions import Lanewise, Moved
from cceinterp._machine.functions.batches import Computation
from cceinterp._machine.functions.calls import RegisterCall
from cceinterp._machine.functions.footprints import FunctionEffect, byte_addresses
from cceinterp._machine.functions.operations import Port
from cceinterp._machine.state import Launch
from cceinterp._memory.dtypes import Array
from cceinterp._semantics import floats

TagFor = Callable[[RegisterCall, Cause], int]


def written_tags(
    launch: Launch, effect: FunctionEffect, sources: Sequence[Array] | None, tag_for: TagFor
) -> list[Array | int] | None:
    """The tags of its writes, from those of its reads. None if there are none of either."""
    file, batches = effect.file, effect.body.batches
    computing = [b for b in batches if isinstance(b, Computation) and not isinstance(b.operation.action, Moved)]
    made = {batch: found for batch in computing if (found := list(_made(launch, batch, file, tag_for)))}
    if sources is None and not made:
        return None
    tags, memory = effect.tagged(sources or [np.zeros(region.shape, Tag) for region in effect.reads])
    for batch in batches:
        batch.follow(file, tags, memory)
        if isinstance(batch, Computation) and not isinstance(batch.operation.action, Moved):
            for rows, new in made.get(batch, ()):
                tags[rows] = np.where(tags[rows], tags[rows], new)
            _keep_nonfinite(batch, file, tags)
    return [memory[byte_addresses(r)].max(axis=1) if r.place.space == "ubuf" else 0 for r in effect.writes]


def _is_float(port: Port) -> bool:
    return port.dtype is not None and port.dtype.kind == "f"


def _numbers(rows: Array, port: Port) -> Array:
    assert port.dtype is not None
    return floats.widen(rows.view(port.dtype.storage), port.dtype)


def _keep_nonfinite(batch: Computation, file: Array, tags: Array) -> None:
    """An integer keeps a tag only where integers alone went into it: they are the bits of a float."""
    on_floats = any(map(_is_float, batch.operation.sources))
    for port, rows in zip(batch.operation.results, batch.results, strict=True):
        if port.dtype is None or (on_floats and not _is_float(port)):
            tags[rows] = 0
        elif _is_float(port) and tags[rows].any():
            nonfinite = np.repeat(~np.isfinite(_numbers(file[rows], port)), port.size, axis=1)
            tags[rows] = float_tags.as_type(tags[rows], port.dtype) * nonfinite


def _made(launch: Launch, batch: Computation, file: Array, tag_for: TagFor) -> Iterator[tuple[slice, Array]]:
    """The rows of each result in which it makes such values, and their tags."""
    operation = batch.operation
    for n, (port, rows) in enumerate(zip(operation.results, batch.results, strict=True)):
        if port.dtype is None or not _is_float(port) or np.isfinite(values := _numbers(file[rows], port)).all():
            continue
        launch.flagged = False
        batch.run(file, file[:0])
        if not launch.flagged:  # such as the maximum of no lanes
            return
        scalars = [each for each in batch.numbers.values() if each.dtype.kind == "f"]
        worst = np.zeros(values.shape, Tag)
        for scalar in scalars:
            worst = np.maximum(worst, float_tags.levels(scalar))
        operands = []
        for link in batch.links(file):
            if link.result == n and _is_float(source := link.source):
                given = _numbers(file[batch.sources[source.key]], source)
                by_byte = link.forward(np.repeat(float_tags.levels(given), source.size, axis=1))
                worst = np.maximum(worst, by_byte[:, :: port.size])
                operands += [given] if given.shape == values.shape and not source.key.startswith("old ") else []
        if (made := float_tags.levels(values) > worst).any():
            call, lane = np.unravel_index(made.argmax(), made.shape)
            terms = [each[call, lane] for each in operands] + [each[call, 0] for each in scalars]
            lanewise = isinstance(operation.action, Lanewise)
            cause = nonfinite_causes.of_result(values[call, lane], terms if lanewise else [], port.dtype)
            yield rows, np.repeat(made, port.size, axis=1) * Tag(tag_for(operation.call, cause))
