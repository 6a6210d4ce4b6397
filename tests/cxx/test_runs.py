"""What the child does by itself gives what the machine gives, one step at a time."""

import subprocess
from collections import Counter

import numpy as np
import pytest

import cceinterp as ci
from cceinterp._cxx.run import child
from cceinterp._machine.issue.scalar_unit import Issuer
from cceinterp._machine.settings import configured
from cceinterp._machine.watcher import Watcher


class Stepper(Watcher):
    def executed(self, instruction):
        pass


@pytest.fixture
def module(compiled):
    return compiled("loops.cce")


@pytest.fixture
def calls(monkeypatch):
    """How often each name reaches the scalar unit."""
    counts, call = Counter(), Issuer.call
    monkeypatch.setattr(Issuer, "call", lambda unit, name, *rest: counts.update([name]) or call(unit, name, *rest))
    return counts


def outcome(module, capsys, seed, *watchers):
    rng = np.random.default_rng(seed)
    span = int(rng.choice([90, 700, 9000]))
    a = rng.integers(0, 2**32, span, np.uint32)
    b = [rng.integers(0, 2**32, span, np.uint32), ci.empty(span, np.uint32), a, a[::-1].copy()][seed % 4]
    b.flags.writeable = seed % 16 != 3
    mix, stray = int(rng.integers(1 << 13)) | 1 << seed % 10, int(rng.choice([0, 0, 0, span, -span]))
    with ci.options(keep_going=True, schedule=["eager", "lazy"][seed % 3 == 0]), configured(*watchers):
        report = module.scramble[1](a, b, seed, 1500, mix, span, stray)
    found = {(d.code, d.severity, d.sites[0].line) for d in report.diagnostics}
    return a.tolist(), b.tolist(), ci.written(b).tolist(), capsys.readouterr().out, report.instructions, found


@pytest.mark.parametrize("seed", range(16))
def test_runs_agree_with_single_steps(module, capsys, seed):
    assert outcome(module, capsys, seed) == outcome(module, capsys, seed, Stepper())


@pytest.mark.parametrize(("flush", "most", "least"), [(False, 100, 64), (True, 4300, 4096)])
def test_a_long_loop_goes_in_bulk_but_not_just_after_dcci(module, calls, flush, most, least):
    x, z = np.arange(20_000, dtype=np.int32), ci.empty(20_000, np.int32)
    assert module.running_sum[1](x, z, x.size, flush).instructions == 40_000 + flush
    np.testing.assert_array_equal(z, x.cumsum())
    assert least <= calls.total() <= most


def test_findings_in_a_run_name_their_line(module, findings, marked):
    x = np.ones(3000, np.int32)
    (found,) = findings(module.running_sum, x, np.ones(2990, np.int32), x.size, False)
    assert (found.code, found.sites[0].line) == ("out-of-bounds", marked["running-store"][1])
    assert "z[0x2eb8:0x2ebc]" in found.message
    (found,) = findings(module.copied_under_a_loop, x, np.zeros(1, np.int32))
    assert (found.code, found.sites[0].line) == ("race", marked["loop-load"][1])


@pytest.mark.parametrize("barrier", [False, True])
@pytest.mark.parametrize("last_ordered", [0, 2, 3])
def test_a_reread_after_a_flag_is_not_covered_by_that_flag(module, findings, last_ordered, barrier):
    for watchers in ([Stepper()], []):
        with configured(*watchers):
            found = findings(module.overwritten_after_rereads, np.ones(1024, np.int32), 4, last_ordered, barrier)
        assert [d.code for d in found] == ["race"] * (last_ordered < 3), watchers


def test_a_loop_that_waits_leaves_the_run(module, findings):
    assert [d.code for d in findings(module.spin_after_a_run, np.ones(1000, np.int32), max_polls=50)] == ["deadlock"]


def test_a_loop_that_only_rereads_is_counted_and_stopped(module, findings, calls):
    assert module.reread[1](np.ones(1000, np.int32), 500).instructions == 500_000
    assert calls.total() < 100
    assert [d.code for d in findings(module.reread, np.ones(1000, np.int32), -1, max_instructions=10**6)] == ["limit"]


def test_getters_and_bit_helpers_are_answered_in_the_child(module, calls):
    words = np.random.default_rng(0).integers(0, 2**64, 64, np.uint64) >> np.arange(64, dtype=np.uint64)
    words[:3] = 0, 2**64 - 1, 2**63
    out = np.zeros((3, 64, 8), np.uint64)
    module.bits[3](words, out.view(np.int64), 64)
    for n, word in enumerate(words.tolist()):
        text = f"{word:064b}"
        counts = text.count("0"), text.count("1"), 64 - len(text.lstrip("0")), *map(text[::-1].find, "01")
        expected = [value % 2**64 for value in (*counts, word & ~(1 << n), word | 1 << n)]
        assert out[:, n].tolist() == [[*expected, block + 3] for block in range(3)]
    assert calls["get_block_idx"] == calls["bcnt0"] == 3 and not calls["clz"]


def test_one_process_serves_block_after_block_and_launch_after_launch(compiled, monkeypatch):
    kernel, started, popen = compiled("calls.cce").counts, [], subprocess.Popen
    child.close_idle()
    monkeypatch.setattr(
        subprocess, "Popen", lambda *args, **named: started.append(popen(*args, **named)) or started[-1]
    )
    for launch in range(3):
        kernel[48](out := np.zeros((48, 16), np.int32))
        assert out[:, 0].tolist() == [41] * 48
        if launch == 1:
            assert len(started) == 1
            started[0].kill()
            started[0].wait()
    child.close_idle()
    assert [process.returncode is not None for process in started] == [True, True]
