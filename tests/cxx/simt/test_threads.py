"""Threads, their memory and their synchronisation: each fault beside its clean twin."""

import numpy as np
import pytest

import cceinterp as ci
from tests.debugger.replay import ask, drive

TABLE = np.arange(3000 * 16, dtype=np.float32).reshape(3000, 16)
INDEX = np.random.default_rng(0).integers(0, 3000, 24).astype(np.int32)


def ints(count):
    return np.zeros(count, np.int32)


@pytest.mark.parametrize("options", [{}, {"schedule": "lazy"}, {"timing": True}])
def test_a_function_gathers_between_two_copies(hybrid, found, options):
    out = ci.empty((24, 16), np.float32)
    with ci.options(**options):
        assert found(hybrid.gather[3], out, TABLE, INDEX, 0, 8) == []
    np.testing.assert_array_equal(out, TABLE[INDEX])


@pytest.mark.parametrize(("skip", "sites"), [(1, ("index-read", "index-copy")), (2, ("rows-copy", "gathered"))])
def test_threads_race_with_the_pipes(hybrid, found, skip, sites):
    assert found(hybrid.gather[1], ci.empty(128, np.float32), TABLE, INDEX, skip, 8) == [("race", *sites)]


def test_a_race_with_a_pipe_is_mended_outside_the_function(hybrid, found):
    found(hybrid.gather[1], ci.empty(128, np.float32), TABLE, INDEX, 1, 8)
    (race,) = found.diagnostics
    assert [place.function for place in race.sites[0].stack] == ["gather_rows", "gather"]
    assert [fix.line for fix in race.fixes] == [race.sites[0].stack[1].line]


def test_functions_run_in_turn_but_a_copy_of_gm_does_not_wait(hybrid, found):
    first, second = ci.empty(64, np.int32), ci.empty(64, np.int32)
    assert found(hybrid.in_turn[1], first, second, 0) == []
    np.testing.assert_array_equal(second, np.arange(64)[::-1])
    assert found(hybrid.in_turn[1], first, second, 1) == [("race", "early-copy", "counted")]


def test_an_index_past_its_array_names_the_thread(hybrid, found):
    index = INDEX.copy()
    index[2] = 3000
    assert found(hybrid.gather[1], ci.empty(128, np.float32), TABLE, index, 0, 8) == [("out-of-bounds", "gathered")]
    assert found.diagnostics[0].message.startswith("in thread (0, 2), the pointer reaches table[0x2ee00:0x2ee04]")


@pytest.mark.parametrize(("rows", "words"), [(17, "at most 256"), (129, "1 to 2,048"), (0, "1 to 2,048")])
def test_the_number_of_threads_is_limited(hybrid, found, rows, words):
    assert found(hybrid.gather[1], ci.empty(128, np.float32), TABLE, INDEX, 0, rows)[0] == ("operand", "invoke")
    assert words in found.diagnostics[0].message


def test_the_scalar_unit_has_no_thread_barrier(hybrid, found):
    assert found(hybrid.barrier_outside[1]) == [("wrong-core", "outside")]


def test_a_program_with_threads_leaves_ub_to_their_cache(hybrid):
    hybrid.ub_size[1](size := np.zeros(1, np.int64))
    assert size[0] == (256 - 32) * 1024


def test_scalar_units_meet_through_atomics(hybrid, found):
    count, taken = np.zeros(1, np.uint32), np.zeros(3, np.uint32)
    assert found(hybrid.tickets[3], count, taken) == []
    assert (count[0], sorted(taken)) == (3, [1, 2, 3])


def test_every_thread_of_a_grid_has_its_coordinates(pure):
    out = ci.empty((2, 3, 2, 3, 5, 4, 7), np.uint32)
    pure.coordinates[(2, 3, 2), (4, 5, 3)](out)
    np.testing.assert_array_equal(out[..., :6], np.moveaxis(np.indices(out.shape[:6]), 0, -1))
    np.testing.assert_array_equal(out[1, 2, 1, ..., 6].ravel(), np.arange(60) % 32)


