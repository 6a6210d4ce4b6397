import array
import contextlib
import gc
import io
import pickle
import sys
import threading
import time
import traceback

import greenlet
import numpy as np
import pytest

import cceinterp as ci
from cceinterp._host import progress as _progress
from cceinterp._machine.settings import configured
from cceinterp.cce import *
from cceinterp.testing import raises_finding


@ci.kernel(core="vector")
def copy(src, dst, sync=True):
    offset, tile = get_block_idx() * 8, ubuf(float32, 0)
    copy_gm_to_ubuf(tile, src + offset, 0, 1, 1, 0, 0)
    if sync:
        set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
        wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
    copy_ubuf_to_gm(dst + offset, tile, 0, 1, 1, 0, 0)


def floats(count=8):
    return np.arange(count, dtype=np.float32)


def read_only():
    frozen = floats()
    frozen.flags.writeable = False
    return frozen


@pytest.mark.parametrize(
    ("call", "code", "message"),
    [
        (lambda: copy[0](floats(), floats()), "operand", "block_dim is 0"),
        (lambda: copy[1.0](floats(), floats()), "operand", "block_dim is 1.0"),
        (lambda: copy[10**6](floats(), floats()), "limit", "above the limit"),
        (lambda: copy(floats(), floats()), "operand", "without a block count"),
        (lambda: copy[1](floats()), "operand", "missing a required argument: 'dst'"),
        (lambda: copy[1]([1.0] * 8, floats()), "operand", "src is a list, not a pointer"),
        (lambda: copy[1](floats(16)[::2], floats()), "operand", "src is not C-contiguous"),
        (lambda: copy[1](floats(), read_only()), "operand", "read-only"),
        (lambda: copy[1](floats(), bytes(32)), "operand", "read-only"),
        (lambda: copy[1](np.array(["a"]), floats()), "dtype", "src is an array of"),
        (lambda: copy[1](floats().astype(">f4"), floats()), "dtype", "src is an array of"),
        (lambda: copy[2](floats(), floats(16)), "out-of-bounds", "32 bytes past the 32 bytes of the GM array src"),
        (lambda: pipe_barrier(PIPE_ALL), "wrong-core", "no kernel is running"),
        (lambda: ubuf(float32, 0)[0], "wrong-core", "no kernel is running"),
        (lambda: ubuf(float32, 0) + 1.5, "operand", "whole number"),
        (lambda: ubuf(0, float32), "dtype", "0 is not an element type"),
        (lambda: ci.kernel(core="vec"), "operand", "Did you mean vector"),
        (lambda: ci.kernel(floats), "operand", "which kind of core"),
        (lambda: ci.kernel(core="cube", target="c220"), "operand", "Did you mean dav-c220"),
        (lambda: ci.kernel(core="cube")(lambda: copy[1]())[1](), "wrong-core", "cannot launch a kernel"),
    ],
)
def test_wrong_use_is_a_finding_at_the_users_line(call, code, message):
    with raises_finding(code, match=message) as found:
        call()
    assert found[0].hint and found[0].sites[0].file == __file__


def test_a_bug_in_the_kernel_shows_only_the_users_frames():
    @ci.kernel(core="vector")
    def broken():
        return 1 // get_block_idx()

    with pytest.raises(ZeroDivisionError) as caught:
        broken[1]()
    assert {frame.filename for frame in traceback.extract_tb(caught.tb)} == {__file__}


def test_the_kernels_own_handlers_cannot_swallow_a_finding():
    @ci.kernel(core="vector")
    def stubborn():
        try:
            pipe_barrier(PIPE_S)
        except Exception:
            pass
        finally:
            pipe_barrier(PIPE_ALL)

    with pytest.raises(ci.KernelError) as caught:
        stubborn[1]()
    assert [found.code for found in pickle.loads(pickle.dumps(caught.value)).diagnostics] == ["operand"]


def test_keep_going_lists_each_pair_of_lines_once_and_the_next_launch_starts_clean():
    x, z = floats(800), np.zeros(800, np.float32)
    with ci.options(keep_going=True):
        assert [found.code for found in copy[100](x, z, sync=False).diagnostics] == ["race"]
    with pytest.raises(ci.KernelError):
        copy[100](x, z, sync=False)
    report = copy[np.int64(100)](x, z)
    assert (report.diagnostics, report.instructions) == ([], 400)


def test_without_checks_races_pass_but_bounds_do_not():
    with ci.options(checks=False):
        assert copy[1](floats(), floats(), False).diagnostics == []
        with raises_finding("out-of-bounds"):
            copy[2](floats(), floats())


def test_warnings_reach_pythons_warnings_and_strict_makes_them_errors():
    @ci.kernel(core="vector")
    def leak(z):
        copy_ubuf_to_gm(z, ubuf(float32, 0), 0, 1, 1, 0, 0)

    with pytest.warns(ci.KernelWarning, match="uninitialized") as shown:
        assert leak[1](floats()).diagnostics[0].severity == "warning"
    assert shown[0].filename == __file__
    with ci.options(strict=True), pytest.raises(ci.KernelError):
        leak[1](floats())


