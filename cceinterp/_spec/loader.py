"""Builds a Target from its folder in isa/, and rejects data that contradicts itself."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cache
from itertools import permutations
from typing import Any

from cceinterp._spec.data import ISA
from cceinterp._spec.layout import ConfigLayout, Field
from cceinterp._spec.model import (
    OPERAND_TYPES,
    REGISTER_TYPES,
    Buffer,
    Intrinsic,
    Operand,
    Register,
    Rule,
    Section,
    Target,
)

Table = dict[str, Any]
DEFAULT_TARGET = "dav-c220"
_MERGED = ("with", "operands")  # a member adds to these tables of its family, and replaces every other key
_ENTRY_KEYS = {
    *("doc", "pipe", "core", "source", "semantics", "unsupported", "forms", "use", "operands", "dtypes", "rules"),
    *("with", "layouts", "returns", "section", "advances"),
}


def read_toml(*path: str) -> Table:
    return tomllib.loads(ISA.joinpath(*path).read_text(encoding="utf-8"))


@cache
def target_names() -> tuple[str, ...]:
    """The default target first."""
    names = (item.name for item in ISA.iterdir() if item.joinpath("target.toml").is_file())
    return tuple(sorted(names, key=lambda name: (name != DEFAULT_TARGET, name)))


@cache
def enums() -> dict[str, dict[str, int]]:
    tables = read_toml("enums.toml")
    return {name: members for name, members in tables.items() if isinstance(members, dict)}


@cache
def tag_enums() -> tuple[str, ...]:
    return tuple(read_toml("enums.toml")["tags"])


@dataclass
class _Folder:
    """The merged files of one target, before they are turned into objects."""

    header: Table
    layouts: dict[str, ConfigLayout] = field(default_factory=dict)
    groups: dict[str, Table] = field(default_factory=dict)
    registers: dict[str, Table] = field(default_factory=dict)
    state: dict[str, Table] = field(default_factory=dict)
    entries: dict[str, Table] = field(default_factory=dict)
    instead: dict[str, str] = field(default_factory=dict)
    sections: list[Section] = field(default_factory=list)


@cache
def _folder(target: str) -> _Folder:
    folder = _Folder(read_toml(target, "target.toml"))
    base = _folder(folder.header["base"]) if "base" in folder.header else _Folder({})
    for shared in ("layouts", "groups", "registers", "state"):
        getattr(folder, shared).update(getattr(base, shared))
    borrowed: dict[str, Table] = {}
    for name in sorted(item.name for item in ISA.joinpath(target).iterdir()):
        if name.endswith(".toml"):
            data = read_toml(target, name)
            _absorb(folder, data)
            borrowed.update(_borrowed(data, base))
    folder.entries = borrowed | folder.entries
    return folder


def _absorb(folder: _Folder, data: Table) -> None:
    for name, layout in data.get("layout", {}).items():
        specs = {key: {"bits": spec} if isinstance(spec, str) else spec for key, spec in layout["fields"].items()}
        fields = tuple(Field.parse(key, **spec) for key, spec in specs.items())
        folder.layouts[name] = ConfigLayout(name, fields, layout["source"], layout.get("constant", 0))
    folder.groups.update(data.get("operands", {}))
    folder.registers.update(data.get("registers", {}))
    folder.state.update(data.get("state", {}))
    folder.instead.update(data.get("instead", {}))
    if about := data.get("about"):
        notes = {key: tuple(lines) for key, lines in about.items() if key != "title"}
        folder.sections.append(Section(about["title"], **notes))
    for family in data.get("family", ()):
        for name, entry in _members(family):
            if name in folder.entries:
                raise ValueError(f"isa: {name} is defined twice")
            folder.entries[name] = entry | {"section": data["about"]["title"]}


def _borrowed(data: Table, base: _Folder) -> Iterator[tuple[str, Table]]:
    for loan in data.get("borrow", ()):
        changes = {key: value for key, value in loan.items() if key != "names"}
        for pattern in loan["names"]:
            if not (names := [name for name in base.entries if fnmatchcase(name, pattern)]):
                raise ValueError(f"isa: the base target has nothing named {pattern}")
            yield from ((name, _merge(base.entries[name], changes)) for name in names)


def _merge(general: Table, special: Table) -> Table:
    merged = general | special
    for key in _MERGED:
        merged[key] = general.get(key, {}) | special.get(key, {})
    return merged


def _members(family: Table) -> Iterator[tuple[str, Table]]:
    common = {key: value for key, value in family.items() if key not in ("members", "suffix")}
    for name, member in family["members"].items():
        entry = _merge(common, {"doc": member} if isinstance(member, str) else member)
        for suffix in entry.pop("suffixes", [""]):
            variant = family.get("suffix", {}).get(suffix, {})
            yield name + suffix, _merge(entry, variant) | {"doc": f"{entry['doc']} {variant.get('doc', '')}".strip()}


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def _operand(name: str, spec: Table) -> Operand:
    spec = {key: tuple(value) if isinstance(value, list) else value for key, value in spec.items()}
    if "space" in spec:
        spec = {"type": "pointer", "spaces": tuple(spec.pop("space").split("|"))} | spec
    if "enum" in spec:
        members = enums()[spec["enum"]]
        spec = {"type": "u64", "values": tuple({members[name]: 0 for name in spec.get("names", members)})} | spec
    spec.setdefault("late", spec.get("type") == "scalar")
    operand = Operand(name, spec.pop("as", None) or snake_case(name), **spec)
    if operand.type not in OPERAND_TYPES:
        raise ValueError(f"{name} has the unknown type {operand.type}")
    return operand


def _intrinsic(name: str, entry: Table, folder: _Folder) -> Intrinsic:
    if unknown := entry.keys() - _ENTRY_KEYS:
        raise ValueError(f"unknown keys {sorted(unknown)}")
    if bool(entry.get("semantics")) == bool(entry.get("unsupported")) and entry.get("returns") != "address":
        raise ValueError("needs either semantics or unsupported")
    specs: Table = {}
    for group in (*(folder.groups[used] for used in entry.get("use", ())), entry["operands"]):
        for key, spec in group.items():
            specs[key] = specs.get(key, {}) | spec
    named = {key: _operand(key, spec) for key, spec in specs.items()}

    def parameter(token: str) -> Operand:
        if token.startswith("["):
            return replace(named[token[1:-1]], optional=True)
        word, _, layout = token.partition(":")
        return Operand(word, word, "u64", layout=folder.layouts[layout]) if layout else named[word]

    forms = tuple(tuple(map(parameter, form.split())) for form in entry["forms"])
    layouts = {suffix: folder.layouts[layout] for suffix, layout in entry.get("layouts", {}).items()}
    if not layouts:
        words = max(([p.layout for p in form if p.layout] for form in forms), key=len)
        layouts = dict(zip(("",) if len(words) == 1 else ("xm", "xt"), words, strict=False))
    typed = tuple(p.key for p in forms[0] if p.type in ("pointer", "pointers") and not p.dtype)
    taken = [p for form in forms for p in form]
    in_function = any(p.type in REGISTER_TYPES or p.enum in tag_enums() for p in taken)
    in_function |= entry.get("returns") in REGISTER_TYPES
    if in_function:
        typed = tuple(dict.fromkeys(p.key for p in taken if p.type == "vector" and not p.dtype))
    rows = [row.split() for row in entry.get("dtypes", ())]
    if any(len(row) not in (1, len(typed)) for row in rows) or bool(typed) != bool(rows):
        raise ValueError(f"each dtypes row needs one type, or one for each of {typed}")
    return Intrinsic(
        name=name,
        doc=entry["doc"],
        section=entry["section"],
        pipe=entry["pipe"],
        core=entry["core"],
        source=entry["source"],
        semantics=entry.get("semantics", ""),
        unsupported=entry.get("unsupported", ""),
        forms=forms,
        operands={p.key: p for p in named.values()} | {p.key: p for p in forms[0] if not p.layout},
        typed=typed,
        dtypes=tuple(row for tokens in rows for row in _dtype_rows(tokens, len(typed))),
        rules=tuple(Rule(**rule) for rule in entry.get("rules", ())),
        constants=entry["with"],
        layouts=layouts,
        returns=entry.get("returns", ""),
        in_function=in_function,
        advances=entry.get("advances", ""),
    )


def _dtype_rows(tokens: list[str], count: int) -> list[tuple[str, ...]]:
    """A lone token means that all pointers have the same type, whichever of its alternatives that is."""
    return [(name,) * count for name in tokens[0].split("|")] if len(tokens) == 1 else [tuple(tokens)]


def _flag_pairs(core: Table) -> frozenset[tuple[str, str]]:
    def pairs(key: str) -> set[tuple[str, str]]:
        return {(text.partition(">")[0], text.partition(">")[2]) for text in core.get(key, ())}

    return frozenset(set(permutations(core["flags_among"], 2)) - pairs("flags_except") | pairs("flags_also"))


@cache
def load_target(name: str) -> Target:
    folder = _folder(name)
    header = folder.header
    intrinsics = {}
    for member, entry in folder.entries.items():
        try:
            intrinsics[member] = _intrinsic(member, entry, folder)
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"isa/{name}: {member}: {error!r}") from error
    buffers = {key: Buffer(key, **spec) for key, spec in header["buffers"].items()}
    buffers |= {key: Buffer(key, state=True, **spec) for key, spec in folder.state.items()}
    kinds = ("coupled",) if "coupled" in header["core"] else ()
    return Target(
        name=name,
        doc=header["doc"],
        source=header["source"],
        cores=header["cores"],
        pipes={kind: tuple(core["pipes"]) for kind, core in header["core"].items()},
        flag_pairs={kind: _flag_pairs(core) for kind, core in header["core"].items()},
        buffers={key: replace(buffer, cores=kinds or tuple(buffer.cores)) for key, buffer in buffers.items()},
        registers={
            key: replace(Register(key, **spec), layout=folder.layouts[spec["layout"]] if "layout" in spec else None)
            for key, spec in folder.registers.items()
        },
        intrinsics=intrinsics,
        sections=tuple(folder.sections),
        instead=folder.instead,
        vector_in_order=header.get("vector_in_order", False),
    )
