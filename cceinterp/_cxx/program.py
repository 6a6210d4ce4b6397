"""A built program for one kind of core, and what is known about its code."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cceinterp._cxx.instrument import variables
from cceinterp._cxx.instrument.debug_info import Parameter
from cceinterp._diagnostics.sites import SourceLocation


class Entry(NamedTuple):
    """One kernel of a program."""

    name: str  # with its namespaces and template arguments
    symbol: str
    where: SourceLocation
    parameters: tuple[Parameter, ...]
    requested: bool  # by Source.appended


@dataclass(frozen=True, eq=False)
class Program:
    path: Path
    entries: tuple[Entry, ...]
    sites: tuple[SourceLocation, ...]  # site n is at n - 1
    polls: dict[int, bool]  # the sites at which it waits for GM to change, and whether it flushes meanwhile
    specials: tuple[tuple[str, str], ...]
    in_gm: tuple[variables.Variable, ...]
    stateless: bool  # it has no other global variables, so one process can run block after block
