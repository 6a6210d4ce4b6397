"""`why` for C++, Ascend C and SIMT, and from the command line."""

from pathlib import Path

import numpy as np
import pytest

import cceinterp as ci
from tests.cxx.conftest import require_compiler

TESTS = Path(__file__).parents[1]
ADD = TESTS / "debugger/programs/add.py"


def test_the_loops_of_a_cxx_kernel_are_matched_by_value_or_by_place():
    require_compiler()
    x, y, z = np.arange(2, 66, dtype=np.float32), ci.empty(64, np.float32), ci.empty(64, np.float32)
    with ci.options(record=True):
        ci.compile(TESTS / "why/compiled.cce", core="vector").reverse_and_scale[1](x, y, z)
    assert "it equals 60, loaded at line 7: x[58], through line 5" in str(ci.why(y, 5))
    assert "it may be computed from 7, loaded at line 9: x[5], through line 5" in str(ci.why(z, 5))
    assert [site.line for site in ci.why(z, 5).sites] == [12, 9, 9, 5]


def test_simt_threads_are_followed_as_a_guess():
    require_compiler()
    table, out = np.arange(800, dtype=np.float32).reshape(50, 16), ci.empty((8, 16), np.float32)
    module = ci.compile(TESTS / "cxx/simt/hybrid.cpp", core="vector", target="dav-3510")
    with ci.options(record=True):
        module.gather[1](out, table, np.arange(40, 32, -1, dtype=np.int32), 0, 8)
    text = str(ci.why(out, (2, 3)))
    assert "stored by SIMT threads" in text and "table[38, 3]" in text and "is not recorded" in text


def test_ascend_c_in_python_is_told_at_the_users_lines(cli):
    done = cli("run", TESTS.parent / "programs/tensor_matmul.py", "--why", "z[3, 17]")
    assert done.status == 0 and "C[3, 17] in fractal (0, 1), the sum of" in done.err and "bias[17] at line" in done.err
    assert "cceinterp/ascendc" not in done.err


def test_the_command_line_tells_of_a_parameter(cli):
    done = cli("run", ADD, "--why", " z [ 131 ] ")
    assert done.status == 0 and "z[131] = 131.5: vadd at line 20 (block 1, vector core), through line 22" in done.err


def test_each_of_several_elements_is_told(cli):
    done = cli("run", ADD, "--why", "z[131]", "--why", "z[2]")
    assert done.status == 0 and done.err.index("z[131] = 131.5") < done.err.index("z[2] = 2.5")


def test_the_runtimes_padding_holds_no_elements(cli, tmp_path):
    require_compiler()
    (program := tmp_path / "fill.cce").write_text(
        '#include "acl/acl.h"\n'
        "__global__ __vector__ void fill(__gm__ float *z) { z[2] = 7; dcci(z, SINGLE_CACHE_LINE); }\n"
        "int main() { float *z; aclInit(nullptr); aclrtSetDevice(0);\n"
        "  aclrtMalloc((void **)&z, 12, ACL_MEM_MALLOC_HUGE_FIRST);\n"
        "  fill<<<1, nullptr, nullptr>>>(z); aclrtSynchronizeDevice(); }\n"
    )
    done = cli("run", program, "--why", "z[2]", "--why", "z[0, 1]")
    assert done.status == 2 and "= 7" in done.err
    assert "z has the shape (3,) of float32, and no element [0, 1]; give one index" in done.err


def test_an_array_of_bytes_is_indexed_in_the_type_that_was_stored(cli, tmp_path):
    source = ADD.read_text().replace("    x_ub, y_ub =", "    z = z.cast(float32); x_ub, y_ub =")
    (program := tmp_path / "raw.py").write_text(source.replace("ci.empty(256, np.float32)", "ci.empty(1024, np.uint8)"))
    assert "z[131] as float32 = 131.5: vadd" in cli("run", program, "--why", "z[131]").err
    assert "z[263] as uint16 = 17155: vadd" in cli("run", program, "--why", "z[263] as uint16").err


@pytest.mark.parametrize(
    ("element", "words"),
    [("z", "such as 'z[17]'"), ("z[1] as real", "such as"), ("x[1]", "they wrote z"), ("z[256]", "no element [256]")],
)
def test_a_wrong_element_is_a_wrong_call(cli, element, words):
    done = cli("run", ADD, "--why", element)
    assert done.status == 2 and words in done.err


def test_an_error_before_the_store_is_not_a_wrong_call(cli, tmp_path):
    (program := tmp_path / "racy.py").write_text(ADD.read_text().replace("hand_over(PIPE_MTE2, PIPE_V)", ""))
    done = cli("run", program, "--why", "z[3]")
    assert done.status == 1 and "nothing had written z; mend the error first" in done.err


STORE = """import numpy as np
import cceinterp as ci
from cceinterp.cce import *

@ci.kernel(core="vector")
def store(x, z):
    copy_gm_to_ubuf(ubuf(uint8, 0), x, 0, 1, 1, 0, 0)
    pipe_barrier(PIPE_ALL)
    {before}
    copy_ubuf_to_gm(z, ubuf(uint8, 0), 0, 1, 1, 0, 0)
    set_atomic_none()

store[1](np.arange(8, dtype=np.float32).view(np.uint8), np.ones(8, np.float32).view(np.uint8))
"""


@pytest.mark.parametrize(
    ("before", "words"),
    [("set_atomic_f32(); set_atomic_add()", "z[3] as float32 = 4: atomic add"), ("", "That is one byte of z")],
)
def test_bytes_take_the_type_of_an_atomic_store_or_are_said_to_be_bytes(cli, tmp_path, before, words):
    (program := tmp_path / "store.py").write_text(STORE.format(before=before))
    assert words in cli("run", program, "--why", "z[3]").err


def test_two_library_calls_on_one_line_are_two_steps(tmp_path):
    require_compiler()
    (source := tmp_path / "k.asc").write_text("""\
#include "kernel_operator.h"
#include "basic_api/mock_tensors.h"
using namespace AscendC;
__global__ __vector__ void fill(__gm__ float *x) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    GlobalTensor<float> data;
    data.SetGlobalBuffer(x, 64);
    pipe.InitBuffer(queue, 1, 256);
    LocalTensor<float> tile = queue.AllocTensor<float>();
    Duplicate(tile, 2.0f, 64); Adds(tile, tile, 5.0f, 64);
    DataCopy(data, tile, 64);
}
""")
    with ci.options(record=True, checks=False):
        ci.compile(source, toolkit=TESTS / "cxx/mock_toolkit").fill[1](x := ci.empty(64, np.float32))
    result, operand = str(ci.why(x, 3)).splitlines()[-2:]
    assert "= 7" in result and "Adds" in result and "= 2" in operand and "Duplicate" in operand
