"""What a user asks to be built, and the files that it may read."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from cceinterp._cxx.build.compiler import Compiler
from cceinterp._cxx.build.toolkit import Toolkit
from cceinterp._cxx.errors import tidy
from cceinterp._diagnostics.source_files import read_source

_INCLUDE = re.compile(rb'(?:#[ \t]*(?:include|import)|__has_include)(?:_next)?[ \t(]*([<"])([^>"\r\n]+)[>"]')
_BARE_INCLUDE = re.compile(rb"include[ \t]+[A-Za-z_]")  # far quicker to look for than the whole directive
_COMPUTED_INCLUDE = re.compile(rb"(?<![^\r\n])[ \t]*#[ \t]*" + _BARE_INCLUDE.pattern)
_DIRECTIVE = re.compile(rb"#[ \t]*(?:define|undef)[ \t]+(\w+)")
SIMT_MACRO = "-D__NPU_COMPILER_INTERNAL_PURE_SIMT__"  # what the vendor's --enable-simt defines
_OF_THREADS = re.compile(rb"\b(?:threadIdx|blockIdx\.[xyz])\b|simt_api/|<<<[^;>,]*(?:,[^;>,]*){3}>>>")
_OF_CORES = re.compile(
    rb"__sim[dt]_vf__|__simt_callee__|__vector__|__cube__|__mix__|kernel_operator|asc_simd|async_invoke"
)
_COMMENT = re.compile(rb"//[^\r\n]*|/\*.*?\*/", re.DOTALL)


@lru_cache(maxsize=1024)
def _includes(text: bytes) -> list[tuple[bytes, bytes]]:
    """Each pass over each source asks, and a library of headers has hundreds."""
    return _INCLUDE.findall(text)


class Source(NamedTuple):
    """All that a build depends on, besides the contents of files and the kind of core."""

    compiler: Compiler
    path: Path
    target: str
    options: tuple[str, ...]  # -I and -D
    toolkit: Toolkit | None = None
    appended: str = ""  # code that instantiates a kernel template
    optimised: bool = False  # for long scalar loops; it cannot be debugged, and follows no wrapped or unset values

    @property
    def library(self) -> tuple[str, ...]:
        """The folders of the toolkit's own code."""
        return self.toolkit.folders if self.toolkit else ()

    @property
    def device_options(self) -> tuple[str, ...]:
        """The toolkit's headers must be reached by the paths under which their dialect is rewritten."""
        toolkit = self.toolkit
        return tuple(o for o in self.options if not (toolkit and o.startswith("-I") and toolkit.repeats(o[2:])))


class Files:
    """The source and every header of the user's that it could include, whatever its #ifs decide."""

    def __init__(self, source: Source) -> None:
        self.contents: dict[str, bytes] = {}
        self.from_toolkit: dict[str, str] = {}  # the toolkit's headers that these include: how each is spelt, its path
        self._toolkit, self._is_asc = source.toolkit, source.path.suffix.lower() == ".asc"
        self._source = source
        listed = (os.environ.get(name, "").split(os.pathsep) for name in ("CPATH", "CPLUS_INCLUDE_PATH"))
        self._folders = [option[2:] for option in source.device_options if option.startswith("-I")]
        self._folders += [*(folder for folders in listed for folder in folders if folder), "/usr/local/include"]
        self.add([str(source.path)])

    def add(self, paths: Iterable[str]) -> None:
        pending, seen = list(paths), set[tuple[str, str]]()
        while pending:
            if (path := pending.pop()) in self.contents or (path := tidy(path)) in self.contents:
                continue
            try:
                self.contents[path] = text = read_source(path)
            except OSError:  # the compiler says so, if it needs the file
                continue
            for bracket, name in _includes(text):
                if (wanted := (os.fsdecode(name), os.path.dirname(path) if bracket == b'"' else "")) not in seen:
                    seen.add(wanted)
                    pending += self._resolve(*wanted)

    def _resolve(self, name: str, beside: str) -> list[str]:
        candidates = (os.path.join(folder, name) for folder in (beside, *self._folders) if folder)
        found = [path for path in candidates if os.path.isfile(path)]
        if self._toolkit is None:
            return found
        own = [path for path in found if not self._toolkit.holds(path)]
        if not own and (header := next(iter(found), None) or self._toolkit.find(name)):
            self.from_toolkit[name] = header
        return own

    @property
    def is_ascendc(self) -> bool:
        return self._is_asc or bool(self.from_toolkit)

    @property
    def has_host_side(self) -> bool:
        """Whether the vendor would build it in two passes, as it does not an operator's kernel."""
        return self._is_asc or (self.is_ascendc and b"<<<" in self.code)

    @cached_property
    def is_simt(self) -> bool:
        """Whether it is meant for the vendor's --enable-simt: all its device code is that of threads."""
        if self._source.target != "dav-3510":
            return False
        told = any(option.startswith(SIMT_MACRO) for option in self._source.options)
        return told or bool(_OF_THREADS.search(self.code) and not _OF_CORES.search(self.code))

    @property
    def has_computed_includes(self) -> bool:
        """Only the preprocessor can tell which files those name."""
        return any(map(_COMPUTED_INCLUDE.search, filter(_BARE_INCLUDE.search, self.contents.values())))

    @property
    def macros(self) -> set[str]:
        """The names that any of the files define or undefine."""
        return {name.decode() for text in self.contents.values() for name in _DIRECTIVE.findall(text)}

    @cached_property
    def code(self) -> bytes:
        """All of it without comments, for guesses."""
        return b"\n".join(_COMMENT.sub(b"", text) for text in self.contents.values())
