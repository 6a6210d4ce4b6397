"""The register types, tags and register instructions of isa/, in C++. They follow include/cce_registers.h."""

from __future__ import annotations

from collections.abc import Iterator

from cceinterp._cxx import wire
from cceinterp._spec.index import ENUMS, TAGS
from cceinterp._spec.model import VECTOR_TYPES, Intrinsic, Target

# How the enum's own member is spelt, where libraries name it: a prefix to drop, and a pattern.
_MEMBERS = {
    "ROUND": ("ROUND_", "{}"),
    "Pat": ("PAT_", "{}"),
    "Part": ("PART_", "{}"),
    "Part_T": ("PART_", "{}"),
    "Mode": ("MODE_", "{}_VALUE"),
    **dict.fromkeys(("Dist", "DistVST"), ("", "DIST_{}")),
    **dict.fromkeys(("RoundingSaturation", "Spr", "Post", "Order"), ("", "{}_VALUE")),
}


def _tags(name: str) -> Iterator[str]:
    prefix, pattern = _MEMBERS.get(name, ("", "{}"))
    members = {tag: pattern.format(tag.removeprefix(prefix)) for tag in ENUMS[name]}
    yield f"enum class {name} {{ {', '.join(f'{members[tag]} = {value}' for tag, value in ENUMS[name].items())} }};"
    yield f"template <> inline constexpr uint32_t __cce::enum_number<{name}> = {wire.ENUM_NAMES.index(name) + 1};"
    for tag, member in members.items():
        kind = f"std::integral_constant<{name}, {name}::{member}>"
        yield f"inline constexpr {kind} {tag}{{}};"
        if name == "ROUND":
            yield f"namespace __cce_simd {{ using Round{member}Type = {kind}; }} using __cce_simd::Round{member}Type;"


def _instruction(intrinsic: Intrinsic) -> str:
    """It takes any arguments, so that they are checked as a Python kernel's are. The child writes through them."""
    name, width = intrinsic.name, intrinsic.constants.get("width", 0)
    if intrinsic.returns == "address":
        body = f"return {{__cce_address({width}, sizeof...(A), (uint32_t)a...)}};"
        return f"template <class... A> __CCE_HIDDEN vector_address {name}(A... a) {{ {body} }}"
    written = max(sum(bool(operand.role) for operand in form) for form in intrinsic.forms) + bool(intrinsic.returns)
    how = written | wire.ADVANCES.index(intrinsic.advances) << 8 | intrinsic.always_advances << 16
    start = f"__cce_trace({wire.CALLED.index(name)}, {how | width << 24 if intrinsic.advances else how}, __cce::kinds<"
    result, body = "void", f"{start}A...>, __builtin_addressof(a)...);"
    if intrinsic.returns:
        result, body = "vector_bool", f"vector_bool p; {start}vector_bool, A...>, &p, &a...); return p;"
    return f"template <class... A> __CCE_HIDDEN {result} {name}(const A &...a) {{ {body} }}"


def declarations(target: Target) -> Iterator[str]:
    for number, (name, dtype) in enumerate(VECTOR_TYPES.items()):
        yield f"using vector_{name} = __cce::Register<__CCE_TYPE_{dtype}, {number}>;"
    for name in TAGS:
        yield from _tags(name)
    yield from (_instruction(intrinsic) for intrinsic in target.intrinsics.values() if intrinsic.in_function)
