import json
import os
import random
import subprocess
import sys

import pexpect
import pytest

import cceinterp as ci
from cceinterp._diagnostics.finding import CODES

PROGRAM = """\
import sys
import numpy as np
import cceinterp as ci
from cceinterp.cce import *

@ci.kernel(core="vector")
def leak(z):
    名字 = 0; copy_ubuf_to_gm(z, ubuf(float32, 0), 0, 1, 1, 0, 0)  # 注释 [bold]

leak[1](np.zeros(8, np.float32))
print(sys.argv[1:])
"""
COMMAND = [sys.executable, "-m", "cceinterp"]


@pytest.fixture
def program(tmp_path):
    path = tmp_path / "my kernels" / "leak.py"
    path.parent.mkdir()
    path.write_text(PROGRAM, encoding="utf-8")
    return path


def test_version(cli):
    assert cli("--version").out == f"cceinterp {ci.__version__}\n"


def test_a_warning_passes_unless_strict(cli, program):
    relaxed, strict = cli("run", program, "--", "--strict", "-x"), cli("run", program, "--strict")
    assert (relaxed.status, relaxed.out) == (0, "['--strict', '-x']\n") and "warning[uninitialized]" in relaxed.err
    assert (strict.status, strict.out) == (1, "") and strict.err.count("error[uninitialized]") == 1
    assert "1 uninitialized silenced" in cli("run", program, "--strict", "--ignore", "race,uninitialized").err


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("gbk", "\n"), ("utf-16", "\r\n")])
def test_encodings_and_line_ends(cli, program, encoding, newline):
    program.write_text(PROGRAM, encoding=encoding, newline=newline)
    lines = cli("run", program).err.split("\n")
    assert lines[3].endswith("# 注释 [bold]") and lines[4].startswith("  |" + " " * 15 + "^" * 15 + " ")


def test_a_module_beside_the_program_can_be_imported(cli, program):
    program.with_name("beside_it.py").write_text("ANSWER = 42\n")
    program.write_text("import beside_it\nprint(beside_it.ANSWER, __name__)\n")
    assert cli("run", program).out == "42 __main__\n"


@pytest.mark.parametrize("source", ["1 / 0", "def (", "import sys; sys.exit(3)", "\0"])
def test_a_failing_program_exits_1_without_our_frames(cli, program, source):
    program.write_text(source)
    done = cli("run", program)
    assert done.status == 1 and "cceinterp/" not in done.err


def test_a_thread_that_outlasts_the_main_code_is_part_of_the_run(cli, program):
    ending = """
import threading
from concurrent.futures import ThreadPoolExecutor
(pool := ThreadPoolExecutor(1)).submit(int)
threading.Timer(0.2, leak[1], [np.zeros(8, np.float32)]).start()
"""
    program.write_text(PROGRAM.partition("leak[1]")[0] + ending, encoding="utf-8")
    done = cli("run", program, "--strict", "--keep-going")
    assert done.status == 1 and "error[uninitialized]" in done.err


def test_a_program_may_close_its_output(program):
    program.write_text("import sys; sys.stdout.close()\n" + PROGRAM.partition("print")[0], encoding="utf-8")
    done = subprocess.run([*COMMAND, "run", program], capture_output=True)
    assert done.returncode == 0 and done.stderr.endswith(f"1 warning{os.linesep}".encode())


def test_help_is_a_command_too(cli):
    assert "explain a finding" in cli("help").out and "--keep-going" in cli("help", "run").out


def test_json(cli, program, tmp_path):
    cli("run", program, "--json", tmp_path / "out.json")
    data = json.loads((tmp_path / "out.json").read_text())
    (found,), (launch,) = data["diagnostics"], data["launches"]
    assert (found["code"], found["severity"], launch["instructions"]) == ("uninitialized", "warning", 1)
    site = {"file": str(program), "line": 8, "intrinsic": "copy_ubuf_to_gm", "pipe": "PIPE_MTE3"}
    assert site.items() <= found["sites"][0].items()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["my kernels", "out.json"]


