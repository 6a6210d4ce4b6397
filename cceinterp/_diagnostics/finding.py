"""A finding as data, and the exceptions that carry one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from cceinterp._diagnostics.edits import Edit, Fix, as_fixes, insert_lines
from cceinterp._diagnostics.render import render
from cceinterp._diagnostics.sites import Site as Site

CODES = (
    *("address-space", "alignment", "out-of-bounds", "operand", "dtype", "wrong-core", "unsupported", "overlap"),
    *("unset-register", "race", "deadlock", "double-set", "unconsumed-flag", "uninitialized"),
    *("queue", "mutex", "layout", "limit", "trap", "compile", "tiling"),
    *("nonfinite", "narrowing", "leftover-state"),
)


@dataclass
class Diagnostic:
    """One finding. The first site is the instruction at which it was made.

    `edits` mend it when they are applied together. `fixes` say the same, if all that they do is insert lines.
    """

    code: str
    severity: str
    message: str
    hint: str
    sites: list[Site]
    notes: list[str] = field(default_factory=list)
    fixes: list[Fix] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    edits: list[Edit] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.edits = self.edits or [insert_lines(fix.file, fix.line, fix.indent, fix.lines) for fix in self.fixes]
        self.fixes = as_fixes(self.edits)

    def __str__(self) -> str:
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
        self.details: dict[str, Any] = {}
        self.notes: list[str] = []
        self.span: tuple[int, int, int] | None = None  # an overrun's start and end, and the size that it leaves

    def at(self, *sites: Site) -> Diagnostic:
        details = self.details | ({"operand": self.operand} if self.operand else {})
        return Diagnostic(self.code, self.severity, self.message, self.hint, list(sites), [*self.notes], [], details)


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
