"""The copies between L0C and UB on dav-m200, against a loop over their elements."""

import random

import numpy as np
import pytest

from cceinterp import cce
from cceinterp.cce import cc, ubuf
from tests.harness import noise, run
from tests.semantics.cube_oracle import TYPES, put, quantise, random_word, single

TABLE = 32768  # its address in UB
OUT_OF_L0C = [
    *(f"NONE {name} {name}" for name in ("half", "float32", "int32", "uint32")),
    *(f"NONE_RELU {name} {name}" for name in ("half", "float32", "int32")),
    *("F32toF16_NONE float32 half", "F32toF16_RELU float32 half", "F16_MUL half half"),
    *("S32toF16_NONE int32 half", "S32toF16_DEQSCALE_SPR int32 half"),
    *(f"DEQSCALE_{v}{row}" for v in ("", "V") for row in ("DEQ8 int32 int8", "DEQ16 int32 half", "DEQS16 int32 int16")),
]


def coupled(body, **memory):
    return run(body, core="cube", target="dav-m200", memory=memory).memory


def numbers(name, seed):
    values = np.random.default_rng(seed).integers(0 if name == "uint32" else -3000, 3000, 4096)
    return (values / 4 if name in ("half", "float32") else values).astype(TYPES[name])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("row", OUT_OF_L0C)
def test_fractals_leave_l0c_through_each_conversion(row, seed):
    rng = random.Random(f"{row} {seed}")
    mode, source, output = row.split()
    bursts, length, src_gap, dst_gap = rng.randint(1, 3), rng.randint(1, 2), rng.randint(0, 2), rng.randint(0, 3)
    values, size, relu = numbers(source, seed), TYPES[output].itemsize, mode.endswith("RELU")
    words, halves = [random_word(rng, 0.2) for _ in range(48)], np.array([rng.uniform(-2, 2) for _ in range(16)], "f2")
    table = np.array(words, np.uint64) if "VDEQ" in mode else halves
    before = np.concatenate([noise(1, TABLE), table.view(np.uint8)])
    if "VDEQ" in mode or mode.endswith("SPR"):
        relu, register = seed == 1, TABLE // 32 | (seed == 1) << 15
    elif "DEQSCALE" in mode:
        relu, register = seed == 1, words[0] | (seed == 1) << 47
    else:
        register = halves[0]

    expected, row_bytes = before.copy(), 32 if size == 1 and seed < 2 else 16 * size
    for burst, r, c in np.ndindex(bursts, 16 * length, 16):
        value = values[256 * (1 + burst * (length + src_gap)) + 16 * r + c].item()
        value = max(value, 0) if relu and output != "half" else value
        if mode.startswith("DEQSCALE"):
            value = quantise(value, output, words[16 * burst + c if "VDEQ" in mode else 0], kept=0xFFFFFFFF)
        elif mode.startswith(("S32", "F16")):
            value = single(value * float(halves[c if mode.endswith("SPR") else 0]))
        start = 32 + burst * (16 * length * row_bytes + 32 * dst_gap) + 16 * (size == 1 and seed == 1)
        put(
            expected, start + r * row_bytes + c * size, 0 if relu and output == "half" and value <= 0 else value, output
        )

    def body():
        cce.set_deqscale(register)
        pointers = ubuf(TYPES[output], 32), cc(TYPES[source], 0) + 256
        cce.copy_matrix_cc_to_ubuf(*pointers, seed, bursts, length, src_gap, dst_gap, getattr(cce, f"CRMODE_{mode}"))

    np.testing.assert_array_equal(coupled(body, cc=values, ubuf=before)["ubuf"][: before.size], expected)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("source", "output", "repeated"),
    [*((name, name, how) for name in ("half", "float32", "int32") for how in (1, 16)), ("half", "float32", 1)],
)
def test_ub_is_copied_or_broadcast_into_l0c(source, output, repeated, seed):
    rng, values = random.Random(f"{source} {repeated} {seed}"), numbers(source, seed)
    counts = bursts, length, src_gap, dst_gap = [rng.randint(*ends) for ends in ((1, 3), (1, 2), (0, 3), (0, 2))]
    block, expected = 32 // values.itemsize, noise(1, 16384)
    for burst, r, c in np.ndindex(bursts, 16 * length, 16):
        value = values[block + burst * (256 * length // repeated + src_gap * block) + r // repeated * 16 + c]
        put(expected, (256 * (1 + burst * (length + dst_gap)) + 16 * r + c) * TYPES[output].itemsize, value, output)

    def body():
        pointers = cc(TYPES[output], 0) + 256, ubuf(TYPES[source], 32)
        if repeated == 16:
            cce.broadcast_ub_to_cc(*pointers, *counts)
        else:
            cce.copy_matrix_ubuf_to_cc(*pointers, 0, *counts, 0 if source == output else cce.CRMODE_F16toF32_NONE)

    np.testing.assert_array_equal(coupled(body, ubuf=values, cc=noise(1, 16384))["cc"][:16384], expected)
