"""How a finding shows several sites on one line of source."""

import pytest

from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._diagnostics.sites import LibraryCall, Site, SourceLocation


@pytest.fixture
def excerpt(tmp_path):
    """The rows for sites that are each given as the call, its instruction and a label. The first is the primary."""
    (path := tmp_path / "k.asc").write_text(source := "Copy(x); Add(x);")

    def site(call, instruction, label):
        column, inside = source.index(call), (SourceLocation("impl.h", 7, "Impl"),)
        stack = (
            LibraryCall(str(path), 1, "step", column, column, call, folded=inside),
            SourceLocation(str(path), 9, "k"),
        )
        return Site(str(path), 1, call, "PIPE_V", "core", label, column, stack, f"{instruction}()")

    return lambda *sites: str(Diagnostic("race", "error", "", "", [site(*each) for each in sites])).split("\n")[3:-2]


def test_the_sites_of_one_call_share_its_callers_and_other_calls_get_the_line_again(excerpt):
    assert excerpt(("Add", "vadd", "reads"), ("Copy", "copy", "writes"), ("Copy", "copy", "and again")) == [
        "1 | Copy(x); Add(x);",
        "  | ---- writes",
        "  | ---- and again",
        "  | as copy in Impl, impl.h:7",
        "  | called from k, line 9",
        "1 | Copy(x); Add(x);",
        "  |          ^^^ reads",
        "  |          as vadd in Impl, impl.h:7",
        "  |          called from k, line 9",
    ]


def test_a_site_with_nothing_more_to_say_of_a_call_is_left_out(excerpt):
    alone = excerpt(("Add", "vadd", "reads"))
    assert excerpt(("Add", "vadd", "reads"), ("Add", "set_mask", ""), ("Add", "vadd", "reads")) == alone
