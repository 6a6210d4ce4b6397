"""The numbers in the messages from a child process. The C and C++ sides get them as macros."""

from __future__ import annotations

import struct
from enum import IntEnum

from cceinterp._spec.index import ENUMS, INTRINSICS

SPACES = ("", "gm", "ubuf", "cbuf", "ca", "cb", "cc", "bt", "fbuf")  # by address space; 0 is the kernel's stack
LOCAL = "local memory"  # what findings call that stack
TYPES = (
    *("void", "half", "bfloat16", "float32", "float64"),
    *("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
)
# get_imm is a constant expression, in cce_language.h.
INTRINSIC_NAMES = tuple(sorted(INTRINSICS.keys() - {"get_imm"}))
ENUM_NAMES = tuple(ENUMS)

# A GM pointer that comes from a launch argument names that argument in the bits above these, so that it stays bounded
# by its own array however far it strays. The bits are dropped wherever a kernel could see them.
ADDRESS_BITS = 48


class Message(IntEnum):
    """`code` and `detail` of the header, and the payload, are as noted."""

    done = 0
    call = 1  # the intrinsic, the type of the result; ARGUMENTs. Answered unless that type is void.
    load = 2  # the space, the element type; the address and the size. Answered with the bytes.
    store = 3  # the space, the element type; the address and the bytes
    print = 4  # the text
    special = 5  # which of the build's specials; an operand. Answered.
    signal = 6  # its number
    assertion = 7  # the condition
    exit = 8
    spin = 9
    recursion = 10


class Kind(IntEnum):
    number = 0
    enumerator = 1
    null = 2
    list = 3  # its items follow
    pointer = 4  # plus the address space


WORD = struct.Struct("=Q")
HEADER = struct.Struct("=5I")  # message, code, detail, bytes of call stack, bytes of payload
ARGUMENT = struct.Struct("=IIQ")  # kind, type or enum, bits
START = struct.Struct("=5Q")  # to the child: kernel, block, blocks, step limit, bytes of arguments


def macros() -> dict[str, int]:
    return {
        "__CCE_ADDRESS_BITS": ADDRESS_BITS,
        **{f"__CCE_TYPE_{name}": number for number, name in enumerate(TYPES)},
        **{f"__CCE_KIND_{kind.name}": kind.value for kind in Kind},
        **{f"__CCE_MESSAGE_{message.name}": message.value for message in Message},
    }
