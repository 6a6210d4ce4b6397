"""Whatever is passed to the library, the result is a finding at the caller's line and never a traceback."""

import random

import numpy as np
import pytest

import cceinterp as ci
from cceinterp import ascendc
from cceinterp.ascendc import *
from cceinterp.cce import *
from tests.ascendc.support import C220, C310, M200, at, first_finding, in_gm
from tests.harness import run

FUNCTIONS = [getattr(ascendc, name) for name in ascendc.__all__ if callable(getattr(ascendc, name))]
FUNCTIONS = [f for f in FUNCTIONS if not hasattr(f, "__members__") and not f.__name__.endswith("TraitDefault")]
FUNCTIONS = [f for f in FUNCTIONS if not (isinstance(f, type) and f.__name__.startswith(("Copy", "MmadOp", "Mutex")))]
ODD = [None, "x", 1.5, -1, 0, 1, 16, 255, 2**31, 2**70, (), (1, 2), [1, 1, 0, 0], np.ones(3), True, half, float32, void]


def attempt(x, seed):
    """One call: of a function or a method, with arguments that are plausible, odd, or a mixture."""
    choose = random.Random(seed)
    pipe, que, buf = TPipe(), TQue[TPosition.VECIN, 1](), TBuf()
    pipe.InitBuffer(que, 2, 256)
    pipe.InitBuffer(buf, 256)
    layout = MakeFrameLayout[choose.choice([NZLayoutPtn, ZNLayoutPtn, NDExtLayoutPtn, DNLayoutPtn]), half](16, 16)
    view, atom = MakeTensor(x, layout), MakeMmad(MmadOperation())
    tensors = [in_gm(x), buf.Get[half](), *(at(TPosition[p], half, 256) for p in ("A1", "A2", "B2", "CO1"))]
    things = [*ODD, *tensors, *tensors, x, que, buf, layout, view, atom, MakeTensor(cbuf(half, 0), layout), CFG_NZ]
    things += [MakeCopy(CopyGM2L1()), TPosition.A1, Location.L1, HardEvent.V_S, PIPE_M, NZLayoutPtn, MmadParams()]
    things += [RoundMode.CAST_NONE, MakeTensorTrait[half, TPosition.A1](layout), LocalTensor[half]()]
    owners = [LocalMemAllocator(), TQue[TPosition.VECIN, 0](), pipe, que, buf, layout, view, atom, Mutex, *tensors[:2]]
    methods = [getattr(owner, name) for owner in owners for name in dir(owner) if name[0] != "_"]
    call = choose.choice([*FUNCTIONS, *methods, layout, view, view.__getitem__, tensors[1].__getitem__])
    if choose.random() < 0.5 and (hasattr(call, "_most") or call in (TQue, TQueBind, TBuf, LocalTensor, GlobalTensor)):
        call = call[tuple(choose.choices(things, k=choose.choice([1, 1, 2, 3])))]
    repr(call(*choose.choices(things, k=choose.choice([0, 1, 1, 2, 2, 3, 3, 4, 5]))))


