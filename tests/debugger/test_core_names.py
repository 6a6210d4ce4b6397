"""An expression can ask which core it is on, as C++ and Ascend C do."""

from tests.debugger.replay import debug


def test_ascend_c_counts_the_vector_cores_of_a_mix_kernel():
    ask = "p GetBlockIdx(), GetSubBlockIdx(), GetBlockNum(), block_idx, block_num"
    _, text = debug(["mix.py"], [ask, "break wait_flag_dev if AscendC::GetBlockIdx() == 1", "c", ask])
    assert "$1 = (0, 0, 1, 0, 1)" in text and "$2 = (1, 1, 1, 0, 1)" in text
