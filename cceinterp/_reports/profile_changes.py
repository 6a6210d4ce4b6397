"""What has changed since the profile in an earlier `--json` file. Lines are known by their text, so they may move."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from operator import index
from pathlib import Path
from typing import Any

from cceinterp._diagnostics.finding import brief
from cceinterp._reports.fingerprint import bare
from cceinterp._timing.reports.data import VERSION, SourceLine
from cceinterp._timing.reports.text import Text, plain, shortened

_LINES_SHOWN = 12
_MOST_CYCLES = 1 << 63
LineKey = tuple[str, int]  # its text, and how many lines before it read alike


@dataclass
class KernelTimes:
    """The sums over all launches of a kernel."""

    launches: int = 0
    cycles: int = 0
    critical: Counter[SourceLine] = field(default_factory=Counter)
    busy: Counter[SourceLine] = field(default_factory=Counter)

    def by_text(self) -> dict[LineKey, SourceLine]:
        seen: Counter[str] = Counter()
        found = {}
        for place in sorted(self.critical, key=lambda place: (place.file, place.line)):
            text = bare(place.file, place.source)
            found[text, seen[text]] = place
            seen[text] += 1
        return found


def _cycles(value: Any) -> int:
    if not 0 <= index(value) < _MOST_CYCLES:
        raise TypeError
    return value


def kernel_times(launches: Iterable[Mapping[str, Any]]) -> dict[str, KernelTimes]:
    kernels: defaultdict[str, KernelTimes] = defaultdict(KernelTimes)
    for launch in (launch for launch in launches if launch["cycles"] is not None):
        times = kernels[str(launch["kernel"])]
        times.launches += 1
        times.cycles += _cycles(launch["cycles"])
        for line in launch["lines"]:
            place = SourceLine(str(line["place"]["file"]), index(line["place"]["line"]), str(line["place"]["source"]))
            times.critical[place] += _cycles(line["critical"])
            times.busy[place] += _cycles(line["busy"])
    return dict(kernels)


def earlier_times(path: str) -> dict[str, KernelTimes]:
    """A ValueError says what is wrong with the file."""
    again = "write it with `cceinterp run --profile --json PATH`"
    try:
        data = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not JSON ({error}); {again}") from None
    if not isinstance(data, dict) or not isinstance(profile := data.get("profile"), dict):
        raise ValueError(f"{path} has no profile; {again}")
    if (version := profile.get("version")) != VERSION:
        raise ValueError(f"the profile in {path} is of version {brief(version)}; this release reads {VERSION}")
    try:
        kernels = kernel_times(profile["launches"])
    except (KeyError, TypeError) as error:
        problem = f"lacks `{error.args[0]}`" if isinstance(error, KeyError) else "has a field with a wrong value"
        raise ValueError(f"the profile in {path} {problem}; {again}") from None
    if not kernels:
        raise ValueError(f"the profile in {path} has no launch with an estimate of its time")
    return kernels


def changes_text(path: str, before: dict[str, KernelTimes], now: dict[str, KernelTimes]) -> Text:
    if len(before) == len(now) == 1:  # even if it has a new name
        before = dict(zip(now, before.values(), strict=True))
    for name in {**now, **before}:
        title = (f"{name} against {path}", "bold")
        if name not in before or name not in now:
            yield [title, (": it is new" if name in now else ": it has no estimate in this run", "")]
            continue
        old, new = before[name], now[name]
        change = f" ({new.cycles / old.cycles - 1:+.1%})" if old.cycles else ""
        launches = f", in {old.launches:,} -> {new.launches:,} launches" * (max(old.launches, new.launches) > 1)
        yield [title, (f": an estimated {old.cycles:,} -> {new.cycles:,} cycles{change}{launches}", "")]
        yield from _lines(old, new)


def _lines(old: KernelTimes, new: KernelTimes) -> Text:
    then, now = old.by_text(), new.by_text()
    nowhere, rows = SourceLine("", 0, ""), []
    for key in {**now, **then}:
        one, other = then.get(key, nowhere), now.get(key, nowhere)
        critical, busy = new.critical[other] - old.critical[one], new.busy[other] - old.busy[one]
        where = f"{one} (gone)" if key not in now else f"{other}" + " (new)" * (key not in then)
        if critical or busy:
            rows.append((critical, busy, where, shortened(now.get(key, one))))
    rows.sort(key=lambda row: (-abs(row[0]), -abs(row[1])))
    yield plain(f"  {'critical path':>14}{'busy':>12}" if rows else "  no line has changed its time")
    for critical, busy, where, source in rows[:_LINES_SHOWN]:
        yield plain(f"  {critical:>+14,}{busy:>+12,}  {where}  {source}")
    if rest := rows[_LINES_SHOWN:]:
        yield plain(f"  {sum(row[0] for row in rest):>+14,}{sum(row[1] for row in rest):>+12,}  other lines")
