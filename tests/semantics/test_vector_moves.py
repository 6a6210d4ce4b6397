import numpy as np
import pytest

import cceinterp as ci
from cceinterp.cce import *
from tests.harness import codes, run
from tests.semantics.lane_oracle import DST, SEEDS, SRC0, SRC1, TABLE, Trial, stored


def u16(address):
    return ubuf(uint16, address)


def u32(address):
    return ubuf(uint32, address)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("dtype", [half, bfloat16, float32, int16, uint16, int32, uint32])
def test_vector_dup(seed, dtype):
    t = Trial(seed, dtype)
    block, step, value = t.pick(1, 3), t.pick(0, 30), t.pick(0, 200)
    for repeat, lane in t.lanes():
        t.write(t.address(DST, repeat, lane, block, step), np.array(value, dtype))
    config = ci.encode("vector_dup", dst_block_stride=block, dst_repeat_stride=step, repeat=t.repeat)
    t.check(
        lambda: vector_dup(t.pointer(DST), value, t.repeat, block, 9999, step, 9999),
        lambda: vector_dup(t.pointer(DST), value, config),
    )


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("dtype", [uint16, uint32])
def test_vbrcb(seed, dtype):
    t = Trial(seed, dtype)
    block, step = t.pick(1, 3), t.pick(0, 30)
    for repeat, lane in t.every_lane():
        t.move(t.address(DST, repeat, lane, block, step), SRC0 + (8 * repeat + lane // t.width) * t.size)
    config = ci.encode("vbrcb", dst_block_stride=block, dst_repeat_stride=step, repeat=t.repeat)
    dst, src = t.pointer(DST), t.pointer(SRC0)
    t.check(lambda: vbrcb(dst, src, block, step, t.repeat), lambda: vbrcb(dst, src, config))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("dtype", [int16, uint16, int32, uint32])
def test_vcopy(seed, dtype):
    t = Trial(seed, dtype)
    strides = t.pick(1, 3), t.pick(0, 3), t.pick(0, 100), t.pick(0, 100)
    counted = [(repeat, lane) for repeat in range(t.repeat) for lane in range(t.total)]
    for repeat, lane in counted if t.mode == "count" else t.lanes():
        t.move(t.address(DST, repeat, lane, *strides[::2]), t.address(SRC0, repeat, lane, *strides[1::2]))
    names = ("dst_block_stride", "src_block_stride", "dst_repeat_stride", "src_repeat_stride")
    config = ci.encode("vcopy", repeat=t.repeat, **dict(zip(names, strides, strict=True)))
    dst, src = t.pointer(DST), t.pointer(SRC0)
    t.check(lambda: vcopy(dst, src, t.repeat, *strides), lambda: vcopy(dst, src, config))


@pytest.mark.parametrize("seed", range(9))
@pytest.mark.parametrize("dtype", [uint16, uint32])
def test_vgather(seed, dtype):
    t = Trial(seed, dtype)
    step = t.pick(0, 30)
    for repeat, lane in t.lanes():  # the offsets of the other lanes stay wild
        offset = t.pick(-100, 1000) * t.size
        t.put(SRC0 + 4 * (repeat * t.count + lane), np.int32(offset))
        t.move(t.address(DST, repeat, lane, 1, step), TABLE + offset)
    config = ci.encode("vgather", offset_addr=TABLE, dst_repeat_stride=step, repeat=t.repeat)
    dst = t.pointer(DST)
    t.check(lambda: vgather(dst, u32(SRC0), TABLE, step, t.repeat), lambda: vgather(dst, u32(SRC0), config))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("dtype", [uint16, uint32])
def test_vgatherb(seed, dtype):
    t = Trial(seed, dtype)
    block, step = seed % 3, t.pick(0, 30)
    for n in range(8 * t.repeat):
        offset = 32 * t.pick(0, 100)
        t.put(SRC0 + 4 * n, np.uint32(offset))
        t.move(DST + 32 * (n // 8 * step + n % 8 * max(block, 1)), TABLE + offset, 32)
    config = ci.encode("vgatherb", offset_addr=TABLE, dst_repeat_stride=step, dst_block_stride=block, repeat=t.repeat)
    dst = t.pointer(DST)
    t.check(lambda: vgatherb(dst, u32(SRC0), TABLE, step, block, t.repeat), lambda: vgatherb(dst, u32(SRC0), config))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("target", [DST, SRC0])
def test_vtranspose(seed, target):
    t = Trial(seed, [int16, uint16][seed % 2])
    for row in range(16):
        for column in range(16):
            t.move(target + 32 * row + 2 * column, SRC0 + 32 * column + 2 * row)
    t.check(lambda: vtranspose(t.pointer(target), t.pointer(SRC0)))


def set_addresses(targets, sources):
    for register, addresses in zip((VA0, VA1, VA4, VA5), (targets, targets[8:], sources, sources[8:]), strict=True):
        set_va_reg_sb(register, addresses[:8])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("size", [1, 2, 4])
def test_scatter_vnchwconv(seed, size):
    t = Trial(seed, uint16)
    targets = (DST + 32 * t.rng.permutation(64)[:16]).tolist()
    sources = (SRC0 + 32 * t.rng.integers(0, 64, 16)).tolist()
    dst_stride, src_stride = t.pick(0, 70), t.pick(0, 70)
    halves = (t.pick(0, 1), t.pick(0, 1)) if size == 1 else ()
    dst_half, src_half = halves or (0, 0)
    for step in range(t.repeat) if t.repeat > 1 else [1]:
        for e in range(16):
            for k in range(8 if size == 4 else 16):
                block, element = (k + e % 2 * 8, e // 2) if size == 4 else (k, e)
                target = targets[e] + 32 * step * dst_stride + 16 * dst_half + k * size
                t.move(target, sources[block] + 32 * step * src_stride + 16 * src_half + element * size, size)
    t.put(SRC1, (np.array([targets, sources]) // 32).astype(np.uint16))
    scatter = {1: scatter_vnchwconv_b8, 2: scatter_vnchwconv_b16, 4: scatter_vnchwconv_b32}[size]
    config = ci.encode(scatter.__name__, dst_stride=dst_stride, src_stride=src_stride, repeat=t.repeat)

    def from_scalars():
        set_addresses(targets, sources)
        scatter(VA0, VA4, t.repeat, dst_stride, src_stride, *halves)

    def from_memory():
        for n, register in enumerate((VA0, VA1, VA4, VA5)):
            vld_va_reg(register, ubuf(uint64, SRC1 + n // 2 * 32), (L128, H128)[n % 2])
        scatter(VA0, VA4, config, *halves)

    t.check(from_scalars, from_memory)


def blocks(start):
    return list(range(start, start + 512, 32))


def scatter(targets, sources, *rest):
    set_addresses(targets, sources)
    scatter_vnchwconv_b16(VA0, VA4, *rest)


def test_a_queued_transpose_keeps_the_addresses_that_it_was_issued_with():
    def body():
        wait_flag(PIPE_S, PIPE_V, EVENT_ID0)
        scatter(blocks(512), blocks(0), 1, 0, 0)
        set_addresses(blocks(1024), blocks(1024))
        set_flag(PIPE_S, PIPE_V, EVENT_ID0)

    matrix = np.arange(256, dtype=np.uint16).reshape(16, 16)
    after = run(body, memory={"ubuf": matrix}).memory["ubuf"]
    np.testing.assert_array_equal(after[512:1024].view(np.uint16).reshape(16, 16), matrix.T)


def counted(count, body):
    set_mask_count()
    set_vector_mask(0, count)
    body()


OFFSETS = np.concatenate([np.arange(64) * 4, np.full(64, 2), np.full(64, 1 << 20)]).astype(np.uint32)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (lambda: vector_dup(ubuf(int8, 0), 0, 1, 1, 1, 8, 0), ["dtype"]),
        (lambda: vector_dup(u16(2), 0, 1, 1, 1, 8, 0), ["alignment"]),
        (lambda: vector_dup(u16(196608 - 224), 0, 1, 1, 1, 8, 0), ["out-of-bounds"]),
        (lambda: vector_dup(u16(0), 0, 1, 0, 0, 8, 0), ["operand"]),
        (lambda: counted(16, lambda: vector_dup(u16(0), 0, 0, 0, 0, 0, 0)), []),
        (lambda: vector_dup(u16(0), 0, 2, 1, 1, 4096, 0), ["operand"]),
        (lambda: vector_dup(u16(0), 0, 1, 1, 1, 4096, 0), []),
        (lambda: vector_dup(u16(1 << 20), 0, 0, 0, 1, 8, 0), []),
        (lambda: vbrcb(u32(0), u32(0), 1, 8, 1), ["overlap"]),
        (lambda: vbrcb(u32(256), u32(0), 0, 8, 1), ["operand"]),
        (lambda: vbrcb(ubuf(half, 256), ubuf(half, 0), 1, 8, 1), ["dtype"]),
        (lambda: vcopy(u32(256), u32(0), 2, 1, 1, 8, 8), ["overlap"]),
        (lambda: counted(10**6, lambda: vcopy(u32(0), u32(0), 255, 1, 1, 0, 0)), ["out-of-bounds"]),
        (lambda: vgather(u32(0), u32(0), 4096, 8, 1), []),
        (lambda: vgather(u32(4096), u32(0), 4096, 8, 1), ["overlap"]),
        (lambda: vgather(u32(4096), u32(256), 0, 8, 1), ["alignment"]),
        (lambda: vgather(u32(4096), u32(512), 0, 8, 1), ["out-of-bounds"]),
        (lambda: vgather(u32(4096), ubuf(half, 0), 0, 8, 1), ["dtype"]),
        (lambda: vgatherb(u32(4096), u32(0), 0, 8, 1, 1), ["alignment"]),
        (lambda: vtranspose(u16(32), u16(0)), ["overlap"]),
        (lambda: vtranspose(u32(512), u32(0)), ["dtype"]),
        (lambda: scatter_vnchwconv_b16(VA0, VA2, 1, 0, 0), ["unset-register"]),
        (lambda: scatter_vnchwconv_b16(VA7, VA2, 1, 0, 0), ["operand"]),
        (lambda: set_va_reg_sb(VA0, [0, 32]), ["operand"]),
        (lambda: scatter(blocks(528), blocks(0), 1, 0, 0), ["alignment"]),
        (lambda: scatter(blocks(2**63), blocks(0), 1, 0, 0), ["out-of-bounds"]),
        (lambda: scatter(blocks(0), blocks(0), 2, 16, 16), []),
        (lambda: scatter(blocks(512), blocks(0), 2, 16, 16), ["overlap"]),
    ],
)
def test_findings(body, expected):
    assert codes(body, memory={"ubuf": OFFSETS}) == expected


def test_a_gather_races_only_with_the_elements_that_it_takes():
    def gather_after_load(address):
        def body(source):
            copy_gm_to_ubuf(u32(address), source, 0, 1, 1, 0, 0)
            vgather(u32(8192), u32(0), 4096, 8, 1)

        return codes(body, np.zeros(8, np.uint32), memory={"ubuf": OFFSETS})

    assert (gather_after_load(4096 + 224), gather_after_load(4096 + 256)) == (["race"], [])


@pytest.mark.parametrize(
    ("body", "written", "defined"),
    [
        (lambda: vcopy(u32(4096), u32(0), 1, 1, 1, 8, 8), 15, 15),
        (lambda: vbrcb(u32(4096), u32(0), 1, 8, 1), 12, 96),
        (lambda: vtranspose(u16(4096), u16(0)), 96, 6),
        (lambda: scatter(blocks(4096), blocks(0), 1, 0, 0), 96, 6),
        (lambda: vgather(u32(4096), u32(0), 240, 8, 1), 256, 16),
    ],
)
def test_definedness_moves_with_the_data(body, written, defined):
    memory = OFFSETS.view(np.uint8)[:written]
    assert stored(body, 4096, defined, memory) == []
    assert stored(body, 4096, defined + 1, memory) == ["uninitialized"]


@pytest.mark.parametrize(("distance", "severity"), [(1, "warning"), (64, "error")])
def test_a_gather_in_place_is_an_error_only_if_a_repeat_reads_an_earlier_result(distance, severity):
    @ci.kernel(core="vector")
    def swap(offsets, values):
        copy_gm_to_ubuf(u32(0), offsets, 0, 1, 16, 0, 0)
        copy_gm_to_ubuf(u32(4096), values, 0, 1, 16, 0, 0)
        pipe_barrier(PIPE_ALL)
        vgather(u32(4096), u32(0), 4096, 8, 2)

    values = np.arange(128, dtype=np.uint32)
    with ci.options(keep_going=True):
        found = swap[1]((values ^ distance) * 4, values).diagnostics
    assert [(each.code, each.severity) for each in found] == [("overlap", severity)]
