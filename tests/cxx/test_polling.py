import numpy as np
import pytest


@pytest.fixture
def codes(compiled, findings):
    def launch(writer, how, blocks=2):
        flag, out = np.zeros(16, np.int32), np.zeros(16, np.int32)
        found = findings(compiled("polling.cce").handshake, flag, out, writer, how, blocks=blocks, max_polls=50)
        return {d.code for d in found}, out[0]

    return launch


@pytest.mark.parametrize("writer", [0, 1])
@pytest.mark.parametrize("how", range(6))
def test_a_poll_is_a_signal_whoever_runs_first(codes, writer, how):
    assert codes(writer, how) == (set(), 1)


@pytest.mark.parametrize("writer", [0, 1])
@pytest.mark.parametrize("how", range(10, 14))
def test_other_reads_race(codes, writer, how):
    assert codes(writer, how) == ({"race"}, 1)


@pytest.mark.parametrize("writer", [0, 1])
def test_a_poll_needs_its_dcci(codes, writer):
    assert "race" in codes(writer, 6)[0]


@pytest.mark.parametrize("how", [0, 3, 5])
def test_a_poll_that_nobody_answers_is_a_deadlock(codes, how):
    assert codes(writer=9, how=how, blocks=1) == ({"deadlock"}, 0)
