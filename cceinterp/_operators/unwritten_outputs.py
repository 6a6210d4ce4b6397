"""Warns of the elements of an operator's outputs that its kernel leaves unwritten.

It proves that some instruction has written each one. It misses a write of the wrong value, or to the wrong element.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from cceinterp._diagnostics.collector import Stop
from cceinterp._diagnostics.finding import Fault, listing
from cceinterp._diagnostics.sites import Site, SourceLocation
from cceinterp._host.api import written
from cceinterp._machine.report import Report
from cceinterp._machine.state import Launch
from cceinterp._machine.watcher import Watcher
from cceinterp._operators.tensors import CallTensor

_RANGES_SHOWN = 4
_HINT = "check that the tiling covers the tail, and store it with DataCopyPad: DataCopy rounds down to 32 bytes"


class OutputChecker(Watcher):
    turn = -1001  # called before the watcher that shows the report

    def __init__(self, outputs: Sequence[CallTensor], kernel: SourceLocation) -> None:
        self._outputs, self._kernel = outputs, kernel

    def launch_finished(self, launch: Launch, report: Report) -> None:
        failed = any(each.severity == "error" for each in report.diagnostics)
        if failed or not launch.completed or report.blocks_run is not None or report.timing_only:
            return
        if gaps := [text for text in map(_gaps, self._outputs) if text]:
            fault, where = Fault("uninitialized", f"nothing wrote {listing(gaps)}", _HINT), self._kernel
            site = Site(where.file, where.line, launch.name, "", "", stack=(where,))
            with suppress(Stop):
                launch.findings.add(fault.code, "warning", [(where,)], lambda: fault.at(site))
            report.silenced = dict(launch.findings.silenced)


def _gaps(tensor: CallTensor) -> str:
    """An output whose shape the kernel gives has room to spare."""
    if tensor.array is None or not tensor.array.size or tensor.definition.shaped_by_kernel:
        return ""
    if (done := written(tensor.array).ravel()).all():
        return ""
    ranges = np.flatnonzero(np.diff(done, prepend=True, append=True)).reshape(-1, 2)
    shown = [f"{start}:{end}" for start, end in ranges[:_RANGES_SHOWN]] + ["..."] * (len(ranges) > _RANGES_SHOWN)
    count = f"{done.size - np.count_nonzero(done):,} of the {done.size:,} elements"
    return f"{count} of the output {tensor.label} (flat {', '.join(shown)})"
