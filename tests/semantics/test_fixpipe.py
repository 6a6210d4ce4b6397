"""The fixpipe of dav-c220 and dav-3510, against a loop over the address formulas."""

import random
from dataclasses import dataclass, field

import numpy as np
import pytest

import cceinterp as ci
from cceinterp import cce
from cceinterp._checks.values.definedness import shadow_of
from cceinterp._machine.current import current_core
from cceinterp.cce import PIPE_ALL, PIPE_FIX, PIPE_S, cbuf, cc, float32, ubuf, uint8
from tests.harness import noise, run
from tests.semantics.cube_oracle import TYPES, bits_of, put, put_nibble, quantise, random_word, up

SIZE = 32768  # of each destination


def both(*rows):
    return [variant + row for row in rows for variant in ("", "V")]


SHARED = [
    *("NoQuant float32 float32", "NoQuant int32 int32", "F322F16 float32 half", "F322BF16 float32 bfloat16"),
    *both("DEQF16 int32 half", "REQ8 int32 int8", "QF322B8_PRE float32 uint8"),
]
C220 = both("SHIFTS322S16 int32 int16", "REQ4 int32 int4", "QF322S4_PRE float32 int4")
NEW = both("QF322F16_PRE float32 half", "QF322BF16_PRE float32 bfloat16", "QF322F32_PRE float32 float32")
NEW += both("QS322BF16_PRE int32 bfloat16")


@dataclass
class Case:
    """One random transfer. Strides count rows of L0C and elements of the destination."""

    row: str
    layout: str
    seed: int
    unused: int = field(default=0, repr=False)  # bits of a quantisation word

    def __post_init__(self):
        rng = self.rng = random.Random(repr(self))
        self.mode, self.source, self.output = self.row.split()
        self.m, self.src_stride, self.row_step = rng.randint(1, 20), rng.choice([0, 32, 48]), 1
        self.count, self.src_matrix, self.dst_matrix = 1, 16 * rng.randint(1, 4), 2 * rng.randint(1000, 1100)
        self.group = 8 if self.layout == "split" else {"int8": 32, "uint8": 32, "int4": 64}.get(self.output, 16)
        if self.layout in ("nz", "split"):
            self.n = {8: 8, 64: 64}.get(self.group, 16) * rng.randint(1, 2 if self.output == "int4" else 5)
            self.dst_stride = (self.m + rng.randint(0, 3)) * self.group
        else:
            self.n, self.count = rng.randint(1, 20) * 2 - (self.output != "int4") * rng.randrange(2), rng.randint(1, 3)
            self.dst_stride = (self.n if self.layout == "nd" else self.m) + 2 * rng.randint(0, 3)
        self.relu = self.seed % (4 if self.output in ("half", "int8", "uint8", "int4") else 2)
        largest = 0.05 if self.output == "int4" else 1
        self.words = [random_word(rng, largest) for _ in range(128)]
        self.slopes = [bits_of(rng.uniform(0.01, 1) * largest) for _ in range(128)]
        values = np.random.default_rng(self.seed).integers(-300, 300, 8192)
        wide = self.output in ("int16", "int32")
        self.values = (values / 2 if self.source == "float32" else values * (12345 if wide else 7)).astype(self.source)

    @property
    def memory(self):
        table = np.concatenate([np.array(self.words, np.uint64).view(np.uint32), np.array(self.slopes, np.uint32)])
        return {"cc": self.values, "fbuf": np.concatenate([np.zeros(64, np.uint32), table]), "cbuf": noise(1, SIZE)}

    def set_registers(self):
        cce.set_quant_pre(self.words[0])
        cce.set_lrelu_alpha(self.slopes[0])
        cce.set_fpc(2 << 8 | 20)

    def value(self, i, r, c):
        row = 1 + i * self.src_matrix + c // 16 * self.src_stride + r * self.row_step
        value = self.values[16 * row + c % 16].item()
        word = None if self.mode[0] in "NF" else self.words[c if self.mode[0] == "V" else 0] & ~self.unused
        slope = [None, None, self.slopes[0], self.slopes[c]][self.relu]
        value = type(value)(0) if self.relu == 1 and value < 0 else value
        return quantise(value, self.output, word, slope)

    def index(self, i, r, c):
        if self.layout in ("nd", "dn"):
            r, c = (r, c) if self.layout == "nd" else (c, r)
            return i * self.dst_matrix + r * self.dst_stride + c
        unmerged = self.group == 32 and self.n % 32 and c >= self.n - 16
        return c // self.group * self.dst_stride + r * (16 if unmerged else self.group) + c % self.group

    def expected(self, rows=None, columns=None):
        memory = noise(1, SIZE)
        for i in range(self.count):
            for r, source_r in enumerate(rows or range(self.m)):
                for c, source_c in enumerate(columns or range(self.n)):
                    value, index = self.value(i, source_r, source_c), self.index(i, r, c)
                    if self.output == "int4":
                        put_nibble(memory, 64 + index, value)
                    else:
                        put(memory, 32 + index * TYPES[self.output].itemsize, value, self.output)
        return memory

    def check(self, target, space, call):
        def body(gm):
            self.set_registers()
            call(((gm if space == "gm" else cbuf(uint8, 0)) + 32).cast(TYPES.get(self.output, cce.void)))

        gm = noise(1, SIZE)
        memory = run(body, gm, core="cube", target=target, memory=self.memory).memory
        np.testing.assert_array_equal(gm if space == "gm" else memory["cbuf"][:SIZE], self.expected())

    def call_3510(self, name, dst, *routing, packed=()):
        cce.set_loop3_para(self.count | self.src_matrix << 16 | self.dst_matrix << 32)
        cce.set_channel_para(self.row_step << 48)
        head = dst, cc(self.source, 64), 0, self.n, self.m, self.dst_stride, self.src_stride, *routing, 0, 0
        modes = getattr(cce, self.mode), self.relu, self.layout == "split", self.layout == "nd"
        arguments = (*head[:2], *packed) if packed else (*head, *modes, *[0] * 10, self.layout == "dn")
        getattr(cce, name)(*arguments)


