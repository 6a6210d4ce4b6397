"""The inputs that `why` names are held against an experiment: change each input, and see whether the result changes."""

import numpy as np
import pytest

import cceinterp as ci
from cceinterp._history.why.events import QueryCache
from cceinterp._history.why.slices import slice_of
from cceinterp._history.why.writers import Provenance
from cceinterp._host.why import recorded
from cceinterp.cce import *

COUNT = 256
IN, OUT, SPARE = (ubuf(half, 2048 * n) for n in range(3))


def wait():
    pipe_barrier(PIPE_ALL)


def strided_add(x):
    vadd(OUT, IN, IN + 128, 2, 1, 1, 0, 8, 0, 1)


def block_sums(x):
    vcgadd(OUT, IN, 2, 1, 1, 8)


def masked_sum(x):
    set_vector_mask(0, 0xF0F0F)
    vcadd(OUT, IN, 2, 1, 1, 8, False)
    set_vector_mask(-1, -1)


def transposed(x):
    vtranspose(OUT.cast(uint16), IN.cast(uint16))


def broadcast(x):
    vbrcb(OUT.cast(uint16), IN.cast(uint16), 1, 8, 2)


def running_sum(x):
    vadd(OUT, IN, OUT, 2, 1, 1, 1, 0, 8, 0)


def there_and_back(x):
    vconv_f162f32(SPARE.cast(float32), IN + 64, 2, 1, 1, 8, 4)
    wait()
    vconv_f322f16(OUT, SPARE.cast(float32) + 8, 1, 1, 1, 4, 8)


def gathered(x):
    for n in range(128):
        SPARE.cast(uint32)[n] = 2 * (n * 37 % COUNT)
    wait()
    vgather(OUT.cast(uint16), SPARE.cast(uint32), 0, 8, 1)


def padded(x):
    set_mov_pad_val(0)
    copy_gm_to_ubuf_align_b16(OUT, x + 3, 0, 4, 10, 2, 9, 6, 0)


def one_by_one(x):
    for n in range(20):
        OUT[n] = IN[3 * n + 1]


def on_vector_core(body):
    @ci.kernel(core="vector")
    def kernel(x, y):
        copy_gm_to_ubuf(IN, x, 0, 1, 16, 0, 0)
        vector_dup(OUT, 0, 2, 1, 1, 8, 8)
        wait()
        body(x)
        wait()
        copy_ubuf_to_gm(y, OUT, 0, 1, 16, 0, 0)

    return kernel


@ci.kernel(core="cube")
def product(x, y):
    """A 5 x 19 matrix times one of 19 x 7."""
    set_nd_para(1)
    copy_gm_to_cbuf_multi_nd2nz_b16(cbuf(half, 0), x, 0, 1, 5, 19, 0, 19, 16, 1, 1)
    copy_gm_to_cbuf_multi_nd2nz_b16(cbuf(half, 4096), x + 100, 0, 1, 19, 7, 0, 7, 32, 1, 1)
    wait()
    load_cbuf_to_ca(ca(half, 0), cbuf(half, 0), 0, 2, 1, 0, 0, False, inc)
    load_cbuf_to_cb(cb(half, 0), cbuf(half, 4096), 0, 2, 1, 0, 0, True, inc)
    wait()
    mad(cc(float32, 0), ca(half, 0), cb(half, 0), 5, 19, 7, 0, False, False, True)
    wait()
    copy_matrix_cc_to_gm(y, cc(float32, 0), 0, 7, 5, 7, 16, 0, F322F16, 0, False, True)


def in_registers(body):
    @ci.kernel(core="vector", target="dav-3510")
    def kernel(x, y):
        copy_gm_to_ubuf_align_v2(IN, x, 0, 1, 512, 0, 0, False, 0, 512, 512)
        wait()
        with __VEC_SCOPE__:
            a, b, every = vector_f16(), vector_f16(), pset_b16(PAT_ALL)
            vlds(a, IN, 0, NORM)
            vlds(b, IN, 128, NORM)
            body(a, b, every)
            vsts(a, OUT, 0, NORM_B16, every)
        wait()
        copy_ubuf_to_gm_align_v2(y, OUT, 0, 1, 256, 0, 256, 256)

    return kernel


def merged_in_part(a, b, every):
    vmul(a, b, b, pset_b16(PAT_VL8), MODE_MERGING)


def interleaved(a, b, every):
    vintlv(b, a, a, b)


def reduced_and_spread(a, b, every):
    vcadd(b, b, pset_b16(PAT_VL16))
    vdup(b, b, every, POS_LOWEST, MODE_ZEROING)
    vsub(a, a, b, every)


def through_memory(a, b, every):
    for _ in range(3):
        vadd(a, a, b, every)
        vsts(a, SPARE, 0, NORM_B16, every)
        mem_bar(VST_VLD)
        vlds(b, SPARE, 7, BRC_B16)
        mem_bar(VLD_VST)


BODIES = [strided_add, block_sums, masked_sum, transposed, broadcast, running_sum, there_and_back, gathered, padded]
KERNELS = {"product": product} | {body.__name__: on_vector_core(body) for body in (*BODIES, one_by_one)}
KERNELS |= {f.__name__: in_registers(f) for f in (merged_in_part, interleaved, reduced_and_spread, through_memory)}


def named_inputs(y, index, x):
    with QueryCache() as cache:
        leaves = slice_of(cache, recorded(y, np.array([index]))).leaves
    addresses = {int(a) for leaf in leaves if leaf.source is Provenance.INPUT for a in leaf.values.addresses}
    return {(address - x.ctypes.data) // 2 for address in addresses if 0 <= address - x.ctypes.data < x.nbytes}


@pytest.mark.parametrize("name", KERNELS)
def test_an_element_depends_on_just_the_inputs_that_can_change_it(name):
    x = (1 + np.random.default_rng(0).permutation(COUNT) / COUNT).astype(np.float16)

    def result(given):
        y = np.zeros(COUNT, np.float16)
        KERNELS[name][1](given, y)
        return y

    with ci.options(record=True):
        y = result(x)
    spread = False
    for index in (0, 1, 5, 18, 34):
        named = named_inputs(y, index, x)
        others = np.full(COUNT, 9, np.float16)
        others[[*named]] = x[[*named]]
        assert result(others)[index] == y[index], "an input that it does not name has changed it"
        for one in sorted(named)[:: 1 + len(named) // 6]:
            assert result(np.where(np.arange(COUNT) == one, np.float16(9), x))[index] != y[index]
        spread |= bool(named)
    assert spread
