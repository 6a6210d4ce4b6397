"""Findings in the terms of C++ Ascend C, and the checks of its tensors and queues, on a mock toolkit."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

import cceinterp as ci
from cceinterp._diagnostics.edits import apply_edits
from tests.timing.kernels import profile

SOURCE, MOCK = Path(__file__).parent / "kernels" / "tensors.asc", Path(__file__).parent / "mock_toolkit"


@pytest.fixture(scope="module")
def module(compiler):
    return ci.compile(SOURCE, toolkit=MOCK)


def ones():
    return np.ones(256, np.float32)


@pytest.mark.parametrize("schedule", ["eager", "lazy"])
def test_right_use_draws_nothing(module, findings, schedule):
    x = ones()
    assert findings(module.add_two, x, True, schedule=schedule) == []
    assert x.tolist() == [3] * 128 + [1] * 128


@pytest.mark.parametrize("schedule", ["eager", "lazy"])
@pytest.mark.parametrize(
    ("how", "kind", "words", "marks"),
    [
        (0, "error queue", "FreeTensor is given a tensor that is still in s.queue", "free-queued queued"),
        (1, "error queue", "s.queue is full: its depth is 1", "full"),
        (2, "error queue", "DeQue finds s.queue empty", "empty"),
        (3, "error queue", "queue has no free buffer: 2 tensors", "allocated allocated allocated"),
        (4, "error queue", "is not from s.other", "foreign allocated"),
        (5, "error queue", "EnQue is given a tensor that is not from s.queue", "static"),
        (6, "error queue", "spare has no buffers", "no-buffers"),
        (7, "error queue", "196,608 more bytes do not fit in UB: 1,024 of", "too-large"),
        (25, "warning queue", "262,144 more bytes do not fit in UB: 0 of", "generous"),
        (8, "error queue", "buffer 7 of a pool that holds at most 6", "too-many"),
        (9, "error queue", "768 more bytes do not fit in its TBufPool: 0 of its 512", "pool"),
        (10, "error out-of-bounds", "Duplicate writes UB[0x0:0x200], 256 bytes past the 256", "write-past scratch"),
        (11, "warning out-of-bounds", "Adds reads UB[0x120:0x220], 32 bytes past", "read-past queue-buffers"),
        (12, "warning out-of-bounds", "32 bytes past the end of its LocalTensor", "static-past"),
        (13, "warning out-of-bounds", "128 bytes past the 128 elements of its GlobalTensor", "global-past declared"),
        (14, "error out-of-bounds", "SetValue writes UB[0x200:0x204]", "element-past queue-buffers"),
        (15, "error out-of-bounds", "operator() writes UB[0x218:0x21c]", "reference-past queue-buffers"),
        (16, "warning out-of-bounds", "4 bytes past the end of its LocalTensor", "loop-past"),
        (17, "error out-of-bounds", "288 bytes past the 256", "view-past queue-buffers"),
        (24, "warning out-of-bounds", "Power writes UB[0x2020:0x2120]", "high-level-past"),
        (26, "warning operand", "DataCopy moves only 56 of 61 elements", "rounded-out"),
        (27, "warning operand", "DataCopy moves only 8 of 12 elements", "rounded-in"),
        (20, "error queue", "was already given back", "freed-twice freed"),
        (21, "error queue", "Adds reads UB[0x100:0x200] after FreeTensor", "used-late freed allocated"),
        (22, "error queue", "GetValue reads UB[0x10c:0x110] after", "element-late freed allocated"),
    ],
)
def test_misuse(module, findings, marked, schedule, how, kind, words, marks):
    found = findings(module.misuse, ones(), how, schedule=schedule)[0]
    assert f"{found.severity} {found.code}" == kind
    assert words in found.message
    assert [(site.file, site.line) for site in found.sites] == [marked[mark] for mark in marks.split()]


@pytest.mark.parametrize("how", [18, 19, 23, 99], ids=["no length", "ignored", "a whole repeat", "no misuse"])
def test_what_is_no_misuse(module, findings, how):
    assert findings(module.misuse, ones(), how) == []


def test_a_race_is_told_by_the_users_calls(module, findings, marked):
    (race,) = findings(module.add_two, ones(), False)
    add, copy = race.sites
    assert race.message == "Adds reads UB[0x100:0x200] while DataCopy may still be writing it"
    assert (add.intrinsic, add.line, copy.intrinsic) == ("Adds", marked["added"][1], "DataCopy")
    assert [(where.file, where.line) for where in copy.stack] == [marked["copied-in"], marked["filled"]]
    assert "as vadds in AddsImpl, mock_tensors.h:" in str(race)
    assert "EnQue and DeQue" in race.hint and "SetFlag<HardEvent::MTE2_V>" in race.hint
    assert "set_flag" not in str(race)
    folded = json.loads(json.dumps(asdict(race)))["sites"][0]["stack"][0]["folded"]
    assert [frame["function"] for frame in folded] == ["AddsImpl", "Adds"]


def test_the_suggested_lines_mend_the_race(module, findings, tmp_path):
    (race,) = findings(module.add_two, ones(), False)
    (mended := tmp_path / "mended.asc").write_text(apply_edits(SOURCE.read_text(), race.edits))
    assert findings(ci.compile(mended, toolkit=MOCK).add_two, ones(), False) == []


def test_a_deadlock_is_told_by_the_users_calls(module, findings, marked):
    (found,) = findings(module.unanswered)
    assert (found.code, found.sites[0].intrinsic) == ("deadlock", "WaitFlag")
    assert (found.sites[0].file, found.sites[0].line) == marked["unanswered"]
    assert "SetFlag<HardEvent::MTE2_V>" in found.hint
    assert "_flag" not in found.message + found.hint


@pytest.mark.parametrize(("how", "codes"), [(0, []), (1, []), (2, []), (3, ["race"]), (4, ["race"])])
def test_only_the_cxx_api_is_synchronised_by_default(module, findings, how, codes):
    assert [d.code for d in findings(module.unordered, how)] == codes


@pytest.mark.parametrize("how", range(5))
def test_automatic_synchronisation_can_be_forced_either_way(module, findings, how):
    for setting, codes in ((True, []), (False, ["race"])):
        assert [d.code for d in findings(module.unordered, how, auto_sync=setting)] == codes
        forced = ci.compile(SOURCE, toolkit=MOCK, auto_sync=setting)
        assert [d.code for d in findings(forced.unordered, how)] == codes


@pytest.mark.parametrize(
    ("how", "codes"),
    [
        (0, []),
        (1, ["uninitialized"]),
        (2, []),
        (3, ["unconsumed-flag"]),
        (4, ["unconsumed-flag"]),
        (5, []),
        (6, ["narrowing"]),
    ],
)
def test_what_the_library_does_on_purpose_is_excused_only_there(module, findings, how, codes):
    assert [d.code for d in findings(module.on_purpose, ones(), how)] == codes


def test_the_profile_counts_by_the_users_lines(module, marked):
    text = profile(lambda: module.add_two[1](ones(), True))
    assert f"tensors.asc:{marked['added'][1]}" in text and "mock_tensors" not in text


@pytest.mark.parametrize(("by_the_library", "codes"), [(True, []), (False, ["race"])])
def test_the_librarys_own_polls_are_signals(module, findings, by_the_library, codes):
    assert [d.code for d in findings(module.glance, np.zeros(16, np.uint32), by_the_library)] == codes
