"""What the library keeps for each core, and what it asks of the target."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from cceinterp._diagnostics.finding import Fault, listing
from cceinterp._diagnostics.sources import Stack, capture, resolve
from cceinterp._machine.current import current_core
from cceinterp._machine.state import site
from cceinterp._memory.current import CURRENT
from cceinterp._memory.pointer import Pointer, bounded
from cceinterp.ascendc._calls import cce, round_up
from cceinterp.ascendc._enums import Location, TPosition

if TYPE_CHECKING:
    from cceinterp._machine.state import Core
    from cceinterp._memory.dtypes import DType

C220, M200, C310 = "dav-c220", "dav-m200", "dav-3510"

_SPACES = {"GM": "gm", "A1": "cbuf", "B1": "cbuf", "A2": "ca", "B2": "cb", "CO1": "cc", "C2PIPE2GM": "fbuf"}
_SPLIT_SPACES = _SPACES | {"C1": "cbuf", "C2": "bt", "CO2": "gm"}
_COUPLED_SPACES = _SPACES | {"C2": "cc"}

# A call of the kernel: where it was made, its name, and its part in a finding.
Event = tuple[Stack, str, str]


class State:
    def __init__(self, core: Core) -> None:
        self.core, self.target = core, core.launch.target.name
        self.pipe: Any = None  # its TPipe, while it has one
        self.used: dict[str, int] = {}  # bytes handed out in each buffer

    def space(self, position: TPosition) -> str:
        """The buffer behind a position."""
        space = (_COUPLED_SPACES if self.target == M200 else _SPLIT_SPACES).get(position.name, "ubuf")
        if space != "gm" and space not in self.core.launch.target.buffers:
            raise Fault("wrong-core", f"{self.target} has no {position}", f"it exists on {C220} and {C310}")
        return space

    def on_chip(self, position: TPosition) -> str:
        if (space := self.space(position)) == "gm":
            hint = "use a GlobalTensor for data in GM"
            raise Fault("address-space", f"{position} is GM on {self.target}, not an on-chip buffer", hint)
        return space

    def allocate(self, space: str, dtype: DType, size: int, label: str, code: str, align: int = 32) -> Pointer:
        """The next `size` bytes of a buffer, rounded up to 32, as a pointer that cannot leave them."""
        buffer = self.core.launch.target.buffers[space]
        start, size = round_up(self.used.get(space, 0), align), round_up(size, 32)
        if start + size > buffer.usable:
            message = f"{size:,} more bytes do not fit in {buffer.label}: {start:,} of its {buffer.usable:,} are taken"
            raise Fault(code, message, "use smaller tiles or fewer buffers, and allocate once, outside any loop")
        self.used[space] = start + size
        return bounded(getattr(cce, space)(dtype, start), size, label)

    def skips(self, unit: str) -> bool:
        """Whether a call for the "cube" or "vector" unit does nothing here, as on the other cores of a mix kernel."""
        return self.core.launch.kind == "mix" and self.core.kind != unit

    def skips_pipes(self, *pipes: str) -> bool:
        """As `skips`, for synchronisation."""
        launch = self.core.launch
        return launch.kind == "mix" and not all(pipe in launch.target.pipes[self.core.kind] for pipe in pipes)

    def needs(self, what: str, *targets: str, instead: str) -> None:
        if self.target not in targets:
            raise Fault("wrong-core", f"{what} exists on {listing(targets)}, not on {self.target}", instead)

    def abort(self, fault: Fault, *events: Event) -> Fault:
        """As `report`, when the kernel cannot go on. Use it as `raise core.abort(...)`."""
        self.report(fault, *events, fatal=True)
        return fault

    def report(self, fault: Fault, *events: Event, fatal: bool = False) -> None:
        """A finding that several calls have a part in. It returns under keep_going."""

        def build() -> Any:
            return fault.at(*(site(stack, name, "PIPE_S", self.core, label) for stack, name, label in events))

        stacks = [stack for stack, _, _ in events]
        self.core.launch.findings.add(fault.code, fault.severity, stacks, build, fatal=fatal)


def state(name: str) -> State:
    """The state of the running core; `name` is what needs it."""
    core = current_core(name)
    if (found := core.front_end.get("ascendc")) is None:
        found = core.front_end["ascendc"] = State(core)
    return found


def here() -> Stack:
    """The call stack now, for a later finding."""
    return capture(sys._getframe(1))


@contextmanager
def speaking_for(stack: Stack) -> Iterator[None]:
    """Attributes instructions and findings to an earlier call, once the kernel function has returned."""
    unit: Any = CURRENT.get()
    unit.foreign = resolve(stack)
    try:
        yield
    finally:
        unit.foreign = ()


def label(space: str) -> str:
    return {"bt": "BT", "fbuf": "FB"}.get(space) or Location(space).name


def expect_space(pointer: Pointer, name: str, *spaces: str) -> Pointer:
    if pointer.space not in spaces:
        wanted = listing(map(label, spaces), "or")
        message = f"{name} is in {label(pointer.space)}, but must be in {wanted}"
        hint = f"pass a tensor in {wanted}; the destination comes before the sources"
        raise Fault("address-space", message, hint, operand=name)
    return pointer


def same_dtype(name: str, dst: Pointer, *sources: Pointer) -> None:
    for src in sources:
        if src.dtype is not dst.dtype:
            hint = "give both one type: convert with Cast, or use ReinterpretCast if only the type is wrong"
            raise Fault("dtype", f"{name} is given tensors of {dst.dtype} and of {src.dtype}", hint)
