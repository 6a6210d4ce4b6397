"""The mutation tool counts rightly, and fails when the checker is wrong."""

import importlib
from dataclasses import replace
from pathlib import Path

import pytest

from cceinterp._diagnostics.collector import Collector
from cceinterp._machine.settings import configured
from cceinterp._machine.watcher import Watcher

ROOT = Path(__file__).parent.parent
PROGRAM = """\
import numpy as np
import cceinterp as ci
from cceinterp.cce import *

def order(source, waiter):
    set_flag(source, waiter, EVENT_ID0)
    wait_flag(source, waiter, EVENT_ID0)

@ci.kernel(core="vector")
def kernel(x):
    tile = ubuf(float32, 0)
    copy_gm_to_ubuf(tile, x, 0, 1, 8, 0, 0)
    order(PIPE_MTE2, PIPE_V)
    vadd(tile, tile, tile, 1, 1, 1, 1, 8, 8, 8)
    pipe_barrier(PIPE_V)
    vadd(tile, tile, tile, 1, 1, 1, 1, 8, 8, 8)
    pipe_barrier(PIPE_V)
    order(PIPE_V, PIPE_MTE3)
    copy_ubuf_to_gm(x, tile, 0, 1, 8, 0, 0)

kernel[1](np.ones(64, np.float32))
"""


@pytest.fixture
def mutate(monkeypatch, capsys, tmp_path):
    monkeypatch.syspath_prepend(ROOT / "tools")
    (tmp_path / "program.py").write_text(PROGRAM)

    def run(path=tmp_path / "program.py"):
        return importlib.import_module("mutate").main([str(path)]), capsys.readouterr().out

    return run


def test_each_call_chain_is_a_mutant_and_the_spare_barrier_is_still_ordered(mutate):
    status, out = mutate()
    rows = {"| flag | 4 | 4 | 0 | 0 | 0 |", "| barrier | 2 | 1 | 1 | 1 | 1 |", "| flag pair | 2 | 2 | 0 | 2 | 2 |"}
    assert status == 0 and rows <= set(out.splitlines())


def test_calls_inside_ascend_c_count(mutate):
    status, out = mutate(ROOT / "programs/coupled_matmul.py")
    assert status == 0 and "| queue hand-over | 0 |" not in out


def test_a_missed_race_fails(mutate, monkeypatch):
    add = Collector.add
    monkeypatch.setattr(Collector, "add", lambda self, code, *a, **k: code == "race" or add(self, code, *a, **k))
    status, out = mutate()
    assert status == 1 and "barrier at 15: the oracle finds ['race'], and the checker nothing" in out


def test_a_fix_that_does_not_help_fails(mutate, monkeypatch):
    class Spoiler(Watcher):
        def found(self, diagnostic):
            diagnostic.edits[:] = [replace(edit, text="    pass\n") for edit in diagnostic.edits]

    with configured(Spoiler()):
        status, out = mutate()
    assert status == 1 and "barrier at 15: pasting the fixes of" in out


@pytest.fixture
def rate(mutate, capsys, tmp_path):
    return lambda: (
        importlib.import_module("mutate").main(["--fix", str(tmp_path / "program.py")]),
        capsys.readouterr().out,
    )


def test_fix_is_measured_on_mutants_of_each_caller_and_of_the_helper(rate):
    status, out = rate()
    assert status == 0 and "| Python | 11 | 10 | 10 | 10 | 10 | " in out


def test_a_fixer_that_mends_nothing_fails(rate, monkeypatch):
    monkeypatch.setattr("cceinterp._cli.fix.main", lambda arguments: 0)
    status, out = rate()
    assert status == 1 and "| Python | 11 | 10 | 0 | " in out and "without the barrier at 15: not mended" in out
