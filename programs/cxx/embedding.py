"""Runs embedding.cce, a C++ kernel whose copies are steered by scalar loads."""

from pathlib import Path

import numpy as np

import cceinterp as ci

if __name__ == "__main__":
    module = ci.compile(Path(__file__).with_suffix(".cce"), core="vector")
    rng = np.random.default_rng(0)
    table = rng.integers(-99, 100, (50, 64)).astype(np.float32)
    rows = rng.integers(0, len(table), 12, np.int32)
    bags = np.array([(0, 3), (3, 0), (3, 8), (11, 1)], [("first", np.int32), ("count", np.int32)])
    sums = ci.empty((len(bags), 64), np.float32)
    module.embedding_bag[len(bags)](table, rows, bags, sums)
    np.testing.assert_array_equal(sums, [table[rows[first : first + count]].sum(0) for first, count in bags.tolist()])
