"""A hint at a call of the Ascend C library names that library's functions."""

import pytest

from cceinterp._diagnostics.ascendc_terms import in_users_terms
from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._diagnostics.sites import LibraryCall, Site


@pytest.mark.parametrize(
    ("hint", "expected"),
    [
        ("or use vldas and vldus", "or use LoadUnAlignPre and LoadUnAlign"),
        ("or use vstus and vstas", "or use StoreUnAlign and StoreUnAlignPost"),
        ("put mem_bar(VST_VLD)", "put Reg::LocalMemBar<Reg::MemType::VEC_STORE, Reg::MemType::VEC_LOAD>()"),
        ("put mem_bar(ST_VST)", "put Reg::LocalMemBar<Reg::MemType::SCALAR_STORE, Reg::MemType::VEC_STORE>()"),
    ],
)
def test_register_hints(hint, expected):
    site = Site("k.asc", 3, "vlds", "PIPE_V", "vector core", stack=(LibraryCall("k.asc", 3, call="LoadAlign"),))
    assert in_users_terms(Diagnostic("race", "error", "a message", hint, [site])).hint == expected
