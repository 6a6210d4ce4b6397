"""Makes the host's IR keep track of the line that it is at, and gives a body to each ACL call that it declares."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from typing import NamedTuple

_SYMBOL = r'@([\w$.-]+|"[^"]*")'
_FUNCTION = re.compile(r"^(define [^\n]* !dbg !(\d+) \{\n(?:[\w.]+:\n)?)(.*?\n)\}$", re.MULTILINE | re.DOTALL)
_NODE = re.compile(r"^!(\d+) = (?:distinct )?!DI(?:Location|Subprogram|File)\((.*)\)$", re.MULTILINE)
_FIELD = re.compile(r'(\w+): (?:"([^"]*)"|!?([^,]*))')
_STEP = re.compile(r"  (?:\S+ = )?(call|invoke|load|store|[su]div|[su]rem|unreachable|ret)\b")
_DIVISION = re.compile(r"(  \S+ = )([su]div|[su]rem) (i\d+) (\S+), (%[\w.]+|0\b)")
_DECLARED = "\n@__cce_frame = external thread_local global ptr\ndeclare void @__cce_divided_by_zero()\n"
_LINE = re.compile(r"!dbg !(\d+)")
_ACL = re.compile(r"^declare [^@\n]*@((?:acl|rt[A-Z]|rts[A-Z]|Hccl)\w+)\(.*$", re.MULTILINE)
_WORDS = ", ".join(f"i64 %a{n}" for n in range(8))  # every argument of an ACL call travels in a register of its own
_ENTER = """  %cce.frame = alloca [2 x i64]
  %cce.site = getelementptr i64, ptr %cce.frame, i64 1
  %cce.caller = load ptr, ptr @__cce_frame
  store ptr %cce.caller, ptr %cce.frame
"""


class HostSite(NamedTuple):
    file: str
    line: int
    function: str  # with its template arguments
    function_line: int


def with_sites(ir: str, files: Collection[str], first: int) -> tuple[str, list[HostSite]]:
    """Each function from `files` links a frame into a list, with the number of its site. They count from `first`."""
    nodes = dict(_NODE.findall(ir))
    sites: dict[HostSite, int] = {}
    divisions: set[tuple[str, ...]] = set()
    own = {os.path.normpath(file): file for file in files}

    def fields(number: str) -> dict[str, str]:
        return {key: _unescape(quoted) or bare for key, quoted, bare in _FIELD.findall(nodes.get(number, ""))}

    def rewrite(match: re.Match[str]) -> str:
        function = fields(match[2])
        place = fields(function.get("file", ""))
        file = own.get(os.path.normpath(os.path.join(place.get("directory", ""), place.get("filename", ""))))
        if file is None:
            return match[0]
        lines, current = [], None
        for text in match[3].replace("\n          to label ", " to label ").split("\n"):
            if not (step := _STEP.match(text)):
                current = current if text.startswith(" ") else None  # a block can be reached from any line
            elif step[1] == "ret":
                lines.append("  store volatile ptr %cce.caller, ptr @__cce_frame")
            elif (line := _line(nodes, text)) and line != current:
                current = line
                site = HostSite(file, line, function.get("name", ""), int(function.get("line", 0)))
                lines.append(f"  store volatile i64 {first + sites.setdefault(site, len(sites))}, ptr %cce.site")
                lines.append("  store volatile ptr %cce.frame, ptr @__cce_frame")
            if step and (division := _DIVISION.match(text)):
                divisions.add(division.group(2, 3))
                text = division.expand(r"\1call \3 @cce.\2.\3(\3 \4, \3 \5)") + text[division.end() :]
            lines.append(text)
        return match[1] + _ENTER + "\n".join(lines) + "}"

    ir = _FUNCTION.sub(rewrite, ir) + _DECLARED
    return ir + "".join(_checked_division(*division) for division in sorted(divisions)), list(sites)


def _checked_division(operation: str, kind: str) -> str:
    """By zero, it tells the interpreter and gives what AArch64 does. An optimising compiler may have dropped it."""
    return f"""
define internal {kind} @cce.{operation}.{kind}({kind} %a, {kind} %b) {{
  %zero = icmp eq {kind} %b, 0
  br i1 %zero, label %tell, label %divide
tell:
  call void @__cce_divided_by_zero()
  ret {kind} {"0" if "div" in operation else "%a"}
divide:
  %result = {operation} {kind} %a, %b
  ret {kind} %result
}}
"""


def _line(nodes: dict[str, str], text: str) -> int:
    match = _LINE.search(text)
    return int(nodes[match[1]].partition(",")[0].removeprefix("line: ")) if match else 0


def _unescape(text: str) -> str:
    raw = re.sub(r"\\(\\|[0-9A-F]{2})", lambda match: match[1] if match[1] == "\\" else chr(int(match[1], 16)), text)
    return os.fsdecode(raw.encode("latin-1"))


def with_acl_bodies(ir: str) -> str:
    """They are weak, so that a function of the same name in another source wins."""

    def define(match: re.Match[str]) -> str:
        name = match[1]
        return (
            f'@cce.{name} = private constant [{len(name) + 1} x i8] c"{name}\\00"\n'
            f"define weak i64 @{name}({_WORDS}) {{\n"
            f"  %result = call i64 @__cce_acl(ptr @cce.{name}, {_WORDS})\n  ret i64 %result\n}}"
        )

    return _ACL.sub(define, ir) + f"\ndeclare i64 @__cce_acl(ptr, {_WORDS})\n"


def symbols(ir: str) -> tuple[list[str], list[str]]:
    """Those that other objects can use, and those that it needs of them."""
    functions = re.findall(rf"^(define|declare) (?!internal|private)[^@\n]*{_SYMBOL}", ir, re.MULTILINE)
    variables = re.findall(rf"^{_SYMBOL} = (?!internal|private|appending)(\w+)", ir, re.MULTILINE)
    defined = [name for kind, name in functions if kind == "define"]
    defined += [name for name, kind in variables if not kind.startswith("extern")]
    needed = [name for kind, name in functions if kind == "declare" and not name.startswith("llvm.")]
    return defined, needed + [name for name, kind in variables if kind == "external"]
