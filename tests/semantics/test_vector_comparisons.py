import operator

import numpy as np
import pytest

import cceinterp as ci
from cceinterp import cce
from cceinterp.cce import *
from tests.harness import codes
from tests.semantics.lane_oracle import DST, SRC0, SRC1, TABLE, Trial, stored

TESTS = ["eq", "ne", "lt", "gt", "le", "ge"]
FLOAT_CASES = [(test, dtype) for test in TESTS for dtype in (half, float32)]
STRIDES = [f"{operand}_{kind}_stride" for kind in ("block", "repeat") for operand in ("dst", "src0", "src1")]


class Comparison(Trial):
    def __init__(self, seed, dtype):
        super().__init__(seed, dtype)
        for address in (SRC0, SRC1):
            if dtype in (half, float32):
                self.put_numbers(address, special=0.8)
            else:
                self.put(address, self.rng.choice([0, 1, 2, 65535], 0x4000 // self.size).astype(dtype))
        self.strides = [self.pick(1, 3), self.pick(0, 3), self.pick(0, 3), *(self.pick(0, 30) for _ in range(3))]

    def places(self, repeat, lane):
        return [self.address(base, repeat, lane, *self.strides[n::3]) for n, base in enumerate((DST, SRC0, SRC1))]

    def holds(self, test, repeat, lane, scalar=None):
        first, second = (float(self.read(address)) for address in self.places(repeat, lane)[1:])
        second = second if scalar is None else scalar
        return not np.isnan(first) and not np.isnan(second) and getattr(operator, test)(first, second)

    def config(self, name, **fields):
        return ci.encode(name, repeat=self.repeat, **dict(zip(STRIDES, self.strides, strict=True)), **fields)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("test", "dtype"), [*FLOAT_CASES, ("eq", int32)])
def test_vcmpv(test, dtype, seed):
    t, name = Comparison(seed, dtype), f"vcmpv_{test}"
    for n, pair in enumerate(t.every_lane()):
        t.write_bit(DST, n, t.holds(test, *pair))
    compare, pointers = getattr(cce, name), (ubuf(uint8, DST), t.pointer(SRC0), t.pointer(SRC1))
    t.check(lambda: compare(*pointers, t.repeat, *t.strides), lambda: compare(*pointers, t.config(name)))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("test", "dtype"), [*FLOAT_CASES, ("eq", int32)])
def test_vcmpvs(test, dtype, seed):
    t, name = Comparison(seed, dtype), f"vcmpvs_{test}"
    scalar, (block, step) = [0, 1, 2 if dtype is int32 else np.nan][seed], t.strides[1::3]
    for n, pair in enumerate(t.every_lane()):
        t.write_bit(DST, n, t.holds(test, *pair, scalar))
    compare, first = getattr(cce, name), (ubuf(uint8, DST), t.pointer(SRC0), scalar)
    config = ci.encode(name, repeat=t.repeat, src_block_stride=block, src_repeat_stride=step)
    t.check(lambda: compare(*first, t.repeat, 7, block, 7, step), lambda: compare(*first, config))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("test", "dtype"), [*FLOAT_CASES, *((test, uint16) for test in TESTS)])
def test_vcmp_changes_only_the_active_bits_of_cmpmask(test, dtype, seed):
    t, name = Comparison(seed, dtype), f"vcmp_{test}"
    t.move(DST, TABLE, 16)
    for repeat, lane in t.lanes():
        t.write_bit(DST, lane, t.holds(test, repeat, lane))

    def form(*rest):
        set_cmpmask(ubuf(void, TABLE))
        getattr(cce, name)(t.pointer(SRC0), t.pointer(SRC1), *rest)
        pipe_barrier(PIPE_V)
        get_cmpmask(ubuf(void, DST))

    t.check(lambda: form(t.repeat, *t.strides), lambda: form(t.config(name)))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("dtype", [half, float32])
