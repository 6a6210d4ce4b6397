"""The copies that only dav-3510 has."""

from itertools import product

import numpy as np
import pytest

import cceinterp as ci
from cceinterp import cce
from cceinterp.cce import *
from tests.semantics.copies.scene import Scene, at, findings, seeds

TARGET = "dav-3510"


def loops(scene, path):
    """The GM and on-chip offset of each pass, and a function that sets the registers so."""
    inner, outer = scene.choice([1, 1, 2, 3]), scene.choice([1, 1, 2])
    far, near = (scene.randint(800, 999), scene.randint(4000, 4999)), (1024, 4096 + 32 * scene.randint(0, 3))

    def prepare():
        if inner * outer > 1:
            getattr(cce, f"set_loop_size_{path}")(outer << 21 | inner)
        for number, count in enumerate((inner, outer)):
            if count > 1:
                getattr(cce, f"set_loop{number + 1}_stride_{path}")(near[number] << 40 | far[number])

    passes = product(range(inner), range(outer))
    return [(i * far[0] + j * far[1], i * near[0] + j * near[1]) for i, j in passes], prepare


@seeds(30)
@pytest.mark.parametrize(
    ("space", "path", "setter"), [("ubuf", "outtoub", set_mov_pad_val), ("cbuf", "outtol1", set_pad_val_outtol1)]
)
def test_loads(space, path, setter, seed):
    scene = Scene(seed, space, target=TARGET)
    dtype, value = scene.choice([uint8, half, float32]), scene.randbytes(4)
    size, packed = dtype.size, scene.random() < 0.3
    count, length, constant = scene.randint(1, 4), scene.randint(1, 24) * size, scene.randint(0, 1)
    left, right = (0 if packed else scene.choice([0, 0, 2, 32 // size]) for _ in "lr")
    src_stride = scene.randint(0, 120)
    dst_stride = length if packed else (length + (left + right) * size + 31) // 32 * 32 + scene.choice([0, 32])
    passes, prepare = loops(scene, path)
    for far, near in passes:
        bursts = [scene.get("gm", 4 + far + i * src_stride, length) for i in range(count)]
        for i, data in enumerate([b"".join(bursts)] if packed else bursts):
            filler = value[:size] if constant or left or right else data[:size]  # as the example of DataCopyPad has it
            row = filler * left + data + filler * right
            while len(row) % 32:
                row += filler
            scene.put(space, 32 + near + i * dst_stride, row)

    def body(gm):
        prepare()
        setter(int.from_bytes(value, "little"))
        copy, dst = getattr(cce, f"copy_gm_to_{space}_align_v2"), getattr(cce, space)(dtype, 32)
        copy(dst, at(gm, 4, dtype), 0, count, length, left, right, constant, 0, src_stride, dst_stride)

    scene.check(body)


@seeds(20)
def test_stores(seed):
    scene = Scene(seed, "ubuf", target=TARGET)
    count, length, gap = scene.up_to(4, 90, 40)
    src_stride = scene.choice([length, 0, 96, 128])
    passes, prepare = loops(scene, "ubtoout")
    for (far, near), i in product(passes, range(count)):
        scene.put("gm", 3 + far + i * (length + gap), scene.get("ubuf", near + i * src_stride, length))
    operands = 0, count, length, 0, length + gap, src_stride
    scene.check(lambda gm: (prepare(), copy_ubuf_to_gm_align_v2(gm + 3, ubuf(void, 0), *operands)))


def relay(signalled, receiver):
    """Vector core 0 sends rows to L1, from where every other one comes back to the UB of `receiver`."""

    @ci.kernel(core="mix", target=TARGET)
    def kernel(rows, out):
        if is_cube():
            if signalled:
                wait_intra_block(PIPE_MTE1, 0)
            copy_cbuf_to_ubuf(ubuf(void, 1024), cbuf(void, 64), receiver, 2, 1, 3, 0)
            set_intra_block(PIPE_MTE1, 1 + 16 * receiver)
            return
        if get_subblockid() == 0:
            copy_gm_to_ubuf(ubuf(void, 0), rows, 0, 1, 4, 0, 0)
            pipe_barrier(PIPE_ALL)
            copy_ubuf_to_cbuf(cbuf(void, 64), ubuf(void, 0), 0, 4, 1, 0, 1)
            if signalled:
                set_intra_block(PIPE_MTE3, 0)
        if get_subblockid() == receiver:
            wait_intra_block(PIPE_MTE3, 1)
            copy_ubuf_to_gm(out, ubuf(void, 1024), 0, 1, 2, 0, 0)

    rows, out = np.arange(128, dtype=np.uint8).reshape(4, 32), np.zeros((2, 32), np.uint8)
    with ci.options(keep_going=True):
        return [found.code for found in kernel[1](rows, out).diagnostics], np.array_equal(out, rows[::2])


@pytest.mark.parametrize("receiver", [0, 1])
def test_cores_of_a_block_meet_in_l1_and_ub(receiver):
    assert relay(True, receiver) == ([], True)
    assert "race" in relay(False, receiver)[0]


UB = ubuf(uint8, 0)


def load(gm, count=2, length=32, left=0, constant=0, stride=32):
    copy_gm_to_ubuf_align_v2(UB, gm, 0, count, length, left, 0, constant, 0, 32, stride)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (lambda gm: load(gm, stride=40), ["alignment"]),
        (lambda gm: load(gm, count=1, stride=40), []),
        (lambda gm: load(gm, length=64), ["overlap"]),
        (lambda gm: load(gm, left=33), ["operand"]),
        (lambda gm: load(gm, length=8, left=1, stride=8), ["unsupported"]),
        (lambda gm: load(gm, length=8, left=1, constant=1), []),
        (lambda gm: load(gm, length=8, constant=1), []),
        (lambda gm: (set_loop_size_outtoub(1 << 21 | 2), load(gm)), ["unset-register"]),
        (lambda gm: (set_loop_size_ubtoout(1 << 21 | 2), load(gm)), []),
        (lambda gm: (set_loop_size_outtoub(1 << 21 | 2), set_loop1_stride_outtoub(72 << 40), load(gm)), ["alignment"]),
        (lambda gm: (set_loop_size_outtoub(2), load(gm + (1 << 16))), []),
        (lambda gm: copy_ubuf_to_gm_align_v2(gm, UB, 0, 2, 8, 0, 8, 16), ["alignment"]),
        (lambda gm: copy_ubuf_to_gm_align_v2(gm, UB, 0, 2, 8, 0, 4, 32), ["overlap"]),
        (lambda gm: copy_ubuf_to_gm_align_v2(gm, UB, 0, 2, 8, 0, 2**63, 32), ["operand"]),
        (lambda gm: copy_ubuf_to_cbuf(cbuf(void, 0), UB, 0, 1, 1, 0, 0), ["wrong-core"]),
        (lambda gm: copy_gm_to_ubuf_align_b8(UB, gm, 0, 1, 4, 0, 0, 0, 0), ["wrong-core"]),
    ],
)
def test_rules(body, expected):
    assert findings(body, "vector", TARGET) == expected


def test_a_32_bit_bias_moves_in_pairs_of_blocks():
    assert findings(lambda gm: copy_cbuf_to_bt(0, cbuf(float32, 0), 0, 1, 3, 0, 0), target=TARGET) == ["alignment"]


@pytest.mark.parametrize("own", [False, True])
def test_l1_is_padded_by_set_mov_pad_val_until_its_own_register_is_set(own):
    scene = Scene(0, "cbuf", target=TARGET)
    scene.put("cbuf", 0, scene.get("gm", 0, 5) + bytes([9 if own else 7]) * 27)

    def body(gm):
        if own:
            set_pad_val_outtol1(9)
        set_mov_pad_val(7)
        copy_gm_to_cbuf_align_v2(cbuf(uint8, 0), gm, 0, 1, 5, 0, 3, 1, 0, 5, 32)

    scene.check(body)
