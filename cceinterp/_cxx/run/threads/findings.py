"""Words what goes wrong among the threads of one function."""

from __future__ import annotations

from typing import NamedTuple

from cceinterp._cxx.run.threads.instructions import NAMES
from cceinterp._cxx.wire import Use
from cceinterp._diagnostics.finding import Diagnostic, Fault
from cceinterp._diagnostics.sources import Stack
from cceinterp._machine.state import Core, site
from cceinterp._memory.region import span_text

WAITS_ON_CHIP = Fault(
    "unsupported",
    "the threads wait for a change that none of them makes, and a function that runs beside the scalar unit or a copy "
    "is not modelled",
    "if another thread is to end the wait, check that it is in another warp; else end the function and start it again",
)


class ThreadAccess(NamedTuple):
    thread: str
    use: Use
    stack: Stack

    @property
    def verb(self) -> str:
        return {"load": "reads", "store": "writes"}.get(NAMES.get(self.use, ""), "atomically updates")


def report_race(core: Core, now: ThreadAccess, before: ThreadAccess, label: str, start: int, end: int) -> None:
    def build() -> Diagnostic:
        message = f"{now.thread} {now.verb} {span_text(label, start, end)}, which {before.thread} {before.verb}"
        sites = [
            site(each.stack, NAMES.get(each.use, "atomic"), "PIPE_V", core, f"{each.thread} {each.verb} it")
            for each in (now, before)
        ]
        hint = "put asc_syncthreads() between the two, where every thread reaches it"
        if now.stack[0].line == before.stack[0].line:
            hint = "give each thread elements of its own, or combine their values with an atomic such as asc_atomic_add"
        kinds = ["R" if each.use < Use.store else "W" for each in (now, before)]
        details = {"hazard": "A".join(kinds), "scope": "threads", "memory": label, "start": start, "end": end}
        return Diagnostic("race", "error", f"{message}, and nothing orders the two", hint, sites, details=details)

    core.launch.findings.add("race", "error", (now.stack, before.stack), build, variant="threads")


def missed_barrier(arrived: int, absent: str) -> Fault:
    message = f"{arrived:,} of the threads wait at this barrier, but {absent} has ended without reaching it"
    return Fault("deadlock", message, "let every thread reach it: guard the work with an `if`, and do not return early")


def in_cache(start: int, end: int, limit: int) -> Fault:
    message = f"the threads reach {span_text('UB', start, end)}, past the {limit:,} bytes that the kernel has"
    hint = "the rest is their data cache, of 32 KB or more; an `extern __ubuf__` array takes its size from the launch"
    return Fault("out-of-bounds", message, hint, severity="warning")
