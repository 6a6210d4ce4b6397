"""Two causes of wrong numbers that no operand shows."""

import numpy as np

from cceinterp._debugger.engine.difference import compare
from cceinterp._debugger.terminal.difference import difference_lines

PROGRAM = """
import cceinterp as ci
from cceinterp.cce import *

@ci.kernel(core="vector")
def fill():
    vector_dup(ubuf(half, 0), 1, 1, 1, 1, 8, 8)
    set_vector_mask(0, 0x7FF)
    vector_dup(ubuf(half, 256), 1, 1, 1, 1, 8, 8)
    set_mask_count()
    vector_dup(ubuf(half, 512), 1, 1, 1, 1, 8, 8)

fill[1]()
"""


def test_a_stop_shows_a_mask_that_is_not_full(cli, tmp_path):
    (program := tmp_path / "fill.py").write_text(PROGRAM)
    shown = cli("debug", program, "--batch", "-x", "step 2", "-x", "step 2").out
    masks = [line.strip() for line in shown.splitlines() if "mask:" in line]
    assert masks == ["mask: 11 lanes (0x0, 0x7ff)", "mask: a count of 2,047 elements"]


def test_diff_recognises_a_missing_transpose():
    right = np.arange(32 * 48).reshape(32, 48)
    wrong = np.block([[right[r : r + 16, c : c + 16].T for c in (0, 16, 32)] for r in (0, 16)])
    assert "transposed" in difference_lines(compare(wrong, right), 80)[-1]
    assert "transposed" not in difference_lines(compare(right + 1, right), 80)[-1]
