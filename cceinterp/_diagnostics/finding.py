"""A finding as data, and the exceptions that carry one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

CODES = (
    *("address-space", "alignment", "out-of-bounds", "operand", "dtype", "wrong-core", "unsupported", "overlap"),
    *("unset-register", "race", "deadlock", "double-set", "unconsumed-flag", "uninitialized"),
    *("queue", "mutex", "layout", "limit", "trap", "compile"),
)


@dataclass(frozen=True)
class Location:
    """A place in the user's source. Columns count characters from 0; they are equal when unknown."""

    file: str
    line: int
    function: str = ""
    column: int = 0
    end_column: int = 0


class PollingLocation(Location):
    """A read that its front end knows to stand in a loop that waits for the value to change."""

    flushes = True  # false where the front end knows that the loop has no dcci


@dataclass(frozen=True)
class Site:
    """An instruction that a finding involves."""

    file: str
    line: int
    intrinsic: str
    pipe: str
    core: str
    label: str = ""  # its part in the finding
    instruction: int = 0  # its number in the launch, in issue order from 1
    stack: tuple[Location, ...] = ()  # from this line out to the kernel function
    call: str = ""  # with its arguments' values; shown where the source cannot be had


@dataclass(frozen=True)
class Fix:
    """Lines that mend a finding when they are inserted before `line` of `file`, indented by `indent`."""

    file: str
    line: int
    indent: str
    lines: tuple[str, ...]


@dataclass
class Diagnostic:
    """One finding. The first site is the instruction at which it was made."""

    code: str
    severity: str
    message: str
    hint: str
    sites: list[Site]
    notes: list[str] = field(default_factory=list)
    fixes: list[Fix] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        from cceinterp._diagnostics.render import render

        return render(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


class KernelError(Exception):
    """A launch stopped at an error. `diagnostics` holds it, after any warnings that came before."""

    __module__ = "cceinterp"

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = list(diagnostics)

    def __str__(self) -> str:
        return "\n" + "\n\n".join(map(str, self.diagnostics))

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows in place of a traceback."""
        return str(self).lstrip().splitlines()


class KernelWarning(UserWarning):
    """A finding of severity "warning", when nothing else shows it."""

    __module__ = "cceinterp"


class Fault(Exception):
    """A broken rule, before it is tied to a source line."""

    def __init__(self, code: str, message: str, hint: str, *, operand: str = "", severity: str = "error") -> None:
        super().__init__(message)
        self.code, self.message, self.hint, self.operand, self.severity = code, message, hint, operand, severity

    def at(self, *sites: Site) -> Diagnostic:
        details = {"operand": self.operand} if self.operand else {}
        return Diagnostic(self.code, self.severity, self.message, self.hint, list(sites), details=details)


def suggestion(name: str, known: Iterable[str]) -> str:
    """ " Did you mean ...?" for a misspelt name, or nothing."""
    from difflib import get_close_matches

    names = {candidate.lower(): candidate for candidate in known}
    close = [names[match] for match in get_close_matches(name.lower()[:200], names, n=3)]
    return f" Did you mean {listing(close, 'or')}?" if close else ""


def listing(items: Iterable[object], conjunction: str = "and") -> str:
    *rest, last = map(str, items)
    return f"{', '.join(rest)} {conjunction} {last}" if rest else last


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def brief(value: object) -> str:
    """A short, one-line form of anything that a user passed."""
    if isinstance(value, int) and value.bit_length() > 128:
        return f"a {value.bit_length()}-bit integer"
    if hasattr(value, "shape") and getattr(value, "ndim", None):
        return f"an array of shape {tuple(value.shape)}"
    import reprlib

    return reprlib.repr(value)
