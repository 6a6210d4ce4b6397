"""The calls of dav-3510's vector unit, declared only so that the library compiles. To reach one is `unsupported`."""

from __future__ import annotations

from collections.abc import Iterator

from cceinterp._cxx import wire
from cceinterp._spec.model import Intrinsic, Target

# Those that isa/ does not list, by their result.
_UNLISTED = {
    "void": """pand por pxor pnot pmov psel pld plds pst psts pstu ppack punpack pintlv_b8 pintlv_b16 pintlv_b32
        pdintlv_b8 pdintlv_b16 pdintlv_b32 movvp vaddc vaddcs vsubc vsubcs vlda vldu vsta vstar vstu vstur vmull vselr
        vabsdif vexpdif vprelu vmulscvt vpack vunpack vusqz vgather2_bc chistv2 dhistv2 sprclr
        vcvt_f162s4 vcvt_s42bf16 vcvt_s42f16 vcvt_s42s16""",
    "vector_bool": "movp_b16 movp_b32",
    "vector_address": "vag_b8 vag_b16 vag_b32",
    "int64_t": "get_ar get_shmem_sz get_repeat_ceiling __get_entry_sys_cnt __uni",
}
_MAKE_PREDICATES = ("pset_", "pge_", "plt_")


def _declaration(name: str, result: str, number: int) -> str:
    body = f"__cce::call<void>({number}); return {result}();"
    return f"template <auto..., class... A> __CCE_HIDDEN {result} {name}(A &&...) {{ {body} }}"


def replaces(intrinsic: Intrinsic | None) -> bool:
    """Whether `declarations` has it. Its operands may be registers, so they are left out."""
    return bool(intrinsic and intrinsic.pipe == "V" and intrinsic.unsupported and not intrinsic.returns)


def declarations(target: Target) -> Iterator[str]:
    for number, name in enumerate(wire.INTRINSIC_NAMES):
        if replaces(target.intrinsics.get(name)):
            yield _declaration(name, "vector_bool" if name.startswith(_MAKE_PREDICATES) else "void", number)
    unlisted = {name: result for result, names in _UNLISTED.items() for name in names.split()}
    for name in sorted(unlisted.keys() - set(wire.INTRINSIC_NAMES)):
        yield _declaration(name, unlisted[name], wire.CALLED.index("vector_unit"))
    # The library reaches any built-in through the compiler's own namespaces too.
    everything = ", ".join(f"::{name}" for name in (*wire.INTRINSIC_NAMES, *unlisted, "abs", "sqrt"))
    yield f"namespace __cce_scalar {{ using {everything}; }}"
    yield "namespace bisheng::cce { using namespace ::__cce_scalar; }"
