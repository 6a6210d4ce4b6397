"""The header that every source is compiled against, from isa/."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from cceinterp._cxx import wire
from cceinterp._cxx.build import registers, unmodelled
from cceinterp._spec.index import ENUMS, TAGS
from cceinterp._spec.model import Intrinsic, Target

INCLUDE = Path(__file__).parent.parent / "include"
_QUALIFIERS = {"bt": "biasbuf"}
_SIMT = ("cce_simt.h", "cce_simt_threads.h", "cce_simt_math.h")
_LIST_LENGTHS = {"pointers": 4, "integers": 8}
_RESULTS = {"": "void", "half": "half", "i32": "int32_t", "i64": "int64_t", "u64": "uint64_t"}
# By target: __CCE_AICORE__, __NPU_ARCH__, and the name in __DAV_NAME__.
_ARCHITECTURES = {"dav-c220": (220, 2201, "C220"), "dav-m200": (200, 2002, "M200"), "dav-3510": (310, 3510, "C310")}


def core_macros(target: str, core: str) -> dict[str, int]:
    """What the vendor's compiler predefines for a "cube", "vector" or "coupled" core."""
    version, architecture, name = _ARCHITECTURES[target]
    macros = {"__CCE__": 1, "__CCE_IS_AICORE__": 1, "__CCE_AICORE__": version, "__NPU_ARCH__": architecture}
    unit = {"cube": "CUBE", "vector": "VEC"}.get(core)
    units = {f"__DAV_{name}_{unit}__": 1, f"__DAV_{unit}__": 1} if unit else {}
    return macros | units | {f"__DAV_{name}__": 1, "__CCEINTERP__": 1}


def qualifier(space: str) -> str:
    return f"__{_QUALIFIERS.get(space, space)}__"


def _enum(number: int, name: str) -> Iterator[str]:
    members = ", ".join(f"{member} = {value}" for member, value in ENUMS[name].items())
    yield f"enum {name} : int {{ {members} }};"
    yield f"namespace __cce_scalar {{ using ::{name}; }}"
    yield f"template <> inline constexpr uint32_t __cce::enum_number<{name}> = {number + 1};"


def _intrinsic(number: int, name: str, intrinsic: Intrinsic | None) -> str:
    """It takes any arguments, so that they are checked as a Python kernel's are, and their values are known."""
    returns = intrinsic.returns if intrinsic else "i64"
    lists = {
        position: _LIST_LENGTHS[operand.type]
        for form in (intrinsic.forms if intrinsic else ())
        for position, operand in enumerate(form)
        if operand.type in _LIST_LENGTHS
    }
    if lists:
        leading = range(max(lists) + 1)
        types = "".join(f"class A{n}, " for n in leading)
        parameters = "".join(f"const A{n} &a{n}, " if n in lists else f"A{n} a{n}, " for n in leading)
        values = "".join(f"__cce::list<{lists[n]}>(a{n}), " if n in lists else f"a{n}, " for n in leading)
        body = f"__cce::call_with_lists({number}, {values}a...);"
        return f"template <{types}class... A> __CCE_HIDDEN void {name}({parameters}A... a) {{ {body} }}"
    if returns and intrinsic and intrinsic.typed:  # a load, which gives an element of its first argument
        body = f"return __cce::call<typename __cce::Pointee<P>::Type>({number}, p, a...);"
        return f"template <class P, class... A> __CCE_HIDDEN auto {name}(P *p, A... a) {{ {body} }}"
    result = _RESULTS[returns]
    body = f"return __cce::call<{result}>({number}, a...);"
    return f"template <class... A> __CCE_HIDDEN {result} {name}(A... a) {{ {body} }}"


@cache
def header(target: Target) -> str:
    """It declares the intrinsics of every target, so that a call to another's is a `wrong-core` finding."""
    lines = [f"#define {name} {value}" for name, value in wire.macros().items()]
    for number, space in enumerate(wire.SPACES[1:], 1):
        lines += [f"#define {qualifier(space)} __attribute__((address_space({number})))"]
    lines += [INCLUDE.joinpath("cce_language.h").read_text(encoding="utf-8")]
    for number, name in enumerate(wire.ENUM_NAMES):
        lines += [] if name in TAGS else _enum(number, name)
    has_registers = target.name == "dav-3510"
    for number, name in enumerate(wire.INTRINSIC_NAMES):
        intrinsic = target.intrinsics.get(name)
        if not (has_registers and intrinsic and (intrinsic.in_function or unmodelled.replaces(intrinsic))):
            lines += [_intrinsic(number, name, intrinsic)]
    lines += [INCLUDE.joinpath("cce_ascendc.h").read_text(encoding="utf-8")]
    if has_registers:
        lines += [INCLUDE.joinpath("cce_registers.h").read_text(encoding="utf-8"), *registers.declarations(target)]
        lines += [INCLUDE.joinpath("cce_narrow.h").read_text(encoding="utf-8")]
        lines += unmodelled.declarations(target)
        types, *code = (INCLUDE.joinpath(name).read_text(encoding="utf-8") for name in _SIMT)
        lines += [types, "#ifndef __NPU_HOST__", *code, "#endif"]
    return "\n".join(lines)
