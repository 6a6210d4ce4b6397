import json
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import cceinterp as ci
from cceinterp._cli.main import main
from cceinterp._cxx.run import constants
from cceinterp._machine.settings import configured
from cceinterp._machine.watcher import Watcher
from cceinterp._operators.judge import trial
from cceinterp._operators.judge.comparison import difference
from cceinterp._operators.judge.verdict import decide
from tests.cxx.conftest import require_compiler

WEIGH = Path(__file__).parents[2] / "programs" / "operators" / "weigh"
REFERENCE = WEIGH / "reference.py"
CALL = "def call_operator(op, model, x):\n    "
TORCH_REFERENCE = """
import torch

class Model(torch.nn.Module):
    def __init__(self, shift):
        super().__init__()
        self.unused = torch.nn.Parameter(torch.zeros(16))
        self.weight = torch.nn.Parameter(torch.randn(16))
        self.offset = shift

    def forward(self, x):
        return x.mul_(self.weight) + self.offset

def get_inputs():
    return [torch.randn(3, 16)]

def get_init_inputs():
    return [2.0]
"""
# By folder: the verdict, part of the reason, and an edit to the kernel or a binding.
CASES = {
    "as it is": ("right", "", None),
    "formula": ("wrong numbers", "128 of 128 elements wrong; [0, 0] is", ("+ data.shift", "- data.shift")),
    "overrun": ("would fault", "out-of-bounds", ("x[row + n]", "x[row + n + 4096]")),
    "crash": ("would fault", "trap", ("uint64_t row", "*(volatile int *)0 = 1; uint64_t row")),
    "one row": ("racy", "race", ("y[row + n]", "y[n]")),
    "syntax": ("does not build", "compile", ("n++)", "n++")),
    "refused": ("would fault", "tiling", CALL + "op(x.ravel(), model.weight, shift=0.0, out=x.copy())"),
    "bound": ("right", "", CALL + "return op(x, model.weight, shift=0.0, out=x.copy()) + 0.5"),
    "no launch": ("not judged", "launches no kernel", CALL + "return model.forward(x)"),
    "greedy": ("too large", "GiB of memory", CALL + "bytearray(1 << 33)"),
    "dies": ("not judged", "Aborted", CALL + "__import__('os').abort()"),
    "raises": ("not judged", "binding.py:2: ZeroDivisionError", CALL + "1 / 0"),
    "miscalled": ("not judged", "weight", CALL + "op(x, shift=0.0)"),
}


@pytest.fixture(scope="module", autouse=True)
def without_toolkit():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("CCEINTERP_TOOLKIT", raising=False)
        patch.delenv("ASCEND_HOME_PATH", raising=False)
        yield


def variant(folder, change):
    require_compiler()
    kernel = shutil.copytree(WEIGH, folder) / "op_kernel" / "weigh.cpp"
    if isinstance(change, str):
        (folder / "binding.py").write_text(change)
    elif change:
        kernel.write_text(kernel.read_text().replace(*change))
    return folder


def reference(folder, old, new):
    (path := folder / "task.py").write_text(REFERENCE.read_text().replace(old, new))
    return path


def command(folder, *words):
    words = [sys.executable, "-m", "cceinterp", "judge", *words]
    return subprocess.run(words, cwd=folder, capture_output=True, text=True)


def test_each_operator_gets_its_own_verdict(tmp_path):
    for name, (_, _, change) in CASES.items():
        variant(tmp_path / name, change)
    done = command(tmp_path, *CASES, "--reference", REFERENCE, "--json", "verdicts.json")
    report = json.loads((tmp_path / "verdicts.json").read_text())
    assert (done.returncode, report["version"]) == (1, 1)
    assert [(each["folder"], each["verdict"]) for each in report["operators"]] == [(n, c[0]) for n, c in CASES.items()]
    for each, row in zip(report["operators"], done.stdout.splitlines()[1:], strict=False):
        assert CASES[each["folder"]][1] in each["reason"]
        assert row.startswith(each["folder"]) and each["verdict"] in row and each["reason"][:20] in row
    assert report["operators"][2]["finding"]["sites"][0]["line"] == 6
    assert "overrun/op_kernel/weigh.cpp:6: out-of-bounds" in done.stdout
    assert "13 operators: 2 right; 1 wrong numbers" in done.stdout and "[13/13]" in done.stderr


