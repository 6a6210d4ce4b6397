"""Describes an intrinsic from its data, for `cceinterp isa`, the debugger and the reference pages."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from textwrap import wrap

from cceinterp._diagnostics.finding import listing
from cceinterp._spec.enums import enumerator_name
from cceinterp._spec.layout import ConfigLayout
from cceinterp._spec.loader import tag_enums
from cceinterp._spec.model import INTEGER_TYPES, REGISTER_TYPES, Intrinsic, Operand, Target

_WIDEST_CELL = 40
Table = list[tuple[str, ...]]  # the first row is the heading


def aligned(rows: Sequence[Sequence[str]], indent: str = "") -> list[str]:
    """Rows as plain text in columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [(indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows]


def signatures(intrinsic: Intrinsic) -> list[str]:
    result = f" -> {intrinsic.returns}" if intrinsic.returns else ""
    return [f"{intrinsic.name}({', '.join(p.spelt for p in form)}){result}" for form in intrinsic.forms]


def placement(intrinsic: Intrinsic, target: Target) -> str:
    cores = "" if target.coupled else ", either core" if intrinsic.core == "both" else f", {intrinsic.core} core"
    return f"PIPE_{intrinsic.pipe}{cores}"


def _takes(operand: Operand, target: Target) -> str:
    if operand.spaces:
        buffers = [target.buffers.get(space) for space in operand.spaces]
        parts = [listing((buffer.label if buffer else "GM" for buffer in buffers), "or")]
        parts[0] += " pointers" if operand.type == "pointers" else " pointer"
        align = (buffers[0].align if buffers[0] else 1) if operand.align is None else operand.align
        parts += [] if align == 1 else [f"{align}-byte aligned" if align else "element aligned"]
        parts += [operand.dtype.replace("|", " or ")] if operand.dtype not in ("", "any") else []
        return ", ".join(parts)
    if operand.type in REGISTER_TYPES:
        use = {"out": ", written", "inout": ", read and written"}.get(operand.role, "")
        lanes = f" of {operand.dtype.replace('|', ' or ')}" if operand.dtype not in ("", "any") else ""
        return f"{operand.type.replace('vector', 'data')} register{lanes}{use}"
    if operand.values:
        names = operand.names or [enumerator_name(operand.enum, v) if operand.enum else str(v) for v in operand.values]
        run = (
            len(names) > 4
            and operand.enum not in tag_enums()
            and operand.values == tuple(range(operand.values[0], operand.values[-1] + 1))
        )
        return f"{names[0]} to {names[-1]}" if run else ", ".join(names)
    if operand.range or operand.type in ("u8", "u16"):
        return "{} to {}".format(*operand.range or INTEGER_TYPES[operand.type])
    kinds = {"scalar": f"a value of {operand.like}'s type", "bits": "raw bits, or a float", "integers": "a list"}
    return kinds.get(operand.type, operand.type)


def operand_table(intrinsic: Intrinsic, target: Target) -> Table:
    shown = {p.name: p for form in intrinsic.forms for p in form if not p.layout}
    rows = [(p.name, _takes(p, target), p.unit, p.doc) for p in shown.values()]
    return [("operand", "takes", "unit", "meaning"), *rows] if rows else []


def layout_table(layout: ConfigLayout) -> Table:
    rows: Table = [("field", "bits", "unit", "meaning"), *((f.name, f.bits, f.unit, f.doc) for f in layout.fields)]
    return [*rows, ("(fixed)", "", "", f"the other bits hold {layout.constant:#x}")] if layout.constant else rows


def dtypes_line(intrinsic: Intrinsic) -> str:
    if all(len(set(row)) == 1 for row in intrinsic.dtypes):
        return ", ".join(row[0].replace("|", " or ") for row in intrinsic.dtypes)
    rows = "; ".join(", ".join(row).replace("|", " or ") for row in intrinsic.dtypes)
    return f"({', '.join(intrinsic.typed)}) {rows}"


def conditions(intrinsic: Intrinsic) -> list[str]:
    """Its rules, over the operands' C names."""
    names = {key: operand.name for key, operand in intrinsic.operands.items()}
    return [re.sub(r"(?<![.\w])\w+", lambda word: names.get(word[0], word[0]), rule.holds) for rule in intrinsic.rules]


def _narrow(table: Table) -> Iterator[str]:
    """The operand table, with long lists of values moved below it."""
    long = {row[0]: row[1] for row in table if len(row[1]) > _WIDEST_CELL}
    yield from aligned([(name, "see below" if name in long else takes, *rest) for name, takes, *rest in table], "  ")
    for name, takes in long.items():
        yield from wrap(f"{name}: {takes}", 100, initial_indent="  ", subsequent_indent="    ")


def describe(intrinsic: Intrinsic, target: Target) -> Iterator[str]:
    """Plain text."""
    yield from (f"{intrinsic.name} ({target.name}, {placement(intrinsic, target)})", intrinsic.doc, "")
    if intrinsic.unsupported:
        yield from (f"Not modelled: {intrinsic.unsupported}", "")
    yield from (f"  {signature}" for signature in signatures(intrinsic))
    if table := operand_table(intrinsic, target):
        yield from ("", *_narrow(table))
    if intrinsic.dtypes:
        yield from ("", f"Types: {dtypes_line(intrinsic)}")
    if intrinsic.rules:
        yield from ("", "Must hold:", *(f"  {condition}" for condition in conditions(intrinsic)))
    for suffix, layout in intrinsic.layouts.items():
        yield from ("", f"Packed, as {intrinsic.name}.{suffix}".rstrip(".") + ":", *aligned(layout_table(layout), "  "))
    yield from ("", f"Source: {intrinsic.source}")
