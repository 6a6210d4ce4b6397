import json
import os
from collections import defaultdict

import pytest

from cceinterp._timing.model import timeline
from cceinterp._timing.reports.trace import TraceFile
from tests.timing.kernels import PRELUDE

KERNEL = f"""{PRELUDE}
def body(x, rounds=3, then=lambda: None):
    for n in range(rounds):
        a = ubuf(float32, 0)
        copy_gm_to_ubuf(a, x + 64 * get_block_idx(), 0, 1, 8, 0, 0)  # "quoted" \\ 注释
        set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
        wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
        copy_ubuf_to_gm(x + 64 * get_block_idx(), a, 1 << 4 | 8 << 16)
        set_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)
        wait_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)
    then()

def throw(error):
    raise error

kernel, x = ci.kernel(core="vector")(body), np.zeros(4096, np.float32)
"""


def checked(path):
    """The slices and arrows of a trace, which has to be what the Trace Event Format asks for."""
    events = json.loads(path.read_text(encoding="utf-8"), parse_constant=pytest.fail)["traceEvents"]
    names, tracks, ends = {}, defaultdict(list), defaultdict(dict)
    for event in events:
        assert type(event["pid"]) is type(event["tid"]) is int and type(event["name"]) is str
        if event["ph"] == "M":
            names[event["name"], event["pid"], event["tid"]] = event["args"].get("name")
        elif event["ph"] == "X":
            assert event["ts"] >= 0 and event["dur"] > 0
            tracks[event["pid"], event["tid"]].append(event)
        else:
            assert event["ph"] == "s" or (event["ph"], event["bp"]) == ("f", "e")
            assert ends[event["cat"], event["name"], event["id"]].setdefault(event["ph"], event) is event
    for (pid, tid), slices in tracks.items():
        assert all(a["ts"] + a["dur"] <= b["ts"] for a, b in zip(slices, slices[1:], strict=False))  # noqa: RUF007
        for each in slices:
            each.update(core=names["process_name", pid, 0], pipe=names["thread_name", pid, tid])

    def bound(end):
        (found,) = (s for s in tracks[end["pid"], end["tid"]] if s["ts"] < end["ts"] < s["ts"] + s["dur"])
        return found

    assert all(pair["s"]["ts"] < pair["f"]["ts"] for pair in ends.values())
    arrows = [(bound(pair["s"]), bound(pair["f"])) for pair in ends.values()]
    assert all(source["ts"] < target["ts"] for source, target in arrows)  # or Perfetto turns the arrow round
    return [each for slices in tracks.values() for each in slices], arrows


@pytest.fixture
def traced(cli, tmp_path):
    def run(launches, status=0):
        (tmp_path / "k.py").write_text(KERNEL + launches, encoding="utf-8")
        done = cli("run", tmp_path / "k.py", "--trace", tmp_path / "t.json", "--profile")
        assert done.status == status, done.err
        assert "_timing" not in done.err and sorted(os.listdir(tmp_path)) == ["k.py", "t.json"]
        return checked(tmp_path / "t.json")

    return run


def test_each_instruction_is_a_slice_on_the_track_of_its_core_and_pipe(traced):
    slices, arrows = traced("kernel[2](x)")
    assert sorted(each["args"]["instruction"] for each in slices) == list(range(1, 37))
    assert {(each["core"].split(" (")[0], each["pipe"]) for each in slices} == {
        (f"vector core {n}", pipe) for n in (0, 1) for pipe in ("PIPE_MTE2", "PIPE_MTE3")
    }
    assert all("estimated" in each["core"] for each in slices)
    assert len(arrows) == 12
    for source, target in arrows:
        assert (source["name"], target["name"]) == ("set_flag", "wait_flag")
        assert source["args"]["instruction"] + 1 == target["args"]["instruction"]


def test_a_slice_has_its_source_line_and_its_operands(traced):
    by_name = {each["name"]: each["args"] for each in traced("kernel[2](x)")[0]}
    load = by_name["copy_gm_to_ubuf"]
    assert load["file"].endswith("k.py") and load["line"] == 8 and load["source"].endswith('# "quoted" \\ 注释')
    assert load["operands"].startswith("dst=ubuf(float32, 0x0), src=gm(float32, x+0x100), sid=0, nBurst=1, lenBurst=8")
    assert (load["path"], load["bytes"], load["block"]) == ("GM -> UB", 256, 1)
    assert "len_burst=8" in by_name["copy_ubuf_to_gm"]["operands"]
    assert "pipeID=EVENT_ID0" in by_name["set_flag"]["operands"]


