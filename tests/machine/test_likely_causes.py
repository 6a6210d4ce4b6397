"""The note on an overrun or a count out of range names the mistake that was made, or none."""

import numpy as np
import pytest

from cceinterp.cce import *
from tests.harness import run

UB = ubuf(float32, 0)


def load(start, bursts, length, gap=0, to=UB):
    return lambda x: copy_gm_to_ubuf(to, x + start, 0, bursts, length, gap, 0)


def counted(x):
    set_mask_count()
    set_vector_mask(0, uint32(64 - 70))
    vabs(UB, UB, 1, 1, 1, 8, 8)


@pytest.mark.parametrize(
    ("size", "body", "cause"),
    [
        (64, load(0, 1, 64), "64 looks like a number of elements; 8 would fit"),
        (64, load(0, 1, 256), "256 looks like a number of bytes; 8 would fit"),
        (1024, load(128, 1, 128), "128 looks like a number of elements; 16 would fit"),
        (8192, load(0, 1, 8192), "8,192 looks like a number of elements"),  # past UB
        (256, load(0, 4, 2, 48), "srcGap counts blocks of 32 bytes, and 48 looks like a number of elements; 6 would"),
        (256, load(0, 4, 4, 8), "8 looks like a stride; 4 would fit"),
        (64, lambda x: copy_gm_to_ubuf_align_b32(UB, x, 0, 1, 1024, 0, 0, 0, 0), "size twice; 256 would fit"),
        (64, lambda x: vabs(UB, UB, 2048, 1, 1, 8, 8), "repeat counts repeats, and 2,048 looks like a number of elem"),
        (64, load(0, 1, uint16(2 - 5)), "lenBurst, 65,533, is -3 as a uint16_t"),
        (64, load(0, 1, uint32(-16) // 8), "is 1/8 of -16 as a uint32_t"),
        (64, load(uint32(-8), 1, 1), "the offset, 4,294,967,288, is -8 as a uint32_t"),
        (64, lambda x: x[uint32(-1)], "is -1 as a uint32_t"),
        (64, counted, "the count in the mask, 4,294,967,290, is -6"),
        (5000, load(4096, 1, 256), "a whole tile of 2,048 elements is taken for a tail of 904"),
        (96, load(0, 1, 32), "a whole tile of 256 elements is taken for a tail of 96"),
        (96, lambda x: copy_gm_to_ubuf(UB.cast(void), x.cast(void), 0, 1, 32, 0, 0), "1,024 bytes is taken for a tail"),
        (77, load(64, 1, 2), "a tail of 13 elements is rounded up to whole blocks"),
        (128, load(128, 1, 8), "goes one too far"),
        (64, lambda x: vabs(UB, UB, 256, 1, 1, 8, 8), None),
        (2048, load(0, 1, 256, to=ubuf(float32, 190 * 1024)), None),  # the address is wrong, not the length
        (1 << 16, load(0, 1, 8192), None),  # all of the array, which UB cannot hold
        (1000, load(936, 1, 16), None),
        (64, load(-8, 1, 8), None),
    ],
)
def test_the_cause(size, body, cause):
    (found,) = run(body, np.zeros(size, np.float32), keep_going=True).diagnostics
    assert [cause in note for note in found.notes] == [True] if cause else found.notes == []