def cases(rows, layouts):
    return [(row, layout) for row in rows for layout in layouts] + [("NoQuant float32 float32", "split")]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("row", "layout"), cases(SHARED + C220, ["nz", "nd"]))
def test_every_mode_and_layout_on_c220(row, layout, seed):
    case = Case(row, layout, seed)
    space = "gm" if case.mode == "NoQuant" else case.rng.choice(["gm", "cbuf"])
    name = f"copy_matrix_cc_to_{space}{'_b4' if case.output == 'int4' else ''}"
    bits = 4 if case.output == "int4" else 8 * TYPES[case.output].itemsize
    stride, mode = case.dst_stride if layout == "nd" else case.dst_stride * bits // 256, getattr(cce, case.mode)
    split, nd = layout == "split", layout == "nd"
    long = 0, case.n, case.m, stride, case.src_stride, 0, mode, case.relu, split, nd
    packed = case.n << 4 | case.m << 16 | stride << 32, case.src_stride | mode << 34 | case.relu << 39
    for rest in (long, (packed[0], packed[1] | split << 42 | nd << 43)):

        def call(dst, rest=rest):
            cce.set_nd_para(case.count | case.src_matrix // 16 << 16 | case.dst_matrix << 32)
            getattr(cce, name)(dst, cc(case.source, 64), *rest)

        case.check("dav-c220", space, call)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("row", "layout"), cases(SHARED + NEW, ["nz", "nd", "dn"]))
def test_every_mode_and_layout_on_3510(row, layout, seed):
    case = Case(row, layout, seed, unused=31 << 32)
    case.src_matrix += seed
    case.row_step += seed * (layout == "dn")
    space = case.rng.choice(["gm", "cbuf"])
    if space == "cbuf" and layout in ("nd", "dn"):  # which takes whole blocks
        case.dst_stride = 32
        case.n, case.m = (32, case.m) if layout == "nd" else (min(case.n, 30), 32)
    case.check("dav-3510", space, lambda dst: case.call_3510(f"copy_matrix_cc_to_{space}", dst, 0))
    mode = getattr(cce, case.mode)
    xm, xt = case.n << 4 | case.m << 16 | case.dst_stride << 32, case.src_stride | mode >> 5 << 29 | mode % 32 << 34
    xt |= case.relu << 39 | (layout == "split") << 42 | (layout == "nd") << 43 | (layout == "dn") << 62
    if seed == 0:
        case.check("dav-3510", space, lambda dst: case.call_3510(f"copy_matrix_cc_to_{space}", dst, packed=(xm, xt)))


def plant(space, values):
    core, data = current_core("the test"), values.view(np.uint8)
    memory = core.bank.memory(core.launch.target.buffers[space])
    memory.data[: data.size], shadow_of(core.launch, memory)[: data.size] = data, 0


