"""One run of a kernel: the state that its cores share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from cceinterp._checks.values.definedness import Definedness
from cceinterp._diagnostics.collector import Collector
from cceinterp._diagnostics.finding import Diagnostic, Fault, plural
from cceinterp._machine.device import Device, GlobalMemory
from cceinterp._machine.options import Options
from cceinterp._machine.watcher import Checker, Watcher
from cceinterp._spec.model import Target

if TYPE_CHECKING:
    from cceinterp._machine.core import Core
    from cceinterp._machine.instruction import Instruction


class Launch:
    checker: Checker

    def __init__(
        self,
        name: str,
        target: Target,
        kind: str,
        blocks: int,
        options: Options,
        watchers: Sequence[Watcher],
        device: Device,
    ) -> None:
        self.name, self.target, self.blocks, self.options = name, target, blocks, options
        self.kind = "coupled" if target.coupled else kind  # or "cube", "vector", "mix"
        self.capacity = (options.cores or target.cores) * (2 if self.kind == "vector" else 1)  # blocks at a time
        self.watchers = tuple(watchers)
        self.steppers = tuple(watcher for watcher in watchers if watcher.steps)
        self.direct = options.schedule == "eager" and not self.steppers
        self.reset_registers = {key: register.reset for key, register in target.registers.items()}
        self.memory = GlobalMemory(device)
        self.definedness = Definedness(self)
        self.findings = Collector(
            keep_going=options.keep_going,
            strict=options.strict,
            ignore=options.ignore,
            limit=options.max_findings,
            notify=self._notify,
        )
        self.resident: list[Core] = []  # the cores of the blocks that have started and not ended
        self.sync: dict[str, Any] = {}  # as Core.sync, for what spans blocks
        self.at_end: list[Callable[[], None]] = []  # checks for when every block has ended
        self.issued = 0
        self.instruction_limit = options.max_instructions
        self.stopped = self.completed = False

    def _notify(self, diagnostic: Diagnostic) -> None:
        for watcher in self.watchers:
            watcher.found(diagnostic)

    def fault(self, fault: Fault, instruction: Instruction, *others: tuple[Instruction, str], label: str = "") -> None:
        """Reports a fault of an issued instruction, with any `others` that have a part in it and their labels."""

        def build() -> Diagnostic:
            return fault.at(instruction.site(label), *(other.site(text) for other, text in others))

        stacks = (instruction.stack, *(other.stack for other, _ in others))
        self.findings.add(fault.code, fault.severity, stacks, build)

    def stop(self) -> None:
        """Makes any further call from a kernel, such as one in a `finally`, unwind it again."""
        self.stopped, self.instruction_limit = True, 0

    def report(self) -> Report:
        executed = self.issued - sum(core.queued for core in self.resident)
        found = self.findings
        return Report(
            self.name, self.target.name, self.blocks, executed, found.diagnostics, dict(found.silenced), found.omitted
        )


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

    def __repr__(self) -> str:
        return "\n\n".join([*map(str, self.diagnostics), summary(self)])


def summary(report: Report) -> str:
    errors = sum(diagnostic.severity == "error" for diagnostic in report.diagnostics)
    counts = [plural(n, noun) for n, noun in ((errors, "error"), (len(report.diagnostics) - errors, "warning")) if n]
    parts = [plural(report.instructions, "instruction"), *(counts or ["no findings"])]
    parts += [f"{report.omitted:,} more not shown"] if report.omitted else []
    parts += [f"{count:,} {code} silenced" for code, count in sorted(report.silenced.items())]
    parts += [] if report.cycles is None else [f"an estimated {plural(report.cycles, 'cycle')}"]
    return f"{report.kernel}[{report.blocks}] on {report.target}: {', '.join(parts)}"
