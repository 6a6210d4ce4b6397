"""Flash attention as a pipelined mix kernel: softmax(Q K^T / sqrt(d)) V, with a tile of queries to each block.

For each tile of keys, data crosses between the cores three times, through GM:

    cube: S = Q K^T  ->  vector: P = exp(S - max)  ->  cube: U = P V  ->  vector: O = O * decay + U

Each core runs its second stage one tile behind its first, so the cube and the vector cores work at the same time.
S, P and U have two slots each. No signal says that a slot is free: the next "ready" from its reader implies it.
"""

from typing import NamedTuple

import numpy as np

import cceinterp as ci
from cceinterp import Pointer
from cceinterp.cce import *

TILE = 64  # queries in a block, keys in a step and the head's size; so a float32 row is one repeat
AREA = TILE * TILE
ROWS = TILE // 2  # of one vector core
SIDE = TILE // 16  # fractals along a tile's side
SLOTS = 2
S_READY, P_READY, U_READY = 0, 1, 2

Q_L1 = cbuf(half, 0)
K_L1, P_L1, V_L1 = Q_L1 + AREA, Q_L1 + 2 * AREA, Q_L1 + 3 * AREA
QK, PV = 0, 1  # each product has its own L0 buffers and event id

S_UB = ubuf(float32, 0)
U_UB, O_UB = S_UB + ROWS * TILE, S_UB + 2 * ROWS * TILE
PER_ROW = O_UB + ROWS * TILE  # an element for each row
MAX = PER_ROW + ROWS  # from here on, a block for each row
NEW_MAX, SUM, NEW_SUM, DECAY = (MAX + n * ROWS * 8 for n in range(1, 5))  # DECAY has two slots
P_UB = (DECAY + SLOTS * ROWS * 8).cast(half)


class Workspace(NamedTuple):
    s: Pointer
    p: Pointer
    u: Pointer

    def slot(self, step: int) -> "Workspace":
        """This core's share of the slot that `step` uses."""
        offset = (get_block_idx() * SLOTS + step % SLOTS) * AREA + get_subblockid() * ROWS * TILE
        return Workspace(self.s + offset, self.p + offset, self.u + offset)


def signal(pipe: int, flag: int) -> None:
    ffts_cross_core_sync(pipe, 1 | 2 << 4 | flag << 8)


def order(before: int, after: int, event: int = EVENT_ID0) -> None:
    set_flag(before, after, event)
    wait_flag(before, after, event)


def load_nz(dst: Pointer, src: Pointer) -> None:
    copy_gm_to_cbuf_multi_nd2nz_b16(dst, src, 0, 1, TILE, TILE, 0, TILE, TILE, 1, 1)


def multiply(product: int, dst: Pointer, left: Pointer, right: Pointer) -> None:
    """dst = left @ right, from NZ tiles that are on their way to L1. For QK, `right` is taken transposed."""
    a, b, c = ca(half, 0) + product * AREA, cb(half, 0) + product * AREA, cc(float32, 0) + product * AREA
    order(PIPE_MTE2, PIPE_MTE1, product)
    for row in range(SIDE):
        load_cbuf_to_ca(a + row * 16 * TILE, left, row, SIDE, SIDE, 0, 0, False, inc)
    if product == QK:
        load_cbuf_to_cb(b, right, 0, SIDE * SIDE, 1, 0, 0, False, inc)  # K in NZ is K^T in ZN
    else:
        for row in range(SIDE):
            load_cbuf_to_cb(b + row * 16 * TILE, right, row, SIDE, SIDE, 0, 0, True, inc)
    order(PIPE_MTE1, PIPE_M, product)
    mad(c, a, b, TILE, TILE, TILE, 0, False, False, True)
    order(PIPE_M, PIPE_FIX, product)
    copy_matrix_cc_to_gm(dst, c, 0, TILE, TILE, TILE, TILE, 0, NoQuant, 0, False, True)


def cube_side(q: Pointer, k: Pointer, v: Pointer, work: Workspace, steps: int) -> None:
    set_nd_para(1)
    load_nz(Q_L1, q + get_block_idx() * AREA)
    for product in (QK, PV):
        set_flag(PIPE_FIX, PIPE_MTE2, product)  # all of its buffers are free
    for step in range(steps + 1):
        if step < steps:
            wait_flag(PIPE_FIX, PIPE_MTE2, QK)
            load_nz(K_L1, k + step * AREA)
            multiply(QK, work.slot(step).s, Q_L1, K_L1)
            set_flag(PIPE_FIX, PIPE_MTE2, QK)
            signal(PIPE_FIX, S_READY)
        if step > 0:
            wait_flag(PIPE_FIX, PIPE_MTE2, PV)
            load_nz(V_L1, v + (step - 1) * AREA)
            wait_flag_dev(P_READY)
            load_nz(P_L1, work.slot(step - 1).p)
            multiply(PV, work.slot(step - 1).u, P_L1, V_L1)
            set_flag(PIPE_FIX, PIPE_MTE2, PV)
            signal(PIPE_FIX, U_READY)
    for product in (QK, PV):
        wait_flag(PIPE_FIX, PIPE_MTE2, product)


