"""Edits are data: applied to a text, shown in a finding, and offered as fixes where they only insert lines."""

from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cceinterp import Diagnostic, Site
from cceinterp._diagnostics.edits import Edit, Fix, apply_edits, insert_lines

SOURCE = "a = 1\nif a:\n    f(甲, 2)\n"
INSERT, REPLACE, DELETE = insert_lines("", 3, "    ", ["g()"]), Edit("", 3, 6, 3, 7, "x"), Edit("", 1, 0, 2, 0, "")


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_insert_replace_and_delete_keep_the_mark_and_the_line_ends(mark, end):
    edited = apply_edits(mark + SOURCE.replace("\n", end), [REPLACE, INSERT, DELETE])
    assert edited == mark + "if a:\n    g()\n    f(x, 2)\n".replace("\n", end)


@pytest.mark.parametrize("source", ["a", "a\n"])
def test_lines_go_after_the_last_in_the_order_given(source):
    assert apply_edits(source, [insert_lines("", 2, "", [name]) for name in "cb"]) == "a\nc\nb\n"


@pytest.mark.parametrize(
    "edits", [[REPLACE, REPLACE], [Edit("", 1, 6, 1, 6, "")], [Edit("", 5, 0, 5, 0, "")], [Edit("", 2, 0, 1, 0, "")]]
)
def test_edits_that_overlap_or_miss_the_text_are_refused(edits):
    with pytest.raises(ValueError, match="line"):
        apply_edits(SOURCE, edits)


@settings(derandomize=True, max_examples=200)
@given(st.text("ab\n\f", max_size=12), st.lists(st.integers(0, 12), min_size=4, max_size=4), st.text("c\n", max_size=3))
def test_it_agrees_with_slicing(source, offsets, text):
    a, b, c, d = sorted(min(offset, len(source)) for offset in offsets)
    places = [(source.count("\n", 0, at) + 1, at - source.rfind("\n", 0, at) - 1) for at in (a, b, c, d)]
    edits = [Edit("", *places[0], *places[1], text), Edit("", *places[2], *places[3], "z")]
    assert apply_edits(source, edits) == source[:a] + text + source[b:c] + "z" + source[d:]


def finding(file="", **mending):
    return Diagnostic("race", "error", "message", "hint", [Site(file, 3, "f", "PIPE_V", "")], **mending)


def test_insertions_are_also_fixes():
    assert asdict(finding(edits=[INSERT]))["fixes"] == [{"file": "", "line": 3, "indent": "    ", "lines": ("g()",)}]
    assert finding(fixes=[Fix("", 3, "    ", ("g()",))]).edits == [INSERT]
    assert finding(edits=[INSERT, DELETE]).fixes == []


def test_a_finding_shows_the_lines_that_change(tmp_path):
    (path := tmp_path / "k.py").write_text(SOURCE, encoding="utf-8")
    edits = [Edit(**asdict(edit) | {"file": str(path)}) for edit in (DELETE, INSERT, REPLACE)]
    assert str(finding(str(path), edits=edits)).split("help: hint\n")[1].split("\n") == [
        *("  at line 1:", "  - a = 1"),
        *("  before line 3:", "  +     g()"),
        *("  at line 3:", "  -     f(甲, 2)", "  +     f(x, 2)"),
    ]
