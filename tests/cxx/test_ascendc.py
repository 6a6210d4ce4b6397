"""What the vendor's compiler does for Ascend C, on a mock toolkit."""

from pathlib import Path

import numpy as np
import pytest

import cceinterp as ci

HERE = Path(__file__).parent
MOCK, RESERVED = HERE / "mock_toolkit", 16 << 20


@pytest.fixture(scope="module")
def module(compiler):
    return ci.compile(HERE / "kernels" / "ascendc.asc", toolkit=MOCK)


@pytest.mark.parametrize(
    ("name", "signatures"),
    [
        ("on_vector", [0, 2, 0]),
        ("on_cube", [2, 0, 0]),
        ("on_three", [2, 2, 2]),
        ("on_two", [1, 1, 0]),
        ("on_no_cube", [0, 2, 0]),
        ("on_no_vector", [2, 0, 0]),
        ("by_task_type", [2, 0, 0]),
        ("inferred<true, true>", [2, 2, 2]),
        ("inferred<true, false>", [2, 0, 0]),
        ("inferred<false, true>", [0, 2, 0]),
        ("inferred<false, false>", [0, 2, 0]),
    ],
)
def test_the_cores_of_a_block(module, name, signatures):
    assert name in list(module)  # host code has instantiated the templates
    out = np.zeros((3, 64), np.uint8)
    module[name][1](out)
    assert out[:, 0].tolist() == signatures


def test_inference_sees_copies_and_definitions_for_one_core(tmp_path, compiler):
    (source := tmp_path / "k.asc").write_text("""
        __global__ __aicore__ void copies(__gm__ half *x) {
        #ifdef __DAV_VEC__
            copy_ubuf_to_gm(x, (__ubuf__ half *)0, 0, 1, 1, 0, 0);
        #else
            mad((__cc__ float *)0, (__ca__ half *)0, (__cb__ half *)0, 16, 16, 16, 0, 0, 0, 1);
        #endif
        }
        #ifdef __DAV_CUBE__
        __global__ __aicore__ void scalar() {}
        #endif""")
    module = ci.compile(source)
    assert (module.copies.core, module.scalar.core) == ("mix", "cube")


def test_an_impossible_mix(tmp_path, compiler):
    (source := tmp_path / "k.asc").write_text("\n__global__ __mix__(2, 1) void k() {}")
    with pytest.raises(ci.KernelError, match=r"k.asc:2.*marked __mix__\(2, 1\)"):
        ci.compile(source)


def test_the_prologue_splits_the_workspace_and_clears_it_for_a_mix(module):
    out, workspace = np.zeros(3, np.uint64), np.ones(RESERVED + 8, np.uint8)
    module.cube_with_workspace[1](workspace)
    assert (workspace[0], workspace[RESERVED]) == (1, 7)
    module.with_workspace[1](out, workspace, 0)
    assert out[:2].tolist() == [ci.address(workspace), ci.address(workspace) + RESERVED]
    assert out[2] != 0
    assert workspace[:5].tolist() == [0, 0, 0, 0, 1]


@pytest.mark.parametrize(
    ("macros", "marked"), [((), None), (("HAVE_WORKSPACE",), 2), (("HAVE_WORKSPACE", "HAVE_TILING"), 1)]
)
def test_a_project_names_its_workspace_by_macros(tmp_path, compiler, macros, marked):
    (source := tmp_path / "k.cpp").write_text("""#include "kernel_operator.h"
        __global__ __vector__ void k(GM_ADDR a, GM_ADDR b, GM_ADDR c) { *a = *b = *c = 1; }""")
    arrays = [np.zeros(RESERVED + 1, np.uint8) for _ in range(3)]
    ci.compile(source, toolkit=MOCK, define=dict.fromkeys(macros)).k[1](*arrays)
    assert [array[RESERVED] for array in arrays] == [n == marked for n in range(3)]


def test_local_arrays_lie_apart_and_before_dynamic_ub(module):
    out = np.zeros(4, np.uint64)
    module.arrays[1](out)
    assert out.tolist() == [0, 64, 128, 160]


def test_the_headers_that_installing_adds(module):
    layout = np.dtype([("flag", "u1"), ("length", "i8"), ("steps", "u2", 3)], align=True)
    out = np.zeros(1, np.int64)
    module.tiled[1](out, np.array([(10, 200, (0, 0, 3000))], layout)[0])
    assert out[0] == 3215


def test_printing(module, capsys):
    x = np.arange(16, dtype=np.float16)
    assert not module.prints[1](x).diagnostics
    assert capsys.readouterr().out.splitlines() == [
        "[0] 1099511627776 200   1.0 text 100%",
        "DumpTensor: desc=5, addr=0x40, data_type=float16, position=UB, dump_size=3",
        "shape is [2, 2], dumpSize is 3, data is not enough.",
        "[[0.000000,1.000000],",
        "[2.000000,-]]",
        f"DumpTensor: desc=6, addr={ci.address(x):#x}, data_type=int16, position=GM, dump_size=2",
        "[0, 15360]",
    ]
