import subprocess
import sys
from pathlib import Path

TOOL = Path(__file__).parents[2] / "tools" / "timing_error.py"
HEADER = "intrinsic_or_kernel\tdtype\tparameters\tcycles\tmicroseconds\tmeasured_on\n"
# Made-up measurements, at a known distance from the model's 32, 32, 32 and 86 cycles a round.
POINTS = """\
vadd\tfloat32\trepeat=16; back to back\t32\t\tnowhere
vexp\tfloat32\trepeat=16; back to back\t40\t\tnowhere
vmul\tfloat32\trepeat=16; back to back\t64\t\tnowhere
kernel: add 8192x8192\thalf\tcores=1; tile=4096; single buffer; time=V\t\t1280.9\tnowhere, 1000 MHz
scalar multiply-add\tfloat32\tone iteration\t6\t\tnowhere
"""


def run(path):
    return subprocess.run([sys.executable, TOOL, path], capture_output=True, text=True, check=False)


def test_it_gives_the_median_and_the_worst_error_of_each_class(tmp_path):
    (path := tmp_path / "points.tsv").write_text(HEADER + POINTS)
    out = run(path).stdout
    assert "| vector | 3 | 20.0% | -50% |" in out and "| UB banks | 1 | 10.0% | +10% |" in out
    assert "left out: scalar multiply-add" in out


def test_another_table_is_refused(tmp_path):
    (path := tmp_path / "points.tsv").write_text("name,cycles\n")
    done = run(path)
    assert done.returncode == 2 and "lacks the columns" in done.stderr
