import pytest

RACY = """import numpy as np
import cceinterp as ci
from cceinterp.cce import *


def load(x):
    copy_gm_to_ubuf(ubuf(float32, 0), x, 0, 1, 1, 0, 0)


@ci.kernel(core="vector")
def racy(x):
    load(x)
    set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
    wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
    copy_ubuf_to_gm(x + 8, ubuf(float32, 0), 0, 1, 1, 0, 0)


racy[1](np.zeros(32, np.float32))
"""


@pytest.fixture
def racy(tmp_path, monkeypatch):
    """A program in the working directory, whose lines 7 and 15 race."""
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "racy.py").write_text(RACY)
    return path
