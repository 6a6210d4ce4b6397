"""The variables of a C++ kernel, also after it has gone wrong."""

from pathlib import Path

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


def test_members_and_template_arguments_by_their_names():
    require_compiler()
    kernel = ci.compile(Path(__file__).with_name("programs") / "members.cce", core="vector").members
    tiling = np.array([(1003, 2.5, (7, -8)), (5, 0, (0, 0))], [("", "u4"), ("", "f4"), ("", "i2", 2)]).view(np.uint8)
    answers = {
        "*tiling": "Tiling {total = 1003, alpha = 2.5, dims = [7, -8]}",
        "this->tiling->dims[1], tiling[1].total": "(-8, 5)",
        "tiling[2]": "Tiling {total = <not recorded>, alpha = <not recorded>, dims = [<not recorded>, <not recorded>]}",
        "bits": "Bits {low = 3, high = -99, on = True, mode = EXACT (-4)}",
        "T, RAGGED, N, limits::ROWS": "(half, True, -2, 77)",
        "bits.mode == Mode::EXACT && !RAGGED == false": "True",
    }

    def script(shell):
        yield "step"
        for expression, answer in answers.items():
            assert ask(shell, f"print {expression}").partition(" = ")[2] == answer
        assert "1003" in ask(shell, "x/1 tiling.GetPhyAddr().cast(uint32)")

    drive(lambda: kernel[1](tiling), script)
