"""The findings that a team has accepted for now. docs/ci.md describes the file."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from cceinterp._diagnostics.collector import KnownFindings
from cceinterp._diagnostics.finding import brief, plural
from cceinterp._diagnostics.sites import SourceLocation
from cceinterp._machine.state import Launch
from cceinterp._machine.watcher import expects_findings
from cceinterp._reports.document import Document, Parts
from cceinterp._reports.fingerprint import SiteFingerprint, landmark

VERSION = 1
_ENTRIES_SHOWN = 10


class ListedFinding(NamedTuple):
    code: str
    severity: str
    sites: tuple[SiteFingerprint, ...]

    def __str__(self) -> str:
        places = " and ".join(f"{site.source} ({site.file}, in {site.function})" for site in self.sites)
        return f"{self.severity}[{self.code}] at {places}"


def _entry(code: str, severity: str, sites: Sequence[Sequence[str]]) -> ListedFinding:
    return ListedFinding(code, severity, tuple(SiteFingerprint(*site) for site in sites))


def _read(path: str) -> dict[ListedFinding, int]:
    """A ValueError says what is wrong with the file."""
    try:
        data = json.loads(Path(path).read_bytes())
    except FileNotFoundError:
        raise ValueError(f"there is no baseline {path}; write one first") from None
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the baseline {path} is not JSON ({error}); mend it, or write it again") from None
    if not isinstance(data, dict) or not {"version", "findings"} <= data.keys():
        raise ValueError(f"{path} is not a baseline: it lacks `version` or `findings`")
    if data["version"] != VERSION:
        raise ValueError(f"the baseline {path} is of version {brief(data['version'])}; this release reads {VERSION}")
    listed: dict[ListedFinding, int] = {}
    try:
        for found in data["findings"]:
            sites = [(site["file"], site["function"], "".join(site["source"].split())) for site in found["sites"]]
            entry = _entry(found["code"], found["severity"], sites)
            listed[entry] = listed.get(entry, 0) + found["count"]
    except (KeyError, TypeError, AttributeError) as error:
        problem = f"lacks `{error.args[0]}`" if isinstance(error, KeyError) else "has a field of the wrong type"
        raise ValueError(f"an entry of the baseline {path} {problem}; mend it, or write it again") from None
    return listed


class Baseline(Document, KnownFindings):
    """Silences what the file at `path` lists. One that is being written silences and lists all that it hears of.

    Lines that read alike make one entry, which counts them, so that a copy of a listed fault is still new. Each part
    is an entry, with the line numbers of every finding that it has stood for.
    """

    def __init__(self, path: str, *, writing: bool) -> None:
        super().__init__()
        self.path, self._root, self._writing = path, os.path.dirname(os.path.realpath(path)), writing
        self._listed = {} if writing else _read(path)
        self._sites = {(entry.code, site) for entry in self._listed for site in entry.sites}

    def launch_started(self, launch: Launch) -> None:
        if not expects_findings(launch):
            launch.findings.known = self

    def lists(self, code: str, severity: str, chains: Sequence[Sequence[SourceLocation]], ordered: bool) -> bool:
        sites = [landmark(chain, self._root) for chain in chains]
        entry = _entry(code, severity, sites if ordered else sorted(sites))
        lines = sorted([place.line for place in chain] for chain in chains)
        seen = self.parts.get(key := json.dumps(entry), [])
        if lines not in seen:
            if not self._writing and len(seen) >= self._listed.get(entry, 0):
                return False
            self.parts[key] = [*seen, lines]
        return True

    def mentions(self, code: str, chain: Sequence[SourceLocation]) -> bool:
        return (code, landmark(chain, self._root)) in self._sites

    def merge(self, parts: Parts) -> None:
        for key, more in parts.items():
            seen = self.parts.get(key, [])
            self.parts[key] = seen + [lines for lines in more if lines not in seen]

    @property
    def _counts(self) -> dict[ListedFinding, int]:
        return dict(sorted((_entry(*json.loads(key)), len(seen)) for key, seen in self.parts.items()))

    @property
    def exceeded(self) -> list[ListedFinding]:
        """The entries that have stood for more findings than they count, as each of several processes met only some."""
        return [entry for entry, count in self._counts.items() if not self._writing and count > self._listed[entry]]

    def text(self) -> str:
        findings = [
            entry._asdict() | {"sites": [site._asdict() for site in entry.sites], "count": count}
            for entry, count in self._counts.items()
        ]
        return json.dumps({"version": VERSION, "findings": findings}, indent=1) + "\n"

    def summary(self) -> Iterator[str]:
        counts = self._counts
        total = plural(sum(counts.values()), "finding")
        yield f"wrote {total} to the baseline {self.path}" if self._writing else f"{self.path} accepted {total}"
        yield from (f"found more often than it is listed: {entry}" for entry in self.exceeded)
        if gone := [entry for entry, count in self._listed.items() if counts.get(entry, 0) < count]:
            some = "1 entry no longer occurs" if len(gone) == 1 else f"{len(gone):,} entries no longer occur"
            yield f"{some} in this run; if that ran every kernel, write the baseline again:"
            yield from (f"  {entry}" for entry in gone[:_ENTRIES_SHOWN])
            yield from [f"  and {len(gone) - _ENTRIES_SHOWN:,} more"] * (len(gone) > _ENTRIES_SHOWN)
