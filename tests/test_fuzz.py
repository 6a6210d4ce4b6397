import os
import subprocess
import sys
from pathlib import Path

import pytest

from cceinterp._spec.loader import target_names


@pytest.mark.parametrize("target", target_names())
def test_no_operands_give_a_traceback_or_a_partial_write(target):
    command = [sys.executable, "-m", "tests.fuzz", target, "0", "6"]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread's buffers count against the memory cap
    done = subprocess.run(command, cwd=Path(__file__).parent.parent, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
