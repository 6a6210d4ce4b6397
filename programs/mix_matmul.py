"""C = relu(A @ B) in half: the cube multiplies, and its two vector cores apply the epilogue to half a tile each.

The cores meet only in GM. Each block has a ring of DEPTH tiles there, and two cross-core counters: READY counts the
tiles that the cube has written, and FREE the credits, which are the places in the ring that it may write next.
"""

import numpy as np

import cceinterp as ci
from cceinterp.cce import *

TILE, TILE_K = 128, 64  # m and n are multiples of TILE, and k of TILE_K
DEPTH = 2
READY, FREE = 0, 1
SLOTS = EVENT_ID0, EVENT_ID1
SLICE_BYTES = TILE * TILE_K * 2
FRACTAL = 256  # halves
ROWS = TILE // 2  # of a tile, for each vector core


def signal(pipe: int, counter: int) -> None:
    """Mode 2: from the cube to both vector cores, or from both of them to the cube."""
    ffts_cross_core_sync(pipe, 1 | 2 << 4 | counter << 8)


def my_tiles(m: int, n: int) -> list[tuple[int, int]]:
    corners = [(row, column) for row in range(0, m, TILE) for column in range(0, n, TILE)]
    return corners[get_block_idx() :: get_block_num()]


def multiply_tile(a: ci.Pointer, b: ci.Pointer, n: int, k: int) -> None:
    """Into L0C, double-buffered along k."""
    along_k, along_n = TILE_K // 16, TILE // 16
    for step, start in enumerate(range(0, k, TILE_K)):
        slot = SLOTS[step % 2]
        a_l1, b_l1 = cbuf(half, slot * SLICE_BYTES), cbuf(half, (2 + slot) * SLICE_BYTES)
        a_l0, b_l0 = ca(half, slot * SLICE_BYTES), cb(half, slot * SLICE_BYTES)

        wait_flag(PIPE_MTE1, PIPE_MTE2, slot)
        copy_gm_to_cbuf_multi_nd2nz_b16(a_l1, a + start, 0, 1, TILE, TILE_K, 0, k, TILE, 1, 1)
        copy_gm_to_cbuf_multi_nd2nz_b16(b_l1, b + start * n, 0, 1, TILE_K, TILE, 0, n, TILE_K, 1, 1)
        set_flag(PIPE_MTE2, PIPE_MTE1, slot)

        wait_flag(PIPE_MTE2, PIPE_MTE1, slot)
        wait_flag(PIPE_M, PIPE_MTE1, slot)
        for i in range(TILE // 16):
            load_cbuf_to_ca(a_l0 + i * along_k * FRACTAL, a_l1, i, along_k, TILE // 16, 0, 0, False, inc)
        for i in range(along_k):
            load_cbuf_to_cb(b_l0 + i * along_n * FRACTAL, b_l1, i, along_n, along_k, 0, 0, True, inc)
        set_flag(PIPE_MTE1, PIPE_MTE2, slot)
        set_flag(PIPE_MTE1, PIPE_M, slot)

        wait_flag(PIPE_MTE1, PIPE_M, slot)
        mad(cc(float32, 0), a_l0, b_l0, TILE, TILE_K, TILE, 0, False, False, step == 0)
        set_flag(PIPE_M, PIPE_MTE1, slot)


def produce(a: ci.Pointer, b: ci.Pointer, ring: ci.Pointer, m: int, n: int, k: int) -> None:
    set_nd_para(ci.encode("set_nd_para", nd_num=1))
    set_flag(PIPE_FIX, PIPE_M, EVENT_ID0)  # every buffer starts free
    for slot in SLOTS:
        set_flag(PIPE_MTE1, PIPE_MTE2, slot)
        set_flag(PIPE_M, PIPE_MTE1, slot)

    for step, (row, column) in enumerate(my_tiles(m, n)):
        wait_flag(PIPE_FIX, PIPE_M, EVENT_ID0)
        multiply_tile(a + row * k, b + column, n, k)
        set_flag(PIPE_M, PIPE_FIX, EVENT_ID0)
        wait_flag(PIPE_M, PIPE_FIX, EVENT_ID0)
        wait_flag_dev(FREE)
        place = ring + step % DEPTH * TILE * TILE
        copy_matrix_cc_to_gm(place, cc(float32, 0), 0, TILE, TILE, TILE, TILE, 0, NoQuant, 0, False, True)
        set_flag(PIPE_FIX, PIPE_M, EVENT_ID0)
        signal(PIPE_FIX, READY)

    wait_flag(PIPE_FIX, PIPE_M, EVENT_ID0)
    for slot in SLOTS:
        wait_flag(PIPE_MTE1, PIPE_MTE2, slot)
        wait_flag(PIPE_M, PIPE_MTE1, slot)
    for _ in range(DEPTH):  # a credit that is left over would reach the next kernel
        wait_flag_dev(FREE)


def consume(ring: ci.Pointer, c: ci.Pointer, m: int, n: int) -> None:
    sums, result = ubuf(float32, 0), ubuf(half, ROWS * TILE * sizeof(float32))
    top, repeats = get_subblockid() * ROWS, ROWS * TILE // 64
    set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)
    set_flag(PIPE_MTE3, PIPE_V, EVENT_ID0)
    for _ in range(DEPTH):
        signal(PIPE_MTE2, FREE)

    for step, (row, column) in enumerate(my_tiles(m, n)):
        wait_flag_dev(READY)
        wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)
        copy_gm_to_ubuf(sums, ring + (step % DEPTH * TILE + top) * TILE, 0, 1, ROWS * TILE // 8, 0, 0)
        signal(PIPE_MTE2, FREE)  # on the pipe that reads the ring
        set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)

        wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
        vrelu(sums, sums, repeats, 1, 1, 8, 8)
        pipe_barrier(PIPE_V)
        wait_flag(PIPE_MTE3, PIPE_V, EVENT_ID0)
        vconv_f322f16(result, sums, repeats, 1, 1, 4, 8)
        set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)
        set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)

        wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0)
        copy_ubuf_to_gm(c + ((row + top) * n + column), result, 0, ROWS, TILE // 16, 0, (n - TILE) // 16)
        set_flag(PIPE_MTE3, PIPE_V, EVENT_ID0)

    wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)
    wait_flag(PIPE_MTE3, PIPE_V, EVENT_ID0)


