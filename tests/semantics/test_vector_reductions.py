from collections import defaultdict

import numpy as np
import pytest

import cceinterp as ci
from cceinterp import cce
from cceinterp.cce import *
from tests.harness import codes, run
from tests.semantics.lane_oracle import DST, SEEDS, SRC0, SRC1, Trial, stored

FLOATS = [half, float32]


def saturate(value):
    return np.float16(0) if np.isnan(value) else np.float16(min(max(value, -65504), 65504))


def tree(values, finish):
    if len(values) == 1:
        return values[0]
    with np.errstate(all="ignore"):
        return finish(tree(values[: len(values) // 2], finish) + tree(values[len(values) // 2 :], finish))


def winner(elements, sign):
    """The key of the greatest (sign 1) or least (sign -1) value: NaN first, +0 above -0, the first on ties."""

    def rank(key):
        value = float(elements[key])
        return (1, 0, 0) if np.isnan(value) else (0, sign * value, sign * np.copysign(1, value))

    return max(elements, key=rank)


class Reduction(Trial):
    def __init__(self, seed, dtype):
        super().__init__(seed, dtype)
        self.put_numbers(SRC0, special=[0, 0.02, 0.3, 1][seed % 4])
        self.saturating = seed % 5 < 2
        self.finish = saturate if self.saturating and dtype is half else lambda value: value
        self.step, self.strides = self.pick(0, 3), (self.pick(0, 3), self.pick(0, 30))

    def groups(self, width):
        """The active values of each (repeat, group of `width` lanes), by their lane in the group."""
        groups = defaultdict(dict)
        for repeat, lane in self.lanes():
            groups[repeat, lane // width][lane % width] = self.read(self.address(SRC0, repeat, lane, *self.strides))
        return groups

    def sum(self, group, width):
        return tree([group.get(lane, self.dtype(0)) for lane in range(width)], self.finish)

    def run(self, name, *last, getter=lambda: None):
        fields = dict(zip(("src_block_stride", "src_repeat_stride"), self.strides, strict=True))
        config = ci.encode(name, dst_repeat_stride=self.step, repeat=self.repeat, **fields)

        def form(*middle):
            if self.saturating:
                set_ctrl(sbitset0(get_ctrl(), 48))
            getattr(cce, name)(self.pointer(DST), self.pointer(SRC0), *middle, *last)
            return getter()

        long, packed = self.check(
            lambda: form(self.repeat, self.step, *self.strides), lambda: form(config), nan=self.dtype
        )
        assert long == packed
        return long


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", ["vcadd", "vcpadd", "vcgadd", "vcgmax", "vcgmin"])
def test_one_result_for_each_group(name, dtype, seed):
    t = Reduction(seed, dtype)
    width = {"vcadd": t.count, "vcpadd": 2}.get(name, t.width)
    for (repeat, number), group in t.groups(width).items():
        sign = 1 if name == "vcgmax" else -1
        result = t.sum(group, width) if name.endswith("add") else t.finish(group[winner(group, sign)])
        t.write(DST + (repeat * t.step * t.count // width + number) * t.size, result)
    t.run(name, *[False] * (name == "vcadd"))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("dtype", FLOATS)
def test_vcadd_into_the_accumulator(dtype, seed):
    t = Reduction(seed, dtype)
    total, *rest = (t.sum(group, t.count) for group in t.groups(t.count).values())
    for value in rest:
        total = tree([total, value], t.finish)
    bits = t.run("vcadd", True, getter=get_acc_val)
    assert bits >> 8 * t.size == 0
    np.testing.assert_equal(bitcast(dtype, bits), total)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(("name", "sign"), [("vcmax", 1), ("vcmin", -1)])
def test_extremes_with_their_index(name, sign, dtype, seed):
    t = Reduction(seed, dtype)
    order, everything = t.pick(0, 3), {}
    for (repeat, _), group in t.groups(t.count).items():
        everything |= {repeat * t.count + lane: value for lane, value in group.items()}
        lane = winner(group, sign)
        value, index = t.finish(group[lane]), np.array(lane, f"u{t.size}")
        fields = [[value, index], [index, value], [value], [np.uint32(lane)]][order]
        for n, field in enumerate(fields):
            t.write(DST + (repeat * t.step * len(fields) + n) * field.nbytes, field)
    register = ci.decode("get_max_min_cnt", t.run(name, order, getter=get_max_min_cnt))
    assert register["index"] == winner(everything, sign)
    np.testing.assert_equal(bitcast(dtype, register["value"]), t.finish(everything[register["index"]]))


@pytest.mark.parametrize(("last", "expected"), [(-np.inf, -65376), (np.inf, 65504), (np.nan, 126)])
def test_the_vendors_saturating_sums(last, expected):
    def body():
        set_ctrl(0)
        vcadd(ubuf(half, 256), ubuf(half, 0), 1, 1, 1, 8, False)

    after = run(body, memory={"ubuf": np.array([1] * 127 + [last], np.float16)}).memory["ubuf"]
    assert after[256:258].view(np.float16) == expected


def test_the_accumulator_saturates_at_every_step():
    def body():
        set_ctrl(0)
        vcadd(ubuf(half, 0), ubuf(half, 0), 3, 1, 1, 8, True)
        return bitcast(half, get_acc_val())

    values = np.zeros((3, 128), np.float16)
    values[:, 0] = 60000, 60000, -32768
    assert run(body, memory={"ubuf": values}).value == 65504 - 32768


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.parametrize("dtype", [uint16, uint32])
@pytest.mark.parametrize("name", ["vreducev2", "vreduce"])
def test_compression(name, dtype, seed):
    t = Trial(seed, dtype)
    pattern = seed % (8 if name == "vreducev2" else 7) * (seed < 16)
    block, step, pattern_step = t.pick(0, 3), t.pick(0, 30), t.pick(0, 2)
    lanes = t.every_lane()
    if t.mode == "count":
        lanes = t.lanes() if name == "vreduce" else [(r, n) for r in range(t.repeat) for n in range(t.total)]

    def keeps(repeat, lane):
        if pattern == 0:
            return t.bit(SRC1 + 32 * repeat * pattern_step, lane)
        return lane % 2 == pattern - 1 if pattern < 3 else pattern == 7 or lane % 4 == pattern - 3

    kept = [pair for pair in lanes if keeps(*pair)]
    for n, (repeat, lane) in enumerate(kept):
        t.move(DST + n * t.size, t.address(SRC0, repeat, lane, block, step))
    fields = {"src0_block_stride": block, "src0_repeat_stride": step, "src1_repeat_stride": pattern_step}
    long = (block, pattern, step, pattern_step) if name == "vreducev2" else (1, block, pattern, 8, step, pattern_step)

    def form(*rest):
        getattr(cce, name)(t.pointer(DST), t.pointer(SRC0), t.pointer(SRC1), *rest)
        return get_rsvd_cnt()

    config = ci.encode(name, repeat=t.repeat, pattern_mode=pattern, **fields)
    assert t.check(lambda: form(t.repeat, *long), lambda: form(config)) == [len(kept)] * 2


def f32(address):
    return ubuf(float32, address)


def u32(address):
    return ubuf(uint32, address)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (lambda: vcadd(f32(4100), f32(0), 1, 1, 1, 8, False), []),
        (lambda: vcadd(f32(4098), f32(0), 1, 1, 1, 8, False), ["alignment"]),
        (lambda: vcadd(f32(4096), f32(4), 1, 1, 1, 8, False), ["alignment"]),
        (lambda: vcadd(ubuf(int32, 4096), ubuf(int32, 0), 1, 1, 1, 8, False), ["dtype"]),
        (lambda: vcadd(f32(0), f32(0), 4, 1, 1, 8, False), []),
        (lambda: vcadd(f32(256), f32(0), 2, 1, 1, 8, False), ["overlap"]),
        (lambda: vcmax(f32(4100), f32(0), 1, 1, 1, 8, ONLY_VALUE), []),
        (lambda: vcmax(f32(4100), f32(0), 1, 1, 1, 8, VALUE_INDEX), ["alignment"]),
        (lambda: vcmax(ubuf(half, 4098), ubuf(half, 0), 1, 1, 1, 8, ONLY_INDEX), ["alignment"]),
        (lambda: vcmax(f32(4096), f32(0), 1, 1, 1, 8, 4), ["operand"]),
        (lambda: vcgadd(ubuf(half, 4112), ubuf(half, 0), 1, 1, 1, 8), []),
        (lambda: vcgadd(f32(4112), f32(0), 1, 1, 1, 8), ["alignment"]),
        (lambda: vcpadd(f32(4128), f32(0), 1, 1, 1, 8), []),
        (lambda: vcpadd(f32(4096), f32(0), 2, 2000, 1, 8), ["out-of-bounds"]),
        (lambda: vreducev2(u32(0), u32(0), u32(0), 4, 1, 1, 8, 0), []),
        (lambda: vreducev2(u32(0), u32(0), u32(0), 4, 1, 7, 8, 0), []),
        (lambda: vreducev2(u32(256), u32(0), u32(0), 2, 1, 1, 8, 0), ["overlap"]),
        (lambda: vreducev2(u32(4096), u32(0), u32(0), 1, 1, 8, 8, 0), ["operand"]),
        (lambda: vreducev2(u32(4096), u32(0), u32(0), 65535, 1, 1, 0, 0), ["out-of-bounds"]),
        (lambda: vreducev2(f32(4096), f32(0), f32(0), 1, 1, 1, 8, 0), ["dtype"]),
    ],
)
def test_findings(body, expected):
    assert codes(body) == expected


def test_an_all_zero_mask_leaves_the_results_and_the_registers_alone():
    def body():
        vcadd(f32(0), f32(0), 1, 1, 1, 8, True)
        set_vector_mask(0, 0)
        vcadd(f32(0), f32(0), 1, 1, 1, 8, True)
        vcmax(f32(0), f32(0), 1, 1, 1, 8, VALUE_INDEX)
        return bitcast(float32, get_acc_val())

    outcome = run(body, memory={"ubuf": np.ones(64, np.float32)})
    assert outcome.value == 64
    assert (outcome.memory["ubuf"][:256].view(np.float32) == 1).all()


def test_a_result_is_undefined_if_an_active_lane_of_its_group_is():
    def blocks():
        vcgmax(f32(4096), f32(0), 1, 1, 1, 8)

    def masked():
        set_vector_mask(0, 2**20 - 1)
        blocks()

    written = np.ones(20, np.float32)
    assert stored(blocks, 4096, 8, written) == stored(masked, 4096, 12, written) == []
    assert stored(blocks, 4096, 12, written) == ["uninitialized"]


@pytest.mark.parametrize(
    ("body", "getter"),
    [
        (lambda: vcadd(f32(4096), f32(0), 1, 1, 1, 8, True), get_acc_val),
        (lambda: vcmin(f32(4096), f32(0), 1, 1, 1, 8, ONLY_INDEX), get_max_min_cnt),
        (lambda: vreducev2(u32(4096), u32(0), u32(224), 1, 1, 0, 8, 0), get_rsvd_cnt),
    ],
)
def test_an_undefined_register_is_reported_when_it_is_read(body, getter):
    def both():
        body()
        getter()

    assert codes(body) == codes(both, memory={"ubuf": np.ones(64, np.float32)}) == []
    assert codes(both, memory={"ubuf": np.ones(57, np.float32)}) == ["uninitialized"]


def test_compression_drops_undefined_elements_with_the_rest():
    def body():
        vreducev2(u32(4096), u32(0), u32(0), 1, 1, 2, 8, 0)

    assert stored(body, 4096, 20, np.ones(10, np.uint32)) == []
    assert stored(body, 4096, 24, np.ones(11, np.uint32)) == ["uninitialized"]
