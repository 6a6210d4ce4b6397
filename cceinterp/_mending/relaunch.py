"""The edits that `fix` would make for one launch, found without running the program again.

Only the launch is repeated, in a forked process, so that it leaves no mark on the user's memory or terminal. The edits
are weighed on its recording. No rerun proves them.
"""

from __future__ import annotations

import gc
import os
import signal
import sys
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path

from cceinterp._cxx.instrument import line_counts
from cceinterp._machine.report import Report
from cceinterp._machine.settings import Settings
from cceinterp._machine.state import Launch
from cceinterp._machine.watcher import Watcher
from cceinterp._mending.editable_files import EditableFiles, files_in
from cceinterp._mending.model.recorder import TraceRecorder
from cceinterp._mending.model.wait_skipper import WaitSkipper
from cceinterp._mending.planner import MENDABLE, Proposal, proposals

MOST_INSTRUCTIONS, MOST_SECONDS = 50_000, 10


def likely_mend(launch: Launch, reach: EditableFiles) -> Proposal | None:
    if sys.platform == "linux" and launch.issued <= MOST_INSTRUCTIONS:
        with suppress(OSError):  # such as no memory for a fork
            return None if _writes_shared_memory(launch) else _in_a_fork(launch, reach)
    return None


def _in_a_fork(launch: Launch, reach: EditableFiles) -> Proposal | None:
    receiving, sending = Pipe(duplex=False)
    with receiving:
        with sending:
            if not (child := os.fork()):
                try:
                    gc.freeze()  # or each collection would copy the pages that it shares with its parent
                    os.environ.pop(line_counts.SETTING, None)  # or --coverage would count this run too
                    sys.stdout = sys.stderr = nowhere = open(os.devnull, "r+", errors="replace")  # noqa: SIM115
                    for descriptor in (0, 1, 2):
                        os.dup2(nowhere.fileno(), descriptor)
                    sending.send(_first_proposal(launch, reach))
                finally:
                    os._exit(0)
        try:
            return receiving.recv() if receiving.poll(MOST_SECONDS) else None
        except EOFError:  # the kernel raised an exception beyond the point where the real launch stopped
            return None
        finally:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def _writes_shared_memory(launch: Launch) -> bool:
    """A fork makes no copy of a memory-mapped file, or of memory that processes share."""
    mappings = (line.split() for line in Path("/proc/self/maps").read_bytes().splitlines())
    shared = [[int(end, 16) for end in fields[0].split(b"-")] for fields in mappings if fields[1].endswith(b"s")]
    arrays = (array for array in launch.memory.arrays.values() if array.writeable)
    return any(start <= array.location < end for array in arrays for start, end in shared)


def _again(launch: Launch, *watchers: Watcher) -> Report:
    assert launch.again is not None
    limit = min(launch.options.max_instructions, MOST_INSTRUCTIONS)
    options = launch.options._replace(
        keep_going=True, max_instructions=limit, schedule="eager", debug=False, timing=False, record=False
    )
    return launch.again(Settings(options, watchers, launch.memory.device))


def _first_proposal(launch: Launch, reach: EditableFiles) -> Proposal | None:
    findings = _again(launch, recorder := TraceRecorder()).diagnostics
    faults = [finding for finding in findings if finding.code in MENDABLE]
    if any(fault.code == "deadlock" for fault in faults):
        findings = _again(launch, recorder := TraceRecorder(), WaitSkipper()).diagnostics
    if any(finding.code == "limit" for finding in findings):
        return None
    traces = recorder.traces()
    reach.add_kernels(faults)
    files = [*filter(reach.holds, files_in(faults, traces))]
    every = (rival for rivals in proposals(faults, traces, files) for rival in rivals)
    first = next((rival for rival in every if rival.edits and not rival.guessed), None)
    return first if first and first.likely else None
