"""The elementwise calls, and the synchronisation that the compiler adds around them."""

import numpy as np
import pytest

from cceinterp import ascendc
from cceinterp.ascendc import *
from cceinterp.cce import *
from tests.ascendc.support import C220, C310, M200, at, in_gm, issued
from tests.harness import codes, run

UB = TPosition.VECCALC
ORACLES = {
    **{"Add": np.add, "Sub": np.subtract, "Mul": np.multiply, "Div": np.divide, "Max": np.maximum, "Min": np.minimum},
    **{"And": np.bitwise_and, "Or": np.bitwise_or},
}
UNARY = {"Exp": np.exp, "Ln": np.log, "Abs": np.abs, "Sqrt": np.sqrt, "Not": np.invert}
UNARY |= {"Rsqrt": lambda x: x**-0.5, "Reciprocal": lambda x: 1 / x, "Relu": lambda x: np.maximum(x, 0)}
SCALAR = {"Adds": np.add, "Muls": np.multiply, "Maxs": np.maximum, "Mins": np.minimum}
SCALAR |= {"ShiftLeft": np.left_shift, "ShiftRight": np.right_shift, "Axpy": lambda x, s: x * s + 7}
SCALAR |= {"LeakyRelu": lambda x, s: np.where(x < 0, x * s, x)}


@pytest.mark.parametrize("form", ["count", "mask", "bits"])
@pytest.mark.parametrize("name", [*ORACLES, *UNARY, *SCALAR, "Duplicate"])
def test_each_call_matches_numpy_and_keeps_the_other_lanes(name, form):
    dtype = np.int16 if name in ("And", "Or", "Not", "ShiftLeft", "ShiftRight") else np.float32
    low = 1 if name in ("Ln", "Sqrt", "Rsqrt", "Reciprocal", "Div") else -9
    data = np.random.default_rng(1).uniform(low, 9, (3, 256)).astype(dtype)
    data[0] = 7
    lanes, index = 256 // data.itemsize, np.arange(256)
    active = {"count": index < 150, "mask": index % lanes < 37, "bits": (index % lanes < 64) & (index % 2 == 0)}[form]
    strides = (1, 8) if name == "Duplicate" else (BinaryRepeatParams() if name in ORACLES else (1, 1, 8, 8),)
    extent = (
        (150,) if form == "count" else (37 if form == "mask" else [0x5555_5555_5555_5555, 0], 256 // lanes, *strides)
    )

    def body():
        dst, x, y = (at(UB, dtype, 256, n * data[0].nbytes) for n in range(3))
        operands = (x, y) if name in ORACLES else (x,) if name in UNARY else (x, 2) if name in SCALAR else (2,)
        getattr(ascendc, name)(dst, *operands, *extent)

    _, x, y = data
    result = ORACLES[name](x, y) if name in ORACLES else UNARY[name](x) if name in UNARY else None
    result = SCALAR.get(name, lambda x, s: s)(x, 2) if result is None else result
    got = run(body, memory={"ubuf": data}).memory["ubuf"].view(dtype)[:256]
    np.testing.assert_allclose(got, np.where(active, result, 7), rtol=5e-3 if name[0] == "R" else 1e-5, atol=1e-6)


@pytest.mark.parametrize(
    ("source", "target", "mode", "oracle"),
    [
        (np.float32, np.float16, RoundMode.CAST_NONE, lambda x: x),
        (np.float16, np.float32, RoundMode.CAST_NONE, lambda x: x),
        (np.float32, np.int32, RoundMode.CAST_FLOOR, np.floor),
        (np.float32, np.int32, RoundMode.CAST_CEIL, np.ceil),
        (np.float16, np.int32, RoundMode.CAST_RINT, np.rint),
        (np.float16, np.int8, RoundMode.CAST_TRUNC, np.trunc),
        (np.float32, np.int16, RoundMode.CAST_ROUND, lambda x: np.trunc(x + np.copysign(0.5, x))),
    ],
)
def test_cast(source, target, mode, oracle):
    x = (np.arange(-150, 150) / 4).astype(source)
    outcome = run(lambda: Cast(at(UB, target, 300, 2048), at(UB, source, 300), mode, 300), memory={"ubuf": x})
    np.testing.assert_array_equal(outcome.memory["ubuf"][2048:].view(target)[:300], oracle(x).astype(target))


def test_what_a_call_cannot_do():
    def call(name, *dtypes, rest=(8,), **how):
        return codes(
            lambda: getattr(ascendc, name)(*(at(UB, t, 128, 1024 * n) for n, t in enumerate(dtypes)), *rest), **how
        )

    assert call("Add", half, half, float32) == call("Cast", int8, float32, rest=(RoundMode.CAST_RINT, 8)) == ["dtype"]
    assert call("Cast", int32, float32, rest=(RoundMode.CAST_NONE, 8)) == ["operand"]
    assert call("Abs", float32, float32, rest=(65, 1, ())) == call("Abs", half, half, rest=(8, 1)) == ["operand"]
    assert call("Abs", half, half, target=C310) == ["unsupported"]


def test_a_false_is_set_mask_leaves_the_mask_alone():
    tensor = lambda: at(UB, half, 128)  # noqa: E731
    assert [call[0] for call in issued(lambda: Abs[half, False](tensor(), tensor(), 0, 1, ()))] == ["vabs"]


@pytest.mark.parametrize("target", [C220, M200])
def test_dependent_vector_and_scalar_calls_need_no_barrier(target):
    def body(x, z):
        a, b = at(UB, float32, 64), at(UB, float32, 64, 256)
        DataCopy(a, in_gm(x), 64)
        Duplicate(b, a.GetValue(3), 64)
        Add(b, b, a, 64)
        a.SetValue(0, b.GetValue(1))
        Mul(b, b, a, 64)
        b.SetValue(5, b.GetValue(6))
        DataCopy(in_gm(z), b, 64)

    x, z = np.arange(64, dtype=np.float32), np.zeros(64, np.float32)
    run(body, x, z, target=target)
    expected = (x + 3) * np.r_[4, x[1:]]
    expected[5] = expected[6]
    np.testing.assert_array_equal(z, expected)


def test_independent_calls_get_no_barrier():
    def body():
        a, b, c = (at(UB, half, 128, 256 * n) for n in range(3))
        Abs(b, a, 128)
        Abs(c, a, 128)

    assert "pipe_barrier" not in [call[0] for call in issued(body)]


def test_flags_by_hand():
    def body(x, flags):
        a = at(UB, float32, 64)
        DataCopy(a, in_gm(x), 64)
        for flag in flags:
            flag[HardEvent.MTE2_V](EVENT_ID1)
        Abs(a, a, 64)

    x = np.ones(64, np.float32)
    assert [codes(body, x, flags) for flags in ((SetFlag, WaitFlag), ())] == [[], ["race"]]
    assert codes(body, x, (WaitFlag,)) == ["deadlock"]
