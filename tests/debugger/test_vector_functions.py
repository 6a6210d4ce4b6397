"""The steps of a vector function, where the transcripts do not go."""

import numpy as np

import cceinterp as ci
from cceinterp.cce import *
from tests.debugger.replay import ask, drive

X, Y = ubuf(int32, 0), ubuf(int32, 256)


def reverse(shift=0):
    with __VEC_SCOPE__:
        registers, every = [vector_s32(), vector_s32()], pset_b32(PAT_ALL)
        vci(registers[0], 0, DEC_ORDER)
        vsts(registers[0], X, 0, NORM_B32, every)
        mem_bar(VST_VLD)
        vlds(registers[1], X, shift, NORM)
        vscatter(registers[1], Y, registers[1].cast(uint32), every)


def test_a_queued_function_is_stepped_when_its_turn_comes():
    @ci.kernel(core="vector", target="dav-3510")
    def kernel():
        wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
        reverse()
        set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)

    def script(shell):
        yield "step"
        assert shell.session.position.instruction.number == 8
        assert "#7 vector function" in ask(shell, "info pipes")
        yield "goto 7"
        assert ask(shell, "p registers[1][:2], Y[5]").endswith("(this reads unwritten memory)")
        assert list(shell.session.scope().evaluate("registers[1]")) == list(range(63, -1, -1))
        yield "goto end"
        assert ask(shell, "x/3d Y + 5") == "UB 0x0114: 5 6 7"
        assert "#7 vscatter" in ask(shell, "who Y[5]")
        ask(shell, "goto 4")
        assert ask(shell, "x/2d X") == "UB 0x0000: -- --"
        ask(shell, "step")
        assert ask(shell, "x/2d X") == "UB 0x0000: 63 62"

    drive(kernel[1], script)


def test_the_stores_of_a_refused_function_are_gone_after_it():
    @ci.kernel(core="vector", target="dav-3510")
    def kernel():
        reverse(shift=1)
        pipe_barrier(PIPE_ALL)

    def script(shell):
        yield "continue"
        assert shell.session.position.instruction.plan.name == "vlds" and ask(shell, "p X[0]") == "$1 = 63"
        yield "step"
        assert shell.session.position.instruction.plan.name == "pipe_barrier"
        assert ask(shell, "x/1d X") == "UB 0x0000: --"

    drive(kernel[1], script, keep_going=True)


def test_the_compilers_flags_and_the_steps_have_numbers_of_their_own():
    @ci.kernel(core="vector", target="dav-3510")
    def kernel(out):
        X[0] = 1
        with __VEC_SCOPE__:
            vbr(zeros := vector_s32(), 0)
            vsts(zeros, X, 0, NORM_B32, pset_b32(PAT_ALL))
        reverse()
        pipe_barrier(PIPE_ALL)
        copy_ubuf_to_gm_align_v2(out, Y, 0, 1, 256, 0, 256, 256)

    def script(shell):
        yield "goto end"
        journal = shell.session.journal
        issued = [journal[moment].position.instruction for moment in journal.issues.values()]
        assert any(each.plan.automatic for each in issued[:3])
        assert [each.number for each in issued] == list(range(1, shell.session.launch.issued + 1))

    out = np.zeros(64, np.int32)
    drive(lambda: kernel[1](out), script, auto_sync=True)
    assert list(out) == list(range(64))


@ci.kernel(core="vector", target="dav-3510")
def scaled(source):
    copy_gm_to_ubuf_align_v2(X, source, 0, 1, 256, 0, 0, False, 0, 256, 256)
    pipe_barrier(PIPE_ALL)
    with __VEC_SCOPE__:
        x, unset, large, every = vector_s32(), vector_s32(), vector_bool(), pset_b32(PAT_ALL)
        vlds(x, X, 0, NORM)
        for _ in range(2):
            vmuls(x, x, 3, every, MODE_ZEROING)
            vsts(x, Y, 0, NORM_B32, every)
        vcmps_gt(large, x, 40, every)
        vmov(unset, x)
    pipe_barrier(PIPE_ALL)


def test_why_follows_a_lane_and_what_a_running_function_has_stored():
    def at_the_last_step(shell):
        told = ask(shell, "why x[5]")
        assert "x[5] = 45: vmuls" in told and "source[5] at line" in told
        assert "large[5] = 1: vcmps_gt" in ask(shell, "why large[5]")
        assert "large[0] = 0: vcmps_gt" in ask(shell, "why large")
        assert "between two lanes" in ask(shell, "why large.cast(half)[11]")
        assert "this question takes the same bytes as float32" in ask(shell, "why x.cast(float32)[5]")
        assert ask(shell, "why unset[1]") == "unset[1]: nothing has set this register"
        assert "UB[0x114] = 45: vmuls" in ask(shell, "why Y[5]")
        assert "from 0 to 63" in ask(shell, "why x[64]")
        assert "`print`, `lanes` and `why`" in ask(shell, "watch x[5]")

    def script(shell):
        yield "break vmov"
        yield "continue"
        at_the_last_step(shell)
        last = shell.session.position.instruction.number
        ask(shell, "set kept = x")
        yield "goto end"
        assert f"`goto {last}`" in ask(shell, "why kept[5]")
        ask(shell, f"goto {last}")
        at_the_last_step(shell)
        ask(shell, "reverse-step 2")
        assert "UB[0x114] = 15: vmuls" in ask(shell, "why Y[5]")
        ask(shell, "reverse-step 2")
        assert "x[5] = 15: vmuls" in ask(shell, "why x[5]") and "never written" in ask(shell, "why Y[5]")

    drive(lambda: scaled[1](np.arange(64, dtype=np.int32)), script)


def test_an_operand_named_op_does_not_hide_the_others():
    def script(shell):
        assert ask(shell, "p op.op") == "$1 = ATOMIC_SUM"
        yield "goto end"

    drive(ci.kernel(core="vector", target="dav-3510")(lambda: set_st_atomic_cfg(4, 0))[1], script)
