"""`cceinterp fix` on C++: a header of a kernel that Python launches, a whole program, and Ascend C."""

import re
import shutil
from pathlib import Path

import pytest

from tests.cxx.conftest import require_compiler
from tests.mending.test_hints import needs_fork

ROOT = Path(__file__).parents[2]
MOCK = ROOT / "tests" / "cxx" / "mock_toolkit"
WHOLE = """\
#include "acl/acl.h"
__global__ [aicore] void hand_on(__gm__ int *x) {
    __ubuf__ int *tile = (__ubuf__ int *)get_imm(0);
    x[1] = 7;
    for (int i = 0; i < 2; i++)
        copy_gm_to_ubuf(tile + 8 * i, x, 0, 1, 1, 0, 0);
    if (x) copy_ubuf_to_gm(x + 16, tile, 0, 1, 2, 0, 0);
}
int main() {
    int host[32] = {}, *x;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc((void **)&x, sizeof host, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(x, sizeof host, host, sizeof host, ACL_MEMCPY_HOST_TO_DEVICE);
    hand_on<<<1, nullptr, nullptr>>>(x);
    aclrtSynchronizeDevice();
    aclrtMemcpy(host, sizeof host, x, sizeof host, ACL_MEMCPY_DEVICE_TO_HOST);
    return host[25] != 7;
}
"""
ASCENDC = """\
#include "kernel_operator.h"
#include "basic_api/mock_tensors.h"
using namespace AscendC;
__global__ __vector__ void add_two(__gm__ float *x) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    GlobalTensor<float> data;
    data.SetGlobalBuffer(x, 128);
    pipe.InitBuffer(queue, 1, 256);
    for (int start = 0; start < 128; start += 64) {
        LocalTensor<float> tile = queue.AllocTensor<float>();
        DataCopy(tile, data[start], 64);
        AscendC::SetFlag<AscendC::HardEvent::MTE2_V>(EVENT_ID5);
        AscendC::WaitFlag<AscendC::HardEvent::MTE2_V>(EVENT_ID5);
        Adds(tile, tile, 2.0f, 64);
        queue.EnQue(tile);
        tile = queue.DeQue<float>();
        DataCopy(data[start], tile, 64);
        queue.FreeTensor(tile);
    }
}
"""
CHOSEN_QUEUE = """\
#include "kernel_operator.h"
#include "basic_api/mock_tensors.h"
using namespace AscendC;
constexpr bool FIRST = true;
using Queue = TQue<TPosition::VECIN, 1>;
__aicore__ inline void fill(Queue &one, Queue &two) {
    LocalTensor<float> filled(TPosition::VECIN, 0, 64);
    if (FIRST) {
        filled = one.AllocTensor<float>();
    } else {
        filled = two.AllocTensor<float>();
    }
    if (FIRST) {
        pipe_barrier(PIPE_V);
        one.EnQue(filled);
    } else {
        two.EnQue(filled);
    }
}
__aicore__ inline void drain(Queue &one, Queue &two) {
    LocalTensor<float> tile(TPosition::VECIN, 0, 64);
    if (FIRST) {
        pipe_barrier(PIPE_V);
        tile = one.DeQue<float>();
    } else {
        tile = two.DeQue<float>();
    }
    if (FIRST) {
        pipe_barrier(PIPE_V);
        one.FreeTensor(tile);
    } else {
        two.FreeTensor(tile);
    }
}
__global__ __vector__ void add_two(__gm__ float *x) {
    TPipe pipe;
    Queue one, two;
    pipe.InitBuffer(one, 1, 256);
    pipe.InitBuffer(two, 1, 256);
    for (int n = 0; n < 2; n++) {
        fill(one, two);
        drain(one, two);
    }
}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    require_compiler()
    monkeypatch.chdir(tmp_path)


def without(text, *words):
    return "".join(line for line in text.splitlines(keepends=True) if not any(word in line for word in words))


def run_ascendc(cli, text, *command, check=""):
    Path("k.asc").write_text(text)
    launch = f"ci.compile('k.asc', toolkit={str(MOCK)!r}).add_two[1](x := np.ones(128, np.float32))"
    Path("k.py").write_text(f"import cceinterp as ci, numpy as np\n{launch}\n{check}\n")
    return cli(*command, "k.py")


def test_a_header_is_proved_unsaved_and_keeps_its_bytes(cli):
    for name in ("matmul.py", "matmul.cce"):
        shutil.copy(ROOT / "programs" / "cxx" / name, name)
    text = ((ROOT / "programs" / "cxx" / "matmul.h").read_text() + "// 矩阵\n").replace("\n", "\r\n")
    Path("matmul.h").write_bytes(broken := without(text, "wait_flag(PIPE_M, PIPE_FIX").encode("gbk"))
    done = cli("fix", "matmul.py")
    assert done.status == 0 and "+    wait_flag(PIPE_M, PIPE_FIX, EVENT_ID0);" in done.out
    assert Path("matmul.h").read_bytes() == broken and cli("run", "matmul.py").status == 1
    assert cli("fix", "matmul.py", "--write").status == 0
    lines = Path("matmul.h").read_bytes().split(b"\r\n")
    assert sorted(lines) == sorted(text.encode("gbk").split(b"\r\n")) and cli("run", "matmul.py").status == 0


def test_a_whole_program_gets_a_dcci_and_flags(cli):
    Path("k.cce").write_text(WHOLE)
    done = cli("fix", "k.cce", "--write")
    assert done.status == 0 and "dcci((__gm__ void *)&x[1], SINGLE_CACHE_LINE);" in Path("k.cce").read_text(), done.err
    assert cli("run", "k.cce", "--strict", "--schedule", "random:5").status == 0


def test_ascend_c_gets_back_its_queue_call_and_its_flags(cli):
    broken = without(ASCENDC, "FreeTensor", "Flag<")
    done = run_ascendc(cli, broken, "fix", "--write", check="assert (x == 3).all()")
    assert done.status == 0 and Path("k.asc").read_text() == ASCENDC, done.err


@needs_fork
def test_a_finding_in_ascend_c_shows_the_queue_call_that_is_missing(cli):
    said = run_ascendc(cli, without(ASCENDC, "FreeTensor"), "run").err
    assert "before line 19, or run `cceinterp fix`\n  +         queue.FreeTensor(tile);" in said


@needs_fork
@pytest.mark.parametrize("call", ["one.EnQue(filled);", "tile = one.DeQue<float>();", "one.FreeTensor(tile);"])
def test_a_queue_call_goes_back_into_the_branch_that_chooses_its_queue(cli, call):
    broken = without(CHOSEN_QUEUE, call)
    assert re.findall(r"^  \+ +(.*)", run_ascendc(cli, broken, "run").err, re.MULTILINE) == [call]
    assert run_ascendc(cli, broken, "fix", "--write").status == 0
    assert sorted(Path("k.asc").read_text().splitlines()) == sorted(CHOSEN_QUEUE.splitlines())
    assert run_ascendc(cli, Path("k.asc").read_text().replace("= true", "= false"), "run", "--strict").status == 0


@pytest.mark.parametrize(
    ("text", "advised"),
    [
        (without(ASCENDC, "EnQue", "DeQue"), True),
        (
            ASCENDC.replace("        DataCopy(data[", "        Adds(tile, tile, 1.0f, 64);\n        DataCopy(data["),
            False,
        ),
        (ASCENDC.replace("        queue.Free", "        DataCopy(tile, data[start], 64);\n        queue.Free"), False),
    ],
    ids=["never queued", "dequeued already", "in GM"],
)
def test_a_race_speaks_of_a_queue_only_where_that_would_help(cli, text, advised):
    said = run_ascendc(cli, text, "run").err
    assert "error[race]" in said and ("hand the tensor over" in said) == advised
