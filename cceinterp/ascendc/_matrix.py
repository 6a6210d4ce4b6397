"""What the basic API and the Tensor API share of mad and the fixpipe."""

from __future__ import annotations

from cceinterp._diagnostics.finding import Fault
from cceinterp._memory.pointer import Pointer
from cceinterp._memory.region import out_of_bounds
from cceinterp.ascendc._calls import cce
from cceinterp.ascendc._enums import CO2Layout
from cceinterp.ascendc._state import C310, label

# The quantisation that takes a scale, by the types that it is from and to. Those after the first five are dav-3510's.
SCALED_MODES = {
    ("int32", "half"): "DEQF16",
    **{("int32", byte): "REQ8" for byte in ("int8", "uint8")},
    **{("float32", byte): "QF322B8_PRE" for byte in ("int8", "uint8")},
    ("int32", "bfloat16"): "QS322BF16_PRE",
    ("float32", "half"): "QF322F16_PRE",
    ("float32", "bfloat16"): "QF322BF16_PRE",
    ("float32", "float32"): "QF322F32_PRE",
    ("float32", "float8_e4m3fn"): "QF322FP8_PRE",
    ("float32", "hifloat8"): "QF322HIF8_PRE",
}


def scaled_modes(target: str, prefix: str = "") -> set[int]:
    """Those that take one scale or, with the prefix "V", one for each column."""
    names = [*SCALED_MODES.values(), "QF322HIF8_PRE_HYBRID"]
    return {getattr(cce, prefix + name) for name in (names if target == C310 else names[:5])}


def widened(dst: Pointer, src: Pointer, target: str) -> bool:
    """Whether this is a copy that turns 16-bit floats into the float32 of the bias table."""
    narrow = (cce.half, cce.bfloat16) if target == C310 else (cce.half,)
    return dst.space == "bt" and dst.dtype is cce.float32 and src.dtype in narrow


def with_bias(c: Pointer, bias: Pointer, columns: int) -> Pointer:
    """`c` with the address of a bias in its upper half, as mad takes it. It reads so many `columns` of the bias."""
    if bias.space == "cc":
        if bias != c:
            message = "a bias in L0C, apart from the result, is not modelled"
            raise Fault("unsupported", message, "put the bias in the bias table")
        return c
    if bias.dtype.size != c.dtype.size:
        message = f"the bias is of {bias.dtype}, but the cube reads {c.dtype} from the bias table"
        raise Fault("dtype", message, f"make it a tensor of {c.dtype}; the copy from L1 can widen half", operand="bias")
    end, extent = bias.address + columns * c.dtype.size, bias._extent
    if extent and not extent.start <= bias.address <= end <= extent.end:
        raise out_of_bounds("bias", label("bt"), bias.address, end, extent)
    return c + (bias.address << 32) // c.dtype.size


def fixpipe_3510(
    dst: Pointer,
    src: Pointer,
    sizes: tuple[int, int, int, int],
    modes: tuple[int, int, int, int],
    layout: CO2Layout,
    vector_cores: tuple[int, int] = (0, 0),
) -> None:
    """`sizes` are n, m and the strides of dst and src; `modes` the unit flag, quantisation, ReLU and channel split."""
    name, choice = ("ub", vector_cores) if dst.space == "ubuf" else (dst.space, (0,))
    orders = layout is CO2Layout.ROW_MAJOR, *[0] * 10, layout is CO2Layout.COLUMN_MAJOR
    getattr(cce, f"copy_matrix_cc_to_{name}")(dst, src, 0, *sizes, *choice, 0, *modes, *orders)
