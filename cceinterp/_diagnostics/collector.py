"""Collects the findings of one launch: once per set of source lines, less those that the user silenced."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence

from cceinterp._diagnostics.ascendc_terms import in_users_terms
from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._diagnostics.sites import SourceLocation
from cceinterp._diagnostics.sources import Stack, call_lines, identity, resolve

_IGNORE = re.compile(r"(?:#|//|/\*).*?\bcce:\s*ignore\[([^\]]*)\]")


class Stop(BaseException):
    """Unwinds a launch at its first error. Not an Exception, so that a kernel's own handlers let it pass."""


def _silenced_in_source(places: Iterable[SourceLocation]) -> set[str]:
    matches = (_IGNORE.search(line) for place in places for line in call_lines(place))
    return {name.strip() for match in matches if match for name in match[1].split(",")}


class KnownFindings:
    """Those that a baseline lists. A chain is the calls that lead to one site, innermost first."""

    def lists(self, code: str, severity: str, chains: Sequence[Sequence[SourceLocation]], ordered: bool) -> bool:
        return False

    def mentions(self, code: str, chain: Sequence[SourceLocation]) -> bool:
        """Whether this is a site of any of them."""
        return False


class Collector:
    def __init__(
        self,
        *,
        keep_going: bool,
        strict: bool,
        ignore: Collection[str],
        limit: int,
    ) -> None:
        self.diagnostics: list[Diagnostic] = []
        self.silenced: Counter[str] = Counter()
        self.omitted = 0
        self._keep_going, self._strict, self._ignore = keep_going, strict, set(ignore)
        self._limit = limit
        self.listeners: Sequence[Callable[[Diagnostic], None]] = ()  # told of each new finding
        # Called once, before the finding that ends the launch is recorded, to add those that may have caused it.
        self.before_stop: Callable[[], None] | None = None
        # Given a finding's code, variant and stacks, says whether it is about what a library does on purpose.
        self.excuses: Callable[[str, str, Sequence[Stack]], bool] | None = None
        self.known = KnownFindings()
        self._stopping = False
        self._seen: dict[object, Sequence[Stack]] = {}
        self._by_lines: dict[object, Diagnostic | None] = {}
        self._kept: Counter[tuple[str, str]] = Counter()

    def add(
        self,
        code: str,
        severity: str,
        stacks: Sequence[Stack],
        build: Callable[[], Diagnostic],
        *,
        variant: str = "",
        fatal: bool = False,
        ordered: bool = False,
    ) -> None:
        """Records a finding, and raises Stop if it ends the launch.

        `build` is called only for a new one. `variant` is the part after the colon in a name such as
        "race:same-pipe". A `fatal` finding ends the launch whatever the options, and cannot be silenced.
        `ordered` says that the same stacks in another order are another fault.
        """
        key = (code, severity, variant, *map(identity, stacks))
        if key in self._seen and not fatal:
            return
        self._seen[key] = stacks
        if self.excuses is not None and not fatal and self.excuses(code, variant, stacks):
            return
        chains = [resolve(stack) for stack in stacks]
        lines = (code, frozenset((chain[0].file, chain[0].line) for chain in chains))
        silenced = self._ignore | _silenced_in_source(place for chain in chains for place in chain)
        if code == "narrowing" and len(chains) == 1 and "operand" in silenced:  # the call itself cuts an operand
            silenced.add(code)
        if not fatal and (silenced & {code, f"{code}:{variant}"} or self.known.lists(code, severity, chains, ordered)):
            if (*lines, "silenced") not in self._by_lines:
                self._by_lines[*lines, "silenced"] = None
                self.silenced[code] += 1
            return
        severity = "error" if self._strict else severity
        stops = (fatal or (severity == "error" and not self._keep_going)) and not self._stopping
        if stops and self.before_stop is not None:
            causes, self.before_stop, self._stopping = self.before_stop, None, True
            causes()
            self._stopping = False
        if fatal or lines not in self._by_lines:
            self._record(lines, severity, build, fatal)
        elif (earlier := self._by_lines[lines]) and earlier.severity != severity == "error":
            self.diagnostics.remove(earlier)
            self._record(lines, severity, build, fatal)
        if stops:
            raise Stop

    def silences(self, code: str, stack: Stack) -> bool:
        """Whether no finding of this code is shown that has a site with this stack."""
        chain = resolve(stack)
        return code in self._ignore or code in _silenced_in_source(chain) or self.known.mentions(code, chain)

    def _record(self, lines: tuple[str, object], severity: str, build: Callable[[], Diagnostic], fatal: bool) -> None:
        self._kept[lines[0], severity] += 1
        if self._kept[lines[0], severity] > self._limit and not fatal:
            self._by_lines[lines] = None
            self.omitted += 1
            return
        diagnostic = self._by_lines[lines] = in_users_terms(build())
        diagnostic.severity = severity
        self.diagnostics.append(diagnostic)
        for listener in self.listeners:
            listener(diagnostic)