@pytest.mark.parametrize("shapes", [4, (1, 2, 3, 4), (1, "a"), (65536, 1), (1, (1, 1, 1, 1))])
def test_a_simt_kernel_takes_blocks_and_threads(pure, shapes):
    with pytest.raises(ci.KernelError, match="coordinates is"):
        pure.coordinates[shapes]


@pytest.mark.parametrize("twin", [None, 7, 700])
def test_a_scatter_races_only_where_two_indices_are_equal(pure, found, twin):
    index = np.random.default_rng(1).permutation(9000)[:1024].astype(np.int32)
    values, out, expected = np.arange(1, 1025, dtype=np.float32), *np.zeros((2, 9000), np.float32)
    if twin:
        index[twin] = index[3]
    assert found(pure.scatter[2, 512], out, values, index) == [("race", "scattered", "scattered")] * bool(twin)
    expected[index] = values
    np.testing.assert_array_equal(out, expected)
    assert twin != 7 or "thread 7 writes out[" in found.diagnostics[0].message


def test_threads_may_all_store_one_value(pure, found):
    assert found(pure.scatter[1, 64], np.zeros(1, np.float32), np.ones(64, np.float32), ints(64)) == []


def test_a_tree_of_sums_with_barriers(pure, found):
    values, out = np.random.default_rng(2).integers(-99, 99, (2, 2048), np.int32), ints(2)
    assert found(pure.block_sum[2, 2048], out, values, 0) == []
    np.testing.assert_array_equal(out, values.sum(axis=1))


@pytest.mark.parametrize(
    ("fault", "finding"),
    [(1, ("race", "filled", "halved")), (2, ("deadlock", "barrier")), (3, ("uninitialized", "halved"))],
)
def test_the_faults_of_a_tree_of_sums(pure, found, fault, finding):
    assert finding in found(pure.block_sum[1, 64], ints(1), np.arange(64, dtype=np.int32), fault)


def test_dynamic_ub_has_the_size_that_the_launch_gives(pure, found):
    assert found(pure.block_sum[1, 64, 256], ints(1), ints(64), 0) == []
    assert found(pure.block_sum[1, 64, 64], ints(1), ints(64), 0)[0] == ("out-of-bounds", "filled")


def test_atomics_follow_the_manual(pure):
    operands = np.random.default_rng(3).integers(0, 6, 60, np.uint32)
    cells, old = np.full(11, 3, np.uint32), np.zeros((60, 11), np.uint32)
    pure.atomics[1, 1](cells, old, operands, 60)
    c = [3] * 11
    for v, returned in zip(operands.tolist(), old.tolist(), strict=True):
        assert returned == c
        c[:6] = c[0] + v, (c[1] - v) % 2**32, max(c[2], v), min(c[3], v), v, v + 1 if c[5] == v else c[5]
        c[6:] = c[6] & v, c[7] | v, c[8] ^ v, 0 if c[9] >= v else c[9] + 1, v if c[10] == 0 or c[10] > v else c[10] - 1
    assert cells.tolist() == c


def test_atomics_race_only_with_plain_accesses(pure, found):
    values, bins = np.random.default_rng(4).integers(0, 16, 1500, np.uint8), np.zeros(16, np.float32)
    assert found(pure.histogram[3, 500], bins, values, 1) == []
    np.testing.assert_array_equal(bins, np.bincount(values))
    assert ("race", "cleared", "binned") in found(pure.histogram[1, 500], bins, values, 0)


def test_a_fence_and_a_count_order_blocks(pure, found):
    out = ints(1)
    assert found(pure.last_block[70, 1], out, ints(70), np.zeros(1, np.uint32), 1) == []
    assert out[0] == 70 * 71 // 2
    assert found(pure.last_block[70, 1], out, ints(70), np.zeros(1, np.uint32), 0) == [("race", "parts", "part")]


