from itertools import product

import numpy as np
import pytest

import cceinterp as ci
from cceinterp import cce
from cceinterp.cce import *
from tests.harness import run
from tests.semantics.copies.scene import CUBE_TYPES, Scene, at, findings, seeds, words


def matrix(data, bits):
    """The 16 rows of a fractal, as integers."""
    number = int.from_bytes(data, "little")
    return np.array([number >> shift & (1 << bits) - 1 for shift in range(0, 4096, bits)]).reshape(16, -1)


def fractal(rows, bits):
    return sum(int(value) << n * bits for n, value in enumerate(rows.flat)).to_bytes(512, "little")


@seeds(8)
@pytest.mark.parametrize("target", ["dav-c220", "dav-m200"])
@pytest.mark.parametrize("path", ["cbuf ca", "cbuf cb", "gm ca", "gm cb", "gm cbuf"])
def test_load2d(path, target, seed):
    source, destination = path.split()
    scene = Scene(seed + 8 * len(path), *sorted({source, destination} - {"gm"}), target=target)
    dtype = half if seed % 2 else scene.choice(CUBE_TYPES if target == "dav-c220" else [int8, uint8])
    repeat, stride, gap, backwards = scene.up_to(6, 3, 2, 1)
    first, transpose = scene.randint(15, 20), [dtype.size == 2 and seed % 4 == 1] * (source == "cbuf")
    for i in range(repeat):
        data = scene.get(source, 32 + 512 * (first - i * stride if backwards else first + i * stride), 512)
        scene.put(destination, 512 * (1 + i * (gap + 1)), fractal(matrix(data, 16).T, 16) if any(transpose) else data)
    name = f"load_{source}_to_{destination}"
    config = ci.encode(name, base_idx=first, repeat=repeat, src_stride=stride, dst_gap=gap)

    def call(*operands, suffix=""):
        dst, load = getattr(cce, destination)(dtype, 512), getattr(cce, name + suffix)
        return lambda gm: load(dst, at(gm, 32, dtype) if source == "gm" else cbuf(dtype, 32), *operands)

    counts = first, repeat, stride
    scene.check(call(*counts, gap, 0, *transpose, backwards), call(*counts, gap, 0, False, *transpose, backwards))
    scene.check(call(config, *transpose, backwards))
    if not backwards:
        scene.check(call(config, *transpose), *[call(*counts, 0, *transpose)] * (gap == 0))
    if target == "dav-c220" and destination != "cbuf" and not any(transpose):
        scene.check(call(*counts, gap, 0, *transpose, backwards, suffix="_s4"))


def expect_transposed(scene, space, bits, sources, frac_gap, gap):
    """`sources` has, for each repeat, the numbers of the fractals that make its square."""
    join, split = (np.hstack, np.hsplit) if bits == 32 else (np.vstack, np.vsplit)
    for i, numbers in enumerate(sources):
        square = join([matrix(scene.get("cbuf", 512 * number, 512), bits) for number in numbers])
        for j, part in enumerate(split(square.T, len(numbers))):
            scene.put(space, 512 * (i * (gap + 1) + j * (frac_gap + 1)), fractal(part, bits))


def gaps(scene, repeat, joined):
    return scene.choice([(0, joined - 1 + scene.randint(0, 2)), (repeat - 1 + scene.randint(0, 2), 0)])


@seeds(5)
@pytest.mark.parametrize(
    ("space", "dtype", "bits", "joined"),
    [
        ("cb", void, 4, 4),
        *((s, *rest) for s in ("ca", "cb") for rest in [(int8, 8, 2), (half, 16, 1), (float32, 32, 2)]),
    ],
)
def test_transposing_loads(space, dtype, bits, joined, seed):
    scene = Scene(seed + bits, "cbuf", space)
    repeat, stride, backwards, first = scene.randint(1, 3), *scene.up_to(3, 1), scene.randint(6, 9)
    squares = [first - i * stride if backwards else first + i * stride for i in range(repeat)]
    frac_gap, gap = gaps(scene, repeat, joined)
    expect_transposed(scene, space, bits, [range(s * joined, (s + 1) * joined) for s in squares], frac_gap, gap)
    name = f"load_cbuf_to_{space}_transpose" + "_s4" * (bits == 4)
    fields = {"index_id": first, "repeat": repeat, "src_stride": stride, "dst_gap": gap, "addrmode": backwards}
    fields["dst_frac_gap"] = frac_gap
    load, pointers = getattr(cce, name), (getattr(cce, space)(dtype, 0), cbuf(dtype, 0))
    scene.check(lambda gm: load(*pointers, *fields.values()), lambda gm: load(*pointers, *words(name, **fields)))


