"""The headers that installing CANN adds to a checkout of asc-devkit, by the names that sources include."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from cceinterp._cxx.errors import decode

_LINK_LISTS = ("impl/adv_api/cmake/kernel_headers.cmake", "impl/adv_api/cmake/tiling_headers.cmake")
_LISTED_LINK = re.compile(r"CREATE_LINK\s+(\S+)\s+\S*?/asc/include/(\S+)")
_LINKS = {
    "adv_api/matmul_intf.h": "adv_api/matmul/matmul_intf.h",
    "tiling/tiling_api.h": "adv_api/tiling_api.h",
    "tiling/platform/platform_ascendc.h": "utils/tiling/platform/platform_ascendc.h",
    "tiling/context/context_builder.h": "utils/context/context_builder.h",
    "tiling/template_argument.h": "utils/tiling/template_argument.h",
}
# Other names for whole folders.
_ALIASES = {"adv_api/": "lib/", "tiling/": "ascendc/host_api/tiling/", "basic_api/": "ascendc/basic_api/interface/"}
_TILING_MACRO = re.compile(r"^[ \t]*(\w*TILING_DATA_(?:FIELD_)?DEF\w*)[ \t]*(?:\((.*)\))?", re.MULTILINE)
_TILING_LINES = {
    "BEGIN_TILING_DATA_DEF": "namespace AscendC::tiling {{ struct {0}; }}\nusing AscendC::tiling::{0};\n"
    "struct AscendC::tiling::{0} {{",
    "TILING_DATA_FIELD_DEF": "    {0} {1} = 0;",
    "TILING_DATA_FIELD_DEF_ARR": "    {0} {2}[{1}] = {{}};",
    "TILING_DATA_FIELD_DEF_STRUCT": "    {0} {1};",
    "END_TILING_DATA_DEF": "}};",
}


def installed_headers(root: Path) -> dict[str, str]:
    """The text of each. A link is a header that includes its target, which so keeps its own folder."""
    include = root / "include"
    links: dict[str, str] = {}
    for name, target in (link for listing in _LINK_LISTS for link in _listed_links(root / listing)):
        links |= {name: target} | _folder(include, name, target)
    links |= _LINKS | _folder(include, "impl", "../impl/basic_api")
    for name, target in (links | _folder(include, "adv_api") | _folder(include, "basic_api")).items():
        links |= {name.replace(old, new, 1): target for old, new in _ALIASES.items() if name.startswith(old)}
    headers = {name: f'#include "{include / to}"\n' for name, to in links.items() if (include / to).is_file()}
    return headers | {"kernel_tiling/kernel_tiling.h": _tiling_structs(include / "adv_api")}


def _folder(include: Path, name: str, target: str = "") -> dict[str, str]:
    """A link for each header in a folder, if that is one."""
    folder = include / (target or name)
    inside = (path.relative_to(folder) for path in folder.rglob("*.h"))
    return {f"{name}/{path}": f"{target or name}/{path}" for path in inside}


def _listed_links(listing: Path) -> Iterator[tuple[str, str]]:
    for target, name in _LISTED_LINK.findall(decode(listing.read_bytes()) if listing.is_file() else ""):
        if ".." not in name:
            yield name, os.path.normpath(os.path.join(os.path.dirname(name), target))


def _tiling_structs(folder: Path) -> str:
    """A kernel sees the library's tiling data, which the host declares with macros, as plain structs."""
    lines = ["#pragma once", "#include <stdint.h>", "#pragma pack(push, 8)"]
    for path in sorted(map(str, folder.rglob("*tilingdata.h"))):
        for macro, arguments in _TILING_MACRO.findall(decode(Path(path).read_bytes())):
            lines += [_TILING_LINES.get(macro, "").format(*map(str.strip, arguments.split(",")))]
    return "\n".join([*lines, "#pragma pack(pop)", ""])
