"""Slow kernels, whose further arguments make the twin that follows the advice."""

import cceinterp as ci
from cceinterp import ascendc as A
from cceinterp.cce import *

TILE, TILES = 2048, 12
COUNT = TILE * TILES
X, Y, Z = 0, 0x10100, 0x20000  # in different banks
SPARE = 0x8000  # from a tile to its second buffer


def load(to, source, start, count=TILE):
    copy_gm_to_ubuf(ubuf(float32, to), source + start, 0, 1, count // 8, 0, 0)


def store(target, start, at, count=TILE):
    copy_ubuf_to_gm(target + start, ubuf(float32, at), 0, 1, count // 8, 0, 0)


def divide(to, one, other):
    vdiv(ubuf(float32, to), ubuf(float32, one), ubuf(float32, other), TILE // 64, 1, 1, 1, 8, 8, 8)


def hand_over(source, waiter):
    set_flag(source, waiter, 0)
    wait_flag(source, waiter, 0)


@ci.kernel(core="vector")
def serial(x, y, z, buffers=1):
    """One flag guards the reuse of all three tiles. The blocks share the rounds out."""
    for slot in range(buffers):
        set_flag(PIPE_MTE3, PIPE_MTE2, slot)
    for step, tile in enumerate(range(get_block_idx(), TILES, get_block_num())):
        slot = step % buffers
        wait_flag(PIPE_MTE3, PIPE_MTE2, slot)
        load(X + slot * SPARE, x, tile * TILE)
        load(Y + slot * SPARE, y, tile * TILE)
        hand_over(PIPE_MTE2, PIPE_V)
        divide(Z + slot * SPARE, X + slot * SPARE, Y + slot * SPARE)
        hand_over(PIPE_V, PIPE_MTE3)
        store(z, tile * TILE, Z + slot * SPARE)
        set_flag(PIPE_MTE3, PIPE_MTE2, slot)
    for slot in range(buffers):
        wait_flag(PIPE_MTE3, PIPE_MTE2, slot)


@ci.kernel(core="vector")
def with_barriers(x, y, z):
    for start in range(0, COUNT, TILE):
        load(X, x, start)
        load(Y, y, start)
        pipe_barrier(PIPE_ALL)  # loaded
        divide(Z, X, Y)
        pipe_barrier(PIPE_ALL)  # computed
        store(z, start, Z)
        pipe_barrier(PIPE_ALL)  # stored


@ci.kernel(core="vector")
def by_rows(x, y, z, at_once=False):
    """Divides the first 64 of each 256 elements."""
    for start in range(0, COUNT, 32 * 256):
        if at_once:
            copy_gm_to_ubuf(ubuf(float32, X), x + start, 0, 32, 8, 24, 0)
            copy_gm_to_ubuf(ubuf(float32, Y), y + start, 0, 32, 8, 24, 0)
        for row in range(0 if at_once else 32):
            copy_gm_to_ubuf(ubuf(float32, X + row * 256), x + start + row * 256, 0, 1, 8, 0, 0)
            copy_gm_to_ubuf(ubuf(float32, Y + row * 256), y + start + row * 256, 0, 1, 8, 0, 0)
        hand_over(PIPE_MTE2, PIPE_V)
        divide(Z, X, Y)
        hand_over(PIPE_V, PIPE_MTE3)
        store(z, start, Z)
        hand_over(PIPE_MTE3, PIPE_MTE2)


@ci.kernel(core="vector")
def in_one_bank(x, y, z, other=0x4000):
    load(X, x, 0)
    load(other, y, 0)
    hand_over(PIPE_MTE2, PIPE_V)
    for _ in range(40):
        vadd(ubuf(float32, Z), ubuf(float32, X), ubuf(float32, other), TILE // 64, 1, 1, 1, 8, 8, 8)
        pipe_barrier(PIPE_V)
    hand_over(PIPE_V, PIPE_MTE3)
    store(z, 0, Z)


@ci.kernel(core="vector")
def queued(x, y, z, buffers=1, barrier=False):
    pipe, source, target = A.TPipe(), A.GlobalTensor[float32](), A.GlobalTensor[float32]()
    source.SetGlobalBuffer(x, COUNT)
    target.SetGlobalBuffer(z, COUNT)
    inputs, outputs = A.TQue[A.TPosition.VECIN, 1](), A.TQue[A.TPosition.VECOUT, 1]()
    pipe.InitBuffer(inputs, buffers, TILE * 4)
    pipe.InitBuffer(outputs, buffers, TILE * 4)
    for start in range(0, COUNT, TILE):
        tile = inputs.AllocTensor[float32]()
        A.DataCopy(tile, source[start], TILE)
        inputs.EnQue(tile)
        tile, result = inputs.DeQue[float32](), outputs.AllocTensor[float32]()
        A.Sqrt(result, tile, TILE)
        outputs.EnQue(result)
        inputs.FreeTensor(tile)
        result = outputs.DeQue[float32]()
        A.DataCopy(target[start], result, TILE)
        outputs.FreeTensor(result)
        if barrier:
            A.PipeBarrier[PIPE_ALL]()
