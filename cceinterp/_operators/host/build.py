"""Builds op_host/ against our stand-ins, and links it with main.cpp."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from cceinterp._cxx.build import cache as builds
from cceinterp._cxx.build.source import Files, Source
from cceinterp._cxx.hostpass import link
from cceinterp._cxx.hostpass.objects import HostObject, host_object
from cceinterp._cxx.hostpass.sites import HostSite
from cceinterp._cxx.hostpass.tiling import TilingLibrary, names_in
from cceinterp._diagnostics.finding import KernelError
from cceinterp._operators.numbering import DATA_TYPES, FORMATS
from cceinterp._operators.project import Project

_HERE = Path(__file__).parent
_RUNTIME_HEADERS = (
    *("tiling_context", "tiling_parse_context", "infer_shape_context", "infer_datatype_context", "shape", "tensor"),
    *("infer_shape_range_context", "storage_shape", "storage_format", "runtime_attrs", "continuous_vector"),
    *("tiling_data", "kernel_context", "extended_kernel_context", "compute_node_info", "range", "kernel_run_context"),
)
# cce_operator.h has all that these declare.
_EMPTY_HEADERS = (
    *(f"register/{name}" for name in ("op_def", "op_def_registry", "op_def_factory", "op_config_registry")),
    *(f"register/{name}" for name in ("op_impl_registry", "device_op_impl_registry", "register_types")),
    *(f"{folder}/{name}" for folder in ("exe_graph/runtime", "runtime") for name in _RUNTIME_HEADERS),
    *(f"graph/{name}" for name in ("utils/type_utils", "ge_error_codes", "ascend_string", "operator", "c_types")),
    *("base/err_msg", "log/error_code"),
)
_LIBRARY = [str(path.relative_to(_HERE / "library").with_suffix("")) for path in sorted(_HERE.glob("library/**/*.h"))]
_OTHER_NAMES = {
    **{f"{folder}/{name}": name for folder in ("op_common", "op_common/op_host", "op_host") for name in _LIBRARY},
    **dict.fromkeys(("toolchain/slog", "alog_pub", "base/alog_pub"), "slog"),
    "platform/platform_ascendc": "tiling/platform/platform_ascendc",
}
_FAILURE = re.compile(r"\breturn(?=\s+(?:::)?(?:ge::)?(?:GRAPH_)?(?:FAILED|PARAM_INVALID)\s*;)")


class HostSide(NamedTuple):
    path: Path
    sites: dict[int, HostSite]


@cache
def _stamp() -> str:
    return builds.digest(builds.recipe(__name__), *(path.read_bytes() for path in sorted(_HERE.rglob("*.h"))))


def _stand_ins() -> tuple[str, ...]:
    texts = dict.fromkeys(_EMPTY_HEADERS, "\n") | {name: f"#include <{to}.h>\n" for name, to in _OTHER_NAMES.items()}
    aliases = "".join(f"#define C_{name} {n}\n" for names in (DATA_TYPES, FORMATS) for n, name in names.items())
    texts["cce_numbers"] = aliases

    def write(into: Path) -> None:
        for name, text in texts.items():
            (path := into / f"{name}.h").parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

    folder = builds.entry(builds.digest(repr(texts)), tuple(f"{name}.h" for name in texts), write)
    folders = (f"-I{_HERE / 'library'}", "-isystem", str(_HERE / "include"), f"-I{folder}")
    return *folders, "-include", "cce_operator.h", "-include", "cce_numbers.h", f"-D__CCE_STAND_INS={_stamp()}"


def _noting_failures(text: str) -> str:
    """So that a finding can show which of a function's refusals it was."""
    return _FAILURE.sub("return ::__cce_op::failing(),", text)


def _object(source: Source) -> HostObject:
    return host_object(source, _noting_failures)


def _shared_object(source: Source) -> list[HostObject]:
    """One that does not build is missed only if the link needs it."""
    with suppress(KernelError):
        return [_object(source)]
    return []


def build_host(project: Project, like: Source) -> HostSide:
    """`like` has the settings, and the user's own options."""
    if like.toolkit:
        _ = like.toolkit.options  # prepared once, before the threads
    ours = _stand_ins()
    like = like._replace(options=(*like.options, *project.include_options(project.host), *ours))
    own, others = project.host_sources(like.target)
    sources = [like._replace(path=path) for path in own]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        given = pool.map(_object, sources)
        main = pool.submit(_object, like._replace(path=_HERE / "main.cpp", options=ours))
        runtime = pool.submit(link.runtime_object, like)
        objects = [main.result()._replace(sites={}), *given]
        tried, spare = set(own), list[HostObject]()
        while True:
            objects = link.chosen(objects, spare, TilingLibrary(like) if like.toolkit else None, pool)
            if not (more := sorted(_likely_definers(objects, project, others) - tried)):
                break
            tried.update(more)
            spare += chain(*pool.map(_shared_object, [like._replace(path=path) for path in more]))
    path = link.link(like.compiler, [runtime.result(), *(each.path for each in objects)], (), ())
    return HostSide(path, {number: site for each in objects for number, site in each.sites.items()})


def _likely_definers(objects: Sequence[HostObject], project: Project, others: Sequence[Path]) -> set[Path]:
    """Of the sources for other chips and those that operators share, the ones that name a missing function."""
    missing = set[str]().union(*(each.needed for each in objects)).difference(*(each.defined for each in objects))
    names = [names_in(symbol) for symbol in missing if symbol.startswith("_Z")]
    wanted = [parts[-1].encode() for parts in names if parts and not parts[0].startswith("__")]
    if not wanted:
        return set()
    headers = {Path(path) for each in objects if each.sites for path in Files(each.source).contents}
    candidates = {*others, *project.sources_beside(headers)}
    pattern = re.compile(rb"\b(?:%s)\b" % b"|".join(wanted))
    return {path for path in candidates if pattern.search(path.read_bytes())}
