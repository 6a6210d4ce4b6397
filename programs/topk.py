"""The K largest values of each row, with their columns: vbitsort sorts runs of 32, and vmrgsort4 merges them.

Both work on 8-byte records, a float32 score and then a uint32 index, from which vreducev2 takes the two apart again.
"""

from __future__ import annotations

import numpy as np

import cceinterp as ci
from cceinterp.cce import *

ROWS, COLUMNS, K, BLOCKS = 16, 2000, 20, 4
RUN = 32  # records that one repeat of vbitsort sorts
PADDED = 2048  # a row in UB: RUN times a power of 4, so that every merge takes four runs
EVEN, ODD = 1, 2  # patterns of vreducev2


def order(first: int, second: int) -> None:
    """Holds the second pipe until the first has finished what it was given."""
    set_flag(first, second, EVENT_ID0)
    wait_flag(first, second, EVENT_ID0)


def sort(records: ci.Pointer, spare: ci.Pointer, scores: ci.Pointer, columns: ci.Pointer) -> ci.Pointer:
    """Sorts a padded row, and returns the one of `records` and `spare` that holds the result."""
    vbitsort(records, scores, columns, PADDED // RUN)
    length = RUN
    while length < PADDED:
        pipe_barrier(PIPE_V)
        runs = [records + 2 * length * n for n in range(4)]  # a record is two elements
        vmrgsort4(spare, runs, PADDED // (4 * length), length, length, length, length, False, 0b1111)
        records, spare, length = spare, records, 4 * length
    return records


@ci.kernel(core="vector")
def top_k(x: ci.Pointer, column_numbers: ci.Pointer, values: ci.Pointer, indices: ci.Pointer) -> None:
    scores, columns = ubuf(float32, 0), ubuf(uint32, 4 * PADDED)
    records, spare = ubuf(float32, 8 * PADDED), ubuf(float32, 16 * PADDED)
    best_values, best_columns = ubuf(uint32, 24 * PADDED), ubuf(uint32, 28 * PADDED)

    # The padding sorts last, so it needs a score but no column.
    set_mask_count()
    set_vector_mask(0, PADDED - COLUMNS)
    vector_dup(scores + COLUMNS, -np.inf, 0, 1, 1, 8, 0)
    copy_gm_to_ubuf(columns, column_numbers, 0, 1, COLUMNS // 8, 0, 0)
    pipe_barrier(PIPE_V)

    set_vector_mask(0, 2 * K)  # for vreducev2; the sorts ignore the mask
    for row in range(get_block_idx(), ROWS, get_block_num()):
        copy_gm_to_ubuf(scores, x + row * COLUMNS, 0, 1, COLUMNS // 8, 0, 0)
        order(PIPE_MTE2, PIPE_V)

        words = sort(records, spare, scores, columns).cast(uint32)
        order(PIPE_V, PIPE_MTE2)  # the next row may load
        pipe_barrier(PIPE_V)
        vreducev2(best_values, words, words, 1, 1, EVEN, 8, 0)
        vreducev2(best_columns, words, words, 1, 1, ODD, 8, 0)
        order(PIPE_V, PIPE_MTE3)

        copy_ubuf_to_gm_align_b32(values + row * K, best_values.cast(float32), 0, 1, 4 * K, 0, 0, 0, 0)
        copy_ubuf_to_gm_align_b32(indices + row * K, best_columns, 0, 1, 4 * K, 0, 0, 0, 0)
        order(PIPE_MTE3, PIPE_V)

    set_mask_norm()
    set_vector_mask(-1, -1)


if __name__ == "__main__":
    x = np.random.default_rng(0).normal(size=(ROWS, COLUMNS)).round(1).astype(np.float32)  # rounded, so with ties
    values, indices = ci.empty((ROWS, K), float32), ci.empty((ROWS, K), uint32)
    report = top_k[BLOCKS](x, np.arange(COLUMNS, dtype=np.uint32), values, indices)
    expected = np.argsort(-x, kind="stable")[:, :K]
    np.testing.assert_array_equal(indices, expected)
    np.testing.assert_array_equal(values, np.take_along_axis(x, expected, axis=1))
    print(f"the top {K} of {ROWS} rows of {COLUMNS} match NumPy, in {report.instructions} instructions")
