"""TPipe, TQue and TBuf: the flags that they issue and the misuse that they report."""

import numpy as np
import pytest

import cceinterp as ci
from cceinterp.ascendc import *
from cceinterp.cce import *
from tests.ascendc.support import C220, C310, M200, at, first_finding, in_gm, issued
from tests.harness import codes, run


def queue(position=TPosition.VECIN, buffers=1, depth=1, size=256, pipe=None):
    que = TQue[position, depth]()
    (pipe or TPipe()).InitBuffer(que, buffers, size)
    return que


def doubled(x, z, buffers=2, omit=""):
    pipe = TPipe()
    inputs, outputs = (queue(position, buffers, pipe=pipe) for position in (TPosition.VECIN, TPosition.VECOUT))
    for offset in range(0, 320, 64):
        source = inputs.AllocTensor[float32]()
        DataCopy(source, in_gm(x)[offset], 64)
        if omit != "in":
            inputs.EnQue(source)
            source = inputs.DeQue[float32]()
        result = outputs.AllocTensor[float32]()
        Add(result, source, source, 64)
        inputs.FreeTensor(source)
        if omit != "out":
            outputs.EnQue[float32](result)
            result = outputs.DeQue[float32]()
        DataCopy(in_gm(z)[offset], result, 64)
        outputs.FreeTensor(result)


@pytest.mark.parametrize("target", [C220, M200])
@pytest.mark.parametrize("buffers", [1, 2, 3])
def test_queues_order_a_pipeline(target, buffers):
    x, z = np.arange(320, dtype=np.float32), ci.empty(320, np.float32)
    run(lambda x, z: doubled(x, z, buffers), x, z, target=target)
    np.testing.assert_array_equal(z, 2 * x)


@pytest.mark.parametrize("target", [C220, M200])
@pytest.mark.parametrize(
    ("omit", "intrinsics"), [("in", {"vadd", "copy_gm_to_ubuf"}), ("out", {"vadd", "copy_ubuf_to_gm"})]
)
def test_a_missing_hand_over_is_a_race_at_the_users_lines(target, omit, intrinsics):
    found = first_finding(lambda x, z: doubled(x, z, omit=omit), *np.ones((2, 320), np.float32), target=target)
    assert found.code == "race" and {site.intrinsic for site in found.sites} == intrinsics
    assert {site.file for site in found.sites} == {__file__}


@pytest.mark.parametrize(
    ("target", "core", "position", "space", "producer", "consumer"),
    [
        (C220, "vector", "VECIN", "ubuf", PIPE_MTE2, PIPE_V),
        (C310, "vector", "VECOUT", "ubuf", PIPE_V, PIPE_MTE3),
        (C220, "cube", "A1", "cbuf", PIPE_MTE2, PIPE_MTE1),
        (C310, "cube", "C1", "cbuf", PIPE_MTE2, PIPE_MTE1),
        (C220, "cube", "B2", "cb", PIPE_MTE1, PIPE_M),
        (C220, "cube", "C2", "bt", PIPE_MTE1, PIPE_M),
        (C310, "cube", "CO1", "cc", PIPE_M, PIPE_FIX),
        (M200, "cube", "CO1", "cc", PIPE_M, PIPE_V),
        (M200, "cube", "CO2", "ubuf", PIPE_V, PIPE_MTE3),
        (M200, "cube", "C1", "ubuf", PIPE_MTE2, PIPE_V),
    ],
)
def test_each_position_has_its_memory_and_pipes(target, core, position, space, producer, consumer):
    def body():
        que = queue(TPosition[position])
        que.EnQue(que.AllocTensor[half]())
        que.FreeTensor(tensor := que.DeQue[half]())
        assert tensor.GetPhyAddr().space == space and tensor.GetSize() == 128
        que.FreeAllEvent()
        GetTPipePtr().Destroy()

    flags = [call[:3] for call in issued(body, core=core, target=target) if call[0].endswith("_flag")]
    ready, free = (producer, consumer), (consumer, producer)
    expected = [("set_flag", *ready), ("wait_flag", *ready), ("set_flag", *free), ("wait_flag", *free)]
    assert flags == expected if len(flags) == 4 else flags[3:-3] == expected


def test_buffers_follow_one_another_in_each_memory_and_are_reused_in_turn():
    def body():
        pipe, addresses = TPipe(), []
        queues = [queue(TPosition[name], 2, size=100, pipe=pipe) for name in ("A1", "A2", "B1")]
        for que in (*queues, *queues, queues[0]):
            que.FreeTensor(tensor := que.AllocTensor[int8]())
            addresses.append(int(tensor.GetPhyAddr()))
        return addresses

    assert run(body, core="cube").value == [0, 0, 256, 128, 128, 384, 0]


def test_a_queue_is_first_in_first_out_and_knows_its_state():
    def body():
        que = queue(buffers=2, depth=2)
        first, second = que.AllocTensor[half](), que.AllocTensor[half]()
        assert not que.HasIdleBuffer() and not que.HasTensorInQue() and que.VacantInQue()
        que.EnQue(second)
        que.EnQue(first[16])
        assert que.GetTensorCountInQue() == 2 and not que.VacantInQue()
        assert [que.DeQue[half]().GetPhyAddr() for _ in range(2)] == [second.GetPhyAddr(), first.GetPhyAddr()]
        que.FreeTensor(first)
        que.FreeTensor(second)
        return que.HasIdleBuffer()

    assert run(body).value


def exhausted():
    que = queue()
    que.AllocTensor[half]()
    que.AllocTensor[half]()  # here


def empty():
    queue().DeQue[half]()  # here


def full():
    que = queue(buffers=2)
    que.EnQue(que.AllocTensor[half]())
    que.EnQue(que.AllocTensor[half]())  # here


