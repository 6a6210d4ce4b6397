"""Every CCE intrinsic, enumerator and element type under its C name. Generated from isa/ by tools/generate.py."""

# fmt: off
# ruff: noqa
# mypy: disable-error-code="overload-cannot-match, overload-overlap"
from collections.abc import Sequence
from typing import SupportsFloat, SupportsIndex, overload

from cceinterp._machine.conventions import bitcast as bitcast, bt as bt, ca as ca, cb as cb, cbuf as cbuf, cc as cc, fbuf as fbuf, gm as gm, is_cube as is_cube, is_vector as is_vector, sizeof as sizeof, ubuf as ubuf
from cceinterp._machine.functions.scope import VectorScope, hardware_loop as hardware_loop
from cceinterp._machine.functions.variables import RegisterVariable, variable as variable
from cceinterp._memory.dtypes import bfloat16 as bfloat16, float4_e1m2x2 as float4_e1m2x2, float4_e2m1x2 as float4_e2m1x2, float8_e4m3fn as float8_e4m3fn, float8_e5m2 as float8_e5m2, float8_e8m0fnu as float8_e8m0fnu, float32 as float32, half as half, hifloat8 as hifloat8, int8 as int8, int16 as int16, int32 as int32, int64 as int64, uint8 as uint8, uint16 as uint16, uint32 as uint32, uint64 as uint64, void as void
from cceinterp._memory.pointer import Pointer

PIPE_S: int
PIPE_V: int
PIPE_M: int
PIPE_MTE1: int
PIPE_MTE2: int
PIPE_MTE3: int
PIPE_ALL: int
PIPE_MTE4: int
PIPE_MTE5: int
PIPE_V2: int
PIPE_FIX: int
EVENT_ID0: int
EVENT_ID1: int
EVENT_ID2: int
EVENT_ID3: int
EVENT_ID4: int
EVENT_ID5: int
EVENT_ID6: int
EVENT_ID7: int
VA0: int
VA1: int
VA2: int
VA3: int
VA4: int
VA5: int
VA6: int
VA7: int
L128: int
H128: int
inc: int
dec: int
BM_DISABLE: int
BM_ENABLE: int
PAD_NONE: int
PAD_MODE1: int
PAD_MODE2: int
PAD_MODE3: int
PAD_MODE4: int
PAD_MODE5: int
PAD_MODE6: int
PAD_MODE7: int
PAD_MODE8: int
CSIZE0: int
CSIZE1: int
VALUE_INDEX: int
INDEX_VALUE: int
ONLY_VALUE: int
ONLY_INDEX: int
MODE0: int
MODE1: int
MODE2: int
L1: int
L0A: int
L0B: int
L0C: int
UB: int
BT: int
DSB_ALL: int
DSB_DDR: int
DSB_UB: int
DSB_SEQ: int
SINGLE_CACHE_LINE: int
ENTIRE_DATA_CACHE: int
CACHELINE_ALL: int
CACHELINE_UB: int
CACHELINE_OUT: int
CACHELINE_ATOMIC: int
ATOMIC_NONE: int
ATOMIC_F32: int
ATOMIC_F16: int
ATOMIC_S16: int
ATOMIC_S32: int
ATOMIC_S8: int
ATOMIC_BF16: int
ATOMIC_SUM: int
NoQuant: int
F322F16: int
AttachF16Mul: int
VREQ8: int
REQ8: int
VDEQF16: int
DEQF16: int
VSHIFTS322S16: int
SHIFTS322S16: int
F322BF16: int
VQF162B8_PRE: int
QF162B8_PRE: int
VQF162S4_PRE: int
QF162S4_PRE: int
VREQ4: int
REQ4: int
VQF322B8_PRE: int
QF322B8_PRE: int
VQF322S4_PRE: int
QF322S4_PRE: int
VDEQS16: int
DEQS16: int
VQF162S16_PRE: int
QF162S16_PRE: int
VQF322HIF8_PRE: int
QF322HIF8_PRE: int
VQF322HIF8_PRE_HYBRID: int
QF322HIF8_PRE_HYBRID: int
VQF322FP8_PRE: int
QF322FP8_PRE: int
VQF322F32_PRE: int
QF322F32_PRE: int
VQF322F16_PRE: int
QF322F16_PRE: int
VQF322BF16_PRE: int
QF322BF16_PRE: int
VQS322BF16_PRE: int
QS322BF16_PRE: int
NoConv: int
NoRELU: int
NormalRELU: int
LeakyRELU: int
PRELU: int
NoRelu: int
NormalRelu: int
ScalarRelu: int
VectorRelu: int
LUTActivation: int
UFMode0: int
Reserved: int
UFMode2: int
UFMode3: int
CRMODE_NONE: int
CRMODE_F32toF16_NONE: int
CRMODE_F32toF16_RELU: int
CRMODE_S32toF16_NONE: int
CRMODE_F16toF32_NONE: int
CRMODE_NONE_RELU: int
CRMODE_F16_MUL: int
CRMODE_S32toF16_DEQSCALE_SPR: int
CRMODE_DEQSCALE_VDEQ8: int
CRMODE_DEQSCALE_DEQ8: int
CRMODE_DEQSCALE_VDEQ16: int
CRMODE_DEQSCALE_DEQ16: int
CRMODE_DEQSCALE_VDEQS16: int
CRMODE_DEQSCALE_DEQS16: int
MODE_UNKNOWN: int
MODE_MERGING: int
MODE_ZEROING: int
NO_POST_UPDATE: int
POST_UPDATE: int
POS_LOWEST: int
POS_HIGHEST: int
MODE_NO_STORED: int
MODE_STORED: int
LOWER: int
HIGHER: int
SPR_AR: int
INC_ORDER: int
DEC_ORDER: int
RS_DISABLE: int
RS_ENABLE: int
PART_EVEN: int
PART_ODD: int
PART_P0: int
PART_P1: int
PART_P2: int
PART_P3: int
ROUND_R: int
ROUND_A: int
ROUND_F: int
ROUND_C: int
ROUND_Z: int
ROUND_O: int
ROUND_H: int
Bin_N0: int
Bin_N1: int
Bin_N2: int
Bin_N3: int
PAT_ALL: int
PAT_VL1: int
PAT_VL2: int
PAT_VL3: int
PAT_VL4: int
PAT_VL8: int
PAT_VL16: int
PAT_VL32: int
PAT_VL64: int
PAT_VL128: int
PAT_M3: int
PAT_M4: int
PAT_H: int
PAT_Q: int
PAT_ALLF: int
NORM: int
BRC_B8: int
BRC_B16: int
BRC_B32: int
US_B8: int
US_B16: int
DS_B8: int
DS_B16: int
DINTLV_B8: int
DINTLV_B16: int
UNPK_B8: int
UNPK_B16: int
BLK: int
E2B_B16: int
E2B_B32: int
UNPK_B32: int
DINTLV_B32: int
UNPK4_B8: int
US: int
DS: int
PK: int
NORM_B8: int
NORM_B16: int
NORM_B32: int
ONEPT_B8: int
ONEPT_B16: int
ONEPT_B32: int
PK_B16: int
PK_B32: int
INTLV_B8: int
INTLV_B16: int
PK_B64: int
INTLV_B32: int
PK4_B32: int
VV_ALL: int
VST_VLD: int
VLD_VST: int
VST_VST: int
VS_ALL: int
VST_LD: int
VLD_ST: int
VST_ST: int
SV_ALL: int
ST_VLD: int
LD_VST: int
ST_VST: int
__VEC_SCOPE__: VectorScope
def vector_s8() -> RegisterVariable: ...
def vector_s16() -> RegisterVariable: ...
def vector_s32() -> RegisterVariable: ...
def vector_s64() -> RegisterVariable: ...
def vector_u8() -> RegisterVariable: ...
def vector_u16() -> RegisterVariable: ...
def vector_u32() -> RegisterVariable: ...
def vector_u64() -> RegisterVariable: ...
def vector_f16() -> RegisterVariable: ...
def vector_bf16() -> RegisterVariable: ...
def vector_f32() -> RegisterVariable: ...
def vector_hif8() -> RegisterVariable: ...
def vector_s4x2() -> RegisterVariable: ...
def vector_f8e4m3() -> RegisterVariable: ...
def vector_f8e5m2() -> RegisterVariable: ...
def vector_f8e8m0() -> RegisterVariable: ...
def vector_f4e2m1x2() -> RegisterVariable: ...
def vector_f4e1m2x2() -> RegisterVariable: ...
def vector_bool() -> RegisterVariable: ...
def vector_align() -> RegisterVariable: ...
def vector_address() -> RegisterVariable: ...

def bcnt0(value: SupportsIndex) -> int:
    """The number of 0 bits among 64."""

def bcnt1(value: SupportsIndex) -> int:
    """The number of 1 bits."""

def broadcast_ub_to_cc(dst: Pointer, src: Pointer, nBurst: SupportsIndex, lenBurst: SupportsIndex, srcGap: SupportsIndex, dstGap: SupportsIndex) -> None:
    """Repeats each 16 elements of UB as all the rows of one fractal of L0C: a bias for mad."""

def chistv2(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, bins: SupportsIndex) -> None:
    """Adds to each bin the number of active lanes that are at most its value."""

def clz(value: SupportsIndex) -> int:
    """The number of 0 bits above the highest 1."""

def conv_f322f16o(value: SupportsFloat) -> float:
    """A float as a half, rounded to odd."""

def conv_f322s32a(value: SupportsFloat) -> int:
    """A float as an int32, rounded to nearest, ties away from zero."""

def conv_f322s32c(value: SupportsFloat) -> int:
    """A float as an int32, rounded up."""

def conv_f322s32f(value: SupportsFloat) -> int:
    """A float as an int32, rounded down."""

def conv_f322s32r(value: SupportsFloat) -> int:
    """A float as an int32, rounded to nearest even."""

@overload
def copy_cbuf_to_bt(dst: Pointer | int, src: Pointer, convControl: SupportsIndex, nBurst: SupportsIndex, lenBurst: SupportsIndex, sourceGap: SupportsIndex, dstGap: SupportsIndex) -> None:
    """Copies a bias from L1 into the bias table, and can widen it from half to float32."""

@overload
def copy_cbuf_to_bt(dst: Pointer | int, src: Pointer, config: SupportsIndex) -> None:
    """Copies a bias from L1 into the bias table, and can widen it from half to float32."""

@overload
def copy_cbuf_to_bt(dst: Pointer | int, src: Pointer, conv_control: SupportsIndex, n_burst: SupportsIndex, len_burst: SupportsIndex, source_gap: SupportsIndex, dst_gap: SupportsIndex) -> None:
    """Copies a bias from L1 into the bias table. It widens bfloat16 to float32, and half on request."""

@overload
def copy_cbuf_to_fbuf(dst: Pointer, src: Pointer, burstNum: SupportsIndex, burstLen: SupportsIndex, srcGapSize: SupportsIndex, dstGapSize: SupportsIndex) -> None:
    """Copies per-column quantisation or ReLU parameters from L1 into the fixpipe buffer."""