@pytest.mark.parametrize(("blocks", "threads"), [(1, 128), (2, 64)])
def test_a_thread_waits_for_a_later_one(pure, found, blocks, threads):
    data = ints(5)
    assert found(pure.relay[blocks, threads], data, ints(5), 1, 3) == []
    assert data.tolist() == [4, 3, 2, 1, 0]
    assert found(pure.relay[blocks, threads], ints(5), ints(5), 0, 3) == [("race", "relayed", "relayed")]


def test_a_wait_that_nothing_ends_is_a_deadlock(pure, found):
    assert found(pure.relay[1, 32], ints(2), ints(2), 1, 9) == [("deadlock", "waits")]


@pytest.mark.parametrize("width", [32, 8])
def test_warp_functions_follow_the_manual(pure, width):
    values, out = np.random.default_rng(5).integers(0, 99, 64, np.int32), np.zeros((64, 10), np.int32)
    values[::7] = -90
    pure.warp_functions[1, 64](out, values, width)
    for thread, got in enumerate(out.tolist()):
        v, lane = values[thread - thread % 32 :][:32].tolist(), thread % 32
        first = lane - lane % width
        sources = [first + 21 % width, *(n if first <= n < first + width else lane for n in (lane - 3, lane + 3))]
        sources += [lane ^ 9 if lane ^ 9 < first + width else lane]
        last_round = 2 if v[lane] % 5 == 0 else v[lane] % 3
        masks = [[x > 0 for x in v], [x % 3 == last_round or x % 5 == 0 for x in v]]
        positive, active = (int(np.packbits(mask, bitorder="little").view(np.int32)[0]) for mask in masks)
        votes = (min(v) > -90) + 2 * (max(v) > 90)
        assert got == [*(v[n] for n in sources), positive, sum(v), min(v), votes, active, max(v)]


def test_the_summary_counts_the_threads_of_all_blocks(pure):
    out, values = np.zeros(64, np.float32), np.arange(64, dtype=np.float32)
    report = pure.scatter[2, 32](out, values, np.arange(64, dtype=np.int32))
    assert report.threads == 64 and str(report).endswith(": 64 threads, 6 instructions, no findings")


def test_the_debugger_knows_the_parameters_in_their_declared_types(pure):
    def script(shell):
        assert "values = gm(float32, values+0x0)" in ask(shell, "info locals")
        yield "goto end"
        assert ask(shell, "p out[3]") == "$1 = 4.0"

    index = np.arange(8, dtype=np.int32)[::-1].copy()
    drive(lambda: pure.scatter[1, 8](np.zeros(8, np.float32), np.arange(8, dtype=np.float32), index), script)


def test_a_profile_has_the_bytes_of_threads_and_idle_ones_are_not_0_instructions(compiler, cli, tmp_path):
    (program := tmp_path / "pairs.cce").write_text(
        '#include "acl/acl.h"\n'
        "__global__ void idle() {}\n"
        "__global__ void pairs(int *x) { x[threadIdx.x + 64] = x[2 * threadIdx.x] + x[2 * threadIdx.x + 1]; }\n"
        "int main() { int *x; aclInit(nullptr); aclrtSetDevice(0);\n"
        "  aclrtMalloc((void **)&x, 512, ACL_MEM_MALLOC_HUGE_FIRST); aclrtMemset(x, 512, 0, 512);\n"
        "  idle<<<2, 32, 0, nullptr>>>(); pairs<<<1, 32, 0, nullptr>>>(x); aclrtSynchronizeDevice(); }\n"
    )
    told = " ".join(cli("run", program, "--target", "dav-3510", "--profile").err.split())
    assert "idle[2] on dav-3510: 64 threads, no findings" in told
    assert "GM -> threads 256 threads -> GM 128" in told
