"""What isa/ describes, as immutable objects."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from cceinterp._spec.layout import ConfigLayout

INTEGER_TYPES = {
    "bool": (0, 1),
    **{f"u{bits}": (0, 2**bits - 1) for bits in (8, 16, 32, 64)},
    **{f"i{bits}": (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for bits in (8, 16, 32, 64)},
}
VALUE_TYPES = ("scalar", "bits", "half", "bfloat16", "float32")
REGISTER_TYPES = ("vector", "predicate", "align", "address")
# The C types vector_NAME: with their elements, or with their kind.
VECTOR_TYPES = {
    **{f"{sign}{bits}": f"{name}{bits}" for sign, name in (("s", "int"), ("u", "uint")) for bits in (8, 16, 32, 64)},
    **{"f16": "half", "bf16": "bfloat16", "f32": "float32", "hif8": "hifloat8", "s4x2": "uint8"},
    **{"f8e4m3": "float8_e4m3fn", "f8e5m2": "float8_e5m2", "f8e8m0": "float8_e8m0fnu"},
    **{"f4e2m1x2": "float4_e2m1x2", "f4e1m2x2": "float4_e1m2x2"},
}
OTHER_REGISTERS = {"bool": "predicate", "align": "align", "address": "address"}
OPERAND_TYPES = (*INTEGER_TYPES, *VALUE_TYPES, *REGISTER_TYPES, "pointer", "pointers", "integers")


@dataclass(frozen=True)
class Operand:
    """One parameter of an intrinsic.

    `type` is a C integer type; `pointer`; `pointers` or `integers` (a C array); a float type; `scalar` (a value of
    the element type of the pointer or register `like`); `bits` (an int is raw bits, a float is a value); or one of
    REGISTER_TYPES.
    """

    name: str  # as in the C prototype
    key: str  # as the semantics, the rules and the packed layouts call it
    type: str
    doc: str = ""
    unit: str = ""
    range: tuple[int, int] | None = None  # what the hardware allows, where that is less than the C type holds
    values: tuple[int, ...] | None = None
    moot: str = ""  # a condition under which `range` and `values` cannot matter
    enum: str = ""
    names: tuple[str, ...] = ()  # gives `values` by their enumerators, where several have one number
    default: Any = None  # the value in a form that lacks this operand
    like: str = ""
    spaces: tuple[str, ...] = ()
    align: int | None = None  # bytes; by default the buffer's own, and for GM none. 0 is the element size.
    dtype: str = ""  # "any", or alternatives such as "int8|uint8"; empty if the `dtypes` rows decide
    address_bits: int = 0  # the bits above these carry a second address
    late: bool = False  # plans do not depend on its value, which semantics get as a Scalar; true of every `scalar`
    integer: bool = False  # a plain integer is accepted as the address
    layout: ConfigLayout | None = None  # a packed word, whose fields become operands
    role: str = ""  # of a register that is written: "out", or "inout" if it is read too
    optional: bool = False  # a tag that may be left out

    @property
    def spelt(self) -> str:
        return f"[{self.name}]" if self.optional else self.name


@dataclass(frozen=True)
class Rule:
    """A condition over an instruction's operands, with the finding for when it does not hold."""

    holds: str
    message: str
    hint: str
    code: str = "operand"
    severity: str = "error"


@dataclass(frozen=True, eq=False)
class Intrinsic:
    name: str
    doc: str
    section: str  # the title of its file in isa/
    pipe: str
    core: str  # "cube", "vector" or "both"
    source: str
    semantics: str
    unsupported: str
    forms: tuple[tuple[Operand, ...], ...]
    operands: Mapping[str, Operand]  # by key; the packed words themselves are only in `forms`
    typed: tuple[str, ...]  # the keys of the pointers that `dtypes` constrains
    dtypes: tuple[tuple[str, ...], ...]
    rules: tuple[Rule, ...]
    constants: Mapping[str, Any]  # extra arguments of the semantics
    layouts: Mapping[str, ConfigLayout]  # by suffix: "" for a lone word, else "xm", "xt" or "xn"
    returns: str
    in_function: bool = False  # whether it is a register instruction, which runs only inside a vector function
    advances: str = (
        ""  # what the update of POST_UPDATE counts: "elements", "bytes", "blocks", "bits", "stride", "lanes"
    )

    @property
    def always_advances(self) -> bool:
        """Whether it makes that update with no tag to ask for it."""
        return bool(self.advances) and all(operand.enum != "Post" for form in self.forms for operand in form)


@dataclass(frozen=True)
class Buffer:
    """An on-chip memory, or (`state`) a register that a pipe other than the scalar unit writes."""

    name: str
    label: str
    bytes: int
    cores: tuple[str, ...]
    align: int = 1
    layout: str = "nd"
    state: bool = False
    setter: str = ""  # what must run before it is read; state without one starts as zeros
    doc: str = ""
    reserved: int = 0  # of its last bytes, which the compiler and the library keep for themselves

    @property
    def usable(self) -> int:
        return self.bytes - self.reserved


@dataclass(frozen=True)
class Register:
    """A special register of the scalar unit. Instructions capture it when they are issued."""

    name: str
    setter: str
    reset: Any = None  # None: a kernel must set it before use
    layout: ConfigLayout | None = None
    doc: str = ""


@dataclass(frozen=True)
class Section:
    """One file of a target, with how closely its instructions follow the device."""

    title: str
    exact: tuple[str, ...] = ()
    approximate: tuple[str, ...] = ()
    assumed: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Target:
    name: str
    doc: str
    source: str
    cores: int  # cube cores, or coupled ones; a split target has twice as many vector cores
    pipes: Mapping[str, tuple[str, ...]]  # by kind of core: "cube" and "vector", or "coupled"
    flag_pairs: Mapping[str, frozenset[tuple[str, str]]]
    buffers: Mapping[str, Buffer]
    registers: Mapping[str, Register]
    intrinsics: Mapping[str, Intrinsic]
    sections: tuple[Section, ...]
    instead: Mapping[str, str] = field(default_factory=dict)  # name pattern of what it lacks -> what to use
    vector_in_order: bool = False  # whether each instruction of PIPE_V finishes before the next starts

    @property
    def coupled(self) -> bool:
        return "coupled" in self.pipes
