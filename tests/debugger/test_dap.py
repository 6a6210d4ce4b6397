"""A client on pipes. Each message is held against the protocol's published schema, as debugpy ships it."""

import base64
import json
import subprocess
import sys
from functools import cache
from importlib.metadata import files
from pathlib import Path

import jsonschema
import numpy as np
import pytest

from tests.cxx.conftest import require_compiler

PROGRAM = """import sys
import numpy as np
import cceinterp as ci
from cceinterp.cce import *

def load(tile, source):
    copy_gm_to_ubuf(tile, source, 0, 1, 1, 0, 0)
    set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)

@ci.kernel(core="vector")
def move(x, racy):
    tile, sizes = ubuf(float32, 0), {"tile": [8, 16]}
    load(tile, x + 16 * get_block_idx())
    wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
    copy_ubuf_to_gm(x + 16 * get_block_idx() + 8, tile, 0, 1, 1, 0, 0)
    if racy:
        vector_dup(tile, 0.0, 1, 1, 1, 8, 8)

print("开始", sys.argv[1:])
move[2](np.arange(32, dtype=np.float32), "racy" in sys.argv)
while "forever" in sys.argv:
    move[2](np.arange(32, dtype=np.float32), False)
assert "wrong" not in sys.argv
"""


@cache
def validator(definition):
    schema = json.loads(next(file for file in files("debugpy") if file.name == "debugProtocol.json").read_text("utf-8"))
    return jsonschema.Draft4Validator({"$ref": f"#/definitions/{definition}", "definitions": schema["definitions"]})


def check(message):
    name = message.get("event") or message["command"]
    name = "error" if message.get("success") is False else name
    validator(name[0].upper() + name[1:] + message["type"].title()).validate(message)
    return message


class Editor:
    def __init__(self, process):
        self.process, self.sent, self.events, self.output = process, 0, [], ""

    def receive(self):
        size = int(self.process.stdout.readline().removeprefix(b"Content-Length: "))
        assert self.process.stdout.readline() == b"\r\n"
        message = check(json.loads(self.process.stdout.read(size)))
        if message.get("event") == "output":
            self.output += message["body"]["output"]
        elif message["type"] == "event":
            self.events.append(message)
        return message

    def ask(self, command, **arguments):
        """The body of the response, or the message of a refusal."""
        self.sent += 1
        data = json.dumps({"seq": self.sent, "type": "request", "command": command, "arguments": arguments}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(data), data))
        self.process.stdin.flush()
        while (response := self.receive()).get("request_seq") != self.sent:
            pass
        return response["body"] if response["success"] else response["message"]

    def event(self, name):
        while not self.events:
            self.receive()
        assert self.events[0]["event"] == name, self.output
        return self.events.pop(0)["body"]

    def start(self, program, *points, source=None, **launch):
        assert self.ask("launch", program=str(program), **launch) == {}
        answer = self.ask("setBreakpoints", source={"path": str(source or program)}, breakpoints=list(points))
        self.ask("configurationDone")
        return answer["breakpoints"]

    def stop(self, command=None):
        """Why it has stopped, and the function and line of each frame of the kernel."""
        if command:
            self.ask(command, threadId=self.thread)
        stopped = self.event("stopped")
        self.thread = stopped["threadId"]
        self.frames = self.ask("stackTrace", threadId=self.thread)["stackFrames"]
        return stopped["reason"], *(f"{f['name']}:{f['line']}" for f in self.frames if f["name"] != "<module>")

    def variables(self, parent, **part):
        if isinstance(parent, str):
            scopes = self.ask("scopes", frameId=self.frames[0]["id"])["scopes"]
            parent = next(scope for scope in scopes if scope["name"] == parent)
        found = self.ask("variables", variablesReference=parent["variablesReference"], **part)["variables"]
        return {each["name"]: each for each in found}

    def values(self, parent, **part):
        return {name: each["value"] for name, each in self.variables(parent, **part).items()}

    def end(self):
        status = self.event("exited")["exitCode"]
        self.event("terminated")
        self.ask("disconnect")
        assert self.process.wait() == 0
        return status


