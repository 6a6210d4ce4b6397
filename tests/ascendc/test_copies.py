"""DataCopy and DataCopyPad on each target, against plain indexing."""

import numpy as np
import pytest

import cceinterp as ci
from cceinterp.ascendc import *
from cceinterp.cce import *
from tests.ascendc.support import C220, C310, M200, at, first_finding, in_gm, issued, small_integers
from tests.harness import codes, noise, run


def through_ub(x, z, copy_in, copy_out, size):
    pipe, que = TPipe(), TQueBind[TPosition.VECIN, TPosition.VECOUT, 1]()
    pipe.InitBuffer(que, 1, size)
    copy_in(tensor := que.AllocTensor[x.dtype](), in_gm(x))
    que.EnQue(tensor)
    copy_out(in_gm(z), tensor := que.DeQue[x.dtype]())
    que.FreeTensor(tensor)


@pytest.mark.parametrize("target", [C220, M200, C310])
@pytest.mark.parametrize("dtype", [np.int8, np.int16, np.int32, np.int64])
def test_strides_are_gaps_in_blocks(target, dtype):
    x, z = noise(0, 3 * 5 * 32), np.zeros(3 * 6 * 32, np.uint8)
    copies = lambda d, s: DataCopy(d, s, (3, 2, 3, 1)), lambda d, s: DataCopy(d, s, DataCopyParams(3, 2, 1, 4))
    run(through_ub, x.view(dtype), z.view(dtype), *copies, 8 * 32, target=target)
    np.testing.assert_array_equal(z.reshape(3, -1), np.pad(x.reshape(3, -1)[:, :64], ((0, 0), (0, 128))))


@pytest.mark.parametrize("target", [C220, C310])
@pytest.mark.parametrize(("dtype", "value"), [(np.int8, -3), (np.float16, 1.5), (np.float32, -2.5), (np.int64, 0)])
def test_padding_and_odd_lengths(target, dtype, value):
    x, z, size = small_integers(0, (3, 7), dtype), np.full((3, 9), 9, dtype), np.dtype(dtype).itemsize

    def copy_in(dst, src):
        DataCopyPad(
            dst, src, DataCopyExtParams(3, 5 * size, 2 * size, 1, 0), DataCopyPadExtParams[dtype](True, 2, 1, value)
        )

    run(through_ub, x, z, copy_in, lambda d, s: DataCopyPad(d, s, (3, 8 * size, 1, size)), 512, target=target)
    expected = np.pad(np.pad(x[:, :5], ((0, 0), (2, 1)), constant_values=value), ((0, 0), (0, 1)), constant_values=9)
    np.testing.assert_array_equal(z, expected)


@pytest.mark.parametrize("target", [C220, C310])
@pytest.mark.parametrize("dtype", [np.int8, np.float16, np.float32])
def test_a_batch_of_matrices_to_nz(target, dtype):
    x = small_integers(0, (2, 20, 70), dtype)
    params = Nd2NzParams(2, 20, 64, 20 * 70, 70, 32, 1, 32 * 64)
    outcome = run(
        lambda x: DataCopy(at(TPosition.A1, dtype, 2 * 32 * 64), in_gm(x), params),
        *[x],
        core="cube",
        target=target,
        memory={"cbuf": np.zeros(2 * 32 * 64, dtype)},
    )
    expected = np.concatenate([ci.layouts.to_nz(matrix[:, :64]) for matrix in x])
    np.testing.assert_array_equal(outcome.memory["cbuf"].view(dtype)[: expected.size], expected)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.int16])
@pytest.mark.parametrize(("rows", "columns", "pitch"), [(48, 80, 96), (35, 37, 41), (1, 1, 1), (20, 32, 33)])
def test_the_coupled_core_makes_nz_in_ub(dtype, rows, columns, pitch):
    x, c0, height = small_integers(0, (3, rows + 16, pitch), dtype), 32 // np.dtype(dtype).itemsize, rows + -rows % 16
    size = height * (columns + -columns % c0)

    def body(x):
        pipe, que = TPipe(), TQue[TPosition.A1, 1, 1]()
        pipe.InitBuffer(que, 1, 2 * size * x.dtype.size)
        params = Nd2NzParams(2, rows, columns, (rows + 16) * pitch, pitch, height, 1, size)
        DataCopy(tensor := que.AllocTensor[x.dtype](), in_gm(x), params)
        que.EnQue(tensor)
        que.FreeTensor(que.DeQue[x.dtype]())

    outcome = run(body, x, core="cube", target=M200, memory={"cbuf": np.zeros(2 * size, dtype)})
    expected = np.concatenate([ci.layouts.to_nz(matrix[:rows, :columns]) for matrix in x[:2]])
    np.testing.assert_array_equal(outcome.memory["cbuf"].view(dtype)[: expected.size], expected)


