"""`cceinterp fix` on Python programs. A run of the saved file, and not the fixer's word, says whether it is mended."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cceinterp._machine.settings import configured

ROOT = Path(__file__).parents[2]
HEAD = "import numpy as np\nimport cceinterp as ci\nfrom cceinterp.cce import *\n\n"
RACY = f"""{HEAD}@ci.kernel(core="vector")
def kernel(x):  # 复制
    tile = ubuf(float32, 0)
    copy_gm_to_ubuf(tile, x, 0, 1, 8, 0, 0)
    copy_ubuf_to_gm(x + 64, tile, 0, 1, 8, 0, 0)

kernel[1](np.ones(128, np.float32))"""
FLAGS = "    set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)\n    wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)\n"
MENDED = RACY.replace("    copy_ubuf_to_gm", f"{FLAGS}    copy_ubuf_to_gm")


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "k.py"


@pytest.fixture
def run(cli, tmp_path):
    def run(program):
        with configured(timing=True):
            done = cli("run", program, "--strict", "--schedule", "random:5", "--json", tmp_path / "run.json")
        report = json.loads((tmp_path / "run.json").read_text())
        return done.status, report["diagnostics"], sum(launch["cycles"] or 0 for launch in report["launches"])

    return run


def without(program, pattern):
    """Each statement that matches becomes `pass`."""
    text, count = re.subn(rf"(?m)^( +)\S*{pattern}.*", r"\1pass", (ROOT / "programs" / program).read_text())
    assert count
    return text


@pytest.mark.parametrize(
    ("program", "pattern", "code"),
    [
        ("vector_add.py", r"_flag\(PIPE_MTE3, PIPE_V", "race"),
        ("vector_add.py", r"set_flag\(PIPE_V, PIPE_MTE2", "deadlock"),
        ("vector_add.py", r"wait_flag\(PIPE_MTE2, PIPE_V", "race"),
        ("mix_matmul.py", r"(signal|wait_flag_dev)\(.*FREE", "race"),
        ("mix_matmul.py", r"signal\(PIPE_FIX, READY", "deadlock"),
        ("topk.py", r"(set|wait)_flag\(|pipe_barrier", "race"),
        ("coupled_matmul.py", r"outQueueCO1.EnQue|inQueueB1.EnQue", "queue"),
    ],
)
def test_an_example_is_mended_and_as_fast_as_before(cli, run, path, program, pattern, code):
    path.write_text(without(program, f"(?:{pattern})"))
    assert f"error[{code}]" in cli("run", path, "--keep-going").err
    assert cli("fix", path, "--write").status == 0
    status, findings, cycles = run(path)
    assert (status, findings) == (0, []) and "PIPE_ALL" not in path.read_text()
    assert cycles <= 1.05 * run(ROOT / "programs" / program)[2]


def test_a_race_with_a_vector_function_gets_one_flag(cli, path):
    path.write_text(without("register_softmax.py", r"_flag\(PIPE_MTE2, PIPE_V"))
    added = re.findall(r"^\+ +(\w+)\((\w+), (\w+)", cli("fix", path).out, re.MULTILINE)
    assert added == [("set_flag", "PIPE_MTE2", "PIPE_V"), ("wait_flag", "PIPE_MTE2", "PIPE_V")]


def test_a_double_buffered_loop_gets_a_primed_flag_for_each_slot(cli, path):
    path.write_text(without("vector_add.py", r"_flag\(PIPE_MTE3, PIPE_V"))
    added = re.findall(r"^\+ +(\w+)\(PIPE_MTE3, PIPE_V, (\w+)\)", cli("fix", path).out, re.MULTILINE)
    primed, drained = ([(call, "EVENT_ID0"), (call, "EVENT_ID1")] for call in ("set_flag", "wait_flag"))
    assert added == [*primed, ("wait_flag", "slot"), ("set_flag", "slot"), *drained]


@pytest.mark.parametrize("name", ["race/slot_reused", "race/wait_missing", "deadlock/wrong_id", "deadlock/cycle"])
def test_a_fault_that_one_finding_cannot_place_is_mended(cli, run, path, name):
    shutil.copy(ROOT / "tests" / "fail" / f"{name}.py", path)
    assert cli("fix", path, "--write").status == 0
    assert run(path)[:2] == (0, [])


@pytest.mark.skipif(not shutil.which("git"), reason="git applies the diff")
def test_without_write_it_prints_a_diff_that_git_applies(path):
    path.write_bytes(saved := RACY.replace("\n", "\r\n").encode("gbk"))
    done = subprocess.run([sys.executable, "-m", "cceinterp", "fix", path.name], capture_output=True, check=True)
    assert [*path.parent.iterdir()] == [path] and path.read_bytes() == saved
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply"], input=done.stdout, capture_output=True, check=True)
    assert path.read_bytes() == MENDED.replace("\n", "\r\n").encode("gbk")


@pytest.mark.parametrize(
    ("encoding", "line_end", "indent"), [("utf-8-sig", "\r\n", "\t"), ("gbk", "\n", "  "), ("utf-16", "\r\n", "    ")]
)
def test_write_keeps_the_files_form_its_mode_and_its_link(cli, path, encoding, line_end, indent):
    def saved(text):
        return text.replace("    ", indent).replace("\n", line_end).encode(encoding)

    (real := path.with_name("real.py")).write_bytes(saved(RACY))
    real.chmod(0o750)
    path.symlink_to(real)
    assert cli("fix", path, "--write").status == 0
    assert real.read_bytes() == saved(MENDED) and path.is_symlink() and real.stat().st_mode & 0o777 == 0o750
    assert "nothing to change" in cli("fix", path, "--write").err


@pytest.mark.parametrize(
    ("imports", "prefix", "added"),
    [
        ("from cceinterp import cce", "cce.", "    cce.set_flag(cce.PIPE_MTE2, cce.PIPE_MTE3, cce.EVENT_ID0)"),
        ("from cceinterp.cce import copy_gm_to_ubuf, copy_ubuf_to_gm, float32, ubuf", "", "import EVENT_ID0, PIPE_"),
    ],
)
def test_an_imported_module_is_mended_in_its_own_words(cli, path, imports, prefix, added):
    text = re.sub(r"(?<![\w.])(copy_|ubuf|float32)", rf"{prefix}\1", RACY).replace(
        "from cceinterp.cce import *", imports
    )
    (module := path.with_name("racy_module.py")).write_text(text, encoding="utf-8")
    path.write_text("import racy_module\n")
    done = cli("fix", path, "--write")
    assert done.status == 0 and added in module.read_text(encoding="utf-8"), done.err


@pytest.mark.parametrize("as_toolkit", [False, True])
def test_a_library_is_left_alone(cli, tmp_path, monkeypatch, as_toolkit):
    for folder in ("own", "library"):
        (tmp_path / folder).mkdir()
    monkeypatch.chdir(tmp_path if as_toolkit else tmp_path / "own")
    monkeypatch.setenv("ASCEND_HOME_PATH", str(tmp_path / "library") * as_toolkit)
    monkeypatch.syspath_prepend(tmp_path / "library")
    helper = RACY.replace('@ci.kernel(core="vector")\n', "").rpartition("\n")[0]
    (library := tmp_path / "library" / "racy_library.py").write_text(helper, encoding="utf-8")
    launch = 'import racy_library\n@ci.kernel(core="vector")\ndef own(x):\n    racy_library.kernel(x)\n'
    Path("k.py").write_text(f"{HEAD}{launch}own[1](np.ones(128, np.float32))\n")
    done = cli("fix", "k.py", "--write")
    assert done.status == 1 and "racy_library.py, which is not in the program's folders" in done.err
    assert library.read_text(encoding="utf-8") == helper


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (f"{RACY}\nassert False, 'wrong numbers'", "once its synchronisation is mended, the program fails by itself"),
        (RACY.replace("x + 64", "x + 96"), "an error of another kind, out-of-bounds"),
        (MENDED.replace("kernel[1]", "kernel[2]"), "two cores write the same bytes"),
        (f"{RACY}\nimport os; os._exit(7)", "ended abruptly, with status 7"),
    ],
    ids=["assertion", "bounds", "shared output", "exit"],
)
def test_where_it_cannot_mend_it_changes_nothing_and_says_why(cli, path, text, why):
    path.write_text(text, encoding="utf-8")
    done = cli("fix", path, "--write")
    assert (done.status, done.out, path.read_text(encoding="utf-8")) == (1, "", text) and why in done.err


def test_a_file_that_is_saved_meanwhile_is_not_overwritten(cli, path):
    path.write_text(f"{RACY}\nopen(__file__, 'a').write('#')\n", encoding="utf-8")
    done = cli("fix", path, "--write")
    assert done.status == 1 and "has changed since it was read" in done.err
    assert "set_flag" not in path.read_text(encoding="utf-8")


def test_wrong_calls(cli, path):
    path.write_text("x = 1\n")
    for words, message in ((["-"], "standard input"), (["none.py"], "cannot read"), ([path], "launched no kernel")):
        done = cli("fix", *words)
        assert done.status == 2 and message in done.err
