import math
import operator

import numpy as np
import pytest

import cceinterp as ci
from cceinterp import cce
from cceinterp.cce import *
from tests.harness import run
from tests.semantics.copies.scene import Scene, findings

TYPES = {"f32": float32, "f16": half, "bf16": bfloat16, "s32": int32, "s16": int16, "s8": int8}
OPERATIONS = {"add": operator.add, "max": max, "min": min}
UB = ubuf(void, 0)
# Three bursts of 32 bytes, with 32 between them in GM.
STORES = {
    "plain": ("dav-c220", "ubuf", lambda gm: copy_ubuf_to_gm(gm, UB, 0, 3, 1, 0, 1)),
    "unaligned": ("dav-c220", "ubuf", lambda gm: copy_ubuf_to_gm_align_b8(gm, UB, 0, 3, 32, 0, 0, 0, 32)),
    "from L1": ("dav-c220", "cbuf", lambda gm: copy_cbuf_to_gm(gm, cbuf(void, 0), 0, 3, 1, 0, 1)),
    "looped": ("dav-3510", "ubuf", lambda gm: copy_ubuf_to_gm_align_v2(gm, UB, 0, 3, 32, 0, 64, 32)),
}


def expect(scene, space, dtype, combine):
    floating = dtype in (half, bfloat16, float32)
    for name in (space, "gm") if floating else ():
        scene.load(name, 0, np.array([scene.uniform(-99, 99) for _ in range(96)]).astype(dtype).tobytes())
    for byte in range(0, 96, dtype.size):
        address = byte + byte // 32 * 32
        pair = np.frombuffer(scene.get("gm", address, dtype.size) + scene.get(space, byte, dtype.size), dtype)
        result = combine(*map(float if floating else int, pair))
        scene.put("gm", address, np.array(result).astype(dtype).tobytes())


@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.parametrize("name", TYPES)
@pytest.mark.parametrize("store", STORES)
def test_stores_combine_with_gm(store, name, operation):
    target, space, copy = STORES[store]
    scene = Scene(len(store), space, target=target)
    expect(scene, space, TYPES[name], OPERATIONS[operation])
    scene.put("gm", 1024, b"".join(scene.get(space, 32 * i, 32) + scene.get("gm", 1056 + 64 * i, 32) for i in range(3)))
    setters = getattr(cce, f"set_atomic_{name}"), getattr(cce, f"set_atomic_{operation}")

    def call(first, second):
        return lambda gm: (first(), second(), copy(gm), set_atomic_none(), copy(gm + 1024))

    scene.check(call(*setters), call(*reversed(setters)))


@pytest.mark.parametrize("name", ["f32", "f16", "s16"])
def test_on_the_coupled_core_the_type_alone_adds(name):
    scene = Scene(0, "ubuf", target="dav-m200")
    expect(scene, "ubuf", TYPES[name], operator.add)
    scene.check(lambda gm: (getattr(cce, f"set_atomic_{name}")(), STORES["plain"][2](gm)))


def test_on_the_950_the_state_is_in_ctrl():
    scene = Scene(0, "ubuf", target="dav-3510")
    expect(scene, "ubuf", int16, min)
    scene.check(lambda gm: (set_ctrl(2 << 9 | 3 << 6), STORES["looped"][2](gm)))

    def body():
        set_ctrl(1 << 60 | 8)
        set_atomic_s32()
        set_atomic_max()
        return get_ctrl()

    assert run(body, target="dav-3510").value == 1 << 60 | 1 << 9 | 4 << 6 | 8


@pytest.mark.parametrize(
    ("operation", "pair", "kept", "saturated"),
    [
        ("add", (65504, 65504), math.inf, 65504),
        ("add", (math.inf, -math.inf), math.nan, 0),
        ("add", (-0.0, -0.0), -0.0, -0.0),
        ("max", (-65504, math.nan), math.nan, 0),
        ("max", (0.0, -0.0), 0.0, 0.0),
        ("min", (-65504, -math.inf), -math.inf, -65504),
    ],
)
@pytest.mark.parametrize("saturating", [False, True])
def test_the_vendors_table_of_edge_values(operation, pair, kept, saturated, saturating):
    def body(out):
        set_ctrl(0 if saturating else 1 << 48)
        set_atomic_f16()
        getattr(cce, f"set_atomic_{operation}")()
        copy_ubuf_to_gm_align_b16(out, UB, 0, 1, 4, 0, 0, 0, 0)

    out = np.array(pair, np.float16)
    run(body, out, memory={"ubuf": out[::-1]})
    assert [str(value) for value in out] == [str(np.float16(saturated if saturating else kept))] * 2


