"""Arithmetic on data registers."""

from __future__ import annotations

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._machine.functions.actions import Lanewise


def add(op: Op) -> Lanewise:
    return Lanewise(np.add)
