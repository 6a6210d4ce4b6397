import pytest

from cceinterp.testing import raises_finding

SUITE = """
import numpy as np
import cceinterp as ci
from cceinterp.cce import *
from cceinterp.testing import raises_finding

@ci.kernel(core="vector")
def racy(x):
    copy_gm_to_ubuf(ubuf(float32, 0), x, 0, 1, 1, 0, 0)
    copy_ubuf_to_gm(x + 8, ubuf(float32, 0), 0, 1, 1, 0, 0)

def test_plain():
    racy[1](np.zeros(16, np.float32))

def test_expected():
    with raises_finding("race", line=9):
        racy[1](np.zeros(16, np.float32))

def test_another_code():
    with raises_finding("deadlock"):
        racy[1](np.zeros(16, np.float32))
"""


@pytest.fixture
def suite(pytester):
    pytester.makepyfile(test_kernel=SUITE)
    return lambda *words: pytester.runpytest_subprocess("-p", "no:hypothesispytest", *words)


@pytest.mark.parametrize("workers", ["0", "2"])
def test_findings_are_shown_as_on_the_command_line(suite, workers):
    result = suite("-n", workers)
    result.assert_outcomes(passed=1, failed=2)
    result.stdout.fnmatch_lines(["error[[]race]: copy_ubuf_to_gm reads UB*", "  + *set_flag(*", "launched at *py:12"])
    result.stdout.fnmatch_lines(["*expected a `deadlock` finding, but got:"])


def test_options_reach_the_workers(suite):
    suite("-n", "2", "--cce-ignore", "race", "-k", "plain").assert_outcomes(passed=1)


def test_launches_are_recorded_on_request(pytester):
    pytester.makepyfile(test_kernel=SUITE + "\ndef test_why():\n    racy[1](x := np.ones(16, 'f'))\n    ci.why(x, 8)\n")
    for flags, outcome in (((), "failed"), (("--cce-record",), "passed")):
        pytester.runpytest_inprocess("--cce-ignore", "race", "-k", "why", *flags).assert_outcomes(**{outcome: 1})


def test_the_debugger_is_refused_under_xdist(suite):
    suite("-n", "2", "--cce-debug").stderr.fnmatch_lines(["*--cce-debug needs the terminal*"])


def test_raises_finding_fails_when_nothing_is_found():
    with pytest.raises(AssertionError, match="no finding"), raises_finding("race"):
        pass
