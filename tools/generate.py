"""Writes the files that derive from isa/: the index of names, the type stubs and the reference pages."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from cceinterp._spec import reference  # noqa: E402
from cceinterp._spec.index import ENUMS  # noqa: E402
from cceinterp._spec.loader import enums, load_target, tag_enums, target_names  # noqa: E402
from cceinterp._spec.model import (  # noqa: E402
    INTEGER_TYPES,
    OTHER_REGISTERS,
    REGISTER_TYPES,
    VECTOR_TYPES,
    Buffer,
    Intrinsic,
    Operand,
    Target,
)

NOTICE = "Generated from isa/ by tools/generate.py."
STUB_HEAD = f'''\
"""Every CCE intrinsic, enumerator and element type under its C name. {NOTICE}"""

# fmt: off
# ruff: noqa
# mypy: disable-error-code="overload-cannot-match, overload-overlap"
from collections.abc import Sequence
from typing import SupportsFloat, SupportsIndex, overload

from cceinterp._machine.conventions import {{helpers}}
from cceinterp._machine.functions.scope import VectorScope, hardware_loop as hardware_loop
from cceinterp._machine.functions.variables import RegisterVariable, variable as variable
from cceinterp._memory.dtypes import {{dtypes}}
from cceinterp._memory.pointer import Pointer
'''
FIDELITY_HEAD = """\
How closely each family follows the device. Nothing here was run on an NPU: *exact* means bit for bit what the
vendor's documents, library and published test data give, and *assumed* marks our choice where they are silent.
dav-3510 and dav-m200 list only what differs from dav-c220."""
HELPERS = "bitcast bt ca cb cbuf cc fbuf gm is_cube is_vector sizeof ubuf"
DTYPES = """bfloat16 float4_e1m2x2 float4_e2m1x2 float8_e4m3fn float8_e5m2 float8_e8m0fnu float32 half hifloat8
    int8 int16 int32 int64 uint8 uint16 uint32 uint64 void"""
_RESULTS = {"": "None", "half": "float", "predicate": "RegisterVariable", "address": "RegisterVariable"}


def by_name(targets: list[Target]) -> dict[str, list[Intrinsic]]:
    found = defaultdict(list)
    for target in targets:
        for name, intrinsic in target.intrinsics.items():
            found[name].append(intrinsic)
    return dict(sorted(found.items()))


def index(targets: list[Target]) -> Iterator[str]:
    yield from (f'"""The names in isa/, so that an import need not parse it. {NOTICE}"""', "")
    yield from ("# fmt: off", "# ruff: noqa: E501")
    yield f"TARGETS = { ({target.name: target.coupled for target in targets})!r}  # whether each is coupled"
    yield f"TAGS = {tag_enums()!r}"
    yield from ("ENUMS = {", *(f"    {name!r}: {members!r}," for name, members in enums().items()), "}")
    docs = (f"    {name!r}: {versions[0].doc!r}," for name, versions in by_name(targets).items())
    yield from ("INTRINSICS = {", *docs, "}")


def parameter(operand: Operand, intrinsic: Intrinsic) -> str:
    kind, updated = annotation(operand), "count" if intrinsic.advances == "lanes" else "base"
    if intrinsic.advances and operand.key == updated:
        kind += f" | variable[{'Pointer' if operand.spaces else 'int'}]"
    return f"{operand.name}: {kind}{' = ...' * operand.optional}"


def annotation(operand: Operand) -> str:
    if operand.type in REGISTER_TYPES:
        return "RegisterVariable"
    if operand.type == "pointer":
        return "Pointer | int" if operand.integer else "Pointer"
    lists = {"pointers": "Sequence[Pointer]", "integers": "Sequence[SupportsIndex]"}
    return "SupportsIndex" if operand.type in INTEGER_TYPES else lists.get(operand.type, "SupportsFloat")


def stubs(targets: list[Target]) -> Iterator[str]:
    exports = {"helpers": HELPERS, "dtypes": DTYPES}
    yield STUB_HEAD.format(**{key: ", ".join(f"{n} as {n}" for n in names.split()) for key, names in exports.items()})
    yield from (f"{name}: int" for members in enums().values() for name in members)
    yield "__VEC_SCOPE__: VectorScope"
    yield from (f"def vector_{name}() -> RegisterVariable: ..." for name in (*VECTOR_TYPES, *OTHER_REGISTERS))
    for name, versions in by_name(targets).items():
        overloads: dict[str, Intrinsic] = {}
        for intrinsic in versions:
            for form in intrinsic.forms:
                overloads.setdefault(", ".join(parameter(p, intrinsic) for p in form), intrinsic)
        for parameters, intrinsic in overloads.items():
            yield "\n@overload" if len(overloads) > 1 else ""
            yield f"def {name}({parameters}) -> {_RESULTS.get(intrinsic.returns, 'int')}:"
            yield f'    """{intrinsic.doc}"""'


def markdown_table(rows: reference.Table) -> Iterator[str]:
    used = [n for n in range(len(rows[0])) if any(row[n] for row in rows[1:])]
    heading, *body = [[row[n].replace("|", "\\|") for n in used] for row in rows]
    for row in ([cell.capitalize() for cell in heading], ["---"] * len(used), *body):
        yield f"| {' | '.join(row)} |"
    yield ""


def family_text(members: list[Intrinsic], target: Target) -> Iterator[str]:
    """Intrinsics with the same operands share one entry."""
    first = members[0]
    yield from (f"### {first.name}{f' and {len(members) - 1} more' * (len(members) > 1)}", "")
    rows = [
        (
            f"`{i.name}`",
            i.doc + f" **Not modelled:** {i.unsupported}" * bool(i.unsupported),
            reference.dtypes_line(i),
            i.source,
        )
        for i in members
    ]
    yield from markdown_table([("intrinsic", "does", "types", "source"), *rows])
    yield from (f"{reference.placement(first, target)}.", "", "```text", *reference.signatures(first), "```", "")
    if table := reference.operand_table(first, target):
        yield from markdown_table(table)
    if first.rules:
        yield from ("Must hold: " + "; ".join(f"`{text}`" for text in reference.conditions(first)) + ".", "")
    for suffix, layout in first.layouts.items():
        fields = ", ".join(f"{field.name} {field.bits}" for field in layout.fields)
        yield from (f"Packed{f' (.{suffix})' if suffix else ''}: {fields}.", "")


def _size(buffer: Buffer) -> str:
    return f"{buffer.bytes:,}" + f", of which the last {buffer.reserved:,} are reserved" * bool(buffer.reserved)


def target_page(target: Target) -> Iterator[str]:
    yield from (f"# {target.name}", "", f"<!-- {NOTICE} -->", "", target.doc, "")
    yield from (f"{target.cores} {'' if target.coupled else 'cube '}cores by default. Source: {target.source}.", "")
    buffers = [(b.label, f"`{b.name}`", _size(b), str(b.align)) for b in target.buffers.values() if not b.state]
    yield from markdown_table([("buffer", "pointer", "bytes", "alignment"), *buffers])
    sections: dict[str, dict[object, list[Intrinsic]]] = defaultdict(lambda: defaultdict(list))
    for i in target.intrinsics.values():
        sections[i.section][i.pipe, i.core, i.forms, i.rules, i.returns, tuple(i.layouts.items())].append(i)
    for title, families in sorted(sections.items()):
        yield from (f"## {title}", "")
        for members in families.values():
            yield from family_text(members, target)


def fidelity(targets: list[Target]) -> Iterator[str]:
    yield from ("# Fidelity", "", f"<!-- {NOTICE} -->", "")
    yield from (FIDELITY_HEAD, "", (ROOT / "tools" / "agreement.md").read_text("utf-8").rstrip())
    for target in targets:
        yield from ("", f"## {target.name}")
        for section in target.sections:
            notes = {"Exact": section.exact, "Within a tolerance": section.approximate, "Assumed": section.assumed}
            if lines := [f"- **{kind}.** {note}" for kind, texts in notes.items() for note in texts]:
                yield from ("", f"### {section.title}", "", *lines)
        missing = defaultdict(list)
        for intrinsic in target.intrinsics.values():
            missing[intrinsic.unsupported].append(f"`{intrinsic.name}`")
        missing.pop("", None)
        if missing:
            yield from ("", "### Not modelled", "")
        for reason, names in missing.items():
            more = f" and {len(names) - 6} more" if len(names) > 6 else ""
            yield f"- {', '.join(names[:6])}{more}: {reason}"


def generated() -> dict[Path, str]:
    targets = [load_target(name) for name in target_names()]
    files = {"cceinterp/_spec/index.py": index(targets), "cceinterp/cce.pyi": stubs(targets)}
    files |= {"docs/fidelity.md": fidelity(targets)} | {f"docs/isa/{t.name}.md": target_page(t) for t in targets}
    return {ROOT / path: "\n".join(lines).rstrip() + "\n" for path, lines in files.items()}


if __name__ == "__main__":
    ENUMS.update(enums())  # the index may be older than isa/
    for path, text in generated().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