@pytest.fixture
def editor():
    command = [sys.executable, "-m", "cceinterp", "dap"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        editor = Editor(process)
        assert editor.ask("initialize", adapterID="cceinterp")["supportsStepBack"]
        editor.event("initialized")
        yield editor
        process.kill()


@pytest.fixture
def program(tmp_path):
    (path := tmp_path / "move.py").write_text(PROGRAM, encoding="utf-8")
    return path


def test_breakpoints_and_steps_both_ways(editor, program):
    points = editor.start(program, {"line": 13, "condition": "get_block_idx() == 1"}, {"line": 2}, args=["a b"])
    assert [point["verified"] for point in points] == [True, False]
    assert editor.stop() == ("breakpoint", "move:13")
    assert "开始 ['a b']" in editor.output
    assert {"id": editor.thread, "name": "block 1, vector core"} in editor.ask("threads")["threads"]
    assert editor.stop("stepIn") == ("step", "load:7", "move:13")
    assert editor.stop("stepOut") == ("step", "move:14")
    assert editor.stop("next") == ("step", "move:15")
    assert editor.stop("stepBack") == ("step", "move:14")
    assert editor.stop("reverseContinue") == ("breakpoint", "move:13")
    editor.ask("continue", threadId=editor.thread)
    assert editor.end() == 0
    assert "move[2] on dav-c220: 8 instructions, no findings" in editor.output


def test_variables_pipes_flags_and_memory(editor, program):
    editor.start(program, {"line": 14})
    editor.stop()
    own = editor.variables("Locals")
    assert editor.values(own["tile"], start=6, count=3) == {"6": "6.0", "7": "7.0", "8": "--"}
    assert editor.values(editor.variables(own["sizes"])["tile"]) == {"0": "8", "1": "16"}
    assert "PIPE_MTE2" in editor.values("Operands").values()
    assert editor.values("Pipes")["PIPE_MTE3"] == "idle"
    assert "PIPE_MTE2 -> PIPE_MTE3  EVENT_ID0  set at" in editor.values("Flags")["1"]
    assert editor.values("Registers")["mask0"].startswith("0xffff")
    memory = editor.variables("Memory")
    assert memory["UB"]["value"] == "32 of 196,608 bytes written"
    data = editor.ask("readMemory", memoryReference=memory["GM x"]["memoryReference"], offset=120, count=64)["data"]
    assert np.frombuffer(base64.b64decode(data), np.float32).tolist() == [30, 31]
    assert "data" not in editor.ask("readMemory", memoryReference=own["x"]["memoryReference"], offset=128, count=8)
    assert editor.ask("evaluate", expression="tile[3] + 1", frameId=editor.frames[0]["id"])["result"] == "4.0"
    assert editor.ask("evaluate", expression="x/2f tile", context="repl")["result"] == "UB 0x0000: 0.0 1.0"
    assert editor.ask("evaluate", expression="nothing") == "NameError: name 'nothing' is not defined"
    assert editor.ask("variables", variablesReference=9999) == "that variable is from an earlier stop"


def test_it_stops_at_a_finding_and_goes_to_its_other_side(editor, program):
    editor.start(program, args=["racy"])
    assert editor.stop() == ("exception", "move:17")
    about = editor.ask("exceptionInfo", threadId=editor.thread)
    assert (about["exceptionId"], "set_flag(PIPE_MTE3, PIPE_V" in about["description"]) == ("error[race]", True)
    editor.ask("evaluate", expression="other", context="repl")
    assert editor.stop() == ("step", "move:15")
    assert editor.stop("continue") == ("exception", "move:17")
    editor.ask("continue", threadId=editor.thread)
    assert editor.end() == 1


def test_a_failed_assertion_leaves_the_last_launch_open(editor, program):
    editor.start(program, args=["wrong"], stopOnEntry=True)
    assert editor.stop() == ("entry", "load:7", "move:13")
    assert editor.stop("continue") == ("exception",)
    assert editor.stop("stepBack") == ("step", "move:15")
    assert editor.stop("continue") == ("exception",)
    editor.ask("continue", threadId=editor.thread)
    assert editor.end() == 1


def test_a_running_program_takes_breakpoints_pauses_and_ends_with_the_editor(editor, program):
    editor.start(program, args=["forever"])
    assert editor.ask("scopes", frameId=1) == "the program is not stopped"
    editor.ask("pause", threadId=1)
    assert editor.stop()[0] == "pause"
    editor.ask("continue", threadId=editor.thread)
    editor.ask("setFunctionBreakpoints", breakpoints=[{"name": "copy_ubuf_to_gm"}])
    assert editor.stop() == ("breakpoint", "move:15")
    editor.process.stdin.close()
    assert editor.process.wait() == 0


def test_a_wrong_launch_is_refused_with_its_cause(editor, program):
    assert "needs `program`" in editor.ask("launch")
    assert "cannot read" in editor.ask("launch", program="nowhere.py")
    assert "--fast" in editor.ask("launch", program=str(program), options=["--fast"])
    assert "list of words" in editor.ask("launch", program=str(program), args="a b")


def test_cxx(editor):
    require_compiler()
    programs = Path(__file__).parents[2] / "programs" / "cxx"
    editor.start(programs / "axpy.py", {"line": 32}, source=programs / "axpy.cce")
    assert editor.stop() == ("breakpoint", "axpy:32")
    assert editor.values("Locals")["y_ub"] == "ubuf(half, 0x200)"


def test_a_breakpoint_in_a_helper_of_the_host_is_not_verified(editor, program):
    program.write_text(PROGRAM + "def check():\n    print(1)\ncheck()\n", encoding="utf-8")
    in_host, in_kernel = editor.start(program, {"line": PROGRAM.count("\n") + 2}, {"line": 7})
    assert not in_host["verified"] and "host code" in in_host["message"]
    assert in_kernel["verified"] and editor.stop() == ("breakpoint", "load:7", "move:13")


REGISTERS = """import cceinterp as ci
from cceinterp.cce import *

@ci.kernel(core="vector", target="dav-3510")
def ramp():
    set_ctrl(1 << 53)
    with __VEC_SCOPE__:
        index, twice, first = vector_s32(), vector_s32(), pset_b32(PAT_VL4)
        vci(index, 10, INC_ORDER)
        vadd(twice, index, index, first, MODE_ZEROING)
        vsts(twice, ubuf(int32, 0), 0, NORM_B32, first)

ramp[1]()
"""


def test_registers_open_into_their_lanes_and_follow_a_step_back(editor, program):
    program.write_text(REGISTERS)
    editor.start(program, {"line": 11})
    assert editor.stop() == ("breakpoint", "ramp:11")
    twice = editor.variables("Locals")["twice"]
    assert twice["indexedVariables"] == 64
    assert editor.values(twice, start=2, count=3) == {"2": "24", "3": "26", "4": "0"}
    assert editor.values(editor.variables("Operands")["src"], count=2) == {"0": "20", "1": "22"}
    assert editor.values(editor.variables("Locals")["first"], start=3, count=2) == {"3": "True", "4": "False"}
    control = next(each for name, each in editor.variables("Registers").items() if name.lower() == "ctrl")
    assert hex(1 << 53) in control["value"] and control["variablesReference"]
    assert editor.stop("stepBack") == ("step", "ramp:10")
    assert editor.values(editor.variables("Locals")["twice"], count=1) == {"0": "--"}
