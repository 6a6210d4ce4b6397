"""Reductions, selection, moves and the calls between cores, against NumPy."""

import numpy as np
import pytest

import cceinterp as ci
from cceinterp.ascendc import *
from cceinterp.cce import *
from cceinterp.testing import raises_finding
from tests.ascendc.support import at, in_gm, small_integers

X = np.random.default_rng(0).permutation(4096).astype(np.float32) - 2000


def computed(body, count, x=X, dtype=None):
    """The first `count` elements that body(z, x, spare) leaves in z. No barrier orders its calls."""
    result = []

    @ci.kernel(core="vector")
    def kernel(gm_x):
        TPipe()
        source, z = at(TPosition.VECIN, gm_x.dtype, x.size), at(TPosition.VECOUT, dtype or gm_x.dtype, 4096, 32768)
        DataCopy(source, in_gm(gm_x), x.size)
        PipeBarrier[PIPE_ALL]()
        body(z, source, at(TPosition.VECCALC, gm_x.dtype, 4096, 65536))
        PipeBarrier[PIPE_ALL]()
        result.append(ci.peek(z.GetPhyAddr(), count))

    with ci.options(strict=True):
        kernel[1](x)
    return result[0]


@pytest.mark.parametrize(
    ("extent", "chosen"),
    [((1000,), np.arange(1000)), ((5, 300, 1), (8 * np.arange(300)[:, None] + np.arange(5)).ravel())],
)
def test_a_whole_tensor(extent, chosen):
    assert computed(lambda z, x, t: ReduceSum(z, x, t, *extent), 1) == X[chosen].sum()
    for call, pick in ((ReduceMax, np.argmax), (ReduceMin, np.argmin)):
        value, index = computed(lambda z, x, t, call=call: call(z, x, t, *extent, True), 2)
        assert (value, index.view(np.uint32)) == (X[chosen[pick(X[chosen])]], chosen[pick(X[chosen])])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (lambda z, x, _: BlockReduceMax(z, x, 2, 64, 1, 1, 8), X[:128].reshape(-1, 8).max(1)),
        (lambda z, x, _: ReduceDataBlock[ReduceType.SUM](z, x, 64, 2, 1, 1, 8), X[:128].reshape(-1, 8).sum(1)),
        (lambda z, x, _: PairReduceSum(z, x, 1, 64, 1, 1, 8), X[:64:2] + X[1:64:2]),
        (lambda z, x, _: WholeReduceSum(z, x, 50, 3, 1, 1, 8), X[:192].reshape(3, 64)[:, :50].sum(1)),
        (
            lambda z, x, _: WholeReduceMin(z, x, 64, 3, 1, 1, 8, ReduceOrder.ORDER_ONLY_VALUE),
            X[:192].reshape(3, 64).min(1),
        ),
        (lambda z, x, _: Brcb(z, x, 2, (1, 8)), X[:16].repeat(8)),
        (lambda z, x, _: GatherMask(z, x, 2, False, 0, (1, 2, 8, 0)), X[1:128:2]),
    ],
)
def test_groups_and_moves(body, expected):
    np.testing.assert_array_equal(computed(body, expected.size), expected)


def test_compare_and_select():
    def body(z, x, spare):
        bits = spare.ReinterpretCast[uint8]()
        Compare(bits, x, x[2048], CMPMODE.GT, 512)
        Select(z, bits, x, x[2048], SELMODE.VSEL_TENSOR_TENSOR_MODE, 500)
        Compares(bits, z, 100.0, CMPMODE.LE, 448)
        Select(z, bits, z, 100.0, SELMODE.VSEL_TENSOR_SCALAR_MODE, 448)

    np.testing.assert_array_equal(computed(body, 448), np.minimum(np.maximum(X[:448], X[2048:2496]), 100))
    with raises_finding("operand", match="the last 36 would be left out"):
        computed(lambda z, x, _: Compare(z, x, x, CMPMODE.EQ, 100), 1)


def test_gather():
    order = np.random.default_rng(1).permutation(100).astype(np.uint32)
    x = np.concatenate([X[:128], np.resize(4 * order, 128).view(np.float32)])
    result = computed(lambda z, x, _: Gather(z, x, x[128].ReinterpretCast[uint32](), 16, 100), 100, x)
    np.testing.assert_array_equal(result, X[order + 4])


def test_transposes():
    x = np.arange(256, dtype=np.int16)

    def by_lists(z, x, _):
        TransDataTo5HD([z[16 * n] for n in range(16)], [x[16 * n] for n in range(16)], TransDataTo5HDParams())

    for body in (by_lists, lambda z, x, _: Transpose(z, x)):
        np.testing.assert_array_equal(computed(body, 256, x), x.reshape(16, 16).T.ravel())


def test_a_mask_set_by_hand():
    def body(z, x, _):
        Duplicate(z, 0.0, 128)
        SetMaskCount()
        SetVectorMask[float32, MaskMode.COUNTER](70)
        Abs[float32, False](z, x, 0, 1, ())
        SetMaskNorm()
        ResetMask()

    np.testing.assert_array_equal(computed(body, 128), np.abs(X[:128]) * (np.arange(128) < 70))


def test_and_of_words_counts_halves_and_a_cast_to_half_scales():
    x = np.arange(64, dtype=np.int32) * 0x10001
    np.testing.assert_array_equal(computed(lambda z, x, _: And(z, x, x, 128), 64, x), x)
    scaled = computed(lambda z, x, _: (SetDeqScale(0.5), Cast(z, x, RoundMode.CAST_NONE, 64)), 64, x >> 16, half)
    np.testing.assert_array_equal(scaled, np.arange(64) / 2)


@pytest.mark.parametrize("core", ["vector", "mix"])
def test_atomic_sums_are_whole_after_sync_all(core):
    @ci.kernel(core=core)
    def total(x, running, copies):
        tile = at(TPosition.VECIN, float32, 8)
        DataCopy(tile, in_gm(x)[8 * GetBlockIdx()], 8)
        PipeBarrier[PIPE_ALL]()
        SetAtomicAdd[float32]()
        DataCopy(in_gm(running), tile, 8)
        SetAtomicNone()
        SyncAll[core == "vector"]()
        DataCopy(tile, in_gm(running), 8)
        PipeBarrier[PIPE_ALL]()
        DataCopy(in_gm(copies)[8 * GetBlockIdx()], tile, 8)

    x, copies = small_integers(0, (4, 8), np.float32), ci.empty((4, 8), np.float32)
    assert not total[4 if core == "vector" else 2](x, np.zeros(8, np.float32), copies).diagnostics
    np.testing.assert_array_equal(copies, np.tile(x.sum(0), (4, 1)))


def test_a_flag_between_cores_orders_them():
    @ci.kernel(core="mix")
    def hand_over(x, waits):
        if is_cube():
            DataCopy(at(TPosition.A1, half, 16), in_gm(x), 16)
            CrossCoreSetFlag[2, PIPE_MTE2](5)
        elif waits:
            CrossCoreWaitFlag(5)
        if is_vector() and GetSubBlockIdx():
            Duplicate(tile := at(TPosition.VECOUT, half, 16), 1.0, 16)
            PipeBarrier[PIPE_ALL]()
            DataCopy(in_gm(x), tile, 16)

    assert not hand_over[1](np.zeros(16, np.float16), True).diagnostics
    with raises_finding("race"):
        hand_over[1](np.zeros(16, np.float16), False)