@overload
def copy_cbuf_to_fbuf(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Copies per-column quantisation or ReLU parameters from L1 into the fixpipe buffer."""

@overload
def copy_cbuf_to_fbuf(dst: Pointer, src: Pointer, n_burst: SupportsIndex, len_burst: SupportsIndex, src_gap_size: SupportsIndex, dst_gap_size: SupportsIndex) -> None:
    """Copies per-column quantisation or ReLU parameters from L1 into the fixpipe buffer."""

@overload
def copy_cbuf_to_gm(dst: Pointer, src: Pointer, sid: SupportsIndex, nBurst: SupportsIndex, lenBurst: SupportsIndex, srcGap: SupportsIndex, dstGap: SupportsIndex) -> None:
    """Copies bursts of 32-byte blocks from L1 to GM."""

@overload
def copy_cbuf_to_gm(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Copies bursts of 32-byte blocks from L1 to GM."""

@overload
def copy_cbuf_to_ubuf(dst_addr: Pointer, src_addr: Pointer, sub_blockid: SupportsIndex, n_burst: SupportsIndex, len_burst: SupportsIndex, src_gap: SupportsIndex, dst_gap: SupportsIndex) -> None:
    """Copies bursts of 32-byte blocks from L1 to the UB of one of the block's vector cores."""

@overload
def copy_cbuf_to_ubuf(dst: Pointer, src: Pointer, sid: SupportsIndex, nBurst: SupportsIndex, lenBurst: SupportsIndex, srcGap: SupportsIndex, dstGap: SupportsIndex) -> None:
    """Copies bursts of 32-byte blocks from L1 to UB."""

@overload
def copy_cbuf_to_ubuf(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Copies bursts of 32-byte blocks from L1 to UB."""

@overload
def copy_gm_to_cbuf(dst: Pointer, src: Pointer, sid: SupportsIndex, nBurst: SupportsIndex, lenBurst: SupportsIndex, srcGap: SupportsIndex, dstGap: SupportsIndex, padMode: SupportsIndex) -> None:
    """Copies bursts of 32-byte blocks from GM to L1; a pad mode widens a few bytes to a block, or trims each block."""

@overload
def copy_gm_to_cbuf(dst: Pointer, src: Pointer, config: SupportsIndex, padMode: SupportsIndex) -> None:
    """Copies bursts of 32-byte blocks from GM to L1; a pad mode widens a few bytes to a block, or trims each block."""

def copy_gm_to_cbuf_align_v2(dst: Pointer, src: Pointer, sid: SupportsIndex, n_burst: SupportsIndex, len_burst: SupportsIndex, left_padding_count: SupportsIndex, right_padding_count: SupportsIndex, data_select_bit: SupportsIndex, l2_cache_ctl: SupportsIndex, burst_src_stride: SupportsIndex, burst_dst_stride: SupportsIndex) -> None:
    """Copies bursts of bytes from GM to L1, padding each to whole blocks, inside the _outtol1 loops."""

def copy_gm_to_cbuf_multi_dn2nz(dst: Pointer, src: Pointer, sid: SupportsIndex, loop1_src_stride: SupportsIndex, l2_cache_ctl: SupportsIndex, n_value: SupportsIndex, d_value: SupportsIndex, loop4_src_stride: SupportsIndex, smallc0_en: SupportsIndex) -> None:
    """Copies column-major matrices from GM into L1 as NZ, by set_mte2_nz_para, filling up each row's last block with zeros."""

def copy_gm_to_cbuf_multi_nd2nz(dst: Pointer, src: Pointer, sid: SupportsIndex, loop1_src_stride: SupportsIndex, l2_cache_ctl: SupportsIndex, n_value: SupportsIndex, d_value: SupportsIndex, loop4_src_stride: SupportsIndex, smallc0_en: SupportsIndex) -> None:
    """Copies row-major matrices from GM into L1 as NZ, by set_mte2_nz_para, filling up each row's last block with zeros."""

@overload
def copy_gm_to_cbuf_multi_nd2nz_b16(dst: Pointer, src: Pointer, sid: SupportsIndex, ndNum: SupportsIndex, nValue: SupportsIndex, dValue: SupportsIndex, srcNdMatrixStride: SupportsIndex, srcDValue: SupportsIndex, dstNzC0Stride: SupportsIndex, dstNzNStride: SupportsIndex, dstNzMatrixStride: SupportsIndex) -> None:
    """Copies row-major matrices from GM into L1 as NZ, filling up each row's last block with zeros."""

@overload
def copy_gm_to_cbuf_multi_nd2nz_b16(dst: Pointer, src: Pointer, xm: SupportsIndex, xt: SupportsIndex) -> None:
    """Copies row-major matrices from GM into L1 as NZ, filling up each row's last block with zeros."""

@overload
def copy_gm_to_cbuf_multi_nd2nz_b32s(dst: Pointer, src: Pointer, sid: SupportsIndex, ndNum: SupportsIndex, nValue: SupportsIndex, dValue: SupportsIndex, srcNdMatrixStride: SupportsIndex, srcDValue: SupportsIndex, dstNzC0Stride: SupportsIndex, dstNzNStride: SupportsIndex, dstNzMatrixStride: SupportsIndex) -> None:
    """Copies row-major matrices from GM into L1 as NZ, filling up each row's last block with zeros."""

@overload
def copy_gm_to_cbuf_multi_nd2nz_b32s(dst: Pointer, src: Pointer, xm: SupportsIndex, xt: SupportsIndex) -> None:
    """Copies row-major matrices from GM into L1 as NZ, filling up each row's last block with zeros."""

@overload
def copy_gm_to_cbuf_multi_nd2nz_b8(dst: Pointer, src: Pointer, sid: SupportsIndex, ndNum: SupportsIndex, nValue: SupportsIndex, dValue: SupportsIndex, srcNdMatrixStride: SupportsIndex, srcDValue: SupportsIndex, dstNzC0Stride: SupportsIndex, dstNzNStride: SupportsIndex, dstNzMatrixStride: SupportsIndex) -> None:
    """Copies row-major matrices from GM into L1 as NZ, filling up each row's last block with zeros."""

@overload
def copy_gm_to_cbuf_multi_nd2nz_b8(dst: Pointer, src: Pointer, xm: SupportsIndex, xt: SupportsIndex) -> None:
    """Copies row-major matrices from GM into L1 as NZ, filling up each row's last block with zeros."""

def copy_gm_to_cbuf_v2(dst: Pointer, src: Pointer, sid: SupportsIndex, n_burst: SupportsIndex, len_burst: SupportsIndex, pad_func_mode: SupportsIndex, l2_cache_ctl: SupportsIndex, src_stride: SupportsIndex, dst_stride: SupportsIndex) -> None:
    """Copies bursts of 32-byte blocks from GM to L1; a pad mode trims each block."""

@overload
def copy_gm_to_ubuf(dst: Pointer, src: Pointer, sid: SupportsIndex, nBurst: SupportsIndex, lenBurst: SupportsIndex, srcGap: SupportsIndex, dstGap: SupportsIndex) -> None:
    """Copies bursts of 32-byte blocks from GM to UB."""

@overload
def copy_gm_to_ubuf(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Copies bursts of 32-byte blocks from GM to UB."""

@overload
def copy_gm_to_ubuf_align_b16(dst: Pointer, src: Pointer, sid: SupportsIndex, nBurst: SupportsIndex, lenBurst: SupportsIndex, leftPaddingNum: SupportsIndex, rightPaddingNum: SupportsIndex, srcGap: SupportsIndex, dstGap: SupportsIndex) -> None:
    """Copies bursts of bytes from GM to UB, padding each to whole blocks. Elements have 16 bits."""

@overload
def copy_gm_to_ubuf_align_b16(dst: Pointer, src: Pointer, config: SupportsIndex, gapConfig: SupportsIndex) -> None:
    """Copies bursts of bytes from GM to UB, padding each to whole blocks. Elements have 16 bits."""

@overload
def copy_gm_to_ubuf_align_b32(dst: Pointer, src: Pointer, sid: SupportsIndex, nBurst: SupportsIndex, lenBurst: SupportsIndex, leftPaddingNum: SupportsIndex, rightPaddingNum: SupportsIndex, srcGap: SupportsIndex, dstGap: SupportsIndex) -> None:
    """Copies bursts of bytes from GM to UB, padding each to whole blocks. Elements have 32 bits."""

@overload
def copy_gm_to_ubuf_align_b32(dst: Pointer, src: Pointer, config: SupportsIndex, gapConfig: SupportsIndex) -> None:
    """Copies bursts of bytes from GM to UB, padding each to whole blocks. Elements have 32 bits."""

@overload
def copy_gm_to_ubuf_align_b8(dst: Pointer, src: Pointer, sid: SupportsIndex, nBurst: SupportsIndex, lenBurst: SupportsIndex, leftPaddingNum: SupportsIndex, rightPaddingNum: SupportsIndex, srcGap: SupportsIndex, dstGap: SupportsIndex) -> None:
    """Copies bursts of bytes from GM to UB, padding each to whole blocks. Elements have 8 bits."""

@overload
def copy_gm_to_ubuf_align_b8(dst: Pointer, src: Pointer, config: SupportsIndex, gapConfig: SupportsIndex) -> None:
    """Copies bursts of bytes from GM to UB, padding each to whole blocks. Elements have 8 bits."""

def copy_gm_to_ubuf_align_v2(dst_addr: Pointer, src_addr: Pointer, sid: SupportsIndex, burst_num: SupportsIndex, burst_len: SupportsIndex, left_padding_count: SupportsIndex, right_padding_count: SupportsIndex, constant_padding_ctl: SupportsIndex, l2_cache_ctl: SupportsIndex, burst_src_stride: SupportsIndex, burst_dst_stride: SupportsIndex) -> None:
    """Copies bursts of bytes from GM to UB, padding each to whole blocks, inside the _outtoub loops."""

@overload
def copy_matrix_cbuf_to_cc(dst: Pointer, src: Pointer, nBurst: SupportsIndex, lenBurst: SupportsIndex, srcStride: SupportsIndex, dstStride: SupportsIndex) -> None:
    """Copies bursts of 16 x 16 fractals from L1 into L0C, and can narrow float32 to half or bfloat16."""

@overload
def copy_matrix_cbuf_to_cc(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Copies bursts of 16 x 16 fractals from L1 into L0C, and can narrow float32 to half or bfloat16."""

@overload
def copy_matrix_cc_to_cbuf(dst: Pointer, src: Pointer, sid: SupportsIndex, NSize: SupportsIndex, MSize: SupportsIndex, dstStride_dst_D: SupportsIndex, srcStride: SupportsIndex, UnitFlagMode: SupportsIndex, QuantPRE: SupportsIndex, ReLUPRE: SupportsIndex, channelSplit: SupportsIndex, NZ2ND_EN: SupportsIndex) -> None:
    """Copies a matrix from L0C to L1, with a conversion to a narrower type and a ReLU."""

@overload
def copy_matrix_cc_to_cbuf(dst: Pointer, src: Pointer, xm: SupportsIndex, xt: SupportsIndex) -> None:
    """Copies a matrix from L0C to L1, with a conversion to a narrower type and a ReLU."""

@overload
def copy_matrix_cc_to_cbuf(dst_addr: Pointer, src_addr: Pointer, sid: SupportsIndex, n_size: SupportsIndex, m_size: SupportsIndex, loop_dst_stride: SupportsIndex, loop_src_stride: SupportsIndex, l2_cache_ctl: SupportsIndex, clip_relu_pre: SupportsIndex, unit_flag_ctl: SupportsIndex, quant_pre: SupportsIndex, relu_pre: SupportsIndex, split_en: SupportsIndex, nz2nd_en: SupportsIndex, quant_post: SupportsIndex, relu_post: SupportsIndex, clip_relu_post: SupportsIndex, loop_enhance_en: SupportsIndex, eltwise_op: SupportsIndex, eltwise_antq_en: SupportsIndex, loop_enhance_merge_en: SupportsIndex, c0_pad_en: SupportsIndex, wino_post_en: SupportsIndex, broadcast_en: SupportsIndex, nz2dn_en: SupportsIndex) -> None:
    """Copies a matrix from L0C to L1, with a conversion and a ReLU."""

@overload
def copy_matrix_cc_to_cbuf(dst_addr: Pointer, src_addr: Pointer, xm: SupportsIndex, xt: SupportsIndex) -> None:
    """Copies a matrix from L0C to L1, with a conversion and a ReLU."""

@overload
def copy_matrix_cc_to_cbuf_b4(dst: Pointer, src: Pointer, sid: SupportsIndex, NSize: SupportsIndex, MSize: SupportsIndex, dstStride_dst_D: SupportsIndex, srcStride: SupportsIndex, UnitFlagMode: SupportsIndex, QuantPRE: SupportsIndex, ReLUPRE: SupportsIndex, channelSplit: SupportsIndex, NZ2ND_EN: SupportsIndex) -> None:
    """Quantises a matrix from L0C to int4 in L1."""

@overload
def copy_matrix_cc_to_cbuf_b4(dst: Pointer, src: Pointer, xm: SupportsIndex, xt: SupportsIndex) -> None:
    """Quantises a matrix from L0C to int4 in L1."""

def copy_matrix_cc_to_cbuf_s4() -> None:
    """Quantises a matrix from L0C to 4 bits in L1."""

@overload
def copy_matrix_cc_to_gm(dst: Pointer, src: Pointer, sid: SupportsIndex, NSize: SupportsIndex, MSize: SupportsIndex, dstStride_dst_D: SupportsIndex, srcStride: SupportsIndex, UnitFlagMode: SupportsIndex, QuantPRE: SupportsIndex, ReLUPRE: SupportsIndex, channelSplit: SupportsIndex, NZ2ND_EN: SupportsIndex) -> None:
    """Copies a matrix from L0C to GM, with a conversion and a ReLU, in NZ or row-major."""

@overload
def copy_matrix_cc_to_gm(dst: Pointer, src: Pointer, xm: SupportsIndex, xt: SupportsIndex) -> None:
    """Copies a matrix from L0C to GM, with a conversion and a ReLU, in NZ or row-major."""

@overload
def copy_matrix_cc_to_gm(dst_addr: Pointer, src_addr: Pointer, sid: SupportsIndex, n_size: SupportsIndex, m_size: SupportsIndex, loop_dst_stride: SupportsIndex, loop_src_stride: SupportsIndex, l2_cache_ctl: SupportsIndex, clip_relu_pre: SupportsIndex, unit_flag_ctl: SupportsIndex, quant_pre: SupportsIndex, relu_pre: SupportsIndex, split_en: SupportsIndex, nz2nd_en: SupportsIndex, quant_post: SupportsIndex, relu_post: SupportsIndex, clip_relu_post: SupportsIndex, loop_enhance_en: SupportsIndex, eltwise_op: SupportsIndex, eltwise_antq_en: SupportsIndex, loop_enhance_merge_en: SupportsIndex, c0_pad_en: SupportsIndex, wino_post_en: SupportsIndex, broadcast_en: SupportsIndex, nz2dn_en: SupportsIndex) -> None:
    """Copies a matrix from L0C to GM, with a conversion and a ReLU, in NZ, row-major or column-major."""

@overload
def copy_matrix_cc_to_gm(dst_addr: Pointer, src_addr: Pointer, xm: SupportsIndex, xt: SupportsIndex) -> None:
    """Copies a matrix from L0C to GM, with a conversion and a ReLU, in NZ, row-major or column-major."""

@overload
def copy_matrix_cc_to_gm_b4(dst: Pointer, src: Pointer, sid: SupportsIndex, NSize: SupportsIndex, MSize: SupportsIndex, dstStride_dst_D: SupportsIndex, srcStride: SupportsIndex, UnitFlagMode: SupportsIndex, QuantPRE: SupportsIndex, ReLUPRE: SupportsIndex, channelSplit: SupportsIndex, NZ2ND_EN: SupportsIndex) -> None:
    """Quantises a matrix from L0C to int4 in GM."""

@overload
def copy_matrix_cc_to_gm_b4(dst: Pointer, src: Pointer, xm: SupportsIndex, xt: SupportsIndex) -> None:
    """Quantises a matrix from L0C to int4 in GM."""

def copy_matrix_cc_to_gm_s4() -> None:
    """Quantises a matrix from L0C to 4 bits in GM."""

def copy_matrix_cc_to_ub(dst_addr: Pointer, src_addr: Pointer, sid: SupportsIndex, n_size: SupportsIndex, m_size: SupportsIndex, loop_dst_stride: SupportsIndex, loop_src_stride: SupportsIndex, dual_dst_ctl: SupportsIndex, sub_blockid: SupportsIndex, clip_relu_pre: SupportsIndex, unit_flag_ctl: SupportsIndex, quant_pre: SupportsIndex, relu_pre: SupportsIndex, split_en: SupportsIndex, nz2nd_en: SupportsIndex, quant_post: SupportsIndex, relu_post: SupportsIndex, clip_relu_post: SupportsIndex, loop_enhance_en: SupportsIndex, eltwise_op: SupportsIndex, eltwise_antq_en: SupportsIndex, loop_enhance_merge_en: SupportsIndex, c0_pad_en: SupportsIndex, wino_post_en: SupportsIndex, broadcast_en: SupportsIndex, nz2dn_en: SupportsIndex) -> None:
    """Copies a matrix from L0C to the UB of one vector core of the block, or half of it to each."""

def copy_matrix_cc_to_ub_s4() -> None:
    """Quantises a matrix from L0C to 4 bits in UB."""

def copy_matrix_cc_to_ubuf(dst: Pointer, src: Pointer, sid: SupportsIndex, n_burst: SupportsIndex, len_burst: SupportsIndex, src_gap: SupportsIndex, dst_gap: SupportsIndex, cr_mode: SupportsIndex) -> None:
    """Copies whole fractals from L0C to UB, with a conversion and a ReLU."""

def copy_matrix_ubuf_to_cc(dst: Pointer, src: Pointer, sid: SupportsIndex, n_burst: SupportsIndex, len_burst: SupportsIndex, src_gap: SupportsIndex, dst_gap: SupportsIndex, cr_mode: SupportsIndex) -> None:
    """Copies whole fractals from UB to L0C, for mad to add to."""

@overload
def copy_ubuf_to_cbuf(dst: Pointer, src: Pointer, sid: SupportsIndex, n_burst: SupportsIndex, len_burst: SupportsIndex, src_gap: SupportsIndex, dst_gap: SupportsIndex) -> None:
    """Copies bursts of 32-byte blocks from UB to the L1 of the block's cube core."""

@overload
def copy_ubuf_to_cbuf(dst: Pointer, src: Pointer, sid: SupportsIndex, nBurst: SupportsIndex, lenBurst: SupportsIndex, srcGap: SupportsIndex, dstGap: SupportsIndex) -> None:
    """Copies bursts of 32-byte blocks from UB to L1."""

@overload
def copy_ubuf_to_cbuf(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Copies bursts of 32-byte blocks from UB to L1."""

@overload
def copy_ubuf_to_gm(dst: Pointer, src: Pointer, sid: SupportsIndex, nBurst: SupportsIndex, lenBurst: SupportsIndex, srcGap: SupportsIndex, dstGap: SupportsIndex) -> None:
    """Copies bursts of 32-byte blocks, or of bytes, from UB to GM."""

@overload
def copy_ubuf_to_gm(dst: Pointer, src: Pointer, sid: SupportsIndex, nBurst: SupportsIndex, lenBurst: SupportsIndex, srcGap: SupportsIndex, dstGap: SupportsIndex, byteMode: SupportsIndex) -> None:
    """Copies bursts of 32-byte blocks, or of bytes, from UB to GM."""

@overload
def copy_ubuf_to_gm(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Copies bursts of 32-byte blocks, or of bytes, from UB to GM."""

@overload
def copy_ubuf_to_gm(dst: Pointer, src: Pointer, config: SupportsIndex, byteMode: SupportsIndex) -> None:
    """Copies bursts of 32-byte blocks, or of bytes, from UB to GM."""

@overload
def copy_ubuf_to_gm_align_b16(dst: Pointer, src: Pointer, sid: SupportsIndex, nBurst: SupportsIndex, lenBurst: SupportsIndex, leftPaddingNum: SupportsIndex, rightPaddingNum: SupportsIndex, srcGap: SupportsIndex, dstGap: SupportsIndex) -> None:
    """Copies bursts of bytes from UB, where each starts a block, to GM. Elements have 16 bits."""

@overload
def copy_ubuf_to_gm_align_b16(dst: Pointer, src: Pointer, config: SupportsIndex, gapConfig: SupportsIndex) -> None:
    """Copies bursts of bytes from UB, where each starts a block, to GM. Elements have 16 bits."""

@overload
def copy_ubuf_to_gm_align_b32(dst: Pointer, src: Pointer, sid: SupportsIndex, nBurst: SupportsIndex, lenBurst: SupportsIndex, leftPaddingNum: SupportsIndex, rightPaddingNum: SupportsIndex, srcGap: SupportsIndex, dstGap: SupportsIndex) -> None:
    """Copies bursts of bytes from UB, where each starts a block, to GM. Elements have 32 bits."""

@overload
def copy_ubuf_to_gm_align_b32(dst: Pointer, src: Pointer, config: SupportsIndex, gapConfig: SupportsIndex) -> None:
    """Copies bursts of bytes from UB, where each starts a block, to GM. Elements have 32 bits."""

@overload
def copy_ubuf_to_gm_align_b8(dst: Pointer, src: Pointer, sid: SupportsIndex, nBurst: SupportsIndex, lenBurst: SupportsIndex, leftPaddingNum: SupportsIndex, rightPaddingNum: SupportsIndex, srcGap: SupportsIndex, dstGap: SupportsIndex) -> None:
    """Copies bursts of bytes from UB, where each starts a block, to GM. Elements have 8 bits."""

@overload
def copy_ubuf_to_gm_align_b8(dst: Pointer, src: Pointer, config: SupportsIndex, gapConfig: SupportsIndex) -> None:
    """Copies bursts of bytes from UB, where each starts a block, to GM. Elements have 8 bits."""

def copy_ubuf_to_gm_align_v2(dst_addr: Pointer, src_addr: Pointer, sid: SupportsIndex, burst_num: SupportsIndex, burst_len: SupportsIndex, l2_cache_mode: SupportsIndex, burst_dst_stride: SupportsIndex, burst_src_stride: SupportsIndex) -> None:
    """Copies bursts of bytes from UB to GM, inside the _ubtoout loops. The destination's stride comes first."""

@overload
def copy_ubuf_to_ubuf(dst: Pointer, src: Pointer, sid: SupportsIndex, nBurst: SupportsIndex, lenBurst: SupportsIndex, srcGap: SupportsIndex, dstGap: SupportsIndex) -> None:
    """Copies bursts of 32-byte blocks within UB. The vector mask has no effect."""

@overload
def copy_ubuf_to_ubuf(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Copies bursts of 32-byte blocks within UB. The vector mask has no effect."""

@overload
def copy_ubuf_to_ubuf(dst: Pointer, src: Pointer, nBurst: SupportsIndex, lenBurst: SupportsIndex, srcGap: SupportsIndex, dstGap: SupportsIndex) -> None:
    """Copies bursts of 32-byte blocks within UB. The vector mask has no effect."""

def copy_vector_cc_to_ubuf() -> None:
    """Copies rows of 16 elements from L0C to UB."""

def copy_vector_ubuf_to_cc() -> None:
    """Copies rows of 16 elements from UB to L0C."""

def create_ca_matrix(dst: Pointer, repeat: SupportsIndex, value: SupportsFloat) -> None:
    """Fills fractals of L0A with a value."""

def create_ca_matrix_bf16(dst: Pointer, repeat: SupportsIndex, value: SupportsFloat) -> None:
    """Fills fractals of L0A with a value. Both are bfloat16."""

def create_ca_matrix_h(dst: Pointer, repeat: SupportsIndex, value: SupportsFloat) -> None:
    """Fills fractals of L0A with a value. The bits of a half go into bfloat16 elements."""

def create_ca_matrix_ui(dst: Pointer, repeat: SupportsIndex, value: SupportsIndex) -> None:
    """Fills fractals of L0A with a value. Raw bits go into bfloat16 elements."""

def create_cb_matrix(dst: Pointer, repeat: SupportsIndex, value: SupportsFloat) -> None:
    """Fills fractals of L0B with a value."""

def create_cb_matrix_bf16(dst: Pointer, repeat: SupportsIndex, value: SupportsFloat) -> None:
    """Fills fractals of L0B with a value. Both are bfloat16."""

def create_cb_matrix_h(dst: Pointer, repeat: SupportsIndex, value: SupportsFloat) -> None:
    """Fills fractals of L0B with a value. The bits of a half go into bfloat16 elements."""

def create_cb_matrix_ui(dst: Pointer, repeat: SupportsIndex, value: SupportsIndex) -> None:
    """Fills fractals of L0B with a value. Raw bits go into bfloat16 elements."""

def create_cbuf_matrix(dst: Pointer, repeat: SupportsIndex, value: SupportsFloat) -> None:
    """Fills blocks of L1 with a value."""

def create_cbuf_matrix_bf16(dst: Pointer, repeat: SupportsIndex, value: SupportsFloat) -> None:
    """Fills blocks of L1 with a value. Both are bfloat16."""

def create_cbuf_matrix_h(dst: Pointer, repeat: SupportsIndex, value: SupportsFloat) -> None:
    """Fills blocks of L1 with a value. The bits of a half go into bfloat16 elements."""

def create_cbuf_matrix_ui(dst: Pointer, repeat: SupportsIndex, value: SupportsIndex) -> None:
    """Fills blocks of L1 with a value. Raw bits go into bfloat16 elements."""

def dc_preload(address: Pointer, offset: SupportsIndex) -> None:
    """Asks for a line of GM to be brought into the data cache."""

@overload
def dcci(dst: Pointer | int, entire: SupportsIndex) -> None:
    """Writes back and drops one 64-byte line of the scalar unit's data cache, or all of it."""

@overload
def dcci(dst: Pointer | int, entire: SupportsIndex, type: SupportsIndex) -> None:
    """Writes back and drops one 64-byte line of the scalar unit's data cache, or all of it."""

def dci() -> None:
    """Drops the scalar unit's whole data cache, with any stores that have not been written back."""

def dhistv2(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, bins: SupportsIndex) -> None:
    """Adds to each bin the number of active lanes that equal its value."""

def dsb(memory: SupportsIndex) -> None:
    """Waits for the scalar unit's earlier loads and stores."""

def fake_overflow_status_1() -> int:
    """A companion of get_overflow_status."""

def ffts_cross_core_sync(pipe: SupportsIndex, config: SupportsIndex) -> None:
    """Signals other cores once the earlier work of pipe has finished."""

def get_acc_val() -> int:
    """The bits of the sum that the last vcadd in mode 1 left."""

def get_ar() -> int:
    """AR: the bytes that vstur has stored since sprclr."""

def get_arch_ver() -> int:
    """The version of the architecture."""

def get_block_idx() -> int:
    """The index of this block; the three cores of a mix block share it."""

def get_block_num() -> int:
    """The number of blocks in the launch."""

def get_buf(pipe: SupportsIndex, buf_id: SupportsIndex, mode: SupportsIndex) -> None:
    """Locks a buffer mutex: holds pipe until every earlier rls_buf of it has fired."""

def get_cmpmask(dst: Pointer) -> None:
    """Stores CMPMASK to 16 bytes of UB."""

def get_condition_flag() -> int:
    """The condition flag register."""

def get_coreid() -> int:
    """The physical core."""

def get_ctrl() -> int:
    """The control register."""

def get_ffts_base_addr() -> int:
    """The address to which cross-core signals are sent."""

def get_fpc() -> int:
    """What set_fpc last set."""

def get_icache_prl_st() -> int:
    """1 while a preload is under way, else 0."""

@overload
def get_imm(imm0_15: SupportsIndex) -> int:
    """The sum of its arguments at bit offsets 0, 16, 32 and 48; so one argument comes back as it is."""

@overload
def get_imm(imm0_15: SupportsIndex, imm16_31: SupportsIndex) -> int:
    """The sum of its arguments at bit offsets 0, 16, 32 and 48; so one argument comes back as it is."""

@overload
def get_imm(imm0_15: SupportsIndex, imm16_31: SupportsIndex, imm32_47: SupportsIndex) -> int:
    """The sum of its arguments at bit offsets 0, 16, 32 and 48; so one argument comes back as it is."""

@overload
def get_imm(imm0_15: SupportsIndex, imm16_31: SupportsIndex, imm32_47: SupportsIndex, imm48_63: SupportsIndex) -> int:
    """The sum of its arguments at bit offsets 0, 16, 32 and 48; so one argument comes back as it is."""

def get_l2_in_main() -> int:
    """A setting of the L2 buffer."""

def get_l2_vaddr_base() -> int:
    """The address of the L2 buffer."""

def get_lpcnt() -> int:
    """The loop count register."""

def get_max_min_cnt() -> int:
    """The bits and the index of the extreme over all repeats of the last vcmax or vcmin."""

def get_overflow_status() -> int:
    """Whether an overflow has occurred."""

def get_para_base() -> int:
    """The address of the kernel's arguments."""

def get_pc() -> int:
    """The program counter, for preload."""

def get_rsvd_cnt() -> int:
    """How many elements the last vreduce or vreducev2 kept."""

def get_smmu_tag_ver() -> int:
    """The version of the memory management unit."""

def get_st_atomic_cfg() -> int:
    """What set_st_atomic_cfg has set."""

def get_stack_phy_base() -> int:
    """The address of the stack."""

def get_status() -> int:
    """Sticky bits for overflow, underflow, NaN and inf."""

def get_subblockdim() -> int:
    """2 on the vector cores of a mix block; otherwise 1."""

def get_subblockid() -> int:
    """Which of a mix block's two vector cores this is; otherwise 0."""

def get_sys_cnt() -> int:
    """The system counter."""

def get_sys_va_base() -> int:
    """The base of the system's virtual addresses."""

def get_thread_dim() -> int:
    """The number of threads of the task."""

def get_thread_id() -> int:
    """This thread of the task."""

def get_vms4_sr() -> int:
    """How many records the last vmrgsort4 took from each list."""

def hset_flag(pipe: SupportsIndex, tpipe: SupportsIndex, eventID: SupportsIndex, memory: SupportsIndex, v: SupportsIndex) -> None:
    """Sets a flag after the next access of pipe to memory."""

def hwait_flag(pipe: SupportsIndex, tpipe: SupportsIndex, eventID: SupportsIndex, memory: SupportsIndex, v: SupportsIndex) -> None:
    """Holds tpipe until the matching hset_flag has fired."""

def img2col_cbuf_to_ca() -> None:
    """Loads fractals of the unrolled feature map from L1 into L0A, from one tap of the filter on."""

def img2col_cbuf_to_cb() -> None:
    """Loads fractals of the unrolled feature map from L1 into L0B, from one tap of the filter on."""

def img2col_cbuf_to_ub() -> None:
    """Loads fractals of the unrolled feature map from L1 into UB, from one tap of the filter on."""

@overload
def img2colv2_cbuf_to_ca(dst: Pointer, src: Pointer, stepK: SupportsIndex, stepM: SupportsIndex, posK: SupportsIndex, posM: SupportsIndex, strideW: SupportsIndex, strideH: SupportsIndex, Wk: SupportsIndex, Hk: SupportsIndex, dilationW: SupportsIndex, dilationH: SupportsIndex, filterW: SupportsIndex, filterH: SupportsIndex, transpose: SupportsIndex, fmatrixCtrl: SupportsIndex, sizeChannel: SupportsIndex) -> None:
    """Loads a window of the unrolled feature map from L1 into L0A: a row for each output pixel."""

@overload
def img2colv2_cbuf_to_ca(dst: Pointer, src: Pointer, config0: SupportsIndex, config1: SupportsIndex) -> None:
    """Loads a window of the unrolled feature map from L1 into L0A: a row for each output pixel."""

@overload
def img2colv2_cbuf_to_ca(dst: Pointer, src: Pointer, stepK: SupportsIndex, stepM: SupportsIndex, posK: SupportsIndex, posM: SupportsIndex, strideW: SupportsIndex, strideH: SupportsIndex, Wk: SupportsIndex, Hk: SupportsIndex, dilationW: SupportsIndex, dilationH: SupportsIndex, transpose: SupportsIndex, sizeChannel: SupportsIndex) -> None:
    """Loads a window of the unrolled feature map from L1 into L0A: a row for each output pixel."""

@overload
def img2colv2_cbuf_to_ca_s4(dst: Pointer, src: Pointer, stepK: SupportsIndex, stepM: SupportsIndex, posK: SupportsIndex, posM: SupportsIndex, strideW: SupportsIndex, strideH: SupportsIndex, Wk: SupportsIndex, Hk: SupportsIndex, dilationW: SupportsIndex, dilationH: SupportsIndex, filterW: SupportsIndex, filterH: SupportsIndex, transpose: SupportsIndex, fmatrixCtrl: SupportsIndex, sizeChannel: SupportsIndex) -> None:
    """Loads a window of the unrolled feature map from L1 into L0A: a row for each output pixel. Elements are int4."""

@overload
def img2colv2_cbuf_to_ca_s4(dst: Pointer, src: Pointer, config0: SupportsIndex, config1: SupportsIndex) -> None:
    """Loads a window of the unrolled feature map from L1 into L0A: a row for each output pixel. Elements are int4."""

@overload
def img2colv2_cbuf_to_ca_s4(dst: Pointer, src: Pointer, stepK: SupportsIndex, stepM: SupportsIndex, posK: SupportsIndex, posM: SupportsIndex, strideW: SupportsIndex, strideH: SupportsIndex, Wk: SupportsIndex, Hk: SupportsIndex, dilationW: SupportsIndex, dilationH: SupportsIndex, transpose: SupportsIndex, sizeChannel: SupportsIndex) -> None:
    """Loads a window of the unrolled feature map from L1 into L0A: a row for each output pixel. Elements are int4."""

@overload
def img2colv2_cbuf_to_cb(dst: Pointer, src: Pointer, stepK: SupportsIndex, stepM: SupportsIndex, posK: SupportsIndex, posM: SupportsIndex, strideW: SupportsIndex, strideH: SupportsIndex, Wk: SupportsIndex, Hk: SupportsIndex, dilationW: SupportsIndex, dilationH: SupportsIndex, filterW: SupportsIndex, filterH: SupportsIndex, transpose: SupportsIndex, fmatrixCtrl: SupportsIndex, sizeChannel: SupportsIndex) -> None:
    """Loads a window of the unrolled feature map from L1 into L0B, where the output pixels run along K."""

@overload
def img2colv2_cbuf_to_cb(dst: Pointer, src: Pointer, config0: SupportsIndex, config1: SupportsIndex) -> None:
    """Loads a window of the unrolled feature map from L1 into L0B, where the output pixels run along K."""

@overload
def img2colv2_cbuf_to_cb(dst: Pointer, src: Pointer, stepK: SupportsIndex, stepM: SupportsIndex, posK: SupportsIndex, posM: SupportsIndex, strideW: SupportsIndex, strideH: SupportsIndex, Wk: SupportsIndex, Hk: SupportsIndex, dilationW: SupportsIndex, dilationH: SupportsIndex, transpose: SupportsIndex, sizeChannel: SupportsIndex) -> None:
    """Loads a window of the unrolled feature map from L1 into L0B, where the output pixels run along K."""

def img2colv2_cbuf_to_cb_s4() -> None:
    """Loads a window of an unrolled int4 feature map into L0B."""

@overload
def img2colv2_cbuf_to_ub(dst: Pointer, src: Pointer, stepK: SupportsIndex, stepM: SupportsIndex, posK: SupportsIndex, posM: SupportsIndex, strideW: SupportsIndex, strideH: SupportsIndex, Wk: SupportsIndex, Hk: SupportsIndex, dilationW: SupportsIndex, dilationH: SupportsIndex, filterW: SupportsIndex, filterH: SupportsIndex, transpose: SupportsIndex, fmatrixCtrl: SupportsIndex, sizeChannel: SupportsIndex) -> None:
    """Loads a window of the unrolled feature map from L1 into UB."""

@overload
def img2colv2_cbuf_to_ub(dst: Pointer, src: Pointer, config0: SupportsIndex, config1: SupportsIndex) -> None:
    """Loads a window of the unrolled feature map from L1 into UB."""

@overload
def img2colv2_cbuf_to_ub(dst: Pointer, src: Pointer, stepK: SupportsIndex, stepM: SupportsIndex, posK: SupportsIndex, posM: SupportsIndex, strideW: SupportsIndex, strideH: SupportsIndex, Wk: SupportsIndex, Hk: SupportsIndex, dilationW: SupportsIndex, dilationH: SupportsIndex, transpose: SupportsIndex, sizeChannel: SupportsIndex) -> None:
    """Loads a window of the unrolled feature map from L1 into UB."""

def ld_dev(src: Pointer, offset: SupportsIndex) -> int:
    """Loads one element from GM, past the data cache."""

def ldva(dst: SupportsIndex, src: Pointer | int, high: SupportsIndex) -> None:
    """Loads a VA register from UB: eight uint16 addresses in units of 32 bytes."""

@overload
def load_cbuf_to_ca(dst: Pointer, src: Pointer, baseIdx: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, dstGap: SupportsIndex, sid: SupportsIndex, transpose: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from L1 into L0A."""

@overload
def load_cbuf_to_ca(dst: Pointer, src: Pointer, baseIdx: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, dstGap: SupportsIndex, sid: SupportsIndex, hwWaitCtrl: SupportsIndex, transpose: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from L1 into L0A."""

@overload
def load_cbuf_to_ca(dst: Pointer, src: Pointer, baseIdx: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, sid: SupportsIndex, transpose: SupportsIndex) -> None:
    """Loads fractals from L1 into L0A."""

@overload
def load_cbuf_to_ca(dst: Pointer, src: Pointer, config: SupportsIndex, transpose: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from L1 into L0A."""

@overload
def load_cbuf_to_ca(dst: Pointer, src: Pointer, config: SupportsIndex, transpose: SupportsIndex) -> None:
    """Loads fractals from L1 into L0A."""

@overload
def load_cbuf_to_ca(dst: Pointer, src: Pointer, m_start_position: SupportsIndex, k_start_position: SupportsIndex, m_step: SupportsIndex, k_step: SupportsIndex, src_stride: SupportsIndex, dst_stride: SupportsIndex, transpose: SupportsIndex) -> None:
    """Loads a tile of fractals from an NZ matrix in L1 into L0A, as NZ."""

@overload
def load_cbuf_to_ca(dst: Pointer, src: Pointer, config0: SupportsIndex, config1: SupportsIndex, transpose: SupportsIndex) -> None:
    """Loads a tile of fractals from an NZ matrix in L1 into L0A, as NZ."""

def load_cbuf_to_ca_mx(dst: SupportsIndex, src: Pointer, x_start_pos: SupportsIndex, y_start_pos: SupportsIndex, x_step: SupportsIndex, y_step: SupportsIndex, src_stride: SupportsIndex, dst_stride: SupportsIndex) -> None:
    """Loads the scales of mad_mx's A from L1."""

@overload
def load_cbuf_to_ca_s4(dst: Pointer, src: Pointer, baseIdx: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, dstGap: SupportsIndex, sid: SupportsIndex, transpose: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from L1 into L0A. Elements are int4."""

@overload
def load_cbuf_to_ca_s4(dst: Pointer, src: Pointer, baseIdx: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, dstGap: SupportsIndex, sid: SupportsIndex, hwWaitCtrl: SupportsIndex, transpose: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from L1 into L0A. Elements are int4."""

@overload
def load_cbuf_to_ca_s4(dst: Pointer, src: Pointer, config: SupportsIndex, transpose: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from L1 into L0A. Elements are int4."""

@overload
def load_cbuf_to_ca_s4(dst: Pointer, src: Pointer, m_start_position: SupportsIndex, k_start_position: SupportsIndex, m_step: SupportsIndex, k_step: SupportsIndex, src_stride: SupportsIndex, dst_stride: SupportsIndex, transpose: SupportsIndex) -> None:
    """Loads a tile of fractals from an NZ matrix in L1 into L0A, as NZ. Elements have 4 bits."""

@overload
def load_cbuf_to_ca_s4(dst: Pointer, src: Pointer, config0: SupportsIndex, config1: SupportsIndex, transpose: SupportsIndex) -> None:
    """Loads a tile of fractals from an NZ matrix in L1 into L0A, as NZ. Elements have 4 bits."""

@overload
def load_cbuf_to_ca_transpose(dst: Pointer, src: Pointer, indexID: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, dstGap: SupportsIndex, addrmode: SupportsIndex, dstFracGap: SupportsIndex) -> None:
    """Loads squares of fractals from L1 into L0A, transposing each."""

@overload
def load_cbuf_to_ca_transpose(dst: Pointer, src: Pointer, config: SupportsIndex, fracStride: SupportsIndex) -> None:
    """Loads squares of fractals from L1 into L0A, transposing each."""

@overload
def load_cbuf_to_cb(dst: Pointer, src: Pointer, baseIdx: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, dstGap: SupportsIndex, sid: SupportsIndex, transpose: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from L1 into L0B."""

@overload
def load_cbuf_to_cb(dst: Pointer, src: Pointer, baseIdx: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, dstGap: SupportsIndex, sid: SupportsIndex, hwWaitCtrl: SupportsIndex, transpose: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from L1 into L0B."""

@overload
def load_cbuf_to_cb(dst: Pointer, src: Pointer, baseIdx: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, sid: SupportsIndex, transpose: SupportsIndex) -> None:
    """Loads fractals from L1 into L0B."""

@overload
def load_cbuf_to_cb(dst: Pointer, src: Pointer, config: SupportsIndex, transpose: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from L1 into L0B."""

@overload
def load_cbuf_to_cb(dst: Pointer, src: Pointer, config: SupportsIndex, transpose: SupportsIndex) -> None:
    """Loads fractals from L1 into L0B."""

@overload
def load_cbuf_to_cb(dst: Pointer, src: Pointer, m_start_position: SupportsIndex, k_start_position: SupportsIndex, m_step: SupportsIndex, k_step: SupportsIndex, src_stride: SupportsIndex, dst_stride: SupportsIndex, transpose: SupportsIndex) -> None:
    """Loads a tile of fractals from an NZ matrix in L1 into L0B, which holds the NZ of B's transpose."""

@overload
def load_cbuf_to_cb(dst: Pointer, src: Pointer, config0: SupportsIndex, config1: SupportsIndex, transpose: SupportsIndex) -> None:
    """Loads a tile of fractals from an NZ matrix in L1 into L0B, which holds the NZ of B's transpose."""

def load_cbuf_to_cb_mx(dst: SupportsIndex, src: Pointer, x_start_pos: SupportsIndex, y_start_pos: SupportsIndex, x_step: SupportsIndex, y_step: SupportsIndex, src_stride: SupportsIndex, dst_stride: SupportsIndex) -> None:
    """Loads the scales of mad_mx's B from L1."""

@overload
def load_cbuf_to_cb_s4(dst: Pointer, src: Pointer, baseIdx: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, dstGap: SupportsIndex, sid: SupportsIndex, transpose: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from L1 into L0B. Elements are int4."""

@overload
def load_cbuf_to_cb_s4(dst: Pointer, src: Pointer, baseIdx: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, dstGap: SupportsIndex, sid: SupportsIndex, hwWaitCtrl: SupportsIndex, transpose: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from L1 into L0B. Elements are int4."""

@overload
def load_cbuf_to_cb_s4(dst: Pointer, src: Pointer, config: SupportsIndex, transpose: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from L1 into L0B. Elements are int4."""

@overload
def load_cbuf_to_cb_s4(dst: Pointer, src: Pointer, m_start_position: SupportsIndex, k_start_position: SupportsIndex, m_step: SupportsIndex, k_step: SupportsIndex, src_stride: SupportsIndex, dst_stride: SupportsIndex, transpose: SupportsIndex) -> None:
    """Loads a tile of fractals from an NZ matrix in L1 into L0B, which holds the NZ of B's transpose. Elements have 4 bits."""

@overload
def load_cbuf_to_cb_s4(dst: Pointer, src: Pointer, config0: SupportsIndex, config1: SupportsIndex, transpose: SupportsIndex) -> None:
    """Loads a tile of fractals from an NZ matrix in L1 into L0B, which holds the NZ of B's transpose. Elements have 4 bits."""

@overload
def load_cbuf_to_cb_sp(dst: Pointer, src: Pointer, startID: SupportsIndex, repeatTime: SupportsIndex) -> None:
    """Loads fractals of 2:4 sparse weights from L1 into L0B, each with its 128 bytes of indices for mad_sp."""

@overload
def load_cbuf_to_cb_sp(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Loads fractals of 2:4 sparse weights from L1 into L0B, each with its 128 bytes of indices for mad_sp."""

@overload
def load_cbuf_to_cb_transpose(dst: Pointer, src: Pointer, indexID: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, dstGap: SupportsIndex, addrmode: SupportsIndex, dstFracGap: SupportsIndex) -> None:
    """Loads squares of fractals from L1 into L0B, transposing each."""

@overload
def load_cbuf_to_cb_transpose(dst: Pointer, src: Pointer, config: SupportsIndex, fracStride: SupportsIndex) -> None:
    """Loads squares of fractals from L1 into L0B, transposing each."""

@overload
def load_cbuf_to_cb_transpose(dst: Pointer, src: Pointer, index_id: SupportsIndex, repeat: SupportsIndex, src_stride: SupportsIndex, dst_stride: SupportsIndex, addrmode: SupportsIndex, dst_frac_stride: SupportsIndex, src_frac_stride: SupportsIndex) -> None:
    """Loads squares of fractals from L1 into L0B, transposing each. Everything counts fractals."""

@overload
def load_cbuf_to_cb_transpose_s4(dst: Pointer, src: Pointer, indexID: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, dstGap: SupportsIndex, addrmode: SupportsIndex, dstFracGap: SupportsIndex) -> None:
    """Loads squares of fractals from L1 into L0B, transposing each. Elements are int4, and a square is four fractals."""

@overload
def load_cbuf_to_cb_transpose_s4(dst: Pointer, src: Pointer, config: SupportsIndex, fracStride: SupportsIndex) -> None:
    """Loads squares of fractals from L1 into L0B, transposing each. Elements are int4, and a square is four fractals."""

@overload
def load_cbuf_to_cb_transpose_s4(dst: Pointer, src: Pointer, index_id: SupportsIndex, repeat: SupportsIndex, src_stride: SupportsIndex, dst_stride: SupportsIndex, addrmode: SupportsIndex, dst_frac_stride: SupportsIndex, src_frac_stride: SupportsIndex) -> None:
    """Loads squares of fractals from L1 into L0B, transposing each. Everything counts fractals. Elements have 4 bits."""

@overload
def load_gm_to_ca(dst: Pointer, src: Pointer, baseIdx: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, dstGap: SupportsIndex, sid: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from GM into L0A."""

@overload
def load_gm_to_ca(dst: Pointer, src: Pointer, baseIdx: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, dstGap: SupportsIndex, sid: SupportsIndex, hwWaitCtrl: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from GM into L0A."""

@overload
def load_gm_to_ca(dst: Pointer, src: Pointer, baseIdx: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, sid: SupportsIndex) -> None:
    """Loads fractals from GM into L0A."""

@overload
def load_gm_to_ca(dst: Pointer, src: Pointer, config: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from GM into L0A."""

@overload
def load_gm_to_ca(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Loads fractals from GM into L0A."""

@overload
def load_gm_to_ca_s4(dst: Pointer, src: Pointer, baseIdx: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, dstGap: SupportsIndex, sid: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from GM into L0A. Elements are int4."""

@overload
def load_gm_to_ca_s4(dst: Pointer, src: Pointer, config: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from GM into L0A. Elements are int4."""

@overload
def load_gm_to_cb(dst: Pointer, src: Pointer, baseIdx: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, dstGap: SupportsIndex, sid: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from GM into L0B."""

@overload
def load_gm_to_cb(dst: Pointer, src: Pointer, baseIdx: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, dstGap: SupportsIndex, sid: SupportsIndex, hwWaitCtrl: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from GM into L0B."""

@overload
def load_gm_to_cb(dst: Pointer, src: Pointer, baseIdx: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, sid: SupportsIndex) -> None:
    """Loads fractals from GM into L0B."""

@overload
def load_gm_to_cb(dst: Pointer, src: Pointer, config: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from GM into L0B."""

@overload
def load_gm_to_cb(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Loads fractals from GM into L0B."""

@overload
def load_gm_to_cb_s4(dst: Pointer, src: Pointer, baseIdx: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, dstGap: SupportsIndex, sid: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from GM into L0B. Elements are int4."""

@overload
def load_gm_to_cb_s4(dst: Pointer, src: Pointer, config: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from GM into L0B. Elements are int4."""

def load_gm_to_cb_unzip() -> None:
    """Expands compressed weights from GM into L0B."""

@overload
def load_gm_to_cbuf(dst: Pointer, src: Pointer, baseIdx: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, dstGap: SupportsIndex, sid: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from GM into L1."""

@overload
def load_gm_to_cbuf(dst: Pointer, src: Pointer, baseIdx: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, dstGap: SupportsIndex, sid: SupportsIndex, hwWaitCtrl: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from GM into L1."""

@overload
def load_gm_to_cbuf(dst: Pointer, src: Pointer, baseIdx: SupportsIndex, repeat: SupportsIndex, srcStride: SupportsIndex, sid: SupportsIndex) -> None:
    """Loads fractals from GM into L1."""

@overload
def load_gm_to_cbuf(dst: Pointer, src: Pointer, config: SupportsIndex, addr_cal_mode: SupportsIndex) -> None:
    """Loads fractals from GM into L1."""

@overload
def load_gm_to_cbuf(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Loads fractals from GM into L1."""

def load_gm_to_cbuf_2dv2(dst: Pointer, src: Pointer, m_start_position: SupportsIndex, k_start_position: SupportsIndex, dst_stride: SupportsIndex, m_step: SupportsIndex, k_step: SupportsIndex, sid: SupportsIndex, decomp_mode: SupportsIndex, l2_cache_ctl: SupportsIndex) -> None:
    """Loads a tile of fractals from an NZ matrix in GM, whose stride is in set_mte2_src_para, into L1."""

def load_gm_to_cbuf_2dv2_s4(dst: Pointer, src: Pointer, m_start_position: SupportsIndex, k_start_position: SupportsIndex, dst_stride: SupportsIndex, m_step: SupportsIndex, k_step: SupportsIndex, sid: SupportsIndex, decomp_mode: SupportsIndex, l2_cache_ctl: SupportsIndex) -> None:
    """Loads a tile of fractals from an NZ matrix in GM, whose stride is in set_mte2_src_para, into L1. Elements have 4 bits."""

def load_gm_to_cbuf_unzip() -> None:
    """Expands compressed weights from GM into L1."""

@overload
def load_image_to_cbuf(dst: Pointer, horSize: SupportsIndex, verSize: SupportsIndex, horStartP: SupportsIndex, verStartP: SupportsIndex, sHorRes: SupportsIndex, topPadSize: SupportsIndex, botPadSize: SupportsIndex, lPadSize: SupportsIndex, rPadSize: SupportsIndex, sid: SupportsIndex) -> None:
    """Loads an image from GM into L1 through the image pre-processor (AIPP)."""

@overload
def load_image_to_cbuf(dst: Pointer, xs: SupportsIndex, xt: SupportsIndex) -> None:
    """Loads an image from GM into L1 through the image pre-processor (AIPP)."""

def load_unzip_index_from_gm() -> None:
    """Loads the index of compressed weights."""

@overload
def mad(dst: Pointer, src0: Pointer, src1: Pointer, m: SupportsIndex, k: SupportsIndex, n: SupportsIndex, featOffset: SupportsIndex, smaskOffset: SupportsIndex, unitFlag: SupportsIndex, kDirectionAlign: SupportsIndex, isWeightOffset: SupportsIndex, cmatrixSource: SupportsIndex, cmatrixInitVal: SupportsIndex) -> None:
    """C = A @ B, added to zero, to C or to a bias."""

@overload
def mad(dst: Pointer, src0: Pointer, src1: Pointer, bt_addr: Pointer | int, m: SupportsIndex, k: SupportsIndex, n: SupportsIndex, featOffset: SupportsIndex, smaskOffset: SupportsIndex, unitFlag: SupportsIndex, kDirectionAlign: SupportsIndex, isWeightOffset: SupportsIndex, cmatrixSource: SupportsIndex, cmatrixInitVal: SupportsIndex) -> None:
    """C = A @ B, added to zero, to C or to a bias."""

@overload
def mad(dst: Pointer, src0: Pointer, src1: Pointer, m: SupportsIndex, k: SupportsIndex, n: SupportsIndex, unitFlag: SupportsIndex, kDirectionAlign: SupportsIndex, cmatrixSource: SupportsIndex, cmatrixInitVal: SupportsIndex) -> None:
    """C = A @ B, added to zero, to C or to a bias."""

@overload
def mad(dst: Pointer, src0: Pointer, src1: Pointer, bt_addr: Pointer | int, m: SupportsIndex, k: SupportsIndex, n: SupportsIndex, unitFlag: SupportsIndex, kDirectionAlign: SupportsIndex, cmatrixSource: SupportsIndex, cmatrixInitVal: SupportsIndex) -> None:
    """C = A @ B, added to zero, to C or to a bias."""

@overload
def mad(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """C = A @ B, added to zero, to C or to a bias."""

@overload
def mad(dst: Pointer, src0: Pointer, src1: Pointer, bt_addr: Pointer | int, config: SupportsIndex) -> None:
    """C = A @ B, added to zero, to C or to a bias."""

@overload
def mad(c: Pointer, a: Pointer, b: Pointer, m: SupportsIndex, k: SupportsIndex, n: SupportsIndex, unit_flag: SupportsIndex, disable_gemv: SupportsIndex, c_matrix_source: SupportsIndex, c_matrix_init_val: SupportsIndex) -> None:
    """C = A @ B, added to zero, to C or to a bias."""

@overload
def mad(c: Pointer, a: Pointer, b: Pointer, bias: Pointer | int, m: SupportsIndex, k: SupportsIndex, n: SupportsIndex, unit_flag: SupportsIndex, disable_gemv: SupportsIndex, c_matrix_source: SupportsIndex, c_matrix_init_val: SupportsIndex) -> None:
    """C = A @ B, added to zero, to C or to a bias."""

@overload
def mad(c: Pointer, a: Pointer, b: Pointer, config: SupportsIndex) -> None:
    """C = A @ B, added to zero, to C or to a bias."""

@overload
def mad(c: Pointer, a: Pointer, b: Pointer, bias: Pointer | int, config: SupportsIndex) -> None:
    """C = A @ B, added to zero, to C or to a bias."""

@overload
def mad(c: Pointer, a: Pointer, b: Pointer, m: SupportsIndex, k: SupportsIndex, n: SupportsIndex, init_val_controlC: SupportsIndex) -> None:
    """C = A @ B, added to zero or to C. For a bias, fill C first with broadcast_ub_to_cc."""

@overload
def mad(c: Pointer, a: Pointer, b: Pointer, m: SupportsIndex, k: SupportsIndex, n: SupportsIndex, featOffset: SupportsIndex, smaskOffset: SupportsIndex, ctrlMatrixA: SupportsIndex, ctrlMatrixB: SupportsIndex, isWeightOffset: SupportsIndex, isSparsity: SupportsIndex, init_val_controlC: SupportsIndex) -> None:
    """C = A @ B, added to zero or to C. For a bias, fill C first with broadcast_ub_to_cc."""

@overload
def mad_mx(c: Pointer, a: Pointer, b: Pointer, m: SupportsIndex, k: SupportsIndex, n: SupportsIndex, unit_flag: SupportsIndex, disable_gemv: SupportsIndex, c_matrix_source: SupportsIndex, c_matrix_init_val: SupportsIndex) -> None:
    """mad on 8-bit or 4-bit floats, where each 32 elements along k share a scale. k counts values, not pairs."""

@overload
def mad_mx(c: Pointer, a: Pointer, b: Pointer, bias: Pointer | int, m: SupportsIndex, k: SupportsIndex, n: SupportsIndex, unit_flag: SupportsIndex, disable_gemv: SupportsIndex, c_matrix_source: SupportsIndex, c_matrix_init_val: SupportsIndex) -> None:
    """mad on 8-bit or 4-bit floats, where each 32 elements along k share a scale. k counts values, not pairs."""

@overload
def mad_mx(c: Pointer, a: Pointer, b: Pointer, config: SupportsIndex) -> None:
    """mad on 8-bit or 4-bit floats, where each 32 elements along k share a scale. k counts values, not pairs."""

@overload
def mad_mx(c: Pointer, a: Pointer, b: Pointer, bias: Pointer | int, config: SupportsIndex) -> None:
    """mad on 8-bit or 4-bit floats, where each 32 elements along k share a scale. k counts values, not pairs."""

@overload
def mad_s4(dst: Pointer, src0: Pointer, src1: Pointer, m: SupportsIndex, k: SupportsIndex, n: SupportsIndex, featOffset: SupportsIndex, smaskOffset: SupportsIndex, unitFlag: SupportsIndex, kDirectionAlign: SupportsIndex, isWeightOffset: SupportsIndex, cmatrixSource: SupportsIndex, cmatrixInitVal: SupportsIndex) -> None:
    """mad on int4 inputs, two to a byte with the low nibble first."""

@overload
def mad_s4(dst: Pointer, src0: Pointer, src1: Pointer, bt_addr: Pointer | int, m: SupportsIndex, k: SupportsIndex, n: SupportsIndex, featOffset: SupportsIndex, smaskOffset: SupportsIndex, unitFlag: SupportsIndex, kDirectionAlign: SupportsIndex, isWeightOffset: SupportsIndex, cmatrixSource: SupportsIndex, cmatrixInitVal: SupportsIndex) -> None:
    """mad on int4 inputs, two to a byte with the low nibble first."""

@overload
def mad_s4(dst: Pointer, src0: Pointer, src1: Pointer, m: SupportsIndex, k: SupportsIndex, n: SupportsIndex, unitFlag: SupportsIndex, kDirectionAlign: SupportsIndex, cmatrixSource: SupportsIndex, cmatrixInitVal: SupportsIndex) -> None:
    """mad on int4 inputs, two to a byte with the low nibble first."""

@overload
def mad_s4(dst: Pointer, src0: Pointer, src1: Pointer, bt_addr: Pointer | int, m: SupportsIndex, k: SupportsIndex, n: SupportsIndex, unitFlag: SupportsIndex, kDirectionAlign: SupportsIndex, cmatrixSource: SupportsIndex, cmatrixInitVal: SupportsIndex) -> None:
    """mad on int4 inputs, two to a byte with the low nibble first."""

@overload
def mad_s4(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """mad on int4 inputs, two to a byte with the low nibble first."""

@overload
def mad_s4(dst: Pointer, src0: Pointer, src1: Pointer, bt_addr: Pointer | int, config: SupportsIndex) -> None:
    """mad on int4 inputs, two to a byte with the low nibble first."""

@overload
def mad_s4(c: Pointer, a: Pointer, b: Pointer, m: SupportsIndex, k: SupportsIndex, n: SupportsIndex, init_val_controlC: SupportsIndex) -> None:
    """mad on int4 inputs, two to a byte with the low nibble first."""

@overload
def mad_s4(c: Pointer, a: Pointer, b: Pointer, m: SupportsIndex, k: SupportsIndex, n: SupportsIndex, featOffset: SupportsIndex, smaskOffset: SupportsIndex, ctrlMatrixA: SupportsIndex, ctrlMatrixB: SupportsIndex, isWeightOffset: SupportsIndex, isSparsity: SupportsIndex, init_val_controlC: SupportsIndex) -> None:
    """mad on int4 inputs, two to a byte with the low nibble first."""

@overload
def mad_s4(c: Pointer, a: Pointer, b: Pointer, config: SupportsIndex) -> None:
    """mad on int4 inputs, two to a byte with the low nibble first."""

@overload
def mad_sp(dst: Pointer, src0: Pointer, src1: Pointer, m: SupportsIndex, k: SupportsIndex, n: SupportsIndex, unitFlag: SupportsIndex, cmatrixSource: SupportsIndex, cmatrixInitVal: SupportsIndex) -> None:
    """mad with a B of which two rows in each four are kept, as load_cbuf_to_cb_sp loads it. k counts the columns of A."""

@overload
def mad_sp(dst: Pointer, src0: Pointer, src1: Pointer, bt_addr: Pointer | int, m: SupportsIndex, k: SupportsIndex, n: SupportsIndex, unitFlag: SupportsIndex, cmatrixSource: SupportsIndex, cmatrixInitVal: SupportsIndex) -> None:
    """mad with a B of which two rows in each four are kept, as load_cbuf_to_cb_sp loads it. k counts the columns of A."""

@overload
def mad_sp(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """mad with a B of which two rows in each four are kept, as load_cbuf_to_cb_sp loads it. k counts the columns of A."""

@overload
def mad_sp(dst: Pointer, src0: Pointer, src1: Pointer, bt_addr: Pointer | int, config: SupportsIndex) -> None:
    """mad with a B of which two rows in each four are kept, as load_cbuf_to_cb_sp loads it. k counts the columns of A."""

def mem_bar(kind: SupportsIndex) -> None:
    """Holds one kind of access to UB until a function's earlier ones of another have finished."""

def movp_b16() -> RegisterVariable:
    """A predicate from the mask of set_vector_mask. Lanes have 2 bytes."""

def movp_b32() -> RegisterVariable:
    """A predicate from the mask of set_vector_mask. Lanes have 4 bytes."""

def movvp(dst: RegisterVariable, src: RegisterVariable, part: SupportsIndex) -> None:
    """A predicate from as many bits of a data register as it has lanes."""

def nd_dma_dci() -> None:
    """Drops what the nddma copies have cached."""

def nddma_out_to_ub_b16(dst: Pointer, src: Pointer, sid: SupportsIndex, loop0_size: SupportsIndex, loop1_size: SupportsIndex, loop2_size: SupportsIndex, loop3_size: SupportsIndex, loop4_size: SupportsIndex, loop0_lp_count: SupportsIndex, loop0_rp_count: SupportsIndex, padding_mode: SupportsIndex, l2_cache_mode: SupportsIndex) -> None:
    """Copies up to five dimensions from GM to UB, each with its own strides and padding. Loop 0 is the innermost. Elements have 16 bits."""

def nddma_out_to_ub_b32(dst: Pointer, src: Pointer, sid: SupportsIndex, loop0_size: SupportsIndex, loop1_size: SupportsIndex, loop2_size: SupportsIndex, loop3_size: SupportsIndex, loop4_size: SupportsIndex, loop0_lp_count: SupportsIndex, loop0_rp_count: SupportsIndex, padding_mode: SupportsIndex, l2_cache_mode: SupportsIndex) -> None:
    """Copies up to five dimensions from GM to UB, each with its own strides and padding. Loop 0 is the innermost. Elements have 32 bits."""

def nddma_out_to_ub_b8(dst: Pointer, src: Pointer, sid: SupportsIndex, loop0_size: SupportsIndex, loop1_size: SupportsIndex, loop2_size: SupportsIndex, loop3_size: SupportsIndex, loop4_size: SupportsIndex, loop0_lp_count: SupportsIndex, loop0_rp_count: SupportsIndex, padding_mode: SupportsIndex, l2_cache_mode: SupportsIndex) -> None:
    """Copies up to five dimensions from GM to UB, each with its own strides and padding. Loop 0 is the innermost. Elements have 8 bits."""

def pand(dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable) -> None:
    """src0 and src1 where mask is set; elsewhere 0."""

def pdintlv_b16(dst0: RegisterVariable, dst1: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable) -> None:
    """The even and the odd lanes of two predicates. Lanes have 2 bytes."""

def pdintlv_b32(dst0: RegisterVariable, dst1: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable) -> None:
    """The even and the odd lanes of two predicates. Lanes have 4 bytes."""

def pdintlv_b8(dst0: RegisterVariable, dst1: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable) -> None:
    """The even and the odd lanes of two predicates. Lanes have 1 byte."""

def pge_b16(pattern: SupportsIndex) -> RegisterVariable:
    """An older name of pset. Lanes have 2 bytes."""

def pge_b32(pattern: SupportsIndex) -> RegisterVariable:
    """An older name of pset. Lanes have 4 bytes."""

def pge_b8(pattern: SupportsIndex) -> RegisterVariable:
    """An older name of pset. Lanes have 1 byte."""

def pintlv_b16(dst0: RegisterVariable, dst1: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable) -> None:
    """Interleaves the lanes of two predicates. Lanes have 2 bytes."""

def pintlv_b32(dst0: RegisterVariable, dst1: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable) -> None:
    """Interleaves the lanes of two predicates. Lanes have 4 bytes."""

def pintlv_b8(dst0: RegisterVariable, dst1: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable) -> None:
    """Interleaves the lanes of two predicates. Lanes have 1 byte."""

def pipe_barrier(pipe: SupportsIndex) -> None:
    """Finishes a pipe's earlier work before its later work starts; PIPE_ALL also stops issue until every pipe has drained."""

def pld(dst: RegisterVariable, base: Pointer, address: RegisterVariable, dist: SupportsIndex) -> None:
    """Loads a predicate from UB, by an address register."""

def plds(dst: RegisterVariable, base: Pointer | variable[Pointer], offset: SupportsIndex, dist: SupportsIndex, post: SupportsIndex = ...) -> None:
    """Loads a predicate from UB."""

def plt_b16(count: SupportsIndex | variable[int], post: SupportsIndex = ...) -> RegisterVariable:
    """A predicate for the first count lanes. Lanes have 2 bytes."""

def plt_b32(count: SupportsIndex | variable[int], post: SupportsIndex = ...) -> RegisterVariable:
    """A predicate for the first count lanes. Lanes have 4 bytes."""

def plt_b8(count: SupportsIndex | variable[int], post: SupportsIndex = ...) -> RegisterVariable:
    """A predicate for the first count lanes. Lanes have 1 byte."""

@overload
def pmov(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable) -> None:
    """src where mask is set; elsewhere 0."""

@overload
def pmov(dst: RegisterVariable, src: RegisterVariable) -> None:
    """src where mask is set; elsewhere 0."""

def pnot(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable) -> None:
    """Not src where mask is set; elsewhere 0."""

def por(dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable) -> None:
    """src0 or src1 where mask is set; elsewhere 0."""

def ppack(dst: RegisterVariable, src: RegisterVariable, part: SupportsIndex) -> None:
    """Packs the even bits into one half, and clears the other."""

@overload
def preload(addr: Pointer | int, prefetchLen: SupportsIndex) -> None:
    """Asks for code to be brought into the instruction cache."""

@overload
def preload(addr: Pointer | int) -> None:
    """Asks for code to be brought into the instruction cache."""

def psel(dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable) -> None:
    """src0 where mask is set; elsewhere src1."""

def pset_b16(pattern: SupportsIndex) -> RegisterVariable:
    """A predicate with a pattern. Lanes have 2 bytes."""

def pset_b32(pattern: SupportsIndex) -> RegisterVariable:
    """A predicate with a pattern. Lanes have 4 bytes."""

def pset_b8(pattern: SupportsIndex) -> RegisterVariable:
    """A predicate with a pattern. Lanes have 1 byte."""

def pst(src: RegisterVariable, base: Pointer, address: RegisterVariable, dist: SupportsIndex) -> None:
    """Stores a predicate to UB, by an address register."""

def psts(src: RegisterVariable, base: Pointer | variable[Pointer], offset: SupportsIndex, dist: SupportsIndex, post: SupportsIndex = ...) -> None:
    """Stores a predicate to UB."""

def pstu(align: RegisterVariable, src: RegisterVariable, base: Pointer | variable[Pointer]) -> None:
    """As vstus, for one bit of each lane of a predicate. It moves the variable base on."""

def punpack(dst: RegisterVariable, src: RegisterVariable, part: SupportsIndex) -> None:
    """Spreads one half over the even bits, and clears the odd ones."""

def pxor(dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable) -> None:
    """src0 or src1, but not both, where mask is set; elsewhere 0."""

def rls_buf(pipe: SupportsIndex, buf_id: SupportsIndex, mode: SupportsIndex) -> None:
    """Unlocks a buffer mutex once the earlier work of pipe has finished."""

def sbitset0(x: SupportsIndex, idx: SupportsIndex) -> int:
    """x with bit idx cleared."""

def sbitset1(x: SupportsIndex, idx: SupportsIndex) -> int:
    """x with bit idx set."""

@overload
def scatter_vnchwconv_b16(dst: SupportsIndex, src: SupportsIndex, repeat: SupportsIndex, dstStride: SupportsIndex, srcStride: SupportsIndex) -> None:
    """Transposes 16 blocks of 16 elements. It ignores the mask."""

@overload
def scatter_vnchwconv_b16(dst: SupportsIndex, src: SupportsIndex, config: SupportsIndex) -> None:
    """Transposes 16 blocks of 16 elements. It ignores the mask."""

@overload
def scatter_vnchwconv_b32(dst: SupportsIndex, src: SupportsIndex, repeat: SupportsIndex, dstStride: SupportsIndex, srcStride: SupportsIndex) -> None:
    """Transposes 16 blocks of 8 elements into 8 rows of two blocks. It ignores the mask."""

@overload
def scatter_vnchwconv_b32(dst: SupportsIndex, src: SupportsIndex, config: SupportsIndex) -> None:
    """Transposes 16 blocks of 8 elements into 8 rows of two blocks. It ignores the mask."""

@overload
def scatter_vnchwconv_b8(dst: SupportsIndex, src: SupportsIndex, repeat: SupportsIndex, dstStride: SupportsIndex, srcStride: SupportsIndex, dstHighHalf: SupportsIndex, srcHighHalf: SupportsIndex) -> None:
    """Transposes the 16 x 16 bytes that lie in one half of each of 16 blocks. It ignores the mask."""

@overload
def scatter_vnchwconv_b8(dst: SupportsIndex, src: SupportsIndex, config: SupportsIndex, dstHighHalf: SupportsIndex, srcHighHalf: SupportsIndex) -> None:
    """Transposes the 16 x 16 bytes that lie in one half of each of 16 blocks. It ignores the mask."""

def set_aipp_spr_0(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_1(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_10(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_11(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_12(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_13(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_14(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_15(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_16(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_17(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_18(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_19(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_2(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_20(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_21(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_22(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_23(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_24(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_3(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_4(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_5(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_6(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_7(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_8(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_aipp_spr_9(config: SupportsIndex) -> None:
    """Sets a register of the image pre-processor."""

def set_atomic_add() -> None:
    """Makes later copies to GM add to what is there."""

def set_atomic_bf16() -> None:
    """Makes later copies to GM atomic, on bfloat16."""

def set_atomic_f16() -> None:
    """Makes later copies to GM atomic, on half."""

def set_atomic_f32() -> None:
    """Makes later copies to GM atomic, on float32."""

def set_atomic_max() -> None:
    """Makes later copies to GM keep the greater value."""

def set_atomic_min() -> None:
    """Makes later copies to GM keep the lesser value."""

def set_atomic_none() -> None:
    """Makes later copies to GM overwrite again."""

def set_atomic_s16() -> None:
    """Makes later copies to GM atomic, on int16."""

def set_atomic_s32() -> None:
    """Makes later copies to GM atomic, on int32."""

def set_atomic_s8() -> None:
    """Makes later copies to GM atomic, on int8."""

def set_channel_para(config: SupportsIndex) -> None:
    """Sets the stride between the source's rows under NZ2DN."""

def set_cmpmask(src: Pointer) -> None:
    """Loads CMPMASK from 16 bytes of UB."""

def set_condition_flag(config: SupportsIndex) -> None:
    """Sets the condition flag register."""

def set_ctrl(config: SupportsIndex) -> None:
    """Sets the control register: rounding and saturation modes."""

def set_data_exp_0(config: SupportsIndex) -> None:
    """Arms or disarms an exception on the chosen kinds of access to a range of UB."""

def set_data_exp_1(config: SupportsIndex) -> None:
    """Arms or disarms an exception on the chosen kinds of access to a range of UB."""

def set_data_exp_2(config: SupportsIndex) -> None:
    """Arms or disarms an exception on the chosen kinds of access to a range of UB."""

def set_data_exp_3(config: SupportsIndex) -> None:
    """Arms or disarms an exception on the chosen kinds of access to a range of UB."""

def set_deqscale(config: SupportsFloat) -> None:
    """Sets DEQSCALE: a half for vconv_deq, a packed word for vconv_deqs162b8, or a table's UB address / 32 for vconv_vdeqs162b8."""

def set_ffts_base_addr(config: SupportsIndex) -> None:
    """Sets the address to which cross-core signals are sent."""

def set_flag(pipe: SupportsIndex, tpipe: SupportsIndex, pipeID: SupportsIndex) -> None:
    """Sets a flag once the earlier work of pipe has finished."""

def set_fmatrix(config: SupportsIndex) -> None:
    """Sets the size and the padding of the feature map that img2col reads."""

def set_fmatrix_b(config: SupportsIndex) -> None:
    """Sets the second feature map, which img2col reads under fmatrixCtrl."""

def set_fpc(config: SupportsIndex) -> None:
    """Sets where in FB the fixpipe's quantisation and PReLU vectors are, and may clear every unit flag."""

def set_intra_block(pipe: SupportsIndex, sync_id: SupportsIndex) -> None:
    """Signals one core of the block once the earlier work of pipe has finished."""

def set_l0_set_value(config: SupportsFloat) -> None:
    """Sets the value that set_l1_2d, set_l0a_2d and set_l0b_2d fill with."""

def set_l0_set_value_bf16(config: SupportsFloat) -> None:
    """Sets the value that set_l1_2d, set_l0a_2d and set_l0b_2d fill with. It is a bfloat16."""

def set_l0_set_value_h(config: SupportsFloat) -> None:
    """Sets the value that set_l1_2d, set_l0a_2d and set_l0b_2d fill with. It is a half."""

def set_l0a_2d(dst: Pointer, config: SupportsIndex) -> None:
    """Fills fractals of L0A with L0_SET_VALUE."""

def set_l0b_2d(dst: Pointer, config: SupportsIndex) -> None:
    """Fills fractals of L0B with L0_SET_VALUE."""

def set_l1_2d(dst: Pointer, config: SupportsIndex) -> None:
    """Fills blocks of L1 with L0_SET_VALUE."""

def set_l1_3d_size(config: SupportsIndex) -> None:
    """Makes img2col read the first bytes of L1 as a ring; 0 means all of L1."""

def set_l3d_rpt(config: SupportsIndex) -> None:
    """Makes each img2col load several windows, along M or along K."""

def set_l3d_rpt_b(config: SupportsIndex) -> None:
    """As set_l3d_rpt, for an img2col with fmatrixCtrl."""

def set_loop0_stride_nddma(config: SupportsIndex) -> None:
    """Sets the strides of loop 0 of the nddma copies."""

def set_loop1_stride_nddma(config: SupportsIndex) -> None:
    """Sets the strides of loop 1 of the nddma copies."""

def set_loop1_stride_outtol1(config: SupportsIndex) -> None:
    """Sets the strides of the inner loop of copy_gm_to_cbuf_align_v2."""

def set_loop1_stride_outtoub(config: SupportsIndex) -> None:
    """Sets the strides of the inner loop of copies from GM to UB."""

def set_loop1_stride_ubtoout(config: SupportsIndex) -> None:
    """Sets the strides of the inner loop of copies from UB to GM."""

def set_loop2_stride_nddma(config: SupportsIndex) -> None:
    """Sets the strides of loop 2 of the nddma copies."""

def set_loop2_stride_outtol1(config: SupportsIndex) -> None:
    """Sets the strides of the outer loop of copy_gm_to_cbuf_align_v2."""

def set_loop2_stride_outtoub(config: SupportsIndex) -> None:
    """Sets the strides of the outer loop of copies from GM to UB."""

def set_loop2_stride_ubtoout(config: SupportsIndex) -> None:
    """Sets the strides of the outer loop of copies from UB to GM."""

def set_loop3_para(config: SupportsIndex) -> None:
    """Sets how many matrices a fixpipe with NZ2ND or NZ2DN copies, and their strides."""

def set_loop3_stride_nddma(config: SupportsIndex) -> None:
    """Sets the strides of loop 3 of the nddma copies."""

def set_loop4_stride_nddma(config: SupportsIndex) -> None:
    """Sets the strides of loop 4 of the nddma copies."""

def set_loop_size_outtol1(config: SupportsIndex) -> None:
    """Sets how often copy_gm_to_cbuf_align_v2 repeats."""

def set_loop_size_outtoub(config: SupportsIndex) -> None:
    """Sets how often a copy from GM to UB repeats."""

def set_loop_size_ubtoout(config: SupportsIndex) -> None:
    """Sets how often a copy from UB to GM repeats."""

def set_lpcnt(config: SupportsIndex) -> None:
    """Sets the loop count register."""

def set_lrelu_alpha(config: SupportsFloat) -> None:
    """Sets the slope of the fixpipe's leaky ReLU."""

def set_mask_count() -> None:
    """Makes the mask a count of elements, from which the repeats follow."""

def set_mask_norm() -> None:
    """Makes the mask a bit per lane. It does not restore the bits."""

def set_mov_pad_val(config: SupportsIndex) -> None:
    """Sets the value that the _align copies into UB pad with."""

def set_mte2_nz_para(config: SupportsIndex) -> None:
    """Sets the number of matrices and the destination's strides for the copies to NZ."""

def set_mte2_src_para(config: SupportsIndex) -> None:
    """Sets the distance, in fractals, between the columns of fractals that load_gm_to_cbuf_2dv2 reads."""

def set_nd_para(config: SupportsIndex) -> None:
    """Sets how many matrices a fixpipe with NZ2ND copies, and their strides."""

def set_pad_cnt_nddma(config: SupportsIndex) -> None:
    """Sets the padding of loops 1 to 4 of the nddma copies."""

def set_pad_val_nddma(config: SupportsIndex) -> None:
    """Sets the raw bits that the nddma copies pad with."""

def set_pad_val_outtol1(config: SupportsIndex) -> None:
    """Sets the raw bits that copy_gm_to_cbuf_align_v2 pads with."""

def set_pad_val_outtoub(config: SupportsIndex) -> None:
    """An older name of set_mov_pad_val."""

def set_padding(config: SupportsFloat) -> None:
    """Sets the value that img2col and the pad modes of copy_gm_to_cbuf pad with."""

def set_padding_b(config: SupportsIndex) -> None:
    """Sets the raw bits that an img2col with fmatrixCtrl pads with."""

def set_pcie_rd_ctrl(config: SupportsIndex) -> None:
    """Configures reads over PCIe."""

def set_quant_post(config: SupportsIndex) -> None:
    """Sets the parameters of the fixpipe's second quantisation, which is not modelled."""

def set_quant_pre(config: SupportsIndex) -> None:
    """Sets the scale, shift, offset and sign of the fixpipe's scalar quantisation modes."""

def set_relu_alpha(config: SupportsIndex) -> None:
    """Sets the slope of leaky ReLU, as the bits of a float32. The upper half is for relu_post."""

@overload
def set_st_atomic_cfg(type: SupportsIndex, op: SupportsIndex) -> None:
    """Sets the type and the operation of the scalar unit's atomic stores. Copies do not depend on it."""

@overload
def set_st_atomic_cfg(config: SupportsIndex) -> None:
    """Sets the type and the operation of the scalar unit's atomic stores. Copies do not depend on it."""

def set_va_reg_sb(addr: SupportsIndex, array: Sequence[SupportsIndex]) -> None:
    """Sets a VA register to the addresses of 8 blocks."""

def set_vector_mask(mask1: SupportsIndex, mask0: SupportsIndex) -> None:
    """Sets the mask: bit i enables lane i of every repeat. In count mode, mask0 is the number of elements."""

def set_vector_mask_dup(mask: SupportsIndex) -> None:
    """Sets both words of the mask."""

def sff0(value: SupportsIndex) -> int:
    """The position of the lowest 0 bit, or -1."""

def sff1(value: SupportsIndex) -> int:
    """The position of the lowest 1 bit, or -1."""

def sflbits(value: SupportsIndex) -> int:
    """How many bits after the sign bit equal it; -1 if all do."""

def sprclr(spr: SupportsIndex) -> None:
    """Zeroes AR, the offset at which vstur stores."""

def sprsts(spr: SupportsIndex, base: Pointer | variable[Pointer], offset: SupportsIndex, post: SupportsIndex = ...) -> None:
    """Stores AR to 4 bytes of UB."""

def st_atomic(src: SupportsFloat, dst: Pointer) -> None:
    """Adds a scalar to one element of GM, atomically, in the type that set_st_atomic_cfg has set."""

def st_dev(src: SupportsFloat, dst: Pointer, offset: SupportsIndex) -> None:
    """Stores one element to GM, past the data cache. At the FFTS base address it is a cross-core signal."""

@overload
def trap() -> None:
    """Ends the launch with an error."""

@overload
def trap(err_code: SupportsIndex) -> None:
    """Ends the launch with an error."""

def v4dtrans() -> None:
    """Converts between NCHW and NHWC."""

def vaadd() -> None:
    """The sums of the areas of pairs of region proposals."""

@overload
def vabs(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """dst = the magnitude of src."""

@overload
def vabs(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """dst = the magnitude of src."""

@overload
def vabs(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = |src|."""

@overload
def vabs(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = the magnitude of src."""

def vabsdif(dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = |src0 - src1|."""

@overload
def vadd(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """dst = src0 + src1."""

@overload
def vadd(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """dst = src0 + src1."""

@overload
def vadd(dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = src0 + src1."""

@overload
def vadd(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = src0 + src1."""

def vaddc(carry: RegisterVariable, dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable) -> None:
    """dst = src0 + src1, with its carry."""

def vaddcs(carry: RegisterVariable, dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, carryIn: RegisterVariable, mask: RegisterVariable) -> None:
    """dst = src0 + src1 + carryIn, with its carry."""

def vadddeqrelu() -> None:
    """Adds int32 vectors, scales the sum to half and applies ReLU."""

@overload
def vaddrelu(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """dst = max(src0 + src1, 0)."""

@overload
def vaddrelu(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """dst = max(src0 + src1, 0)."""

@overload
def vaddrelu(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = max(src0 + src1, 0)."""

@overload
def vaddreluconv_f162s8(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, h: SupportsIndex) -> None:
    """dst = max(src0 + src1, 0), from half to int8."""

@overload
def vaddreluconv_f162s8(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex, h: SupportsIndex) -> None:
    """dst = max(src0 + src1, 0), from half to int8."""

@overload
def vaddreluconv_f162s8(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex, h: SupportsIndex) -> None:
    """dst = max(src0 + src1, 0), from half to int8."""

@overload
def vaddreluconv_f322f16(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, h: SupportsIndex) -> None:
    """dst = max(src0 + src1, 0), from float32 to half."""

@overload
def vaddreluconv_f322f16(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex, h: SupportsIndex) -> None:
    """dst = max(src0 + src1, 0), from float32 to half."""

@overload
def vaddreluconv_f322f16(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex, h: SupportsIndex) -> None:
    """dst = max(src0 + src1, 0), from float32 to half."""

@overload
def vaddreluconv_s162s8(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, h: SupportsIndex) -> None:
    """dst = max(src0 + src1, 0), from int16 to int8."""

@overload
def vaddreluconv_s162s8(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex, h: SupportsIndex) -> None:
    """dst = max(src0 + src1, 0), from int16 to int8."""

@overload
def vaddreluconv_s162s8(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex, h: SupportsIndex) -> None:
    """dst = max(src0 + src1, 0), from int16 to int8."""

@overload
def vaddreluconv_vdeqs162b8(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, h: SupportsIndex) -> None:
    """dst = max(src0 + src1, 0), from int16 to bytes as by vconv_vdeqs162b8."""

@overload
def vaddreluconv_vdeqs162b8(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex, h: SupportsIndex) -> None:
    """dst = max(src0 + src1, 0), from int16 to bytes as by vconv_vdeqs162b8."""

@overload
def vadds(dst: Pointer, src: Pointer, a: SupportsFloat, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """dst = src + a, for a scalar a."""

@overload
def vadds(dst: Pointer, src: Pointer, a: SupportsFloat, config: SupportsIndex) -> None:
    """dst = src + a, for a scalar a."""

@overload
def vadds(dst: RegisterVariable, src: RegisterVariable, scalar: SupportsFloat, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = src + scalar."""

@overload
def vadds(dst: Pointer, src: Pointer, a: SupportsFloat, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = src + a, for a scalar a."""

@overload
def vag_b16(stride0: SupportsIndex) -> RegisterVariable:
    """An address register: the sum of each enclosing loop's counter times its stride. Elements have 2 bytes."""

@overload
def vag_b16(stride0: SupportsIndex, stride1: SupportsIndex) -> RegisterVariable:
    """An address register: the sum of each enclosing loop's counter times its stride. Elements have 2 bytes."""

@overload
def vag_b16(stride0: SupportsIndex, stride1: SupportsIndex, stride2: SupportsIndex) -> RegisterVariable:
    """An address register: the sum of each enclosing loop's counter times its stride. Elements have 2 bytes."""

@overload
def vag_b16(stride0: SupportsIndex, stride1: SupportsIndex, stride2: SupportsIndex, stride3: SupportsIndex) -> RegisterVariable:
    """An address register: the sum of each enclosing loop's counter times its stride. Elements have 2 bytes."""

@overload
def vag_b32(stride0: SupportsIndex) -> RegisterVariable:
    """An address register: the sum of each enclosing loop's counter times its stride. Elements have 4 bytes."""

@overload
def vag_b32(stride0: SupportsIndex, stride1: SupportsIndex) -> RegisterVariable:
    """An address register: the sum of each enclosing loop's counter times its stride. Elements have 4 bytes."""

@overload
def vag_b32(stride0: SupportsIndex, stride1: SupportsIndex, stride2: SupportsIndex) -> RegisterVariable:
    """An address register: the sum of each enclosing loop's counter times its stride. Elements have 4 bytes."""

@overload
def vag_b32(stride0: SupportsIndex, stride1: SupportsIndex, stride2: SupportsIndex, stride3: SupportsIndex) -> RegisterVariable:
    """An address register: the sum of each enclosing loop's counter times its stride. Elements have 4 bytes."""

@overload
def vag_b8(stride0: SupportsIndex) -> RegisterVariable:
    """An address register: the sum of each enclosing loop's counter times its stride. Elements have 1 byte."""

@overload
def vag_b8(stride0: SupportsIndex, stride1: SupportsIndex) -> RegisterVariable:
    """An address register: the sum of each enclosing loop's counter times its stride. Elements have 1 byte."""

@overload
def vag_b8(stride0: SupportsIndex, stride1: SupportsIndex, stride2: SupportsIndex) -> RegisterVariable:
    """An address register: the sum of each enclosing loop's counter times its stride. Elements have 1 byte."""

@overload
def vag_b8(stride0: SupportsIndex, stride1: SupportsIndex, stride2: SupportsIndex, stride3: SupportsIndex) -> RegisterVariable:
    """An address register: the sum of each enclosing loop's counter times its stride. Elements have 1 byte."""

@overload
def vand(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """dst = src0 & src1."""

@overload
def vand(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """dst = src0 & src1."""

@overload
def vand(dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = src0 & src1."""

@overload
def vand(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = src0 & src1."""

@overload
def vaxpy(dst: Pointer, src: Pointer, a: SupportsFloat, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """dst += a * src, for a scalar a. With a float32 dst, a half src spans 4 blocks per repeat."""

@overload
def vaxpy(dst: Pointer, src: Pointer, a: SupportsFloat, config: SupportsIndex) -> None:
    """dst += a * src, for a scalar a. With a float32 dst, a half src spans 4 blocks per repeat."""

@overload
def vaxpy(dst: RegisterVariable, src: RegisterVariable, scalar: SupportsFloat, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst += src * scalar."""

@overload
def vaxpy(dst: Pointer, src: Pointer, a: SupportsFloat, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst += a * src, for a scalar a. With a float32 dst, a half src spans 4 blocks per repeat."""

def vbi() -> None:
    """Bilinear interpolation."""

@overload
def vbitsort(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex) -> None:
    """Sorts each 32 scores, with their indices, into descending 8-byte records (score, uint32 index). It ignores the mask."""

@overload
def vbitsort(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """Sorts each 32 scores, with their indices, into descending 8-byte records (score, uint32 index). It ignores the mask."""

@overload
def vbitsort() -> None:
    """Sorts region proposals, 16 at a time."""

def vbr(dst: RegisterVariable, scalar: SupportsFloat) -> None:
    """Fills every lane with a scalar."""

@overload
def vbrcb(dst: Pointer, src: Pointer, dstBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, repeat: SupportsIndex) -> None:
    """Fills one block of dst with each element of src, 8 to a repeat. It ignores the mask."""

@overload
def vbrcb(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Fills one block of dst with each element of src, 8 to a repeat. It ignores the mask."""

def vbs(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """Another name of vbitsort."""

@overload
def vcadd(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstRepeatStride: SupportsIndex, srcBlockStride: SupportsIndex, srcRepeatStride: SupportsIndex, mode: SupportsIndex) -> None:
    """The sum of each repeat; in mode 1 the sum of all of them, for get_acc_val."""

@overload
def vcadd(dst: Pointer, src: Pointer, config: SupportsIndex, mode: SupportsIndex) -> None:
    """The sum of each repeat; in mode 1 the sum of all of them, for get_acc_val."""

@overload
def vcadd(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """Puts the sum of the active lanes in lane 0."""

@overload
def vcadd(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstRepeatStride: SupportsIndex, srcBlockStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """The sum of each repeat."""

@overload
def vcadd(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstRepeatStride: SupportsIndex, srcBlockStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """The sum of each repeat."""

@overload
def vcadd(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """The sum of each repeat."""

@overload
def vcbd_s322s16(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int32 to int16."""

@overload
def vcbd_s322s16(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts int32 to int16."""

@overload
def vcbd_s322s16(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int32 to int16."""

@overload
def vcgadd(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstRepeatStride: SupportsIndex, srcBlockStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """The sum of each block: 8 results to a repeat."""

@overload
def vcgadd(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """The sum of each block: 8 results to a repeat."""

@overload
def vcgadd(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """Puts the sum of each block of 32 bytes in lanes 0 to 7."""

@overload
def vcgadd(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstRepeatStride: SupportsIndex, srcBlockStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """The sum of each block: 8 results to a repeat."""

@overload
def vcgmax(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstRepeatStride: SupportsIndex, srcBlockStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """The maximum of each block: 8 results to a repeat."""

@overload
def vcgmax(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """The maximum of each block: 8 results to a repeat."""

@overload
def vcgmax(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """Puts the greatest of each block of 32 bytes in lanes 0 to 7."""

@overload
def vcgmax(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstRepeatStride: SupportsIndex, srcBlockStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """The maximum of each block: 8 results to a repeat."""

@overload
def vcgmin(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstRepeatStride: SupportsIndex, srcBlockStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """The minimum of each block: 8 results to a repeat."""

@overload
def vcgmin(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """The minimum of each block: 8 results to a repeat."""

@overload
def vcgmin(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """Puts the least of each block of 32 bytes in lanes 0 to 7."""

@overload
def vcgmin(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstRepeatStride: SupportsIndex, srcBlockStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """The minimum of each block: 8 results to a repeat."""

def vci(dst: RegisterVariable, scalar: SupportsFloat, order: SupportsIndex = ...) -> None:
    """Fills the lanes with scalar, scalar + 1, and so on."""

@overload
def vcmax(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstRepeatStride: SupportsIndex, srcBlockStride: SupportsIndex, srcRepeatStride: SupportsIndex, order: SupportsIndex) -> None:
    """The maximum of each repeat, and its lane."""

@overload
def vcmax(dst: Pointer, src: Pointer, config: SupportsIndex, order: SupportsIndex) -> None:
    """The maximum of each repeat, and its lane."""

@overload
def vcmax(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """Puts the greatest active lane in lane 0, and its index, as integer bits, in lane 1."""

@overload
def vcmax(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstRepeatStride: SupportsIndex, srcBlockStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex, order: SupportsIndex) -> None:
    """The maximum of each repeat, and its lane."""

@overload
def vcmax(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstRepeatStride: SupportsIndex, srcBlockStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """The maximum of each repeat, and its lane."""

@overload
def vcmax(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstRepeatStride: SupportsIndex, srcBlockStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """The maximum of each repeat, and its lane."""

@overload
def vcmax(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """The maximum of each repeat, and its lane."""

@overload
def vcmin(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstRepeatStride: SupportsIndex, srcBlockStride: SupportsIndex, srcRepeatStride: SupportsIndex, order: SupportsIndex) -> None:
    """The minimum of each repeat, and its lane."""

@overload
def vcmin(dst: Pointer, src: Pointer, config: SupportsIndex, order: SupportsIndex) -> None:
    """The minimum of each repeat, and its lane."""

@overload
def vcmin(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """Puts the least active lane in lane 0, and its index, as integer bits, in lane 1."""

@overload
def vcmin(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstRepeatStride: SupportsIndex, srcBlockStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex, order: SupportsIndex) -> None:
    """The minimum of each repeat, and its lane."""

@overload
def vcmin(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstRepeatStride: SupportsIndex, srcBlockStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """The minimum of each repeat, and its lane."""

@overload
def vcmin(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstRepeatStride: SupportsIndex, srcBlockStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """The minimum of each repeat, and its lane."""

@overload
def vcmin(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """The minimum of each repeat, and its lane."""

@overload
def vcmp_eq(src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """Sets the CMPMASK bit of each active lane to src0 == src1."""

@overload
def vcmp_eq(src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """Sets the CMPMASK bit of each active lane to src0 == src1."""

@overload
def vcmp_eq(result: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable) -> None:
    """Compares src0 with src1. A lane is set where the first is equal to the second."""

@overload
def vcmp_eq(src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Sets the CMPMASK bit of each active lane to src0 == src1."""

@overload
def vcmp_ge(src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """Sets the CMPMASK bit of each active lane to src0 >= src1."""

@overload
def vcmp_ge(src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """Sets the CMPMASK bit of each active lane to src0 >= src1."""

@overload
def vcmp_ge(result: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable) -> None:
    """Compares src0 with src1. A lane is set where the first is at least the second."""

@overload
def vcmp_ge(src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Sets the CMPMASK bit of each active lane to src0 >= src1."""

@overload
def vcmp_gt(src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """Sets the CMPMASK bit of each active lane to src0 > src1."""

@overload
def vcmp_gt(src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """Sets the CMPMASK bit of each active lane to src0 > src1."""

@overload
def vcmp_gt(result: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable) -> None:
    """Compares src0 with src1. A lane is set where the first is greater than the second."""

@overload
def vcmp_gt(src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Sets the CMPMASK bit of each active lane to src0 > src1."""

@overload
def vcmp_le(src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """Sets the CMPMASK bit of each active lane to src0 <= src1."""

@overload
def vcmp_le(src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """Sets the CMPMASK bit of each active lane to src0 <= src1."""

@overload
def vcmp_le(result: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable) -> None:
    """Compares src0 with src1. A lane is set where the first is at most the second."""

@overload
def vcmp_le(src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Sets the CMPMASK bit of each active lane to src0 <= src1."""

@overload
def vcmp_lt(src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """Sets the CMPMASK bit of each active lane to src0 < src1."""

@overload
def vcmp_lt(src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """Sets the CMPMASK bit of each active lane to src0 < src1."""

@overload
def vcmp_lt(result: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable) -> None:
    """Compares src0 with src1. A lane is set where the first is less than the second."""

@overload
def vcmp_lt(src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Sets the CMPMASK bit of each active lane to src0 < src1."""

@overload
def vcmp_ne(src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """Sets the CMPMASK bit of each active lane to src0 != src1. False for NaN."""

@overload
def vcmp_ne(src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """Sets the CMPMASK bit of each active lane to src0 != src1. False for NaN."""

@overload
def vcmp_ne(result: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable) -> None:
    """Compares src0 with src1. A lane is set where the first is unequal to the second."""

@overload
def vcmp_ne(src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Sets the CMPMASK bit of each active lane to src0 != src1. False for NaN."""

def vcmps_eq(result: RegisterVariable, src: RegisterVariable, scalar: SupportsFloat, mask: RegisterVariable) -> None:
    """Compares src with a scalar. A lane is set where the first is equal to the second."""

def vcmps_ge(result: RegisterVariable, src: RegisterVariable, scalar: SupportsFloat, mask: RegisterVariable) -> None:
    """Compares src with a scalar. A lane is set where the first is at least the second."""

def vcmps_gt(result: RegisterVariable, src: RegisterVariable, scalar: SupportsFloat, mask: RegisterVariable) -> None:
    """Compares src with a scalar. A lane is set where the first is greater than the second."""

def vcmps_le(result: RegisterVariable, src: RegisterVariable, scalar: SupportsFloat, mask: RegisterVariable) -> None:
    """Compares src with a scalar. A lane is set where the first is at most the second."""

def vcmps_lt(result: RegisterVariable, src: RegisterVariable, scalar: SupportsFloat, mask: RegisterVariable) -> None:
    """Compares src with a scalar. A lane is set where the first is less than the second."""

def vcmps_ne(result: RegisterVariable, src: RegisterVariable, scalar: SupportsFloat, mask: RegisterVariable) -> None:
    """Compares src with a scalar. A lane is set where the first is unequal to the second."""

@overload
def vcmpv_eq(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 == src1."""

@overload
def vcmpv_eq(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 == src1."""

@overload
def vcmpv_ge(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 >= src1."""

@overload
def vcmpv_ge(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 >= src1."""

@overload
def vcmpv_gt(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 > src1."""

@overload
def vcmpv_gt(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 > src1."""

@overload
def vcmpv_le(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 <= src1."""

@overload
def vcmpv_le(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 <= src1."""

@overload
def vcmpv_lt(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 < src1."""

@overload
def vcmpv_lt(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 < src1."""

@overload
def vcmpv_ne(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 != src1. False for NaN."""

@overload
def vcmpv_ne(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 != src1. False for NaN."""

@overload
def vcmpvs_eq(dst: Pointer, src0: Pointer, src1: SupportsFloat, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 == the scalar src1."""

@overload
def vcmpvs_eq(dst: Pointer, src0: Pointer, src1: SupportsFloat, config: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 == the scalar src1."""

@overload
def vcmpvs_ge(dst: Pointer, src0: Pointer, src1: SupportsFloat, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 >= the scalar src1."""

@overload
def vcmpvs_ge(dst: Pointer, src0: Pointer, src1: SupportsFloat, config: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 >= the scalar src1."""

@overload
def vcmpvs_gt(dst: Pointer, src0: Pointer, src1: SupportsFloat, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 > the scalar src1."""

@overload
def vcmpvs_gt(dst: Pointer, src0: Pointer, src1: SupportsFloat, config: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 > the scalar src1."""

@overload
def vcmpvs_le(dst: Pointer, src0: Pointer, src1: SupportsFloat, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 <= the scalar src1."""

@overload
def vcmpvs_le(dst: Pointer, src0: Pointer, src1: SupportsFloat, config: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 <= the scalar src1."""

@overload
def vcmpvs_lt(dst: Pointer, src0: Pointer, src1: SupportsFloat, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 < the scalar src1."""

@overload
def vcmpvs_lt(dst: Pointer, src0: Pointer, src1: SupportsFloat, config: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 < the scalar src1."""

@overload
def vcmpvs_ne(dst: Pointer, src0: Pointer, src1: SupportsFloat, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 != the scalar src1. False for NaN."""

@overload
def vcmpvs_ne(dst: Pointer, src0: Pointer, src1: SupportsFloat, config: SupportsIndex) -> None:
    """Writes a bit for each lane: src0 != the scalar src1. False for NaN."""

def vconcat() -> None:
    """Writes a vector into one field of region proposals."""

@overload
def vconv_bf162f32(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts bfloat16 to float32."""

@overload
def vconv_bf162f32(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts bfloat16 to float32."""

@overload
def vconv_bf162s32a(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts bfloat16 to int32. Rounds to nearest, ties away from zero."""

@overload
def vconv_bf162s32a(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts bfloat16 to int32. Rounds to nearest, ties away from zero."""

@overload
def vconv_bf162s32c(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts bfloat16 to int32. Rounds up."""

@overload
def vconv_bf162s32c(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts bfloat16 to int32. Rounds up."""

@overload
def vconv_bf162s32f(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts bfloat16 to int32. Rounds down."""

@overload
def vconv_bf162s32f(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts bfloat16 to int32. Rounds down."""

@overload
def vconv_bf162s32r(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts bfloat16 to int32. Rounds to nearest, ties to even."""

@overload
def vconv_bf162s32r(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts bfloat16 to int32. Rounds to nearest, ties to even."""

@overload
def vconv_bf162s32z(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts bfloat16 to int32. Rounds toward zero."""

@overload
def vconv_bf162s32z(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts bfloat16 to int32. Rounds toward zero."""

@overload
def vconv_deq(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int32 to half, times the half in DEQSCALE."""

@overload
def vconv_deq(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int32 to half, times the half in DEQSCALE."""

@overload
def vconv_deq(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts int32 to half, times the half in DEQSCALE."""

@overload
def vconv_deqs162b8(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex, halfBlock: SupportsIndex) -> None:
    """Converts int16 to bytes, by the scale, offset and sign in DEQSCALE."""

@overload
def vconv_deqs162b8(dst: Pointer, src: Pointer, config: SupportsIndex, halfBlock: SupportsIndex) -> None:
    """Converts int16 to bytes, by the scale, offset and sign in DEQSCALE."""

@overload
def vconv_deqs162b8h(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int16 to bytes, by the scale, offset and sign in DEQSCALE. Fills the last 16 bytes of each block of dst."""

@overload
def vconv_deqs162b8h(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int16 to bytes, by the scale, offset and sign in DEQSCALE. Fills the last 16 bytes of each block of dst."""

@overload
def vconv_deqs162b8l(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int16 to bytes, by the scale, offset and sign in DEQSCALE. Fills the first 16 bytes of each block of dst."""

@overload
def vconv_deqs162b8l(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int16 to bytes, by the scale, offset and sign in DEQSCALE. Fills the first 16 bytes of each block of dst."""

@overload
def vconv_f162f32(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to float32."""

@overload
def vconv_f162f32(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to float32."""

@overload
def vconv_f162f32(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts half to float32."""

@overload
def vconv_f162s16a(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to int16. Rounds to nearest, ties away from zero."""

@overload
def vconv_f162s16a(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to int16. Rounds to nearest, ties away from zero."""

@overload
def vconv_f162s16c(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to int16. Rounds up."""

@overload
def vconv_f162s16c(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to int16. Rounds up."""

@overload
def vconv_f162s16f(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to int16. Rounds down."""

@overload
def vconv_f162s16f(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to int16. Rounds down."""

@overload
def vconv_f162s16r(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to int16. Rounds to nearest, ties to even."""

@overload
def vconv_f162s16r(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to int16. Rounds to nearest, ties to even."""

@overload
def vconv_f162s16r(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts half to int16. Rounds to nearest, ties to even."""

@overload
def vconv_f162s16z(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to int16. Rounds toward zero."""

@overload
def vconv_f162s16z(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to int16. Rounds toward zero."""

@overload
def vconv_f162s32a(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to int32. Rounds to nearest, ties away from zero."""

@overload
def vconv_f162s32a(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to int32. Rounds to nearest, ties away from zero."""

@overload
def vconv_f162s32a(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts half to int32. Rounds to nearest, ties away from zero."""

@overload
def vconv_f162s32c(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to int32. Rounds up."""

@overload
def vconv_f162s32c(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to int32. Rounds up."""

@overload
def vconv_f162s32c(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts half to int32. Rounds up."""

@overload
def vconv_f162s32f(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to int32. Rounds down."""

@overload
def vconv_f162s32f(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to int32. Rounds down."""

@overload
def vconv_f162s32f(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts half to int32. Rounds down."""

@overload
def vconv_f162s32r(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to int32. Rounds to nearest, ties to even."""

@overload
def vconv_f162s32r(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to int32. Rounds to nearest, ties to even."""

@overload
def vconv_f162s32r(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts half to int32. Rounds to nearest, ties to even."""

@overload
def vconv_f162s32z(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to int32. Rounds toward zero."""

@overload
def vconv_f162s32z(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to int32. Rounds toward zero."""

@overload
def vconv_f162s32z(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts half to int32. Rounds toward zero."""

@overload
def vconv_f162s4(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to int4, the low nibble first."""

@overload
def vconv_f162s4(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to int4, the low nibble first."""

@overload
def vconv_f162s4(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts half to int4, the low nibble first."""

@overload
def vconv_f162s4a(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to int4, the low nibble first. Rounds to nearest, ties away from zero."""

@overload
def vconv_f162s4a(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to int4, the low nibble first. Rounds to nearest, ties away from zero."""

@overload
def vconv_f162s4c(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to int4, the low nibble first. Rounds up."""

@overload
def vconv_f162s4c(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to int4, the low nibble first. Rounds up."""

@overload
def vconv_f162s4f(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to int4, the low nibble first. Rounds down."""

@overload
def vconv_f162s4f(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to int4, the low nibble first. Rounds down."""

@overload
def vconv_f162s4r(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to int4, the low nibble first. Rounds to nearest, ties to even."""

@overload
def vconv_f162s4r(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to int4, the low nibble first. Rounds to nearest, ties to even."""

@overload
def vconv_f162s4z(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to int4, the low nibble first. Rounds toward zero."""

@overload
def vconv_f162s4z(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to int4, the low nibble first. Rounds toward zero."""

@overload
def vconv_f162s8(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to int8."""

@overload
def vconv_f162s8(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to int8."""

@overload
def vconv_f162s8(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts half to int8."""

@overload
def vconv_f162s8a(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to int8. Rounds to nearest, ties away from zero."""

@overload
def vconv_f162s8a(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to int8. Rounds to nearest, ties away from zero."""

@overload
def vconv_f162s8a(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts half to int8. Rounds to nearest, ties away from zero."""

@overload
def vconv_f162s8c(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to int8. Rounds up."""

@overload
def vconv_f162s8c(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to int8. Rounds up."""

@overload
def vconv_f162s8c(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts half to int8. Rounds up."""

@overload
def vconv_f162s8f(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to int8. Rounds down."""

@overload
def vconv_f162s8f(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to int8. Rounds down."""

@overload
def vconv_f162s8f(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts half to int8. Rounds down."""

@overload
def vconv_f162s8r(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to int8. Rounds to nearest, ties to even."""

@overload
def vconv_f162s8r(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to int8. Rounds to nearest, ties to even."""

@overload
def vconv_f162s8z(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to int8. Rounds toward zero."""

@overload
def vconv_f162s8z(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to int8. Rounds toward zero."""

@overload
def vconv_f162s8z(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts half to int8. Rounds toward zero."""

@overload
def vconv_f162u8(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to uint8."""

@overload
def vconv_f162u8(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to uint8."""

@overload
def vconv_f162u8(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts half to uint8."""

@overload
def vconv_f162u8a(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to uint8. Rounds to nearest, ties away from zero."""

@overload
def vconv_f162u8a(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to uint8. Rounds to nearest, ties away from zero."""

@overload
def vconv_f162u8a(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts half to uint8. Rounds to nearest, ties away from zero."""

@overload
def vconv_f162u8c(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to uint8. Rounds up."""

@overload
def vconv_f162u8c(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to uint8. Rounds up."""

@overload
def vconv_f162u8c(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts half to uint8. Rounds up."""

@overload
def vconv_f162u8f(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to uint8. Rounds down."""

@overload
def vconv_f162u8f(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to uint8. Rounds down."""

@overload
def vconv_f162u8f(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts half to uint8. Rounds down."""

@overload
def vconv_f162u8r(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to uint8. Rounds to nearest, ties to even."""

@overload
def vconv_f162u8r(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to uint8. Rounds to nearest, ties to even."""

@overload
def vconv_f162u8z(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts half to uint8. Rounds toward zero."""

@overload
def vconv_f162u8z(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts half to uint8. Rounds toward zero."""

@overload
def vconv_f162u8z(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts half to uint8. Rounds toward zero."""

@overload
def vconv_f322bf16a(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to bfloat16. Rounds to nearest, ties away from zero."""

@overload
def vconv_f322bf16a(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to bfloat16. Rounds to nearest, ties away from zero."""

@overload
def vconv_f322bf16c(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to bfloat16. Rounds up."""

@overload
def vconv_f322bf16c(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to bfloat16. Rounds up."""

@overload
def vconv_f322bf16f(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to bfloat16. Rounds down."""

@overload
def vconv_f322bf16f(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to bfloat16. Rounds down."""

@overload
def vconv_f322bf16r(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to bfloat16. Rounds to nearest, ties to even."""

@overload
def vconv_f322bf16r(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to bfloat16. Rounds to nearest, ties to even."""

@overload
def vconv_f322bf16z(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to bfloat16. Rounds toward zero."""

@overload
def vconv_f322bf16z(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to bfloat16. Rounds toward zero."""

@overload
def vconv_f322f16(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to half."""

@overload
def vconv_f322f16(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to half."""

@overload
def vconv_f322f16(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts float32 to half."""

@overload
def vconv_f322f16a(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to half. Rounds to nearest, ties away from zero."""

@overload
def vconv_f322f16a(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to half. Rounds to nearest, ties away from zero."""

@overload
def vconv_f322f16c(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to half. Rounds up."""

@overload
def vconv_f322f16c(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to half. Rounds up."""

@overload
def vconv_f322f16f(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to half. Rounds down."""

@overload
def vconv_f322f16f(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to half. Rounds down."""

@overload
def vconv_f322f16o(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to half. Rounds to odd."""

@overload
def vconv_f322f16o(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to half. Rounds to odd."""

@overload
def vconv_f322f16o(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts float32 to half. Rounds to odd."""

@overload
def vconv_f322f16r(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to half. Rounds to nearest, ties to even."""

@overload
def vconv_f322f16r(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to half. Rounds to nearest, ties to even."""

@overload
def vconv_f322f16z(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to half. Rounds toward zero."""

@overload
def vconv_f322f16z(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to half. Rounds toward zero."""

@overload
def vconv_f322f32a(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Rounds float32 to a whole number. Rounds to nearest, ties away from zero."""

@overload
def vconv_f322f32a(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Rounds float32 to a whole number. Rounds to nearest, ties away from zero."""

@overload
def vconv_f322f32c(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Rounds float32 to a whole number. Rounds up."""

@overload
def vconv_f322f32c(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Rounds float32 to a whole number. Rounds up."""

@overload
def vconv_f322f32f(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Rounds float32 to a whole number. Rounds down."""

@overload
def vconv_f322f32f(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Rounds float32 to a whole number. Rounds down."""

@overload
def vconv_f322f32r(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Rounds float32 to a whole number. Rounds to nearest, ties to even."""

@overload
def vconv_f322f32r(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Rounds float32 to a whole number. Rounds to nearest, ties to even."""

@overload
def vconv_f322f32z(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Rounds float32 to a whole number. Rounds toward zero."""

@overload
def vconv_f322f32z(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Rounds float32 to a whole number. Rounds toward zero."""

@overload
def vconv_f322s16a(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to int16. Rounds to nearest, ties away from zero."""

@overload
def vconv_f322s16a(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to int16. Rounds to nearest, ties away from zero."""

@overload
def vconv_f322s16c(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to int16. Rounds up."""

@overload
def vconv_f322s16c(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to int16. Rounds up."""

@overload
def vconv_f322s16f(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to int16. Rounds down."""

@overload
def vconv_f322s16f(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to int16. Rounds down."""

@overload
def vconv_f322s16r(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to int16. Rounds to nearest, ties to even."""

@overload
def vconv_f322s16r(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to int16. Rounds to nearest, ties to even."""

@overload
def vconv_f322s16z(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to int16. Rounds toward zero."""

@overload
def vconv_f322s16z(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to int16. Rounds toward zero."""

@overload
def vconv_f322s32a(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to int32. Rounds to nearest, ties away from zero."""

@overload
def vconv_f322s32a(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to int32. Rounds to nearest, ties away from zero."""

@overload
def vconv_f322s32a(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts float32 to int32. Rounds to nearest, ties away from zero."""

@overload
def vconv_f322s32c(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to int32. Rounds up."""

@overload
def vconv_f322s32c(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to int32. Rounds up."""

@overload
def vconv_f322s32c(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts float32 to int32. Rounds up."""

@overload
def vconv_f322s32f(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to int32. Rounds down."""

@overload
def vconv_f322s32f(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to int32. Rounds down."""

@overload
def vconv_f322s32f(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts float32 to int32. Rounds down."""

@overload
def vconv_f322s32r(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to int32. Rounds to nearest, ties to even."""

@overload
def vconv_f322s32r(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to int32. Rounds to nearest, ties to even."""

@overload
def vconv_f322s32r(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts float32 to int32. Rounds to nearest, ties to even."""

@overload
def vconv_f322s32z(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to int32. Rounds toward zero."""

@overload
def vconv_f322s32z(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to int32. Rounds toward zero."""

@overload
def vconv_f322s32z(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts float32 to int32. Rounds toward zero."""

@overload
def vconv_f322s64a(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to int64. Rounds to nearest, ties away from zero."""

@overload
def vconv_f322s64a(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to int64. Rounds to nearest, ties away from zero."""

@overload
def vconv_f322s64c(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to int64. Rounds up."""

@overload
def vconv_f322s64c(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to int64. Rounds up."""

@overload
def vconv_f322s64f(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to int64. Rounds down."""

@overload
def vconv_f322s64f(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to int64. Rounds down."""

@overload
def vconv_f322s64r(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to int64. Rounds to nearest, ties to even."""

@overload
def vconv_f322s64r(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to int64. Rounds to nearest, ties to even."""

@overload
def vconv_f322s64z(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts float32 to int64. Rounds toward zero."""

@overload
def vconv_f322s64z(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts float32 to int64. Rounds toward zero."""

@overload
def vconv_s162f16(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int16 to half."""

@overload
def vconv_s162f16(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int16 to half."""

@overload
def vconv_s162f16(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts int16 to half."""

@overload
def vconv_s162f16a(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int16 to half. Rounds to nearest, ties away from zero."""

@overload
def vconv_s162f16a(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int16 to half. Rounds to nearest, ties away from zero."""

@overload
def vconv_s162f16c(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int16 to half. Rounds up."""

@overload
def vconv_s162f16c(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int16 to half. Rounds up."""

@overload
def vconv_s162f16f(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int16 to half. Rounds down."""

@overload
def vconv_s162f16f(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int16 to half. Rounds down."""

@overload
def vconv_s162f16r(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int16 to half. Rounds to nearest, ties to even."""

@overload
def vconv_s162f16r(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int16 to half. Rounds to nearest, ties to even."""

@overload
def vconv_s162f16z(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int16 to half. Rounds toward zero."""

@overload
def vconv_s162f16z(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int16 to half. Rounds toward zero."""

@overload
def vconv_s162f32(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int16 to float32."""

@overload
def vconv_s162f32(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int16 to float32."""

@overload
def vconv_s322f32(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int32 to float32."""

@overload
def vconv_s322f32(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int32 to float32."""

@overload
def vconv_s322f32(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts int32 to float32."""

@overload
def vconv_s322f32a(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int32 to float32. Rounds to nearest, ties away from zero."""

@overload
def vconv_s322f32a(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int32 to float32. Rounds to nearest, ties away from zero."""

@overload
def vconv_s322f32c(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int32 to float32. Rounds up."""

@overload
def vconv_s322f32c(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int32 to float32. Rounds up."""

@overload
def vconv_s322f32f(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int32 to float32. Rounds down."""

@overload
def vconv_s322f32f(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int32 to float32. Rounds down."""

@overload
def vconv_s322f32r(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int32 to float32. Rounds to nearest, ties to even."""

@overload
def vconv_s322f32r(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int32 to float32. Rounds to nearest, ties to even."""

@overload
def vconv_s322f32z(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int32 to float32. Rounds toward zero."""

@overload
def vconv_s322f32z(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int32 to float32. Rounds toward zero."""

@overload
def vconv_s322s16(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int32 to int16."""

@overload
def vconv_s322s16(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int32 to int16."""

@overload
def vconv_s322s64(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int32 to int64."""

@overload
def vconv_s322s64(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int32 to int64."""

@overload
def vconv_s42f16(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int4, the low nibble first, to half."""

@overload
def vconv_s42f16(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int4, the low nibble first, to half."""

@overload
def vconv_s642f32a(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int64 to float32. Rounds to nearest, ties away from zero."""

@overload
def vconv_s642f32a(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int64 to float32. Rounds to nearest, ties away from zero."""

@overload
def vconv_s642f32c(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int64 to float32. Rounds up."""

@overload
def vconv_s642f32c(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int64 to float32. Rounds up."""

@overload
def vconv_s642f32f(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int64 to float32. Rounds down."""

@overload
def vconv_s642f32f(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int64 to float32. Rounds down."""

@overload
def vconv_s642f32r(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int64 to float32. Rounds to nearest, ties to even."""

@overload
def vconv_s642f32r(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int64 to float32. Rounds to nearest, ties to even."""

@overload
def vconv_s642f32z(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int64 to float32. Rounds toward zero."""

@overload
def vconv_s642f32z(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int64 to float32. Rounds toward zero."""

@overload
def vconv_s642s32(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int64 to int32."""

@overload
def vconv_s642s32(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int64 to int32."""

@overload
def vconv_s82f16(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int8 to half."""

@overload
def vconv_s82f16(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int8 to half."""

@overload
def vconv_s82f16(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts int8 to half."""

@overload
def vconv_u82f16(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts uint8 to half."""

@overload
def vconv_u82f16(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts uint8 to half."""

@overload
def vconv_u82f16(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Converts uint8 to half."""

@overload
def vconv_vdeqs162b8(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex, halfBlock: SupportsIndex) -> None:
    """Converts int16 to bytes, by the table in UB that DEQSCALE locates."""

@overload
def vconv_vdeqs162b8(dst: Pointer, src: Pointer, config: SupportsIndex, halfBlock: SupportsIndex) -> None:
    """Converts int16 to bytes, by the table in UB that DEQSCALE locates."""

@overload
def vconv_vdeqs162b8h(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int16 to bytes; lane i of each block takes word i of the table in UB that DEQSCALE locates. Fills the last 16 bytes of each block of dst."""

@overload
def vconv_vdeqs162b8h(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int16 to bytes; lane i of each block takes word i of the table in UB that DEQSCALE locates. Fills the last 16 bytes of each block of dst."""

@overload
def vconv_vdeqs162b8l(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Converts int16 to bytes; lane i of each block takes word i of the table in UB that DEQSCALE locates. Fills the first 16 bytes of each block of dst."""

@overload
def vconv_vdeqs162b8l(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Converts int16 to bytes; lane i of each block takes word i of the table in UB that DEQSCALE locates. Fills the first 16 bytes of each block of dst."""

@overload
def vcopy(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstStride: SupportsIndex, srcStride: SupportsIndex, dstRepeatSize: SupportsIndex, srcRepeatSize: SupportsIndex) -> None:
    """Copies the active lanes. In count mode each of the repeats takes that many elements."""

@overload
def vcopy(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Copies the active lanes. In count mode each of the repeats takes that many elements."""

@overload
def vcpadd(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstRepeatStride: SupportsIndex, srcBlockStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """The sum of each pair of neighbours: 128 bytes to a repeat."""

@overload
def vcpadd(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """The sum of each pair of neighbours: 128 bytes to a repeat."""

@overload
def vcpadd(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """Puts the sum of each pair of neighbours in the lower half of dst."""

@overload
def vcpadd(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstRepeatStride: SupportsIndex, srcBlockStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """The sum of each pair of neighbours: 128 bytes to a repeat."""

def vcvt(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, round: SupportsIndex = ..., saturate: SupportsIndex = ..., part: SupportsIndex = ..., quarter: SupportsIndex = ..., mode: SupportsIndex = ...) -> None:
    """Converts the active lanes of src to the type of dst. Which tags it takes depends on the two types."""

def vcvt_f162s4(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, round: SupportsIndex, saturate: SupportsIndex, quarter: SupportsIndex, mode: SupportsIndex = ...) -> None:
    """Converts each pair of half to int4, in one byte of every four."""

def vcvt_s162s4(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, saturate: SupportsIndex, quarter: SupportsIndex, mode: SupportsIndex = ...) -> None:
    """Converts each pair of int16 to int4, in one byte of every four."""

def vcvt_s42bf16(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, quarter: SupportsIndex, mode: SupportsIndex = ...) -> None:
    """Converts the pair of int4 in one byte of every four to bfloat16."""

def vcvt_s42f16(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, quarter: SupportsIndex, mode: SupportsIndex = ...) -> None:
    """Converts the pair of int4 in one byte of every four to half."""

def vcvt_s42s16(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, quarter: SupportsIndex, mode: SupportsIndex = ...) -> None:
    """Converts the pair of int4 in one byte of every four to int16."""

def vdintlv(dst0: RegisterVariable, dst1: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable) -> None:
    """Of src0 followed by src1, puts the even lanes in dst0 and the odd ones in dst1."""

@overload
def vdiv(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """dst = src0 / src1."""

@overload
def vdiv(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """dst = src0 / src1."""

@overload
def vdiv(dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = src0 / src1."""

@overload
def vdiv(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = src0 / src1."""

@overload
def vdup(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, pos: SupportsIndex, mode: SupportsIndex = ...) -> None:
    """Fills the active lanes with one lane of src, or with a scalar."""

@overload
def vdup(dst: RegisterVariable, scalar: SupportsFloat, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """Fills the active lanes with one lane of src, or with a scalar."""

@overload
def vector_dup(dst: Pointer, src: SupportsFloat, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """Fills the active lanes of dst with a scalar."""

@overload
def vector_dup(dst: Pointer, src: SupportsFloat, config: SupportsIndex) -> None:
    """Fills the active lanes of dst with a scalar."""

@overload
def vector_dup(dst: Pointer, src: SupportsFloat, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Fills the active lanes of dst with a scalar."""

@overload
def vexp(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """dst = e to the power of src."""

@overload
def vexp(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """dst = e to the power of src."""

@overload
def vexp(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = e to the power of src."""

@overload
def vexp(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = e to the power of src."""

def vexpdif(dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable, part: SupportsIndex, mode: SupportsIndex = ...) -> None:
    """dst = e to the power of src0 - src1, in float32."""

def vextract() -> None:
    """Reads one field of region proposals into a vector."""

@overload
def vgather(dst: Pointer, src: Pointer, offsetAddr: SupportsIndex, dstRepeatStride: SupportsIndex, repeat: SupportsIndex) -> None:
    """Each active lane of dst takes the element at offsetAddr plus its offset."""

@overload
def vgather(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Each active lane of dst takes the element at offsetAddr plus its offset."""

def vgather2(dst: RegisterVariable, base: Pointer, index: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """Loads an element into each active lane, by its index. Bytes are zero-extended."""

def vgather2_bc(dst: RegisterVariable, base: Pointer, index: RegisterVariable, mask: RegisterVariable) -> None:
    """As vgather2, with 4-byte indices for 2-byte elements, which are zero-extended."""

@overload
def vgatherb(dst: Pointer, src: Pointer, offsetAddr: SupportsIndex, dstRepeatStride: SupportsIndex, dstBlockStride: SupportsIndex, repeat: SupportsIndex) -> None:
    """Each block of dst takes the 32 bytes at offsetAddr plus its offset. It ignores the mask."""

@overload
def vgatherb(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """Each block of dst takes the 32 bytes at offsetAddr plus its offset. It ignores the mask."""

@overload
def vgatherb(dst: RegisterVariable, base: Pointer, index: RegisterVariable, mask: RegisterVariable) -> None:
    """Loads eight blocks, by the first eight lanes of index."""

@overload
def vgatherb(dst: RegisterVariable, base: Pointer, index: RegisterVariable) -> None:
    """Loads eight blocks, by the first eight lanes of index."""

def vintlv(dst0: RegisterVariable, dst1: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable) -> None:
    """Fills dst0 and then dst1 with the lanes of src0 and src1 in turn."""

def viou() -> None:
    """The intersections of pairs of region proposals."""

@overload
def vld(dst: RegisterVariable, base: Pointer, address: RegisterVariable, dist: SupportsIndex) -> None:
    """Loads one or two registers from UB, by an address register."""

@overload
def vld(dst0: RegisterVariable, dst1: RegisterVariable, base: Pointer, address: RegisterVariable, dist: SupportsIndex) -> None:
    """Loads one or two registers from UB, by an address register."""

def vld_va_reg(dst: SupportsIndex, src: Pointer, config: SupportsIndex) -> None:
    """Loads a VA register from UB: eight uint16 addresses in units of 32 bytes."""

def vlda(align: RegisterVariable, base: Pointer, address: RegisterVariable) -> None:
    """As vldas, by an address register."""

def vldas(align: RegisterVariable, base: Pointer) -> None:
    """Primes an alignment register with the block around base."""

@overload
def vlds(dst: RegisterVariable, base: Pointer | variable[Pointer], offset: SupportsIndex, dist: SupportsIndex, post: SupportsIndex = ...) -> None:
    """Loads one or two registers from UB. It has no predicate."""

@overload
def vlds(dst0: RegisterVariable, dst1: RegisterVariable, base: Pointer | variable[Pointer], offset: SupportsIndex, dist: SupportsIndex, post: SupportsIndex = ...) -> None:
    """Loads one or two registers from UB. It has no predicate."""

def vldu(dst: RegisterVariable, align: RegisterVariable, address: RegisterVariable, base: Pointer | variable[Pointer], count: SupportsIndex) -> None:
    """As vldus, by an address register, which it moves on."""

@overload
def vldus(dst: RegisterVariable, align: RegisterVariable, base: Pointer | variable[Pointer]) -> None:
    """Loads a register from any address, after vldas."""

@overload
def vldus(dst: RegisterVariable, align: RegisterVariable, base: Pointer | variable[Pointer], count: SupportsIndex, post: SupportsIndex) -> None:
    """Loads a register from any address, after vldas."""

@overload
def vln(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """dst = the natural logarithm of src."""

@overload
def vln(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """dst = the natural logarithm of src."""

@overload
def vln(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = the natural logarithm of src."""

@overload
def vln(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = the natural logarithm of src."""

@overload
def vlrelu(dst: Pointer, src0: Pointer, src1: SupportsFloat, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex) -> None:
    """Leaky ReLU: dst = src0, times the scalar src1 where src0 is negative."""

@overload
def vlrelu(dst: Pointer, src0: Pointer, src1: SupportsFloat, config: SupportsIndex) -> None:
    """Leaky ReLU: dst = src0, times the scalar src1 where src0 is negative."""

@overload
def vlrelu(dst: RegisterVariable, src: RegisterVariable, scalar: SupportsFloat, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = src, times scalar where src is negative."""

@overload
def vlrelu(dst: Pointer, src0: Pointer, src1: SupportsFloat, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Leaky ReLU: dst = src0, times the scalar src1 where src0 is negative."""

@overload
def vmadd(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """dst = src0 * dst + src1."""

@overload
def vmadd(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """dst = src0 * dst + src1."""

@overload
def vmadd(dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = dst * src0 + src1."""

@overload
def vmadd(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = src0 * dst + src1."""

@overload
def vmaddrelu(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """dst = max(src0 * dst + src1, 0)."""

@overload
def vmaddrelu(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """dst = max(src0 * dst + src1, 0)."""

@overload
def vmaddrelu(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = max(src0 * dst + src1, 0)."""

@overload
def vmax(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """dst = max(src0, src1)."""

@overload
def vmax(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """dst = max(src0, src1)."""

@overload
def vmax(dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = max(src0, src1)."""

@overload
def vmax(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = max(src0, src1)."""

@overload
def vmaxs(dst: Pointer, src0: Pointer, src1: SupportsFloat, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """dst = max(src0, src1), for a scalar src1."""

@overload
def vmaxs(dst: Pointer, src0: Pointer, src1: SupportsFloat, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = max(src0, src1), for a scalar src1."""

@overload
def vmaxs(dst: Pointer, src0: Pointer, src1: SupportsFloat, config: SupportsIndex) -> None:
    """dst = max(src0, src1), for a scalar src1."""

@overload
def vmaxs(dst: RegisterVariable, src: RegisterVariable, scalar: SupportsFloat, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = max(src, scalar)."""

def vmergech() -> None:
    """Drops the padding channels of each block."""

@overload
def vmin(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """dst = min(src0, src1)."""

@overload
def vmin(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """dst = min(src0, src1)."""

@overload
def vmin(dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = min(src0, src1)."""

@overload
def vmin(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = min(src0, src1)."""

@overload
def vmins(dst: Pointer, src0: Pointer, src1: SupportsFloat, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """dst = min(src0, src1), for a scalar src1."""

@overload
def vmins(dst: Pointer, src0: Pointer, src1: SupportsFloat, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = min(src0, src1), for a scalar src1."""

@overload
def vmins(dst: Pointer, src0: Pointer, src1: SupportsFloat, config: SupportsIndex) -> None:
    """dst = min(src0, src1), for a scalar src1."""

@overload
def vmins(dst: RegisterVariable, src: RegisterVariable, scalar: SupportsFloat, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = min(src, scalar)."""

@overload
def vmla(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """dst += src0 * src1. With a float32 dst, half sources span 4 blocks per repeat."""

@overload
def vmla(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst += src0 * src1. With a float32 dst, half sources span 4 blocks per repeat."""

@overload
def vmla(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """dst += src0 * src1. With a float32 dst, half sources span 4 blocks per repeat."""

def vmod(dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = src0 modulo src1."""

@overload
def vmov(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """Copies the active lanes of src. The others keep their values."""

@overload
def vmov(dst: RegisterVariable, src: RegisterVariable) -> None:
    """Copies the active lanes of src. The others keep their values."""

@overload
def vmrgsort4(dst: Pointer, src0: Sequence[Pointer], src1: SupportsIndex, config: SupportsIndex) -> None:
    """Merges 2 to 4 descending lists of 8-byte records into one. It ignores the vector mask."""

@overload
def vmrgsort4(dst: Pointer, src: Sequence[Pointer], repeat: SupportsIndex, list0: SupportsIndex, list1: SupportsIndex, list2: SupportsIndex, list3: SupportsIndex, enable_exh_sus: SupportsIndex, mask: SupportsIndex) -> None:
    """Merges 2 to 4 descending lists of 8-byte records into one. It ignores the vector mask."""

@overload
def vmrgsort4(dst: Pointer, addresses: Pointer | int, src1: SupportsIndex, config: SupportsIndex) -> None:
    """Merges 2 to 4 descending lists of 8-byte records into one. It ignores the vector mask."""

@overload
def vmrgsort4(dst: Pointer, addresses: Pointer | int, repeat: SupportsIndex, list0: SupportsIndex, list1: SupportsIndex, list2: SupportsIndex, list3: SupportsIndex, enable_exh_sus: SupportsIndex, mask: SupportsIndex) -> None:
    """Merges 2 to 4 descending lists of 8-byte records into one. It ignores the vector mask."""

@overload
def vmrgsort4() -> None:
    """Merges sorted lists of region proposals."""

@overload
def vmul(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """dst = src0 * src1."""

@overload
def vmul(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """dst = src0 * src1."""

@overload
def vmul(dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = src0 * src1."""

@overload
def vmul(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = src0 * src1."""

def vmula(dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst += src0 * src1."""

@overload
def vmulconv_f162s8(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """dst = src0 * src1, from half to int8."""

@overload
def vmulconv_f162s8(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = src0 * src1, from half to int8."""

@overload
def vmulconv_f162s8(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """dst = src0 * src1, from half to int8."""

@overload
def vmulconv_f162u8(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """dst = src0 * src1, from half to uint8."""

@overload
def vmulconv_f162u8(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = src0 * src1, from half to uint8."""

@overload
def vmulconv_f162u8(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """dst = src0 * src1, from half to uint8."""

def vmull(dst0: RegisterVariable, dst1: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable) -> None:
    """The 64-bit product src0 * src1: its low half in dst0, and its high half in dst1."""

@overload
def vmuls(dst: Pointer, src0: Pointer, src1: SupportsFloat, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """dst = src0 * src1, for a scalar src1."""

@overload
def vmuls(dst: Pointer, src0: Pointer, src1: SupportsFloat, config: SupportsIndex) -> None:
    """dst = src0 * src1, for a scalar src1."""

@overload
def vmuls(dst: RegisterVariable, src: RegisterVariable, scalar: SupportsFloat, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = src * scalar."""

@overload
def vmuls(dst: Pointer, src0: Pointer, src1: SupportsFloat, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = src0 * src1, for a scalar src1."""

def vmulscvt(dst: RegisterVariable, src: RegisterVariable, scalar: SupportsFloat, mask: RegisterVariable, part: SupportsIndex) -> None:
    """dst = src * scalar as half, with ties away from zero."""

def vneg(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = -src."""

@overload
def vnot(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """dst = ~src."""

@overload
def vnot(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """dst = ~src."""

@overload
def vnot(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = ~src."""

@overload
def vnot(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = ~src."""

@overload
def vor(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """dst = src0 | src1."""

@overload
def vor(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """dst = src0 | src1."""

@overload
def vor(dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = src0 | src1."""

@overload
def vor(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = src0 | src1."""

def vpack(dst: RegisterVariable, src: RegisterVariable, half: SupportsIndex, mode: SupportsIndex = ...) -> None:
    """Puts the low bits of each lane of src side by side in one half of dst."""

def vpadding() -> None:
    """Fills the edge of each block from its other elements."""

def vprelu(dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = src0, times src1 where src0 is negative."""

@overload
def vrec(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """dst = 1 / src, to 8 bits only."""

@overload
def vrec(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """dst = 1 / src, to 8 bits only."""

@overload
def vrec(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = 1 / src, to 8 bits only."""

@overload
def vreduce(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """The older form of vreducev2, with its pattern in the place of src1BlockStride."""

@overload
def vreduce(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """The older form of vreducev2, with its pattern in the place of src1BlockStride."""

@overload
def vreducev2(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, src0BlockStride: SupportsIndex, patternMode: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """Packs the elements that a pattern keeps. It ignores a bit mask; in count mode each repeat takes that many elements."""

@overload
def vreducev2(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """Packs the elements that a pattern keeps. It ignores a bit mask; in count mode each repeat takes that many elements."""

@overload
def vrelu(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """dst = max(src, 0)."""

@overload
def vrelu(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """dst = max(src, 0)."""

@overload
def vrelu(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = max(src, 0)."""

@overload
def vrelu(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = max(src, 0)."""

def vrpac() -> None:
    """The areas of region proposals."""

@overload
def vrsqrt(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """dst = 1 / sqrt(src), to 8 bits only."""

@overload
def vrsqrt(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """dst = 1 / sqrt(src), to 8 bits only."""

@overload
def vrsqrt(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = 1 / sqrt(src), to 8 bits only."""

@overload
def vscatter(src: RegisterVariable, base: Pointer, index: RegisterVariable, mask: RegisterVariable) -> None:
    """Stores each active lane at its index. Of bytes, it stores the even ones."""

@overload
def vscatter() -> None:
    """Writes each lane at its own offset."""

@overload
def vsel(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, selectMode: SupportsIndex) -> None:
    """Each active lane takes src0 where its selection bit is 1, and otherwise src1 or a scalar."""

@overload
def vsel(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """Each active lane takes src0 where its selection bit is 1, and otherwise src1 or a scalar."""

@overload
def vsel(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """Each active lane takes src0 where its selection bit is 1, and otherwise src1 or a scalar."""

@overload
def vsel(dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable) -> None:
    """dst = src0 where mask is set, and src1 elsewhere."""

@overload
def vsel(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, selectMode: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """Each active lane takes src0 where its selection bit is 1, and otherwise src1 or a scalar."""

def vselr(dst: RegisterVariable, src: RegisterVariable, index: RegisterVariable) -> None:
    """dst[i] = src[index[i]]."""

@overload
def vshl(dst: Pointer, src: Pointer, shlDistance: SupportsIndex, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """dst = src << shlDistance."""

@overload
def vshl(dst: Pointer, src: Pointer, shlDistance: SupportsIndex, config: SupportsIndex) -> None:
    """dst = src << shlDistance."""

@overload
def vshl(dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = src0 << src1."""

def vshls(dst: RegisterVariable, src: RegisterVariable, distance: SupportsIndex, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = src << distance."""

@overload
def vshr(dst: Pointer, src: Pointer, shrDistance: SupportsIndex, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, round: SupportsIndex) -> None:
    """dst = src >> shrDistance, which keeps the sign of a signed type."""

@overload
def vshr(dst: Pointer, src: Pointer, shrDistance: SupportsIndex, config: SupportsIndex, round: SupportsIndex) -> None:
    """dst = src >> shrDistance, which keeps the sign of a signed type."""

@overload
def vshr(dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = src0 >> src1, which copies the sign of a signed type."""

def vshrs(dst: RegisterVariable, src: RegisterVariable, distance: SupportsIndex, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = src >> distance, which copies the sign of a signed type."""

def vsldb(dst: RegisterVariable, base: Pointer | variable[Pointer], config: SupportsIndex, mask: RegisterVariable, post: SupportsIndex = ...) -> None:
    """Loads eight strided blocks; one with no active lane gives zeros."""

@overload
def vsqrt(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex) -> None:
    """dst = the square root of src."""

@overload
def vsqrt(dst: Pointer, src: Pointer, config: SupportsIndex) -> None:
    """dst = the square root of src."""

@overload
def vsqrt(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = the square root of src."""

@overload
def vsqrt(dst: Pointer, src: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, srcBlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, srcRepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = the square root of src."""

def vsqz(dst: RegisterVariable, src: RegisterVariable, mask: RegisterVariable, store: SupportsIndex = ...) -> None:
    """Packs the active lanes from lane 0 on, and zeroes the rest."""

def vsstb(src: RegisterVariable, base: Pointer | variable[Pointer], config: SupportsIndex, mask: RegisterVariable, post: SupportsIndex = ...) -> None:
    """Stores the active lanes of a register as eight strided blocks."""

@overload
def vst(src: RegisterVariable, base: Pointer, address: RegisterVariable, dist: SupportsIndex, mask: RegisterVariable) -> None:
    """Stores one or two registers to UB, by an address register."""

@overload
def vst(src0: RegisterVariable, src1: RegisterVariable, base: Pointer, address: RegisterVariable, dist: SupportsIndex, mask: RegisterVariable) -> None:
    """Stores one or two registers to UB, by an address register."""

def vsta(align: RegisterVariable, base: Pointer, address: RegisterVariable) -> None:
    """As vstas, by an address register."""

def vstar(align: RegisterVariable, base: Pointer) -> None:
    """As vstas, at the offset in AR."""

def vstas(align: RegisterVariable, base: Pointer | variable[Pointer], offset: SupportsIndex, post: SupportsIndex = ...) -> None:
    """Closes an unaligned store: writes the bytes that it held back."""

@overload
def vsts(src: RegisterVariable, base: Pointer | variable[Pointer], offset: SupportsIndex, dist: SupportsIndex, mask: RegisterVariable, post: SupportsIndex = ...) -> None:
    """Stores the active lanes of a register to UB, or two registers interleaved."""

@overload
def vsts(src0: RegisterVariable, src1: RegisterVariable, base: Pointer | variable[Pointer], offset: SupportsIndex, dist: SupportsIndex, mask: RegisterVariable) -> None:
    """Stores the active lanes of a register to UB, or two registers interleaved."""

def vstu(align: RegisterVariable, address: RegisterVariable, src: RegisterVariable, base: Pointer | variable[Pointer], post: SupportsIndex) -> None:
    """As vstus, by an address register, whose innermost stride is the count."""

def vstur(align: RegisterVariable, src: RegisterVariable, base: Pointer, post: SupportsIndex) -> None:
    """As vstus, for the bytes that vsqz kept, at the offset in AR; POST_UPDATE adds them to AR."""

def vstus(align: RegisterVariable, count: SupportsIndex, src: RegisterVariable, base: Pointer | variable[Pointer], post: SupportsIndex = ...) -> None:
    """Stores the first count elements at any address, and holds back the last partial block."""

@overload
def vsub(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """dst = src0 - src1."""

@overload
def vsub(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """dst = src0 - src1."""

@overload
def vsub(dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = src0 - src1."""

@overload
def vsub(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = src0 - src1."""

def vsubc(carry: RegisterVariable, dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable) -> None:
    """dst = src0 - src1, with its carry."""

def vsubcs(carry: RegisterVariable, dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, carryIn: RegisterVariable, mask: RegisterVariable) -> None:
    """dst = src0 + ~src1 + carryIn, with its carry."""

@overload
def vsubrelu(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex) -> None:
    """dst = max(src0 - src1, 0)."""

@overload
def vsubrelu(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex) -> None:
    """dst = max(src0 - src1, 0)."""

@overload
def vsubrelu(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex) -> None:
    """dst = max(src0 - src1, 0)."""

@overload
def vsubreluconv_f162s8(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, h: SupportsIndex) -> None:
    """dst = max(src0 - src1, 0), from half to int8."""

@overload
def vsubreluconv_f162s8(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex, h: SupportsIndex) -> None:
    """dst = max(src0 - src1, 0), from half to int8."""

@overload
def vsubreluconv_f162s8(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex, h: SupportsIndex) -> None:
    """dst = max(src0 - src1, 0), from half to int8."""

@overload
def vsubreluconv_f322f16(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, h: SupportsIndex) -> None:
    """dst = max(src0 - src1, 0), from float32 to half."""

@overload
def vsubreluconv_f322f16(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex, h: SupportsIndex) -> None:
    """dst = max(src0 - src1, 0), from float32 to half."""

@overload
def vsubreluconv_f322f16(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex, h: SupportsIndex) -> None:
    """dst = max(src0 - src1, 0), from float32 to half."""

@overload
def vsubreluconv_s162s8(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, h: SupportsIndex) -> None:
    """dst = max(src0 - src1, 0), from int16 to int8."""

@overload
def vsubreluconv_s162s8(dst: Pointer, src0: Pointer, src1: Pointer, config: SupportsIndex, h: SupportsIndex) -> None:
    """dst = max(src0 - src1, 0), from int16 to int8."""

@overload
def vsubreluconv_s162s8(dst: Pointer, src0: Pointer, src1: Pointer, repeat: SupportsIndex, dstBlockStride: SupportsIndex, src0BlockStride: SupportsIndex, src1BlockStride: SupportsIndex, dstRepeatStride: SupportsIndex, src0RepeatStride: SupportsIndex, src1RepeatStride: SupportsIndex, repeatStrideMode: SupportsIndex, strideSizeMode: SupportsIndex, h: SupportsIndex) -> None:
    """dst = max(src0 - src1, 0), from int16 to int8."""

def vtranspose(dst: Pointer, src: Pointer) -> None:
    """Transposes a 16 x 16 matrix of 16-bit elements, in place if need be. It ignores the mask."""

def vtrc(dst: RegisterVariable, src: RegisterVariable, round: SupportsIndex, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """Rounds each lane to a whole number of the same type."""

def vunpack(dst: RegisterVariable, src: RegisterVariable, half: SupportsIndex) -> None:
    """Extends the lanes of one half of src to twice their width."""

def vusqz(dst: RegisterVariable, counted: RegisterVariable) -> None:
    """Gives each lane the number of active lanes before it."""

def vxor(dst: RegisterVariable, src0: RegisterVariable, src1: RegisterVariable, mask: RegisterVariable, mode: SupportsIndex = ...) -> None:
    """dst = src0 ^ src1."""

def wait_flag(pipe: SupportsIndex, tpipe: SupportsIndex, pipeID: SupportsIndex) -> None:
    """Holds tpipe until the flag is set, and clears it."""

@overload
def wait_flag_dev(flagID: SupportsIndex) -> None:
    """Stops issue until this core's cross-core counter is positive, and decrements it."""

@overload
def wait_flag_dev(pipe: SupportsIndex, flag_id: SupportsIndex) -> None:
    """Holds pipe until this core's cross-core counter is positive, and decrements it."""

def wait_intra_block(pipe: SupportsIndex, flag_id: SupportsIndex) -> None:
    """Holds pipe until a set_intra_block from one core of the block has arrived."""
