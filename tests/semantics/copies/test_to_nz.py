from itertools import product

import numpy as np
import pytest

from cceinterp import cce
from cceinterp.cce import *
from tests.harness import run
from tests.semantics.copies.scene import CUBE_TYPES, Scene, at, findings, seeds, words


def expect_nz(scene, size, source_of):
    """Chooses a shape and destination strides in blocks; `source_of(matrix, row, column)` is a GM address."""
    count, rows, per_block = scene.randint(1, 3), scene.randint(1, 18), 32 // size
    columns = scene.choice([scene.randint(1, 70), per_block, 2 * per_block])
    blocks = -(-columns // per_block)
    if scene.random() < 0.7:
        row_stride = scene.randint(1, 2)
        block_stride = rows * row_stride + scene.randint(0, 3)
        matrix_stride = blocks * block_stride + scene.randint(0, 3)
    else:
        block_stride, row_stride, matrix_stride = count, blocks * count, 1
    for i, r, c in product(range(count), range(rows), range(blocks * per_block)):
        element = scene.get("gm", source_of(i, r, c), size) if c < columns else bytes(size)
        block = i * matrix_stride + r * row_stride + c // per_block * block_stride
        scene.put("cbuf", 96 + 32 * block + c % per_block * size, element)
    return count, rows, columns, row_stride, block_stride, matrix_stride


@seeds(30)
def test_nd2nz(seed):
    scene = Scene(seed, "cbuf")
    dtype = scene.choice([*CUBE_TYPES, int16, uint16])
    size, pitch, apart = dtype.size, scene.randint(1, 90), scene.randint(0, 2000)
    count, rows, columns, row_stride, block_stride, matrix_stride = expect_nz(
        scene, size, lambda i, r, c: 3 + (i * apart + r * pitch + c) * size
    )
    name = "copy_gm_to_cbuf_multi_nd2nz_" + {1: "b8", 2: "b16", 4: "b32s"}[size]
    fields = {"nd_num": count, "n_value": rows, "d_value": columns, "src_nd_matrix_stride": apart, "src_d_value": pitch}
    fields |= {"dst_nz_c0_stride": block_stride, "dst_nz_n_stride": row_stride}
    fields |= {"dst_nz_matrix_stride": matrix_stride * 32 // size}
    scene.check(
        lambda gm: getattr(cce, name)(cbuf(dtype, 96), at(gm, 3, dtype), 0, *fields.values()),
        lambda gm: getattr(cce, name)(cbuf(dtype, 96), at(gm, 3, dtype), *words(name, **fields)),
    )


@seeds(20)
@pytest.mark.parametrize("copy", [copy_gm_to_cbuf_multi_nd2nz, copy_gm_to_cbuf_multi_dn2nz])
def test_to_nz_on_the_950(copy, seed):
    scene = Scene(seed, "cbuf", target="dav-3510")
    dtype = scene.choice(CUBE_TYPES)
    pitch, apart = scene.randint(1, 90) * dtype.size, scene.randint(0, 2000) * dtype.size
    down, along = (pitch, dtype.size) if copy is copy_gm_to_cbuf_multi_nd2nz else (dtype.size, pitch)
    count, rows, columns, *strides = expect_nz(scene, dtype.size, lambda i, r, c: i * apart + r * down + c * along)

    def body(gm):
        set_mte2_nz_para(sum(field << 16 * n for n, field in enumerate((count, *strides))))
        copy(cbuf(dtype, 96), gm.cast(dtype), 0, pitch, 0, rows, columns, apart, False)

    scene.check(body)


@pytest.mark.parametrize(("rows", "expected"), [(3, []), (4, ["uninitialized"])])
def test_rows_are_filled_up_but_fractals_are_not(rows, expected):
    def body(matrix, out):
        copy_gm_to_cbuf_multi_nd2nz_b16(cbuf(half, 0), matrix, 0, 1, 3, 5, 0, 5, 16, 1, 1)
        pipe_barrier(PIPE_ALL)
        copy_cbuf_to_gm(out, cbuf(half, 0), 0, 1, rows, 0, 0)

    assert run(body, np.ones(15, np.float16), np.ones(64, np.float16), core="cube", keep_going=True).codes == expected


@pytest.mark.parametrize(
    ("operands", "expected"),
    [
        ((1, 16, 32, 0, 32, 16, 1, 0), []),
        ((1, 1, 16, 0, 0, 0, 0, 0), []),
        ((0, 16, 32, 0, 0, 0, 0, 0), []),
        ((1, 16, 32, 0, 32, 15, 1, 0), ["overlap"]),
        ((2, 16, 16, 0, 32, 16, 1, 16), ["overlap"]),
        ((2, 16, 16, 0, 32, 16, 1, 264), ["alignment"]),
        ((2, 16, 16, 0, 32, 16, 1, 0), ["operand"]),
        ((1, 16, 32, 0, 0, 16, 1, 0), ["operand"]),
        ((1, 16, 32, 0, 32, 16, 0, 0), ["operand"]),
        ((1, 16385, 1, 0, 1, 1, 1, 1), ["operand"]),
        ((4095, 16384, 65535, 1, 1, 1, 1, 16), ["out-of-bounds"]),
    ],
)
def test_rules(operands, expected):
    assert findings(lambda gm: copy_gm_to_cbuf_multi_nd2nz_b16(cbuf(half, 0), gm.cast(half), 0, *operands)) == expected


def test_the_suffix_fixes_the_element_size():
    assert findings(lambda gm: copy_gm_to_cbuf_multi_nd2nz_b16(cbuf(uint8, 0), gm, 0, 0)) == ["dtype"]


@pytest.mark.parametrize(
    ("para", "small", "expected"),
    [(None, 0, ["unset-register"]), (1, 0, ["overlap"]), (0x10001, 0, []), (1, 1, [])],
)
def test_rules_on_the_950(para, small, expected):
    def body(gm):
        if para:
            set_mte2_nz_para(para)
        copy_gm_to_cbuf_multi_nd2nz(cbuf(uint8, 0), gm, 0, 4, 0, 2, 4, 0, small)

    assert findings(body, target="dav-3510") == expected


@seeds(12)
def test_small_c0_packs_rows_of_four_elements(seed):
    scene = Scene(seed, "cbuf", target="dav-3510")
    dtype, by_columns = scene.choice([uint8, half, float32]), seed % 2
    size, rows, columns = np.dtype(dtype).itemsize, scene.randint(1, 11), scene.randint(1, 4)
    for i in range(2):
        scene.put("cbuf", 256 * i, bytes(-(-rows * 4 * size // 32) * 32))
        for r in range(rows):
            for c in range(columns):
                source = 1000 * i + (48 * c + r * size if by_columns else 48 * r + c * size)
                scene.put("cbuf", 256 * i + (4 * r + c) * size, scene.get("gm", source, size))
    copy = copy_gm_to_cbuf_multi_dn2nz if by_columns else copy_gm_to_cbuf_multi_nd2nz
    operands = 0, 48, 0, rows, columns, 1000, True
    scene.check(lambda gm: (set_mte2_nz_para(8 << 48 | 2), copy(cbuf(dtype, 0), gm.cast(dtype), *operands)))
