import numpy as np
import pytest

from cceinterp import cce
from cceinterp.cce import *
from tests.harness import codes

MEMORY = {"ubuf": np.zeros(4096, np.uint8)}
AT = 1024  # the first watched byte; two blocks are watched
ACCESSES = {  # by their bit in the register; each takes one block, or a byte of it
    26: lambda gm, at: copy_gm_to_ubuf(ubuf(void, at), gm, 0, 1, 1, 0, 0),
    27: lambda gm, at: copy_ubuf_to_gm(gm, ubuf(void, at), 0, 1, 1, 0, 0),
    28: lambda gm, at: copy_ubuf_to_ubuf(ubuf(void, at), ubuf(void, 0), 0, 1, 1, 0, 0),
    29: lambda gm, at: copy_ubuf_to_ubuf(ubuf(void, 0), ubuf(void, at), 0, 1, 1, 0, 0),
    30: lambda gm, at: ubuf(uint8, at).__setitem__(31, 1),
    31: lambda gm, at: ubuf(uint8, at)[0],
}


def watch(kinds, register=0, enable=1):
    getattr(cce, f"set_data_exp_{register}")((AT // 32 - 1) << 48 | (AT // 32 + 1) << 32 | kinds | enable)


def found(body, **options):
    return codes(body, np.zeros(64, np.uint8), memory=MEMORY, **options)


@pytest.mark.parametrize("bit", ACCESSES)
def test_only_the_chosen_access_to_the_range_traps(bit):
    def after(kinds, at):
        return found(lambda gm: (watch(kinds, bit % 4), ACCESSES[bit](gm, at)))

    assert [after(1 << bit, AT + offset) for offset in (-32, 0, 32, 64)] == [[], ["trap"], ["trap"], []]
    assert after(63 << 26 & ~(1 << bit), AT) == []


@pytest.mark.parametrize(("register", "expected"), [(0, []), (1, ["trap"])])
def test_each_register_is_disarmed_on_its_own(register, expected):
    assert found(lambda gm: (watch(1 << 26), watch(1 << 26, register, enable=0), ACCESSES[26](gm, AT))) == expected


@pytest.mark.parametrize("first", [0, 1])
def test_a_queued_instruction_keeps_the_watch_of_its_issue(first):
    def body(gm):
        watch(1 << 26, enable=first)
        wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)
        ACCESSES[26](gm, AT)
        watch(1 << 26, enable=1 - first)
        set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0)

    assert found(body) == ["trap"] * first


def test_the_gaps_of_a_copy_are_no_access():
    assert found(lambda gm: (watch(1 << 26), copy_gm_to_ubuf(ubuf(void, AT - 32), gm, 0, 2, 1, 0, 2))) == []
