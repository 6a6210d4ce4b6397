"""The verdicts, and which one a run earns."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum

from cceinterp._diagnostics.finding import Diagnostic


class Verdict(StrEnum):
    RIGHT = "right"
    RIGHT_BUT_RACY = "right, but racy"
    WRONG_NUMBERS = "wrong numbers"
    WOULD_FAULT = "would fault"
    RACY = "racy"
    DOES_NOT_BUILD = "does not build"
    TOO_LARGE = "too large"
    NOT_JUDGED = "not judged"


# The errors that do not mean "would fault".
_MEANINGS = {"compile": Verdict.DOES_NOT_BUILD, "unsupported": Verdict.NOT_JUDGED, "limit": Verdict.TOO_LARGE}
_UNORDERED = ("race", "overlap", "double-set")
_BOOKKEEPING = "queue"  # the device knows nothing of queues: any harm shows as a race, an overrun or wrong numbers


@dataclass
class Judgement:
    """What became of one operator. `numbers` is "right", "wrong", or None if they could not be compared."""

    __module__ = "cceinterp"

    folder: str
    verdict: str
    reason: str = ""
    numbers: str | None = None
    finding: Diagnostic | None = None  # the first of those that decide the verdict, or else the first of all
    diagnostics: list[Diagnostic] = field(default_factory=list)
    seconds: float = 0.0

    def __str__(self) -> str:
        heading = ": ".join(filter(None, (self.folder, self.verdict, self.reason)))
        return f"{heading}\n{self.finding}" if self.finding else heading


def decide(folder: str, found: list[Diagnostic], difference: str | None, cut_short: str = "") -> Judgement:
    """`difference` is "" if the numbers are right, and None if there are none. `cut_short` names a limit."""
    numbers = None if difference is None else "wrong" if difference else "right"
    errors = [finding for finding in found if finding.severity == "error"]
    if numbers or cut_short or any(finding.code != _BOOKKEEPING for finding in errors):
        errors = [finding for finding in errors if finding.code != _BOOKKEEPING]

    def because(verdict: Verdict, finding: Diagnostic) -> Judgement:
        effect = f"; {difference}" if verdict is Verdict.RACY and difference else ""
        return Judgement(folder, verdict.value, f"{finding.code}: {finding.message}{effect}", numbers, finding, found)

    for finding in errors:
        if finding.code in _MEANINGS and (finding.code != "limit" or finding is errors[0]):
            return because(_MEANINGS[finding.code], finding)
        if finding.code not in (*_UNORDERED, "limit"):
            return because(Verdict.WOULD_FAULT, finding)
    if errors:
        return because(Verdict.RIGHT_BUT_RACY if numbers == "right" else Verdict.RACY, errors[0])
    verdict = {None: Verdict.TOO_LARGE, "wrong": Verdict.WRONG_NUMBERS, "right": Verdict.RIGHT}[numbers]
    return Judgement(folder, verdict.value, cut_short or difference or "", numbers, next(iter(found), None), found)
