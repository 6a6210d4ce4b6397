"""The LCOV is read by lcov_cobertura, and held against the counts that the sources give in their comments."""

import re
import sys
from xml.etree import ElementTree

from lcov_cobertura import LcovCobertura

from tests.cxx.conftest import require_compiler

PYTHON = """import cceinterp as ci
from cceinterp.cce import *

def fence():
    pipe_barrier(  # 6
        PIPE_V  # 6
    )

def rare():
    '''Never called.'''
    pipe_barrier(PIPE_ALL)  # 0

def on_the_host():
    return 2

@ci.kernel(core="vector")
def kernel():
    last = 5  # 2
    for _ in range(3):  # 6
        fence()  # 6
    if get_block_idx() > last:  # 2
        rare()  # 0

@ci.kernel(core="vector")
def never_launched():
    fence()  # 0

kernel[on_the_host()]()
"""
CXX = """template <int N> __aicore__ void fence() {
    pipe_barrier(PIPE_V);  // 8
}
__global__ __aicore__ void kernel() {
    int last = 5;  // 2
    for (int i = 0; i < 3; i++) {  // 8
        fence<0>();  // 6
    }
    fence<1>();  // 2
    int odd = last + get_block_idx();  // 2
    set_vector_mask(0, odd > 5 ? odd * 2 : odd + 1);  // 2
    if (get_block_idx() > last) {  // 2
        last = 0;  // 0
        return;  // 0
    }
}
"""


def counts(path):
    report = ElementTree.fromstring(LcovCobertura(path.read_text(), base_dir=str(path.parent)).convert())
    lines = {each.get("filename"): each.find("lines") for each in report.iter("class")}
    return {file: {int(n.get("number")): int(n.get("hits")) for n in found} for file, found in lines.items()}


def marked(text):
    return {n: int(m[1]) for n, line in enumerate(text.split("\n"), 1) if (m := re.search(r"(?:#|//) (\d+)$", line))}


def test_python(cli, tmp_path):
    (program := tmp_path / "program.py").write_text(PYTHON)
    tracer = sys.gettrace()
    assert cli("run", program, "--coverage", tmp_path / "lines.info").status == 0
    assert counts(tmp_path / "lines.info") == {"program.py": marked(PYTHON)}
    assert sys.gettrace() is tracer


def test_cxx_twice(cli, tmp_path):
    require_compiler()
    (source := tmp_path / "kernel.cce").write_text(CXX)
    program = tmp_path / "program.py"
    program.write_text(f"import cceinterp as ci\nci.compile({str(source)!r}, core='vector').kernel[2]()\n")
    for _ in range(2):
        assert cli("run", program, "--coverage", tmp_path / "lines.info").status == 0
        assert counts(tmp_path / "lines.info") == {"kernel.cce": marked(CXX)}


def test_the_search_for_a_findings_edits_is_not_counted(cli, tmp_path):
    require_compiler()
    (source := tmp_path / "hangs.cce").write_text(
        "__global__ [aicore] void hangs() {\n    wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);\n}\n"
    )
    launch = f"import cceinterp as ci\nci.compile({str(source)!r}, core='vector').hangs[1]()"
    (program := tmp_path / "launch.py").write_text(launch)
    assert cli("run", program, "--coverage", tmp_path / "lines.info").status == 1
    assert counts(tmp_path / "lines.info")["hangs.cce"][2] == 1
