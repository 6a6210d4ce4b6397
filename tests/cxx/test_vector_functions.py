"""The child traces vector functions as the source means them."""

from pathlib import Path

import numpy as np
import pytest

import cceinterp as ci

SOURCE = Path(__file__).parent / "kernels" / "registers.cce"
X = np.arange(512, dtype=np.float32)


@pytest.fixture(scope="module")
def kernel(compiler):
    return ci.compile(SOURCE, core="vector", target="dav-3510").cases


@pytest.mark.parametrize("schedule", ["eager", "lazy"])
@pytest.mark.parametrize(
    ("which", "expected"),
    [(0, 2 * X[:300]), (1, X.reshape(2, 4, 64).swapaxes(0, 1).ravel()), (2, 16 * X[3:403]), (3, X[:20:2] + 1)],
)
def test_results(kernel, which, expected, schedule):
    out = ci.empty(len(expected), np.float32)
    with ci.options(strict=True, schedule=schedule):
        kernel[1](X, out, which, len(out))
    np.testing.assert_array_equal(out, expected)


@pytest.mark.parametrize(("which", "code"), [(4, "uninitialized"), (5, "dtype"), (6, "address-space")])
def test_a_finding_names_the_line_of_its_instruction(kernel, which, code):
    with pytest.raises(ci.KernelError) as caught, ci.options(strict=True):
        kernel[1](X, np.zeros(8, np.float32), which, 8)
    (found,) = caught.value.diagnostics
    assert found.code == code
    assert SOURCE.read_text().splitlines()[found.sites[-1].line - 1].endswith(f"// {code}")
