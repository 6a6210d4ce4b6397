"""Edits to the toolkit's headers, where they lean on the vendor's runtime or on overloading by host and device.

The device prints by filling a ring in GM for the runtime to decode. Here the functions that would write to the ring
return through cce_ascendc.h instead.
"""

from __future__ import annotations

import re

from cceinterp._cxx import wire

_HOOKS = {"scalar_printf_impl": "print", "simt_printf_impl": "print_in_thread", "asc_dump_impl": "dump"}
_HOOKED = re.compile(rf"\bvoid\s+({'|'.join(_HOOKS)})\s*\(([^(){{}};]*)\)\s*\{{")
_RING_EXISTS = "g_sysPrintFifoSpace != nullptr"
# As templates, these give way to the C library's functions of the same names, which host code means.
_ALSO_IN_C = re.compile(r"^(?=(?:__aicore__ |inline ){2}(?:void __assert_fail|uint64_t clock)\()", re.MULTILINE)
# Built-ins of SIMT, which cce_simt_threads.h and cce_simt_math.h define.
_BUILT_IN = re.compile(
    r'^static (?:__SIMT_DEVICE_FUNCTIONS_DECL__|__callee__)\s[^;{]*;|^#include "__clang_cce_simt\w*\.h"', re.MULTILINE
)
_CLASSIFIES = re.compile(r"^(?=\w+ inline \w+ (?:isnan|isinf|isfinite|signbit)\()", re.MULTILINE)
_OF_FLOATS = re.compile(r"^\w+ inline [\w ]+ ([a-z]\w*f|ll?abs)\(", re.MULTILINE)
# These would keep the records of a vector function's printf in the part of UB that the compiler reserves.
_IDLE = re.compile(r"\bvoid AscVFDebug(?:Init|Transfer)Ub\(\)\s*\{")
# The library tells a message at the start of the SSBuffer from a null pointer.
_SSBUFFER_START = re.compile(r"(__ssbuf__ [\w ]+\*[>)])\(0\)")
WORDS = (
    "__ssbuf__",
    "AscVFDebug",
    *_HOOKS,
    _RING_EXISTS,
    "__asc_aicore",
    "__SIMT_DEVICE_FUNCTIONS_DECL__",
)  # a header with none of these needs no edit


def patch(name: str, text: str) -> str:
    if "dump" in name:
        text = text.replace(_RING_EXISTS, "true".ljust(len(_RING_EXISTS)))
    if name.startswith("math_functions"):
        text = _apart_from_libm(name, text)
    text = _BUILT_IN.sub(lambda match: "\n" * match[0].count("\n"), text)
    text = _IDLE.sub(r"\g<0> return;", text)
    text = _SSBUFFER_START.sub(rf"\1({wire.SSBUFFER_WINDOW})", text)
    return _ALSO_IN_C.sub("template <class...> ", _HOOKED.sub(_hook, text))


def _apart_from_libm(name: str, text: str) -> str:
    """The threads' expf, sinf and so on get other names, once the C library has declared its own."""
    text = _CLASSIFIES.sub("template <class...> ", text)
    if name != "math_functions.h":
        return text
    renamed = "".join(f"#define {each} __simt_{each}\n" for each in dict.fromkeys(_OF_FLOATS.findall(text)))
    in_std = " ".join(f"using ::{each};" for each in dict.fromkeys(_OF_FLOATS.findall(text)))
    return f"#include <cmath>\n#include <cstdlib>\n{renamed}#line 1\n{text}\nnamespace std {{ {in_std} }}\n"


def _hook(match: re.Match[str]) -> str:
    arguments = [re.findall(r"\w+", parameter)[-1] + "..." * ("..." in parameter) for parameter in match[2].split(",")]
    return f"{match[0]} return ::__cce::{_HOOKS[match[1]]}({', '.join(arguments)});"
