"""Ways in which other people write kernels. A slip in each is undone exactly, by the finding's edits and by `fix`."""

from pathlib import Path

import pytest

from tests.mending.test_fix import HEAD
from tests.mending.test_hints import assert_hint_is_the_fix, findings, needs_fork

pytestmark = needs_fork

KERNEL = f'{HEAD}@ci.kernel(core="vector")\ndef kernel(x):\n'
LAUNCH = "\nkernel[1](np.ones(1024, np.float32))\n"
GUARDED = f"""{KERNEL}\
    tile = ubuf(float32, 0)
    for row in range(2):
        for n in range(3):
            if n > 0:
                wait_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)
            copy_gm_to_ubuf(tile + 64 * row, x, 0, 1, 8, 0, 0)
            set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
            wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
            copy_ubuf_to_gm(x + 64 * (1 + 3 * row + n), tile + 64 * row, 0, 1, 8, 0, 0)
            if n < 2:
                set_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)
{LAUNCH}"""
TOGGLED = f"""{KERNEL}\
    class state:
        slot = 0

    def store(n):
        wait_flag(PIPE_MTE2, PIPE_MTE3, state.slot)
        copy_ubuf_to_gm(x + 64 * n, ubuf(float32, 256 * state.slot), 0, 1, 8, 0, 0)
        set_flag(PIPE_MTE3, PIPE_MTE2, state.slot)
        state.slot ^= 1

    set_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)
    set_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID1)
    for n in range(1, 7):
        wait_flag(PIPE_MTE3, PIPE_MTE2, state.slot)
        copy_gm_to_ubuf(ubuf(float32, 256 * state.slot), x, 0, 1, 8, 0, 0)
        set_flag(PIPE_MTE2, PIPE_MTE3, state.slot)
        store(n)
    wait_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)
    wait_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID1)
{LAUNCH}"""
NAMED_IN_A_BRANCH = f"""{KERNEL}\
    for n in range(6):
        slot, tile = n % 2, ubuf(float32, 256 * n)
        if n < 6:
            copy_gm_to_ubuf(tile, x, 0, 1, 8, 0, 0)
            set_flag(PIPE_MTE2, PIPE_MTE3, slot)
        wait_flag(PIPE_MTE2, PIPE_MTE3, slot)
        copy_ubuf_to_gm(x + 64 + 64 * n, tile, 0, 1, 8, 0, 0)
{LAUNCH}"""
PREFETCHED = f"""{KERNEL}\
    tiles = [ubuf(float32, 0), ubuf(float32, 256)]
    set_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)
    set_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID1)
    loaded = 0
    for n in range(8):
        if n % 2 == 0:
            wait_flag(PIPE_MTE3, PIPE_MTE2, loaded)
            copy_gm_to_ubuf(tiles[loaded], x, 0, 1, 8, 0, 0)
            loaded ^= 1
        stored = 1 - loaded
        set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
        wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
        copy_ubuf_to_gm(x + 64 + 64 * n, tiles[stored], 0, 1, 8, 0, 0)
        if n % 2:
            set_flag(PIPE_MTE3, PIPE_MTE2, stored)
    wait_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)
    wait_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID1)
{LAUNCH}"""
WRAPPED = f"""{KERNEL}\
    def SetFlag(source, waiter, number):
        set_flag(source, waiter, number)

    for n in range(1, 7):
        copy_gm_to_ubuf(tile := ubuf(float32, 256 * n), x, 0, 1, 8, 0, 0)
        SetFlag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
        wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)
        copy_ubuf_to_gm(x + 64 * n, tile, 0, 1, 8, 0, 0)
        SetFlag(PIPE_MTE3, PIPE_MTE2, n // 3)
        n = None  # so that no wait further on can borrow that id
{LAUNCH}"""
LIBRARY = f"""{HEAD}def load(tile, x):
    for n in range(4):
        copy_gm_to_ubuf(tile + 16 * n, x, 0, 1, 2, 0, 0)
"""
WITH_A_LIBRARY = f"""{KERNEL}\
    from tile_library import load

    def step(n):
        load(tile := ubuf(float32, 256 * n), x)
        set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID1)
        wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID1)
        copy_ubuf_to_gm(x + 64 * n, tile, 0, 1, 8, 0, 0)

    for n in range(1, 4):
        step(n)
{LAUNCH}"""
ATOMIC_SUM = f"""{KERNEL}\
    set_ffts_base_addr(0)
    copy_gm_to_ubuf(tile := ubuf(float32, 0), x, 0, 1, 8, 0, 0)
    pipe_barrier(PIPE_ALL)
    set_atomic_f32()
    set_atomic_add()
    copy_ubuf_to_gm(x + 64, tile, 0, 1, 8, 0, 0)
    set_atomic_none()
    ffts_cross_core_sync(PIPE_MTE3, 1 | 0 << 4 | 3 << 8)
    wait_flag_dev(3)
    if get_block_idx() == 0:
        copy_gm_to_ubuf(tile, x + 64, 0, 1, 8, 0, 0)
        pipe_barrier(PIPE_ALL)
        copy_ubuf_to_gm(x + 64, tile, 0, 1, 8, 0, 0)
{LAUNCH.replace("[1]", "[4]")}"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "own").mkdir()
    monkeypatch.chdir(tmp_path / "own")


def assert_undone(cli, text, right, wrong):
    assert text.count(right) == 1
    assert_hint_is_the_fix(cli, text.replace(right, wrong))
    assert Path("k.py").read_text() == text


@pytest.mark.parametrize("call", ["set_flag", "wait_flag"])
def test_a_call_that_the_first_or_the_last_round_skips(cli, call):
    assert_undone(cli, GUARDED, f"{call}(PIPE_MTE3, PIPE_MTE2, EVENT_ID0)", "pass")


def test_an_empty_branch_that_is_not_to_blame_gets_no_edit_in_a_finding(cli):
    text = GUARDED.replace("    for row", "    if x is None:\n        pass\n    for row")
    _, (found,) = findings(cli, text.replace("            set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0)\n", ""))
    assert [edit["line"] for edit in found["edits"]] == [text[: text.index("set_flag")].count("\n") + 1]


def test_a_slot_that_a_helper_changes(cli):
    assert_undone(cli, TOGGLED, "        set_flag(PIPE_MTE3, PIPE_MTE2, state.slot)\n", "")


@pytest.mark.parametrize("call", ["set_flag(PIPE_MTE3, PIPE_MTE2, ", "wait_flag(PIPE_MTE3, PIPE_MTE2, "])
def test_a_fixed_id_where_each_slot_has_its_own(cli, call):
    assert_undone(cli, TOGGLED, f"{call}state.slot)", f"{call}EVENT_ID3)")


def test_an_id_that_only_another_branch_names_is_tried_by_fix(cli):
    Path("k.py").write_text(NAMED_IN_A_BRANCH.replace("slot)\n        copy_ubuf", "EVENT_ID3)\n        copy_ubuf"))
    assert cli("fix", "k.py", "--write").status == 0 and Path("k.py").read_text() == NAMED_IN_A_BRANCH


def test_a_loop_in_a_library_is_no_round_of_the_kernels_loop(cli, tmp_path, monkeypatch):
    (tmp_path / "tile_library.py").write_text(LIBRARY)
    monkeypatch.syspath_prepend(tmp_path)
    assert_undone(cli, WITH_A_LIBRARY, "        wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID1)\n", "")


def test_a_barrier_between_cores_after_an_atomic_sum(cli):
    assert_undone(cli, ATOMIC_SUM, "    wait_flag_dev(3)\n", "")


def test_a_lacking_signal_gets_the_mode_that_orders_the_blocks_and_the_name_of_its_id(cli):
    text = (
        ATOMIC_SUM.replace("@ci", "SUMMED = 3\n@ci").replace("dev(3)", "dev(SUMMED)").replace("3 << 8", "SUMMED << 8")
    )
    assert_hint_is_the_fix(
        cli, text.replace(call := "ffts_cross_core_sync(PIPE_MTE3, 1 | 0 << 4 | SUMMED << 8)", "x += 0")
    )
    assert call in Path("k.py").read_text()


def test_an_empty_branch_may_take_the_index_of_a_slot_for_its_id(cli):
    Path("k.py").write_text(PREFETCHED.replace("set_flag(PIPE_MTE3, PIPE_MTE2, stored)", "pass"))
    assert cli("fix", "k.py", "--write").status == 0 and Path("k.py").read_text() == PREFETCHED


def test_taking_out_a_flag_spares_the_helper_that_other_flags_use(cli):
    Path("k.py").write_text(WRAPPED)
    done = cli("fix", "k.py", "--write")
    assert done.status == 0 and "takes out a flag" in done.err
    assert "    set_flag(source, waiter, number)\n" in Path("k.py").read_text()
