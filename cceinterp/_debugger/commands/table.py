"""The table of commands."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from cceinterp._debugger.commands.shell import Shell
from cceinterp._debugger.engine.errors import CommandError
from cceinterp._diagnostics.finding import brief, listing, suggestion

Handler = Callable[[Shell, str], None]


class Command(NamedTuple):
    """The handler's docstring is the command's help, and its first line the summary."""

    handler: Handler
    usage: str
    short: tuple[str, ...]
    repeats: bool  # whether an empty line runs it again


COMMANDS: dict[str, Command] = {}


def command(usage: str, *short: str, repeats: bool = False) -> Callable[[Handler], Handler]:
    """Registers a command under the first word of its usage."""

    def register(handler: Handler) -> Handler:
        COMMANDS[split_line(usage)[0]] = Command(handler, usage, short, repeats)
        return handler

    return register


def split_line(line: str) -> tuple[str, str]:
    match = re.fullmatch(r"\s*([a-zA-Z][\w-]*|\S*)\s*(.*?)\s*", line, re.DOTALL)
    assert match is not None
    return match[1], match[2]


def by_prefix(word: str, names: Collection[str], noun: str, advice: str) -> str:
    matches = [word] if word in names else [name for name in names if word and name.startswith(word)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise CommandError(f"{word!r} could be {listing(matches, 'or')}")
    raise CommandError(f"there is no {noun} {brief(word)}.{suggestion(word, names) or advice}")


def command_name(word: str) -> str:
    short = next((name for name, known in COMMANDS.items() if word in known.short), word)
    return by_prefix(short, COMMANDS, "command", " `help` lists them, and `print` evaluates Python.")


def misuse(name: str) -> CommandError:
    return CommandError(f"usage: {COMMANDS[name].usage}")


def no_arguments(name: str, text: str) -> None:
    if text:
        raise misuse(name)
