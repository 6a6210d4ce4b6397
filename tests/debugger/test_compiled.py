"""A C++ kernel that goes wrong stops the debugger at its finding, with its history open."""

import numpy as np
import pytest

import cceinterp as ci
from tests.cxx.conftest import KERNELS, require_compiler
from tests.debugger.replay import ask, drive


@pytest.mark.parametrize("how", [0, 2, 6, 7, 10, 11, 16])
def test_variables_outlive_the_child(how):
    require_compiler()
    kernel = ci.compile(KERNELS / "failures.cce", core="vector").fails

    def script(shell):
        yield "continue"
        assert shell.session.journal.moment.detail.code in ("trap", "limit", "unsupported")
        assert "error" not in ask(shell, "info locals")
        ask(shell, "goto 1")
        assert ask(shell, "print how, out") == f"$1 = ({how}, gm(int32, out+0x0))"

    drive(lambda: kernel[1](how, 0, np.zeros(1, np.int32)), script, max_instructions=2000, keep_going=True)