def test_a_spin_ends_at_the_time_limit(tmp_path):
    folder = variant(tmp_path / "spin", ("n++", "n += 0"))
    judgement = ci.judge(folder, REFERENCE, timeout=1)
    assert (judgement.verdict, judgement.numbers) == ("too large", None) and "in 1 s" in judgement.reason


def test_a_worker_that_ignores_its_time_limit_is_ended(tmp_path):
    deaf = "import signal, time\nsignal.signal(signal.SIGALRM, signal.SIG_IGN)\ntime.sleep(600)"
    assert ci.judge(variant(tmp_path / "deaf", deaf), REFERENCE, timeout=1).verdict == "too large"


def test_numbers_are_compared_despite_a_race(tmp_path):
    """The second core has long written the shared line back when the first comes to it."""
    require_compiler()
    judgement = ci.judge(WEIGH, reference(tmp_path, "4, 32", "2, 20_001"))
    assert (judgement.verdict, judgement.numbers, judgement.finding.code) == ("right, but racy", "right", "race")


@pytest.mark.parametrize(
    ("shape", "lost"),
    [
        ("8, 1", "7 of 8 elements"),  # one line, and only the last core's element is left
        ("2, 36", "4 of 72 elements"),  # both cores hold the third line to the end, and the first has 4 elements in it
        ("3, 32", None),
    ],
)
def test_stores_to_a_line_that_another_core_holds_are_lost(tmp_path, shape, lost):
    require_compiler()
    judgement = ci.judge(WEIGH, reference(tmp_path, "4, 32", shape))
    assert (judgement.verdict, judgement.numbers) == (("racy", "wrong") if lost else ("right", "right"))
    assert (lost or "") in judgement.reason


def test_a_line_is_written_back_amid_much_other_work(tmp_path):
    """The first core stores to the shared line some 460,000 loads after the second has."""
    store = "y[row + n] = x[row + n] * weight[n] + data.shift;"
    busy = "for (int k = 0; k < 7200; k++) data.shift += 0 * x[k % 1000] * weight[k % 500];"
    folder = variant(tmp_path / "busy", (store, f"{{ if (n % 16 == 0) {busy} {store} }}"))
    assert ci.judge(folder, reference(tmp_path, "4, 32", "2, 500")).verdict == "right, but racy"


@pytest.mark.parametrize(
    ("change", "verdict", "reason"),
    [
        (("x[row + n]", "x[row + n + 1]"), "would fault", "x[0x40000:0x40004], 4 bytes past"),
        (("x[row + n]", "*(__gm__ float *)((__gm__ char *)(x + row + n) + n / 16383)"), "would fault", "alignment"),
        (("y[row + n] = x[row + n] *", "x[row + n] += n / 9000, y[row + n] = (x[row + n] - n / 9000) *"), "right", ""),
        (("+ data.shift;", "+ data.shift;\n    if (get_block_idx() == 3) x[9000] = 0;"), "right, but racy", "race"),
    ],
    ids=["overrun", "misaligned", "changes its input", "writes what another has loaded"],
)
def test_long_loops_get_the_same_verdict_by_the_short_cuts(tmp_path, monkeypatch, change, verdict, reason):
    monkeypatch.setattr(constants, "_CHECKED", 0)
    monkeypatch.setattr(trial, "_WORTH_OPTIMISING", 50_000 if "+=" in change[1] else 1 << 60)
    judgement = ci.judge(variant(tmp_path / "op", change), reference(tmp_path, "4, 32", "4, 16384"))
    assert judgement.verdict == verdict and reason in judgement.reason, judgement