@pytest.mark.parametrize("layout", ["nz", "nd"])
@pytest.mark.parametrize(("dual", "sub_block"), [(0, 0), (0, 1), (1, 0), (2, 1)])
def test_the_950_writes_to_either_ub_or_shares_the_matrix(layout, dual, sub_block):
    case, found = Case("NoQuant float32 float32", layout, 0), {}
    case.m, case.n, case.src_stride, case.dst_stride = 6, 64, 16, 112

    @ci.kernel(core="mix", target="dav-3510")
    def kernel():
        if cce.is_cube():
            plant("cc", case.values)
            cce.wait_flag_dev(PIPE_S, 0)
            case.call_3510("copy_matrix_cc_to_ub", ubuf(float32, 32), dual, sub_block)
            cce.ffts_cross_core_sync(PIPE_FIX, 0x121)
        else:
            plant("ubuf", noise(1, SIZE))
            cce.ffts_cross_core_sync(cce.PIPE_MTE3, 0x021)
            cce.wait_flag_dev(PIPE_S, 1)
            cce.pipe_barrier(PIPE_ALL)
            found[cce.get_subblockid()] = ci.peek(ubuf(uint8, 0), SIZE)

    assert kernel[1]().diagnostics == []
    for core in (0, 1):
        if dual:
            part = (
                {"rows": range(3 * core, 3 * core + 3)} if dual == 1 else {"columns": range(32 * core, 32 * core + 32)}
            )
            np.testing.assert_array_equal(found[core], case.expected(**part))
        else:
            np.testing.assert_array_equal(found[core], case.expected() if core == sub_block else noise(1, SIZE))


def converted(values, output, mode, word=0, ctrl=None, before=None):
    out = np.zeros(len(values), TYPES[output]) if before is None else before

    def body(dst):
        if ctrl is not None:
            cce.set_ctrl(ctrl)
        if before is not None:
            cce.set_atomic_add()
            cce.set_atomic_f16()
        cce.set_quant_pre(word)
        cce.set_nd_para(1)
        cce.copy_matrix_cc_to_gm(dst, cc(float32, 0), 0, len(values), 1, 1, 16, 0, mode, 0, False, True)

    run(body, out, core="cube", memory={"cc": np.array(values, np.float32)})
    return out.astype(np.float64)


def test_ties_limits_and_subnormals_of_half():
    values = [1 + 2**-11, 1 + 3 * 2**-11, 2**-25, 3 * 2**-25, 65519.9, 65520, -np.inf, np.nan]
    kept = [1, 1 + 2**-9, 0, 2**-23, 65504]
    np.testing.assert_array_equal(converted(values, "half", cce.F322F16), [*kept, np.inf, -np.inf, np.nan])
    np.testing.assert_array_equal(converted(values, "half", cce.F322F16, ctrl=0), [*kept, 65504, -65504, 0])


def test_bytes_round_to_even_and_saturate_before_and_after_the_offset():
    values, word = [0.5, 1.5, -2.5, 1000, -np.inf, np.nan], bits_of(1) | 1 << 46
    assert converted(values, "int8", cce.QF322B8_PRE, word).tolist() == [0, 2, -2, 127, -128, 0]
    assert converted([1000, 100], "int8", cce.QF322B8_PRE, word | 312 << 37).tolist() == [255 - 200, -100]


def test_an_atomic_fixpipe_adds_the_converted_values():
    assert converted([1.5, -2], "half", cce.F322F16, before=np.array([10, 20], np.float16)).tolist() == [11.5, 18]


def test_nz_output_on_c220_takes_whole_groups_of_columns():
    out, values = np.zeros(64, np.float32), np.arange(1, 513, dtype=np.float32)

    def body(dst):
        cce.copy_matrix_cc_to_gm(dst, cc(float32, 0), 0, 17, 1, 2, 16, 0, 0, 0, False, False)

    run(body, out, core="cube", memory={"cc": values})
    assert out.tolist() == [*values[:16], *values[256:272], *[0] * (64 - up(17))]


def test_get_fpc_returns_what_was_set():
    def body():
        cce.set_fpc(0x0203)
        return cce.get_fpc()

    assert run(body, core="cube").value == 0x0203


def test_an_overlap_of_nz_output_names_the_unit_of_the_stride():
    def body(gm):
        cce.copy_matrix_cc_to_gm(gm, cc(float32, 0), 0, 32, 16, 16, 16, 0, 0, 0, False, False)

    outcome = run(body, np.zeros(512, np.float32), core="cube", memory={"cc": noise(0, 2048)}, keep_going=True)
    assert outcome.codes == ["overlap"] and "32 bytes without NZ2ND_EN" in outcome.diagnostics[0].hint
