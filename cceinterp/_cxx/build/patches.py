"""Edits to the toolkit's headers, where they lean on the vendor's runtime or on overloading by host and device.

The device prints by filling a ring in GM for the runtime to decode. Here the functions that would write to the ring
return through cce_ascendc.h instead.
"""

from __future__ import annotations

import re

_HOOKS = {"scalar_printf_impl": "print", "asc_dump_impl": "dump"}
_HOOKED = re.compile(rf"\bvoid\s+({'|'.join(_HOOKS)})\s*\(([^(){{}};]*)\)\s*\{{")
_RING_EXISTS = "g_sysPrintFifoSpace != nullptr"
# As templates, these give way to the C library's functions of the same names, which host code means.
_ALSO_IN_C = re.compile(r"^(?=(?:__aicore__ |inline ){2}(?:void __assert_fail|uint64_t clock)\()", re.MULTILINE)
WORDS = (*_HOOKS, _RING_EXISTS, "__asc_aicore")  # a header with none of these needs no edit


def patch(name: str, text: str) -> str:
    if "dump" in name:
        text = text.replace(_RING_EXISTS, "true".ljust(len(_RING_EXISTS)))
    return _ALSO_IN_C.sub("template <class...> ", _HOOKED.sub(_hook, text))


def _hook(match: re.Match[str]) -> str:
    arguments = [re.findall(r"\w+", parameter)[-1] + "..." * ("..." in parameter) for parameter in match[2].split(",")]
    return f"{match[0]} return ::__cce::{_HOOKS[match[1]]}({', '.join(arguments)});"
