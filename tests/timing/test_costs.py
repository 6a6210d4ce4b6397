from fnmatch import fnmatchcase

import numpy as np
import pytest

from cceinterp._spec.loader import load_target
from cceinterp._timing.model.costs import ONE_CYCLE, chip_of
from cceinterp.cce import *
from tests.timing.kernels import cycles

CHIP, TARGET = chip_of("dav-c220"), load_target("dav-c220")
GM = np.zeros(1 << 20, np.float16)


def each(call, core="vector", barrier=None, **options):
    """The cycles of one more call."""

    def body(gm, count):
        for n in range(count):
            call(gm, n)
            if barrier is not None:
                pipe_barrier(barrier)

    return (cycles(body, GM, 6, core=core, **options) - cycles(body, GM, 2, core=core, **options)) / 4


def test_every_intrinsic_has_a_cost():
    modelled = [intrinsic for intrinsic in TARGET.intrinsics.values() if not intrinsic.unsupported]
    assert [each.name for each in modelled if CHIP.cost(each.name) is ONE_CYCLE] == []
    sizeless = {each.name for each in modelled if each.pipe != "S" and not CHIP.cost(each.name).unit}
    assert sizeless <= {"set_cmpmask", "get_cmpmask", "set_deqscale", "set_va_reg_sb", "vld_va_reg"}


def test_every_cost_has_a_source_a_known_unit_and_names_that_exist():
    names = [*TARGET.intrinsics, "load", "store"]
    for cost in CHIP.costs:
        assert cost.source and cost.unit in ("", "repeat", "result", "step", "byte")
        assert bool(cost.rate) == (cost.unit == "byte")
        assert [pattern for pattern in cost.names if not any(fnmatchcase(name, pattern) for name in names)] == []


# The vendor's bank_conflict_ub example: a float vadd of 64 repeats.
@pytest.mark.parametrize(
    ("src1", "dst", "measured"),
    [
        (0x10100, 0x20000, 86),
        (0x4000, 0x10000, 150),
        (0x10000, 0x14100, 150),
        (0x10100, 0x4000, 86),
        (0x10100, 0x4020, 135),
        (0x10100, 0x10100, 86),
    ],
)
def test_bank_conflicts_cost_what_was_published(src1, dst, measured):
    def call(gm, n):
        vadd(ubuf(float32, dst), ubuf(float32, 0), ubuf(float32, src1), 64, 1, 1, 1, 8, 8, 8)

    assert each(call, barrier=PIPE_V) == pytest.approx(measured, abs=1)


@pytest.mark.parametrize(("stride", "slope"), [(1, 1), (2, 1), (4, 2), (8, 4), (16, 8), (17, 1), (0, 1)])
def test_a_block_stride_makes_blocks_share_groups(stride, slope):
    assert each(lambda gm, n: vabs(ubuf(half, 0x20000), ubuf(half, 0), 10, 1, stride, 8, 1)) == 10 * slope


def test_masked_blocks_take_no_bank():
    def call(gm, n):
        set_vector_mask(0, 0xFFFFFFFF)
        vabs(ubuf(half, 0x20000), ubuf(half, 0), 10, 1, 16, 8, 1)

    assert each(call) == 20


def test_count_mode_repeats_as_the_count_says():
    def call(gm, n):
        set_mask_count()
        set_vector_mask(0, 64 * 20 + 1)
        vexp(ubuf(float32, 0), ubuf(float32, 0), 1, 1, 1, 8, 8)

    assert each(call) == 2 * 21


def test_a_count_of_zero_costs_only_its_issue():
    assert each(lambda gm, n: copy_gm_to_ubuf(ubuf(half, 0), gm, 0, 0, 8, 0, 0), barrier=PIPE_MTE2) == 2


@pytest.mark.parametrize(
    ("result", "source", "control", "depth"),
    [(float32, half, 0, 16), (int32, int8, 0, 32), (float32, float32, 0, 4), (float32, float32, 1 << 46, 8)],
)
def test_mad_takes_a_cycle_for_each_step(result, source, control, depth):
    def call(gm, n):
        set_ctrl(control)
        mad(cc(result, 0), ca(source, 0), cb(source, 0), 40, 64, 32, 0, 0, 0, 1)

    assert each(call, "cube") == 2 + 3 * 2 * 64 // depth


def load(offset, rows=1, blocks=512, gap=0):
    return lambda gm, n: copy_gm_to_ubuf(ubuf(half, 0), gm + offset(n), 0, rows, blocks, gap, 0)


def test_latency_shows_only_when_a_load_is_waited_for():
    call = load(lambda n: 0)
    assert each(call, gm_read_rate=64) == 256
    assert each(call, gm_read_rate=64, barrier=PIPE_MTE2) == 256 + 193


def test_a_tile_that_was_read_before_comes_faster():
    assert each(load(lambda n: 0)) == pytest.approx(16384 / 126, abs=1)
    assert each(load(lambda n: n * 8192)) == pytest.approx(16384 / 46, abs=1)


def test_short_rows_and_rows_that_straddle_lines_cost_more():
    assert each(load(lambda n: 0, 32, 16, 16), gm_read_rate=64) == 256
    assert each(load(lambda n: 16, 32, 16, 16), gm_read_rate=64) == 512
    assert each(load(lambda n: 0, 512, 1, 15), gm_read_rate=64) == 1024


def test_the_write_rate_is_a_parameter_too():
    assert each(lambda gm, n: copy_ubuf_to_gm(gm, ubuf(half, 0), 0, 1, 512, 0, 0), gm_write_rate=0.5) == 32768


@pytest.mark.parametrize("rate", [5e-324, 9e18])
@pytest.mark.parametrize("name", ["gm_read_rate", "gm_shared_rate"])
def test_extreme_rates_give_a_number(name, rate):
    assert each(load(lambda n: 0), **{name: rate}) >= 21
