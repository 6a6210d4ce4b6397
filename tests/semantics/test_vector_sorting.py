import numpy as np
import pytest

import cceinterp as ci
from cceinterp.cce import *
from tests.harness import codes
from tests.semantics.lane_oracle import DST, SEEDS, SRC0, SRC1, Trial, stored

SCORES = [-np.inf, -2, -0.0, 0.0, 0.5, 1, 3, 7, np.inf]  # few enough to tie often


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("dtype", [half, float32])
def test_vbitsort(dtype, seed):
    t = Trial(seed, dtype)
    t.put(SRC0, t.rng.choice(SCORES, 32 * t.repeat).astype(dtype))
    for first in range(0, 32 * t.repeat, 32):
        ranked = sorted(range(first, first + 32), key=lambda n: -t.read(SRC0 + n * t.size))
        for place, n in enumerate(ranked, first):
            t.write(DST + 8 * place, np.uint32(0))
            t.move(DST + 8 * place, SRC0 + n * t.size)
            t.move(DST + 8 * place + 4, SRC1 + 4 * n, 4)
    pointers = t.pointer(DST), t.pointer(SRC0), ubuf(uint32, SRC1)
    t.check(lambda: vbitsort(*pointers, t.repeat), lambda: vbitsort(*pointers, ci.encode("vbitsort", repeat=t.repeat)))


def merge_by_hand(t, target, starts, lengths, stop):
    taken = [0] * 4
    while (left := [n for n, length in enumerate(lengths) if taken[n] < length]) and not (
        stop and len(left) < len(lengths)
    ):
        best = max(left, key=lambda n: t.read(starts[n] + 8 * taken[n]))
        t.move(target + 8 * sum(taken), starts[best] + 8 * taken[best], 8)
        taken[best] += 1
    return taken


@pytest.mark.parametrize("seed", range(2 * len(SEEDS)))
@pytest.mark.parametrize("dtype", [half, float32])
def test_vmrgsort4(dtype, seed):
    t = Trial(seed, dtype)
    if seed % 4 == 0:
        repeat, stop, lengths = t.repeat, 0, [t.pick(1, 30)] * 4
        starts = [SRC0 + 8 * n * lengths[0] for n in range(4)]
    else:
        repeat, stop, lengths = 1, seed % 2, [max(t.pick(-3, 30), 0) for _ in range(t.pick(2, 4))]
        starts = [SRC0 + 1024 * n + 8 * t.pick(0, 9) for n in t.rng.permutation(4).tolist()[: len(lengths)]]
    for shift in range(0, 8 * sum(lengths) * repeat or 1, 8 * sum(lengths) or 1):
        for start, length in zip(starts, lengths, strict=True):
            scores = t.rng.choice(SCORES, length).tolist()
            for n, score in enumerate(scores if seed % 5 == 0 else sorted(scores, reverse=True)):
                t.put(start + shift + 8 * n, dtype(score))
        taken = merge_by_hand(t, DST + shift, [start + shift for start in starts], lengths, stop)
    mask, sizes = 2 ** len(lengths) - 1, [*lengths, 9999, 9999][:4]
    lists = [t.pointer(start) for start in starts]
    xn = ci.encode("vmrgsort4.xn", **{f"addr{n}": start // 8 for n, start in enumerate(starts)})
    xm = ci.encode("vmrgsort4.xm", **{f"list{n}": size for n, size in enumerate(sizes)})
    xt = ci.encode("vmrgsort4.xt", repeat=repeat, mask=mask, enable_exh_sus=stop)

    def form(*operands):
        vmrgsort4(t.pointer(DST), *operands)
        return list(ci.decode("get_vms4_sr", get_vms4_sr()).values())

    counts = t.check(
        lambda: form(lists, xm, xt),
        lambda: form(starts, xm, xt),
        lambda: form(lists, repeat, *sizes, stop, mask),
        lambda: form(t.pointer(xn), xm, xt),
    )
    assert counts == [taken] * 4


def f32(address):
    return ubuf(float32, address)


def merge(starts, repeat=1, lengths=(4, 4, 4, 4), stop=False, mask=15, dst=4096):
    vmrgsort4(f32(dst), [f32(start) for start in starts], repeat, *lengths, stop, mask)


ADJACENT = (0, 32, 64, 96)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (lambda: vbitsort(f32(4096), f32(0), ubuf(uint32, 1024), 256), ["operand"]),
        (lambda: vbitsort(f32(4096), f32(0), f32(1024), 1), ["dtype"]),
        (lambda: vbitsort(f32(0), f32(0), ubuf(uint32, 1024), 1), ["overlap"]),
        (lambda: merge(ADJACENT, repeat=2), []),
        (lambda: merge((0, 32, 64, 128), repeat=2), ["operand"]),
        (lambda: merge(ADJACENT, repeat=2, stop=True), ["operand"]),
        (lambda: merge(ADJACENT, repeat=2, lengths=(4, 4, 4, 3)), ["operand"]),
        (lambda: merge(ADJACENT, mask=5), ["operand"]),
        (lambda: merge(ADJACENT, mask=5, repeat=0), []),
        (lambda: merge(ADJACENT[:3]), ["operand"]),
        (lambda: merge(ADJACENT, lengths=(4096, 4, 4, 4)), ["operand"]),
        (lambda: merge((4, 32, 64, 96)), ["alignment"]),
        (lambda: merge(ADJACENT, dst=96), ["overlap"]),
        (lambda: merge(ADJACENT, dst=196608 - 96), ["out-of-bounds"]),
        (lambda: vmrgsort4(f32(4096), [ubuf(half, 0)] * 2, 1, 4, 4, 0, 0, False, 3), ["dtype"]),
    ],
)
def test_findings(body, expected):
    assert codes(body) == expected


def test_padding_needs_a_score_but_no_index():
    def body():
        vbitsort(f32(4096), f32(0), ubuf(uint32, 128), 1)

    written = np.array([*range(10), *[-np.inf] * 22, *[0] * 10], np.float32)
    assert stored(body, 4096, 10 * 8, written) == []
    assert stored(body, 4096, 11 * 8, written) == stored(body, 4096, 4, written[:31]) == ["uninitialized"]


def test_a_merge_is_defined_until_an_unwritten_score_heads_its_list():
    def body():
        merge((0, 24), lengths=(3, 3, 0, 0), mask=3)

    written = np.array([[9, 0], [7, 0], [1, 0], [8, 0], [6, 0]], np.float32)
    assert stored(body, 4096, 4 * 8, written) == []
    assert stored(body, 4096, 5 * 8, written) == ["uninitialized"]
