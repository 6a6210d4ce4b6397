import numpy as np
import pytest

import cceinterp as ci
from cceinterp import cce
from cceinterp.cce import *
from tests.harness import run
from tests.semantics.copies.scene import Scene, at, findings, seeds, words

PLAIN = [
    *(("dav-c220", path) for path in ("gm ubuf", "ubuf gm", "ubuf ubuf", "gm cbuf", "cbuf gm")),
    *(("dav-m200", path) for path in ("gm ubuf", "ubuf gm", "ubuf ubuf", "gm cbuf", "ubuf cbuf", "cbuf ubuf")),
    *(("dav-3510", path) for path in ("gm ubuf", "ubuf gm", "ubuf ubuf")),
]


def pointer(gm, space, address):
    return gm + address if space == "gm" else getattr(cce, space)(void, address)


@seeds(5)
@pytest.mark.parametrize(("target", "path"), PLAIN)
def test_plain_copies(target, path, seed):
    source, destination = path.split()
    scene = Scene(seed, *sorted({source, destination} - {"gm"}), target=target)
    count, length, src_gap, dst_gap, first = scene.up_to(6, 5, 4, 4, 9)
    count, length = (max(n, int(target == "dav-m200")) for n in (count, length))  # it has no empty copy
    src, dst = first * (7 if source == "gm" else 32), 8192 + first * (3 if destination == "gm" else 64)
    for i in range(count):
        burst = scene.get(source, src + i * (length + src_gap) * 32, length * 32)
        scene.put(destination, dst + i * (length + dst_gap) * 32, burst)
    name, mode = f"copy_{source}_to_{destination}", [PAD_NONE] * (path == "gm cbuf")
    config = ci.encode(name, target=target, n_burst=count, len_burst=length, src_gap=src_gap, dst_gap=dst_gap)

    def call(*operands):
        return lambda gm: getattr(cce, name)(pointer(gm, destination, dst), pointer(gm, source, src), *operands, *mode)

    scene.check(call(0, count, length, src_gap, dst_gap), call(config))