@pytest.mark.parametrize("mode", [MODE0, MODE1, MODE2])
def test_vsel(mode, dtype, seed):
    t = Comparison(seed, dtype)
    for address in (SRC0, SRC1):
        t.put(address, t.rng.integers(0, 256, 0x4000, np.uint8))
    if mode == MODE2:
        t.put(TABLE, np.uint32(TABLE + 64))
    for repeat, lane in t.lanes():
        target, first, second = t.places(repeat, lane)
        number = repeat * t.count + lane
        bit = [t.bit(TABLE, lane), t.bit(SRC1, number), t.bit(TABLE + 64, number)][mode]
        t.move(target, first if bit else TABLE if mode == MODE1 else second)

    def form(*rest):
        set_cmpmask(ubuf(void, TABLE))
        pipe_barrier(PIPE_V)
        vsel(t.pointer(DST), t.pointer(SRC0), ubuf(void, SRC1), *rest)

    t.check(
        lambda: form(t.repeat, *t.strides, mode),
        lambda: form(t.config("vsel", select_mode=mode)),
        *[lambda: form(t.repeat, *t.strides)] * (mode == MODE0),
    )


DENSE = (1, 1, 1, 1, 8, 8, 8)


def f32(address):
    return ubuf(float32, address)


def select(held, mode, dst=4096, barrier=True):
    ubuf(uint32, 8192)[0] = held
    pipe_barrier(PIPE_ALL)
    set_cmpmask(f32(8192))
    if barrier:
        pipe_barrier(PIPE_V)
    vsel(f32(dst), f32(0), f32(256), *DENSE, mode)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (lambda: get_cmpmask(f32(0)), ["unset-register"]),
        (lambda: select(512, 2), []),
        (lambda: select(512, 2, barrier=False), ["race"]),
        (lambda: select(520, 2), ["alignment"]),
        (lambda: select(1 << 20, 2), ["out-of-bounds"]),
        (lambda: select(0, 3), ["operand"]),
        (lambda: select(0, 0, dst=0), []),
        (lambda: select(0, 0, dst=32), ["overlap"]),
        (lambda: set_cmpmask(f32(16)), ["alignment"]),
        (lambda: vcmpv_lt(ubuf(uint8, 4096), ubuf(int32, 0), ubuf(int32, 0), *DENSE), ["dtype"]),
        (lambda: vcmpv_lt(f32(4096), f32(0), f32(0), *DENSE), ["dtype"]),
        (lambda: vcmpv_lt(ubuf(uint8, 4104), f32(0), f32(0), *DENSE), ["alignment"]),
        (lambda: vcmpv_lt(ubuf(uint8, 0), f32(0), f32(256), *DENSE), []),
        (lambda: vcmpvs_lt(ubuf(uint8, 256), f32(0), 0.0, 2, 1, 1, 8, 8), ["overlap"]),
    ],
)
def test_findings(body, expected):
    assert codes(body) == expected


@pytest.mark.parametrize("mode", [MODE0, MODE1, MODE2])
def test_vsel_needs_cmpmask(mode):
    assert codes(lambda: vsel(f32(4096), f32(0), f32(256), *DENSE, mode))[0] == "unset-register"


def test_comparing_a_padded_tail_and_selecting_with_it_is_silent():
    def body():
        vcmpvs_gt(ubuf(uint8, 2048), f32(0), 0.0, 1, 1, 1, 8, 8)
        vector_dup(f32(1024), 0.0, 1, 1, 1, 8, 0)
        pipe_barrier(PIPE_V)
        set_cmpmask(f32(2048))
        pipe_barrier(PIPE_V)
        vsel(f32(4096), f32(1024), f32(1024), *DENSE)

    written = np.ones(13, np.float32)
    assert stored(body, 4096, 13 * 4, written) == stored(body, 2048, 1, written) == []
    assert stored(body, 4096, 14 * 4, written) == stored(body, 2048, 2, written) == ["uninitialized"]


@pytest.mark.parametrize("mode", [MODE0, MODE1, MODE2])
def test_only_the_chosen_lane_has_to_be_defined(mode):
    def body():
        set_cmpmask(f32(32 if mode == MODE2 else 0))
        pipe_barrier(PIPE_V)
        vsel(f32(4096), f32(8192), f32(0), *DENSE, mode)

    written = np.zeros(64, np.uint32)
    written[0] = 1 << 5  # lane 5 is the first to take the unwritten src0
    assert stored(body, 4096, 5 * 4, written) == []
    assert stored(body, 4096, 6 * 4, written) == ["uninitialized"]
