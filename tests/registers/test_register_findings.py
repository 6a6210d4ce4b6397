"""What is wrong in a vector function, each beside a sound twin."""

import numpy as np
import pytest

import cceinterp as ci
from cceinterp.cce import *
from tests.harness import noise, run

UB_BYTES = 262144
X, Y, Z = (ubuf(float32, 2048 * n) for n in range(3))


def findings(body, *gm, written=2048):
    return run(body, *gm, target="dav-3510", memory={"ubuf": noise(0, written)}, keep_going=True).diagnostics


def function(*steps):
    def body(*_):
        with __VEC_SCOPE__:
            for step in steps:
                step()

    return body


def load(pointer, register=None):
    vlds(register := register or vector_f32(), pointer, 0, NORM)
    return register


def store(register, pointer, count=64):
    vsts(register, pointer, 0, NORM_B32, plt_b32(count))


def copy(target, source, count=64):
    return lambda: store(load(source), target, count)


def verdicts(body, *gm, **how):
    return [(found.code, found.severity) for found in findings(body, *gm, **how)]


def sent_out(body, count, source=Z):
    def kernel(out):
        body()
        pipe_barrier(PIPE_ALL)
        copy_ubuf_to_gm_align_v2(out, source, 0, 1, 4 * count, 0, 4 * count, 4 * count)

    return findings(kernel, np.zeros(count, np.float32))


@pytest.mark.parametrize(
    ("step", "code"),
    [
        (lambda: load(X + 4), "alignment"),
        (lambda: vlds(vector_f32(), X.cast(half), 1, BRC_B32), "alignment"),
        (lambda: vlds(vector_f32(), X, 1, BRC_B32), None),
        (lambda: vlds(vector_f16(), X, 2, E2B_B16), "alignment"),
        (lambda: vlds(vector_f16(), X, 4, E2B_B16), None),
        (lambda: vsts(load(X), Y, 1, NORM_B32, pset_b32(PAT_ALL)), "alignment"),
        (lambda: psts(pset_b8(PAT_ALL), Y, 16, NORM), "alignment"),
        (copy(Y, ubuf(float32, UB_BYTES - 32), 9), "out-of-bounds"),
        (copy(Y, ubuf(float32, UB_BYTES - 32), 8), None),
        (copy(ubuf(float32, UB_BYTES - 32), X, 9), "out-of-bounds"),
        (copy(Y, X - 8), "out-of-bounds"),
        (lambda: vscatter(load(X), Y, load(X).cast(uint32), pset_b32(PAT_ALL)), "out-of-bounds"),
        (lambda: vscatter(load(X), Y, load(X).cast(uint32), pset_b32(PAT_ALLF)), None),
        (lambda: vscatter(load(X), Y, load(X).cast(uint16), pset_b32(PAT_ALL)), "dtype"),
        (lambda: vlds(vector_f32(), X, 0, DINTLV_B32), "operand"),
        (lambda: vlds(vector_f32(), X, 0, NORM_B32), "operand"),
        (lambda: vlds(vector_f32(), X, 0), "operand"),
        (lambda: vlds(vector_f32(), X, 0.5, NORM), "operand"),
        (lambda: vlds(vector_bool(), X, 0, NORM), "operand"),
        (lambda: vlds(None, X, 0, NORM), "operand"),
        (lambda: vlds(vector_f32(), X, 64, NORM, POST_UPDATE), "operand"),
        (lambda: vlds(dst=vector_f32(), base=X, offset=0, dist=NORM), None),
        (lambda: vlds(vector_f32(), cbuf(float32, 0), 0, NORM), "address-space"),
        (lambda: vadd(vector_f32(), vector_f16(), vector_f32(), pset_b32(PAT_ALL)), "dtype"),
        (lambda: vag_b32(64), "operand"),
        (lambda: vstus(vector_align(), 65, load(X), Y), "operand"),
        (lambda: vscatter(load(X), Y + 1, load(X).cast(uint32), pset_b32(PAT_ALLF)), "alignment"),
    ],
)
def test_operands_alignment_and_bounds(step, code):
    found = findings(function(step))
    assert [each.code for each in found] == [code] * bool(code)
    assert all(each.sites[0].file == __file__ and each.hint for each in found)


@pytest.mark.parametrize("count", [8, 9])
def test_the_last_8_kb_of_ub_are_reserved(count):
    expected = [("out-of-bounds", "warning")] * (count > 8)
    assert verdicts(function(copy(ubuf(float32, UB_BYTES - 8192 - 32), X, count))) == expected


@pytest.mark.parametrize(("offset", "expected"), [(64, []), (68, [("alignment", "error")])])
def test_gathered_blocks_are_aligned(offset, expected):
    def step():
        vbr(index := vector_u32(), offset)
        vgatherb(value := vector_f32(), X, index)
        store(value, Y)

    assert verdicts(function(step)) == expected


@pytest.mark.parametrize(("address", "severity"), [(4, "warning"), (2, "error")])
def test_the_base_of_a_gather(address, severity):
    gather = function(lambda: vgather2(vector_f32(), ubuf(float32, address), vector_u32(), pset_b32(PAT_ALL)))
    assert verdicts(gather) == [("alignment", severity)]


def test_a_register_instruction_needs_a_function():
    assert verdicts(lambda: load(X)) == [("wrong-core", "error")]


def barrier(kind):
    return lambda: mem_bar(kind)


def same_register():
    store(value := load(X), Y)
    store(load(Y, value), Z)


def in_place():
    for n in range(4):
        vadd(total := vector_f32(), load(X + 64 * n), load(X + 64 * n), pset_b32(PAT_ALL))
        store(total, X + 64 * n)


