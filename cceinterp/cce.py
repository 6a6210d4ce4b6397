"""Every CCE intrinsic, enumerator and element type under its C name. Kernels import it with `*`."""

from __future__ import annotations

from collections.abc import Callable as _Callable
from sys import _getframe
from typing import Any as _Any

from cceinterp._machine import conventions as _conventions
from cceinterp._machine.functions import scope as _scope
from cceinterp._machine.functions import variables as _variables
from cceinterp._memory import current as _current
from cceinterp._memory.dtypes import DTYPES as _DTYPES
from cceinterp._spec import enums as _enums
from cceinterp._spec import index as _index

_running = _current.CURRENT.get


def _intrinsic(name: str, doc: str) -> _Callable[..., _Any]:
    def call(*args: _Any, **named: _Any) -> _Any:
        unit = _running()
        if unit is None:
            raise _current.outside_kernel(name)
        return unit.call(name, args, named, _getframe(1))

    call.__name__ = call.__qualname__ = name
    call.__doc__ = doc
    return call


_HELPERS = ("ubuf", "cbuf", "ca", "cb", "cc", "bt", "fbuf", "gm", "is_cube", "is_vector", "sizeof", "bitcast")
_NAMES = {
    **_DTYPES,
    **_enums.ENUMERATORS,
    **_variables.MAKERS,
    **{"__VEC_SCOPE__": _scope.VectorScope(), "variable": _variables.variable, "hardware_loop": _scope.hardware_loop},
    **{name: getattr(_conventions, name) for name in _HELPERS},
    **{name: _intrinsic(name, doc) for name, doc in _index.INTRINSICS.items()},
}
globals().update(_NAMES)
__all__ = sorted(_NAMES)
