"""What the 950's vector core does outside vector functions: sorts, transposes and copies on UB, and dci."""

import numpy as np
import pytest

from cceinterp.cce import *
from tests.harness import codes, noise, run


def ub_after(body, data):
    return run(body, target="dav-3510", memory={"ubuf": data}).memory["ubuf"]


def test_sort_and_merge():
    scores = np.random.default_rng(0).permutation(64).astype(np.float32)

    def body():
        vbs(ubuf(float32, 1024), ubuf(float32, 0), ubuf(uint32, 256), 1 << 56)
        vbitsort(ubuf(float32, 1280), ubuf(float32, 128), ubuf(uint32, 384), 1)
        pipe_barrier(PIPE_ALL)
        vmrgsort4(ubuf(float32, 2048), [ubuf(float32, 1024), ubuf(float32, 1280)], 1, 32, 32, 0, 0, False, 3)

    records = ub_after(body, np.concatenate([scores.view(np.uint32), np.arange(64, dtype=np.uint32)]))[2048:2560]
    assert list(records.view(np.float32)[::2]) == sorted(scores, reverse=True)
    assert list(records.view(np.uint32)[1::2]) == list(np.argsort(-scores))


def test_a_transpose_by_loaded_addresses():
    matrix, blocks = np.arange(256, dtype=np.uint16), np.uint16([*range(32, 48), *range(16)])

    def body():
        for number, register in enumerate((VA0, VA1, VA2, VA3)):
            ldva(register, 512 + number // 2 * 32, number % 2)
        scatter_vnchwconv_b16(VA0, VA2, 1, 0, 0)

    got = ub_after(body, np.concatenate([matrix, blocks]))[1024:1536].view(np.uint16)
    np.testing.assert_array_equal(got.reshape(16, 16), matrix.reshape(16, 16).T)


def test_a_copy_within_ub_needs_no_sid():
    data = noise(0, 256)
    got = ub_after(lambda: copy_ubuf_to_ubuf(ubuf(void, 256), ubuf(void, 0), 2, 1, 3, 0), data)
    assert list(got[256:320]) == [*data[:32], *data[128:160]]


@pytest.mark.parametrize(("bursts", "expected"), [(4095, []), (4096, ["operand"])])
def test_the_most_bursts(bursts, expected):
    def body(gm):
        copy_gm_to_ubuf_align_v2(ubuf(uint8, 0), gm, 0, bursts, 32, 0, 0, False, 0, 0, 32)

    assert codes(body, np.zeros(32, np.uint8), target="dav-3510") == expected


@pytest.mark.parametrize(("written_back", "expected"), [(True, []), (False, ["race"])])
def test_dci_loses_a_store_that_is_still_cached(written_back, expected):
    def body(gm):
        gm[0] = 1
        if written_back:
            dcci(gm, SINGLE_CACHE_LINE)
        dci()

    assert codes(body, np.zeros(16, np.int32), target="dav-3510") == expected
