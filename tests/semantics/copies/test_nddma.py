"""The copies of five dimensions, against a loop over every element of the destination."""

from itertools import product

import pytest

from cceinterp import cce
from cceinterp.cce import *
from tests.semantics.copies.scene import Scene, findings, seeds


@seeds(30)
def test_strides_and_padding(seed):
    scene = Scene(seed, "ubuf", target="dav-3510")
    size, constant, value = scene.choice([1, 2, 4]), seed % 2, scene.getrandbits(32)
    counts, src_strides = [scene.randint(1, 3) for _ in range(5)], scene.up_to(3, 20, 50, 200, 1000)
    padding = [scene.up_to(1, 2) if scene.random() < 0.3 else [0, 0] for _ in range(5)]
    dst_strides, reach = [0] * 5, 1
    for axis in scene.sample(range(5), 5):
        dst_strides[axis] = reach + (scene.random() < 0.2)
        reach = dst_strides[axis] * (counts[axis] + sum(padding[axis]))
    for position in product(
        *(range(-left, count + right) for count, (left, right) in zip(counts, padding, strict=True))
    ):
        nearest = tuple(min(max(i, 0), count - 1) for i, count in zip(position, counts, strict=True))
        element = scene.get("gm", size * sum(map(int.__mul__, nearest, src_strides)), size)
        if constant and nearest != position:
            element = value.to_bytes(4, "little")[:size]
        at = sum((position[axis] + padding[axis][0]) * dst_strides[axis] for axis in range(5))
        scene.put("ubuf", 32 + size * at, element)

    def body(gm):
        for axis in range(5):
            getattr(cce, f"set_loop{axis}_stride_nddma")(src_strides[axis] << 20 | dst_strides[axis])
        set_pad_cnt_nddma(int.from_bytes(bytes(count for ends in padding[1:] for count in ends), "little"))
        set_pad_val_nddma(value)
        set_pcie_rd_ctrl(0)
        nd_dma_dci()
        getattr(cce, f"nddma_out_to_ub_b{8 * size}")(ubuf(void, 32), gm, 0, *counts, *padding[0], constant, 0)

    scene.check(body)


@pytest.mark.parametrize(
    ("stride", "count", "padding", "expected"),
    [
        (1 << 20 | 1, 8, 0, []),
        (None, 0, 0, []),
        (None, 8, 0, ["unset-register"]),
        (1 << 20 | 1, 8, 1, ["unset-register"]),
        (1 << 20, 8, 0, ["overlap"]),
        (1 << 40 | 1, 8, 0, ["out-of-bounds"]),
    ],
)
def test_mistakes(stride, count, padding, expected):
    def body(gm):
        if stride:
            set_loop0_stride_nddma(stride)
        nddma_out_to_ub_b8(ubuf(void, 0), gm, 0, count, 1, 1, 1, 1, padding, 0, True, 0)

    assert findings(body, "vector", "dav-3510") == expected