def test_on_chip_memory_and_registers_start_afresh_in_every_block():
    seen = []

    @ci.kernel(core="vector")
    def kernel():
        seen.append((np.isnan(ci.peek(ubuf(float32, 4096))[0]), get_ffts_base_addr()))
        ubuf(float32, 4096)[0] = 1.0
        set_ffts_base_addr(64)

    kernel[3]()
    assert seen == [(True, 0)] * 3


def test_arguments_that_share_memory_are_one_gm():
    x = floats(24)
    with raises_finding("race"):
        copy[2](x[:16], x[8:])
    assert copy[1](x[:8], x[8:]).diagnostics == []


class Exporter:
    """A tensor of some other library."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


@pytest.mark.parametrize("wrap", [Exporter, memoryview])
def test_dlpack_and_buffers_are_written_in_place(wrap):
    z, stored = np.zeros((2, 4), np.float32), array.array("f", range(8))
    copy[1](stored, wrap(z))
    assert z.ravel().tolist() == stored.tolist()
    with raises_finding("operand", match="not C-contiguous"):
        copy[1](stored, wrap(z.T))


def test_torch_tensors_are_written_in_place():
    torch = pytest.importorskip("torch")
    x, z = torch.arange(16, dtype=torch.bfloat16).requires_grad_(), torch.zeros(16, dtype=torch.bfloat16)
    copy[1](x, z)
    assert torch.equal(x, z)


def test_threads_do_not_disturb_each_other():
    outcomes = {}

    def work(n):
        x, z = floats(1600) + n, np.zeros(1600, np.float32)
        with ci.options(keep_going=True):
            found = copy[200](x, z, n % 2 == 0).diagnostics
        outcomes[n] = [diagnostic.code for diagnostic in found], np.array_equal(x, z)

    threads = [threading.Thread(target=work, args=(n,)) for n in range(4)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert outcomes == {n: (["race"] * (n % 2), True) for n in range(4)}


@pytest.mark.parametrize("sync", [True, False])
def test_an_ended_launch_refers_to_no_greenlet(sync):
    """Such a reference can crash the garbage collector once the launch's thread has exited."""
    before = sys.getrefcount(greenlet.getcurrent())
    gc.disable()
    try:
        with contextlib.suppress(ci.KernelError):
            copy[3](floats(24), floats(24), sync)
        after = sys.getrefcount(greenlet.getcurrent())
    finally:
        gc.enable()
    assert after == before


@ci.kernel(core="vector")
def endless(blocked):
    if blocked:
        wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
    while True:
        pipe_barrier(PIPE_V)


def test_limits_end_a_runaway_kernel_even_under_keep_going():
    with ci.options(keep_going=True, max_instructions=500, max_queued=100, ignore="limit"):
        assert "issued 500 instructions" in endless[1](False).diagnostics[0].message
        assert "PIPE_V is blocked" in endless[1](True).diagnostics[0].message


def test_findings_past_the_limit_are_counted():
    @ci.kernel(core="vector")
    def wrong():
        pipe_barrier(0)
        pipe_barrier(0)
        pipe_barrier(0)

    with ci.options(keep_going=True, max_findings=1):
        report = wrong[1]()
    assert (len(report.diagnostics), report.omitted) == (1, 2) and "2 more not shown" in repr(report)


@pytest.mark.parametrize(
    "wrong", [{"keepgoing": True}, {"cores": 0}, {"schedule": "random"}, {"ignore": "races"}, {"max_polls": 1.5}]
)
def test_wrong_options(wrong):
    with pytest.raises((TypeError, ValueError)):
        ci.options(**wrong)


def test_an_interrupt_names_each_cores_line():
    @ci.kernel(core="mix")
    def kernel():
        pipe_barrier(PIPE_ALL)
        if get_subblockid():
            raise KeyboardInterrupt
        wait_flag_dev(0)

    with pytest.raises(KeyboardInterrupt) as caught:
        kernel[1]()
    lines = caught.value.__notes__[0].splitlines()[1:]
    assert [line.rpartition(", ")[2] for line in lines] == ["wait_flag_dev", "wait_flag_dev", "pipe_barrier"]
    assert all("test_launch.py:" in line for line in lines)


def test_a_long_launch_shows_progress_and_wipes_it(monkeypatch):
    monkeypatch.setattr(_progress, "QUIET_SECONDS", 0)
    screen = io.StringIO()

    @ci.kernel(core="vector")
    def slow():
        while get_block_idx() and "1 of 2 blocks" not in screen.getvalue():
            time.sleep(0.01)

    with configured(_progress.Progress(screen)):
        slow[2]()
    assert screen.getvalue().split("\r")[-2].isspace()


def test_a_loop_of_refused_calls_ends_under_keep_going():
    @ci.kernel(core="vector")
    def waits(flag):
        while not flag[1]:
            pass

    with ci.options(keep_going=True, max_polls=50):
        assert [found.code for found in waits[1](np.zeros(1, np.int32)).diagnostics] == ["out-of-bounds", "limit"]
