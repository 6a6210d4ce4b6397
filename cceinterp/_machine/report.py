"""The outcome of a launch."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass, field
from typing import Any

from cceinterp._diagnostics.finding import Diagnostic, plural
from cceinterp._machine.state import Launch

_ITEMS_SHOWN = 16  # of an array in tiling data


@dataclass
class Report:
    """The outcome of a launch."""

    __module__ = "cceinterp"

    kernel: str
    target: str
    blocks: int
    instructions: int
    diagnostics: list[Diagnostic]
    silenced: dict[str, int] = field(default_factory=dict)  # how many findings of each code were ignored
    omitted: int = 0  # findings beyond max_findings
    cycles: int | None = None  # an estimate, with ci.options(timing=True)
    blocks_run: list[int] | None = None  # where ci.options(blocks=...) left some out
    tiling: dict[str, Any] | None = None  # of an operator, by field
    tiling_key: int | None = None
    microseconds: float | None = None  # an estimate of the whole task: `cycles`, and the time to launch it
    timing_only: bool = False  # whether values and checks were left out
    threads: int = 0  # the SIMT threads that were started, in all blocks

    def __repr__(self) -> str:
        return "\n\n".join([*map(str, self.diagnostics), summary(self)]) + tiling_text(self)


def report_of(launch: Launch) -> Report:
    executed, found = launch.issued - sum(core.queued for core in launch.resident), launch.findings
    report = Report(launch.name, launch.target.name, launch.blocks, executed, found.diagnostics)
    report.silenced, report.omitted = dict(found.silenced), found.omitted
    report.timing_only, report.threads = launch.options.timing_only, launch.threads
    report.blocks_run = sorted(launch.chosen) if len(launch.chosen) < launch.blocks else None
    return report


def summary(report: Report) -> str:
    errors = sum(diagnostic.severity == "error" for diagnostic in report.diagnostics)
    counts = [plural(n, noun) for n, noun in ((errors, "error"), (len(report.diagnostics) - errors, "warning")) if n]
    counts += ["timed without values or checks"] if report.timing_only else []
    parts = [plural(report.threads, "thread")] if report.threads else []
    parts += [plural(report.instructions, "instruction")] if report.instructions or not report.threads else []
    parts += counts or ["no findings"]
    parts += [f"{report.omitted:,} more not shown"] if report.omitted else []
    parts += [f"{count:,} {code} silenced" for code, count in sorted(report.silenced.items())]
    parts += [] if report.cycles is None else [f"an estimated {plural(report.cycles, 'cycle')}"]
    parts += [f"{report.microseconds:,.1f} us with the launch"] if report.timing_only and report.microseconds else []
    if report.blocks_run is not None:
        parts += [f"only {len(report.blocks_run):,} of {plural(report.blocks, 'block')} run"]
    return f"{report.kernel}[{report.blocks}] on {report.target}: {', '.join(parts)}"


def tiling_text(report: Report) -> str:
    """Lines to follow the summary of an operator's launch."""
    if report.tiling is None:
        return ""
    text = f"tiling key {report.tiling_key}: {_tiling_value(report.tiling)[1:-1] or 'no data'}"
    return "\n" + textwrap.fill(text, 120, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False)


def _tiling_value(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}={_tiling_value(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_tiling_value, value[:_ITEMS_SHOWN]))}{', ...' * (len(value) > _ITEMS_SHOWN)}]"
    return f"{value:.7g}" if isinstance(value, float) else str(value)
