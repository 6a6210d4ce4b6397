"""Source positions, names and types, from the metadata of the IR. A node is parsed when it is first asked for."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cceinterp._cxx import wire
from cceinterp._cxx.instrument import syntax
from cceinterp._cxx.instrument.ir import IrFunction

Node = dict[str, str]  # its fields, with a reference as the bare number; "node" is its kind, "tag" lacks DW_TAG_

_TRANSPARENT = ("typedef", "const_type", "volatile_type", "restrict_type", "enumeration_type")
_CONSTANT = re.compile(r"(?:DW_OP_const[us],|DIFlagStaticMember, extraData: i\d+) (-?\d+)")  # a global, or a class's
_FLOATS = {"_Float16": "half", "__bf16": "bfloat16", "float": "float32", "double": "float64"}


class Position(NamedTuple):
    file: str
    line: int
    column: int  # in bytes, from 1
    function: str


class Parameter(NamedTuple):
    name: str
    kind: str  # "pointer", "number", "bool", "struct", "empty" (a struct without data) or "other"
    type: str  # of a number or a pointer's elements: one of wire.TYPES; else its name
    size: int


def _fields(text: str) -> Node:
    kind, *flat = syntax.tokens(text.removeprefix("distinct ")) or [""]
    node = {"node": kind}
    at = 0
    for _ in range(flat.count(":")):
        at = flat.index(":", at + 1)
        value = flat[at + 1 + (flat[at - 1] == "value" and syntax.is_type(flat[at + 1]))]
        node[flat[at - 1]] = syntax.string(value) if value[0] == '"' else value.removeprefix("DW_TAG_").lstrip("!")
    return node


class DebugInfo:
    def __init__(self, metadata: str) -> None:
        self._text = {key[1:]: text for key, _, text in [line.partition(" = ") for line in metadata.split("\n")]}
        self._nodes: dict[str, Node] = {}
        self._scopes: dict[str, tuple[str, str]] = {}
        self._paths: dict[str, str] = {}

    def node(self, number: str) -> Node:
        return self._nodes.get(number) or self._nodes.setdefault(number, _fields(self._text.get(number, "")))

    def items(self, number: str) -> list[str]:
        """Of a list."""
        return [token.lstrip("!") for token in syntax.tokens(self._text.get(number, ""))[2:-1:2]]

    def position(self, number: str) -> Position:
        """Of an instruction or of a function."""
        node = self.node(number)
        file, function = self._scope(node["scope"] if node["node"] == "!DILocation" else number)
        return Position(file, int(node.get("line", 0)), int(node.get("column", 0)), function)

    def _scope(self, number: str) -> tuple[str, str]:
        """Its file, and the function that it lies in."""
        if number not in self._scopes:
            scope = self.node(number)
            if scope["node"] != "!DISubprogram" and "scope" in scope:
                file, name = self._scope(scope["scope"])
            else:
                file, name = "", scope.get("name", "")
                name = "a lambda" if name.startswith("operator()") and self._in_closure(scope) else name
                name = name if name.startswith("operator") else name.partition("<")[0]
            self._scopes[number] = self._path(scope["file"]) if "file" in scope else file, name
        return self._scopes[number]

    def _path(self, number: str) -> str:
        if number not in self._paths:
            file = self.node(number)
            path = os.path.join(file.get("directory", ""), file.get("filename", ""))
            self._paths[number] = tidy if (tidy := os.path.normpath(path)) == path or os.path.exists(tidy) else path
        return self._paths[number]

    def variable(self, number: str) -> Position | None:
        """Of a variable with static storage, whose name stands for the function's."""
        variable = self.node(number).get("var")
        return self.position(variable)._replace(function=self.node(variable).get("name", "")) if variable else None

    def constants(self, library: tuple[str, ...]) -> dict[str, tuple[str, int]]:
        """The element type and the bits of the user's named numbers, less any name that has several values."""
        found: dict[str, set[tuple[str, int]]] = {}
        for number, text in self._text.items():
            if ("DW_OP_const" in text or "extraData: i" in text) and (value := _CONSTANT.search(text)):
                node = self.node(self.node(number).get("var", number))
                kind = element_type(self.plain(node.get("type") or node.get("baseType", "")))
                if kind != "void" and "file" in node and not self._path(node["file"]).startswith(library):
                    found.setdefault(node["name"], set()).add((kind, int(value[1]) % 2**64))
            elif "DW_TAG_enumeration_type" in text and "file" in (node := self.node(number)):
                for name, member in (
                    () if self._path(node["file"]).startswith(library) else self.enumerators(number).items()
                ):
                    found.setdefault(name, set()).add(("int64", member % 2**64))
        return {name: values.pop() for name, values in found.items() if len(values) == 1}

    def _in_closure(self, function: Node) -> bool:
        return not self.node(function.get("scope", "")).get("name")

    def full_name(self, function: str) -> str:
        """With its namespaces and template arguments."""
        node = self.node(function)
        name = node["name"]
        while (node := self.node(node.get("scope", "")))["node"] == "!DINamespace":
            name = f"{node['name']}::{name}" if "name" in node else name
        return name

    def parameters(self, function: IrFunction) -> list[Parameter]:
        declared = [self.node(number) for instruction, number in function.body if instruction.opcode == "declare"]
        names = {int(node["arg"]): node["name"] for node in declared if "arg" in node and "name" in node}
        types = self.items(self.node(self.node(function.debug)["type"])["types"])[1:]
        return [self._parameter(names.get(n, f"argument{n - 1}"), kind) for n, kind in enumerate(types, 1)]

    def plain(self, number: str) -> Node:
        """A type without its typedefs and qualifiers."""
        node = self.node(number)
        while node.get("tag") in _TRANSPARENT:
            node = self.node(node.get("baseType", ""))
        return node

    def _data(self, struct: Node) -> list[str]:
        """Its members, bases or enumerators, without its many functions."""
        listed = self.items(struct.get("elements", ""))
        return [number for number in listed if not self._text.get(number, "").startswith("!DISubprogram")]

    def members(self, struct: Node, start: int = 0) -> Iterator[tuple[str, int, str]]:
        """The name, byte offset and type of each data member, with those of bases and of unnamed members."""
        return ((member["name"], offset, member["baseType"]) for member, offset in self.member_nodes(struct, start))

    def member_nodes(self, struct: Node, start: int = 0) -> Iterator[tuple[Node, int]]:
        for member in map(self.node, self._data(struct)):
            offset = start + int(member.get("offset", 0)) // 8
            if member.get("tag") == "inheritance" or (member.get("tag") == "member" and "name" not in member):
                yield from self.member_nodes(self.plain(member["baseType"]), offset)
            elif member.get("tag") == "member" and "size" in member:
                yield member, offset

    def enumerators(self, number: str) -> dict[str, int]:
        """Empty unless the type is an enum."""
        node = self.node(number)
        while node.get("tag") in _TRANSPARENT and node["tag"] != "enumeration_type":
            node = self.node(node.get("baseType", ""))
        listed = map(self.node, self._data(node) if node.get("tag") == "enumeration_type" else ())
        return {each["name"]: int(each["value"]) for each in listed}

    def template_arguments(self, function: str) -> dict[str, tuple[str, int | None]]:
        """The types and values of those of a function and its class that are integers, or element types."""
        found: dict[str, tuple[str, int | None]] = {}
        node = self.node(function)
        for owner in (self.node(node.get("scope", "")), node):
            for argument in map(self.node, self.items(owner.get("templateParams", ""))):
                value = argument.get("value", "")
                if "name" in argument and element_type(self.plain(kind := argument.get("type", ""))) != "void":
                    if argument["node"] == "!DITemplateTypeParameter":
                        found[argument["name"]] = kind, None
                    elif value.lstrip("-").isdigit() or value in ("true", "false"):
                        found[argument["name"]] = kind, int({"true": "1", "false": "0"}.get(value, value))
        return found

    def excerpt(self, types: Iterable[str]) -> str:
        """Metadata that describes only these types and all that they hold or point to."""
        kept: dict[str, str] = {}
        pending = list(types)
        while pending:
            if (number := pending.pop()) not in kept and number in self._text:
                kept[number], node = self._text[number], self.node(number)
                pending += [node.get("baseType", ""), *(data := self._data(node))]
                if "elements" in node:
                    kept[node["elements"]] = "!{" + ", ".join(f"!{member}" for member in data) + "}"
        return "\n".join(f"!{number} = {text}" for number, text in kept.items())

    def _parameter(self, name: str, number: str) -> Parameter:
        node = self.plain(number)
        size, tag = int(node.get("size", 0)) // 8, node.get("tag", "")
        if tag == "pointer_type":
            return Parameter(name, "pointer", element_type(self.plain(node.get("baseType", ""))), 8)
        if tag in ("structure_type", "class_type", "union_type") and element_type(node) == "void":
            kind = "struct" if size > 1 or any(self.members(node)) else "empty"
            return Parameter(name, kind, node.get("name") or self.node(number).get("name", "struct"), size)
        if (element := element_type(node)) == "void":
            return Parameter(name, "other", node.get("name", tag.replace("_", " ")), size)
        return Parameter(name, "bool" if node.get("encoding") == "DW_ATE_boolean" else "number", element, size)


def element_type(node: Node) -> str:
    if narrow := wire.NARROW_TYPES.get(node.get("name", "")):
        return narrow
    encoding = node.get("encoding", "")
    integer = f"{'int' if '_signed' in encoding else 'uint'}{node.get('size')}"
    name = _FLOATS.get(node["name"]) if encoding == "DW_ATE_float" else integer if encoding else None
    return name if name in wire.TYPES else "void"
