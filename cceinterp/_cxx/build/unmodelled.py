"""The calls of dav-3510's vector unit, declared only so that the library compiles. To reach one is `unsupported`."""

from __future__ import annotations

from collections.abc import Iterator

from cceinterp._cxx import wire
from cceinterp._spec.model import Intrinsic, Target

# Those that isa/ does not list, by their result. "T" is the type of the first argument.
_UNLISTED = {
    "void": """pand por pxor pnot pmov psel pld plds pst psts pstu ppack punpack pintlv_b8 pintlv_b16 pintlv_b32
        pdintlv_b8 pdintlv_b16 pdintlv_b32 movvp vaddc vaddcs vsubc vsubcs vlda vldu vsta vstar vstu vstur vmull vselr
        vabsdif vexpdif vprelu vmulscvt vpack vunpack vusqz vgather2_bc chistv2 dhistv2 sprclr
        vcvt_f162s4 vcvt_s42bf16 vcvt_s42f16 vcvt_s42s16 __sync_workitems __threadfence""",
    "half2": "__cvt_half2 __float22half2 __float22half2_rc __float22half2_rf __float22half2_rz",
    "vector_bool": "movp_b16 movp_b32",
    "vector_address": "vag_b8 vag_b16 vag_b32",
    "int64_t": """get_ar get_shmem_sz laneid lanemask_lt __activemask __all __any __ballot __uni __clz __ffs __popc
        __isfinite __isinf __isnan __cce_simt_get_CLOCK64 atomicAdd atomicAnd atomicCAS atomicDec atomicExch atomicInc
        atomicMax atomicMin atomicOr atomicSub atomicXOr get_repeat_ceiling __ldg __get_entry_sys_cnt
        __cce_simt_get_BLOCK_DIM_X __cce_simt_get_BLOCK_DIM_Y __cce_simt_get_BLOCK_DIM_Z
        __cce_simt_get_TID_X __cce_simt_get_TID_Y __cce_simt_get_TID_Z""",
    "T": """__brev __byte_perm __ceilf __expf __floorf __fma __fmaxf __fminf __logf __mulhi __powf __reduce_max __rintf
        __sqrtf __umulhi __exp __log __shfl __shfl_down __shfl_up __shfl_xor __reduce_add __reduce_min __roundf
        __umul64hi""",
}
_MAKE_PREDICATES = ("pset_", "pge_", "plt_")


def _declaration(name: str, result: str, number: int) -> str:
    types, first = ("class T, ", "T, ") if result == "T" else ("", "")
    body = f"__cce::call<void>({number}); return {result}();"
    return f"template <auto..., {types}class... A> __CCE_HIDDEN {result} {name}({first}A &&...) {{ {body} }}"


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
    yield "namespace bisheng::cce { using namespace ::__cce_scalar; namespace simt = ::__cce_scalar; }"