def test_launches_follow_each_other(traced):
    slices, _ = traced("kernel[1](x)\nkernel[50](x, 1)")
    first, second = ([each for each in slices if f"launch {n}," in each["core"]] for n in (1, 2))
    assert (len(first), len(second), len({each["pid"] for each in second})) == (18, 300, 48)
    assert max(each["ts"] + each["dur"] for each in first) <= min(each["ts"] for each in second)


def test_launches_from_threads(traced):
    launches = (
        "from threading import Thread\nthreads = [Thread(target=kernel[2], args=(x.copy(), 40)) for _ in 'abc']\n"
    )
    slices, arrows = traced(launches + "[t.start() for t in threads]\n[t.join() for t in threads]")
    assert (len(slices), len(arrows)) == (3 * 2 * 40 * 6, 3 * 2 * 40 * 2)


@pytest.mark.parametrize(
    ("then", "status"),
    [
        ("wait_flag(PIPE_V, PIPE_MTE2, 1)", 1),
        ("vabs(ubuf(half, 0), ubuf(half, 0), 1, 1, 1, 8, 8)", 1),
        ("ubuf(half, 1 << 20)[0]", 1),
        ("1 / 0", 1),
        ("throw(KeyboardInterrupt)", 130),
        ("throw(SystemExit(0))", 0),
    ],
)
def test_the_trace_holds_what_ran_however_the_launch_ends(traced, then, status):
    slices, arrows = traced(f"kernel[1](x, 3, lambda: {then})", status)
    assert (len(slices), len(arrows)) == (18, 6)


@pytest.mark.parametrize("rounds", [3, 400])
def test_an_interrupt_in_the_middle_of_the_replay(traced, monkeypatch, rounds):
    place, calls = timeline.Timeline._place, iter(range(10))

    def interrupted(*args):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        place(*args)

    monkeypatch.setattr(timeline.Timeline, "_place", interrupted)
    assert len(traced(f"kernel[1](x, {rounds})", 130)[0]) == 10


def test_a_program_that_launches_nothing(traced):
    assert traced("") == ([], [])


def test_it_is_written_while_the_launch_runs(traced):
    size = "sum(entry.stat().st_size for entry in os.scandir(os.path.dirname(__file__)))"
    traced(f"import os\nkernel[1](x, 400, lambda: {size} > 400_000 or 1 / 0)")


def test_arrows_cross_cores(traced):
    launch = """
@ci.kernel(core="mix")
def mix():
    set_ffts_base_addr(0)
    ffts_cross_core_sync(PIPE_FIX, 1 | 2 << 4) if is_cube() else wait_flag_dev(0)
mix[1]()
"""
    ends = sorted((a["core"].split(" (")[0], b["core"].split(" (")[0]) for a, b in traced(launch)[1])
    assert ends == [("cube core 0", "vector core 0.0"), ("cube core 0", "vector core 0.1")]


def test_another_target_is_traced_in_instruction_order(traced):
    slices, arrows = traced('ci.kernel(core="vector", target="dav-m200")(body)[2](x)')
    assert sorted(each["ts"] for each in slices) == list(range(36)) and len(arrows) == 12
    assert all("instruction order" in each["core"] for each in slices)


@pytest.mark.parametrize("path", ["missing/t.json", ".", "k.py"])
def test_a_bad_path_is_refused_before_the_run(cli, tmp_path, path):
    (program := tmp_path / "k.py").write_text("print('ran')")
    done = cli("run", program, "--trace", tmp_path / path)
    assert (done.status, done.out) == (2, "")
    assert os.listdir(tmp_path) == ["k.py"] and program.read_text() == "print('ran')"


def test_a_full_disk_lets_the_program_finish_and_leaves_the_old_file(cli, tmp_path, monkeypatch):
    class Full:
        def write(self, text):
            raise OSError(28, "No space left on device")

    reader = TraceFile.reader
    monkeypatch.setattr(TraceFile, "reader", lambda self, run: setattr(self, "_stream", Full()) or reader(self, run))
    (tmp_path / "k.py").write_text(KERNEL + "kernel[1](x)\nprint('ran')", encoding="utf-8")
    (tmp_path / "t.json").write_text("old")
    done = cli("run", tmp_path / "k.py", "--trace", tmp_path / "t.json")
    assert (done.status, done.out) == (2, "ran\n") and "No space left" in done.err
    assert sorted(os.listdir(tmp_path)) == ["k.py", "t.json"] and (tmp_path / "t.json").read_text() == "old"
