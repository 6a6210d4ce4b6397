"""The kernels of the benchmark that are not examples in programs/."""

import cceinterp as ci
from cceinterp.cce import *

TILE = 2048  # floats: 8 KB


@ci.kernel(core="vector")
def add(x: ci.Pointer, y: ci.Pointer, z: ci.Pointer, count: int) -> None:
    """z = x + y, double-buffered."""
    share = count // get_block_num()
    start = get_block_idx() * share
    for slot in (0, 1):
        set_flag(PIPE_V, PIPE_MTE2, slot)
        set_flag(PIPE_MTE3, PIPE_V, slot)
    for step, offset in enumerate(range(start, start + share, TILE)):
        slot = step % 2
        a, b, c = (ubuf(float32, (3 * slot + n) * TILE * 4) for n in range(3))
        wait_flag(PIPE_V, PIPE_MTE2, slot)
        copy_gm_to_ubuf(a, x + offset, 0, 1, TILE // 8, 0, 0)
        copy_gm_to_ubuf(b, y + offset, 0, 1, TILE // 8, 0, 0)
        set_flag(PIPE_MTE2, PIPE_V, slot)
        wait_flag(PIPE_MTE2, PIPE_V, slot)
        wait_flag(PIPE_MTE3, PIPE_V, slot)
        vadd(c, a, b, TILE // 64, 1, 1, 1, 8, 8, 8)
        set_flag(PIPE_V, PIPE_MTE2, slot)
        set_flag(PIPE_V, PIPE_MTE3, slot)
        wait_flag(PIPE_V, PIPE_MTE3, slot)
        copy_ubuf_to_gm(z + offset, c, 0, 1, TILE // 8, 0, 0)
        set_flag(PIPE_MTE3, PIPE_V, slot)
    for slot in (0, 1):
        wait_flag(PIPE_V, PIPE_MTE2, slot)
        wait_flag(PIPE_MTE3, PIPE_V, slot)


@ci.kernel(core="cube")
def matmul(a: ci.Pointer, b: ci.Pointer, c: ci.Pointer, m: int, n: int, k: int) -> None:
    """c = a @ b for row-major half inputs, in double-buffered tiles of 128 x 128 x 64."""
    acc = cc(float32, 0)
    set_nd_para(ci.encode("set_nd_para", nd_num=1, src_nd_stride=1, dst_nd_stride=1))
    set_flag(PIPE_FIX, PIPE_M, 0)
    for slot in (0, 1):
        set_flag(PIPE_MTE1, PIPE_MTE2, slot)
        set_flag(PIPE_M, PIPE_MTE1, slot)
    for tile in range(get_block_idx(), (m // 128) * (n // 128), get_block_num()):
        row, col = tile // (n // 128) * 128, tile % (n // 128) * 128
        wait_flag(PIPE_FIX, PIPE_M, 0)
        for step in range(k // 64):
            slot = step % 2
            a1, b1 = cbuf(half, slot * 32768), cbuf(half, slot * 32768 + 16384)
            a0, b0 = ca(half, slot * 16384), cb(half, slot * 16384)
            wait_flag(PIPE_MTE1, PIPE_MTE2, slot)
            copy_gm_to_cbuf_multi_nd2nz_b16(a1, a + (row * k + step * 64), 0, 1, 128, 64, 0, k, 128, 1, 1)
            copy_gm_to_cbuf_multi_nd2nz_b16(b1, b + (step * 64 * n + col), 0, 1, 64, 128, 0, n, 64, 1, 1)
            set_flag(PIPE_MTE2, PIPE_MTE1, slot)
            wait_flag(PIPE_MTE2, PIPE_MTE1, slot)
            wait_flag(PIPE_M, PIPE_MTE1, slot)
            for i in range(8):
                load_cbuf_to_ca(a0 + i * 4 * 256, a1, i, 4, 8, 0, 0, False, inc)
            for i in range(4):
                load_cbuf_to_cb(b0 + i * 8 * 256, b1, i, 8, 4, 0, 0, True, inc)
            set_flag(PIPE_MTE1, PIPE_MTE2, slot)
            set_flag(PIPE_MTE1, PIPE_M, slot)
            wait_flag(PIPE_MTE1, PIPE_M, slot)
            mad(acc, a0, b0, 128, 64, 128, 0, 0, 0, 0, 0, 0, step == 0)
            set_flag(PIPE_M, PIPE_MTE1, slot)
        set_flag(PIPE_M, PIPE_FIX, 0)
        wait_flag(PIPE_M, PIPE_FIX, 0)
        copy_matrix_cc_to_gm(c + (row * n + col), acc, 0, 128, 128, n, 128, 0, 0, 0, False, True)
        set_flag(PIPE_FIX, PIPE_M, 0)
    wait_flag(PIPE_FIX, PIPE_M, 0)
    for slot in (0, 1):
        wait_flag(PIPE_MTE1, PIPE_MTE2, slot)
        wait_flag(PIPE_M, PIPE_MTE1, slot)


@ci.kernel(core="vector")
def running_sum(x: ci.Pointer, z: ci.Pointer, count: int) -> None:
    """Two loads and two stores for each element, through GM and UB."""
    recent = ubuf(int32, 0)
    recent[0] = 0
    for n in range(count):
        z[n] = recent[(n + 1) % 256] = recent[n % 256] + x[n]
    dcci(z, ENTIRE_DATA_CACHE)


@ci.kernel(core="vector")
def tiny(z: ci.Pointer, count: int) -> None:
    """`count` instructions of one repeat, and barriers."""
    tiles = ubuf(float32, 0)
    vector_dup(tiles, 0.0, 50, 1, 1, 8, 8)
    for n in range(count // 2):
        pipe_barrier(PIPE_V)
        tile = tiles + n % 50 * 64
        vadds(tile, tile, 1.0, 1, 1, 1, 8, 8)
    pipe_barrier(PIPE_ALL)
    copy_ubuf_to_gm(z, tiles, 0, 1, 8, 0, 0)


@ci.kernel(core="vector")
def columns(z: ci.Pointer, rows: int) -> None:
    """Each block fills its own 32 bytes of every row."""
    tile, blocks = ubuf(float32, 0), get_block_num()
    vector_dup(tile, float(get_block_idx()), 16, 1, 1, 8, 8)
    pipe_barrier(PIPE_ALL)
    for row in range(0, rows, 128):
        copy_ubuf_to_gm(z + (row * blocks + get_block_idx()) * 8, tile, 0, 128, 1, 0, blocks - 1)


@ci.kernel(core="vector")
def pass_round(data: ci.Pointer, counter: ci.Pointer, rounds: int, in_software: bool) -> None:
    """Each core writes a block, meets the others at a barrier, and reads its neighbour's."""
    tile, ones, me, cores = ubuf(int32, 0), ubuf(int32, 256), get_block_idx(), get_block_num()
    set_ffts_base_addr(0)
    vector_dup(tile, 1, 2, 1, 1, 8, 8)
    for turn in range(rounds):
        pipe_barrier(PIPE_ALL)
        copy_ubuf_to_gm(data + 8 * (turn * cores + me), tile, 0, 1, 1, 0, 0)
        pipe_barrier(PIPE_ALL)
        if in_software:
            set_atomic_s32()
            set_atomic_add()
            copy_ubuf_to_gm(counter, ones, 0, 1, 1, 0, 0)
            set_atomic_none()
            dcci(counter, SINGLE_CACHE_LINE)
            while counter[0] < (turn + 1) * cores:
                dcci(counter, SINGLE_CACHE_LINE)
        else:
            ffts_cross_core_sync(PIPE_MTE3, 1)
            wait_flag_dev(0)
        copy_gm_to_ubuf(tile, data + 8 * (turn * cores + (me + 1) % cores), 0, 1, 1, 0, 0)
