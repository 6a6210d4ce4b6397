"""The parameter structs of Ascend C."""

from __future__ import annotations

from typing import Any

from cceinterp.ascendc._enums import BlockMode, CO2Layout, DeqScale
from cceinterp.ascendc._struct import Struct, i32, i64, u8, u16, u32, u64


class DataCopyParams(Struct):
    """Bursts of a copy. The strides are gaps. For DataCopy, all lengths count 32 bytes."""

    _aliases = {"srcGap": "srcStride", "dstGap": "dstStride"}  # noqa: RUF012
    blockCount: u16 = 1
    blockLen: u16 = 0
    srcStride: u16 = 0
    dstStride: u16 = 0
    srcGap = property(lambda self: self.srcStride)
    dstGap = property(lambda self: self.dstStride)


class DataCopyExtParams(Struct):
    """Bursts of DataCopyPad. blockLen and the gap in GM count bytes; the gap on chip counts 32 bytes."""

    blockCount: u16 = 1
    blockLen: u32 = 0
    srcStride: i64 = 0
    dstStride: i64 = 0
    rsv: u32 = 0


class DataCopyPadParams(Struct):
    """Elements to add on each side of a burst, and their raw bits."""

    isPad: bool = False
    leftPadding: u8 = 0
    rightPadding: u8 = 0
    paddingValue: u64 = 0


class DataCopyPadExtParams(Struct):
    """Elements to add on each side of a burst, and their value."""

    isPad: bool = False
    leftPadding: u8 = 0
    rightPadding: u8 = 0
    paddingValue: float = 0

    def __class_getitem__(cls, dtype: Any) -> Any:
        return cls  # the value takes the type of the tensors


class DataCopyEnhancedParams(Struct):
    """Conversions of a copy between L0C and UB."""

    blockMode: BlockMode = BlockMode.BLOCK_MODE_NORMAL
    deqScale: DeqScale = DeqScale.DEQ_NONE
    deqValue: u64 = 0
    sidStoreMode: u8 = 0
    isRelu: bool = False
    padMode: u8 = 0
    padValue: u64 = 0


class Nd2NzParams(Struct):
    """Row-major matrices to NZ. dstNzC0Stride and dstNzNStride count 32 bytes, and the other strides elements."""

    ndNum: u16 = 0
    nValue: u16 = 0
    dValue: u32 = 0
    srcNdMatrixStride: u64 = 0
    srcDValue: u64 = 0
    dstNzC0Stride: u16 = 0
    dstNzNStride: u16 = 0
    dstNzMatrixStride: u32 = 0


class LoadData2DParams(Struct):
    """A run of fractals."""

    startIndex: u16 = 0
    repeatTimes: u8 = 0
    srcStride: u16 = 0
    sid: u8 = 0
    dstGap: u16 = 0
    ifTranspose: bool = False
    addrMode: u8 = 0


class LoadData2DParamsV2(Struct):
    """A rectangle of fractals, on dav-3510."""

    mStartPosition: u32 = 0
    kStartPosition: u32 = 0
    mStep: u16 = 0
    kStep: u16 = 0
    srcStride: i32 = 0
    dstStride: u16 = 0
    ifTranspose: bool = False
    sid: u8 = 0


class LoadData2dTransposeParams(Struct):
    """A run of squares, each one fractal of 16-bit elements or two of others. The gaps count fractals."""

    _forms = (
        "startIndex repeatTimes srcStride dstGap dstFracGap",
        "startIndex repeatTimes srcStride dstGap dstFracGap addrMode",
    )
    startIndex: u16 = 0
    repeatTimes: u8 = 0
    srcStride: u16 = 0
    dstGap: u16 = 0
    dstFracGap: u16 = 0
    addrMode: u8 = 0


class MmadParams(Struct):
    """The sizes of a matrix product. In the Tensor API, cmatrixInitVal is false unless it is set."""

    _forms = (
        "m n k unitFlag cmatrixInitVal",
        "m n k unitFlag cmatrixSource cmatrixInitVal",
        "m n k isBias fmOffset enSsparse enWinogradA enWinogradB",
    )
    m: u16 = 0
    n: u16 = 0
    k: u16 = 0
    unitFlag: u8 = 0
    cmatrixSource: bool = False
    cmatrixInitVal: bool = True
    isBias: bool = False
    kDirectionAlign: bool = False
    disableGemv: bool = False
    fmOffset: i32 = 0
    enSsparse: bool = False
    enWinogradA: bool = False
    enWinogradB: bool = False


