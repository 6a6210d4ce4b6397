"""The fractal layouts and the fixpipe's arithmetic, one element at a time."""

import math
import struct

import ml_dtypes
import numpy as np

TYPES = {
    name: np.dtype(ml_dtypes.bfloat16 if name == "bfloat16" else name)
    for name in ("half", "bfloat16", "float32", "int8", "uint8", "int16", "int32", "uint32")
}


def up(count, size=16):
    return -(-count // size) * size


def zz(r, c, columns, c0):
    return (r // 16 * (up(columns, c0) // c0) + c // c0) * 16 * c0 + r % 16 * c0 + c % c0


def zn(r, c, columns, c0):
    return (r // c0 * (up(columns) // 16) + c // 16) * 16 * c0 + c % 16 * c0 + r % c0


def nz(r, c, rows, c0=16):
    return c // c0 * up(rows) * c0 + r * c0 + c % c0


def put(memory, address, value, name):
    data = np.array([value]).astype(TYPES[name]).view(np.uint8)
    memory[address : address + data.size] = data


def put_nibble(memory, index, value):
    shift = 4 * (index % 2)
    memory[index // 2] = int(memory[index // 2]) & (0xF0 >> shift) | (int(value) & 15) << shift


def clamp(value, low, high):
    return max(low, min(high, value))


def bits_of(value):
    return struct.unpack("<I", struct.pack("<f", value))[0]


def float_of(bits):
    return struct.unpack("<f", struct.pack("<I", bits & 0xFFFFFFFF))[0]


def single(value):
    return float_of(bits_of(value))


def random_word(rng, largest=1.0):
    """A quantisation word with every field at random."""
    scale = bits_of(rng.uniform(0.01, 1) * largest * rng.choice([1, 1, -1]))
    offset = rng.choice([0, rng.randint(-5, 5), rng.randint(-256, 255)]) % 512
    return scale | rng.randrange(16) << 32 | rng.randrange(2) << 36 | offset << 37 | rng.randrange(2) << 46


def quantise(value, output, word, slope=None, *, kept=0xFFFFE000):
    """`word` is None in the modes that only convert. `slope` is the bits of the multiplier of negative values."""
    if word is not None:
        shift = (word >> 32 & 15) + 1
        if output == "int16":
            return clamp(value >> shift, -32768, 32767)
        if isinstance(value, int) and word >> 36 & 1:
            value = clamp(value >> shift, -32768, 32767)
    if value < 0 and slope is not None:
        value = single(single(value) * float_of(slope & kept))
    elif word is not None:
        value = single(single(value) * float_of(word & kept))
    if output not in ("int8", "uint8", "int4"):
        return value
    offset = word >> 37 & 511
    whole = clamp(round(value), -256, 255) + (offset - 512 if offset > 255 else offset)
    if output == "int4":
        return clamp(whole, -8, 7)
    return clamp(whole, -128, 127) if word >> 46 & 1 else clamp(whole, 0, 255)


def hf32(value, mantissa, ties_away):
    fraction, exponent = math.frexp(value)
    scaled = fraction * 2 ** (mantissa + 1)
    whole = math.copysign(math.floor(abs(scaled) + 0.5), scaled) if ties_away else round(scaled)
    return math.ldexp(whole, exponent - mantissa - 1)
