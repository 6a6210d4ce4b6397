"""Matrices and difference maps, against plain loops."""

import numpy as np
import pytest

import cceinterp as ci
from cceinterp._debugger.engine.difference import compare
from cceinterp._debugger.terminal.difference import difference_lines
from cceinterp._debugger.terminal.values import grid
from cceinterp.cce import *
from tests.debugger.replay import ask, drive


def index_in(layout, row, column, rows, columns, c0):
    height, width = (c0, 16) if layout == "zn" else (16, c0)
    down, across = -(-rows // height), -(-columns // width)
    fractal = column // width * down + row // height if layout == "nz" else row // height * across + column // width
    inside = column % width * height + row % height if layout == "zn" else row % height * width + column % width
    return fractal * height * width + inside


@pytest.mark.parametrize("layout", ["zz", "zn", "nz"])
@pytest.mark.parametrize("dtype", [int8, half, bfloat16, float32])
def test_matrix_reads_each_layout(layout, dtype):
    flat = np.random.default_rng(0).integers(-99, 99, 4096).astype(dtype)
    rows, columns = 35, 41
    expected = [
        [flat[index_in(layout, r, c, rows, columns, 32 // dtype.size)] for c in range(columns)] for r in range(rows)
    ]

    def script(shell):
        np.testing.assert_array_equal(
            shell.session.scope().evaluate(f"matrix(x, 35, 41, '{layout}')"), np.array(expected)
        )
        last_row = ask(shell, f"matrix x 35 41 {layout}").split("\n")[-1].split()
        assert (last_row[0], float(last_row[2])) == ("34", expected[-1][0])
        yield from ()

    drive(lambda: ci.kernel(core="vector")(lambda x: pipe_barrier(PIPE_V))[1](flat), script)


@pytest.mark.parametrize("seed", range(10))
def test_the_map_marks_each_block(seed):
    rng = np.random.default_rng(seed)
    expected = rng.integers(0, 9, rng.integers(17, 90, 2))
    got = expected.copy()
    for _ in range(3):
        row, column = rng.integers(0, expected.shape)
        got[row : row + rng.integers(1, 50), column : column + rng.integers(1, 50)] += 1
    wrong, rows = got != expected, []
    for row in range(0, wrong.shape[0], 16):
        blocks = [wrong[row : row + 16, column : column + 16] for column in range(0, wrong.shape[1], 16)]
        rows.append(["#" if block.all() else "+" if block.any() else "." for block in blocks])
    lines = difference_lines(compare(got, expected), 80)
    assert lines[0].startswith(f"{wrong.sum():,} of")
    assert [line.split()[2:] for line in lines[-len(rows) :]] == rows


def test_diff_is_exact_for_integers_and_follows_the_scale_of_floats():
    big = np.array([2**62], np.int64)
    assert "differ" in difference_lines(compare(big + 1, big), 80)[0]
    tiny = np.full(4, 1e-9, np.float32)
    assert "differ" in difference_lines(compare(tiny * 2, tiny), 80)[0]
    special = np.array([np.nan, np.inf, 1e3, 0], np.float32)
    assert "agree" in difference_lines(compare(special + np.float32(1e-3), special), 80)[0]
    assert difference_lines(compare(-special, special), 80)[0].startswith("2 of 4")


@pytest.mark.parametrize("width", [40, 80, 200])
def test_a_large_matrix_and_its_map_fit_the_window(width):
    values = np.random.default_rng(0).standard_normal((1000, 3000)).astype(np.float32)
    lines = grid(values, None, width)
    assert len(lines) == 34
    assert width - 25 < max(map(len, lines)) < width
    assert lines[-1].split()[-1] == f"{values[-1, -1]:.5g}"
    assert max(len(line) for line in difference_lines(compare(values, -values), width) if " | " in line) <= width