@ci.kernel(core="mix")
def mix_matmul(a: ci.Pointer, b: ci.Pointer, c: ci.Pointer, rings: ci.Pointer, m: int, n: int, k: int) -> None:
    set_ffts_base_addr(0)  # on the device, the address that the runtime gives
    ring = rings + get_block_idx() * DEPTH * TILE * TILE
    if is_cube():
        produce(a, b, ring, m, n, k)
    else:
        consume(ring, c, m, n)


def run(m: int = 384, n: int = 256, k: int = 192, blocks: int = 2) -> ci.Report:
    """Multiplies random matrices of this size, and checks the result."""
    if m % TILE or n % TILE or k % TILE_K or min(m, n, k) < 1:
        raise ValueError(f"m and n are positive multiples of {TILE}, and k of {TILE_K}")
    rng = np.random.default_rng(0)
    a, b = (rng.uniform(-1, 1, shape).astype(np.float16) for shape in ((m, k), (k, n)))
    c, rings = ci.empty((m, n), half), ci.empty((blocks, DEPTH, TILE, TILE), float32)
    report = mix_matmul[blocks](a, b, c, rings, m, n, k)
    np.testing.assert_allclose(c, np.maximum(a.astype(np.float32) @ b.astype(np.float32), 0), rtol=2e-3, atol=2e-3)
    return report


if __name__ == "__main__":
    print(f"relu(A @ B) matches NumPy, in {run().instructions} instructions")
