"""Finds the reads that wait for GM to change: they decide whether a loop goes on, and their address stands still.

A run alone cannot tell: if the writer happened to go first, a poll is a single read, exactly like a racy one.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cceinterp._cxx import wire
from cceinterp._cxx.instrument import ir

_LOCAL = re.compile(r'(?<!label )%(?:[\w$.-]+|"[^"]*")')
_GM, _UB = (f"ptr addrspace({wire.SPACES.index(space)}) " for space in ("gm", "ubuf"))
# What a function does, itself or through its callees.
_READS_GM, _READS_UB, _COPIES_IN, _WRITES_GM, _MUTATES = "reads GM", "reads UB", "copies in", "writes GM", "mutates"
_FLUSHES = "flushes"
_INTRINSICS = {
    "ld_dev": _READS_GM,
    "copy_gm_to_ubuf": _COPIES_IN,
    "_to_gm": _WRITES_GM,
    "st_dev": _WRITES_GM,
    "st_atomic": _WRITES_GM,
    "dcci": _FLUSHES,
}


SYMBOL = re.compile(r'@(?:[\w$.-]+|"[^"]*")')
INSTRUCTION = re.compile(r'  (?:(%[\w$.-]+|%"[^"]*") = )?(?:(?:tail|musttail|notail) )?(\w+) ?(.*)')
LABEL = re.compile(r'([\w$.-]+|"[^"]*"):')
TARGET = re.compile(r'label %([\w$.-]+|"[^"]*")')
_ATTACHMENT = re.compile(r",? ![\w.]+ !\d+")
_DEBUG = re.compile(r" !dbg !(\d+)")
_PUNCTUATION = re.compile(r'"[^"]*"|[()\[\]{}<>,]')


def debug_id(line: str) -> str | None:
    return match[1] if (match := _DEBUG.search(line)) else None


def without_metadata(line: str) -> str:
    if " !" not in line:
        return line
    text, quote, rest = line.rpartition('"')
    return text + quote + _ATTACHMENT.sub("", rest)


def split_list(text: str) -> tuple[list[str], str]:
    """The comma-separated items of `text` up to any bracket that it did not open, and what follows that."""
    items, depth, start, end = [], 0, 0, len(text)
    for match in _PUNCTUATION.finditer(text):
        depth += (match[0] in "([{<") - (match[0] in ")]}>")
        if depth < 0:
            end = match.start()
            break
        if match[0] == "," and not depth:
            items.append(text[start : match.start()].strip())
            start = match.end()
    last = text[start:end].strip()
    return [*items, last] if last else items, text[end + 1 :]


def address_space(operand: str) -> int:
    return int(match[1]) if (match := re.match(r"ptr addrspace\((\d+)\)", operand)) else 0


class Step(NamedTuple):
    """An instruction. `name` is its result, or made up."""

    name: str
    opcode: str
    text: str
    block: str
    debug: str | None

    @property
    def operands(self) -> list[str]:
        return _LOCAL.findall(self.text)

    @property
    def address(self) -> str:
        """Of a load or a store."""
        return split_list(self.text)[0][1]


class Function:
    def __init__(self, text: str) -> None:
        self.steps: dict[str, Step] = {}
        self.branches: dict[str, Step] = {}  # the last step of each block, in the order of the text
        block = ""
        for number, line in enumerate(text.split("\n")[1:]):
            if label := LABEL.match(line):
                block = label[1]
            elif match := INSTRUCTION.match(without_metadata(line)):
                step = Step(match[1] or f"#{number}", match[2], match[3], block, debug_id(line))
                self.steps[step.name] = self.branches[block] = step
        self.before: defaultdict[str, list[str]] = defaultdict(list)
        for block, branch in self.branches.items():
            for target in TARGET.findall(branch.text):
                self.before[target].append(block)

    def variable(self, pointer: str) -> str:
        """The local variable in which an address lies; for memory that a local points to, `*` and that local."""
        step = self.steps.get(pointer.rpartition(" ")[2])
        if step and step.opcode in ("getelementptr", "load"):
            return "*" * (step.opcode == "load") + self.variable(step.address)
        return pointer.rpartition(" ")[2]

    def loops(self) -> Iterator[tuple[str, set[str]]]:
        """The first block of each loop, and all its blocks."""
        order = {block: n for n, block in enumerate(self.branches)}
        for head in self.branches:
            blocks, pending = {head}, [block for block in self.before[head] if order[block] >= order[head]]
            if pending:
                while pending:
                    if (block := pending.pop()) not in blocks:
                        blocks.add(block)
                        pending += self.before[block]
                yield head, blocks

    def conditions_before(self, block: str) -> list[str]:
        return [name for other in self.before[block] for name in self.branches[other].operands[:1]]

    def tests(self, condition: str) -> list[str]:
        """A condition, split at && and ||."""
        step = self.steps.get(condition)
        if step is None or step.opcode != "phi":
            return [condition]
        parts = [*(name for name in step.operands if name in self.steps), *self.conditions_before(step.block)]
        return [test for part in parts for test in self.tests(part)]

    def shape(self, name: str) -> str:
        """The whole expression that a step evaluates."""
        step = self.steps.get(name)
        if step is None or step.opcode in ("alloca", "phi"):
            return name
        return f"({step.opcode} {_LOCAL.sub(lambda match: self.shape(match[0]), step.text)})"


class PollFinder:
    def __init__(self, unit: ir.Unit) -> None:
        self._unit = unit
        self._known: dict[str, set[str]] = {}

    def polls(self, symbol: str) -> Iterator[tuple[str, bool]]:
        """The debug locations of the loads and calls by which a function polls, and whether their loop has a dcci."""
        if "br label" not in (text := self._unit.texts[symbol]) and "br i1" not in text:
            return
        function = Function(text)
        for head, blocks in function.loops():
            found = list(self._waiting(function, blocks))
            shapes = {function.shape(step.name) for step in found}
            # The read before the loop, as in `seen = *flag; while (!seen) seen = *flag;`.
            outside = set(function.before[head]) - blocks if found else set()
            found += [s for s in function.steps.values() if s.block in outside and function.shape(s.name) in shapes]
            inside = (step for step in function.steps.values() if step.block in blocks)
            flushes = any(_FLUSHES in self._effects(function, step) for step in inside)
            yield from ((step.debug, flushes) for step in found if step.debug)

    def _waiting(self, function: Function, blocks: set[str]) -> Iterator[Step]:
        steps = [step for step in function.steps.values() if step.block in blocks]
        does = {step.name: self._effects(function, step) for step in steps}
        everything = set().union(*does.values())
        if _WRITES_GM in everything or not everything & {_READS_GM, _COPIES_IN}:
            return
        sources, advancing = _dependences(function, steps, does)
        exits = (branch for branch in steps if branch.opcode == "br" and set(TARGET.findall(branch.text)) - blocks)
        tests = [_closure(sources, [test]) for branch in exits for c in branch.operands for test in function.tests(c)]
        deciding = set().union(*(test for test in tests if not test & advancing))
        watches_ub = any(_READS_UB in does.get(name, ()) for name in deciding)
        for step in steps:
            decides = step.name in deciding and _READS_GM in does[step.name]
            if decides or (watches_ub and _COPIES_IN in does[step.name]):
                yield from [] if _closure(sources, [step.name]) & advancing else [step]

    def _effects(self, function: Function, step: Step) -> set[str]:
        if step.opcode == "call" and " asm " not in step.text:
            return self._of_callee(callee[0]) if (callee := SYMBOL.search(step.text)) else {_MUTATES, _FLUSHES}
        if step.opcode == "load":
            return {_READS_GM} if step.address.startswith(_GM) else {_READS_UB} if _UB in step.address else set()
        if step.opcode == "store" and step.address.startswith(_GM):
            return {_WRITES_GM}
        if step.opcode == "store" and not address_space(step.address):
            return set() if function.variable(step.address) in function.steps else {_MUTATES}
        return set()

    def _of_callee(self, symbol: str) -> set[str]:
        if symbol not in self._known:
            effects = self._known[symbol] = set()
            text = self._unit.texts.get(symbol, "")
            if text.startswith("define ") and debug_id(text.partition("\n")[0]):
                function = Function(text)
                effects.update(*[self._effects(function, step) for step in function.steps.values()])
            else:  # an intrinsic has its name in its symbol
                effects.update(effect for name, effect in _INTRINSICS.items() if name in symbol)
        return self._known[symbol]


def _dependences(
    function: Function, steps: list[Step], does: dict[str, set[str]]
) -> tuple[dict[str, set[str]], set[str]]:
    """What each value and variable of a loop comes from, and the variables that move on from round to round."""
    sources: defaultdict[str, set[str]] = defaultdict(set)
    stores, advancing = [], set()
    for step in steps:
        if step.opcode == "store" and not address_space(step.address):
            stores += [(function.variable(step.address), step)]
            sources[stores[-1][0]].update(_LOCAL.findall(split_list(step.text)[0][0]))
            continue
        sources[step.name].update(step.operands)
        if step.opcode == "load":
            sources[step.name].add(function.variable(step.address))
        if step.opcode == "call" and _MUTATES in does[step.name]:  # it may advance any object that it is given
            given = [function.variable(name) for name in re.findall(r"\bptr (?!addr)[^,%]*(%[\w$.-]+)", step.text)]
            sources[step.name].update(given)
            advancing.update(given)
    updates: defaultdict[str, list[bool]] = defaultdict(list)
    for variable, step in stores:
        updates[variable] += [variable in _closure(sources, _LOCAL.findall(split_list(step.text)[0][0]))]
    advancing.update(variable for variable, cyclic in updates.items() if all(cyclic))  # the others start afresh
    for variable, step in stores:  # as in `if (*flag) done = true;`
        if not step.operands[1:]:
            sources[variable].update(function.conditions_before(step.block))
    return sources, advancing


def _closure(sources: dict[str, set[str]], names: Iterable[str]) -> set[str]:
    found, pending = set(), list(names)
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += sources.get(name, ())
    return found
