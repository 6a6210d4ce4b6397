"""LoadData, Mmad and Fixpipe on each target, against NumPy's product."""

import numpy as np
import pytest

import cceinterp as ci
from cceinterp.ascendc import *
from cceinterp.cce import *
from tests.ascendc.support import C220, C310, M200, at, first_finding, in_gm, issued, small_integers
from tests.harness import codes, run

M, K, N = 32, 64, 48


def product(target, a, b, bias=None):
    """Loads the fractals of A and B, in the order that L0 wants them, and leaves A @ B in L0C."""
    total = int32 if a.dtype is int8 else float32
    a1, b1 = at(TPosition.A1, a.dtype, M * K), at(TPosition.B1, b.dtype, K * N, 8192)
    a2, b2, c = at(TPosition.A2, a.dtype, M * K), at(TPosition.B2, b.dtype, K * N), at(TPosition.CO1, total, M * N)
    DataCopy(a1, in_gm(a), M * K)
    DataCopy(b1, in_gm(b), K * N)
    table = ()
    if bias is not None:
        DataCopy(staged := at(TPosition.C1, total, N, 32768), in_gm(bias), N)
        PipeBarrier[PIPE_ALL]()
        DataCopy(*(table := (at(TPosition.C2, total, N, 256),)), staged, N)
    PipeBarrier[PIPE_ALL]()
    LoadData(a2, a1, LoadData2DParams(repeatTimes=M * K * sizeof(a.dtype) // 512, srcStride=1))
    LoadData(b2, b1, (0, K * N * sizeof(b.dtype) // 512, 1, 0, 0, b.dtype is half, 0))
    PipeBarrier[PIPE_ALL]()
    Mmad(c, a2, b2, *table, MmadParams(M, N, K, 0, False, not table))
    PipeBarrier[PIPE_ALL]()
    return c


def operands(target, dtype):
    a, b = small_integers(1, (M, K), dtype), small_integers(2, (K, N), dtype)
    left = (ci.layouts.to_nz if target == C310 else ci.layouts.to_zz)(a)
    right = (ci.layouts.to_zz if dtype is np.float16 else ci.layouts.to_zn)(b)  # LoadData transposes half fractals
    return left, right, a.astype(np.float32) @ b.astype(np.float32)


def scale_bits(scale):
    return np.asarray(scale, np.float32).view(np.uint32).astype(np.uint64)


@pytest.mark.parametrize("target", [C220, C310])
@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_a_product_with_a_bias_and_relu(target, dtype):
    left, right, expected = operands(target, dtype)
    bias, z = small_integers(3, N, np.float32), ci.empty((M, N), np.float16)
    params = FixpipeParamsV220(N, M, M, N, True, quantPre=F322F16)
    run(
        lambda z, *gm: Fixpipe(in_gm(z), product(target, *gm), params), z, left, right, bias, core="cube", target=target
    )
    np.testing.assert_array_equal(z, np.maximum(expected + bias, 0))


@pytest.mark.parametrize("target", [C220, C310])
@pytest.mark.parametrize("per_column", [False, True])
def test_scaled_integers(target, per_column):
    left, right, expected = operands(target, np.int8)
    scales, z = 2.0 ** (np.arange(N) % 3 - 2 if per_column else np.full(N, -1)), ci.empty((M, N), np.float16)

    def body(z, a, b, words):
        DataCopy(table := at(TPosition.C1, uint64, N, 65536), in_gm(words), N)
        params = FixpipeParamsV220(N, M, M, N, False)
        params.quantPre, params.deqScalar = VDEQF16 if per_column else DEQF16, scale_bits(scales[0])
        Fixpipe[half, int32](in_gm(z), product(target, a, b), *[table] * per_column, params)

    run(body, z, left, right, scale_bits(scales), core="cube", target=target)
    np.testing.assert_array_equal(z, expected * scales)


@pytest.mark.parametrize(
    ("target", "config", "params", "arranged"),
    [
        (C220, CFG_NZ, (N, M, M, M * 2, False), lambda c: ci.layouts.to_nz(c, c0=16)),
        (C310, CFG_NZ, (N, M, M, M * 16), lambda c: ci.layouts.to_nz(c, c0=16)),
        (C310, CFG_COLUMN_MAJOR, FixpipeParamsArch3510[CO2Layout.COLUMN_MAJOR](N, M, M, M, params=(1, 0, 0, 1)), None),
    ],
)
def test_output_layouts(target, config, params, arranged):
    left, right, expected = operands(target, np.float16)
    z = ci.empty(M * N, np.float32)

    def body(z, a, b):
        Fixpipe[float32, float32, config](in_gm(z), product(target, a, b), params)

    run(body, z, left, right, core="cube", target=target)
    np.testing.assert_array_equal(z, arranged(expected) if arranged else expected.T.ravel())


@pytest.mark.parametrize(
    ("dtype", "out", "how", "oracle"),
    [
        (np.float16, np.float32, {"isRelu": True}, lambda c: np.maximum(c, 0)),
        (np.float16, np.float16, {}, lambda c: c),
        (np.int8, np.int32, {}, lambda c: c),
        (np.int8, np.float16, {"deqScale": DeqScale.DEQ16, "deqValue": scale_bits(0.25)}, lambda c: c / 4),
    ],
)
def test_the_coupled_core_takes_results_through_ub(dtype, out, how, oracle):
    left, right, expected = operands(M200, dtype)

    def body(a, b):
        enhanced = DataCopyEnhancedParams(blockMode=BlockMode.BLOCK_MODE_MATRIX, **how)
        DataCopy(at(TPosition.CO2, out, M * N), product(M200, a, b), (1, M * N // 256, 0, 0), enhanced)

    got = run(body, left, right, target=M200, memory={"ubuf": np.zeros(1)}).memory["ubuf"].view(out)
    np.testing.assert_array_equal(ci.layouts.from_nz(got, (M, N), c0=16), oracle(expected))


def test_a_c2_queue_of_the_coupled_core_is_l0c():
    def body():
        TPipe().InitBuffer(que := TQue[TPosition.C2, 1](), 1, 1024)
        enhanced = DataCopyEnhancedParams(blockMode=BlockMode.BLOCK_MODE_MATRIX)
        DataCopy(tensor := que.AllocTensor[float32](), at(TPosition.C1, float32, 256), (1, 1, 0, 0), enhanced)
        que.EnQue(tensor)
        DataCopy(at(TPosition.CO2, float32, 256, 1024), que.DeQue[float32](), (1, 1, 0, 0), enhanced)
        que.FreeTensor(tensor)

    x = np.arange(256, dtype=np.float32)
    np.testing.assert_array_equal(run(body, target=M200, memory={"ubuf": x}).memory["ubuf"].view(x.dtype)[256:512], x)


def test_a_load_from_gm():
    x = small_integers(0, (4, 256), np.float16)
    body = lambda x: LoadData(at(TPosition.A2, half, 512), in_gm(x), LoadData2DParams(1, 2, 2, 0, 0, False, 0))  # noqa: E731
    got = run(body, x, core="cube", memory={"ca": np.zeros(1)}).memory["ca"].view(np.float16)
    np.testing.assert_array_equal(got[:512], x[1::2].ravel())


def test_what_the_cube_calls_cannot_do():
    def mmad(*bias, positions=("CO1", "A2", "B2"), **how):
        def body():
            tensors = [
                at(TPosition[name], dtype, 512) for name, dtype in zip(positions, (float32, half, half), strict=True)
            ]
            Mmad(*tensors, *(at(TPosition.C2, *spec) for spec in bias), (16, 32, 16, 0, False, not bias))

        return codes(body, core="cube", **how)

    assert mmad((float32, 32)) == []
    assert mmad((float32, 16)) == ["out-of-bounds"] and mmad((half, 64)) == ["dtype"]
    assert mmad(positions=("CO1", "B2", "A2")) == ["address-space"]
    assert mmad((float32, 32), target=M200) == codes(lambda: Fixpipe(0, 0, ()), target=M200) == ["wrong-core"]


@pytest.mark.parametrize(("target", "position"), [(C220, "A2"), (C220, "B2"), (C310, "B2")])
@pytest.mark.parametrize(("dtype", "side"), [(np.int8, 32), (np.float16, 16)])
def test_a_load_that_transposes_squares(target, position, dtype, side):
    squares = small_integers(0, (4, side, side), dtype)
    params = LoadData2dTransposeParams(1, 2, 2, side // 16 - 1, 0)

    def body():
        LoadDataWithTranspose(at(TPosition[position], dtype, 2 * side**2), at(TPosition.A1, dtype, 4 * side**2), params)

    space = f"c{position[0].lower()}"
    found = run(body, core="cube", target=target, memory={"cbuf": squares, space: squares * 0}).memory[space]
    np.testing.assert_array_equal(found.view(dtype)[: 2 * side**2], squares[1::2].transpose(0, 2, 1).ravel())


def test_from_gm_only_a_load_into_l1_goes_backwards():
    def body(x):
        for position in (TPosition.A2, TPosition.A1):
            LoadData(at(position, half, 512), in_gm(x), LoadData2DParams(1, 2, 1, 0, 0, False, 1))

    with ci.options(checks=False):
        assert [call[-1] for call in issued(body, np.zeros(768, np.float16), core="cube")] == [inc, dec]


def test_the_constructor_of_eight_arguments_sets_is_bias():
    assert MmadParams(16, 32, 48, True, 0, False, False, False).isBias


@pytest.mark.parametrize("by_atom", [False, True])
def test_a_scale_from_float_to_half_reaches_the_fixpipe(by_atom):
    def body(z):
        c = at(TPosition.CO1, float32, 256)
        if by_atom:
            tile = MakeTensor(c.GetPhyAddr(), MakeFrameLayout[NZLayoutPtn](16, 16))
            Copy(MakeCopy(CopyL0C2GM()), MakeTensor(z, MakeFrameLayout[NDExtLayoutPtn](16, 16)), tile, 0x3F000000)
        else:
            Fixpipe(in_gm(z), c, FixpipeParamsArch3510(16, 16, 16, 16, quantPre=QF322F16_PRE, deqScalar=0x3F000000))

    with ci.options(checks=False):
        calls = issued(body, np.zeros(256, np.float16), core="cube", target=C310)
    assert ("set_quant_pre", 0x3F000000) in calls and QF322F16_PRE in calls[-1]


def test_a_row_major_fixpipe_to_l1_is_refused():
    def body():
        params = FixpipeParamsV220(16, 16, 16, 16, False, quantPre=F322F16)
        l1, c = at(TPosition.C1, half, 256), at(TPosition.CO1, float32, 256)
        Fixpipe[half, float32, CFG_ROW_MAJOR](l1, c, params)  # here

    assert "only in NZ" in first_finding(body, core="cube").message
