"""Holds the Python calls against the vendor's C++ library, so it needs the toolkit.

Each case is one text for both languages. Both must leave the same bytes. Unless the library takes several steps of its
own choosing, both must also issue the same instructions, with the same operands, under the same mask.
"""
# ruff: noqa: E501

import functools
import os
import re
from itertools import product

import numpy as np
import pytest

import cceinterp as ci
from cceinterp import ascendc, cce
from cceinterp._machine.settings import configured
from cceinterp._machine.watcher import Watcher
from cceinterp._memory.pointer import Pointer
from tests.cxx.conftest import require_compiler

pytestmark = pytest.mark.skipif(not os.environ.get("CCEINTERP_TOOLKIT"), reason="needs the vendor's toolkit")

TYPES = {"h": "half", "f": "float", "s": "int16_t", "i": "int32_t", "u": "uint32_t", "b": "uint8_t", "c": "int8_t"}
TYPES |= {"w": "uint16_t", "l": "int64_t", "g": "bfloat16_t", "q": "uint64_t"}
# A tensor is a letter for its type, and one of these. x and y hold numbers, and o offsets that lie within x.
PLACES = {"z": "VECOUT 0", "x": "VECIN 16384", "y": "VECIN 32768", "o": "VECIN 49152", "t": "VECCALC 65536"}
PLACES |= {"l1": "A1 0", "a": "A2 0", "b": "B2 0", "c": "CO1 0"}
TENSOR = re.compile(rf"\b([{''.join(TYPES)}])_({'|'.join(PLACES)}|gm)\b")
UNARY, BINARY = ("UnaryRepeatParams(2, 1, 16, 8)", "BinaryRepeatParams(1, 2, 1, 8, 16, 0)")


def cases(pattern, *choices):
    return [pattern.format(*chosen) for chosen in product(*(c.split() if isinstance(c, str) else c for c in choices))]


def casts(pairs, modes):
    return [f"Cast({to}_z, {of}_x, RoundMode::CAST_{mode}, 100)" for of, to in pairs.split() for mode in modes.split()]


