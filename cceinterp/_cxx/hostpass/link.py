"""Chooses the objects that a program needs of its libraries, and links them with the runtime."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from pathlib import Path

from cceinterp._cxx.build import cache as builds
from cceinterp._cxx.build.compiler import Compiler
from cceinterp._cxx.build.header import INCLUDE
from cceinterp._cxx.build.source import Source
from cceinterp._cxx.hostpass.objects import LANGUAGE, HostObject, recipe, run_compiler
from cceinterp._cxx.hostpass.tiling import TilingLibrary, names_in
from cceinterp._diagnostics.finding import Fault, KernelError, listing
from cceinterp._diagnostics.render import printable
from cceinterp._diagnostics.sources import display_path

# The toolkit's own libraries, for which the runtime stands in.
_STOOD_IN = frozenset(
    (
        *("ascendcl", "acl_rt", "runtime", "ascendc_runtime", "tiling_api", "platform", "register", "graph"),
        *("graph_base", "exe_graph", "c_sec", "unified_dlog", "ascendalog", "nnopbase", "msprofiler", "stdc++"),
    )
)
_LINES_SHOWN, _RIVALS_SHOWN = 12, 8


def chosen(
    given: Sequence[HostObject],
    library: Sequence[HostObject],
    tiling: TilingLibrary | None,
    pool: Executor,
    linked: Sequence[str] = (),
) -> list[HostObject]:
    """`given`, and whatever defines a symbol that those before it lack. A `linked` library may have `main`."""
    objects, spare = list(given), list(library)
    while True:
        missing = {"main"}.union(*(each.needed for each in objects)).difference(*(each.defined for each in objects))
        if found := next((each for each in spare if not missing.isdisjoint(each.defined)), None):
            spare.remove(found)
            objects.append(found)
            wanted = missing & found.defined
            rivals = [each for each in library if each in spare and not wanted.isdisjoint(each.defined)]
            if rivals:
                name = "::".join(names_in(symbol := min(wanted & rivals[0].defined))) or symbol
                announce_choice(name, [each.source.path for each in (found, *rivals) if symbol in each.defined])
        elif tiling and (sources := tiling.sources_for(missing)):
            spare += pool.map(tiling.build, sources)
        elif "main" in missing and _STOOD_IN.issuperset(linked):
            hint = "add the source that has it, or launch the kernels from Python with ci.compile(...)"
            names = listing([each.source.path.name for each in given] or ["these folders"], "or")
            raise KernelError([Fault("compile", f"there is no main function in {names}", hint).at()])
        else:
            return objects


def announce_choice(name: str, sources: Sequence[Path]) -> None:
    """The first of the sources that define `name` is used."""
    first, *others = (display_path(str(path)) for path in sources)
    others[_RIVALS_SHOWN:] = [f"{len(others) - _RIVALS_SHOWN} more"] if others[_RIVALS_SHOWN:] else []
    choice = f"using {name} from {first}, not from {listing(others, 'or')}; list a source to choose it"
    print(printable(f"cceinterp: {choice}"), file=sys.stderr)


def runtime_object(like: Source) -> Path:
    def make(into: Path) -> None:
        if like.compiler.is_zig:
            builds.announce("Zig may have to build its C++ library, which takes a few minutes")
        with builds.scratch() as directory:
            source = INCLUDE.parent / "runtime" / "host.cpp"
            run_compiler(like, directory, *LANGUAGE, "-g0", "-c", source, "-o", into / "runtime.o")

    key = builds.digest(recipe(), like.compiler.banner, "runtime")
    return builds.entry(key, ("runtime.o",), make) / "runtime.o"


def link(compiler: Compiler, objects: Iterable[Path], folders: Sequence[Path], libraries: Sequence[str]) -> Path:
    libraries = [name for name in libraries if name not in _STOOD_IN]
    options = [*map(str, objects)]
    options += [word for folder in folders for word in (f"-L{folder}", "-Xlinker", "-rpath", "-Xlinker", str(folder))]
    options += [f"-l{name}" for name in (*libraries, *(() if compiler.is_zig else ("stdc++",)), "m", "dl")]

    def make(into: Path) -> None:
        with builds.scratch() as directory:
            result = compiler.run(*options, "-pthread", "-o", into / "main", cxx=True, directory=directory)
        if result.returncode:
            raise _link_error(result.stderr.decode(errors="replace"))

    archives = [
        path for folder in folders for name in libraries for path in sorted(folder.glob("lib*")) if name in path.name
    ]
    stamps = [f"{path} {path.stat().st_mtime_ns}" for path in archives if path.exists()]
    return builds.entry(builds.digest(compiler.banner, *options, *stamps), ("main",), make) / "main"


def _link_error(output: str) -> KernelError:
    missing = list(dict.fromkeys(re.findall(r"undefined (?:reference to `|symbol: )([^'\n]*)", output)))
    if any(name.startswith("__cce_") for name in missing):
        hint = "call intrinsics only in functions marked __aicore__ or __global__, and launch a kernel with <<<...>>>"
        return KernelError([Fault("compile", "host code calls an intrinsic of the device", hint).at()])
    if missing:
        names = listing(["::".join(names_in(name)) for name in missing[:5]])
        hint = "add the source or the folder that defines it, or name its library with -L and -l"
        return KernelError([Fault("compile", f"the program uses {names}, which nothing defines", hint).at()])
    twice = re.search(r"(?:multiple definition of `|duplicate symbol: )([^'\n]*)", output)
    message = f"{twice[1]} is defined in more than one source" if twice else "the program could not be linked"
    diagnostic = Fault("compile", message, "check the list of sources, and each -L and -l").at()
    diagnostic.notes += [] if twice else [line[:300] for line in output.strip().splitlines()[:_LINES_SHOWN]]
    return KernelError([diagnostic])
