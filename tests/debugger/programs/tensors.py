from pathlib import Path

import numpy as np

import cceinterp as ci

here = Path(__file__).parent
ci.compile(here / "tensors.asc", toolkit=here / "../../cxx/mock_toolkit").shift[1](np.arange(128, dtype=np.float32))
