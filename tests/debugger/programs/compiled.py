from pathlib import Path

import numpy as np

import cceinterp as ci

module = ci.compile(Path(__file__).with_name("copy.cce"), core="vector")
module.copy[1](np.arange(24, dtype=np.float32), ci.empty(24, np.float32))
