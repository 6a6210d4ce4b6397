"""The ACL calls and the checks of the host, through the scenes of programs/scenes.cce."""

import functools
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from cceinterp._cxx.build.header import INCLUDE
from cceinterp._cxx.runtime.calls import CALLS

CLEAN = {
    "stream": "43",
    "default-stream": "42",
    "device": "42",
    "destroy": "42",
    "event": "42",
    "event-between": "42 43",
    "host-between": "43",
    "interleaved": "42",
    "read-beside": "41",
    "query": "42",
    "threads": "42",
    "async": "6 7",
    "async-half": "5",
    "async-pageable": "42",
    "memset": "1 42",
    "rows": "4 41 5",
    "queries": "Ascend910B1 3 24 48 2 49408 0.333252",
    "errors": "1 aclrtFree: the pointer is null 100000 0",
}
FAULTY = {
    "early-copy": ("error", "race", "show", "store", "launch"),
    "wrong-stream": ("error", "race", "show", "store", "launch"),
    "early-event": ("error", "race", "show", "store", "launch"),
    "early-free": ("error", "race", "early-free", "load", "launch"),
    "early-fill": ("error", "race", "early-fill", "load", "launch"),
    "two-streams": ("error", "race", "load", "store", "launch", "launch"),
    "early-read": ("error", "race", "early-read", "download"),
    "early-reuse": ("error", "race", "early-reuse", "upload"),
    "long-copy": ("error", "out-of-bounds", "long-copy", "make-x"),
    "padded-copy": ("warning", "out-of-bounds", "padded-copy", "make-x"),
    "small-room": ("warning", "out-of-bounds", "small-room"),
    "null-copy": ("error", "out-of-bounds", "null-copy"),
    "wrong-kind": ("warning", "operand", "wrong-kind"),
    "wrong-free": ("warning", "operand", "wrong-free", "make-pinned"),
    "huge": ("error", "limit", "huge"),
    "second-device": ("error", "unsupported", "second-device"),
    "lacking": ("error", "unsupported", "lacking"),
    "no-blocks": ("error", "operand", "no-blocks"),
    "plain-call": ("error", "operand", "plain-call"),
    "dead-stream": ("error", "operand", "launch"),
    "padded-kernel": ("warning", "out-of-bounds", "store"),
    "long-kernel": ("error", "out-of-bounds", "store", "make-z"),
    "host-pointer": ("error", "out-of-bounds", "load", "make-pinned"),
    "never-copied": ("warning", "uninitialized", "store", "load", "make-z"),
    "copied-unwritten": ("warning", "uninitialized", "store", "load", "make-x"),
    "never-written": ("warning", "uninitialized", "show", "make-z"),
    "freed-kernel": ("error", "out-of-bounds", "load", "free"),
    "freed-copy": ("error", "out-of-bounds", "show", "free"),
    "freed-twice": ("error", "out-of-bounds", "freed-twice", "free"),
    "freed-pinned": ("error", "out-of-bounds", "freed-pinned", "free"),
    "dereference": ("error", "address-space", "dereference", "make-x"),
    "division": ("warning", "trap", "division"),
    "null": ("error", "trap", "null"),
    "throw": ("error", "trap", "throw"),
    "recursion": ("error", "trap", "deeper"),
    "killed": ("error", "trap", "killed"),
}


@pytest.mark.parametrize("scene", CLEAN)
def test_a_correct_program_draws_no_finding(run, scene):
    done = run("scenes.cce", "--", scene)
    assert (done.status, done.found, done.out.split()) == (0, [], CLEAN[scene].split())


@pytest.mark.parametrize("scene", FAULTY)
def test_a_fault_is_found_at_its_lines(run, scene):
    done = run("scenes.cce", "--", scene)
    assert done.found == [FAULTY[scene]]
    assert done.status == (FAULTY[scene][0] == "error") and done.diagnostics[0]["hint"] in done.err


def test_a_site_of_the_host_has_its_callers(run):
    site = run("scenes.cce", "--", "early-copy").diagnostics[0]["sites"][0]
    assert (site["intrinsic"], [frame["function"] for frame in site["stack"]]) == ("aclrtMemcpy", ["show", "main"])


