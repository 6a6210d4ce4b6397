"""Where line breakpoints and `next` stop, in code that is awkward for a debugger that sees only instructions."""

from pathlib import Path

import pytest

import cceinterp as ci
from cceinterp._debugger.engine.errors import CommandError
from cceinterp._debugger.engine.lines import stretch_at
from cceinterp._history.journal import MomentKind
from cceinterp.cce import *
from tests.debugger.replay import drive


def twice():
    for _ in range(2):
        pipe_barrier(PIPE_V)  # helper


@ci.kernel(core="vector")
def awkward():
    pipe_barrier(PIPE_V)
    for outer in range(3):
        count = outer + 1  # quiet
        for _ in range(count):
            pipe_barrier(PIPE_V)  # inner
        if outer == 1:
            count = 0  # branch
            pipe_barrier(
                PIPE_V,  # continued
            )
    for _ in range(2):
        twice()  # call
    [pipe_barrier(PIPE_V) for _ in range(2)]
    pipe_barrier(PIPE_V)


def line_of(marker):
    lines = Path(__file__).read_text().split("\n")
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"# {marker}"))


def stops(setup, motion):
    numbers = []

    def script(shell):
        yield from setup
        while True:
            yield motion
            if shell.session.journal.moment.kind is not MomentKind.ISSUE:
                return
            numbers.append(shell.session.position.instruction.number)
            if motion == "reverse-continue" and shell.session.journal.cursor == 0:
                return

    drive(awkward[1], script)
    return numbers


@pytest.mark.parametrize(
    ("marker", "expected"),
    [
        ("quiet", [2, 6]),
        ("inner", [2, 3, 4, 6, 7, 8]),
        ("branch", [5]),
        ("continued", [5]),
        ("call", [9, 11]),
        ("helper", [9, 10, 11, 12]),
    ],
)
def test_a_line_breakpoint_fires_in_both_directions(marker, expected):
    line = line_of(marker)
    assert stops([], f"until {line}") == expected
    assert stops(["goto end", f"break {line}"], "reverse-continue") == [*reversed(expected), 1]


def test_next_takes_each_round_of_a_loop_and_passes_over_helpers():
    assert stops([], "next")[:10] == [2, 3, 4, 5, 6, 7, 8, 9, 11, 13]


CXX = """\
namespace n { template <typename T> class K {
    __aicore__ void Run() const
    {
        int a[2] = {1, 2};  /* } */
        for (int i = 0; i < 2; i++) {
            f({1, 2}, "}");
            while (g())
                h();
        }
#define OPEN {
        f();
    }
    int member;
}; }
int main() {
    f();
}
"""


def test_a_cxx_line_stands_for_the_rest_of_its_block(tmp_path):
    (path := tmp_path / "k.cpp").write_text(CXX)
    found = {line: stretch_at(str(path), line) for line in (2, 4, 6, 11)}
    assert {line: (stretch.end, stretch.loops) for line, stretch in found.items()} == {
        2: (12, (range(5, 10), range(7, 9))),
        4: (12, (range(5, 10), range(7, 9))),
        6: (9, (range(7, 9),)),
        11: (12, ()),
    }
    with pytest.raises(CommandError, match="host code"):
        stretch_at(str(path), 16)


WITH_HELPERS = {
    "k.asc": """\
template <int SIZE = sizeof(int)> __aicore__ inline void stage() { f(); }
DEVICE_FUNCTION void by_macro() { f(); }
__global__ __launch_bounds__(32) void kernel() { f(); }
template <int SIZE> std::vector<float> launch(int rows = MOST_ROWS) {  // host
    for (;;) {  // host
        kernel<<<1, 0, 0>>>();  // host
    } }  // host
struct Timer { void start() { f(); } };  // host
""",
    "k.cce": "static void unqualified() { f(); }\n",
    "k.py": """\
def shared(): f()
def passed(): f()
def imported_elsewhere(): f()
@ci.kernel
def kernel(stage): shared()
def inputs(): shared()  # host
def main():  # host
    kernel[1](passed, inputs())  # host
    def inner(): only_inner()
def only_inner(): f()
main()
""",
}


@pytest.mark.parametrize("name", WITH_HELPERS)
def test_the_hosts_helpers_are_refused_and_a_kernels_are_not(tmp_path, name):
    (path := tmp_path / name).write_text(WITH_HELPERS[name])
    lines = dict(enumerate(WITH_HELPERS[name].splitlines(), 1))
    refused = set()
    for number in lines:
        try:
            stretch_at(str(path), number)
        except CommandError as error:
            refused |= {number} if "host code" in str(error) else set()
    assert refused == {number for number, text in lines.items() if text.endswith(" host")}
