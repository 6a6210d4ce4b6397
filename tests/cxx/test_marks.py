"""Integers that wrap or are cut in the kernel's own C++, its unset variables, and the infinities that it makes."""

import numpy as np
import pytest


@pytest.fixture(scope="module")
def module(compiled):
    return compiled("marks.cce")


def data():
    return np.zeros(512, np.float32)


def firsts(found):
    return [(each.code, each.sites[0].line) for each in found if each.code != "out-of-bounds"]


@pytest.mark.parametrize(
    ("how", "mark", "bad", "good", "label"),
    [
        (0, "in-struct", (65540, 0), (4, 0), "65,540 is cut to 16 bits"),
        (0, "in-struct", (-3, 0), (0, 0), "-3 is cut to 16 bits"),
        (1, "in-copy", (257, 0), (40, 0), "257 is cut to 8 bits"),
        (2, "returned", (1 << 19, 0), (64, 0), "65,536 is cut to 16 bits"),
        (3, "member", (65536, 65536), (8, 8), "65,536 * 65,536 is 4,294,967,296, which wraps in 32 bits"),
        (4, "signed", (50000, 50000), (-8, -8), "50,000 * 50,000 is 2,500,000,000, which wraps in 32 bits"),
        (5, "below-zero", (2, 5), (5, 2), "2 - 5 is -3, which an unsigned type cannot hold"),
        (6, "scalar", (1024, 22), (1, 8), "1,024 << 22 is 4,294,967,296, which wraps in 32 bits"),
        (7, "through-min", (258, 0), (200, 0), "258 is cut to 8 bits"),
        (8, "chosen", (65536, 0), (65536, 1), "65,536 is cut to 16 bits"),
        (9, "counter", (260, 0), (255, 0), "255 + 1 is 256, which wraps in 8 bits"),
        (10, "count", (70000, 0), (40000, 0), "70,000 is cut to 16 bits"),
        (11, "clamped", (2, 5), (50, 2), "2 - 5 is -3, which an unsigned type cannot hold"),
        (12, "rows", (300, 0), (255, 0), "300 is cut to 8 bits"),
    ],
)
def test_the_line_that_lost_the_bits_is_named(module, findings, marked, how, mark, bad, good, label):
    found = findings(module.wraps, data(), how, *bad)
    assert firsts(found) == [("narrowing", marked[mark][1])]
    assert (found[0].severity, found[0].sites[0].label) == ("warning", label)
    assert findings(module.wraps, data(), how, *good) == []


def test_the_message_has_both_values(module, findings):
    (found,) = findings(module.wraps, data(), 0, 65540, 0)
    assert found.message.startswith("srcGap of copy_gm_to_ubuf is 4, not 65,540")
    assert findings(module.wraps, data(), 0, 65540, 0, checks=False) == []


@pytest.mark.parametrize(
    ("how", "a", "b"),
    [
        *((how, 2, 5) for how in (20, 22, 23, 26, 32, 33, 34)),
        (21, 16, -8),
        *((how, 70001, 70001) for how in (24, 25, 27, 28, 29, 30, 31)),
    ],
)
def test_a_wrap_that_cancels_or_decides_no_bytes_is_silent(module, findings, how, a, b):
    assert findings(module.wraps, data(), how, a, b) == []


def test_fields_of_a_packed_word_are_not_cuts(module, findings):
    assert findings(module.fields, data(), 1 << 48 | 8 << 32 | 1 << 16 | 2) == []


@pytest.mark.parametrize(("how", "mark"), [(0, "unset-float"), (1, "unset-int"), (2, "unset-operand")])
def test_an_unset_variable_is_reported_where_it_leaves(module, findings, marked, how, mark):
    assert firsts(findings(module.unset, data(), how, False)) == [("uninitialized", marked[mark][1])]
    assert findings(module.unset, data(), how, True) == []
    assert findings(module.unset, data(), 3, False) == []


def test_the_scalar_unit_divides_by_zero(module, findings, marked):
    assert firsts(findings(module.inverse, data(), False)) == [("nonfinite", marked["inverse"][1])]
    assert findings(module.inverse, data(), True) == []
