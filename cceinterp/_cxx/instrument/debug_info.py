"""Source positions and kernel signatures, from the metadata of the IR."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from cceinterp._cxx import wire

_NODE = re.compile(r"^!(\d+) = (?:distinct )?(.*)$", re.MULTILINE)
_FIELD = re.compile(r'(\w+): (?:"([^"]*)"|!?([^,)]*))')
_PARAMETER = re.compile(r'!DILocalVariable\(name: "([^"]*)", arg: (\d+), scope: !(\d+)')
_TRANSPARENT = ("typedef", "const_type", "volatile_type", "restrict_type", "enumeration_type")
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


def _unescape(text: str) -> str:
    raw = re.sub(rb"\\(\\|[0-9A-F]{2})", lambda m: m[1] if m[1] == b"\\" else bytes([int(m[1], 16)]), text.encode())
    return os.fsdecode(raw)


class DebugInfo:
    def __init__(self, metadata: str) -> None:
        self._text: dict[str, str] = dict(_NODE.findall(metadata))
        self._names = {(scope, int(number)): _unescape(name) for name, number, scope in _PARAMETER.findall(metadata)}
        self._nodes: dict[str, dict[str, str]] = {}

    def _node(self, number: str) -> dict[str, str]:
        if number not in self._nodes:
            text = self._text.get(number, "")
            self._nodes[number] = {key: _unescape(quoted) or bare for key, quoted, bare in _FIELD.findall(text)}
            self._nodes[number]["node"] = text.partition("(")[0]
        return self._nodes[number]

    def _items(self, number: str) -> list[str]:
        return re.findall(r"\d+|null", self._text.get(number, ""))

    def position(self, number: str) -> Position:
        """Of an instruction or of a function."""
        node = scope = self._node(number)
        while "file" not in scope and "scope" in scope:
            scope = self._node(scope["scope"])
        file = self._node(scope.get("file", ""))
        while scope["node"] != "!DISubprogram" and "scope" in scope:
            scope = self._node(scope["scope"])
        name = scope.get("name", "")
        name = "a lambda" if name.startswith("operator()") and self._in_closure(scope) else name
        name = name if name.startswith("operator") else name.partition("<")[0]
        path = os.path.join(file.get("directory", ""), file.get("filename", ""))
        path = tidy if (tidy := os.path.normpath(path)) == path or os.path.exists(tidy) else path
        return Position(path, int(node.get("line", 0)), int(node.get("column", 0)), name)

    def variable(self, number: str) -> Position | None:
        """Of a variable with static storage, whose name stands for the function's."""
        variable = self._node(number).get("var")
        return self.position(variable)._replace(function=self._node(variable).get("name", "")) if variable else None

    def _in_closure(self, function: dict[str, str]) -> bool:
        return not self._node(function.get("scope", "")).get("name")

    def full_name(self, function: str) -> str:
        """With its namespaces and template arguments."""
        node = self._node(function)
        name = node["name"]
        while (node := self._node(node.get("scope", "")))["node"] == "!DINamespace":
            name = f"{node['name']}::{name}" if "name" in node else name
        return name

    def parameters(self, function: str) -> list[Parameter]:
        types = self._items(self._node(self._node(function)["type"])["types"])[1:]
        return [self._parameter(self._names.get((function, n), f"argument{n - 1}"), t) for n, t in enumerate(types, 1)]

    def _plain(self, number: str) -> dict[str, str]:
        node = self._node(number)
        while node.get("tag", "").removeprefix("DW_TAG_") in _TRANSPARENT:
            node = self._node(node.get("baseType", ""))
        return node

    def _parameter(self, name: str, number: str) -> Parameter:
        node = self._plain(number)
        size, tag = int(node.get("size", 0)) // 8, node.get("tag", "").removeprefix("DW_TAG_")
        if tag == "pointer_type":
            return Parameter(name, "pointer", _element(self._plain(node.get("baseType", ""))), 8)
        if tag in ("structure_type", "class_type", "union_type"):
            kind = "struct" if size > 1 or self._has_data(node) else "empty"
            return Parameter(name, kind, node.get("name") or self._node(number).get("name", "struct"), size)
        if (element := _element(node)) == "void":
            return Parameter(name, "other", node.get("name", tag.replace("_", " ")), size)
        return Parameter(name, "bool" if node["encoding"] == "DW_ATE_boolean" else "number", element, size)

    def _has_data(self, struct: dict[str, str]) -> bool:
        members = map(self._node, self._items(struct.get("elements", "")))
        return any(member.get("tag") == "DW_TAG_member" and "size" in member for member in members)


def _element(node: dict[str, str]) -> str:
    encoding = node.get("encoding", "")
    integer = f"{'int' if '_signed' in encoding else 'uint'}{node.get('size')}"
    name = _FLOATS.get(node["name"]) if encoding == "DW_ATE_float" else integer if encoding else None
    return name if name in wire.TYPES else "void"
