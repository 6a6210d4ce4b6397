"""ci.options(blocks=...) and --blocks."""

import json

import numpy as np
import pytest

import cceinterp as ci
from cceinterp.cce import *


@ci.kernel(core="vector")
def stamp(z):
    set_ffts_base_addr(0)
    ffts_cross_core_sync(PIPE_MTE3, 1)
    wait_flag_dev(0)
    z[16 * get_block_idx()] = get_block_num()


@pytest.mark.parametrize(("blocks", "run"), [((0, 7, -1), [0, 7, 999]), (3, [3]), (range(998, 2000), [998, 999])])
def test_only_those_run_and_they_still_pass_a_barrier(blocks, run):
    z = np.zeros((1000, 16), np.int32)
    with ci.options(blocks=blocks):
        report = stamp[1000](z)
    assert report.blocks_run == run == np.flatnonzero(z[:, 0] == 1000).tolist()
    assert f"only {len(run)} of 1,000 blocks run" in repr(report)


def test_the_report_is_as_ever_when_all_of_them_run():
    with ci.options(blocks=[0, -1]):
        assert stamp[2](np.zeros(32, np.int32)).blocks_run is None


@pytest.mark.parametrize("blocks", [(), "0,7", [0.5], [True], range(10**12)])
def test_anything_but_block_indices_is_refused(blocks):
    with pytest.raises(ValueError, match="blocks lists block indices"):
        ci.options(blocks=blocks)


def test_a_wait_for_a_block_that_is_left_out_says_so():
    @ci.kernel(core="vector")
    def kernel(flag):
        while ld_dev(flag, 0) == 0:
            pass

    with ci.options(blocks=1, keep_going=True, max_polls=100):
        (found,) = kernel[4](np.zeros(1, np.uint32)).diagnostics
    assert found.code == "deadlock" and "leaves out 3 blocks" in found.notes[0]


def test_the_flag_takes_a_list_that_starts_with_a_minus(cli, tmp_path):
    program, output = tmp_path / "program.py", tmp_path / "out.json"
    program.write_text("import cceinterp as ci\nci.kernel(core='vector')(lambda: None)[9]()")
    assert cli("run", program, "--blocks", "-1,0", "--json", output).status == 0
    assert json.loads(output.read_text())["launches"][0]["blocks_run"] == [0, 8]
    assert cli("run", program, "--blocks", "0-3").status == 2


def test_a_run_in_which_no_block_ran_is_refused(cli, tmp_path):
    (program := tmp_path / "program.py").write_text(
        "import cceinterp as ci\nfor n in 2, 9: ci.kernel(core='vector')(lambda: None)[n]()"
    )
    assert cli("run", program, "--blocks", "8").status == 0
    done = cli("run", program, "--blocks", "9")
    assert done.status == 2 and "no block ran" in done.err and "0 to 8" in done.err
