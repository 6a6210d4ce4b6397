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
