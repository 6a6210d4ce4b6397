"""Builds a whole program: the host pass over each source, beside the device pass over those with kernels."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from cceinterp._cxx.build import cache as builds
from cceinterp._cxx.build.source import Files, Source
from cceinterp._cxx.hostpass import link
from cceinterp._cxx.hostpass.objects import DEVICE_SUFFIXES, HostObject, host_object
from cceinterp._cxx.hostpass.sites import HostSite
from cceinterp._cxx.hostpass.tiling import TilingLibrary
from cceinterp._cxx.module import kernels_of
from cceinterp._cxx.program import Entry
from cceinterp._diagnostics.finding import KernelError
from cceinterp._diagnostics.render import printable
from cceinterp._diagnostics.sources import display_path
from cceinterp._host.kernel import Kernel

_SEND = "__cce_send"  # a kernel's stub calls it
Kernels = Callable[[], list[tuple[Entry, Kernel]]]


class Linking(NamedTuple):
    folders: Sequence[Path] = ()  # -L
    libraries: Sequence[str] = ()  # -l


class Executable(NamedTuple):
    path: Path
    sites: dict[int, HostSite]
    sources: dict[int, Path]  # for each site, the source that was being compiled
    kernels: dict[Path, Kernels]  # by source
    functions: dict[str, list[Path]]  # the sources of each function that is or stands beside a kernel, best first
    like: Source  # any one of the sources; they all have the same settings


def build(
    given: Sequence[Source], library: Sequence[Source], linking: Linking, auto_sync: bool | None, core: str | None
) -> Executable:
    """A source in `library` is linked only if it is needed, and its kernels are built when one is launched."""
    like = [*given, *library][0]
    if like.toolkit:
        _ = like.toolkit.options  # prepared once, before the threads
    sources = tuple(map(_with_launch_headers, (*given, *library)))
    kernels = {each.path: cache(partial(kernels_of, each, core, auto_sync, others=sources)) for each in sources}
    pool = ThreadPoolExecutor(max(min(os.cpu_count() or 1, 8), 3))
    try:
        device = {source.path: pool.submit(kernels[source.path]) for source in given if _has_kernels(source)}
        hosts = [pool.submit(host_object, source) for source in sources]
        runtime = pool.submit(link.runtime_object, like)
        for source, host in zip(given, hosts, strict=False):
            if host.exception() and source.path in device:  # its errors come first: they have exact columns
                device[source.path].result()
        found = [host.result() for host in hosts[: len(given)]]
        found += filter(None, map(_unless_broken, library, hosts[len(given) :]))
        tiling = TilingLibrary(like) if like.toolkit else None
        objects = link.chosen(found[: len(given)], found[len(given) :], tiling, pool, linking.libraries)
        path = link.link(like.compiler, [runtime.result(), *(each.path for each in objects)], *linking)
        for each in found[: len(given)]:
            if _SEND in each.needed or each.source.path.suffix.lower() in DEVICE_SUFFIXES:
                (device[each.source.path].result if each.source.path in device else kernels[each.source.path])()
    finally:
        pool.shutdown(cancel_futures=True)
    sites = {number: site for each in objects for number, site in each.sites.items()}
    owners = {number: each.source.path for each in objects for number in each.sites}
    functions = _functions(objects, found, len(given))
    return Executable(path, sites, owners, dict(kernels), functions, like)


def _functions(linked: list[HostObject], found: list[HostObject], given: int) -> dict[str, list[Path]]:
    """A source that is listed, as the first `given` are, has no rivals."""
    functions: dict[str, list[Path]] = {}
    listed = {each.source.path for each in found[:given]}
    for each in sorted((each for each in found if _SEND in each.needed), key=lambda each: each not in linked):
        for name in {site.function for site in each.sites.values()}:
            if listed.isdisjoint(sources := functions.setdefault(name, [])):
                sources.append(each.source.path)
    return functions


def _unless_broken(source: Source, host: Future[HostObject]) -> HostObject | None:
    """A folder may hold sources for other uses, such as bindings, which the program can do without."""
    try:
        return host.result()
    except KernelError as error:
        reason = printable(f"leaving out {display_path(str(source.path))}: {error.diagnostics[0].message}")
        print(f"cceinterp: {reason}", file=sys.stderr)
        return None


def _with_launch_headers(source: Source) -> Source:
    """Writes each aclrtlaunch_NAME.h that it includes."""
    names = sorted({name.decode() for name in re.findall(rb'[<"]aclrtlaunch_(\w{1,200})\.h[">]', Files(source).code)})
    if not names:
        return source

    def write(into: Path) -> None:
        for name in names:
            text = f"#pragma once\n#include <cce_launch_by_name.h>\n__CCE_LAUNCH_BY_NAME({name})\n"
            into.joinpath(f"aclrtlaunch_{name}.h").write_text(text)

    files = tuple(f"aclrtlaunch_{name}.h" for name in names)
    return source._replace(options=(f"-I{builds.entry(builds.digest(*files), files, write)}", *source.options))


def _has_kernels(source: Source) -> bool:
    """A guess, which only decides when the device pass starts."""
    return source.path.suffix.lower() in DEVICE_SUFFIXES or bool(
        re.search(rb"__global__[^;]*\{|_GLOBAL\b", Files(source).code)
    )
