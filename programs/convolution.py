"""A 3 x 3 convolution as a matrix product: img2col unrolls the feature map on its way from L1 into L0A.

Each block convolves one image. A row of the unrolled matrix is an output pixel, and its columns run over
(group of 16 channels, filter row, filter column, channel), so the host lays the weights out in that order.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

import cceinterp as ci
from cceinterp.cce import *

FILTER, BORDER = 3, 1
GROUP = 16  # the channels in one 32-byte block
TILE_K = FILTER * FILTER * GROUP  # the columns of one group
TILE_M = 96  # output pixels at a time
HALF_L0 = 32 * 1024  # L0A and L0B each hold two tiles, so that one loads while the other is multiplied
MOST_FILTERS = 112  # as many as fit half of L0B


@ci.kernel(core="cube")
def conv2d(images: ci.Pointer, weights: ci.Pointer, out: ci.Pointer, size: int, channels: int, filters: int) -> None:
    pixels, groups = size * size, channels // GROUP
    image_l1 = cbuf(half, 0)
    weights_l1 = image_l1 + pixels * channels
    sums = cc(float32, 0)

    # As a matrix of pixels by channels, NHWC is ND, and its NZ is the C1HWC0 that img2col reads.
    image = images + get_block_idx() * pixels * channels
    copy_gm_to_cbuf_multi_nd2nz_b16(image_l1, image, 0, 1, pixels, channels, 0, channels, pixels, 1, 1)
    copy_gm_to_cbuf(weights_l1, weights, 0, groups, TILE_K * filters // GROUP, 0, 0, PAD_NONE)
    set_flag(PIPE_MTE2, PIPE_MTE1, EVENT_ID0)
    wait_flag(PIPE_MTE2, PIPE_MTE1, EVENT_ID0)

    borders = ci.encode("set_fmatrix", pad_left=BORDER, pad_right=BORDER, pad_top=BORDER, pad_bottom=BORDER)
    set_fmatrix(ci.encode("set_fmatrix", width=size, height=size) | borders)
    set_padding(0)
    set_nd_para(ci.encode("set_nd_para", nd_num=1))

    # At the start, both halves of L0A and L0B are free, and so is L0C.
    set_flag(PIPE_M, PIPE_MTE1, EVENT_ID0)
    set_flag(PIPE_M, PIPE_MTE1, EVENT_ID1)
    set_flag(PIPE_FIX, PIPE_M, EVENT_ID0)
    ping = 0
    for first in range(0, pixels, TILE_M):
        rows = min(TILE_M, pixels - first)
        padded_rows = -(-rows // 16) * 16  # whole fractals, which also keeps mad from reading one row as a vector
        wait_flag(PIPE_FIX, PIPE_M, EVENT_ID0)
        for group in range(groups):
            a, b = ca(half, ping * HALF_L0), cb(half, ping * HALF_L0)
            wait_flag(PIPE_M, PIPE_MTE1, EVENT_ID0 + ping)
            window = TILE_K, rows, group * TILE_K, first
            img2colv2_cbuf_to_ca(a, image_l1, *window, 1, 1, FILTER, FILTER, 1, 1, False, False, False, False, channels)
            load_cbuf_to_cb(b, weights_l1 + group * TILE_K * filters, 0, TILE_K * filters // 256, 1, 0, 0, False, inc)
            set_flag(PIPE_MTE1, PIPE_M, EVENT_ID0 + ping)
            wait_flag(PIPE_MTE1, PIPE_M, EVENT_ID0 + ping)

            mad(sums, a, b, padded_rows, TILE_K, filters, 0, False, False, group == 0)
            pipe_barrier(PIPE_M)  # small mads into the same sums do not wait for each other
            set_flag(PIPE_M, PIPE_MTE1, EVENT_ID0 + ping)
            ping ^= 1

        set_flag(PIPE_M, PIPE_FIX, EVENT_ID0)
        wait_flag(PIPE_M, PIPE_FIX, EVENT_ID0)
        tile = out + (get_block_idx() * pixels + first) * filters
        copy_matrix_cc_to_gm(tile, sums, 0, filters, rows, filters, padded_rows, 0, NoQuant, 0, False, True)
        set_flag(PIPE_FIX, PIPE_M, EVENT_ID0)

    wait_flag(PIPE_M, PIPE_MTE1, EVENT_ID0)
    wait_flag(PIPE_M, PIPE_MTE1, EVENT_ID1)
    wait_flag(PIPE_FIX, PIPE_M, EVENT_ID0)


def reference(images: NDArray[Any], weights: NDArray[Any]) -> NDArray[Any]:
    """The same convolution in NumPy, as a sum over the filter's taps."""
    size = images.shape[1]
    padded = np.pad(images.astype(np.float32), ((0, 0), (BORDER, BORDER), (BORDER, BORDER), (0, 0)))
    taps = [
        padded[:, y : y + size, x : x + size] @ weights[y, x].astype(np.float32) for y, x in np.ndindex(FILTER, FILTER)
    ]
    return np.asarray(sum(taps))


def convolve(batch: int = 2, size: int = 15, channels: int = 32, filters: int = 48) -> ci.Report:
    """Convolves random square images and checks the result. One image and the weights must fit L1 together."""
    if channels % GROUP or filters % 16 or filters > MOST_FILTERS:
        raise ValueError(f"channels and filters must be multiples of 16, with at most {MOST_FILTERS} filters")
    rng = np.random.default_rng(0)
    images = rng.uniform(-1, 1, (batch, size, size, channels)).astype(np.float16)
    weights = rng.uniform(-1, 1, (FILTER, FILTER, channels, filters)).astype(np.float16)
    unrolled = weights.reshape(FILTER * FILTER, -1, GROUP, filters).swapaxes(0, 1).reshape(-1, filters)
    out = ci.empty((batch, size, size, filters), float32)

    report = conv2d[batch](images, ci.layouts.to_zn(unrolled), out, size, channels, filters)
    np.testing.assert_allclose(out, reference(images, weights), rtol=1e-4, atol=1e-3)
    return report


if __name__ == "__main__":
    print(f"the convolution matches NumPy, in {convolve().instructions} instructions")
