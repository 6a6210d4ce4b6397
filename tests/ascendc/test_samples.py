"""The three ported samples: their options, what removing their synchronisation does, and the recording check."""

import json
import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import cceinterp as ci
from cceinterp._machine.settings import configured
from tests.ascendc.support import small_integers

ROOT = Path(__file__).parents[2]
COUPLED, TENSOR = ROOT / "programs/coupled_matmul.py", ROOT / "programs/tensor_matmul.py"


def loaded(text, folder):
    (path := folder / "mutant.py").write_text(text)
    return runpy.run_path(str(path))


def coupled_findings(program, m=32, k=32, n=32):
    a, b, c = small_integers(0, (m, k), np.float16), small_integers(1, (k, n), np.float16), ci.empty((m, n), np.float32)
    with ci.options(keep_going=True):
        found = {finding.code for finding in program["matmul_custom"][1](a, b, c, m, k, n).diagnostics}
    assert found or np.array_equal(c, a.astype(np.float32) @ b)
    return found


def test_the_coupled_product_of_other_sizes():
    assert coupled_findings(runpy.run_path(str(COUPLED)), 48, 80, 64) == set()


@pytest.mark.parametrize("queue", ["inQueueA1", "inQueueB1", "inQueueA2", "inQueueB2", "outQueueCO1", "outQueueCO2"])
def test_each_hand_over_of_the_coupled_product_is_needed(queue, tmp_path):
    text = COUPLED.read_text()
    no_enque, enques = re.subn(rf"self\.{queue}\.EnQue\((\w+)\)", r"self.passed = \1", text)
    neither, deques = re.subn(rf"self\.{queue}\.DeQue\[\w+\]\(\)", f"self.{queue}_passed", no_enque)
    assert enques == deques == 1 and coupled_findings(loaded(no_enque, tmp_path)) == {"queue"}
    found = coupled_findings(loaded(neither.replace("self.passed", f"self.{queue}_passed"), tmp_path))
    # Both copies into L1 precede both EnQues, so A1's flag covers b as well; and B2's flag follows the loads of a.
    assert found == (set() if queue in ("inQueueB1", "inQueueA2") else {"race"})


PAIRS = sorted(set(re.findall(r"Mutex\.Lock(\[\w+\]\(\w+\))", TENSOR.read_text())))


@pytest.mark.parametrize("pair", PAIRS)
def test_each_lock_pair_of_the_tensor_product_is_needed(pair, tmp_path):
    text = TENSOR.read_text()

    def findings(calls, k):
        program = loaded(re.sub(rf"Mutex\.({calls}){re.escape(pair)}", "pass", text), tmp_path)
        x, y, bias = np.ones((16, k), np.float16), np.ones((k, 144), np.float16), np.ones(144, np.float32)
        tiling, z = np.array([(16, 144, k, 16, 144, k)], program["TILING"]), ci.empty((16, 144), np.float32)
        with ci.options(keep_going=True):
            return {found.code for found in program["matmul"][1](x, y, z, bias, tiling, 0).diagnostics}

    assert "mutex" in findings("Lock", 64) and "mutex" in findings("Unlock", 64)
    assert findings("Lock|Unlock", 64) == {"race"}
    # With several steps along K, the hand-overs of L0A and L0B between two uses of the bias table order it too.
    assert findings("Lock|Unlock", 300) == (set() if "L0_BIAS" in pair else {"race"})


@pytest.mark.parametrize("scenario", range(4))
@pytest.mark.parametrize("shape", [(1, 1, 1), (37, 21, 75), (300, 131, 259)])
def test_any_tail(cli, scenario, shape):
    done = cli("run", TENSOR, "--strict", "--", "--scenario", scenario, "--shape", *shape)
    assert (done.status, done.out) == (0, "test pass!\n"), done.err


@pytest.mark.parametrize("words", ["--scenario 4", "--shape 0 1 1", "--shape 1 1", "--shape 100000 100000 1"])
def test_wrong_options_are_refused(cli, words):
    done = cli("run", TENSOR, "--", *words.split())
    assert done.status != 0 and "error: " in done.err and "Traceback" not in done.err


