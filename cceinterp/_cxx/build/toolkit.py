"""The user's copy of the Ascend C library: a checkout of asc-devkit, or an installed CANN."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

from cceinterp._cxx.build import cache as builds
from cceinterp._cxx.build import installation, overlay, patches
from cceinterp._cxx.build.dialect import syntax
from cceinterp._cxx.errors import HOW_TO_GET_TOOLKIT, decode, refusal

SETTING = "CCEINTERP_TOOLKIT"
TRIED = ("9.1",)
# Where the folder with include/ and impl/ may be, from a checkout, from CANN's folder and from the one above it.
_PLACES = (".", "asc", "*-linux/asc", "latest/*-linux/asc", "cann/*-linux/asc", "ascend-toolkit/latest/*-linux/asc")
_PLACES_BEFORE_9 = ("*-linux/tikcpp/tikcfw", "latest/*-linux/tikcpp/tikcfw")
_SEARCHED = (
    *("impl/adv_api", "impl/basic_api", "impl/c_api", "impl/basic_api/reg_compute", "impl/simt_api", "impl/utils"),
    *(".", "include", "include/adv_api", "include/basic_api", "include/aicpu_api", "include/c_api"),
    *("include/basic_api/reg_compute", "include/simt_api", "include/utils"),
    *("impl", "impl/micro_api", "include/micro_api"),  # 9.0 needs these
)
_SEARCHED_BEFORE_9 = (".", "interface", "impl")
_HEADER_SUFFIXES = (".h", ".hpp", ".inc", ".def")
_VERSION = re.compile(r'(?:asc-devkit VERSION "|^Version=)([^"\s]+)', re.MULTILINE)
_VERSION_FILES = ("version.cmake", "share/info/asc-devkit/version.info", "compiler/version.info")
_WORDS = "words"
_ONLY_WORDS = bytes(byte if (chr(byte).isalnum() and byte < 128) or byte == ord("_") else 32 for byte in range(256))


class Toolkit:
    """Its headers are read where they are, through an overlay of those that stock clang cannot take."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._before_9 = not root.joinpath("include", "kernel_operator.h").is_file()
        self._trees = [str(root)] if self._before_9 else [str(root / "include"), str(root / "impl")]

    @cached_property
    def version(self) -> str:
        for folder in (self.root, *self.root.parents[:3]):
            for path in map(folder.joinpath, _VERSION_FILES):
                if path.is_file() and (match := _VERSION.search(decode(path.read_bytes()))):
                    return match[1]
        return "unknown"

    @property
    def doubt(self) -> str:
        """What to tell the user of a version that has not been tried."""
        if ".".join(self.version.split(".")[:2]) in TRIED:
            return ""
        return f"the toolkit in {self.root} is of an untried version, {self.version}; try {TRIED[-1]} if a build fails"

    @cached_property
    def _headers(self) -> list[os.DirEntry[str]]:
        return [entry for tree in self._trees for entry in _walk(tree, ())]

    @cached_property
    def key(self) -> str:
        """Changes with any of its headers, and with what is made from them."""
        stamps = sorted(f"{e.path} {e.stat().st_size} {e.stat().st_mtime_ns}" for e in self._headers)
        return builds.digest(builds.recipe(__name__, syntax, installation, overlay, patches), "\n".join(stamps))

    @cached_property
    def _prepared(self) -> Path:
        if self.doubt:
            _say_once(self.doubt)
        return builds.entry(self.key, (overlay.FILE, _WORDS), self._prepare)

    def _rewritten(self, name: str, text: str) -> str:
        text = syntax.rewrite(text)
        return patches.patch(name, text) if any(word in text for word in patches.WORDS) else text

    def _prepare(self, into: Path) -> None:
        builds.announce(f"reading the toolkit in {self.root}")
        texts, words = {}, set[bytes]()
        for entry in self._headers:
            raw = Path(entry.path).read_bytes()
            words.update(raw.translate(_ONLY_WORDS).split())
            if (text := self._rewritten(entry.name, original := decode(raw))) != original:
                texts[entry.path] = text
        overlay.write_overlay(into, texts)
        into.joinpath(_WORDS).write_bytes(b" ".join([b"", *words, b""]))
        for name, text in ({} if self._before_9 else installation.installed_headers(self.root)).items():
            (path := into / "include" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(os.fsencode(text))

    @cached_property
    def _searched(self) -> list[str]:
        folders = [self.root / name for name in (_SEARCHED_BEFORE_9 if self._before_9 else _SEARCHED)]
        return [str(folder) for folder in (*folders, self._prepared / "include") if folder.is_dir()]

    @property
    def include_flags(self) -> tuple[str, ...]:
        return tuple(f"-I{folder}" for folder in self._searched)

    @property
    def options(self) -> tuple[str, ...]:
        """For device code."""
        return *self.include_flags, *overlay.overlay_options(self._prepared)

    @property
    def folders(self) -> tuple[str, ...]:
        """Those with the library's own code. The root is not one: a checkout keeps its examples there."""
        return *self._trees, str(self._prepared)

    def holds(self, file: str) -> bool:
        return os.path.normpath(file).startswith(tuple(folder + os.sep for folder in self.folders))

    def repeats(self, folder: str) -> bool:
        """Whether `folder` offers its headers under other paths, as an installed CANN's many links do."""
        real, installed = Path(os.path.realpath(folder)), self.root.name in ("asc", "tikcfw")
        if not real.is_relative_to(top := self.root.parents[self._before_9] if installed else self.root):
            return False
        if self.holds(str(real / "x")):
            return str(real) != os.path.normpath(folder)
        return installed and not {"ascendc", "tikcpp"}.isdisjoint(real.relative_to(top).parts)

    def find(self, name: str) -> str | None:
        """The header that `#include <name>` reaches."""
        paths = (os.path.normpath(os.path.join(folder, name)) for folder in self._searched)
        return next((path for path in paths if os.path.isfile(path) and self.holds(path)), None)

    def mentions(self, word: str) -> bool:
        return f" {word} ".encode() in self._words

    @cached_property
    def _words(self) -> bytes:
        return self._prepared.joinpath(_WORDS).read_bytes()


def _walk(folder: str, above: tuple[str, ...]) -> Iterator[os.DirEntry[str]]:
    """An installation has links to folders, and clang may reach a header through any of them."""
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return
    for entry in entries:
        if entry.name.endswith(_HEADER_SUFFIXES) and entry.is_file():
            yield entry
        elif entry.is_dir():
            link = (os.path.realpath(entry.path),) if entry.is_symlink() else ()
            if not link or link[0] not in above:
                yield from _walk(entry.path, above + link)


@cache
def _say_once(message: str) -> None:
    print(f"cceinterp: {message}", file=sys.stderr)


def _root_in(folder: Path) -> Path | None:
    for places, header in ((_PLACES, "include/kernel_operator.h"), (_PLACES_BEFORE_9, "kernel_operator.h")):
        for root in (root for place in places for root in ([folder] if place == "." else sorted(folder.glob(place)))):
            if os.path.isfile(root / header):
                return root.resolve()
    return None


def find_toolkit(given: str | os.PathLike[str] | None = None) -> Toolkit | None:
    """The one given, else the one in the setting, else an installed CANN's. Only the last may be a wrong folder."""
    named = os.fspath(given) if given is not None else os.environ.get(SETTING) or None
    if named is None:
        root = _root_in(Path(home)) if (home := os.environ.get("ASCEND_HOME_PATH")) else None
    elif (root := _root_in(Path(os.path.expanduser(named)))) is None:
        problem = "has no kernel_operator.h" if os.path.isdir(os.path.expanduser(named)) else "is not a folder"
        raise refusal(f"the toolkit {named}{f' (from {SETTING})' * (given is None)} {problem}", HOW_TO_GET_TOOLKIT)
    return Toolkit(root) if root else None