def near_miss(x, seed):
    """A call that is right on some target, with random element types or one argument replaced."""
    choose = random.Random(seed)
    dtype = choose.choice([half] * 6 + [int8, uint64, void, np.bool_, np.dtype("V3"), np.dtype("V600")])
    gm, (ub, l1, a, b, table) = (
        in_gm(x.cast(dtype)),
        (at(TPosition[p], dtype, 1024) for p in ["VECIN", "C1", "A2", "B2", "C2"]),
    )
    c, matrix = (
        at(TPosition.CO1, choose.choice([float32, dtype]), 256),
        (BlockMode.BLOCK_MODE_MATRIX, DeqScale.DEQ_NONE),
    )
    patterns = [NZLayoutPtn, ZNLayoutPtn, NDExtLayoutPtn, DNLayoutPtn]
    layouts = [MakeFrameLayout[pattern, dtype](*choose.choices([0, 1, 32, 32, 32], k=2)) for pattern in patterns]
    views = [
        MakeTensor(p, choose.choice(layouts)) for p in (x.cast(dtype), *(f(dtype, 0) for f in (cbuf, ca, cb, bt, cc)))
    ]
    for tensor in (gm, l1, table):
        position = TPosition.GM if tensor is gm else tensor.GetPosition()
        tensor.SetTensorTrait(MakeTensorTrait[dtype, position](choose.choice(layouts)))
    atoms = [(CopyGM2L1, 1, 0), (CopyL12L0A, 2, 1), (CopyL12L0B, 3, 1), (CopyL12BT, 4, 1), (CopyL0C2GM, 0, 5)]
    call, *args = choose.choice(
        [
            *[(DataCopy, dst, src, *count) for dst, src in ((ub, gm), (l1, gm), (table, l1)) for count in ((), (64,))],
            (DataCopy, l1, gm, (1, 16, 16, 0, 16, 16, 1, 0)),
            (DataCopy, ub, c, (1, 1, 0, 0), (*matrix, 0, 0, 0, 0, 0)),
            (DataCopyPad, ub, gm, (1, 6, 0, 0, 0), (True, 1, 1, 2)),
            (DataCopyPad, l1, gm, (1, 6, 0, 0, 0), (True, 1, 1, 2)),
            (SetPadValue[dtype], 1),
            (LoadDataWithTranspose, b, l1, (0, 1, 1, 0, 0)),
            (LoadData, b, l1, (0, 1, 1, 0, 0, 1, 0)),
            (Mmad, c, a, b, table, (16, 16, 16, 0, 1, 0)),
            (Mmad, MakeMmad(MmadOperation()).with_((1, 1, 1, 0, 1)), views[5], *views[2:5]),
            (Fixpipe, gm, c, l1, FixpipeParamsV220(16, 16, 16, 16, 0, quantPre=VDEQF16)),
            (Add, ub, ub, ub, [1, 0], 1, ()),
            (Axpy, ub, ub, 2, 64),
            (Duplicate, ub, 1, 64, 1, 1, 8),
            (Cast, ub, at(TPosition.VECIN, float32, 64, 4096), RoundMode.CAST_NONE, 64),
            *[(Copy, MakeCopy(atom()), views[dst], views[src]) for atom, dst, src in atoms],
        ]
    )
    if choose.random() < 0.5:
        args[choose.randrange(len(args))] = choose.choice([*ODD, *args])
    (call[choose.choice(ODD),] if choose.random() < 0.2 and hasattr(call, "_most") else call)(*args)


@pytest.mark.parametrize("attempt", [attempt, near_miss])
@pytest.mark.parametrize(("core", "target"), [("vector", C220), ("cube", C220), ("cube", C310), ("cube", M200)])
def test_random_calls(attempt, core, target):
    x = np.ones(2048, np.float16)
    for seed in range(200):
        for found in run(attempt, x, f"{target}{seed}", core=core, target=target, keep_going=True).diagnostics:
            assert found.sites[0].file.endswith(("test_wrong_calls.py", "support.py", "harness.py")) and found.hint


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        (lambda: TQue(), "operand", "TQue[TPosition.VECIN, 1]()"),
        (lambda: TQue["VECIN", 1](), "operand", "TPosition.GM"),
        (lambda: SetFlag(HardEvent.V_S, 0), "operand", "SetFlag[...](eventID)"),
        (lambda: DataCopyParams(1, 2), "operand", "(blockCount, blockLen, srcStride, dstStride)"),
        (lambda: setattr(MmadParams(), "cmatrixInitval", 1), "operand", "Did you mean cmatrixInitVal"),
        (lambda: DataCopyParams(blockLen=64 / 2), "operand", "use // for division"),
        (lambda: GlobalTensor[half]().SetGlobalBuffer(ubuf(half, 0)), "address-space", "must be in GM"),
        (lambda: GlobalTensor[half]().GetValue(0), "operand", "SetGlobalBuffer"),
        (lambda: at(TPosition.VECIN, half, 16).__setitem__(0, 1), "operand", "SetValue"),
        (lambda: Abs(ubuf(half, 0), ubuf(half, 0), 16), "operand", "not a LocalTensor"),
        (lambda: TQue[TPosition.VECIN, 0]().DeQue[half](), "queue", "que.DeQue(tensor)"),
        (lambda: LocalMemAllocator().Alloc[half](), "operand", "Alloc[half](n)"),
        (lambda: LocalMemAllocator().Alloc[TPosition.A1, half](16), "address-space", "not in Hardware.UB"),
        (lambda: SetPadValue(1), "operand", "SetPadValue[half]"),
    ],
)
def test_a_finding_says_what_to_write(body, code, words):
    found = first_finding(body)
    assert found.code == code and words in found.message + found.hint


def test_a_pointer_must_be_cast_as_in_cxx():
    found = first_finding(lambda x: GlobalTensor[half]().SetGlobalBuffer(x), np.ones(4, np.uint8))
    assert found.code == "dtype" and "cast(half)" in found.hint


def test_the_host_cannot_make_a_pipe():
    with pytest.raises(ci.KernelError, match="no kernel is running"):
        TPipe()