@seeds(8)
def test_byte_mode_stores_exact_lengths(seed):
    scene = Scene(seed, "ubuf")
    count, length, src_gap, dst_gap = scene.up_to(5, 100, 3, 3)
    for i in range(count):
        burst = scene.get("ubuf", i * ((length + 31) // 32 + src_gap) * 32, length)
        scene.put("gm", 5 + i * (length + 32 * dst_gap), burst)
    config = ci.encode("copy_ubuf_to_gm", n_burst=count, len_burst=length, src_gap=src_gap, dst_gap=dst_gap)
    scene.check(
        lambda gm: copy_ubuf_to_gm(gm + 5, ubuf(void, 0), 0, count, length, src_gap, dst_gap, BM_ENABLE),
        lambda gm: copy_ubuf_to_gm(gm + 5, ubuf(void, 0), config, BM_ENABLE),
    )


@pytest.mark.parametrize(("mode", "kept"), [(1, 1), (2, 2), (3, 4), (4, 8), (5, 16)])
def test_pad_modes_widen_to_a_block(mode, kept):
    scene = Scene(mode, "cbuf")
    filler = b"\x34" * 31 if mode == 1 else b"\x34\x12" * (16 - kept // 2)
    for i in range(5):
        scene.put("cbuf", 64 + i * 96, scene.get("gm", i * kept, kept) + filler)
    scene.check(lambda gm: (set_padding(0xABCD1234), copy_gm_to_cbuf(cbuf(void, 64), gm, 0, 5, 1, 0, 2, mode)))


@pytest.mark.parametrize(("mode", "kept"), [(6, 4), (7, 8), (8, 16)])
def test_pad_modes_trim_each_block(mode, kept):
    scene = Scene(mode, "cbuf")
    scene.put("cbuf", 32, b"".join(scene.get("gm", (5 * i + j) * 32, kept) for i in range(3) for j in range(3)))
    scene.check(lambda gm: copy_gm_to_cbuf(cbuf(void, 32), gm, 0, 3, 3, 2, 0, mode))


@seeds(40)
def test_unaligned_loads_pad_to_whole_blocks(seed):
    scene = Scene(seed, "ubuf")
    size = scene.choice([1, 2, 4])
    count, elements, src_gap, dst_gap, src = scene.up_to(5, 40, 50, 2, 33)
    left, right = (scene.choice([0, 0, 1, 3, 32 // size]) for _ in "lr")
    length, value, cursor = elements * size, scene.randbytes(8), 64
    for i in range(count if length else 0):
        data = scene.get("gm", src + i * (length + src_gap), length)
        filler = value[:size] if left or right else data[:size]
        row = filler * left + data + filler * right
        while len(row) % 32:
            row += filler
        scene.put("ubuf", cursor, row)
        cursor += len(row) + 32 * dst_gap
    name = f"copy_gm_to_ubuf_align_b{8 * size}"
    fields = {"n_burst": count, "len_burst": length, "left_padding_num": left, "right_padding_num": right}
    fields |= {"src_gap": src_gap, "dst_gap": dst_gap}

    def call(*operands):
        bits = int.from_bytes(value, "little")
        return lambda gm: (set_mov_pad_val(bits), getattr(cce, name)(ubuf(void, 64), gm + src, *operands))

    scene.check(call(0, *fields.values()), call(*words(name, **fields)))


@seeds(20)
def test_unaligned_stores_drop_the_rest_of_a_block(seed):
    scene = Scene(seed, "ubuf")
    size = scene.choice([1, 2, 4])
    count, elements, src_gap, dst_gap, dst = scene.up_to(5, 40, 2, 50, 33)
    length, name = elements * size, f"copy_ubuf_to_gm_align_b{8 * size}"
    for i in range(count):
        scene.put(
            "gm", dst + i * (length + dst_gap), scene.get("ubuf", i * ((length + 31) // 32 + src_gap) * 32, length)
        )
    packed = words(name, n_burst=count, len_burst=length, src_gap=src_gap, dst_gap=dst_gap)
    scene.check(
        lambda gm: getattr(cce, name)(gm + dst, ubuf(void, 0), 0, count, length, 0, 0, src_gap, dst_gap),
        lambda gm: getattr(cce, name)(gm + dst, ubuf(void, 0), *packed),
    )


@seeds(12)
@pytest.mark.parametrize(("target", "unit"), [("dav-c220", 64), ("dav-3510", 32)])
def test_bias_table(target, unit, seed):
    scene = Scene(seed, "cbuf", "bt", target=target)
    dtype = scene.choice([half, bfloat16] if target == "dav-3510" else [half])
    scene.load("cbuf", 0, np.random.default_rng(seed).normal(size=1024).astype(dtype).tobytes())
    convert, src_gap, dst_gap = scene.up_to(1, 3, 1)
    convert, count, length, cursor = convert and dtype is half, scene.randint(1, 3), scene.randint(1, 2), 64
    for i in range(count):
        burst = scene.get("cbuf", 32 + i * (length * unit + src_gap * 32), length * unit)
        if convert or dtype is bfloat16:
            burst = np.frombuffer(burst, dtype).astype(np.float32).tobytes()
        scene.put("bt", cursor, burst)
        cursor += len(burst) + dst_gap * unit
    fields = {"conv_control": convert, "n_burst": count, "len_burst": length, "source_gap": src_gap, "dst_gap": dst_gap}
    scene.check(
        lambda gm: copy_cbuf_to_bt(64, cbuf(dtype, 32), *fields.values()),
        lambda gm: copy_cbuf_to_bt(bt(float32, 64), cbuf(dtype, 32), *fields.values()),
    )
    if target == "dav-c220":
        scene.check(lambda gm: copy_cbuf_to_bt(64, cbuf(dtype, 32), ci.encode("copy_cbuf_to_bt", **fields)))


@seeds(8)
@pytest.mark.parametrize(("target", "unit"), [("dav-c220", 128), ("dav-3510", 64)])
def test_fixpipe_buffer(target, unit, seed):
    scene = Scene(seed, "cbuf", "fbuf", target=target)
    count, length, src_gap, dst_gap = scene.up_to(4, 3, 3, 2)
    for i in range(count):
        burst = scene.get("cbuf", i * (length * unit + src_gap * 32), length * unit)
        scene.put("fbuf", 128 + i * (length + dst_gap) * unit, burst)
    fields = {"burst_num": count, "burst_len": length, "src_gap_size": src_gap, "dst_gap_size": dst_gap}
    scene.check(lambda gm: copy_cbuf_to_fbuf(fbuf(uint64, 128), cbuf(uint64, 0), *fields.values()))
    if target == "dav-c220":
        config = ci.encode("copy_cbuf_to_fbuf", **fields)
        scene.check(lambda gm: copy_cbuf_to_fbuf(fbuf(uint64, 128), cbuf(uint64, 0), config))


@seeds(2)
@pytest.mark.parametrize(
    ("narrow", "wide"),
    [*((t, t) for t in (half, bfloat16, float32, int32, uint32)), (half, float32), (bfloat16, float32)],
)
def test_l1_to_l0c(narrow, wide, seed):
    scene = Scene(seed, "cbuf", "cc")
    scene.load("cbuf", 0, np.random.default_rng(seed).uniform(0, 999, 4096).astype(wide).tobytes())
    length, src_gap, dst_gap = scene.randint(1, 3), scene.randint(1, 5), scene.randint(1, 2)
    for i in range(3):
        burst = scene.get("cbuf", i * (length * 256 * wide.size + src_gap * 32), length * 256 * wide.size)
        scene.put("cc", i * (length + dst_gap) * 256 * narrow.size, np.frombuffer(burst, wide).astype(narrow).tobytes())
    scene.check(lambda gm: copy_matrix_cbuf_to_cc(cc(narrow, 0), cbuf(wide, 0), 3, length, src_gap, dst_gap))


@pytest.mark.parametrize(("length", "expected"), [(20, []), (32, ["uninitialized"])])
def test_filler_is_as_defined_as_the_element_that_it_copies(length, expected):
    workspace = ci.empty(64, uint8)
    workspace[4:24] = 1

    def body(workspace, out):
        copy_gm_to_ubuf_align_b32(ubuf(void, 0), workspace, 0, 1, 24, 0, 0, 0, 0)
        pipe_barrier(PIPE_ALL)
        for byte in range(4, min(4 + length, 32)):
            out[0] = ubuf(uint8, 0)[byte]

    assert run(body, workspace, np.zeros(1, np.uint8), keep_going=True).codes[:1] == expected


@pytest.mark.parametrize(("length", "expected"), [(10, []), (11, ["uninitialized"])])
def test_a_store_reports_only_the_bytes_that_it_keeps(length, expected):
    def body(out):
        copy_ubuf_to_gm_align_b8(out, ubuf(void, 0), 0, 1, length, 0, 0, 0, 0)

    assert run(body, np.zeros(32, np.uint8), memory={"ubuf": np.ones(10, np.uint8)}, keep_going=True).codes == expected


UB, L1 = ubuf(void, 0), cbuf(void, 0)


@pytest.mark.parametrize(
    ("core", "body", "expected"),
    [
        ("vector", lambda gm: copy_gm_to_ubuf(UB, gm, 0, 4096, 1, 0, 0), ["operand"]),
        ("vector", lambda gm: copy_gm_to_ubuf(UB + 16, gm, 0, 1, 1, 0, 0), ["alignment"]),
        ("vector", lambda gm: copy_gm_to_ubuf(UB, at(gm, 2, float32), 0, 1, 1, 0, 0), ["alignment"]),
        ("vector", lambda gm: copy_gm_to_ubuf(UB, gm, 0, 1, 2049, 0, 0), ["out-of-bounds"]),
        ("vector", lambda gm: copy_gm_to_ubuf(UB, gm, 0, 1, 1, 65535, 65535), []),
        ("vector", lambda gm: copy_gm_to_ubuf(L1, gm, 0, 1, 1, 0, 0), ["address-space"]),
        ("vector", lambda gm: copy_gm_to_cbuf(L1, gm, 0, 1, 1, 0, 0, PAD_NONE), ["wrong-core"]),
        ("vector", lambda gm: copy_ubuf_to_ubuf(UB + 32, UB, 0, 2, 1, 0, 0), ["overlap"]),
        ("vector", lambda gm: copy_ubuf_to_ubuf(UB + 32, UB, 0, 4, 1, 1, 1), []),
        ("vector", lambda gm: copy_gm_to_ubuf_align_b32(UB, gm, 0, 1, 6, 0, 0, 0, 0), ["alignment"]),
        ("vector", lambda gm: copy_ubuf_to_gm_align_b16(gm, UB, 0, 1, 3, 0, 0, 0, 0), ["alignment"]),
        ("vector", lambda gm: copy_gm_to_ubuf_align_b32(UB, gm, 0, 1, 4, 9, 0, 0, 0), ["operand"]),
        ("vector", lambda gm: copy_gm_to_ubuf_align_b32(UB, gm, 0, 1, 4, 0, 1, 0, 0), []),
        ("vector", lambda gm: copy_gm_to_ubuf_align_b8(UB, gm, 0, 1, 4, 0, 0, 2**32 - 1, 2**32 - 1), []),
        ("vector", lambda gm: copy_gm_to_ubuf_align_b8(UB, gm, 0, 1, 2**21, 0, 0, 0, 0), ["operand"]),
        ("vector", lambda gm: copy_ubuf_to_gm_align_b8(gm, UB, 0, 1, 4, 1, 0, 0, 0), ["unsupported"]),
        ("cube", lambda gm: copy_gm_to_cbuf(L1, gm, 0, 2, 2, 0, 0, PAD_MODE1), ["operand"]),
        ("cube", lambda gm: copy_gm_to_cbuf(L1, gm, 0, 2, 1, 1, 0, PAD_MODE5), ["operand"]),
        ("cube", lambda gm: copy_gm_to_cbuf(L1, gm, 0, 2, 1, 0, 1, PAD_MODE6), ["operand"]),
        ("cube", lambda gm: copy_gm_to_cbuf(L1, gm, 0, 1, 1, 0, 1, PAD_MODE6), []),
        ("cube", lambda gm: copy_cbuf_to_bt(32, L1, 0, 1, 1, 0, 0), ["alignment"]),
        ("cube", lambda gm: copy_cbuf_to_bt(0, L1, 0, 1, 16, 0, 0), []),
        ("cube", lambda gm: copy_cbuf_to_bt(0, L1, 1, 1, 9, 0, 0), ["out-of-bounds"]),
        ("cube", lambda gm: copy_matrix_cbuf_to_cc(cc(float32, 0), cbuf(half, 0), 1, 1, 0, 0), ["dtype"]),
        ("cube", lambda gm: copy_matrix_cbuf_to_cc(cc(half, 0), cbuf(half, 0), 0), ["unsupported"]),
        ("cube", lambda gm: load_image_to_cbuf(cbuf(half, 0), 0, 0), ["unsupported"]),
    ],
)
def test_rules(core, body, expected):
    assert findings(body, core) == expected


PADDED = {
    "dav-c220": lambda gm: copy_gm_to_ubuf_align_b8(UB, gm, 0, 2, 8, 4, 1, 0, 0),
    "dav-3510": lambda gm: copy_gm_to_ubuf_align_v2(ubuf(uint8, 0), gm, 0, 2, 8, 4, 1, 1, 0, 8, 32),
}


@pytest.mark.parametrize("target", PADDED)
@pytest.mark.parametrize(
    ("index", "undefined"), [(3, True), (4, False), (11, False), (12, True), (36, False), (63, True)]
)
def test_padding_that_was_never_set_is_undefined_data(target, index, undefined):
    def body(gm):
        for _ in range(2):
            PADDED[target](gm)
            pipe_barrier(PIPE_ALL)
        ubuf(uint8, 0)[index]

    assert findings(body, "vector", target) == ["uninitialized"] * undefined


@pytest.mark.parametrize(("mode", "kept"), [(0, 32), (7, 8)])
def test_whole_blocks_reach_l1_on_the_950(mode, kept):
    scene = Scene(mode, "cbuf", target="dav-3510")
    for i in range(3):
        burst = b"".join(scene.get("gm", 7 + (5 * i + j) * 32, kept) for j in range(2))
        scene.put("cbuf", 32 + i * (len(burst) + 32 * (mode == 0)), burst)
    scene.check(lambda gm: copy_gm_to_cbuf_v2(cbuf(void, 32), gm + 7, 0, 3, 2, mode, 0, 3, 1))
