"""Views of one host array are one memory, and an export has to be the memory itself."""

import numpy as np
import pytest

import cceinterp as ci
from cceinterp.cce import *
from cceinterp.testing import raises_finding


@ci.kernel(core="vector")
def mark(first, second):
    word = second if get_block_idx() else first
    word[0] = 1
    dcci(word, SINGLE_CACHE_LINE)


def test_views_keep_their_distances_in_whatever_order_they_are_seen():
    pool = np.zeros((4, 100), np.float32)
    addresses = [ci.address(view) for view in (pool[3], pool[1, 5:], pool.view(np.uint8), pool)]
    assert [address - addresses[-1] for address in addresses] == [1200, 420, 0, 0]
    assert addresses[-1] % 512 == 0


def test_so_do_those_of_a_tensor():
    pool = pytest.importorskip("torch").zeros(4, 100)
    assert (ci.address(pool[2]) - ci.address(pool), ci.address(pool.numpy()[1]) - ci.address(pool)) == (800, 400)


def test_views_share_a_cache_line_only_where_their_array_does():
    pool = np.zeros(64, np.int32)
    with raises_finding("race", match="cache line"):
        mark[2](pool[:15], pool[15:])
    assert not mark[2](pool[15:16], pool[16:]).diagnostics


def test_a_dcci_through_one_view_flushes_a_store_through_another():
    @ci.kernel(core="vector")
    def publish(whole, part):
        part[0] = 1
        dcci(whole, SINGLE_CACHE_LINE)
        pipe_barrier(PIPE_ALL)
        copy_gm_to_ubuf(ubuf(int32, 0), whole, 0, 1, 1, 0, 0)

    pool = np.zeros(16, np.int32)
    assert not publish[1](pool, pool[4:]).diagnostics


def test_each_view_bounds_its_own_pointer_and_an_address_belongs_to_the_one_that_it_starts():
    @ci.kernel(core="vector")
    def read(whole, part, address, index):
        assert (whole[20], gm(int32, address)[7], part[index]) == (20, 15, 7)

    pool = np.arange(32, dtype=np.int32)
    ci.address(pool[:8])
    read[1](pool, pool[:8], ci.address(pool[8:16]), 7)
    with raises_finding("out-of-bounds"):
        read[1](pool, pool[:8], ci.address(pool[8:16]), 8)


class Exporter:
    def __init__(self, array, **forced):
        self.array, self.forced = array, forced

    def __dlpack__(self, **named):
        return self.array.__dlpack__(**named | self.forced)


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="NumPy cannot export a copy")
def test_a_copied_export_is_refused():
    with raises_finding("operand", match="writes would be lost"):
        mark[1](Exporter(np.zeros(8, np.int32), copy=True), None)


def test_a_complex_tensor_arrives_as_a_complex_array_does():
    @ci.kernel(core="vector")
    def imaginary(x):
        x.cast(float32)[1] = 2
        dcci(x, SINGLE_CACHE_LINE)

    imaginary[1](Exporter(numbers := np.zeros(4, np.complex64)))
    assert numbers[0] == 2j
