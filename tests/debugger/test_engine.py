"""The engine answers with data, for a client that has no commands and no terminal."""

import subprocess
import sys

import numpy as np
import pytest

import cceinterp as ci
from cceinterp._debugger.engine import motions, state, targets, travel
from cceinterp._debugger.engine.accesses import accessors, change
from cceinterp._debugger.engine.debugger import Debugger
from cceinterp._debugger.engine.difference import compare
from cceinterp._debugger.engine.errors import CommandError
from cceinterp._debugger.engine.operands import operand_values
from cceinterp._debugger.engine.session import Session
from cceinterp._machine.settings import configured
from cceinterp.cce import *


@ci.kernel(core="vector")
def double(x, ordered):
    ub, start = ubuf(int32, 64), get_block_idx() * 8
    set_vector_mask(0, 0xFF)
    wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID3)
    copy_gm_to_ubuf(ub, x + start, 0, 1, 1, 0, 0)
    vadd(ub, ub, ub, 1, 1, 1, 1, 8, 8, 8)
    set_flag(PIPE_MTE2, PIPE_V, EVENT_ID3)
    if ordered:
        set_flag(PIPE_V, PIPE_MTE3, EVENT_ID1)
        wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID1)
    copy_ubuf_to_gm(x + start, ub, 0, 1, 1, 0, 0)


class Script:
    """A client made of a generator, which yields a request's result and gets the stop that it leads to."""

    def __init__(self, script):
        self.session = Session(restartable=False)
        self._steps, self.finished = script(self.session), False
        self._started = False

    def stopped(self, stop):
        try:
            while stop is not None and not self.finished:
                stop, self._started = self._steps.send(stop if self._started else None), True
        except StopIteration:
            self.finished = True
        return not self.finished

    def launch_passed(self, report):
        pass


def run(script, ordered=True):
    client = Script(script)
    with configured(Debugger(client.session, client), keep_going=True, cores=1):
        double[2](np.arange(16, dtype=np.int32), ordered)
    assert client.finished


def numbers(positions):
    return [position.instruction.number for position in positions]


def test_the_state_of_the_machine():
    def script(session):
        yield travel.to_instruction(session, 5)
        assert {pipe: numbers(queue) for pipe, queue in state.pipes(session).items() if queue} == {"PIPE_V": [2, 4]}
        assert numbers(state.waits(session).values()) == [2]
        assert [(each.phase, each.blocked) for each in state.activities(session)] == [("at", ("PIPE_V",))]
        assert {each.name: each.value for each in state.registers(session)}["mask0"] == 0xFF
        assert np.flatnonzero(~state.buffers(session)["UB"].unwritten).tolist() == list(range(64, 96))
        assert [(array.label, array.size) for array in state.arrays(session)] == [("x", 16)]
        assert state.variables(session)["start"] == 0
        yield travel.to_instruction(session, 7)
        (flag,) = state.pending_flags(session)
        assert (*flag[:3], flag.setter.instruction) == ("PIPE_V", "PIPE_MTE3", 1, 6)

    run(script)


def test_breakpoints_and_watchpoints_say_why_they_stopped():
    def script(session):
        number = session.add_breakpoint(targets.on_name(session, "vadd"), "start == 8")
        stop = yield session.depart(motions.onwards())
        assert (list(stop.hits), session.core.block) == ([number], 1)
        assert operand_values(session.position.instruction)["repeat"] == 1
        point = targets.on_access(session, session.scope().pointer("ub + 1"), 2, writing=True)
        number = session.add_breakpoint(point, "1 / 0")
        stop = yield session.depart(motions.onwards())
        assert isinstance(stop.failed_conditions[number], ZeroDivisionError)
        old, new, changed = change(session, point)
        assert (old[0].tolist(), new[0].tolist(), changed.tolist()) == ([9, 10], [18, 20], [True, True])
        session.breakpoints.clear()
        assert (yield session.depart(motions.onwards(backward=True))).history_start

    run(script)


def test_a_race_leads_to_its_other_side_and_an_element_to_its_writer():
    def script(session):
        yield session.depart(motions.onwards())
        assert session.journal.moment.detail.code == "race"
        assert (yield travel.to_other_side(session)).other_side.intrinsic == "vadd"
        while not session.launch.stopped:  # each finding stops it
            yield travel.to_instruction(session, None)
        session.select_core(next(each.core for each in state.activities(session) if each.phase == "finished"))
        scope = session.scope()
        writer, readers, complete = accessors(session, scope.window(scope.pointer("ub[3]")))
        assert (numbers([writer, *readers]), complete) == ([4, 6], True)
        with pytest.raises(CommandError, match="no frame further in"):
            session.select_frame(-1)

    run(script, ordered=False)


def test_a_difference_is_a_mask():
    difference = compare(np.array([1, 5, 9]), np.array([1, 4, 2]))
    assert (difference.wrong.tolist(), difference.worst, difference.tolerance) == ([False, True, True], 2, 0)


def test_it_loads_no_command_and_no_terminal():
    program = """
import importlib, pkgutil, sys, cceinterp._debugger.engine as engine
for module in pkgutil.iter_modules(engine.__path__, engine.__name__ + "."):
    importlib.import_module(module.name)
print(sorted({name.split(".")[2] for name in sys.modules if name.startswith("cceinterp._debugger.")}))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "['engine']\n"
