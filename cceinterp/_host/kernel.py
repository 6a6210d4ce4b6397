"""Kernels: what `@ci.kernel` makes."""

from __future__ import annotations

import linecache
from collections.abc import Callable
from functools import partial, update_wrapper
from typing import TYPE_CHECKING, Any

from cceinterp._diagnostics.finding import Fault, brief, listing, suggestion
from cceinterp._memory.current import host_error
from cceinterp._spec.index import TARGETS
from cceinterp._spec.products import product_advice

if TYPE_CHECKING:
    from cceinterp._machine.report import Report

_CORES = ("cube", "vector", "mix")


class Kernel:
    """A device function. `kernel[block_dim](*args)` launches it."""

    __module__ = "cceinterp"
    __name__: str

    def __init__(self, function: Callable[..., object], core: str, target: str) -> None:
        self.__name__ = "kernel"
        update_wrapper(self, function)
        self._function, self.core, self.target = function, core, target

    def __getitem__(self, block_dim: int) -> Callable[..., Report]:
        from cceinterp._host.launcher import launch  # the machine is loaded by the first launch, not by the import

        return partial(launch, self, block_dim)

    def __call__(self, *args: Any, **named: Any) -> None:
        name = self.__name__
        hint = f"launch it as {name}[block_dim](...); a helper that a kernel calls needs no decorator"
        raise host_error(Fault("operand", f"the kernel {name} is called without a block count", hint), name)

    __iter__ = None

    def __repr__(self) -> str:
        return f"<{self.core} kernel {self.__name__} for {self.target}>"


def check_placement(core: Any, target: Any) -> None:
    """Refuses a kind of core or a target that does not exist."""
    if not isinstance(target, str) or target not in TARGETS:
        advice = product_advice(str(target)) or suggestion(str(target), TARGETS)
        message = f"there is no target {brief(target)}.{advice}"
        raise host_error(Fault("operand", message, f"the targets are {listing(TARGETS)}"), "kernel")
    if not TARGETS[target] and not (isinstance(core, str) and core in _CORES):
        message = "a kernel must say which kind of core it runs on"
        if isinstance(core, str):
            message = f"there is no kind of core {brief(core)}.{suggestion(core, _CORES)}"
        hint = 'write @ci.kernel(core="vector"), with "vector", "cube" or "mix"'
        raise host_error(Fault("operand", message, hint), "kernel")


def kernel(core: str | None = None, target: str = "dav-c220") -> Callable[[Callable[..., object]], Kernel]:
    """Marks a function as a kernel for "cube", "vector" or "mix" cores. A coupled target ignores `core`."""
    check_placement(None if callable(core) else core, "dav-c220" if callable(core) else target)

    def mark(function: Callable[..., object]) -> Kernel:
        if not callable(function):
            hint = 'write @ci.kernel(core="...") above a def'
            raise host_error(Fault("operand", f"a kernel is a function, not {brief(function)}", hint), "kernel")
        if code := getattr(function, "__code__", None):
            linecache.checkcache(code.co_filename)  # its module may have been edited and loaded again
        return Kernel(function, "coupled" if TARGETS[target] else str(core), target)

    return mark
