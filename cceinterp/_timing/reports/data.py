"""The profile as data. `--json` stores it and the text is made from it; docs/tuning.md explains the fields."""

from __future__ import annotations

from dataclasses import dataclass, field

from cceinterp._diagnostics.sources import display_path, source_line
from cceinterp._timing.model.steps import Line

VERSION = 1


@dataclass(frozen=True)
class SourceLine:
    file: str
    line: int
    source: str

    @classmethod
    def of(cls, line: Line) -> SourceLine:
        return cls(display_path(line.file), line.number, source_line(*line).strip()[:500])

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass
class PipeUse:
    pipe: str
    busy: float  # shares of the time: on this core, and on average over the cores of its kind
    mean_busy: float
    over_time: list[float]


@dataclass
class CoreUse:
    core: str
    alike: int
    pipes: list[PipeUse]


@dataclass
class Throughput:
    name: str
    unit: str
    rate: float
    peak: float
    least_cycles: int  # the cycles that this work takes at the peak rate


@dataclass
class LoadBalance:
    used: int
    available: int
    earliest: int  # the cycles at which the cores end
    mean: int
    latest: int


@dataclass
class LineWait:
    place: SourceLine
    pipe: str
    cycles: int  # on average over the cores that run the waiting line


@dataclass
class LineTime:
    place: SourceLine
    pipe: str
    critical: int  # its cycles on the critical path
    busy: int  # on average over the cores that run it
    waits_for: LineWait | None


@dataclass
class BufferUse:
    buffer: str
    used: int
    size: int
    below: int


@dataclass
class AdviceLine:
    place: SourceLine
    steps: list[str]


@dataclass
class Advice:
    kind: str
    title: str
    saves: int | None  # cycles
    lines: list[AdviceLine]


@dataclass
class LaunchProfile:
    kernel: str
    target: str
    blocks: int
    blocks_run: int
    complete: bool
    instructions: dict[str, int]
    bytes: dict[str, int]
    buffers: list[BufferUse]
    cycles: int | None = None  # the estimate; all below is empty without one
    megahertz: int | None = None
    cores: list[CoreUse] = field(default_factory=list)
    throughput: list[Throughput] = field(default_factory=list)
    gm_saturated: float = 0
    balance: LoadBalance | None = None
    lines: list[LineTime] = field(default_factory=list)
    advice: list[Advice] = field(default_factory=list)