@pytest.mark.parametrize(("scene", "out"), [("early-copy", "42\n"), ("early-read", "41\n"), ("lacking", "")])
def test_keep_going_lets_main_finish(run, scene, out):
    done = run("scenes.cce", "--keep-going", "--", scene)
    assert (done.status, done.found, done.out) == (1, [FAULTY[scene]], out) and "exit status" not in done.err


def test_the_flags_of_run_reach_the_host(run):
    assert run("scenes.cce", "--strict", "--", "padded-copy").status == 1
    assert run("scenes.cce", "--ignore", "race", "--", "early-read")[:2] == (0, "41\n")
    assert " 20 40 " in run("scenes.cce", "--cores", "20", "--", "queries").out


def test_a_main_that_fails_fails_the_run(run):
    done = run("scenes.cce", "--", "status")
    assert (done.status, done.found) == (1, []) and "main ended with exit status 7" in done.err
    done = run("scenes.cce", "--", "hang-up")
    assert done.status == 1 and "main has lost the interpreter" in done.err


def command(*words, text=""):
    line = [sys.executable, "-m", "cceinterp", *words]
    return subprocess.run(line, input=text, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=600)


def test_output_keeps_its_order(run):
    lines = [
        line for line in command("run", "scenes.cce", "--", "order").stdout.splitlines() if "first time" not in line
    ]
    assert [line.split("[")[0] for line in lines] == ["before", "kernel", "speak", "between", "after"]


def test_standard_input_is_the_programs_unless_the_debugger_reads_it(run):
    assert "read 'word'" in command("run", "scenes.cce", "--", "input", text="word\n").stdout
    done = command("debug", "scenes.cce", "--", "input", text="run\nprint 6 * 7\n")
    assert done.returncode == 0 and "read ''" in done.stdout and "= 42" in done.stdout


def test_the_debugger_shows_a_finding_of_the_host_once(run):
    done = command("debug", "scenes.cce", "--batch", "-x", "run", "--", "early-copy")
    assert done.returncode == 1 and done.stdout.count("error[race]") == 1 and "Traceback" not in done.stdout


def test_the_debugger_shows_where_main_launched_the_kernel(run):
    done = command("debug", "scenes.cce", "--", "stream", text="bt\nup\nset x = 1\n")
    assert re.findall(r"^[* ] \d  (\w+) at", done.stdout, re.MULTILINE) == ["increment", "launch", "main"]
    assert "Traceback" not in done.stdout


def test_an_interrupt_says_where_main_was(run):
    line = [sys.executable, "-m", "cceinterp", "run", "scenes.cce", "--", "spin"]
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs ignore it
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        assert process.stdout.readline() == "spinning\n"
        process.send_signal(signal.SIGINT)
        err = process.communicate(timeout=60)[1]
    number = Path("scenes.cce").read_text().partition("@spin")[0].count("\n") + 1
    assert process.returncode == 130 and f"main was interrupted at scenes.cce:{number}" in err and "File" not in err


def test_no_descriptor_is_left_open(run):
    run("scenes.cce", "--", "stream")
    before = os.listdir("/dev/fd")
    run("scenes.cce", "--", "early-copy")
    assert len(os.listdir("/dev/fd")) == len(before)


def test_a_kernel_can_be_compiled_at_run_time(run):
    done = run("at_run_time.cpp")
    assert (done.out, done.found) == ("123\n", [("error", "unsupported", "foreign")])


def test_the_headers_and_the_manual_list_the_calls_that_there_are():
    headers = "".join(path.read_text() for folder in ("acl", "runtime") for path in INCLUDE.joinpath(folder).iterdir())
    declared = set(re.findall(r"\b((?:acl|rt)\w+)\(", headers))
    assert declared == {*CALLS, "aclFloat16ToFloat", "aclFloatToFloat16"}
    page = INCLUDE.parents[2].joinpath("docs", "programs.md").read_text()
    assert declared <= set(re.findall(r"\w+", page))
