"""The published benchmarks as kernels, for timing_error.py. Each has the shape of the original, and does `n` rounds.

Only their timing matters: they run without checks, on whatever the buffers hold.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

import cceinterp as ci
from cceinterp import Pointer, cce
from cceinterp.cce import *

Call = Callable[[Pointer], object]  # one round, given a pointer into GM
Launch = Callable[[int], object]  # launches `n` rounds
APART = 0x4000  # a multiple of 512 bytes, as between the operands of a plain benchmark


def rounds(core: str, call: Call, *, waited: bool = False, stream: int = 0, setup: Call | None = None) -> Launch:
    """`call` again and again, each `stream` bytes further on in GM; back to back, unless it is `waited` for."""

    @ci.kernel(core=core)
    def repeated(memory: Pointer, n: int) -> None:
        if setup:
            setup(memory)
        for step in range(n):
            call(memory + step * stream)
            if waited:
                for pipe in (PIPE_V, PIPE_MTE2, PIPE_MTE3) if core == "vector" else (PIPE_MTE2,):
                    pipe_barrier(pipe)

    return lambda n: repeated[1](np.zeros((1 << 20) + n * stream, np.uint8), n)


def vector(name: str, dtype: Any, repeat: int) -> Call:
    """A contiguous call of a vector intrinsic."""
    function = getattr(
        cce, {"vcmpv": "vcmpv_lt", "vcmpvs": "vcmpvs_lt", "vconv_f322bf16": "vconv_f322bf16r"}.get(name, name)
    )
    a, b, out = (ubuf(dtype, address) for address in (0, 2 * APART, 0x10000))
    special: dict[str, tuple[Any, ...]] = {
        "vector_dup": (out, 1, repeat, 1, 1, 8, 8),
        "vbrcb": (out, a, 1, 8, repeat),
        "vcmpv": (out.cast(uint8), a, b, repeat, 1, 1, 1, 8, 8, 8),
        "vcmpvs": (out.cast(uint8), a, 1, repeat, 1, 1, 8, 8),
        "vcadd": (out, a, repeat, 1, 1, 8, 0),
        "vcmax": (out, a, repeat, 1, 1, 8, 0),
        "vcgadd": (out, a, repeat, 1, 1, 8),
        "vcpadd": (out, a, repeat, 1, 1, 8),
        "vconv_f162f32": (out.cast(float32), a, repeat, 1, 1, 8, 4),
        "vconv_f322bf16": (out.cast(bfloat16), a, repeat, 1, 1, 4, 8),
        "vreducev2": (out, a, b, repeat, 1, 1, 8, 0),
        "vgather": (out, b.cast(uint32), 0, 8, repeat),
        **dict.fromkeys(("vadds", "vaxpy"), (out, a, 1, repeat, 1, 1, 8, 8)),
        **dict.fromkeys(("vadd", "vmul", "vmax", "vdiv", "vmla", "vsel"), (out, a, b, repeat, 1, 1, 1, 8, 8, 8)),
    }
    return lambda _: function(*special.get(name, (out, a, repeat, 1, 1, 8, 8)))


def vector_setup(_: Pointer) -> None:
    """Offsets for a gather, and a mask for a selection."""
    vector_dup(ubuf(uint32, 2 * APART), 0, 64, 1, 1, 8, 8)
    set_cmpmask(ubuf(uint32, 2 * APART))


def transfer(name: str, size: int) -> Call:
    """A contiguous transfer of `size` bytes; where a shape is needed, the rows are 128 elements long."""
    blocks, l1, ub = size // 32, cbuf(half, 0), ubuf(half, 0)
    calls: dict[str, Call] = {
        "copy_gm_to_cbuf": lambda p: copy_gm_to_cbuf(l1, p.cast(half), 0, 1, blocks, 0, 0, 0),
        "copy_gm_to_cbuf_multi_nd2nz": lambda p: _to_nz(l1, p.cast(half), size // 256, 128, 128),
        "copy_gm_to_ubuf": lambda p: copy_gm_to_ubuf(ub, p.cast(half), 0, 1, blocks, 0, 0),
        "copy_ubuf_to_gm": lambda p: copy_ubuf_to_gm(p.cast(half), ub, 0, 1, blocks, 0, 0),
        "copy_ubuf_to_ubuf": lambda p: copy_ubuf_to_ubuf(ubuf(half, 0x10000), ub, 0, 1, blocks, 0, 0),
        "load_cbuf_to_ca": lambda p: load_cbuf_to_ca(ca(half, 0), l1, 0, size // 512, 1, 0, 0, False, inc),
        "load_cbuf_to_cb": lambda p: load_cbuf_to_cb(cb(half, 0), l1, 0, size // 512, 1, 0, 0, False, inc),
        "copy_matrix_cc_to_gm": lambda p: _from_l0c(p.cast(float32), size // 512, 128, 128),
        "copy_cbuf_to_bt": lambda p: copy_cbuf_to_bt(bt(float32, 0), l1.cast(float32), 0, 1, size // 64, 0, 0),
        "copy_cbuf_to_fbuf": lambda p: copy_cbuf_to_fbuf(fbuf(uint64, 0), l1.cast(uint64), 1, size // 128, 0, 0),
    }
    return calls[name]


def _to_nz(dst: Pointer, src: Pointer, rows: int, columns: int, pitch: int) -> None:
    copy_gm_to_cbuf_multi_nd2nz_b16(dst, src, 0, 1, rows, columns, 0, pitch, rows, 1, 1)


def _from_l0c(dst: Pointer, m: int, n: int, pitch: int, mode: int = NoQuant, unit_flag: int = 0) -> None:
    set_nd_para(ci.encode("set_nd_para", nd_num=1, src_nd_stride=1, dst_nd_stride=1))
    copy_matrix_cc_to_gm(dst, cc(float32, 0), 0, n, m, pitch, -(-m // 16) * 16, unit_flag, mode, 0, False, True)


def _hand_over(source: int, target: int, event: int = 0) -> None:
    set_flag(source, target, event)
    wait_flag(source, target, event)


def _pipeline(n: int, buffers: int, load: Callable[[int, int], object], work: Any, store: Any) -> None:
    """`n` tiles through MTE2, V and MTE3."""
    for slot in range(buffers):
        set_flag(PIPE_V, PIPE_MTE2, slot)
        set_flag(PIPE_MTE3, PIPE_V, slot)
    for step in range(n):
        slot = step % buffers
        wait_flag(PIPE_V, PIPE_MTE2, slot)
        load(get_block_idx() * n + step, slot)
        _hand_over(PIPE_MTE2, PIPE_V, slot)
        wait_flag(PIPE_MTE3, PIPE_V, slot)
        work(slot)
        set_flag(PIPE_V, PIPE_MTE2, slot)
        _hand_over(PIPE_V, PIPE_MTE3, slot)
        store(get_block_idx() * n + step, slot)
        set_flag(PIPE_MTE3, PIPE_V, slot)
    for slot in range(buffers):
        wait_flag(PIPE_V, PIPE_MTE2, slot)
        wait_flag(PIPE_MTE3, PIPE_V, slot)


def add(cores: int, tile: int, places: list[tuple[int, int, int]]) -> Launch:
    """z = x + y in half, with the addresses of x, y and z for each buffer."""

    @ci.kernel(core="vector")
    def kernel(x: Pointer, y: Pointer, z: Pointer, n: int) -> None:
        a, b, c = ([ubuf(half, place[operand]) for place in places] for operand in range(3))

        def load(index: int, slot: int) -> None:
            copy_gm_to_ubuf(a[slot], x + index * tile, 0, 1, tile // 16, 0, 0)
            copy_gm_to_ubuf(b[slot], y + index * tile, 0, 1, tile // 16, 0, 0)

        _pipeline(
            n,
            len(places),
            load,
            lambda slot: vadd(c[slot], a[slot], b[slot], tile // 128, 1, 1, 1, 8, 8, 8),
            lambda index, slot: copy_ubuf_to_gm(z + index * tile, c[slot], 0, 1, tile // 16, 0, 0),
        )

    return lambda n: kernel[cores](*(np.zeros(cores * n * tile, np.float16) for _ in range(3)), n)


def scalar_add(_: Pointer) -> None:
    ubuf(half, 65536)[0] = ubuf(half, 0)[0] + ubuf(half, 32768)[0]


def to_nz_by_vcopy(stride: int) -> Launch:
    """Tiles of 144 x 128, on one core."""
    size = 144 * 128

    @ci.kernel(core="vector")
    def kernel(x: Pointer, z: Pointer, n: int) -> None:
        nd = [ubuf(int16, 2 * size * slot) for slot in (0, 1)]
        nz = [ubuf(int16, 4 * size + 256 * stride * slot) for slot in (0, 1)]
        _pipeline(
            n,
            2,
            lambda index, slot: copy_gm_to_ubuf(nd[slot], x + index * size, 0, 1, size // 16, 0, 0),
            lambda slot: vcopy(nz[slot], nd[slot], 144, stride, 1, 1, 8),
            lambda index, slot: copy_ubuf_to_gm(z + index * size, nz[slot], 0, 8, 144, stride - 144, 0),
        )

    return lambda n: kernel[1](np.zeros(n * size, np.int16), np.zeros(n * size, np.int16), n)


def read_once(core: str, cores: int, rows: int, columns: int, pitch: int) -> Launch:
    """Each core reads `n` tiles from the left of its own rows."""

    @ci.kernel(core=core)
    def kernel(x: Pointer, n: int) -> None:
        for step in range(n):
            tile = x + (get_block_idx() * rows * pitch + step * columns)
            if core == "cube":
                _to_nz(cbuf(half, 0), tile, rows, columns, pitch)
            else:
                copy_gm_to_ubuf_align_b16(ubuf(half, 0), tile, 0, rows, 2 * columns, 0, 0, 2 * (pitch - columns), 0)

    return lambda n: kernel[cores](np.zeros(cores * rows * pitch, np.float16), n)


@ci.kernel(core="cube")
def _large_matmul(a: Pointer, b: Pointer, c: Pointer, n: int) -> None:
    """`n` results of 128 x 256, in steps of 64 along a k of 8192. A comes into L1 for 8 steps at once, and B for 4."""
    primed = [(PIPE_MTE1, PIPE_MTE2, event) for event in range(4)] + [(PIPE_M, PIPE_MTE1, event) for event in (0, 1)]
    for flag in primed:
        set_flag(*flag)
    for tile in range(n):
        for step in range(128):
            slot = step % 2
            inputs = [
                (a + tile * 128 * 8192, 128, 8, step // 8 % 2),
                (b + tile * 256 * 8192, 256, 4, 2 + step // 4 % 2),
            ]
            for source, rows, steps, event in inputs:
                if step % steps == 0:
                    wait_flag(PIPE_MTE1, PIPE_MTE2, event)
                    _to_nz(cbuf(half, event * 131072), source + step * 64, rows, 64 * steps, 8192)
                    _hand_over(PIPE_MTE2, PIPE_MTE1, event)
            wait_flag(PIPE_M, PIPE_MTE1, slot)
            left, right = ca(half, slot * 32768), cb(half, slot * 32768)
            load_cbuf_to_ca(left, cbuf(half, inputs[0][3] * 131072), 0, 32, 1, 0, 0, False, inc)
            for part in range(4):
                load_cbuf_to_cb(right + part * 4096, cbuf(half, inputs[1][3] * 131072), 0, 16, 1, 0, 0, False, inc)
            for _, _, steps, event in inputs:
                if step % steps == steps - 1:
                    set_flag(PIPE_MTE1, PIPE_MTE2, event)
            _hand_over(PIPE_MTE1, PIPE_M, slot)
            mad(cc(float32, 0), left, right, 128, 64, 256, 3 if step == 127 else 2, 0, 0, step == 0)
            set_flag(PIPE_M, PIPE_MTE1, slot)
        _from_l0c(c + (get_block_idx() * 128 * 8192 + tile * 256), 128, 256, 8192, F322F16, 3)
    for flag in primed:
        wait_flag(*flag)


def large_matmul(n: int) -> object:
    """All 24 cores read the same inputs, so each byte is read 24 times; the original reads each 32 or 64 times."""
    a, b, c = (np.zeros((rows, 8192), np.float16) for rows in (n * 128, n * 256, 24 * 128))
    return _large_matmul[24](a, b, c, n)


@ci.kernel(core="cube")
def _small_matmuls(a: Pointer, b: Pointer, c: Pointer, n: int) -> None:
    """`n` products of 128 x 128 x 128, with one buffer for each operand, over inputs that repeat after 32."""
    a1, b1, a0, b0 = cbuf(half, 0), cbuf(half, 32768), ca(half, 0), cb(half, 0)
    primed = [(PIPE_MTE1, PIPE_MTE2, 0), (PIPE_MTE1, PIPE_MTE2, 1), (PIPE_M, PIPE_MTE1, 0), (PIPE_FIX, PIPE_M, 0)]
    for flag in primed:
        set_flag(*flag)
    for step in range(n):
        wait_flag(PIPE_MTE1, PIPE_MTE2, 0)
        wait_flag(PIPE_MTE1, PIPE_MTE2, 1)
        _to_nz(a1, a + step % 32 * 128, 128, 128, 4096)
        _to_nz(b1, b + step % 32 * 128 * 128, 128, 128, 128)
        _hand_over(PIPE_MTE2, PIPE_MTE1)
        wait_flag(PIPE_M, PIPE_MTE1, 0)
        for row in range(8):
            load_cbuf_to_ca(a0 + row * 2048, a1, row, 8, 8, 0, 0, False, inc)
        set_flag(PIPE_MTE1, PIPE_MTE2, 0)
        for row in range(8):
            load_cbuf_to_cb(b0 + row * 2048, b1, row, 8, 8, 0, 0, True, inc)
        set_flag(PIPE_MTE1, PIPE_MTE2, 1)
        _hand_over(PIPE_MTE1, PIPE_M)
        wait_flag(PIPE_FIX, PIPE_M, 0)
        mad(cc(float32, 0), a0, b0, 128, 128, 128, 0, 0, 0, 1)
        set_flag(PIPE_M, PIPE_MTE1, 0)
        _hand_over(PIPE_M, PIPE_FIX)
        _from_l0c(c, 128, 128, 128)
        set_flag(PIPE_FIX, PIPE_M, 0)
    for flag in primed:
        wait_flag(*flag)


def small_matmuls(n: int) -> object:
    a, b = np.zeros((2, 128 * 4096), np.float16)
    return _small_matmuls[1](a, b, np.zeros(128 * 128, np.float32), n)
