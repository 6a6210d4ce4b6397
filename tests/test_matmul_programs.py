"""The matmul examples check their own results; here they do it at awkward sizes."""

import runpy
from pathlib import Path

import pytest

import cceinterp as ci

PROGRAMS = Path(__file__).parent.parent / "programs"


@pytest.mark.parametrize("size", [(1, 1, 1, 1), (129, 7, 65, 1), (17, 257, 300, 2), (256, 128, 512, 3)])
@pytest.mark.parametrize("name", ["tiled_matmul", "int8_matmul", "mx_matmul"])
def test_any_size_is_right_and_clean(name, size):
    with ci.options(strict=True):
        assert runpy.run_path(str(PROGRAMS / f"{name}.py"))["run"](*size).diagnostics == []