def used_after_free():
    que = queue()
    view = (tensor := que.AllocTensor[half]())[16].ReinterpretCast[float32]()
    que.FreeTensor(tensor)
    que.AllocTensor[half]()
    Duplicate(view, 0.0, 8)  # here


def freed_twice():
    que = queue()
    que.FreeTensor(tensor := que.AllocTensor[half]())
    que.FreeTensor(tensor)  # here


def freed_while_queued():
    que = queue()
    que.EnQue(tensor := que.AllocTensor[half]())
    que.FreeTensor(tensor)  # here


def from_another_queue():
    tensor = queue().AllocTensor[half]()
    queue(pipe=GetTPipePtr()).EnQue(tensor)  # here


def leaked():
    queue().AllocTensor[half]()  # here


def too_large():
    pipe = TPipe()
    pipe.InitBuffer(TBuf(), 196608 - 64)
    pipe.InitBuffer(TQue[TPosition.VECIN, 1](), 2, 33)  # here


def without_buffers():
    TPipe()
    TQue[TPosition.VECIN, 1]().AllocTensor[half]()  # here


def initialised_twice():
    que = queue()
    GetTPipePtr().InitBuffer(que, 1, 32)  # here


def ninth_event():
    que = queue(buffers=9)
    for _ in range(9):
        que.FreeTensor(que.AllocTensor[half]())  # here


def too_many_buffers():
    TPipe().InitBuffer(TQue[TPosition.VECIN, 1](), 65, 32)  # here


def second_pipe():
    TPipe()
    TPipe()  # here


def used_after_reset():
    pipe, buf = TPipe(), TBuf()
    pipe.InitBuffer(buf, 64)
    tensor = buf.Get[half]()
    pipe.Reset()
    tensor.SetValue(0, 1.0)  # here


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (exhausted, "no free buffer"),
        (empty, "empty"),
        (full, "is full"),
        (used_after_free, "after FreeTensor"),
        (freed_twice, "already given back"),
        (freed_while_queued, "still in"),
        (from_another_queue, "is not from"),
        (leaked, "never freed"),
        (too_large, "do not fit in UB"),
        (without_buffers, "has no buffers"),
        (initialised_twice, "already has buffers"),
        (ninth_event, "all 8 event ids"),
        (too_many_buffers, "at most 64"),
        (second_pipe, "already has a TPipe"),
        (used_after_reset, "after Reset"),
    ],
)
def test_misuse_is_a_queue_finding(body, words):
    found = first_finding(body)
    assert found.code == "queue" and words in found.message
    assert all(site.file == __file__ for site in found.sites)


def test_the_whole_buffer_can_be_taken_again_after_reset_or_destroy():
    def body():
        pipe, que = TPipe(), TQue[TPosition.VECIN, 1]()
        for finish in (pipe.Reset, pipe.Destroy):
            pipe.InitBuffer(que, 2, 196608 // 2)
            que.FreeTensor(que.AllocTensor[half]())
            finish()
        queue(size=196608)

    assert codes(body) == []


@pytest.mark.parametrize(("offset", "expected"), [(64, []), (80, ["out-of-bounds"]), (-16, ["out-of-bounds"])])
@pytest.mark.parametrize("origin", ["queue", "TBuf", "part of a TBuf", "address"])
def test_a_tensor_bounds_its_accesses_inside_the_buffer(origin, offset, expected):
    def body():
        pipe, buf = TPipe(), TBuf[TPosition.VECCALC]()
        pipe.InitBuffer(TBuf(), 1024)
        pipe.InitBuffer(buf, 256 if origin == "TBuf" else 1024)
        que = queue(buffers=2, pipe=pipe)
        tensors = {"queue": que.AllocTensor[half](), "TBuf": buf.Get[half]()}
        tensors["address"] = at(TPosition.VECIN, half, 128, 4096)
        Duplicate((tensors.get(origin) or buf.GetWithOffset[half](128, 256))[offset], 1.0, 64)
        que.FreeTensor(tensors["queue"])

    assert codes(body) == expected


def test_scalar_accesses_and_parts_of_a_tbuf_are_bounded_too():
    def body(count, index):
        TPipe().InitBuffer(buf := TBuf(), 256)
        buf.Get[float32](count).SetValue(index, 1.0)

    assert [codes(body, *args) for args in ((8, 7), (8, 8), (65, 0))] == [[], ["out-of-bounds"], ["out-of-bounds"]]


def test_event_ids_come_from_the_pool_that_the_queues_use():
    def body():
        que, pipe = queue(), GetTPipePtr()
        que.EnQue(que.AllocTensor[half]())
        ids = [pipe.FetchEventID(HardEvent.MTE2_V), pipe.AllocEventID[HardEvent.MTE2_V]()]
        ids += [pipe.FetchEventID[HardEvent.MTE2_V](), pipe.FetchEventID(HardEvent.V_MTE2)]
        pipe.ReleaseEventID[HardEvent.MTE2_V](1)
        que.FreeTensor(que.DeQue[half]())
        return [*ids, pipe.FetchEventID(HardEvent.MTE2_V)]

    assert run(body).value == [1, 1, 2, 0, 0]


def test_each_core_of_a_mix_kernel_runs_only_its_own_calls():
    @ci.kernel(core="mix")
    def kernel(x, z):
        offset = GetBlockIdx() * 320
        assert is_cube() or GetBlockIdx() == 2 * get_block_idx() + GetSubBlockIdx()
        doubled(x + offset, z + offset)

    x, z = np.arange(1280, dtype=np.float32), ci.empty(1280, np.float32)
    assert kernel[2](x, z).diagnostics == []
    np.testing.assert_array_equal(z, 2 * x)
    assert "wrong-core" in codes(doubled, x, z, core="cube")