def test_blocks_add_into_one_array_without_a_race():
    @ci.kernel(core="vector")
    def total(rows, out):
        copy_gm_to_ubuf(UB, rows + 8 * get_block_idx(), 0, 1, 1, 0, 0)
        pipe_barrier(PIPE_ALL)
        set_atomic_s32()
        set_atomic_add()
        copy_ubuf_to_gm(out, UB, 0, 1, 1, 0, 0)
        set_atomic_none()

    rows, out = np.arange(40, dtype=np.int32).reshape(5, 8), np.zeros(8, np.int32)
    assert total[5](rows, out).diagnostics == []
    np.testing.assert_array_equal(out, rows.sum(axis=0))
    with ci.options(strict=True), pytest.raises(ci.KernelError, match="uninitialized"):
        total[5](rows, ci.empty(8, int32))


def test_the_scalar_stores_config_reads_back_and_leaves_copies_plain():
    out = np.ones(8, np.int32)

    def body(out):
        set_st_atomic_cfg(ATOMIC_S32, ATOMIC_SUM)
        copy_ubuf_to_gm(out, UB, 0, 1, 1, 0, 0)
        return get_st_atomic_cfg(), set_st_atomic_cfg(36), get_st_atomic_cfg()

    assert run(body, out, memory={"ubuf": np.full(8, 5, np.int32)}).value == (4, None, 36)
    assert (out == 5).all()


def store(gm, length=32):
    copy_ubuf_to_gm_align_b8(gm, UB, 0, 1, length, 0, 0, 0, 0)


@pytest.mark.parametrize(
    ("target", "body", "expected"),
    [
        ("dav-c220", lambda gm: (set_atomic_add(), store(gm)), ["unset-register"]),
        ("dav-c220", lambda gm: (set_atomic_f32(), set_atomic_add(), store(gm, 6)), ["alignment"]),
        ("dav-c220", lambda gm: (set_atomic_f16(), set_atomic_add(), store(gm.cast(float32))), ["dtype"]),
        ("dav-c220", lambda gm: (set_atomic_f32(), set_atomic_add(), store(gm), store(gm)), []),
        ("dav-c220", lambda gm: (store(gm), set_atomic_f32(), set_atomic_add(), store(gm)), ["race"]),
        ("dav-3510", lambda gm: (set_ctrl(7 << 6), STORES["looped"][2](gm)), ["operand"]),
        ("dav-m200", lambda gm: set_atomic_max(), ["wrong-core"]),
    ],
)
def test_rules(target, body, expected):
    assert findings(body, "vector", target) == expected


@pytest.mark.parametrize("target", ["dav-c220", "dav-3510"])
@pytest.mark.parametrize("suffix", TYPES)
def test_scalar_sums_of_many_cores_do_not_race(suffix, target):
    @ci.kernel(core="vector", target=target)
    def kernel(counters):
        set_st_atomic_cfg(getattr(cce, f"ATOMIC_{suffix.upper()}"), ATOMIC_SUM)
        st_atomic(get_block_idx() + 1, counters + 1)

    counters = np.array([5, -3, 7]).astype(TYPES[suffix])
    with ci.options(strict=True):
        kernel[4](counters)
    assert counters.tolist() == [5, 7, 7]


def test_a_counter_of_scalar_sums_publishes_what_came_before():
    @ci.kernel(core="vector")
    def kernel(counter, parts, total):
        if block := get_block_idx():
            st_dev(10 * block, parts + block, 0)
            set_st_atomic_cfg(ATOMIC_S32, ATOMIC_SUM)
            st_atomic(1, counter)
        else:
            while ld_dev(counter.cast(uint32), 0) < 2:
                pass
            total[0] = ld_dev(parts + 1, 0) + ld_dev(parts + 2, 0)

    total = np.zeros(1, np.uint32)
    with ci.options(strict=True):
        kernel[3](np.zeros(1, np.int32), np.zeros(3, np.uint32), total)
    assert total[0] == 30


@pytest.mark.parametrize(("mode", "expected"), [(ATOMIC_NONE, "unset-register"), (ATOMIC_F32, "dtype")])
def test_a_scalar_sum_needs_the_mode_of_its_type(mode, expected):
    assert findings(lambda gm: (set_st_atomic_cfg(mode, ATOMIC_SUM), st_atomic(1, gm.cast(int32)))) == [expected]
