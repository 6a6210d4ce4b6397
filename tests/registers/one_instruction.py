"""Runs one register instruction on known lanes, in a loop of a few rounds."""

import random

import numpy as np

from cceinterp import cce
from tests.harness import run
from tests.semantics.exact_numbers import BF16, F16, F32, S8, S16, S32, U8, U16, U32, Integer, same, special_values

ROUNDS = 2
INTEGERS = [S8, U8, S16, U16, S32, U32]
FLOATS = [F16, BF16, F32]
PREDICATE = "predicate"  # in place of a kind: its lanes are its 256 bits
SATURATING, IEEE = 1 << 60, 1 << 60 | 1 << 48  # values of CTRL


def lanes(kind):
    return 256 if kind is PREDICATE else 2048 // kind.bits


def name_of(value):
    return getattr(getattr(value, "dtype", None), "name", None)


def sample(kind, seed=0):
    """Rows of values: edge cases, small numbers and any bit patterns. Two seeds pair the edge cases in many ways."""
    rng = random.Random(seed)
    if kind is PREDICATE:
        return [[rng.random() < 0.8 for _ in range(256)] for _ in range(ROUNDS)]

    def one():
        choice = rng.randrange(3)
        if choice == 0:
            return rng.choice(special_values(kind))
        if choice == 1:
            return kind.convert(rng.randrange(-1200, 1200) / rng.choice([2, 4, 128]))
        return kind.value(rng.getrandbits(kind.bits))

    return [[one() for _ in range(lanes(kind))] for _ in range(ROUNDS)]


def active(mask, kind):
    """A row of predicate bits, lane by lane."""
    return mask[:: kind.bits // 8]


def scalar(kind, value):
    return value if isinstance(kind, Integer) else kind.dtype(value)


def _bytes(kind, row):
    if kind is PREDICATE:
        return np.packbits(row, bitorder="little").tobytes().ljust(256, b"\0")
    return b"".join(kind.pattern(value).to_bytes(kind.bits // 8, "little") for value in row)


def _values(kind, data):
    if kind is PREDICATE:
        return [bool(bit) for bit in np.unpackbits(data[:32], bitorder="little")]
    return [kind.value(int(pattern)) for pattern in data.view(f"u{kind.bits // 8}")]


def execute(call, *operands, ctrl=IEEE):
    """Each operand is a kind with its rows, or a kind alone for a register that `call` only writes.

    Returns the rows of every operand afterwards.
    """
    operands = [each if isinstance(each, tuple) else (each, None) for each in operands]
    size = 256 * ROUNDS
    data = b"".join(b"".join(_bytes(kind, row) for row in rows) if rows else bytes(size) for kind, rows in operands)

    def body():
        cce.set_ctrl(ctrl)
        with cce.__VEC_SCOPE__:
            everything = cce.pset_b8(cce.PAT_ALL)
            registers = [cce.vector_bool() if kind is PREDICATE else cce.vector_u8() for kind, _ in operands]
            for turn in range(ROUNDS):
                places = [cce.ubuf(cce.uint8, n * size + 256 * turn) for n in range(len(operands))]
                for (kind, rows), register, place in zip(operands, registers, places, strict=True):
                    if rows and kind is PREDICATE:
                        cce.plds(register, place.cast(cce.uint32), 0, cce.NORM)
                    elif rows:
                        cce.vlds(register, place, 0, cce.NORM)
                kinds = zip(operands, registers, strict=True)
                call(*(each if kind is PREDICATE else each.cast(kind.dtype) for (kind, _), each in kinds))
                for (kind, _), register, place in zip(operands, registers, places, strict=True):
                    if kind is PREDICATE:
                        cce.psts(register, (place + len(data)).cast(cce.uint32), 0, cce.NORM)
                    else:
                        cce.vsts(register, place + len(data), 0, cce.NORM_B8, everything)

    memory = run(body, target="dav-3510", memory={"ubuf": np.frombuffer(data, np.uint8)}).memory["ubuf"]
    after = memory[len(data) : 2 * len(data)].reshape(len(operands), ROUNDS, 256)
    return [[_values(kind, row) for row in rows] for (kind, _), rows in zip(operands, after, strict=True)]


def assert_same(got, wanted, *inputs):
    for turn, (row, wanted_row) in enumerate(zip(got, wanted, strict=True)):
        for lane, (value, expected) in enumerate(zip(row, wanted_row, strict=True)):
            assert same(value, expected), (turn, lane, [rows[turn][lane] for rows in inputs])


def by_lane(formula, kind, mask, *inputs):
    """The rows of `formula`, with 0 in the inactive lanes."""
    return [
        [formula(*values) if on else 0 for on, *values in zip(active(bits, kind), *rows, strict=True)]
        for bits, *rows in zip(mask, *inputs, strict=True)
    ]


def filled(kind, value):
    return [[value] * lanes(kind)] * ROUNDS
