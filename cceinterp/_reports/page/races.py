"""The picture of a race: a column for each pipe, and time running down."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._diagnostics.sites import Site
from cceinterp._diagnostics.sources import Stack, resolve

_NEAR = 3  # instructions shown on either side of each access
_BETWEEN = 20  # so few between the two accesses are all shown


class DrawnInstruction(NamedTuple):
    """An instruction, as much as the picture needs of it."""

    number: int
    core: str
    pipe: str
    name: str
    stack: Stack
    after: list[int]  # of a wait: the instructions that released it


class Box(NamedTuple):
    row: int
    column: int
    name: str
    line: int
    racing: bool


class Picture(NamedTuple):
    columns: list[tuple[str, str]]  # core and pipe
    boxes: list[Box]
    gaps: list[tuple[int, int | None]]  # a row, and how many instructions it stands for, if that is known
    orderings: list[tuple[Box, Box]]  # from a set to its wait
    race: tuple[Box, Box]
    rows: int


def picture(diagnostic: Diagnostic, log: Iterable[DrawnInstruction]) -> Picture | None:
    """`log` has the latest instructions of the launch. Those that the host races with have no picture."""
    sides = sorted(diagnostic.sites[:2], key=lambda site: site.instruction)
    if len(sides) < 2 or not 0 < sides[0].instruction < sides[1].instruction:
        return None
    racing, cores = {site.instruction: site for site in sides}, {site.core for site in sides}
    known = {site.instruction: _from_site(site) for site in sides}  # the log may not reach back to the first
    issued = sorted((known | {each.number: each for each in log if each.core in cores}).values())
    first, second = (n for n, each in enumerate(issued) if each.number in racing)
    shown = {n for side in (first, second) for n in range(max(side - _NEAR, 0), min(side + _NEAR + 1, len(issued)))}
    shown |= set(range(first, second) if second - first <= _BETWEEN else ())
    complete = issued[first] is not known[sides[0].instruction]
    columns = sorted({(issued[n].core, issued[n].pipe) for n in shown})
    boxes: dict[int, Box] = {}
    gaps: list[tuple[int, int | None]] = []
    previous = min(shown) - 1
    for n in sorted(shown):
        each = issued[n]
        if n > previous + 1:
            gaps.append((len(boxes) + len(gaps), n - previous - 1 if complete else None))
        site, column = racing.get(each.number), columns.index((each.core, each.pipe))
        name, line = (site.intrinsic, site.line) if site else (each.name, resolve(each.stack)[0].line)
        boxes[each.number] = Box(len(boxes) + len(gaps), column, name, line, bool(site))
        previous = n
    waits = [(number, issued[n].number) for n in sorted(shown) for number in issued[n].after]
    orderings = [(boxes[release], boxes[wait]) for release, wait in waits if release in boxes]
    race = boxes[sides[0].instruction], boxes[sides[1].instruction]
    return Picture(columns, list(boxes.values()), gaps, orderings, race, len(boxes) + len(gaps))


def _from_site(site: Site) -> DrawnInstruction:
    return DrawnInstruction(site.instruction, site.core, site.pipe, site.intrinsic, (), [])