@pytest.mark.parametrize("flag", ["--json", "--trace"])
def test_an_unwritable_path_is_refused_before_the_run(cli, program, tmp_path, flag):
    for path in (tmp_path / "missing" / "out.json", tmp_path, ""):
        done = cli("run", program, flag, path)
        assert (done.status, done.out) == (2, "") and "cannot write" in done.err
    assert cli("run", program, flag, program).status == 2 and program.read_text(encoding="utf-8") == PROGRAM


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", "missing.py"], "cannot read missing.py"),
        (["run", "kernel.cce"], "cannot read kernel.cce"),
        (["run", "x.py", "--schedule", "fast"], "eager, lazy or random"),
        (["run", "x.py", "--ignore", "rase"], "Did you mean race"),
        (["run", "x.py", "--size", "3"], "go after --"),
        (["decod"], "Did you mean decode"),
        (["decode", "set_nd_pra", "1"], "Did you mean set_nd_para"),
        (["decode", "set_nd_para", "1.5"], "not an integer"),
        (["decode", "set_nd_para", "010"], "octal"),
        (["decode", "set_nd_para", "1", "2"], "one value"),
        (["encode", "set_nd_para", "nd_num=65536"], "bits 15:0 hold 0 to 65535"),
        (["encode", "set_nd_para", "nd_num"], "FIELD=VALUE"),
        (["isa", "vaddd"], "Did you mean vadd"),
        (["isa", "get_buf", "--target", "dav-c220"], "It exists on dav-3510"),
        (["explain", "dedlock"], "Did you mean deadlock"),
    ],
)
def test_a_wrong_call_exits_2_with_one_line(cli, words, message):
    done = cli(*words)
    assert done.status == 2 and message in done.err and done.err.count("\n") == 1


@pytest.mark.parametrize(
    "value",
    [
        "4398046576641",
        "4,398,046,576,641",
        "0x40000010001ULL",
        "0X400'0001'0001ul;",
        "(4_398_046_576_641)",
        "(uint64_t)0x40000010001",
        "UINT64_C(0x40000010001)",
        "0b0100 0000 0000 0000 0000 0000 0001 0000 0000 0000 0001",
    ],
)
def test_decode_takes_numbers_as_pasted(cli, value):
    for words in ([value], value.split()):
        rows = [line.split()[:4] for line in cli("decode", "set_nd_para", *words).out.splitlines()]
        assert rows[-1] == ["dst_nd_stride", "47:32", "1024", "elements"] and rows[2][:3] == ["nd_num", "15:0", "1"]


def test_encode(cli):
    done = cli("encode", "set_nd_para", "nd_num=1", "src_nd_stride=0x1", "dst_nd_stride=1024")
    assert done.out.split() == ["4398046576641", "0x40000010001"]
    assert cli("encode", "copy_matrix_cc_to_gm.xt", "quant_pre=F322F16").out.split()[0] == str(1 << 34)


def test_no_words_crash_decode_or_encode(cli):
    rng = random.Random(0)
    names = ["set_nd_para", "mad", "vadd.xm", "", ".", "*", "名", "--target", "-"]
    parts = ["", "=", "-", "0x", "0b", "9" * 70, "1", "ULL", "'", " ", "m=", "reserved=", "target=", "name=", "\0", "٣"]
    for _ in range(600):
        values = ["".join(rng.choices(parts, k=rng.randint(1, 3))) for _ in range(rng.randint(0, 2))]
        assert cli(rng.choice(["decode", "encode"]), rng.choice(names), *values).status in (0, 2)


def test_isa_and_explain(cli):
    assert "vadd(dst, src0, src1, repeat, dstBlockStride" in cli("isa", "vadd").out
    assert "init_val_controlC" in cli("isa", "mad", "--target", "dav-m200").out
    assert "set_flag" in cli("isa").out and "set_flag" not in cli("isa", "vconv_*").out
    assert all(cli("explain", code).out.startswith(f"# {code}\n") for code in CODES)
    assert cli("explain", "error[race]").out == cli("explain", "race").out
    assert len(cli("explain").out.splitlines()) == len(CODES)


@pytest.mark.parametrize(("environment", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_only_on_a_terminal_that_wants_it(cli, program, environment, coloured):
    base = {key: value for key, value in os.environ.items() if key != "NO_COLOR"} | {"TERM": "xterm"}
    shown = pexpect.spawn(COMMAND[0], [*COMMAND[1:], "run", str(program)], env=base | environment, timeout=120).read()
    assert (b"\x1b[" in shown) == coloured and b"[bold]" in shown and "\x1b" not in cli("run", program).err


def test_a_terminal_that_is_not_utf8_and_a_program_on_standard_input():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run([*COMMAND, "run", "-"], input=PROGRAM.encode(), env=environment, capture_output=True)
    assert done.returncode == 0 and b"<stdin>:8" in done.stderr and b"copy_ubuf_to_gm(z, ubuf" in done.stderr


def test_plain_python_shows_the_source_of_a_program_that_has_no_file(program):
    def shown(*words, **how):
        environment = os.environ | {"PYTHONUTF8": "1"}
        return subprocess.run([sys.executable, *words], env=environment, capture_output=True, **how).stderr.decode()

    with program.open("rb") as stream:
        assert "# 注释" in shown("-", stdin=stream) and "# 注释" in shown("-c", PROGRAM, "argument")
    assert "8 | copy_ubuf_to_gm(gm(float32, z+0x0), ubuf(float32, 0x0), 0, 1, 1, 0, 0)" in shown(input=PROGRAM.encode())


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen([*COMMAND, "isa"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        assert child.stderr.read() == b""