@pytest.fixture
def data(tmp_path):
    """Inputs of scenario 2, with M, N, K = 5, 7, 9, and an earlier output."""
    arrays = {"input_x": ((9, 5), np.float16), "input_y": ((7, 9), np.float16), "bias": (7, np.float32)}
    arrays = {name: small_integers(len(name) + ord(name[-1]), *form) for name, form in arrays.items()}
    for folder in ("input", "output"):
        (tmp_path / folder).mkdir()
    for name, array in arrays.items():
        array.tofile(tmp_path / "input" / f"{name}.bin")
    (tmp_path / "output/output.bin").write_bytes(b"earlier")
    return arrays


def with_data(cli, folder):
    return cli("run", TENSOR, "--", "--scenario", 2, "--shape", 5, 7, 9, "--data", folder)


def test_data_files(cli, data, tmp_path):
    (tmp_path / "output/output.bin").unlink()
    (tmp_path / "output").rmdir()
    assert with_data(cli, tmp_path).out == "test pass!\n"
    expected = data["input_x"].T.astype(np.float32) @ data["input_y"].T + data["bias"]
    assert {path.name: path.read_bytes() for path in (tmp_path / "output").iterdir()} == {
        "output.bin": expected.tobytes()
    }


@pytest.mark.parametrize("name", ["input_x", "input_y", "bias"])
@pytest.mark.parametrize("size", [None, "folder", 0, 3, 1000])
def test_a_bad_input_is_named_with_both_sizes(cli, data, tmp_path, name, size):
    (path := tmp_path / "input" / f"{name}.bin").unlink()
    if size == "folder":
        path.mkdir()
    elif size is not None:
        path.write_bytes(bytes(size))
    done = with_data(cli, tmp_path)
    assert done.status == 1 and path.name in done.err and "Traceback" not in done.err
    assert re.findall(r"(\d+) bytes", done.err) == [str(size if isinstance(size, int) else 0), str(data[name].nbytes)]
    assert [path.read_bytes() for path in (tmp_path / "output").iterdir()] == [b"earlier"]


def test_an_output_that_cannot_be_written(cli, data, tmp_path):
    (output := tmp_path / "output/output.bin").unlink()
    output.mkdir()
    done = with_data(cli, tmp_path)
    assert done.status == 1 and "cannot write" in done.err and list(output.parent.iterdir()) == [output]


def test_the_recording_check_notices_any_difference(tmp_path):
    tool = runpy.run_path(str(ROOT / "tools/check_ascendc.py"))
    a, b = small_integers(0, (2, 32, 32), np.float16)
    buffers = [array.reshape(-1).view(np.uint8).copy() for array in (a, b, np.zeros((32, 32), np.float32))]
    with configured(recorder := tool["CallLog"](buffers)):
        tool["coupled_matmul"]("", {}, buffers)
    calls, product = recorder.calls[0], a.astype(np.float32) @ b

    def verdict(calls, out):
        case = {"buffers": [2048, 2048, 4096], "programs": [{"block": 0, "calls": calls}]}
        case["expect"] = [{"buffer": 2, "dtype": "float32", "rtol": 0, "atol": 0, "bad_fraction": 0}]
        stored = {"in0": buffers[0], "in1": buffers[1], "out2": out.reshape(-1).view(np.uint8)}
        np.savez(tmp_path / "seed000.npz", case=np.frombuffer(json.dumps(case).encode(), np.uint8), **stored)
        return tool["check"](tmp_path / "seed000.npz")[0]

    accumulating = [[*call[:-1], 0] if call[0] == "mad" else call for call in calls]
    assert verdict(calls, product)
    assert not any([verdict(accumulating, product), verdict(calls[:-1], product), verdict(calls, product + 1)])


def test_the_debugger_shows_the_users_line_and_the_intrinsic(cli):
    done = cli("debug", COUPLED, "--batch", "-x", "break mad", "-x", "run", "-x", "backtrace")
    stop = done.out.split("Breakpoint 1, ")[1]
    assert "Mmad(c1Local, a2Local, b2Local" in stop and "mad(c=cc(float32, 0x0)" in stop
    assert re.findall(r"(\w+) at \S*coupled_matmul.py", stop)[:3] == ["Compute", "Process", "matmul_custom"]
