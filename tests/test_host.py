"""The host's side of the API, called in odd and in wrong ways."""

import runpy
import subprocess
import sys

import numpy as np
import pytest

import cceinterp as ci
from cceinterp.cce import float32, get_block_idx, gm, half
from cceinterp.testing import raises_finding
from tests.harness import run


class Tensor:
    def __init__(self, array, base=None):
        self.array, self._base = array, base

    def __dlpack__(self, **named):
        return self.array.__dlpack__(**named)


@pytest.mark.parametrize("shape", [-1, 1.5, "a", (2, None), 10**30, 2**60])
def test_a_wrong_shape_is_a_finding_at_the_call(shape):
    with raises_finding("operand", match="ci.empty cannot") as found:
        ci.empty(shape, half)
    assert found[0].sites[0].file == __file__


@pytest.mark.parametrize("view", [lambda a: a[:, 1:3], lambda a: a.T, lambda a: a[::-1, ::-2], lambda a: a[:, 2]])
def test_written_takes_any_view(view):
    array, mask = ci.empty((4, 6), half), np.random.default_rng(0).random((4, 6)) < 0.5
    array[mask] = 1
    np.testing.assert_array_equal(ci.written(view(array)), view(mask))
    assert ci.written(view(np.zeros((4, 6)))).all()


def test_layouts_take_unsigned_numpy_sizes():
    matrix = np.arange(12, dtype=np.float16).reshape(3, 4)
    flat = ci.layouts.to_zn(matrix, c0=np.uint8(16))
    np.testing.assert_array_equal(ci.layouts.from_zn(flat, np.array([3, 4], np.uint32)), matrix)


@pytest.mark.parametrize(("shape", "c0"), [(16, None), (None, None), ((2.0, 2), None), ((-1, 2), None), ((2, 2), 1.5)])
def test_layouts_name_a_wrong_argument(shape, c0):
    with pytest.raises(ValueError, match="c0 must" if c0 else "two dimensions"):
        ci.layouts.from_nz(np.zeros(256, np.float16), shape, c0=c0)


def test_layouts_take_a_strided_tensor():
    matrix = np.arange(12, dtype=np.float16).reshape(3, 4).T
    np.testing.assert_array_equal(ci.layouts.from_nz(Tensor(ci.layouts.to_nz(Tensor(matrix))), (4, 3)), matrix)


def test_an_option_may_be_a_generator():
    with ci.options(ignore=(code for code in ["unconsumed-flag"])):
        assert run(lambda: ci.cce.set_flag(ci.cce.PIPE_V, ci.cce.PIPE_MTE2, 0)).diagnostics == []


def test_only_a_function_can_be_a_kernel():
    with raises_finding("operand", match="a kernel is a function"):
        ci.kernel(core="vector")(3)


def test_the_address_of_a_temporary_view_lasts_as_long_as_its_tensor():
    whole = Tensor(np.arange(8, dtype=np.float32))
    address = ci.address(Tensor(whole.array[4:], whole))
    assert run(lambda: gm(float32, address)[1]).value == 5


def test_a_module_that_is_edited_and_loaded_again_shows_its_new_source(tmp_path):
    path = tmp_path / "edited.py"
    for comment in ("first", "the second"):
        path.write_text(f"import cceinterp as ci\nk = ci.kernel('vector')(lambda: ci.cce.vadd())  # {comment}\n")
        with pytest.raises(ci.KernelError, match=comment):
            runpy.run_path(str(path))["k"][1]()


def test_a_loop_on_a_getter_meets_the_limit():
    @ci.kernel(core="vector")
    def spin():
        while get_block_idx() == 0:
            pass

    with ci.options(max_instructions=100), raises_finding("limit", match="1,000 calls in a row"):
        spin[1]()


def test_importing_the_intrinsics_does_not_load_the_machine():
    code = "import sys\nfrom cceinterp.cce import *\nprint(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "cceinterp.cce" in loaded and not {"cceinterp._machine.state", "cceinterp._spec.loader"} & {*loaded}
