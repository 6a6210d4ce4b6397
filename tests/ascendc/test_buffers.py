"""Tensors that are placed by hand: LocalMemAllocator, and the in-place calls of a queue of depth 0."""

import numpy as np
import pytest

from cceinterp.ascendc import *
from cceinterp.cce import *
from tests.ascendc.support import C220, C310, M200, first_finding, in_gm, issued
from tests.harness import codes, run


def test_an_allocator_packs_its_tensors_from_address_0():
    def body():
        l1 = LocalMemAllocator[Hardware.L1]()
        tensors = l1.Alloc[half, 32](), l1.Alloc[TPosition.B1, float32](8), l1.Alloc[TPosition.C1, int8, 3]()
        seen.extend((t.GetPosition().name, t.GetPhyAddr().address, t.GetSize()) for t in tensors)
        seen.append(l1.GetCurAddr())

    seen = []
    run(body, core="cube")
    assert seen == [("A1", 0, 32), ("B1", 64, 8), ("C1", 96, 3), 99]


def test_an_allocated_tensor_bounds_its_accesses():
    assert codes(lambda: Duplicate(LocalMemAllocator().Alloc[half, 16](), 0, 17)) == ["out-of-bounds"]


def in_place(x, z, hand_over=True):
    pipe, que, tensor = TPipe(), TQueBind[TPosition.VECIN, TPosition.VECOUT, 0](), LocalTensor[float32]()
    pipe.InitBuffer(que, 2, 32)
    for start in range(0, 40, 8):
        que.AllocTensor(tensor)
        DataCopy(tensor, in_gm(x)[start], 8)
        if hand_over:
            que.EnQue(tensor)
            que.DeQue(tensor)
        DataCopy(in_gm(z)[start], tensor, 8)
        que.FreeTensor(tensor)


@pytest.mark.parametrize("target", [C220, M200, C310])
def test_a_queue_of_depth_0_orders_its_pipes(target):
    x, z = np.arange(40, dtype=np.float32), np.zeros(40, np.float32)
    assert codes(in_place, x, z, target=target) == []
    np.testing.assert_array_equal(z, x)
    assert "race" in codes(in_place, x, z, False, target=target)


def test_at_depth_0_each_buffer_keeps_its_event_ids():
    calls = issued(in_place, np.zeros(40, np.float32), np.zeros(40, np.float32))
    ids = [call[3] for call in calls if call[:3] == ("set_flag", PIPE_MTE2, PIPE_MTE3)]
    assert ids == [0, 1, 0, 1, 0]


@pytest.mark.parametrize(
    ("depth", "misuse", "words"),
    [
        (0, lambda que, tensor: que.AllocTensor[half](), "depth 0"),
        (1, lambda que, tensor: que.AllocTensor(tensor), "depth 1"),
        (0, lambda que, tensor: que.DeQue(que.AllocTensor(tensor)), "empty"),
        (0, lambda que, tensor: que.HasIdleBuffer(), "has no HasIdleBuffer"),
        (0, lambda que, tensor: que.AllocTensor(tensor), "never freed"),
    ],
)
def test_misuse_of_the_in_place_calls(depth, misuse, words):
    def body():
        TPipe().InitBuffer(que := TQue[TPosition.VECIN, depth](), 1, 32)
        misuse(que, LocalTensor[half]())

    found = first_finding(body)
    assert found.code == "queue" and words in found.message
