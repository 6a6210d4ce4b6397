"""The toolkit's host tiling library. Of its hundred sources, only those that a program needs are built."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path

from cceinterp._cxx.build import cache as builds
from cceinterp._cxx.build.header import INCLUDE
from cceinterp._cxx.build.source import Source
from cceinterp._cxx.hostpass.objects import LANGUAGE, TO_IR, HostIr, HostObject, cached_object, run_compiler

_SOURCES = ("impl/adv_api/tiling/**/*.cpp", "impl/adv_api/detail/host_log.cpp", "impl/utils/tiling/**/*.cpp")
_HEADERS = ("include/utils/tiling/platform", "include/utils", "impl/adv_api/tiling")
_LOADER = tuple(f"-D{name}=__cce_{name}" for name in ("dlopen", "dlsym", "dlclose"))  # runtime/host.cpp has these
# A definition starts at the margin, and its name is the last before its parameters or its value.
_DEFINITION = re.compile(r"^(?!static |using |#|const |constexpr )(?=\w)[^(=;\n]*?\b(?:(\w+)::)?~?(\w+)\s*[(=;]", re.M)
_NAMESPACE = re.compile(r"^namespace (\w+)", re.MULTILINE)


class TilingLibrary:
    def __init__(self, like: Source) -> None:
        assert like.toolkit is not None
        self._like, self._toolkit = like, like.toolkit
        self._taken: set[Path] = set()

    @cached_property
    def _definers(self) -> dict[tuple[str, str], set[Path]]:
        """The sources that seem to define each name, by its class or namespace."""
        found: dict[tuple[str, str], set[Path]] = {}
        for path in (path for pattern in _SOURCES for path in self._toolkit.root.glob(pattern)):
            text = path.read_text(encoding="latin-1")
            namespaces = set(_NAMESPACE.findall(text))
            for owner, name in set(_DEFINITION.findall(text)):
                for scope in (owner,) if owner else namespaces:
                    found.setdefault((scope, name), set()).add(path)
        return found

    def sources_for(self, symbols: Collection[str]) -> list[Path]:
        """Each source is given once."""
        wanted = {path for symbol in symbols for key in _keys(symbol) for path in self._definers.get(key, ())}
        wanted -= self._taken
        self._taken |= wanted
        return sorted(wanted)

    def build(self, path: Path) -> HostObject:
        root, source = self._toolkit.root, self._like._replace(path=path)

        def to_ir() -> HostIr:
            builds.announce(f"building {path.name} of the toolkit's tiling library")
            own = (f"-I{root / folder}" for folder in _HEADERS)
            options = (
                *LANGUAGE,
                *TO_IR,
                "-g0",
                *_LOADER,
                *self._toolkit.include_flags,
                *own,
                "-idirafter",
                str(INCLUDE),
            )
            with builds.scratch() as directory:
                run_compiler(source, directory, *options, path, "-o", "tiling.ll")
                return directory.joinpath("tiling.ll").read_text(encoding="latin-1"), ()

        key = builds.digest(self._toolkit.key, str(path), path.read_bytes())
        return cached_object(source, key, to_ir)


def names_in(symbol: str) -> list[str]:
    """The parts of the qualified name in a mangled symbol. A constructor or destructor repeats its class."""
    start = re.match(r"_Z(?:T[VI])?(N?)K?", symbol)
    if start is None:
        return [symbol]
    names: list[str] = []
    position = start.end()
    while (length := re.compile(r"\d+").match(symbol, position)) and (start[1] or not names):
        position = length.end() + int(length[0])
        names.append(symbol[length.end() : position])
    special = symbol.startswith("_ZT") or (start[1] and symbol[position : position + 1] in ("C", "D"))
    return names + names[-1:] if special else names


def _keys(symbol: str) -> Iterator[tuple[str, str]]:
    if len(names := names_in(symbol)) > 1 and not names[0].startswith("__"):
        yield names[-2], names[-1]
