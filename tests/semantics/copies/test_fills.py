import numpy as np
import pytest

import cceinterp as ci
from cceinterp import cce
from cceinterp.cce import *
from tests.semantics.copies.scene import Scene, findings

# The suffix of a create_ fill, the destination's type, the value, and the bytes of one element.
VALUES = [
    ("", half, 1.5, "003e"),
    ("", half, 0x12345678, "7856"),
    ("", int16, np.float16(1.5), "003e"),
    ("", uint16, -2, "feff"),
    ("", float32, 0x3F800000, "0000803f"),
    ("", float32, 1.5, "0000c03f"),
    ("", int32, -2, "feffffff"),
    ("", uint32, np.uint32(7), "07000000"),
    ("", void, 1.5, "003e"),
    ("", void, 7, "07000000"),
    ("_bf16", bfloat16, 1.5, "c03f"),
    ("_h", bfloat16, 1.5, "003e"),
    ("_ui", bfloat16, 0x3FC0, "c03f"),
]


def expect(scene, space, unit, element):
    repeat, blocks, gap = scene.randint(1, 4), scene.randint(1, 3), scene.randint(0, 2)
    for i in range(repeat):
        scene.put(space, 512 + i * (blocks + gap) * unit, element * (blocks * unit // len(element)))
    return ci.encode("set_l1_2d", repeat=repeat, block_num=blocks, dst_gap=gap)


@pytest.mark.parametrize("case", range(len(VALUES)))
@pytest.mark.parametrize(
    ("target", "space", "unit"),
    [("dav-c220", "cbuf", 32), ("dav-c220", "ca", 512), ("dav-c220", "cb", 512), ("dav-3510", "cbuf", 32)],
)
def test_fills_with_a_value(target, space, unit, case):
    scene, (suffix, dtype, value, element) = Scene(case, space, target=target), VALUES[case]
    config = expect(scene, space, unit, bytes.fromhex(element))
    scene.check(
        lambda gm: getattr(cce, f"create_{space}_matrix{suffix}")(getattr(cce, space)(dtype, 512), config, value)
    )


@pytest.mark.parametrize(
    ("fill", "space", "unit"), [(set_l1_2d, "cbuf", 32), (set_l0a_2d, "ca", 512), (set_l0b_2d, "cb", 512)]
)
@pytest.mark.parametrize(
    ("setter", "dtype", "value", "element"),
    [
        (set_l0_set_value_h, half, 2, "0040"),
        (set_l0_set_value_bf16, bfloat16, 1.5, "c03f"),
        (set_l0_set_value, int16, 0x12345678, "7856"),
        (set_l0_set_value, float32, 0x3F800000, "0000803f"),
    ],
)
def test_fills_from_the_register(fill, space, unit, setter, dtype, value, element):
    scene = Scene(unit + dtype.size, space)
    config = expect(scene, space, unit, bytes.fromhex(element))
    scene.check(lambda gm: (setter(value), fill(getattr(cce, space)(dtype, 512), config)))


@pytest.mark.parametrize("space", ["cbuf", "ca", "cb"])
def test_the_coupled_core_fills_whole_fractals(space):
    scene = Scene(0, space, target="dav-m200")
    scene.put(space, 512, b"\x00\x3e" * 3 * 256)
    scene.check(lambda gm: getattr(cce, f"create_{space}_matrix")(getattr(cce, space)(void, 512), 3, 1.5))


@pytest.mark.parametrize(
    ("target", "body", "expected"),
    [
        ("dav-c220", lambda gm: set_l1_2d(cbuf(half, 0), 0x10001), ["unset-register"]),
        ("dav-c220", lambda gm: set_l1_2d(cbuf(half, 0), 1), []),
        ("dav-c220", lambda gm: create_ca_matrix(ca(half, 32), 0x10001, 0), ["alignment"]),
        ("dav-c220", lambda gm: create_ca_matrix(ca(half, 0), 0x7FFF7FFF, 0), ["out-of-bounds"]),
        ("dav-c220", lambda gm: create_ca_matrix(ca(int8, 0), 0x10001, 0), ["dtype"]),
        ("dav-c220", lambda gm: create_ca_matrix(ca(float32, 0), 0x10001, half(1)), ["unsupported"]),
        ("dav-c220", lambda gm: create_ca_matrix(ca(float32, 0), 0x10001, half(0)), []),
        ("dav-3510", lambda gm: create_ca_matrix(ca(half, 0), 0x10001, 0), ["wrong-core"]),
        ("dav-m200", lambda gm: create_ca_matrix(ca(half, 0), 0x10001, 0), ["operand"]),
    ],
)
def test_rules(target, body, expected):
    assert findings(body, target=target) == expected
