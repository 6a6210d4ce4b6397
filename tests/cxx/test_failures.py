"""A kernel that goes wrong is a finding at its line, and leaves no process behind."""

import os
import platform
import select
import subprocess
from functools import partial

import numpy as np
import pytest

import cceinterp as ci

X86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="other processors divide by zero quietly")


@pytest.fixture
def fails(compiled, monkeypatch):
    kernel, started, popen = compiled("failures.cce").fails, [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *args, **named: started.append(popen(*args, **named)) or started[-1]
    )
    yield kernel
    assert started
    assert all(process.returncode is not None for process in started)


@pytest.mark.parametrize(
    ("how", "mark", "code", "words"),
    [
        (0, "null", "trap", "invalid memory access"),
        pytest.param(1, "division", "trap", "division", marks=X86),
        (2, "assert", "trap", "`zero == 1` failed"),
        (3, "abort", "trap", "abort"),
        (4, "exit", "trap", "exit"),
        (5, "builtin-trap", "trap", "trap"),
        (6, "recursion", "trap", "nest too deeply"),
        (7, "spin", "limit", "without an instruction"),
        (8, "query-spin", "limit", "without an instruction"),
        (16, "register-spin", "limit", "change nothing"),
        (14, "load-spin", "limit", "change nothing"),
        (9, "instruction-spin", "limit", "2,000 instructions"),
        (10, "undefined", "unsupported", "calls elsewhere, which"),
        (11, None, "trap", "ended without a word"),
        (13, "atomic", "unsupported", "atomic"),
    ],
)
def test_failure(fails, marked, how, mark, code, words):
    out = np.zeros(1, np.int32)
    with ci.options(max_instructions=2000), pytest.raises(ci.KernelError) as caught:
        fails[2](how, 0, out)
    (found,) = caught.value.diagnostics
    assert found.code == code
    assert words in found.message
    if mark:
        assert (found.sites[0].file, found.sites[0].line) == marked[mark]
        assert out[0] == 1


@X86
def test_a_division_by_zero_traps_only_if_its_result_is_used(compiled, findings, marked):
    divides, out = compiled("failures.cce").divides, np.zeros(1, np.int32)
    for arguments, wanted in [((0, False, False), 1), ((0, True, True), 5), ((2, True, False), 3)]:
        assert (findings(divides, *arguments, out), out[0]) == ([], wanted)
    (found,) = findings(divides, 0, True, False, out)
    assert (found.code, found.sites[0].line) == ("trap", marked["late-division"][1])


def test_a_division_by_zero_that_is_returned_is_a_warning(compiled, findings, marked):
    shares, out = compiled("failures.cce").shares, np.zeros(2, np.int32)
    (found,) = findings(shares, 0, out)
    assert (found.code, found.severity, found.sites[0].line) == ("trap", "warning", marked["returned-division"][1])
    assert out[1] == 1
    assert (findings(shares, 2, out), out[0]) == ([], 3)


def test_processes_that_are_still_running_end_with_the_launch(fails, findings, marked):
    found = findings(fails, 12, 0, np.zeros(1, np.int32), blocks=3)[-1]
    assert (found.code, found.sites[0].line) == ("deadlock", marked["blocked"][1])


def test_a_process_that_may_keep_state_ends_with_its_block(fails):
    assert fails[1](99, 0, np.zeros(1, np.int32)).diagnostics == []


def test_a_process_that_the_kernel_starts_ends_with_the_launch(compiled, monkeypatch):
    kernel, out = compiled("failures.cce").fails, np.zeros(1, np.int32)
    ours, theirs = os.pipe()  # it closes when the last process that has inherited it ends
    monkeypatch.setattr(subprocess, "Popen", partial(subprocess.Popen, pass_fds=[theirs]))
    kernel[1](15, 0, out)
    os.close(theirs)
    with open(ours, "rb") as pipe:
        assert out[0] > 1 and select.select([pipe], [], [], 30)[0]
