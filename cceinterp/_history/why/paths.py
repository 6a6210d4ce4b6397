"""Follows one element back through copies, to the instruction that computed it or to where the record ends."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from cceinterp._history.why.events import QueryCache, Values
from cceinterp._history.why.slices import Visit, visit
from cceinterp._history.why.writers import Lineage, origins


class Path(NamedTuple):
    copies: list[Visit]  # latest first
    origins: list[Lineage]  # several if its bytes came from several places
    maker: Visit | None  # what computed it, or padded with it


def path_of(cache: QueryCache, value: Values) -> Path:
    copies: list[Visit] = []
    while len(found := origins(cache, value)) == 1 and (event := found[0].event) is not None:
        made = visit(event, found[0].write, found[0].values)
        if not (made.moved and made.operands):
            return Path(copies, found, made)
        copies.append(made)
        value = made.operands[0]
        if value.dtype is not made.values.dtype:  # its bytes did not lie side by side
            return Path(copies, origins(cache, replace(value, role="byte")), None)
    return Path(copies, found, None)
