"""A built program for one kind of core, and what is known about its code."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cceinterp._cxx.instrument.ascendc import QueueNote
from cceinterp._cxx.instrument.debug_info import Parameter, Position
from cceinterp._cxx.instrument.rewrite import LocalVariable
from cceinterp._cxx.instrument.variables import Variable
from cceinterp._diagnostics.sites import SourceLocation


class Entry(NamedTuple):
    """One kernel of a program."""

    name: str  # with its namespaces and template arguments
    symbol: str
    where: SourceLocation
    parameters: tuple[Parameter, ...]
    requested: bool  # whether Source.appended asks for it
    marks: tuple[str, ...]  # the `annotate` texts on it and on its variables; on a parameter, after "index:"
    intrinsics: frozenset[str]  # the intrinsics that its code can reach
    placed: dict[str, int]  # by buffer: the bytes, from address 0, that its on-chip variables take


@dataclass(frozen=True, eq=False)
class Program:
    path: Path
    entries: tuple[Entry, ...]
    sites: Sequence[Position]  # site n is at n - 1
    specials: tuple[tuple[str, str], ...]
    in_gm: tuple[Variable, ...]
    reusable: bool  # all its state is in its own variables, so one process can run block after block
    library: tuple[str, ...]  # the folders of the toolkit's headers
    notes: tuple[QueueNote, ...]
    variables: Sequence[LocalVariable]  # of the user's functions
    types: str  # the metadata that describes the types of `variables`, for a DebugInfo
    constants: dict[str, tuple[str, int]]  # the user's, with their element types and bits
