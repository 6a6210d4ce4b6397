import decimal
import random

import numpy as np
import pytest

import cceinterp as ci
from cceinterp import cce
from cceinterp.cce import *
from tests.harness import codes, run

_random = random.Random(0)
WORDS = [0, -1, 1, 2**63, 0x0F << 56, *(_random.getrandbits(64) >> n << n % 7 & 2**64 - 1 for n in range(64))]
WORDS += [~word for word in WORDS if 0 <= word < 2**63]
BY_TEXT = {
    "bcnt0": lambda bits: bits.count("0"),
    "bcnt1": lambda bits: bits.count("1"),
    "clz": lambda bits: (bits + "1").index("1"),
    "sff0": lambda bits: bits[::-1].find("0"),
    "sff1": lambda bits: bits[::-1].find("1"),
    "sflbits": lambda bits: bits[1:].find("1" if bits[0] == "0" else "0"),
}


@pytest.mark.parametrize("name", BY_TEXT)
@pytest.mark.parametrize("core", ["cube", "vector"])
def test_bit_counts(name, core):
    got = run(lambda: [getattr(cce, name)(word) for word in WORDS], core=core).value
    assert got == [BY_TEXT[name](f"{word % 2**64:064b}") for word in WORDS]


def test_single_bits_and_immediates():
    def body():
        return (
            sbitset1(0, 63),
            sbitset1(5, 0),
            sbitset0(-1, 4),
            sbitset0(5, 1),
            get_imm(1 << 20),
            get_imm(1 << 16, 2, 3, 4),
        )

    assert run(body).value == (2**63, 5, 2**64 - 17, 5, 1 << 20, 0x0004_0003_0003_0000)


@pytest.mark.parametrize("dtype", [int8, uint8, uint16, int32, uint32, int64, uint64, half, float32])
def test_st_dev_and_ld_dev_move_one_element_at_a_byte_offset(dtype):
    data, bits = np.zeros(4, dtype), f"u{sizeof(dtype)}"

    def body(pointer):
        st_dev(100, pointer + 3, -sizeof(dtype))
        return ld_dev(pointer.cast(bits), 2 * sizeof(dtype))

    assert run(body, data).value == np.array(100, dtype).view(bits)
    assert data.tolist() == [0, 0, 100, 0]


def test_st_dev_needs_no_dcci_where_a_store_does():
    def findings(store):
        @ci.kernel(core="vector")
        def kernel(out):
            store(out + get_block_idx())

        with ci.options(keep_going=True):
            return [found.code for found in kernel[2](np.zeros(2, np.uint32)).diagnostics]

    assert findings(lambda pointer: st_dev(1, pointer, 0)) == []
    assert findings(lambda pointer: pointer.__setitem__(0, 1)) == ["race"]


@pytest.mark.parametrize(
    ("offset", "mode", "expected"), [(0, 2, []), (8, 2, ["deadlock"]), (0, 3, ["operand", "deadlock"])]
)
def test_st_dev_to_the_ffts_base_address_is_a_signal(offset, mode, expected):
    def body(base):
        set_ffts_base_addr(int(base))
        if is_cube():
            st_dev(1 | mode << 4 | 5 << 8, base, offset)
        else:
            wait_flag_dev(5)

    base = np.zeros(2, np.uint64)
    assert codes(body, base, core="mix") == expected
    assert base[0] == 0


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (lambda data: sbitset1(0, 64), ["operand"]),
        (lambda data: ld_dev(data, 32), ["out-of-bounds"]),
        (lambda data: ld_dev(data, 4), ["alignment"]),
        (lambda data: ld_dev(ubuf(uint64, 0), 0), ["address-space"]),
        (lambda data: st_dev(0, data, 1 << 15), ["operand"]),
        (lambda data: dc_preload(data, 4096), []),
        (lambda data: preload(get_pc(), 2), []),
        (lambda data: get_status(), ["unsupported"]),
    ],
)
def test_findings(body, expected):
    assert codes(body, np.zeros(4, np.uint64)) == expected


def test_trap_ends_the_launch_even_under_keep_going():
    def body(out):
        trap(0x2A)
        out[0] = 1

    out = np.zeros(1, np.int32)
    (finding,) = run(body, out, keep_going=True).diagnostics
    assert (finding.code, out[0]) == ("trap", 0)
    assert "0x2a" in finding.message


def test_waiting_on_the_system_counter_ends():
    def body():
        deadline = get_sys_cnt() + 50
        return any(get_sys_cnt() >= deadline for _ in range(1000))

    assert run(body).value


def test_plain_registers_hold_what_was_written():
    def body():
        set_lpcnt(3)
        set_condition_flag(1)
        return get_lpcnt(), get_condition_flag()

    assert run(body).value == (3, 1)


@pytest.mark.parametrize(
    ("mode", "rounding"),
    [
        ("r", decimal.ROUND_HALF_EVEN),
        ("a", decimal.ROUND_HALF_UP),
        ("f", decimal.ROUND_FLOOR),
        ("c", decimal.ROUND_CEILING),
    ],
)
def test_a_float_becomes_an_int32(mode, rounding):
    values = [n / 4 for n in range(-11, 12)] + [0.5 - 2**-25, 2**23 - 0.5, 2.0**31, -(2.0**40)]
    got = []
    run(lambda: got.extend(map(getattr(cce, f"conv_f322s32{mode}"), values)))
    assert got == [min(max(int(decimal.Decimal(v).to_integral(rounding)), -(2**31)), 2**31 - 1) for v in values]


def test_a_float_becomes_a_half_with_an_odd_last_bit_unless_exact():
    step, got = 2**-10, []
    run(lambda: got.extend(map(conv_f322f16o, [3.14159, 1 + step / 8, 1 + 1.9 * step, 1 + 2 * step, -1 - 2.1 * step])))
    assert got == [3.142578125, 1 + step, 1 + step, 1 + 2 * step, -1 - 3 * step]  # the first is the vendor's example