def spread(dst: Pointer) -> None:
    """Fills block r of dst with element r of PER_ROW, which a reduction is writing."""
    pipe_barrier(PIPE_V)
    vbrcb(dst.cast(uint32), PER_ROW.cast(uint32), 1, 8, ROWS // 8)
    pipe_barrier(PIPE_V)


def softmax_step(work: Workspace, decay: Pointer) -> None:
    """Turns S into P, brings MAX and SUM up to date, and leaves exp(old max - new max) in `decay`."""
    wait_flag_dev(S_READY)
    wait_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)
    copy_gm_to_ubuf(S_UB, work.s, 0, 1, ROWS * TILE // 8, 0, 0)
    order(PIPE_MTE2, PIPE_V)
    vmuls(S_UB, S_UB, TILE**-0.5, ROWS, 1, 1, 8, 8)
    pipe_barrier(PIPE_V)
    vcmax(PER_ROW, S_UB, ROWS, 1, 1, 8, ONLY_VALUE)
    spread(NEW_MAX)
    vmax(NEW_MAX, NEW_MAX, MAX, ROWS // 8, 1, 1, 1, 8, 8, 8)
    pipe_barrier(PIPE_V)
    vsub(S_UB, S_UB, NEW_MAX, ROWS, 1, 1, 0, 8, 8, 1)
    vsub(decay, MAX, NEW_MAX, ROWS // 8, 1, 1, 1, 8, 8, 8)
    pipe_barrier(PIPE_V)
    vexp(S_UB, S_UB, ROWS, 1, 1, 8, 8)
    vexp(decay, decay, ROWS // 8, 1, 1, 8, 8)
    copy_ubuf_to_ubuf(MAX, NEW_MAX, 0, 1, ROWS, 0, 0)
    pipe_barrier(PIPE_V)
    vconv_f322f16r(P_UB, S_UB, ROWS, 1, 1, 4, 8)
    vcadd(PER_ROW, S_UB, ROWS, 1, 1, 8, False)
    order(PIPE_V, PIPE_MTE3)
    copy_ubuf_to_gm(work.p, P_UB, 0, 1, ROWS * TILE // 16, 0, 0)
    set_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)
    signal(PIPE_MTE3, P_READY)
    vmul(SUM, SUM, decay, ROWS // 8, 1, 1, 1, 8, 8, 8)
    spread(NEW_SUM)
    vadd(SUM, SUM, NEW_SUM, ROWS // 8, 1, 1, 1, 8, 8, 8)


def accumulate(work: Workspace, decay: Pointer) -> None:
    """O = O * decay + U."""
    wait_flag_dev(U_READY)
    wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)
    copy_gm_to_ubuf(U_UB, work.u, 0, 1, ROWS * TILE // 8, 0, 0)
    pipe_barrier(PIPE_V)
    vmul(O_UB, O_UB, decay, ROWS, 1, 1, 0, 8, 8, 1)
    pipe_barrier(PIPE_V)
    order(PIPE_MTE2, PIPE_V)
    vadd(O_UB, O_UB, U_UB, ROWS, 1, 1, 1, 8, 8, 8)
    set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)


def vector_side(out: Pointer, work: Workspace, steps: int) -> None:
    vector_dup(O_UB, 0.0, ROWS, 1, 0, 8, 0)
    vector_dup(SUM, 0.0, ROWS // 8, 1, 0, 8, 0)
    vector_dup(MAX, -np.inf, ROWS // 8, 1, 0, 8, 0)
    set_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)  # S_UB and P_UB are free
    set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)  # U_UB is free
    for step in range(steps + 1):
        if step < steps:
            softmax_step(work.slot(step), DECAY + step % SLOTS * ROWS * 8)
        if step > 0:
            accumulate(work.slot(step - 1), DECAY + (step - 1) % SLOTS * ROWS * 8)
    wait_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)
    wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)
    pipe_barrier(PIPE_V)
    vdiv(O_UB, O_UB, SUM, ROWS, 1, 1, 0, 8, 8, 1)
    order(PIPE_V, PIPE_MTE3)
    first_row = get_block_idx() * TILE + get_subblockid() * ROWS
    copy_ubuf_to_gm(out + first_row * TILE, O_UB, 0, 1, ROWS * TILE // 8, 0, 0)


@ci.kernel(core="mix")
def attention(q: Pointer, k: Pointer, v: Pointer, out: Pointer, s: Pointer, p: Pointer, u: Pointer, keys: int) -> None:
    assert keys % TILE == 0
    set_ffts_base_addr(0)  # on a device, the address that the runtime gives
    if is_cube():
        cube_side(q, k, v, Workspace(s, p, u), keys // TILE)
    else:
        vector_side(out, Workspace(s, p, u), keys // TILE)


def main() -> None:
    blocks, keys = 2, 5 * TILE
    rng = np.random.default_rng(0)
    q = rng.standard_normal((blocks * TILE, TILE)).astype(np.float16)
    k, v = rng.standard_normal((2, keys, TILE)).astype(np.float16)
    out = ci.empty(q.shape, float32)
    s, p, u = (ci.empty((blocks, SLOTS, TILE, TILE), dtype) for dtype in (float32, half, float32))

    attention[blocks](q, k, v, out, s, p, u, keys)

    weights = np.exp(q.astype(np.float64) @ k.T / np.sqrt(TILE))
    np.testing.assert_allclose(out, weights / weights.sum(1, keepdims=True) @ v, atol=1e-3)


if __name__ == "__main__":
    main()
