"""What dav-m200 and dav-3510 have of the vector unit and the scalar helpers."""

import numpy as np
import pytest

import cceinterp as ci
from cceinterp import cce
from cceinterp._spec.loader import load_target
from cceinterp.cce import *
from tests.harness import codes, noise, run

DENSE = (2, 1, 1, 1, 8, 8, 8)
SINGLE = (2, 1, 1, 8, 8)
COUPLED = load_target("dav-m200")


def f16(address):
    return ubuf(half, address)


def call(intrinsic, form):
    """A plain call of one overload, with the first dtypes that it takes."""
    types = dict(zip(intrinsic.typed, intrinsic.dtypes[0], strict=True))
    values = {"repeat": 2, "scalar": 3, "src": 3, "src1": 3, "order": 1, "pattern_mode": 2}
    arguments = []
    for n, operand in enumerate(form):
        if operand.type == "pointer":
            name = types.get(operand.key, operand.dtype).split("|")[0]
            arguments.append(ubuf(void if name == "any" else name, 4096 * n))
        else:
            usual = 8 if operand.key.endswith("repeat_stride") else int(operand.key.endswith("block_stride"))
            arguments.append(values.get(operand.key, usual))
    return arguments


SHARED = [
    name
    for name, intrinsic in COUPLED.intrinsics.items()
    if name.startswith("v")
    and name in load_target("dav-c220").intrinsics
    and any(operand.key == "repeat" for operand in intrinsic.forms[0])
]


@pytest.mark.parametrize("name", SHARED)
def test_every_long_form_of_dav_m200_gives_what_dav_c220_gives(name):
    def outcome(target, form):
        def body():
            set_deqscale(0.5)
            set_cmpmask(f16(0))
            pipe_barrier(PIPE_V)
            getattr(cce, name)(*call(COUPLED.intrinsics[name], form))
            pipe_barrier(PIPE_V)
            get_cmpmask(f16(16384))

        return run(body, target=target, memory={"ubuf": noise(0, 16384)}).memory["ubuf"][:32768]

    expected = outcome("dav-c220", load_target("dav-c220").intrinsics[name].forms[0])
    for form in COUPLED.intrinsics[name].forms:
        keys = {operand.key for operand in form}
        if "repeat" in keys and ("order" in keys or name not in ("vcmax", "vcmin")):
            np.testing.assert_array_equal(outcome("dav-m200", form), expected)


@pytest.mark.parametrize(("ctrl", "expected"), [(0, np.inf), (1 << 53, 65504), (1 << 48 | 1 << 53, 65504)])
def test_dav_m200_saturates_by_bit_53(ctrl, expected):
    def body():
        set_ctrl(ctrl)
        vadd(f16(0), f16(0), f16(0), *DENSE)

    after = run(body, target="dav-m200", memory={"ubuf": np.full(256, 60000, np.float16)}).memory["ubuf"]
    assert (after[:512].view(np.float16) == expected).all()


def test_the_packed_word_of_dav_m200_has_8_bit_repeat_strides():
    config = 2 << 56 | 1 << 52 | 1 << 48 | 8 << 40 | 8 << 32 | 1 << 16 | 1
    values = np.arange(-256, 0).astype(np.float16)
    after = run(lambda: vabs(f16(512), f16(0), config), target="dav-m200", memory={"ubuf": values}).memory["ubuf"]
    np.testing.assert_array_equal(after[512:1024].view(np.float16), -values)


@pytest.mark.parametrize("high", [False, True])
def test_dav_m200_names_the_half_block_by_an_operand(high):
    def body():
        set_deqscale(ci.encode("set_deqscale", scale=0x4000_0000, offset=1, sign=1))
        vconv_deqs162b8(ubuf(int8, 256), ubuf(int16, 0), 1, 1, 1, 8, 8, False, False, high)

    values = np.arange(-64, 64, dtype=np.int16)
    after = run(body, target="dav-m200", memory={"ubuf": values}).memory["ubuf"]
    np.testing.assert_array_equal(after[256:512].view(np.int8).reshape(8, 2, 16)[:, int(high)].ravel(), 2 * values + 1)


def test_dav_m200_narrows_int32_with_vcbd():
    values = np.arange(-32, 32, dtype=np.int32) * 2000
    outcome = run(
        lambda: vcbd_s322s16(ubuf(int16, 256), ubuf(int32, 0), 1, 1, 1, 4, 8, False, False),
        target="dav-m200",
        memory={"ubuf": values},
    )
    np.testing.assert_array_equal(outcome.memory["ubuf"][256:384].view(np.int16), values.clip(-32768, 32767))


@pytest.mark.parametrize(
    ("target", "body", "expected"),
    [
        ("dav-m200", lambda: vbrcb(ubuf(uint16, 256), ubuf(uint16, 0), 1, 8, 1), ["wrong-core"]),
        ("dav-m200", lambda: vshl(ubuf(int16, 0), ubuf(int16, 0), 1, *SINGLE), ["wrong-core"]),
        ("dav-m200", lambda: vconv_f322bf16r(ubuf(bfloat16, 0), ubuf(float32, 0), *SINGLE), ["wrong-core"]),
        ("dav-m200", get_acc_val, ["wrong-core"]),
        ("dav-m200", lambda: vector_dup(ubuf(bfloat16, 0), 0, *SINGLE), ["dtype"]),
        ("dav-m200", lambda: vcmpv_eq(ubuf(uint8, 4096), ubuf(int32, 0), ubuf(int32, 0), *DENSE), ["dtype"]),
        ("dav-m200", lambda: vabs(f16(0), f16(0), 2, 1, 1, 256, 256), ["operand"]),
        ("dav-m200", lambda: vcmax(f16(4096), f16(0), 1, 1, 1, 8, 0, 0, ONLY_VALUE), ["operand"]),
        ("dav-m200", lambda: vabs(f16(0), f16(0), *SINGLE, True, False), ["unsupported"]),
        ("dav-m200", lambda: vabs(f16(0), f16(0), 1 << 56 | 1 << 55 | 1), ["unsupported"]),
        ("dav-m200", lambda: vbitsort(f16(4096), f16(0), 1), ["unsupported"]),
        ("dav-m200", lambda: vector_dup(f16(262144 - 512), 0, *SINGLE), []),
        ("dav-3510", lambda: vadd(f16(0), f16(0), f16(0), *DENSE), ["wrong-core"]),
        ("dav-3510", lambda: vlds(None, f16(0), 0, 0), ["wrong-core"]),
        ("dav-3510", lambda: set_vector_mask(-1, -1), []),
        ("dav-c220", lambda: vlds(None, f16(0), 0, 0), ["wrong-core"]),
    ],
)
def test_findings(target, body, expected):
    assert codes(body, target=target) == expected


@pytest.mark.parametrize("target", ["dav-m200", "dav-3510"])
def test_the_scalar_helpers_are_everywhere(target):
    assert run(lambda: (bcnt1(0xF0), sff1(0xF0), sbitset1(0, 3), get_imm(64)), target=target).value == (4, 4, 8, 64)


@pytest.mark.parametrize(("count", "expected"), [(16, []), (18, ["operand"])])
def test_a_block_stride_of_0_is_refused_from_the_second_half_block_on(count, expected):
    def body():
        set_deqscale(0)
        set_vector_mask(0, 2**count - 1)
        vconv_deqs162b8(ubuf(uint8, 256), ubuf(int16, 0), 1, 0, 1, 8, 8, False, False, False)

    assert codes(body, target="dav-m200") == expected
