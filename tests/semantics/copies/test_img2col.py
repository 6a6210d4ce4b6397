from itertools import product

import numpy as np
import pytest

import cceinterp as ci
from cceinterp import cce
from cceinterp.cce import *
from tests.harness import run
from tests.semantics.copies.scene import CUBE_TYPES, Scene, findings, seeds, words


def up(count, multiple):
    return -(-count // multiple) * multiple


class Convolution:
    """A random feature map and filter, with the unrolled matrix as a list of rows of integers."""

    def __init__(self, scene, bits, ring=0):
        self.bits, self.per_block = bits, 256 // bits
        pick = scene.randint
        plain = scene.random() < 0.25
        self.hk, self.wk, self.dh, self.dw, self.sh, self.sw = (1 if plain else pick(1, n) for n in (3, 3, 2, 2, 2, 2))
        self.left, self.right, self.top, self.bottom = scene.up_to(*[0 if plain else 2] * 4)
        self.height, self.width = pick(5, 8), pick(5, 8)
        rest = scene.choice([0, 0, 0, *(n for n in (4, 8, 16, 32) if 32 <= n * bits < 256)])
        self.planes = [self.per_block] * pick(0 if rest else 1, 2) + [rest] * (rest > 0)
        self.address, self.padding = 512, scene.getrandbits(bits)
        data = scene.old["cbuf"][: ring or 8192] * 8
        self.memory = int.from_bytes(data[:8192], "little")
        ys = range(-self.top, self.height + self.bottom - (self.hk - 1) * self.dh, self.sh)
        xs = range(-self.left, self.width + self.right - (self.wk - 1) * self.dw, self.sw)
        self.rows = [list(self.row(y, x)) for y, x in product(ys, xs)]

    def row(self, top, left):
        plane_start = 8 * self.address // self.bits
        for channels in self.planes:
            for kh, kw, channel in product(range(self.hk), range(self.wk), range(channels)):
                y, x = top + kh * self.dh, left + kw * self.dw
                if 0 <= y < self.height and 0 <= x < self.width:
                    index = plane_start + (y * self.width + x) * channels + channel
                    yield self.memory >> index * self.bits & (1 << self.bits) - 1
                else:
                    yield self.padding
            plane_start += self.height * self.width * channels

    def window(self, scene):
        """A legal posM, stepM, posK and stepK."""
        m, k = len(self.rows), len(self.rows[0])
        pos_m, pos_k = scene.randrange(m), scene.randrange(0, k, self.per_block)
        step_m = min(m - pos_m, 16 * scene.randint(1, 2))
        return pos_m, step_m, pos_k, min(k - pos_k, self.per_block * scene.randint(1, 4))

    def prepare(self, setter=set_fmatrix, set_padding=set_padding):
        pads = {"pad_left": self.left, "pad_right": self.right, "pad_top": self.top, "pad_bottom": self.bottom}
        setter(ci.encode("set_fmatrix", width=self.width, height=self.height, **pads))
        set_padding(sum(self.padding << shift for shift in range(0, max(16, self.bits), self.bits)))

    def fields(self, pos_m, step_m, pos_k, step_k, transpose=0, second=0):
        fields = {"step_k": step_k, "step_m": step_m, "pos_k": pos_k, "pos_m": pos_m, "stride_w": self.sw}
        fields |= {"stride_h": self.sh, "wk": self.wk, "hk": self.hk, "dilation_w": self.dw, "dilation_h": self.dh}
        fields |= {"filter_w": 0, "filter_h": 0, "transpose": transpose, "fmatrix_ctrl": second}
        return fields | {"size_channel": sum(self.planes)}

    def expect(self, scene, space, rows, columns, transposed, nz_stride=None, first=0):
        """Lays the chosen rows and columns, or their transpose, out in fractals: ZZ, or NZ with a stride."""
        tile = np.array([[self.rows[r][c] for c in columns] for r in rows])
        tile = tile.T if transposed else tile
        wide = max(16, self.per_block) if transposed and space == "ca" else self.per_block
        tile = np.pad(tile, [(0, -tile.shape[0] % 16), (0, -tile.shape[1] % wide)])
        blocks = tile.shape[1] // self.per_block
        for r, j in product(range(len(tile)), range(blocks)):
            block = tile[r, j * self.per_block :][: self.per_block]
            data = sum(int(value) << n * self.bits for n, value in enumerate(block)).to_bytes(32, "little")
            number = r // 16 * blocks + j if nz_stride is None else first + j * nz_stride + r // 16
            scene.put(space, 512 * number + r % 16 * 32, data)


@seeds(90)
def test_windows(seed):
    space, transpose = [("ca", 0), ("ca", 0), ("ca", 1), ("cb", 0), ("cb", 1)][seed % 5]
    scene, transposed = Scene(seed, "cbuf", space), space == "cb" or transpose
    dtype = scene.choice(CUBE_TYPES[2:] if transposed else [*CUBE_TYPES, void, void])
    ring, second = scene.choice([0, 0, 1024]), scene.randint(0, 1)
    conv = Convolution(scene, 4 if dtype is void else 8 * dtype.size, ring)
    pos_m, step_m, pos_k, step_k = window = conv.window(scene)
    nz_stride = up(step_k, 16) // 16 if space == "cb" else None
    conv.expect(scene, space, range(pos_m, pos_m + step_m), range(pos_k, pos_k + step_k), transposed, nz_stride)
    name, fields = f"img2colv2_cbuf_to_{space}" + "_s4" * (dtype is void), conv.fields(*window, transpose, second)

    def call(*operands):
        def body(gm):
            conv.prepare(set_fmatrix_b if second else set_fmatrix)
            set_l1_3d_size(ring)
            getattr(cce, name)(getattr(cce, space)(dtype, 0), cbuf(dtype, conv.address), *operands)

        return body

    scene.check(call(*fields.values()), call(*words(name, **fields)))


@seeds(12)
def test_repeats_form_one_matrix(seed):
    scene = Scene(seed, "cbuf", "ca")
    dtype, along_k, transpose = scene.choice([half, float32]), seed % 2, seed // 2 % 2
    while len((conv := Convolution(scene, 8 * dtype.size)).rows) < 48 or len(conv.rows[0]) < 3 * conv.per_block:
        pass
    step_m, step_k = (32, conv.per_block) if along_k else (16, 2 * conv.per_block)
    rows = [*range(step_m), *([] if along_k else range(32, 48))]
    columns = [*range(step_k), *(range(2 * step_k, 3 * step_k) if along_k else [])]
    conv.expect(scene, "ca", rows, columns, transpose)

    def body(gm):
        conv.prepare()
        set_l3d_rpt(ci.encode("set_l3d_rpt", repeat_stride=2, repeat_time=2, repeat_mode=along_k))
        img2colv2_cbuf_to_ca(ca(dtype, 0), cbuf(dtype, 512), *conv.fields(0, step_m, 0, step_k, transpose).values())

    scene.check(body)


@seeds(18)
def test_the_950_writes_nz(seed):
    space, transpose = [("ca", 0), ("ca", 1), ("cb", 0)][seed % 3]
    scene = Scene(seed, "cbuf", space, target="dav-3510")
    dtype = scene.choice(CUBE_TYPES)
    conv = Convolution(scene, 8 * dtype.size)
    pos_m, step_m, pos_k, step_k = window = conv.window(scene)
    rows, columns = range(pos_m, pos_m + step_m), range(pos_k, pos_k + step_k)
    conv.expect(scene, space, rows, columns, transpose or space == "cb", nz_stride=9, first=1)

    def body(gm):
        second = seed % 2
        conv.prepare(*[set_fmatrix_b, set_padding_b] * second)
        repeats = ci.encode("set_l3d_rpt", target="dav-3510", repeat_time=1, dst_stride=9, dst_m_position=1)
        (set_l3d_rpt_b if second else set_l3d_rpt)(repeats)
        load = getattr(cce, f"img2colv2_cbuf_to_{space}")
        load(getattr(cce, space)(dtype, 0), cbuf(dtype, 512), *conv.fields(*window, transpose, second).values())

    scene.check(body)


@seeds(4)
def test_the_coupled_core_takes_14_arguments(seed):
    scene = Scene(seed, "cbuf", "ca", target="dav-m200")
    conv = Convolution(scene, 16)
    pos_m, step_m, pos_k, step_k = window = conv.window(scene)
    conv.expect(scene, "ca", range(pos_m, pos_m + step_m), range(pos_k, pos_k + step_k), False)
    operands = *list(conv.fields(*window).values())[:10], False, sum(conv.planes)
    scene.check(lambda gm: (conv.prepare(), img2colv2_cbuf_to_ca(ca(half, 0), cbuf(half, 512), *operands)))


def load(dtype=half, height=8, width=8, **changes):
    fields = {"step_k": 32, "step_m": 16, "stride_w": 1, "stride_h": 1, "wk": 1, "hk": 1, "dilation_w": 1}
    fields |= {"dilation_h": 1, "size_channel": 64} | changes
    set_fmatrix(height << 16 | width)
    img2colv2_cbuf_to_ca(ca(dtype, 0), cbuf(dtype, 2048), *words("img2colv2_cbuf_to_ca", **fields))


def test_the_filter_bits_add_256():
    scene = Scene(0, "cbuf", "ca")
    scene.put("ca", 0, scene.get("cbuf", 2048 + 257 * 32, 32 * 3) + bytes(32 * 13))
    scene.check(
        lambda gm: load(height=1, width=260, wk=2, filter_w=1, size_channel=16, pos_k=257 * 16, step_k=16, step_m=3)
    )


@pytest.mark.parametrize(("k", "expected"), [(5, []), (6, ["uninitialized"])])
def test_definedness_is_exact_inside_a_block(k, expected):
    workspace = ci.empty((16, 16), half)
    workspace[:, :5] = 1

    def body(workspace, out):
        copy_gm_to_cbuf(cbuf(half, 2048), workspace, 0, 1, 16, 0, 0, PAD_NONE)
        pipe_barrier(PIPE_ALL)
        load(height=1, width=16, step_k=16, size_channel=16)
        pipe_barrier(PIPE_ALL)
        mad(cc(float32, 0), ca(half, 0), cb(half, 0), 16, k, 16, 0, False, False, True)
        pipe_barrier(PIPE_ALL)
        copy_matrix_cc_to_gm(out, cc(float32, 0), 0, 16, 16, 32, 16, 0, NoQuant, 0, False, False)

    out, memory = np.zeros(256, np.float32), {"cb": np.ones(256, np.float16)}
    assert run(body, workspace, out, core="cube", memory=memory, keep_going=True).codes == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (lambda gm: load(), []),
        (lambda gm: load(fmatrix_ctrl=1), ["unset-register"]),
        (lambda gm: load(fmatrix_ctrl=1, step_m=0), []),
        (lambda gm: load(height=0), []),
        (lambda gm: load(pos_k=8), ["operand"]),
        (lambda gm: load(step_k=24), ["operand"]),
        (lambda gm: load(step_k=56), []),
        (lambda gm: load(step_m=10), ["operand"]),
        (lambda gm: load(float32, step_m=10), []),
        (lambda gm: load(step_m=80), ["operand"]),
        (lambda gm: load(size_channel=35), ["operand"]),
        (lambda gm: load(stride_w=0), ["operand"]),
        (lambda gm: load(dilation_w=0), []),
        (lambda gm: load(wk=2, dilation_w=0), ["operand"]),
        (lambda gm: load(wk=9), ["operand"]),
        (lambda gm: load(int8, transpose=1), ["operand"]),
        (lambda gm: load(height=999, width=999), ["out-of-bounds"]),
        (lambda gm: load(height=999, width=999, step_m=65520, step_k=65520, size_channel=65520), ["out-of-bounds"]),
        (lambda gm: (set_l1_3d_size(1024), load()), ["out-of-bounds"]),
        (lambda gm: set_l1_3d_size(512), ["operand"]),
        (lambda gm: img2colv2_cbuf_to_cb(cb(int8, 0), cbuf(int8, 0), 0, 0), ["dtype"]),
        (lambda gm: img2colv2_cbuf_to_ub(ubuf(half, 0), cbuf(half, 0), 0, 0), ["unsupported"]),
    ],
)
def test_rules(body, expected):
    assert findings(body) == expected
