"""Calls of synchronisation as data, and their text in the language of the code around them."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from cceinterp._checks.repairs.syntax.lookup import is_cxx, source_text
from cceinterp._checks.repairs.syntax.python import parse
from cceinterp._diagnostics.ascendc_terms import is_hard_event
from cceinterp._diagnostics.edits import Edit, insert_lines
from cceinterp._spec.model import Target
from cceinterp._spec.pipes import PIPES

EVERY_PIPE = -1
INTRA_BLOCK = 4  # the mode of set_intra_block
SIGNAL_IDS = range(10, -1, -1)  # kernels count up from 0, and Ascend C keeps those above 10
_C_API = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]c_api/asc_simd\.h', re.MULTILINE)
_NAMES = {
    "cce": r"(?:set|wait)_(?:flag|intra_block)|pipe_barrier|(?:get|rls)_buf|ffts_cross_core_sync|wait_flag_dev|dcci"
    r"|set_ffts_base_addr|PIPE_(?:S|V|M|MTE\d|FIX)|EVENT_ID\d|SINGLE_CACHE_LINE|ENTIRE_DATA_CACHE",
    "ascendc": r"SetFlag|WaitFlag|PipeBarrier|HardEvent|Mutex",
}


class Sync(NamedTuple):
    """`verb` is "set" or "wait" for a flag, "barrier", "lock" or "unlock", or "signal" or "await" between cores."""

    verb: str
    pipe: int  # of a flag, its source
    other: int = 0  # of a flag, the pipe that waits; of a lock or a signal, the mode; of an await, 0 or INTRA_BLOCK
    id: int = 0


def event_ids(ascendc: bool) -> list[int]:
    """In the order in which to take them. Ascend C's queues take theirs from 0 upwards, and it reserves 6 and 7."""
    return [5, 4, 3, 2, 1, 0, 7, 6] if ascendc else [*range(8)]


def route(pairs: Collection[tuple[str, str]], source: int, waiter: int) -> list[tuple[int, int]]:
    """The flags from one pipe to another: through a third where the core has none between the two."""
    if (PIPES[source], PIPES[waiter]) in pairs:
        return [(source, waiter)]
    thirds = (n for n, name in enumerate(PIPES) if (PIPES[source], name) in pairs and (name, PIPES[waiter]) in pairs)
    return next(([(source, third), (third, waiter)] for third in thirds), [])


class Spelling(NamedTuple):
    file: str
    ascendc: bool
    target: Target

    def call(self, sync: Sync, id_text: str = "") -> str:
        """`id_text` is an expression to stand for its id."""
        cxx, pipe = is_cxx(self.file), f"PIPE_{PIPES[sync.pipe]}"
        in_ascendc = self._in_ascendc(sync, pipe, id_text or str(sync.id), id_text) if self.ascendc else ""
        return (in_ascendc or self._intrinsic(sync, pipe, id_text)) + ";" * cxx

    def _in_ascendc(self, sync: Sync, pipe: str, number: str, id_text: str) -> str:
        verb, cxx = sync.verb, is_cxx(self.file)
        form = "AscendC::{}<{}>({})" if cxx else "{}[{}]({})"
        if verb in ("set", "wait") and is_hard_event(PIPES[sync.pipe], PIPES[sync.other]):
            event = f"{'AscendC::HardEvent::' if cxx else 'HardEvent.'}{PIPES[sync.pipe]}_{PIPES[sync.other]}"
            return form.format(f"{verb.title()}Flag", event, id_text or "EVENT_ID" * cxx + number)
        if verb == "barrier":
            return form.format("PipeBarrier", pipe, "")
        if verb in ("lock", "unlock") and not sync.other:
            return form.format(f"Mutex{'::' if cxx else '.'}{verb.title()}", pipe, number)
        if verb in ("signal", "await") and cxx and sync.other != INTRA_BLOCK:
            signal = form.format("CrossCoreSetFlag", f"{sync.other}, {pipe}", number)
            return signal if verb == "signal" else f"AscendC::CrossCoreWaitFlag({number})"
        return ""

    def _intrinsic(self, sync: Sync, pipe: str, id_text: str) -> str:
        verb, number = sync.verb, id_text or sync.id
        c_api = is_cxx(self.file) and _C_API.search(source_text(self.file))  # its names are macros for the intrinsics
        if verb in ("set", "wait"):
            name = f"asc_sync_{'notify' if verb == 'set' else 'wait'}" if c_api else f"{verb}_flag"
            return f"{name}({pipe}, PIPE_{PIPES[sync.other]}, {id_text or f'EVENT_ID{sync.id}'})"
        if verb == "barrier":
            return f"{'asc_sync_pipe' if c_api else 'pipe_barrier'}({pipe})"
        if verb in ("lock", "unlock"):
            return f"{'get' if verb == 'lock' else 'rls'}_buf({pipe}, {number}, {sync.other})"
        if sync.other == INTRA_BLOCK:
            return f"{'set' if verb == 'signal' else 'wait'}_intra_block({pipe}, {number})"
        if verb == "signal":
            number = f"({id_text})" if re.search(r"\W", id_text) else number
            return f"ffts_cross_core_sync({pipe}, 1 | {sync.other} << 4 | {number} << 8)"
        takes_pipe = "pipe" in self.target.intrinsics["wait_flag_dev"].operands
        return f"wait_flag_dev({f'{pipe}, ' * takes_pipe}{number})"


def with_names(file: str, lines: Iterable[str]) -> tuple[dict[str, str], list[Edit]]:
    """Each line as this file reaches our names, and the imports that it still lacks."""
    spelt, edits = {line: line for line in lines}, list[Edit]()
    if is_cxx(file):
        return spelt, edits
    tree = parse(source_text(file))
    nodes = list(ast.walk(tree))
    bound = {node.id for node in nodes if isinstance(node, ast.Name)}
    imported = {  # by full name: what the file calls it
        f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name: alias.asname or alias.name
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    for module, names in _NAMES.items():
        module, pattern = f"cceinterp.{module}", re.compile(rf"(?<![\w.])(?:{names})\b")
        lacking = {name for line in spelt.values() for name in pattern.findall(line)} - bound - {*imported.values()}
        if f"{module}.*" in imported or not lacking:
            continue
        if module in imported:
            lack = re.compile(rf"(?<![\w.])(?:{'|'.join(lacking)})\b")
            spelt = {line: lack.sub(rf"{imported[module]}.\g<0>", text) for line, text in spelt.items()}
        elif tree.body:
            line = _after_imports(tree)
            edits.append(insert_lines(file, line, "", [f"from {module} import {', '.join(sorted(lacking))}"]))
    return spelt, edits


def _after_imports(tree: ast.Module) -> int:
    """The line after those that come before the first function or class."""
    line = (tree.body[0].end_lineno or 0) + 1 if ast.get_docstring(tree) else 0
    for node in tree.body:
        if decorators := getattr(node, "decorator_list", None):
            return line or decorators[0].lineno
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            return line or node.lineno
        if isinstance(node, ast.Import | ast.ImportFrom):
            line = (node.end_lineno or 0) + 1
    return line or tree.body[0].lineno
