"""What help() and inspect show of the library."""

import inspect
import pydoc

import pytest

from cceinterp import ascendc
from cceinterp.ascendc import *


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (DataCopy, "(dst, src, params=None, enhancedParams=None)"),
        (Add, "(dst, src0, src1, *extent)"),
        (Mutex.Lock, "(id)"),
        (TPipe, "()"),
        (TPipe.InitBuffer, "(self, que, num, len=None)"),
        (LocalTensor, "(pos=None, addr=0, tileSize=0)"),
        (GlobalTensor[float]().SetGlobalBuffer, "(buffer, bufferSize=0)"),
        (DataCopyParams, "(blockCount=1, blockLen=0, srcStride=0, dstStride=0)"),
    ],
)
def test_a_signature_is_what_goes_in_the_parentheses(call, expected):
    assert str(inspect.signature(call)) == expected
    assert expected in pydoc.plain(pydoc.render_doc(call))


def test_every_call_has_a_signature_and_a_description():
    calls = [value for name in ascendc.__all__ if callable(value := getattr(ascendc, name))]
    members = [getattr(c, name) for c in calls if isinstance(c, type) for name in dir(c) if name[0] != "_"]
    for call in (*calls, *filter(callable, members)):
        assert call.__doc__ and not {"_", "template"} & set(inspect.signature(call).parameters), call
