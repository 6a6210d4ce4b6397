"""Which result lanes one unwritten lane spoils, for the instructions in which lanes meet or move."""

import numpy as np
import pytest

from cceinterp._checks.values.definedness import shadow_of
from cceinterp._machine.current import current_core
from cceinterp.cce import *
from tests.harness import run

HOLE = 11  # the lane of the source that nothing writes


def spoiled(call, dst, src, pattern):
    def body():
        source, result = ubuf(src, 0), ubuf(uint8, 256)
        for lane in range(256 // sizeof(src)):
            if lane != HOLE:
                ubuf(f"uint{8 * sizeof(src)}", 0)[lane] = 0
        pipe_barrier(PIPE_ALL)
        with __VEC_SCOPE__:
            a, d = vector_u8().cast(src), vector_u8()
            vlds(a, source, 0, NORM)
            vbr(d, 0)
            call(d.cast(dst), a, {1: pset_b8, 2: pset_b16, 4: pset_b32}[sizeof(src)](pattern))
            vsts(d, result, 0, NORM_B8, pset_b8(PAT_ALL))
        pipe_barrier(PIPE_ALL)
        core = current_core("the test")
        shadow = shadow_of(core.launch, core.bank.memory(core.launch.target.buffers["ubuf"]))
        shadow.refresh(256, 512)
        return np.flatnonzero(shadow[256:512].reshape(-1, sizeof(dst)).any(axis=1)).tolist()

    return run(body, target="dav-3510").value


def with_tags(instruction, *tags):
    return lambda *registers: instruction(*registers, *tags)


MASKED = {
    "vcadd": (vcadd, int32, int16, [0]),
    "vcgadd": (vcgadd, float32, float32, [1]),
    "vcpadd": (vcpadd, half, half, [5]),
    "vcmax": (vcmax, float32, float32, [0, 1]),
    "vcgmin": (vcgmin, int32, int32, [1]),
    "histogram": (with_tags(dhistv2, Bin_N0), uint16, uint8, list(range(128))),
    "widen its slot": (with_tags(vcvt, PART_ODD), float32, half, [5]),
    "widen another slot": (with_tags(vcvt, PART_EVEN), float32, half, []),
    "narrow": (with_tags(vcvt, RS_ENABLE, PART_P2), uint8, int32, [46]),
    "from pairs": (with_tags(vcvt_s42f16, PART_P3), half, uint8, [4, 5]),
    "to pairs": (with_tags(vcvt_s162s4, RS_ENABLE, PART_P1), uint8, int16, [21]),
    "vexpdif": (lambda d, a, p: vexpdif(d, a, a, p, PART_ODD), float32, half, [5]),
    "vdup": (with_tags(vdup, POS_LOWEST, MODE_ZEROING), half, half, []),
}


@pytest.mark.parametrize(("call", "dst", "src", "lanes"), MASKED.values(), ids=MASKED)
def test_an_unwritten_lane_spoils_only_what_it_feeds_and_nothing_when_inactive(call, dst, src, lanes):
    assert spoiled(call, dst, src, PAT_ALL) == lanes
    assert spoiled(call, dst, src, PAT_VL8) == []


def test_packing():
    assert spoiled(lambda d, a, _: vpack(d, a, HIGHER), uint16, uint32, PAT_ALL) == [64 + HOLE]
    assert spoiled(lambda d, a, _: vunpack(d, a, LOWER), int32, int16, PAT_ALL) == [HOLE]
    assert spoiled(lambda d, a, _: vunpack(d, a, HIGHER), int32, int16, PAT_ALL) == []