@seeds(6)
@pytest.mark.parametrize(("dtype", "joined"), [(float4_e2m1x2, 4), (int8, 2), (bfloat16, 1)])
def test_the_950_transposes_from_fractals_anywhere(dtype, joined, seed):
    scene = Scene(seed, "cbuf", "cb", target="dav-3510")
    repeat, first, stride, apart = scene.randint(1, 3), *scene.up_to(5, 5, 4)
    frac_gap, gap = gaps(scene, repeat, joined)
    sources = [[first + i * stride + j * (apart + 1) for j in range(joined)] for i in range(repeat)]
    expect_transposed(scene, "cb", 16 // joined, sources, frac_gap, gap)
    operands = first, repeat, stride, gap, inc, frac_gap, apart
    load = load_cbuf_to_cb_transpose_s4 if joined == 4 else load_cbuf_to_cb_transpose
    scene.check(lambda gm: load(cb(dtype, 0), cbuf(dtype, 0), *operands))


@pytest.mark.parametrize(("space", "transpose"), [("ca", False), ("ca", True), ("cb", True)])
def test_tiles_of_4_bit_floats(space, transpose):
    scene = Scene(0, "cbuf", space, target="dav-3510")
    for r, c in product(range(128), range(192)):
        byte = scene.get("cbuf", 512 * ((2 + c // 64) * 11 + 1) + r * 32 + c % 64 // 2, 1)[0]
        row, column = (c, r) if transpose else (r, c)
        at, shift = column // 64 * 13 * 512 + row * 32 + column % 64 // 2, 4 * (column % 2)
        scene.new[space][at] = scene.new[space][at] & 0xF0 >> shift | (byte >> 4 * (c % 2) & 15) << shift
    load, dst = getattr(cce, f"load_cbuf_to_{space}_s4"), getattr(cce, space)(float4_e1m2x2, 0)
    scene.check(lambda gm: load(dst, cbuf(float4_e1m2x2, 0), 1, 2, 8, 3, 11, 13, transpose))


@seeds(40)
def test_tiles_on_the_950(seed):
    source, space = [("cbuf", "ca"), ("cbuf", "cb"), ("gm", "cbuf")][seed % 3]
    scene = Scene(seed, *sorted({source, space} - {"gm"}), target="dav-3510")
    dtype, transpose = scene.choice(CUBE_TYPES), source == "cbuf" and scene.random() < 0.6
    size, per_block = dtype.size, 32 // dtype.size
    m_step, k_step = (scene.randint(1, 2) * (2 if transpose and size == odd else 1) for odd in (1, 4))
    m_start, k_start, src_stride = scene.randint(0, 3), scene.randint(3, 5), scene.choice([7, 9, -7])
    dst_stride = (k_step * per_block // 16 if transpose else m_step) + scene.randint(0, 2)
    for r, c in product(range(16 * m_step), range(per_block * k_step)):
        number = k_start * abs(src_stride) + c // per_block * src_stride + m_start + r // 16
        element = scene.get(source, 512 * number + r % 16 * 32 + c % per_block * size, size)
        row, column = (c, r) if transpose else (r, c)
        scene.put(space, column // per_block * dst_stride * 512 + row * 32 + column % per_block * size, element)
    dst, tile = getattr(cce, space)(dtype, 0), (m_start, k_start, m_step, k_step)
    if source == "gm":
        operands = m_start, k_start, dst_stride, m_step, k_step, 0, 0, 0
        scene.check(lambda gm: (set_mte2_src_para(src_stride), load_gm_to_cbuf_2dv2(dst, gm.cast(dtype), *operands)))
        return
    load = getattr(cce, f"load_cbuf_to_{space}")
    packed = m_start | k_start << 16 | m_step << 32 | k_step << 40, src_stride & 0xFFFF | dst_stride << 16
    scene.check(
        lambda gm: load(dst, cbuf(dtype, 0), *tile, src_stride, dst_stride, transpose),
        lambda gm: load(dst, cbuf(dtype, 0), *packed, transpose),
    )


@seeds(4)
def test_sparse_weights_bring_their_indices(seed):
    scene = Scene(seed, "cbuf", "cb", "sparse_index")
    first, repeat, place = scene.randint(1, 5), scene.randint(1, 5), scene.randint(1, 9)
    for i in range(repeat):
        scene.put("cb", 512 * (place + i), scene.get("cbuf", 64 + 512 * (first + i), 512))
        scene.put("sparse_index", 128 * (place + i), scene.get("cbuf", 8192 + 128 * (first + i), 128))
    dst, src = cb(int8, 512 * place), cbuf(int8, 8192 << 32 | 64)
    config = ci.encode("load_cbuf_to_cb_sp", start_id=first, repeat_time=repeat)
    scene.check(lambda gm: load_cbuf_to_cb_sp(dst, src, first, repeat), lambda gm: load_cbuf_to_cb_sp(dst, src, config))


@pytest.mark.parametrize(
    ("dtype", "load", "multiply", "side"),
    [(int8, load_cbuf_to_cb_transpose, mad, 32), (void, load_cbuf_to_cb_transpose_s4, mad_s4, 64)],
)
@pytest.mark.parametrize(("extra", "expected"), [(0, []), (2, ["uninitialized"])])
def test_unwritten_rows_become_unwritten_columns(dtype, load, multiply, side, extra, expected):
    def body(out):
        load(cb(dtype, 0), cbuf(dtype, 0), 0, 1, 0, 0, False, 0)
        pipe_barrier(PIPE_ALL)
        multiply(cc(int32, 0), ca(dtype, 0), cb(dtype, 0), 16, 6 + extra, side, 0, False, False, True)
        pipe_barrier(PIPE_ALL)
        copy_matrix_cc_to_gm(out, cc(int32, 0), 0, side, 16, 32, 16, 0, NoQuant, 0, False, False)

    memory = {"cbuf": np.ones(6 * 32, np.uint8), "ca": np.ones(512, np.uint8)}
    assert run(body, np.zeros(1024, np.int32), core="cube", memory=memory, keep_going=True).codes == expected


A, B, L1 = ca(half, 0), cb(int8, 0), cbuf(half, 0)
BYTES = L1.cast(int8)


@pytest.mark.parametrize(
    ("target", "body", "expected"),
    [
        ("dav-c220", lambda gm: load_cbuf_to_cb(B, BYTES, 0, 1, 1, 0, 0, True, inc), ["operand"]),
        ("dav-c220", lambda gm: load_cbuf_to_cb_s4(B, BYTES, 0, 1, 1, 0, 0, True, inc), ["operand"]),
        ("dav-c220", lambda gm: load_cbuf_to_ca(A, BYTES, 0, 1, 1, 0, 0, False, inc), ["dtype"]),
        ("dav-c220", lambda gm: load_cbuf_to_ca(A + 16, L1, 0, 1, 1, 0, 0, False, inc), ["alignment"]),
        ("dav-c220", lambda gm: load_cbuf_to_ca(A, L1 + 4096, 1, 3, 1, 0, 0, False, dec), ["operand"]),
        ("dav-c220", lambda gm: load_cbuf_to_ca(A, L1, 0, 129, 0, 0, 0, False, inc), ["out-of-bounds"]),
        ("dav-c220", lambda gm: load_cbuf_to_ca(A, L1, 0, 256, 0, 0, 0, False, inc), ["operand"]),
        ("dav-c220", lambda gm: load_cbuf_to_ca(A, L1, 0, 1, 1, 0, 0, True, False, inc), ["unsupported"]),
        ("dav-c220", lambda gm: load_cbuf_to_cb_transpose(B, BYTES, 0, 2, 1, 0, False, 0), ["overlap"]),
        ("dav-c220", lambda gm: load_cbuf_to_cb_transpose(B, BYTES, 0, 2, 1, 1, True, 0), ["operand"]),
        ("dav-c220", lambda gm: load_cbuf_to_cb_sp(B, cbuf(int8, 8 << 32), 0, 1), ["alignment"]),
        ("dav-c220", lambda gm: load_cbuf_to_cb_sp(B, cbuf(int8, 1 << 51), 0, 1), ["out-of-bounds"]),
        ("dav-m200", lambda gm: load_cbuf_to_ca(ca(float32, 0), cbuf(float32, 0), 0, False), ["dtype"]),
        ("dav-m200", lambda gm: load_cbuf_to_ca_transpose(A, L1, 0, 0), ["wrong-core"]),
        ("dav-3510", lambda gm: load_gm_to_ca(A, gm.cast(half), 0), ["wrong-core"]),
        ("dav-3510", lambda gm: load_cbuf_to_cb(B, BYTES, 0, 0, 1, 1, 1, 2, True), ["operand"]),
        ("dav-3510", lambda gm: load_cbuf_to_ca(ca(float32, 0), cbuf(float32, 0), 0, 0, 1, 1, 1, 1, True), ["operand"]),
        ("dav-3510", lambda gm: load_cbuf_to_ca(A, L1, 0, 0, 2, 2, 2, 1, False), ["overlap"]),
        ("dav-3510", lambda gm: load_cbuf_to_ca(A, L1, 0, 0, 0, 2, 2, 1, False), []),
        ("dav-3510", lambda gm: load_gm_to_cbuf_2dv2(L1, gm.cast(half), 0, 0, 1, 1, 2, 0, 0, 0), ["unset-register"]),
    ],
)
def test_rules(target, body, expected):
    assert findings(body, target=target) == expected
