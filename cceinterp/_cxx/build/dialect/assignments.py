"""Stock clang cannot assign to an object of a class, such as a narrow float, that lies in GM or UB.

Where it refuses, the left side is wrapped in a call that copies the bytes. Lines never move.
"""

from __future__ import annotations

import re
from collections.abc import Mapping

from cceinterp._cxx.build.dialect import syntax
from cceinterp._cxx.build.dialect.host_pointers import offset_of
from cceinterp._cxx.errors import tidy

_ERROR = re.compile(
    r"^(?P<file>.+?):\d+:\d+:\{(?P<start>\d+:\d+)-(?P<end>\d+:\d+)\}\S* error: no viable overloaded '='"
    r"(?:\n(?!.*: error: ).*)*?\n.*\(the implicit copy assignment operator\) not viable: 'this' object is in address",
    re.MULTILINE,
)


def mended(texts: Mapping[str, str], output: str) -> dict[str, str]:
    """Those of `texts`, by path, in which the errors in clang's `output` call for a change."""
    splices: dict[str, set[syntax.Splice]] = {}
    for error in _ERROR.finditer(output):
        if (text := texts.get(path := tidy(error["file"]))) is not None:
            start, end = (offset_of(text, error[name]) for name in ("start", "end"))
            splices.setdefault(path, set()).update([(start, start, "::__cce::assigned("), (end, end, ")")])
    return {path: syntax.spliced(texts[path], found) for path, found in splices.items()}
