"""The flags and barriers that the vendor's compiler adds are real instructions, marked as its own."""

import numpy as np
import pytest

import cceinterp as ci
from cceinterp._machine.settings import configured
from cceinterp._machine.watcher import Watcher
from cceinterp.cce import *

A, B = ubuf(float32, 0), ubuf(float32, 1024)


class Added(Watcher):
    def __init__(self):
        self.calls = []

    def issuing(self, instruction, frame):
        if instruction.plan.automatic:
            assert "added by the compiler" in instruction.site().label
            self.calls.append(instruction.site().call)


def run(body, **options):
    with configured(added := Added(), keep_going=True, **options):
        report = ci.kernel(core="vector")(body)[1](np.ones(64, np.float32))
    return added.calls, [found.code for found in report.diagnostics]


def fill_add_and_load(x):
    vector_dup(A, 1.0, 1, 1, 1, 8, 8)
    vector_dup(B, 2.0, 1, 1, 1, 8, 8)
    vadd(A, A, B, 1, 1, 1, 1, 8, 8, 8)
    assert A[0] == 3


@pytest.mark.parametrize("schedule", ["eager", "lazy"])
def test_it_orders_only_the_accesses_that_meet(schedule):
    flag = "(PIPE_V, PIPE_S, 7)"
    expected = ["pipe_barrier(PIPE_V)", f"set_flag{flag}", f"wait_flag{flag}"]
    assert run(fill_add_and_load, auto_sync=True, schedule=schedule) == (expected, [])


def test_raw_intrinsics_get_none_by_default():
    calls, codes = run(fill_add_and_load)
    assert calls == [] and set(codes) == {"race"}


def test_it_leaves_the_pairs_of_a_queue_to_the_kernel():
    def body(x):
        copy_gm_to_ubuf(A, x, 0, 1, 8, 0, 0)
        vadd(A, A, A, 1, 1, 1, 1, 8, 8, 8)

    assert run(body, auto_sync=True) == ([], ["race"])
