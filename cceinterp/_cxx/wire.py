"""The numbers in the messages from a child process. The C and C++ sides get them as macros."""

from __future__ import annotations

import struct
from enum import IntEnum

from cceinterp._spec.index import ENUMS, INTRINSICS

SPACES = ("", "gm", "ubuf", "cbuf", "ca", "cb", "cc", "bt", "fbuf", "ssbuf")  # by address space; 0 is the stack
LOCAL = "local memory"  # what findings call that stack
NARROW_TYPES = {  # by their names in C
    **{"float8_e4m3_t": "float8_e4m3fn", "float8_e5m2_t": "float8_e5m2", "float8_e8m0_t": "float8_e8m0fnu"},
    **{"hifloat8_t": "hifloat8", "float4_e2m1x2_t": "float4_e2m1x2", "float4_e1m2x2_t": "float4_e1m2x2"},
}
TYPES = (
    *("void", "half", "bfloat16", "float32", "float64", *NARROW_TYPES.values()),
    *("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
)
# get_imm is a constant expression, in cce_language.h.
INTRINSIC_NAMES = tuple(sorted(INTRINSICS.keys() - {"get_imm"}))
# What our own headers ask of the interpreter, as __cce::call<Result>(__CCE_SERVICE_name, ...). See run/services.py.
SERVICES = ("note", "dump", "is_mix", "system_workspace", "narrow_float", "undocumented")
CALLED = INTRINSIC_NAMES + SERVICES
# Once the machine has answered a call of one of these, the child answers for the rest of the block.
GETTERS = ("get_block_idx", "get_block_num", "get_subblockid", "get_subblockdim", "get_coreid")
BIT_HELPERS = ("sbitset0", "sbitset1", "sff0", "sff1", "bcnt0", "bcnt1", "clz")
# These and the vector instructions neither reach GM nor order other cores.
_ON_CHIP = ("set_flag", "wait_flag", "pipe_barrier", "set_vector_mask", "set_mask_norm", "set_mask_count")
ENUM_NAMES = tuple(ENUMS)

# A GM pointer that comes from a launch argument names that argument in the bits above these, so that it stays bounded
# by its own array however far it strays. The bits are dropped wherever a kernel could see them.
ADDRESS_BITS = 48
LARGEST_ACCESS = 4096  # bytes in one load or store
PAGE_BYTES = 8192
CALL_SLOTS = 1 << 13
MAX_THREADS = 2048  # in a SIMT function
SSBUFFER_WINDOW = 1 << 32  # another address for its first byte, which is not a null pointer
UB_WINDOW = 13 << 40  # where the plain pointers of a SIMT kernel find UB


class Message(IntEnum):
    """A child sends batches: a word with their size in bytes, and then calls and messages, in 64-bit words.

    A call is the number of its slot, and the address of each of its GM pointers. A message is a word of its kind
    (from bit 56), a code (from bit 24) and the bytes of its payload; then the hash of its stack; then the payload.
    The code and the payload are as noted.
    """

    done = 1
    stack = 2  # a count; that many TENSORs, and the sites of the stack with this hash, outermost first
    define = 3  # a slot; ARGUMENTs, of which the first has the number in CALLED and the type of the result
    load = 4  # an access; the address and the size. Answered, and the bytes follow.
    store = 5  # an access; the address, the size and the bytes
    page = 6  # the space; an address, and how many pages this run has had. PAGE and the bytes come back.
    loads = 7  # an access; the address of an array, a count, and that many offsets
    stores = 8  # as `loads`, and then the values
    print = 9  # the text
    special = 10  # which of the build's specials; an operand. Answered.
    signal = 11  # its number
    assertion = 12  # the condition
    exit = 13
    spin = 14
    recursion = 15
    repeats = 16  # the number of a run's accesses that only repeat those of `loads` and `stores`
    constant = 29  # an address, and the serial number of the copy that the child has. CONSTANT comes back.
    marked = (
        30  # a position; MARKED, and the call as for `define`. With no call: 0 an address, 1 a stored value, 2 a loop
    )
    nonfinite = 31  # the number of operands; three floats: the result, and the operands
    # Of a vector function. _machine/functions/calls.py has its steps; here each starts with the hash of its call.
    register_call = 17  # the hash of a call, and ARGUMENTs that give its kinds; the first has its number in CALLED
    steps = 18  # more steps
    function = 19  # 2 * a slot + whether one was open; its last steps, or none if it is that slot's again
    function_load = 20  # the size; the address of a scalar load in UB. Answered with its bits.
    function_step = 21  # only in lock-step: how many steps it has so far; its number. Answered.
    # Of SIMT. All but `touched` are answered.
    misplaced = 40  # 1 for a threads' function outside any, 0 for threads that start more. It ends the child.
    threads = 41  # 1 for an atomic of the scalar unit; the launch bound, and x, y and z unless the launch gives them
    thread_page = 42  # the space; an address
    touched = 43  # an access; the address of its array, its Use, a count, that many bounds of runs, and any values
    commit = 44  # whether there was a fence, and whether the threads wait
    thread_race = 45  # an access; its array's address, its own, its size; two threads, each with its Use; a stack
    thread_fault = 46  # an access; the address, the thread and its Use
    barrier = 47  # how many threads wait there; one that has ended


class Use(IntEnum):
    """What a SIMT thread does with memory. The atomics start at `add`."""

    poll = 0  # a volatile load
    load = 1
    store = 2
    signal = 3  # a volatile store, or one after a fence
    add = 4
    max = 5
    min = 6
    update = 7
    exchange = 8
    compare = 9


class Answer(IntEnum):
    """To a call that has a result, and in lock-step to every call and store."""

    value = 0
    lasting = 1  # a value that holds for the whole block
    read = 2  # first send so many bytes from this address
    variables = 3  # first send a DECLARED for each variable
    frames = 4  # first send a FRAME for each active function


class Kind(IntEnum):
    number = 0
    enumerator = 1
    null = 2
    list = 3  # its items follow
    vector = 4  # these five only in a vector function
    predicate = 5
    align = 6
    address = 7
    tag = 8
    pointer = 9  # plus the address space


WORD = struct.Struct("=Q")
ARGUMENT = struct.Struct("=IIQ")  # kind, type or enum, bits
START = struct.Struct("=7Q")  # to the child: kernel, block, blocks, step limit, bulk, lock-step, bytes of arguments
ANSWER = struct.Struct("=3Q")  # its kind; a value, or an address and a size
PAGE = struct.Struct("=4Q")  # its address, its size (0 if it is refused), its array's address, whether it is writable
CONSTANT = struct.Struct("=3Q")  # its address, size (0 if it is refused) and serial number; if that is new, the bytes
TENSOR = struct.Struct("=4Q")  # its TPosition, address, bytes and handle; in GM: 0, 0, 0 and its elements
DECLARED = struct.Struct("=IIQ")  # the depth of its function, its number in the program, its address
FRAME = struct.Struct("=IIQ")  # its site, the backward branches that it has taken, and which call it is
MARKED = struct.Struct("=qQQ3q")  # an exact value; of its origin: the stack, the operation, two operands and the result
_VOLATILE = 1 << 16

# For instrument/marks.py.
MARKED_OPERATIONS = (
    *("add", "sub", "mul", "shl", "lshr", "ashr", "udiv", "sdiv", "urem", "srem", "and", "or", "xor"),
    *("trunc", "zext", "sext", "getelementptr", "chosen", "loop", "other"),
)
MARKED_ARGUMENTS, UNSET_MARK = 32, 255
SIGNED, _MAKES_MARKS = 1 << 24, 1 << 25


def marked_operation(name: str, size: int, result_size: int, *, makes: bool, signed: bool) -> int:
    return MARKED_OPERATIONS.index(name) | size << 8 | result_size << 16 | SIGNED * signed | _MAKES_MARKS * makes


def access(space: int, element: str, *, volatile: bool) -> int:
    return space | TYPES.index(element) << 8 | _VOLATILE * volatile


# What the update of POST_UPDATE counts, and the pseudo-calls of a function's scalar unit.
ADVANCES = ("", "elements", "bytes", "blocks", "bits", "stride", "lanes")
FUNCTION_LOAD, FUNCTION_STORE = len(CALLED), len(CALLED) + 1


def macros() -> dict[str, int]:
    return {
        "__CCE_ADDRESS_BITS": ADDRESS_BITS,
        **{f"__CCE_TYPE_{name}": number for number, name in enumerate(TYPES)},
        "__CCE_UB_WINDOW": UB_WINDOW,
        **{f"__CCE_USE_{use.name}": use.value for use in Use},
        **{f"__CCE_KIND_{kind.name}": kind.value for kind in Kind},
        **{f"__CCE_SERVICE_{name}": CALLED.index(name) for name in SERVICES},
    }


def child_macros() -> dict[str, int | str]:
    return {
        **macros(),
        "__CCE_LARGEST_ACCESS": LARGEST_ACCESS,
        "__CCE_PAGE_BYTES": PAGE_BYTES,
        "__CCE_MAX_THREADS": MAX_THREADS,
        "__CCE_CALL_SLOTS": CALL_SLOTS,
        "__CCE_SPACE(how)": "((how) & 255)",
        "__CCE_ELEMENT(how)": "((how) >> 8 & 255)",
        "__CCE_VOLATILE": _VOLATILE,
        "__CCE_MARKED_ARGUMENTS": MARKED_ARGUMENTS,
        "__CCE_UNSET_MARK": UNSET_MARK,
        "__CCE_OPERATION(how)": "((how) & 255)",
        "__CCE_OPERAND_SIZE(how)": "((how) >> 8 & 255)",
        "__CCE_RESULT_SIZE(how)": "((how) >> 16 & 255)",
        "__CCE_SIGNED": SIGNED,
        "__CCE_MAKES_MARKS": _MAKES_MARKS,
        **{f"__CCE_OP_{name}": number for number, name in enumerate(MARKED_OPERATIONS)},
        "__CCE_FUNCTION_LOAD": FUNCTION_LOAD,
        "__CCE_FUNCTION_STORE": FUNCTION_STORE,
        "__CCE_POST": ENUM_NAMES.index("Post"),
        **{f"__CCE_ADVANCES_{name}": number for number, name in enumerate(ADVANCES) if name},
        "__CCE_STAYS_ON_CHIP": '"' + "".join(str(int(name[0] == "v" or name in _ON_CHIP)) for name in CALLED) + '"',
        **{f"__CCE_MESSAGE_{message.name}": message.value for message in Message},
        **{f"__CCE_ANSWER_{answer.name}": answer.value for answer in Answer},
        **{f"__CCE_CALL_{name}": CALLED.index(name) for name in ("dcci", *BIT_HELPERS)},
    }
