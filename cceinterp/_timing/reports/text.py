"""The text of `cceinterp run --profile`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from cceinterp._diagnostics.finding import plural
from cceinterp._diagnostics.render import Span
from cceinterp._timing.reports.data import CoreUse, LaunchProfile, SourceLine

Text = Iterator[list[Span]]
BLOCK_SHADES, PLAIN_SHADES = "·▁▂▃▄▅▆▇█", ".:-=+*#"  # from idle to busy
_PATH_LINES = 6
_SOURCE_WIDTH = 70


def plain(text: str) -> list[Span]:
    return [(text, "")]


def shortened(place: SourceLine) -> str:
    text = place.source
    return text if len(text) <= _SOURCE_WIDTH else text[: _SOURCE_WIDTH - 3] + "..."


def profile_text(profile: LaunchProfile, shades: str) -> Text:
    title = (f"Profile of {profile.kernel}[{profile.blocks}] on {profile.target}", "bold")
    cycles, clock = profile.cycles, profile.megahertz
    if cycles is not None and clock:
        yield [title, (f": an estimated {plural(cycles, 'cycle')}, or {cycles / clock:,.2f} us at {clock} MHz", "")]
    else:
        yield [title, (": counts and bytes only" + ("" if clock else ", as no timings are known for it"), "")]
    if not profile.complete:
        yield plain("  The launch was cut short, so this covers only the instructions that ran.")
    elif profile.blocks_run < profile.blocks:
        yield plain(f"  It is made from {profile.blocks_run:,} of the blocks, and the counts are of those.")
    if cycles:
        for core in profile.cores:
            yield from _picture(core, shades)
        yield from _critical_path(profile, cycles)
        yield from _limits(profile, cycles)
    yield from _counts(profile)


def _picture(core: CoreUse, shades: str) -> Text:
    mean = f"  mean of {core.alike} cores" if core.alike > 1 else ""
    width = len(core.pipes[0].over_time) + 8
    yield []
    yield [(f"{core.core}, from start to end".capitalize().ljust(width) + f" busy{mean}", "bold")]
    for use in core.pipes:
        bar = "".join(_shade(share, shades) for share in use.over_time)
        shares = f" {use.busy:4.0%}" + (f"  {use.mean_busy:4.0%}" if mean else "")
        yield [(f"  {use.pipe:<6}", ""), (bar, "cyan"), (shares, "")]


def _shade(share: float, shades: str) -> str:
    """Any work at all shows."""
    return shades[0 if share < 1e-9 else max(1, min(len(shades) - 1, round(share * (len(shades) - 1))))]


def _critical_path(profile: LaunchProfile, end: int) -> Text:
    by_pipe: Counter[str] = Counter()
    for line in profile.lines:
        by_pipe[line.pipe] += line.critical
    pipe, cycles = by_pipe.most_common(1)[0]
    yield []
    name = "S (the scalar unit)" if pipe == "S" else pipe
    yield [(f"Bottleneck: {name}", "bold"), (f", with {cycles / end:.0%} of the critical path", "")]
    if profile.gm_saturated >= 0.1:
        yield plain(f"  GM is at the limit that all cores share for {profile.gm_saturated:.0%} of the time")
    yield [("Critical path", "bold")]
    top = [line for line in profile.lines[:_PATH_LINES] if line.critical >= end / 200]
    width = max((len(str(line.place)) for line in top), default=0)
    for line in top:
        yield plain(f"  {line.critical / end:4.0%}  {line.pipe:<5} {line.place!s:<{width}}  {shortened(line.place)}")
        if (wait := line.waits_for) and wait.cycles >= end / 100:
            yield [(f"{'':14}waits for {wait.pipe} at {wait.place}, idle {wait.cycles / end:.0%} of the time", "dim")]
    if (rest := 1 - sum(line.critical for line in top) / end) >= 0.005:
        yield plain(f"  {rest:4.0%}  other lines")


def _limits(profile: LaunchProfile, end: int) -> Text:
    if profile.throughput:
        yield []
        yield [("Against the whole chip's peaks", "bold")]
        for each in profile.throughput:
            share = f"{each.rate / each.peak:.1%} of {each.peak:,.0f}"
            yield plain(f"  {each.name:<16}{each.rate:>16,.1f} {each.unit}, {share}")
        limit = max(profile.throughput, key=lambda each: each.least_cycles)
        bound = f"{plural(limit.least_cycles, 'cycle')} ({limit.name}); the estimate is {end / limit.least_cycles:,.1f}"
        yield [("Lower bound", "bold"), (f": {bound} times that", "")]
    if balance := profile.balance:
        text = f": {balance.used} of {plural(balance.available, 'core')} at work"
        if balance.used > 1:
            text += f"; the first ends at {balance.earliest / balance.latest:.0%} of the last one's time"
            text += f", the mean at {balance.mean / balance.latest:.0%}"
        yield [("Load balance", "bold"), (text, "")]


def _counts(profile: LaunchProfile) -> Text:
    yield []
    counts = ", ".join(f"{count:,} on {pipe}" for pipe, count in profile.instructions.items())
    yield [("Instructions", "bold"), (f": {counts or 'none'}", "")]
    if profile.bytes:
        yield [("Bytes moved", "bold")]
        yield from (plain(f"  {path:<16}{size:>16,}") for path, size in profile.bytes.items())
    if profile.buffers:
        yield [("Peak use of buffers", "bold")]
    for use in profile.buffers:
        share = f"of {use.size:,} bytes ({use.used / use.size:.0%}), below {use.below:#x}"
        yield plain(f"  {use.buffer:<16}{use.used:>16,} {share}")


def advice_text(profile: LaunchProfile) -> Text:
    if not (profile.advice and profile.cycles):
        return
    yield [(f"For {profile.kernel}[{profile.blocks}], best first", "bold")]
    for advice in profile.advice:
        cured = advice.saves is not None or advice.kind == "delete-sync"
        yield [("advice", "bold yellow") if cured else ("note", "bold"), (f": {advice.title}", "")]
        if advice.saves:
            yield [
                (f"  saves an estimated {plural(advice.saves, 'cycle')} ({advice.saves / profile.cycles:.0%})", "bold")
            ]
        elif advice.saves is not None:
            yield plain("  saves nothing yet, by the estimate: other work sets the time")
        for line in advice.lines:
            yield plain(f"  {line.place}  {shortened(line.place)}")
            yield from (plain(f"      {step}") for step in line.steps)
    if len(profile.advice) > 1:
        yield plain("Each of these holds while the rest stays: follow or remove one at a time, and profile again.")
    yield []
