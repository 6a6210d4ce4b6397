"""The enums of Ascend C."""

from __future__ import annotations

from enum import Enum, auto


class _Enum(Enum):
    def __repr__(self) -> str:
        return f"{type(self).__name__}.{self.name}"

    __str__ = __repr__


class TPosition(_Enum):
    """A logical place for data. The target decides which buffer it is."""

    GM = auto()
    A1 = auto()
    A2 = auto()
    B1 = auto()
    B2 = auto()
    C1 = auto()
    C2 = auto()
    CO1 = auto()
    CO2 = auto()
    VECIN = auto()
    VECOUT = auto()
    VECCALC = auto()
    C2PIPE2GM = auto()


class Location(_Enum):
    """A physical buffer, as the Tensor API names it."""

    GM = "gm"
    UB = "ubuf"
    L1 = "cbuf"
    L0A = "ca"
    L0B = "cb"
    L0C = "cc"
    BIAS = "bt"
    FIXBUF = "fbuf"


class Hardware(_Enum):
    """A physical buffer, as LocalMemAllocator names it. The value is the position of its tensors by default."""

    GM = TPosition.GM
    UB = TPosition.VECCALC
    L1 = TPosition.A1
    L0A = TPosition.A2
    L0B = TPosition.B2
    L0C = TPosition.CO1
    BIAS = TPosition.C2
    FIXBUF = TPosition.C2PIPE2GM


class HardEvent(_Enum):
    """A pair of pipes: the one that sets a flag, then the one that waits."""

    MTE2_MTE1 = auto()
    MTE1_MTE2 = auto()
    MTE1_M = auto()
    M_MTE1 = auto()
    MTE2_V = auto()
    V_MTE2 = auto()
    MTE3_V = auto()
    V_MTE3 = auto()
    M_V = auto()
    V_M = auto()
    V_V = auto()
    MTE3_MTE1 = auto()
    MTE1_MTE3 = auto()
    MTE1_V = auto()
    V_MTE1 = auto()
    MTE2_M = auto()
    M_MTE2 = auto()
    M_FIX = auto()
    FIX_M = auto()
    MTE3_MTE2 = auto()
    MTE2_MTE3 = auto()
    S_V = auto()
    V_S = auto()
    S_MTE2 = auto()
    MTE2_S = auto()
    S_MTE3 = auto()
    MTE3_S = auto()
    MTE2_FIX = auto()
    FIX_MTE2 = auto()
    FIX_S = auto()
    M_S = auto()
    FIX_MTE3 = auto()
    MTE1_FIX = auto()
    FIX_MTE1 = auto()
    FIX_FIX = auto()


class BlockMode(_Enum):
    """The unit of a copy to or from L0C. Only BLOCK_MODE_MATRIX is modelled."""

    BLOCK_MODE_NORMAL = auto()
    BLOCK_MODE_MATRIX = auto()
    BLOCK_MODE_VECTOR = auto()


class DeqScale(_Enum):
    """How a copy out of L0C scales integers. DEQ_NONE and DEQ16 are modelled."""

    DEQ_NONE = auto()
    DEQ = auto()
    VDEQ = auto()
    DEQ8 = auto()
    VDEQ8 = auto()
    DEQ16 = auto()
    VDEQ16 = auto()


class RoundMode(_Enum):
    """How Cast rounds. The value is the suffix of the intrinsic."""

    CAST_NONE = ""
    CAST_RINT = "r"
    CAST_FLOOR = "f"
    CAST_CEIL = "c"
    CAST_ROUND = "a"
    CAST_TRUNC = "z"
    CAST_ODD = "o"


class CO2Layout(_Enum):
    """The layout in which Fixpipe writes."""

    NZ = auto()
    ROW_MAJOR = auto()
    COLUMN_MAJOR = auto()


class MaskMode(_Enum):
    """Whether the mask chooses lanes or counts elements."""

    NORMAL = auto()
    COUNTER = auto()


class CMPMODE(_Enum):
    """What Compare tests."""

    LT = auto()
    GT = auto()
    EQ = auto()
    LE = auto()
    GE = auto()
    NE = auto()


class SELMODE(_Enum):
    """Whether Select uses the same bits for every repeat, a scalar as its second source, or neither."""

    VSEL_CMPMASK_SPR = 0
    VSEL_TENSOR_SCALAR_MODE = 1
    VSEL_TENSOR_TENSOR_MODE = 2


class ReduceType(_Enum):
    """The operation of a reduction. The value is the suffix of the intrinsic."""

    SUM = "add"
    MAX = "max"
    MIN = "min"


class ReduceOrder(_Enum):
    """What a maximum or minimum writes."""

    ORDER_VALUE_INDEX = 0
    ORDER_INDEX_VALUE = 1
    ORDER_ONLY_VALUE = 2
    ORDER_ONLY_INDEX = 3
