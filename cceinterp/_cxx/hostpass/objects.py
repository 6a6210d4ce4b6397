"""From a source to an object for the host: preprocess, make plain C++, compile to IR, add sites, assemble."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cceinterp._cxx.build import cache as builds
from cceinterp._cxx.build.frontend import system_stamp
from cceinterp._cxx.build.header import INCLUDE, header
from cceinterp._cxx.build.overlay import overlay_options, write_overlay
from cceinterp._cxx.build.source import SIMT_MACRO, Files, Source
from cceinterp._cxx.errors import compile_error
from cceinterp._cxx.hostpass import sites
from cceinterp._cxx.hostpass.preamble import Parts, split
from cceinterp._cxx.hostpass.sites import HostSite
from cceinterp._cxx.hostpass.text import for_host, has_device_code
from cceinterp._diagnostics.finding import KernelError
from cceinterp._diagnostics.source_files import UNSAVED, is_unsaved
from cceinterp._diagnostics.sources import source_line
from cceinterp._spec.loader import load_target

DEVICE_SUFFIXES = (".asc", ".cce")
LANGUAGE = (
    *("-std=c++17", "-O0", "-w", "-fPIC", "-fsigned-char", "-ffp-contract=off", "-U_FORTIFY_SOURCE"),
    *("-fno-caret-diagnostics", "-fno-color-diagnostics", "-ferror-limit=3", "-fbracket-depth=1024"),
    *("-Wno-missing-template-arg-list-after-template-kw", "-Wno-invalid-constexpr", "-Wno-c++11-narrowing"),
)
TO_IR = ("-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes")
_PREPROCESSED = (*LANGUAGE, "-gline-tables-only", "-fdebug-compilation-dir=/", "-ftrivial-auto-var-init=zero")
_MACROS = ("-D__CCE__=1", "-D__NPU_HOST__=1")
_CLEARED = re.compile(r"((\w+)(?:\[[^\]]*\])+) *=? *\{ *0? *\};")
HostIr = tuple[str, Collection[str]]  # with the files whose functions get sites
_OBJECT, _MANIFEST = "host.o", "manifest.json"


class HostObject(NamedTuple):
    source: Source
    path: Path
    defined: frozenset[str]
    needed: frozenset[str]
    sites: dict[int, HostSite]


@cache
def recipe() -> str:
    """Changes whenever this package would build something else."""
    files = [*Path(__file__).parent.glob("*.py"), *INCLUDE.rglob("*.h"), INCLUDE.parent / "runtime" / "host.cpp"]
    return builds.digest(*(path.read_bytes() for path in sorted(files)))


def run_compiler(source: Source, directory: Path, *options: str | Path) -> bytes:
    result = source.compiler.run(*options, cxx=True, directory=directory)
    if result.returncode:
        error = compile_error(result.stderr.decode(errors="replace"), "host", source.library)
        error.diagnostics[0].hint = error.diagnostics[0].hint.replace("the host core", "the host")
        raise error
    return result.stdout


def host_object(source: Source, plain: Callable[[str], str] | None = None) -> HostObject:
    """With `plain`, the source has no device code, and its preprocessed text first goes through that function."""
    files, toolkit = Files(source), source.toolkit.key if source.toolkit else ""
    contents = [builds.digest(*item) for item in sorted(files.contents.items())]
    if files.has_computed_includes:
        contents += [repr(_preprocess(source, built_ins=True)[:2])]
    setting = (system_stamp(), toolkit, header(load_target(source.target)), *source.options, str(source.path))
    return cached_object(source, builds.digest(*setting, *contents), lambda: _host_ir(source, plain))


def _host_ir(source: Source, plain: Callable[[str], str] | None) -> HostIr:
    """A C++ file with no device code is plain C++, as for a host compiler, unless it needs the built-in types."""
    parts = _preprocess(source, built_ins=not plain)
    if plain:
        return _like_gcc(source, parts._replace(own=plain(parts.own)))
    if source.path.suffix.lower() not in DEVICE_SUFFIXES and not has_device_code(parts.own):
        try:
            return _like_gcc(source, _preprocess(source, built_ins=False))
        except KernelError as error:
            if not re.search("unknown type|undeclared|#error|no (member|template) named", error.diagnostics[0].message):
                raise
    return _compile(source, parts)


def _like_gcc(source: Source, parts: Parts) -> HostIr:
    """GCC, which usually builds such a file, lets `= {0}` clear an array of variable length."""
    while True:
        try:
            return _compile(source, parts)
        except KernelError as error:
            first = error.diagnostics[0]
            line = source_line(first.sites[0].file, first.sites[0].line) if "variable-sized" in first.message else ""
            cleared = _CLEARED.search(line)
            if not cleared or cleared[0] not in parts.own:
                raise
            cleared_later = f"{cleared[1]}; __builtin_memset({cleared[2]}, 0, sizeof {cleared[2]});"
            parts = parts._replace(own=parts.own.replace(cleared[0], cleared_later))


def _preprocess(source: Source, built_ins: bool) -> Parts:
    options = [*LANGUAGE, "-D__CCEINTERP__=1", *source.device_options, "-idirafter", str(INCLUDE)]
    options += source.toolkit.include_flags if source.toolkit else ()
    text = header(load_target(source.target))
    ours = builds.entry(builds.digest(text), ("cce.h",), lambda into: into.joinpath("cce.h").write_text(text))
    if built_ins:
        options += [SIMT_MACRO] * Files(source).is_simt
        options += [*_MACROS, "-include", str(ours / "cce.h"), "-include", str(INCLUDE / "cce_host.h")]
    with builds.scratch() as directory:
        if UNSAVED:
            unsaved = ((path, raw) for path, raw in Files(source).contents.items() if is_unsaved(path))
            write_overlay(directory, {path: raw.decode(errors="surrogateescape") for path, raw in unsaved})
            options += overlay_options(directory)
        output = run_compiler(source, directory, *options, "-E", "-x", "c++", source.path)
    folders = (f"{INCLUDE}/", f"{ours}/")
    return split(output, lambda file: file.startswith(folders) or bool(source.toolkit and source.toolkit.holds(file)))


def _precompiled(source: Source, preamble: bytes) -> Path:
    """The text has an entry of its own, since the compiler looks for it again where it first read it."""

    def write(into: Path) -> None:
        into.joinpath("preamble.h").write_bytes(for_host(preamble.decode("latin-1"), library=True).encode("latin-1"))

    def make(into: Path) -> None:
        builds.announce(f"precompiling the headers of {source.path.name} for the host")
        with builds.scratch() as directory:
            options = *_PREPROCESSED, *source.compiler.precompiling, "-x", "c++-header"
            run_compiler(source, directory, *options, text, "-o", into / "host.pch")

    text = (
        builds.entry(builds.digest(builds.recipe(for_host.__module__), preamble), ("preamble.h",), write) / "preamble.h"
    )
    return (
        builds.entry(builds.digest(str(text), source.compiler.banner, *_PREPROCESSED), ("host.pch",), make) / "host.pch"
    )


def _compile(source: Source, parts: Parts) -> HostIr:
    with builds.scratch() as directory:
        directory.joinpath("host.cpp").write_bytes(for_host(parts.own).encode("latin-1"))
        precompiled = ("-Xclang", "-include-pch", "-Xclang", _precompiled(source, parts.preamble))
        options = (*_PREPROCESSED, *TO_IR, *precompiled, "-Xclang", "-fno-validate-pch")
        run_compiler(source, directory, *options, "-x", "c++", "host.cpp", "-o", "host.ll")
        return directory.joinpath("host.ll").read_text(encoding="latin-1"), parts.files


def cached_object(source: Source, key: str, to_ir: Callable[[], HostIr]) -> HostObject:
    """`key` stands for all that `to_ir` reads."""
    key = builds.digest(recipe(), source.compiler.banner, key)
    first = int(key[:7], 16) << 32  # so that the sites of different objects differ

    def make(into: Path) -> None:
        with builds.scratch() as directory:
            ir, found = sites.with_sites(*to_ir(), first)
            defined, needed = sites.symbols(ir)
            directory.joinpath("sited.ll").write_text(sites.with_acl_bodies(ir), encoding="latin-1")
            exact = ("-mllvm", "-fast-isel=false") if "bfloat " in ir else ()  # the fast selector corrupts bfloat16
            options = ("-O0", "-g0", "-w", "-fPIC", *exact, "-c", "sited.ll", "-o", into / _OBJECT)
            run_compiler(source, directory, *options)
        into.joinpath(_MANIFEST).write_text(json.dumps([defined, needed, found]))

    folder = builds.entry(key, (_OBJECT, _MANIFEST), make)
    defined, needed, found = json.loads(folder.joinpath(_MANIFEST).read_text())
    numbered = {number: HostSite(*site) for number, site in enumerate(found, first)}
    return HostObject(source, folder / _OBJECT, frozenset(defined), frozenset(needed), numbered)