def test_loads_from_a_lent_array_are_only_counted(monkeypatch):
    class Loads(Watcher):
        heard = 0

        def committing(self, instruction):
            self.heard += sum(each.load().size for each in instruction.accesses if each.memory.label == "x")

    require_compiler()
    monkeypatch.setattr(constants, "_CHECKED", 0)
    x, weight = np.random.default_rng(0).random((2, 4096), np.float32), np.arange(4096, dtype=np.float32)
    op, loads = ci.operator(WEIGH), Loads()
    with configured(constants.ConstantArrays(), loads):
        run = op.run(x, weight, shift=0.0, out=np.empty_like(x))
    np.testing.assert_array_equal(run.outputs[0], x * weight)
    assert loads.heard < 200
    assert run.report.instructions == op.run(x, weight, shift=0.0, out=np.empty_like(x)).report.instructions


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [("shift", "bias", "no value for the attribute shift"), ("np.random.rand(columns).astype(np.float32)", "2", "0 w")],
)
def test_a_reference_that_does_not_fit_asks_for_a_binding(tmp_path, old, new, reason):
    require_compiler()
    judgement = ci.judge(WEIGH, reference(tmp_path, old, new))
    assert judgement.verdict == "not judged" and reason in judgement.reason and "binding.py" in judgement.reason


@pytest.mark.skipif(not find_spec("torch"), reason="PyTorch is not installed")
def test_a_pytorch_reference_lends_its_weights_and_settings(tmp_path):
    require_compiler()
    (tmp_path / "task.py").write_text(TORCH_REFERENCE, "utf-8-sig", newline="\r\n")
    done = command(tmp_path, WEIGH, "--reference", "task.py")
    assert done.returncode == 0 and done.stdout.endswith("1 operator: 1 right\n"), done


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (TORCH_REFERENCE, [], "needs PyTorch, which is not installed"),
        ("x = 1", [], "it has no Model and no get_inputs"),
        ("\nclass Model: ...\ndef get_inputs(): return 1 / 0", [], "task.py:3: ZeroDivisionError"),
        ("def (", [], "SyntaxError"),
        ("Model = lambda: lambda: 'text'\nget_inputs = list", [], "not tensors"),
        (None, [], "cannot read"),
        ("", ["--timeout", "nan"], "timeout is a number"),
        ("", ["--jobs", "0"], "--jobs is 1 or more"),
    ],
)
def test_a_wrong_call_gets_one_line(tmp_path, capsys, monkeypatch, text, flags, message):
    monkeypatch.setitem(sys.modules, "torch", None)
    if text is not None:
        (tmp_path / "task.py").write_text(text)
    assert main(["judge", str(WEIGH), "--reference", str(tmp_path / "task.py"), *flags]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.parametrize(
    ("codes", "differs", "verdict", "first"),
    [
        (["queue"], "", "right", "queue"),
        (["queue"], None, "would fault", "queue"),
        (["queue", "race", "alignment"], "", "would fault", "alignment"),
        (["race", "limit"], None, "racy", "race"),
        (["limit"], None, "too large", "limit"),
        (["unsupported", "out-of-bounds"], "differs", "not judged", "unsupported"),
    ],
)
def test_which_finding_decides(codes, differs, verdict, first):
    judgement = decide("op", [ci.Diagnostic(code, "error", "", "", []) for code in codes], differs)
    assert (judgement.verdict, judgement.finding.code) == (verdict, first)


@pytest.mark.parametrize(
    ("got", "want", "text"),
    [
        ([1.0, 100.9, np.nan, np.inf], [1.01, 100.0, np.nan, np.inf], ""),
        ([[1.0]], 1.0, ""),
        ([1.0, np.nan], [1.0, 2.0], "1 of 2 elements wrong; [1] is nan, not 2.0"),
        ([1000], [1001], "1 of 1 element wrong; [0] is 1000, not 1001"),
        ([[1.0, 1.0], [1.0, 1.0]], [1.0] * 4, "the shape is (2, 2), not (4,)"),
    ],
)
def test_the_comparison(got, want, text):
    assert difference([np.array(got)], [np.array(want)], 1e-2, 1e-2) == text
