"""What Tab offers."""

from __future__ import annotations

import re
from collections.abc import Iterable

from cceinterp._debugger.commands.info import TOPICS
from cceinterp._debugger.commands.table import COMMANDS, command_name, split_line
from cceinterp._debugger.engine.session import Session
from cceinterp._debugger.engine.targets import BREAKABLE
from cceinterp._spec.index import INTRINSICS

_EXPRESSIONS = ("print", "x", "matrix", "diff", "save", "who", "why", "display", "set", "watch", "rwatch")


def _candidates(session: Session, before: str) -> Iterable[str]:
    if not before.strip():
        return COMMANDS
    word, text = split_line(before)
    name = command_name(word)
    if dotted := re.search(r"([A-Za-z_][\w.]*)\.$", before):
        return dir(session.scope().evaluate(dotted[1]))
    if name in _EXPRESSIONS or (name == "break" and re.search(r"\bif\b", text)):
        return session.scope().names
    choices = {"break": BREAKABLE, "help": (*COMMANDS, *INTRINSICS), "info": tuple(TOPICS), "goto": ("now", "end")}
    return () if text else choices.get(name, ())


def completions(session: Session, line: str) -> tuple[str, list[str]]:
    """The word that `line` ends in, and what it could become."""
    word = re.findall(r"[\w-]*\Z" if re.fullmatch(r"\s*(h(elp)?\s+)?[\w-]*", line) else r"\w*\Z", line)[0]
    try:
        names = set(_candidates(session, line.removesuffix(word)))
    except (Exception, SystemExit):  # the line is not valid so far
        return word, []
    found = [name for name in names if name.startswith(word) and (word or not name.startswith("_"))]
    own = session.frame.variables if session.frame else {}
    return word, sorted(found, key=lambda name: (name not in own, name))