VECTOR = [
    *cases(
        "{0}({1}_z, {1}_x, {1}_y, {2})", "Add Div Max MulAddDst FusedMulAdd AddRelu", "h f", ["77", f"33, 2, {BINARY}"]
    ),
    *cases("{0}({1}_z, {1}_x, {1}_y, 90)", "And Or", "s i u"),
    *cases("{0}({1}_z, {1}_x, {2})", "Abs Relu Exp", "h f", ["1", f"64, 3, {UNARY}"]),
    *cases("{0}(f_z, f_x, 1.5f, {1})", "Adds Muls Maxs LeakyRelu Axpy", ["200", f"9, 2, {UNARY}"]),
    *cases("ShiftRight(i_z, i_x, 3, {})", ["70", f"64, 1, {UNARY}, true"]),
    *cases("Duplicate(f_z, 2.5f, {})", ["70", "17, 2, 2, 16"]),
    *casts("hf ch bh gf sf il", "NONE") + casts("fh fi hi hs ff fg fs fl if sh", "RINT FLOOR ROUND TRUNC"),
    "SetDeqScale(half(0.5f)); Cast(h_z, i_x, RoundMode::CAST_NONE, 64)",
    "SetMaskCount(); SetVectorMask<float, MaskMode::COUNTER>(99); Abs<float, false>(f_z, f_x, 1, 1, UnaryRepeatParams()); SetMaskNorm()",
    *cases(
        "SetVectorMask<half>({}); Abs<half, false>(h_z, h_x, 1, 2, UnaryRepeatParams()); ResetMask()", ["70", "5, 9"]
    ),
    *cases("{0}({1}_z, {1}_x, 3, 64, 2, 1, 8)", "BlockReduceSum BlockReduceMax BlockReduceMin PairReduceSum", "h f"),
    *cases("WholeReduceSum({0}_z, {0}_x, 50, 3, 2, 1, 7)", "h f"),
    *cases("WholeReduce{}(f_z, f_x, 50, 3, 1, 1, 8, ReduceOrder::ORDER_{})", "Max Min", "INDEX_VALUE ONLY_VALUE"),
    *cases("{}<ReduceType::{}>(h_z, h_x, 96, 3, 1, 1, 8)", "ReduceRepeat ReduceDataBlock", "SUM MAX MIN"),
    *cases("ReduceSum({0}_z, {0}_x, {0}_t, {1})", "h f", "1 100 3000"),
    *cases("Compare(b_z, {0}_x, {0}_y, CMPMODE::{1}, {2})", "h f", "LT GE NE", ["256", "1, 4, BinaryRepeatParams()"]),
    *cases("{}(b_z, f_x, 0.5f, CMPMODE::{}, 512)", "Compares CompareScalar", "GT EQ LE"),
    *cases("Brcb({0}_z, {0}_x, 3, BrcbRepeatParams({1}))", "h f", ["1, 8", "2, 16"]),
    *cases("Gather({0}_z, {0}_x, u_o, 64, {1})", "h f", ["5", "300", "40, 2, 16"]),
    "Transpose(h_z, h_x)",
    *cases("SetAtomic{}<{}>(); DataCopy(f_gm, f_x, 64); SetAtomicNone()", "Add Max Min", "float int16_t"),
    *cases("DataCopy({}, DataCopyParams(3, 2, 1, 4))", ["h_z, h_gm", "f_gm, f_x", "f_z, f_x"]),
    *cases(
        "DataCopyPad(h_z, h_gm, DataCopyParams(2, 38, 6, 1), DataCopyPadParams({}))",
        ["true, 1, 2, 9", "false, 0, 0, 0"],
    ),
    "SyncAll()",
    "CrossCoreSetFlag<0, PIPE_MTE3>(3); CrossCoreWaitFlag(3)",
]
IN_STEPS = [
    *cases("ReduceSum({0}_z, {0}_x, {0}_t, {1})", "h f", ["60, 1, 8", "33, 20, 8", "8, 300, 1"]),
    *cases(
        "Reduce{0}({1}_z, {1}_x, {1}_t, {2}, true)", "Max Min", "h f", ["7", "1000", "2048", "40, 9, 8", "8, 300, 1"]
    ),
    *cases("Select(f_z, b_y, f_x, {}, {})", ["f_y, SELMODE::VSEL_CMPMASK_SPR"], ["100", "64, 2, BinaryRepeatParams()"]),
    *cases("Select(h_z, b_y, h_x, h_y, SELMODE::VSEL_TENSOR_TENSOR_MODE, {})", ["700", "90, 3, BinaryRepeatParams()"]),
    *cases("Select(f_z, b_y, f_x, 7.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, {})", ["700", "50, 3, BinaryRepeatParams()"]),
]
CUBE = [
    *cases("LoadData({0}_{1}, {0}_{2}, LoadData2DParams(2, 2, 1, 0, 1, false, {3}))", "h s c", "a b", "l1 gm", "0 1"),
    *cases("LoadData(h_l1, h_gm, LoadData2DParams(2, 2, 1, 0, 0, false, {}))", "0 1"),
    *cases("LoadDataWithTranspose({0}_{1}, {0}_l1, LoadData2dTransposeParams(1, 2, 1, 1, 0))", "h c", "a b"),
    *cases("DataCopy({0}_l1, {0}_gm, Nd2NzParams(2, 20, 24, 640, 32, 32, 1, 1024))", "h f"),
    *cases("Mmad(f_c, h_a, h_b, MmadParams(32, 16, 48, {}))", ["0, false, true", "true, 0, false, false, false"]),
    *cases(
        "Fixpipe<{0}, CFG_{1}>({2}, FixpipeParamsV220(32, 16, 16, 64, {3}, QuantMode_t::{4}, 1056964608, 1, 0, 0, 0))",
        ["half, float"], "NZ ROW_MAJOR", ["h_gm, f_c"], "true false", "F322F16",
    ),
    *cases(
        "Fixpipe<half, int32_t, CFG_NZ>({}, i_c, FixpipeParamsV220(32, 16, 16, 64, false, QuantMode_t::DEQF16, 1056964608, 1, 0, 0, 0))",
        "h_gm h_l1",
    ),
]  # fmt: skip


def only(suite, pattern):
    return [text for text in suite if re.match(pattern, text)]


