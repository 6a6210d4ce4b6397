"""Which lines a suppression comment may stand on."""

import pytest

from cceinterp._diagnostics.sites import SourceLocation
from cceinterp._diagnostics.sources import call_lines, register_source

PROGRAM = """import numpy as np
import cceinterp as ci
from cceinterp.cce import *

@ci.kernel(core="vector")
def double(x):
    copy_gm_to_ubuf(ubuf(float32, 0), x, 0, 1, 8, 0, 0)
    vadd(  # the sum :)
        ubuf(float32, 0), ubuf(float32, 0), ubuf(float32, 0),
        1, 1, 1, 1, 8, 8, 8,
    )
    pass

double[1](np.ones(64, np.float32))
"""


@pytest.mark.parametrize(("line", "status"), [(6, 1), (8, 0), (9, 0), (10, 0), (11, 0), (12, 1)])
def test_any_line_of_the_call_and_no_other(cli, tmp_path, line, status):
    lines = PROGRAM.split("\n")
    lines[line - 1] += "  # cce: ignore[race]"
    (path := tmp_path / "double.py").write_text("\n".join(lines))
    assert cli("run", path).status == status


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ('Add(z, /* ( */ x,  // )\n    Name(")"),\n    n);\nnext();', 3),
        ("if (f(x)) g(a,\n    b);\nnext();", 2),
        ("each(tiles, [&](int n) {\n    body();\n});", 1),
    ],
)
def test_the_lines_of_a_cxx_call(text, count):
    register_source("calls.cce", text)
    assert len(list(call_lines(SourceLocation("calls.cce", 1)))) == count