@pytest.mark.parametrize(("mask", "producer"), [(1, PIPE_MTE3), (0, PIPE_MTE2)])
def test_a_queue_of_the_coupled_core_can_be_told_that_it_is_filled_through_ub(mask, producer):
    def body(x):
        pipe, que = TPipe(), TQue[TPosition.A1, 1, mask]()
        pipe.InitBuffer(que, 1, 512)
        DataCopy(tensor := que.AllocTensor[half](), in_gm(x), Nd2NzParams(1, 16, 16, 0, 16, 16, 1, 0))
        que.EnQue(tensor)
        LoadData(at(TPosition.A2, half, 256), que.DeQue[half](), LoadData2DParams(repeatTimes=1))
        que.FreeTensor(tensor)

    assert ("set_flag", producer, PIPE_MTE1, 0) in issued(body, np.ones(256, np.float16), core="cube", target=M200)


def test_padding_on_the_way_to_l1():
    def body(x):
        DataCopyPad(at(TPosition.A1, half, 32), in_gm(x), (2, 10, 4, 0, 0), (True, 2, 9, 1.5))

    x = small_integers(0, (2, 7), np.float16)
    found = (
        run(body, x, core="cube", target=C310, memory={"cbuf": np.zeros(32, np.float16)})
        .memory["cbuf"]
        .view(np.float16)[:32]
    )
    np.testing.assert_array_equal(found.reshape(2, 16), np.pad(x[:, :5], ((0, 0), (2, 9)), constant_values=1.5))


@pytest.mark.parametrize("target", [C220, C310])
@pytest.mark.parametrize(("stored", "expected"), [(10, []), (12, ["uninitialized"])])
def test_padding_without_a_value_matters_only_if_it_is_stored(target, stored, expected):
    copies = (
        lambda d, s: DataCopyPad(d, s, (1, 10, 0, 0), (False, 0, 11, 0)),
        lambda d, s: DataCopyPad(d, s, (1, stored, 0, 0)),
    )
    assert codes(through_ub, np.ones(5, np.float16), np.zeros(6, np.float16), *copies, 32, target=target) == expected


@pytest.mark.parametrize("set_value", [lambda: SetPadValue[half](3), lambda: SetPadValue(half(3))])
@pytest.mark.parametrize("target", [C220, C310])
def test_the_pad_value_can_be_set_beforehand(target, set_value):
    def copy_in(dst, src):
        set_value()
        DataCopyPad(dst, src, (1, 10, 0, 0, 0), (False, 0, 11, 7))

    x, z = np.arange(5, dtype=np.float16), np.zeros(16, np.float16)
    run(through_ub, x, z, copy_in, lambda d, s: DataCopy(d, s, 16), 32, target=target)
    np.testing.assert_array_equal(z, np.pad(x, (0, 11), constant_values=3))


@pytest.mark.parametrize(
    ("target", "core", "src", "dst", "spaces"),
    [
        (C220, "vector", "VECIN", "VECOUT", "ubuf ubuf"),
        (M200, "cube", "VECOUT", "A1", "ubuf cbuf"),
        *[(target, "cube", "C1", "C2", "cbuf bt") for target in (C220, C310)],
        *[(target, "cube", "C1", "C2PIPE2GM", "cbuf fbuf") for target in (C220, C310)],
    ],
)
def test_a_count_of_elements_on_chip(target, core, src, dst, spaces):
    x, (source, destination) = np.arange(192, dtype=np.float32), spaces.split()
    outcome = run(
        lambda: DataCopy(at(TPosition[dst], float32, 64, 768), at(TPosition[src], float32, 64), 64),
        core=core,
        target=target,
        memory={destination: x, source: x},
    )
    np.testing.assert_array_equal(outcome.memory[destination][768:1024].view(np.float32), x[:64])


def test_what_a_copy_cannot_do():
    def copy(call, position, *params, dtype=half, **how):
        return codes(lambda x: call(at(position, dtype, 256), in_gm(x), *params), np.ones(256, np.float16), **how)

    assert copy(DataCopy, TPosition.VECIN, 20) == ["alignment"]
    assert copy(DataCopy, TPosition.VECIN, 16, dtype=float32) == ["dtype"]
    assert copy(DataCopy, TPosition.A2, 256, core="cube") == ["address-space"]
    assert copy(DataCopy, TPosition.VECIN, (1, 65536, 0, 0), target=C310) == ["operand"]
    assert copy(DataCopy, TPosition.A1, 16) == ["wrong-core"]
    assert copy(DataCopyPad, TPosition.VECIN, (1, 2, 0, 0), (), target=M200) == ["wrong-core"]
    assert copy(DataCopy, TPosition.VECIN, Nd2NzParams()) == ["unsupported"]
    assert copy(DataCopy, TPosition.A1, Nd2NzParams(1, 4, 16, 0, 16, 8, 2, 0), target=M200) == ["operand"]
    assert copy(DataCopy, TPosition.A1, Nd2NzParams(999, 999, 999, 0, 0, 0, 1, 0), target=M200) == ["out-of-bounds"]
    assert copy(DataCopyPad, TPosition.A1, (1, 2, 0, 0), (), core="cube") == ["wrong-core"]


@pytest.mark.parametrize("params", [(0, 1, 0, 0), (1, 0, 0, 0)])
def test_an_empty_copy_is_refused_only_on_the_coupled_core(params):
    def body(x):
        DataCopy(at(TPosition.VECIN, half, 16), in_gm(x), params)

    assert not run(body, np.zeros(16, np.float16)).diagnostics
    assert first_finding(body, np.zeros(16, np.float16), target=M200).code == "operand"
