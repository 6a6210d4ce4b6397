"""Why a source could not be built, as a finding."""

from __future__ import annotations

import os
import re
from itertools import takewhile

from cceinterp._diagnostics.finding import Fault, KernelError, Site
from cceinterp._diagnostics.sites import SourceLocation
from cceinterp._diagnostics.source_files import read_source
from cceinterp._diagnostics.sources import display_path, register_source, source_line
from cceinterp._memory.current import host_error

_MESSAGE = re.compile(r"^(.+?):(\d+):(\d+): (fatal error|error|note): (.*)$", re.MULTILINE)
_UNPLACED = re.compile(r"(?:In file included.*\n)*(?:fatal |<(?:command line|request)>:\d+:\d+: )error: (.*)")
_LINES_SHOWN, _ERRORS_SHOWN = 12, 3
_TOOLKIT_HEADER = re.compile(
    r"'(?:kernel_(?:operator|tensor|tpipe|basic_intf|tiling/)|(?:lib|tiling|(?:c|adv|basic|tensor|simt)_api)/)"
)
_UNKNOWN_NAME = re.compile(r"use of undeclared identifier|unknown type name|no (?:member|template|type) named")
_MISSING_MACRO = re.compile(r"(?:use of undeclared identifier|unknown type name) '([A-Z][A-Z0-9_]{2,})'")
HOW_TO_GET_TOOLKIT = (
    "Ascend C needs the vendor's headers: run `git clone https://gitcode.com/cann/asc-devkit`, and pass that folder, or"
    " an installed CANN's, as `--toolkit DIR`, `toolkit=` or CCEINTERP_TOOLKIT"
)


def decode(source: bytes) -> str:
    """Source text in UTF-8 or GBK, with any line endings."""
    source = source.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    try:
        return source.decode()
    except UnicodeDecodeError:
        return "\n".join(map(_decode_line, source.split(b"\n")))


def _decode_line(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.decode("gb18030", "replace")


def tidy(path: str) -> str:
    """Without its dots, unless they climb out of a link."""
    short = os.path.normpath(path)
    return short if short == path or os.path.realpath(short) == os.path.realpath(path) else path


def remember_source(file: str) -> None:
    """Lets findings and the debugger show `file` as it is now."""
    try:
        register_source(file, decode(read_source(file)))
    except (OSError, ValueError):  # named by a #line directive
        register_source(file, "")


def location(file: str, line: int, column: int, function: str = "") -> SourceLocation:
    """From clang's column, which counts bytes from 1."""
    column = len(source_line(file, line).encode()[: max(column - 1, 0)].decode(errors="ignore"))
    return SourceLocation(file, line, function, column, column)


def refusal(message: str, hint: str) -> KernelError:
    """At the line that called ci.compile."""
    return host_error(Fault("compile", message, hint), "ci.compile")


def error_at(file: str, line: int, column: int, message: str, hint: str) -> KernelError:
    remember_source(file)
    where = location(file, line, column)
    fault = Fault("compile", f"{display_path(file)}:{line}:{where.column + 1}: {message}", hint)
    return KernelError([fault.at(Site(file, line, "", "", "", stack=(where,)))])


def compile_error(output: str, core: str, library: tuple[str, ...] = ()) -> KernelError:
    """The first of clang's errors, with what followed it as notes. `library` has the toolkit's folders, if any."""
    if match := _UNPLACED.match(output):
        return refusal(match[1], "check this call, and that the sources are in UTF-8 or GBK")
    placed = (match.groups() for match in _MESSAGE.finditer(output) if not match[1].startswith(("<", "device.ll")))
    messages = [(tidy(file), *rest) for file, *rest in placed]
    while messages and messages[0][3] == "note":
        del messages[0]
    if not messages:
        hint = "this is a fault of the compiler or of cceinterp, unless the notes name something in your source"
        error = refusal("the build failed", "define it in the source or a header" if "undefined" in output else hint)
        error.diagnostics[0].notes += [line[:300] for line in output.strip().splitlines()[:_LINES_SHOWN]]
        return error
    errors = [n for n, message in enumerate(messages) if message[3] != "note"]
    (file, line, column, _, text), *rest = messages[: errors[_ERRORS_SHOWN] if errors[_ERRORS_SHOWN:] else None]
    if file.startswith(folders := tuple(os.path.join(folder, "") for folder in library)):
        chain = takewhile(lambda message: message[3] == "note", rest)
        if user := next((m for m in chain if m[4].endswith("requested here") and not m[0].startswith(folders)), None):
            rest = [(file, line, column, "note", "the library refuses it here"), *(m for m in rest if m is not user)]
            file, line, column = user[:3]
    hint = f"this is the build for the {core} core; docs/cxx.md lists what differs from the vendor's compiler"
    if _UNKNOWN_NAME.match(text):
        hint = f"if the name is another chip's, choose that chip, as with --target dav-3510 for a 950; {hint}"
    if macro := _MISSING_MACRO.match(text):
        hint = f"if the project's build defines it, as a CMakeLists.txt may, pass -D {macro[1]}=VALUE; {hint}"
    if "<U+FFFD>" in text:
        hint = "save this file as UTF-8 or GBK; it is in another encoding, such as UTF-16"
    if text.endswith("file not found"):
        hint = "name its directory with -I, or in ci.compile(..., include=[...])"
        hint = HOW_TO_GET_TOOLKIT if _TOOLKIT_HEADER.match(text) and not library else hint
    error = error_at(file, int(line), int(column), text, hint)
    notes = [f"{display_path(f)}:{n}:{c}: {'' if kind == 'note' else 'error: '}{t}" for f, n, c, kind, t in rest]
    if len(notes) > _LINES_SHOWN:  # a chain of instantiations ends in the user's file
        notes[_LINES_SHOWN // 2 : -_LINES_SHOWN // 2] = ["..."]
    error.diagnostics[0].notes += notes
    return error