class FixpipeParamsV220(Struct):
    """A matrix to take out of L0C."""

    _forms = (
        "nSize mSize srcStride dstStride reluEn",
        "nSize mSize srcStride dstStride reluEn quantPre deqScalar ndNum srcNdStride dstNdStride unitFlag",
        "nSize mSize srcStride dstStride reluEn quantPre deqScalar ndNum srcNdStride dstNdStride unitFlag"
        " isChannelSplit",
    )
    nSize: u16 = 0
    mSize: u16 = 0
    srcStride: u16 = 0
    dstStride: u32 = 0
    reluEn: bool = False
    quantPre: u8 = 0
    deqScalar: u64 = 0
    ndNum: u16 = 1
    srcNdStride: u16 = 0
    dstNdStride: u16 = 0
    unitFlag: u8 = 0
    isChannelSplit: bool = False


class Nz2NdParams(Struct):
    """The batch of a row-major Fixpipe on dav-3510."""

    ndNum: u16 = 1
    srcNdStride: u16 = 0
    dstNdStride: u32 = 0


class Nz2DnParams(Struct):
    """The batch of a column-major Fixpipe on dav-3510."""

    dnNum: u16 = 1
    srcNzMatrixStride: u16 = 0
    dstDnMatrixStride: u32 = 0
    srcNzC0Stride: u16 = 0


class FixpipeParamsArch3510(Struct):
    """A matrix to take out of L0C on dav-3510. The template argument, a CO2Layout, gives `params` its type."""

    _forms = ("nSize mSize srcStride dstStride",)
    nSize: u16 = 0
    mSize: u16 = 0
    srcStride: u16 = 0
    dstStride: u32 = 0
    reluEn: bool = False
    quantPre: u8 = 0
    deqScalar: u64 = 0
    unitFlag: u8 = 0
    dualDstCtl: u8 = 0
    subBlockId: bool = False
    isChannelSplit: bool = False
    params: Any

    def __init__(self, *args: Any, **named: Any) -> None:
        self.params = Nz2NdParams()
        super().__init__(*args, **named)

    def _checked(self, field: str, value: Any) -> Any:
        if field != "params":
            return super()._checked(field, value)
        return (Nz2DnParams if Nz2DnParams._takes(value) else Nz2NdParams)._of(value, field)

    def __class_getitem__(cls, layout: Any) -> Any:
        if layout is not CO2Layout.COLUMN_MAJOR:
            return cls
        return lambda *args, **named: cls(*args, **{"params": Nz2DnParams()} | named)


class FixpipeConfig(Struct):
    """The template argument of Fixpipe."""

    _forms = ("format", "format isToUB")
    format: CO2Layout = CO2Layout.ROW_MAJOR
    isToUB: bool = False


class UnaryRepeatParams(Struct):
    """Strides of a vector call with one source, in 32-byte blocks."""

    dstBlkStride: u16 = 1
    srcBlkStride: u16 = 1
    dstRepStride: u8 = 8
    srcRepStride: u8 = 8


class BinaryRepeatParams(Struct):
    """Strides of a vector call with two sources, in 32-byte blocks."""

    dstBlkStride: u8 = 1
    src0BlkStride: u8 = 1
    src1BlkStride: u8 = 1
    dstRepStride: u8 = 8
    src0RepStride: u8 = 8
    src1RepStride: u8 = 8


class BrcbRepeatParams(Struct):
    """Strides of Brcb, in 32-byte blocks."""

    dstBlkStride: u16 = 1
    dstRepStride: u16 = 8


class GatherMaskParams(Struct):
    """Repeats and strides of GatherMask. The strides count 32-byte blocks."""

    src0BlockStride: u8 = 1
    repeatTimes: u16 = 0
    src0RepeatStride: u16 = 8
    src1RepeatStride: u8 = 8


class TransDataTo5HDParams(Struct):
    """Repeats and strides of TransDataTo5HD. The halves of a block matter only to 8-bit elements."""

    dstHighHalf: bool = False
    srcHighHalf: bool = False
    repeatTimes: u8 = 1
    dstRepStride: u16 = 0
    srcRepStride: u16 = 0


CFG_NZ = FixpipeConfig(CO2Layout.NZ)
CFG_ROW_MAJOR = FixpipeConfig(CO2Layout.ROW_MAJOR)
CFG_COLUMN_MAJOR = FixpipeConfig(CO2Layout.COLUMN_MAJOR)