def overwritten_early(kind):
    def step():
        other, value = load(X + 64), load(X)
        mem_bar(kind)
        store(other, X)
        store(value, Y)

    return step


def scalar_store():
    Y[0] = 1


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ((copy(Y, X), copy(Z, Y)), "error"),
        ((copy(Y, X), barrier(VLD_VST), copy(Z, Y)), "error"),
        ((barrier(VST_VLD), copy(Y, X), copy(Z, Y)), "error"),
        ((copy(Y, X), barrier(VST_VLD), copy(Z, Y)), None),
        ((copy(Y, X), barrier(VV_ALL), copy(Z, Y)), None),
        ((copy(Y + 8, X), copy(Z, Y, 9)), "error"),
        ((copy(Y + 8, X), copy(Z, Y, 8)), None),
        ((same_register,), None),
        ((in_place,), None),
        ((copy(Y, X), copy(Y, X + 64)), "warning"),
        ((copy(Y, X), barrier(VST_VST), copy(Y, X + 64)), None),
        ((copy(Y, X), barrier(VST_VLD), copy(Y, Y)), None),
        ((overwritten_early(VST_VST),), "warning"),
        ((overwritten_early(VLD_VST),), None),
        ((copy(Y, X), barrier(VST_VLD), lambda: Y[0]), "error"),
        ((copy(Y, X), barrier(VS_ALL), lambda: Y[0]), None),
        ((scalar_store, copy(Z, Y, 1)), "error"),
        ((scalar_store, barrier(ST_VLD), copy(Z, Y, 1)), None),
    ],
)
def test_barriers_inside_a_function(steps, expected):
    assert verdicts(function(*steps)) == [("race", expected)] * bool(expected)


def test_functions_need_no_barrier_between_them():
    assert verdicts(lambda: (function(copy(Y, X))(), function(copy(Z, Y))())) == []


@pytest.mark.parametrize("copy_first", [True, False])
@pytest.mark.parametrize("count", [32, 33])
def test_only_lanes_in_use_race_with_another_pipe(count, copy_first):
    def body(x):
        steps = [lambda: copy_gm_to_ubuf_align_v2(X + 32, x, 0, 1, 128, 0, 0, False, 0, 128, 128)]
        steps.insert(copy_first, function(copy(Y, X, count)))
        for step in steps:
            step()

    found = findings(body, np.zeros(32, np.float32))
    assert [each.code for each in found] == ["race"] * (count > 32)
    assert all({site.intrinsic for site in each.sites} == {"vlds", "copy_gm_to_ubuf_align_v2"} for each in found)


def test_only_lanes_that_leave_the_chip_have_to_be_written():
    tail = function(copy(Z, Y - 16))  # 16 of its lanes are written
    assert sent_out(tail, 16) == []
    (found,) = sent_out(tail, 17)
    assert (found.code, found.sites[1].intrinsic) == ("uninitialized", "vlds")


@pytest.mark.parametrize(
    ("mode", "count", "clean"), [(MODE_ZEROING, 64, 1), (MODE_MERGING, 9, 1), (MODE_MERGING, 10, 0)]
)
def test_merging_keeps_the_lanes_of_an_unset_register(mode, count, clean):
    def step():
        vadd(total := vector_f32(), load(X), load(X), plt_b32(9), mode)
        store(total, Z)

    found = sent_out(function(step), count)
    assert [(each.code, each.sites[1].intrinsic) for each in found] == [("uninitialized", "vadd")] * (not clean)


def test_no_register_outlives_its_function():
    value = vector_f32()
    found = sent_out(lambda: (function(lambda: load(X, value))(), function(lambda: store(value, Z))()), 8)
    assert [each.code for each in found] == ["uninitialized"]


def test_the_scalar_unit_of_a_function_needs_written_bytes():
    assert verdicts(function(lambda: Y[0])) == [("uninitialized", "warning")]
    assert verdicts(function(scalar_store, lambda: Y[0])) == []


@pytest.mark.parametrize(("count", "closed", "lost"), [(11, True, 0), (11, False, 12), (16, False, 0)])
def test_an_unaligned_store_that_is_never_closed_loses_its_tail(count, closed, lost):
    def step():
        target, held = variable(X + 256), vector_align()
        vstus(held, count, load(X), target, POST_UPDATE)
        if closed:
            vstas(held, target, 0)

    before = noise(0, 2048)
    outcome = run(function(step), target="dav-3510", memory={"ubuf": before}, keep_going=True)
    assert [(each.code, each.sites[0].intrinsic) for each in outcome.diagnostics] == [("uninitialized", "vstus")] * (
        lost > 0
    )
    before[1024 : 1024 + 4 * count - lost] = before[: 4 * count - lost]
    np.testing.assert_array_equal(outcome.memory["ubuf"][:2048], before)


@pytest.mark.parametrize(("primed", "clean"), [(X + 1, True), (X + 9, False), (None, False)])
def test_an_unaligned_load_has_to_be_primed_at_its_block(primed, clean):
    def step():
        held = vector_align()
        if primed:
            vldas(held, primed)
        vldus(vector_f32(), held, X + 3)

    assert verdicts(function(step)) == [("uninitialized", "warning")] * (not clean)


def test_an_endless_function_is_refused(monkeypatch):
    monkeypatch.setattr("cceinterp._machine.functions.calls.MOST_STEPS", 100)
    with pytest.raises(ci.KernelError, match="limit"):
        run(function(*[copy(Y, X)] * 100), target="dav-3510")