SUITES = {
    ("dav-c220", "vector"): VECTOR + IN_STEPS,
    ("dav-c220", "cube"): CUBE,
    ("dav-m200", "vector"): [
        *only(VECTOR, r"(Add|Div|Max|MulAddDst|FusedMulAdd|Abs|Relu|Exp|Adds|Muls|Maxs|LeakyRelu|Axpy|Duplicate)\("),
        *only(VECTOR, r"(And|Or)\(s_|SetMaskCount|SetVectorMask|Transpose|DataCopy\("),
        *casts("hf ch bh fh", "NONE") + casts("fi hi", "RINT FLOOR ROUND TRUNC"),
    ],
    ("dav-m200", "cube"): only(CUBE, r"LoadData\([hc]_|Mmad"),
    ("dav-3510", "vector"): only(VECTOR, r"DataCopy|SetAtomic"),
    ("dav-3510", "cube"): [
        *only(CUBE, r"LoadData\(._[ab], ._l1|LoadDataWithTranspose\(._b|DataCopy|Mmad"),
        *(text.replace("16, 64,", "16, 256,") for text in only(CUBE, "Fixpipe")),  # NZ's dstStride counts elements here
        *cases("LoadData({0}_{1}, {0}_l1, LoadData2DParamsV2(1, 2, 2, 4, 5, 6, {2}, 0))", "h f", "a b", "true false"),
    ],
}
START = {"vector": "DataCopy(b_z, b_gm, 65536); PipeBarrier<PIPE_ALL>()", "cube": "PipeBarrier<PIPE_ALL>()"}
END = {"vector": "PipeBarrier<PIPE_ALL>(); DataCopy(b_gm[16384], b_z, 16384)", "cube": ""}


def in_cxx(text):
    def tensor(match):
        position, _, address = PLACES.get(match[2], "").partition(" ")
        size = f"65536 / sizeof({TYPES[match[1]]})"
        local = f"LocalTensor<{TYPES[match[1]]}>(TPosition::{position}, {address}, {size})"
        return local if position else f"in_gm<{TYPES[match[1]]}>(data)"

    return TENSOR.sub(tensor, text)


def in_python(text):
    text = in_cxx(text).replace("QuantMode_t::", "").replace("::", ".").replace(" / ", " // ")
    text = re.sub(r"(?<=\d)f\b", "", text).replace("<", "[").replace(">", "]")
    return re.sub(r"\b(u?int\d+|bfloat16)_t\b", r"\1", re.sub(r"\bfloat\b", "float32", text))


class InGm:
    def __getitem__(self, dtype):
        def made(pointer):
            (tensor := ascendc.GlobalTensor[dtype]()).SetGlobalBuffer(pointer.cast(dtype))
            return tensor

        return made


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    require_compiler()
    return functools.cache(lambda target, core: built(target, core, tmp_path_factory.mktemp(core)))


def built(target, core, folder):
    branches = "\n".join(f"case {n}: {in_cxx(text)}; break;" for n, text in enumerate(SUITES[target, core]))
    (path := folder / f"{core}.cpp").write_text(f"""#include "kernel_operator.h"
using namespace AscendC;
template <class T> __aicore__ GlobalTensor<T> in_gm(GM_ADDR data) {{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T *)data);
    return tensor;
}}
__global__ __aicore__ void kernel(GM_ADDR data, int chosen) {{
    TPipe pipe;
    {in_cxx(START[core])};
    switch (chosen) {{\n{branches}\n}}
    {in_cxx(END[core])};
}}""")
    return ci.compile(path, target=target, core=core).kernel


class Work(Watcher):
    """The instructions that touch memory, with what they have captured."""

    def __init__(self):
        self.seen = []

    def committing(self, instruction):
        plan = instruction.plan
        if plan.intrinsic:
            values = [(a.space, int(a)) if isinstance(a, Pointer) else float(a) for a in instruction.args]
            while values and values[-1] == 0:  # an overload may leave these out
                values.pop()
            self.seen.append((plan.name, values, dict(plan.registers)))


def outcome(launch, data):
    with configured(work := Work(), checks=False):
        launch(data)
    return work.seen


@pytest.mark.filterwarnings("ignore::cceinterp.KernelWarning")
@pytest.mark.parametrize(("target", "core", "text"), [(*key, text) for key, suite in SUITES.items() for text in suite])
def test_both_do_the_same(target, core, text, kernels):
    choose = np.random.default_rng(0)
    numbers = choose.standard_normal(49152 // 2).astype(np.float16)  # two of them make a finite float too
    start = np.concatenate([numbers.view(np.uint8), (4 * choose.integers(0, 900, 4096, np.uint32)).view(np.uint8)])

    @ci.kernel(target=target, core=core)
    def ours(data):
        names = {**vars(cce), **vars(ascendc), "true": True, "false": False, "in_gm": InGm(), "data": data}
        exec(in_python(f"TPipe(); {START[core]}; {text}; {END[core]}"), names)

    data, theirs = start.copy(), kernels(target, core)
    expected = outcome(lambda data: theirs[1](data, SUITES[target, core].index(text)), data)
    result, data[:] = data.copy(), start
    issued = outcome(ours[1], data)
    np.testing.assert_array_equal(data, result)
    assert issued == expected or text in IN_STEPS
