"""The state of one run of a program, which its calls share, and how they report."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeVar

from cceinterp._cxx.errors import remember_source
from cceinterp._cxx.hostpass.build import Executable
from cceinterp._cxx.runtime.buffers import BufferTable, PinnedBuffer
from cceinterp._cxx.runtime.process import HostProcess, Order
from cceinterp._cxx.runtime.streams import AclStream, BufferTouch, Ordering, Task
from cceinterp._diagnostics.collector import Collector, KnownFindings
from cceinterp._diagnostics.finding import Diagnostic, Fault
from cceinterp._diagnostics.sites import Site, SourceLocation
from cceinterp._diagnostics.sources import display_path, source_line
from cceinterp._machine.device import Device
from cceinterp._machine.options import Options
from cceinterp._machine.settings import settings
from cceinterp._memory.region import span_text
from cceinterp._spec.loader import load_target

Thing = TypeVar("Thing")
INVALID_PARAM = 100000
_FIRST_HANDLE = 1 << 39  # neither the host nor the device has memory here
_VERBS = {"read": ("reads", "reading"), "free": ("frees", "freeing"), "use": ("uses", "using")}


@dataclass(eq=False)
class AclContext:
    stream: AclStream  # the default stream


class Refused(Exception):
    """Ends a call, which returns an error code. Any finding has been made."""

    def __init__(self, message: str, code: int = INVALID_PARAM) -> None:
        self.message, self.code = message, code


def place(site: Site) -> str:
    return f"{display_path(site.file)}:{site.line}"


class Host:
    def __init__(
        self,
        process: HostProcess,
        executable: Executable,
        options: Options,
        show: Callable[[Diagnostic], None],
    ) -> None:
        self.process, self.executable, self.options = process, executable, options
        self.target = load_target(executable.like.target)
        self.findings = Collector(
            keep_going=options.keep_going,
            strict=options.strict,
            ignore=options.ignore,
            limit=options.max_findings,
        )
        self.findings.listeners = [show]
        self.findings.known = next((w for w in settings().watchers if isinstance(w, KnownFindings)), KnownFindings())
        self.device, self.buffers, self.ordering = Device(), BufferTable(), Ordering()
        self.guarded: set[PinnedBuffer] = set()
        self.handles: dict[int, object] = {}  # streams, events and contexts; None once destroyed
        self.context = self.default_context = self.handle(AclContext(AclStream("the default stream")))
        self.device_id: int | None = None  # while one is in use
        self.whole_launches = options.checks and not options.timing_only  # until one skips blocks, or meets an error
        self.last_error, self.last_message = 0, ""
        self.call = ""  # the name of the one being served
        self.stack: Sequence[int] = ()
        self.site_of = cache(self._site)
        self.text = cache(self._text)
        self._remember = cache(remember_source)

    def _site(self, stack: tuple[int, ...], name: str) -> Site:
        chain: list[SourceLocation] = []
        for known in filter(None, map(self.executable.sites.get, stack)):
            self._remember(known.file)
            column = source_line(known.file, known.line).find(name) if name and not chain else -1
            columns = (column, column + len(name)) if column >= 0 else ()
            chain.append(SourceLocation(known.file, known.line, known.function.partition("<")[0], *columns))
        first = chain[0] if chain else SourceLocation("<unknown>", 0)
        return Site(first.file, first.line, name, "", "host", stack=tuple(chain) or (first,))

    @property
    def here(self) -> Site:
        """Of the call being served."""
        return self.site_of(tuple(self.stack), self.call)

    def _text(self, text: str) -> int:
        """The address of a C string that lasts."""
        data = text.encode() + b"\0"
        self.process.store(address := self.process.order(Order.MAP, 0, len(data)), data)
        return address

    def report(self, fault: Fault, *others: Site, label: str = "", fatal: bool = False) -> None:
        """It returns under keep_going, and for a warning."""
        self._add(fault, [replace(self.here, label=label), *others], fatal)

    def _add(self, fault: Fault, sites: Sequence[Site], fatal: bool = False) -> None:
        stacks = [site.stack for site in sites]
        self.findings.add(fault.code, fault.severity, stacks, lambda: fault.at(*sites), fatal=fatal)

    def refusal(self, fault: Fault, *others: Site) -> Refused:
        """Use it as `raise host.refusal(...)`."""
        self.report(fault, *others)
        return Refused(fault.message)

    def give(self, pointer: int, layout: str, value: float | bytes) -> None:
        """Sets an output parameter."""
        if not self.process.store(pointer, struct.pack(f"={layout}", value)):
            message = f"{self.call} is to put its result at {pointer:#x}, which is not memory of the host"
            raise self.refusal(Fault("operand", message, "pass the address of a variable, as in &result"))

    def take(self, pointer: int, size: int) -> bytes:
        """Reads an input parameter."""
        if (data := self.process.load(pointer, size)) is None:
            message = f"{self.call} reads an argument at {pointer:#x}, which is not memory of the host"
            raise self.refusal(Fault("operand", message, "check each pointer and count"))
        return data.tobytes()

    def string(self, pointer: int) -> bytes:
        text = b""
        while b"\0" not in text:
            text += self.take(pointer + len(text), 4096 - (pointer + len(text)) % 4096)  # never past its last page
        return text.partition(b"\0")[0]

    def handle(self, thing: object) -> int:
        number = _FIRST_HANDLE + 64 * len(self.handles)
        self.handles[number] = thing
        return number

    def named(self, handle: int, kind: type[Thing], noun: str, maker: str = "") -> Thing:
        if not isinstance(thing := self.handles.get(handle), kind):
            problem = "has been destroyed" if handle in self.handles and thing is None else "was never created"
            hint = f"create it with {maker or 'aclrtCreate' + noun.title()}, and destroy it after its last use"
            raise self.refusal(Fault("operand", f"the {noun} of {self.call} {problem}", hint))
        return thing

    def stream(self, handle: int) -> AclStream:
        """Null is the default stream of the current context."""
        if handle:
            return self.named(handle, AclStream, "stream")
        return self.named(self.context, AclContext, "context").stream

    def wait(self, clock: dict[AclStream, int] | None = None) -> None:
        """For these tasks, or for all."""
        self.ordering.wait(clock)
        pending = self.ordering.pending
        self.guarded = {buffer for buffer in self.guarded if buffer.guard(pending(buffer.address), afresh=True)}

    def check(self, task: Task) -> None:
        """Orders a task, and reports its races with those that the host has not waited for."""
        if not self.options.checks or self.options.timing_only:
            return
        races = {(race[1], race[0].buffer): race for race in reversed(self.ordering.add(task))}
        for touch, earlier, other, span in reversed(races.values()):  # the first for each task and buffer
            buffer = self.buffers.at(touch.buffer)
            assert buffer is not None
            self._race(span_text(buffer.label, *span), task, touch, earlier, other)

    def _race(self, where: str, task: Task, touch: BufferTouch, earlier: Task, other: BufferTouch) -> None:
        assert earlier.stream is not None
        does, doing = (_VERBS.get(each.kind, ("writes", "writing")) for each in (touch, other))
        message = f"{task.name} {does[0]} {where} while {earlier.name} may still be {doing[1]} it"
        waiter = task.stream.name if task.stream else "the host"
        sites = [
            replace(touch.site, label=f"this {does[0]} them, and nothing makes {waiter} wait"),
            replace(other.site, label=f"this {doing[0]} them, on {earlier.stream.name}"),
        ]
        calls = [
            replace(each.site, label=f"{each.name} is put on {each.stream.name} here")
            for each in (task, earlier)
            if each.stream
        ]
        sites += [call for call in calls if all(call.stack != site.stack for site in sites)]
        first, second = earlier.site, task.site
        between = f"between {place(first)} and {place(second)}"
        between = f"between lines {first.line} and {second.line}" if first.file == second.file else between
        hint = f"call aclrtSynchronizeStream on {earlier.stream.name} {between}"
        if task.stream:
            hint = (
                f"{between}, call aclrtRecordEvent on {earlier.stream.name} and aclrtStreamWaitEvent on {waiter}, "
                "or use one stream for both"
            )
        self._add(Fault("race", message, hint), sites)
