"""A mistake is planted in an example, and the failure of assert_close has to point at it within one screen."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import cceinterp as ci
from cceinterp.testing import assert_close

PROGRAMS = Path(__file__).parents[2] / "programs"
SCREEN = 48  # lines


def failure(path):
    """The line that the message says to look at first, and the message."""
    with ci.options(record=True, ignore=["nonfinite", "uninitialized"]), pytest.raises(AssertionError) as caught:
        runpy.run_path(str(path), run_name="__main__")
    text = str(caught.value)
    assert len(text.splitlines()) <= SCREEN
    return int(re.search(r"^Look at .*?\.py:(\d+):", text, re.MULTILINE)[1]), " ".join(text.split())


@pytest.mark.parametrize(
    ("bug", "words"),
    [
        ("stride", "srcDValue = 128 in place of 64"),
        ("layout", "transpose = True in place of False"),
        ("tail", "a mask of only 22 elements"),
        ("nanpad", "it loads v_cache[3, 22:64, 0, 0], where the array holds nan"),
        ("nomax", "it makes inf from src = 96.9"),
        ("conv", "it writes bfloat16, and line"),
    ],
)
def test_the_mistakes_of_paged_attention(monkeypatch, bug, words):
    monkeypatch.setenv("BUG", bug)
    line, text = failure(path := PROGRAMS / "paged_decode.py")
    assert path.read_text().splitlines()[line - 1].endswith(f"# <- {bug}") and words in text


@pytest.mark.parametrize(
    ("name", "right", "wrong", "words"),
    [
        ("softmax", "PARTIAL, 0.0, rows", "PARTIAL, 1.0, rows", "the scalar 0 in place of 1"),
        ("softmax", "0, pitch, pitch, 1)\n\n", "0, pitch, pitch, 0)\n\n", "src1RepeatStride = 1 in place of 0"),
        ("softmax", "columns, TILE, 0, rows,", "columns, TILE, 0, rows // 2 * 2,", "the nearest store is this one"),
        ("softmax", "x + first *", "x + first % 64 *", "19,264 elements further on in x"),
        ("layer_norm", "1 / columns", "1 / (columns + 5)", "the scalar 0.004926"),
        ("layer_norm", "GAMMA + start, rows", "GAMMA, rows", "src1 moving on as dst does"),
        ("layer_norm", "vsqrt(SPREAD, SPREAD, TILE_ROWS // BLOCK", "vsqrt(SPREAD, SPREAD, 1", "it writes 64 elements"),
        ("int8_matmul", "False, start == 0)", "False, True)", "had written and nothing had read"),
        ("topk", "1, 1, ODD, 8", "1, 1, EVEN, 8", "patternMode = 2 in place of 1"),
        ("convolution", "group == 0)", "group <= 1)", "in every round of a tile but the first"),
        ("register_softmax", "x, peak, inside, PART", "x, peak, every, PART", "x[1, 0:16], past the end of the row"),
        ("attention", "vexp(", "vabs(", "vexp in place of vabs"),
    ],
)
def test_other_mistakes(monkeypatch, tmp_path, name, right, wrong, words):
    for check in ("assert_allclose", "assert_array_equal"):
        monkeypatch.setattr(np.testing, check, assert_close)
    source = (PROGRAMS / f"{name}.py").read_text()
    (path := tmp_path / f"{name}.py").write_text(source.replace(right, wrong, 1))
    line, text = failure(path)
    assert line == source[: source.index(right)].count("\n") + 1 and words in text


@pytest.mark.parametrize(
    "name", ["softmax", "layer_norm", "tiled_matmul", "convolution", "attention", "register_softmax"]
)
def test_a_right_kernel_draws_no_clue(monkeypatch, name):
    told = []

    def ask(got, want, **_):
        told.extend(str(ci.why(got, np.unravel_index(flat, got.shape))) for flat in (0, got.size - 1))

    monkeypatch.setattr(np.testing, "assert_allclose", ask)
    with ci.options(record=True):
        runpy.run_path(str(PROGRAMS / f"{name}.py"), run_name="__main__")
    assert told and all("In all it depends on" in text and "Look at" not in text for text in told)
