PROGRAM = """import cceinterp as ci
from cceinterp.cce import *

def fence():
    pipe_barrier(PIPE_V)

@ci.kernel(core="vector")
def kernel():
    for _ in range(3):
        fence()
    if get_block_idx() > 5:
        fence()

kernel[2]()
"""


def test_lcov_counts_the_instructions_of_each_line_and_of_its_callers(cli, tmp_path):
    program, output = tmp_path / "program.py", tmp_path / "lines.info"
    program.write_text(PROGRAM)
    assert cli("run", program, "--coverage", output).status == 0
    assert output.read_text() == f"SF:{program}\nDA:5,6\nDA:10,6\nLF:2\nLH:2\nend_of_record\n"
