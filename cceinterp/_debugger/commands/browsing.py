"""The commands that look around the source, the stack, the cores and the history."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from itertools import chain, islice

from cceinterp._debugger.commands.breaking import parse_line
from cceinterp._debugger.commands.shell import Shell
from cceinterp._debugger.commands.table import COMMANDS, command, command_name, misuse, no_arguments, split_line
from cceinterp._debugger.engine.errors import CommandError
from cceinterp._debugger.engine.lines import line_count
from cceinterp._debugger.terminal.stops import Line, frame_line, label, position_lines, queue_lines, where
from cceinterp._diagnostics.finding import brief, plural
from cceinterp._diagnostics.sources import display_path, source_line
from cceinterp._history.journal import MomentKind, core_number
from cceinterp._memory.dtypes import as_integer
from cceinterp._spec.index import INTRINSICS
from cceinterp._spec.loader import load_target, target_names
from cceinterp._spec.reference import describe

_LISTED = 10


@command("core [N]")
def select_core(shell: Shell, text: str) -> None:
    """Select a core to look at, by its number in `info cores`."""
    journal = shell.session.journal
    if text:
        wanted = shell.session.scope().evaluate(text)
        core = next((core for core in journal.states if core_number(core) == as_integer(wanted)), None)
        if core is None:
            raise CommandError(f"there is no core {brief(wanted)} at this moment; `info cores` lists them")
        shell.session.select_core(core)
        shell.listed = None
    core = shell.session.core
    done = ", finished" if journal.state(core).done else "" if core in journal.positions else ", not started"
    shell.say(f"Core {core_number(core)}: {core.name}{done}")
    if shell.session.position.frames:
        shell.say(*position_lines(shell.session, shell.width), *queue_lines(journal, core))


@command("backtrace", "bt", "where")
def backtrace(shell: Shell, text: str) -> None:
    """Show the calls that lead here, out to the host code."""
    no_arguments("backtrace", text)
    for level, frame in enumerate(shell.session.frames):
        mark = "*" if level == shell.session.level else " "
        shell.say(f"{mark} {level}  {frame.function} at {where(frame)}{' (host)' if frame.host else ''}")
    if not shell.session.frames:
        shell.say("No frames.")


def _select_frame(shell: Shell, level: int) -> None:
    frame, shell.listed = shell.session.select_frame(level), None
    shell.say(frame_line(frame, f"{level}  {frame.function} at "))


@command("up [N]", repeats=True)
def up(shell: Shell, text: str) -> None:
    """Select the caller's frame."""
    _select_frame(shell, shell.session.level + shell.count(text))


@command("down [N]", repeats=True)
def down(shell: Shell, text: str) -> None:
    """Select the callee's frame."""
    _select_frame(shell, shell.session.level - shell.count(text))


@command("frame", "f")
def show_frame(shell: Shell, text: str) -> None:
    """Show the selected line and the instruction again."""
    no_arguments("frame", text)
    shell.say(*list(position_lines(shell.session, shell.width)) or ["No frames."])


@command("list [LINE|FILE:LINE]", "l")
def list_source(shell: Shell, text: str) -> None:
    """Show the source around a line; again, what follows."""
    frame = shell.session.frame
    if text:
        if (place := parse_line(shell, text)) is None:
            raise misuse("list")
        file, first = place[0], max(place[1] - _LISTED // 2, 1)
    elif shell.listed:
        file, first = shell.listed
    elif frame:
        file, first = frame.file, max(frame.line - _LISTED // 2, 1)
    else:
        raise CommandError("there is no current file: write FILE:LINE")
    count = line_count(file)
    if first > count:
        raise CommandError(f"{display_path(file)} has {plural(count, 'line') if count else 'no source here'}")
    for line in range(first, min(first + _LISTED, count + 1)):
        mark = "=>" if frame and (frame.file, frame.line) == (file, line) else "  "
        source = source_line(file, line).expandtabs(4)
        shell.say([(f"{mark}{line:>4}{'  ' * bool(source)}", "blue"), (source, f"source:{file}")])
    shell.listed, shell.repeated = (file, first + _LISTED), "list"


@command("history [N]")
def history(shell: Shell, text: str) -> None:
    """Show the last 10 instructions, or N, and how far back the history reaches."""
    journal = shell.session.journal
    count = min(shell.count(text), journal.last + 1) if text else _LISTED
    issues = (moment for moment in journal.backwards() if moment.kind is MomentKind.ISSUE)
    for moment in reversed(list(islice(issues, count))):
        instruction = moment.position.instruction
        assert instruction is not None
        state = ", next" if moment is journal.moment else ", queued" if instruction.number in journal.queued else ""
        shell.say(f"{label(moment.position)} ({instruction.core.name}, {instruction.pipe.name}){state}")
    kept = f"#{min(journal.issues)} to #{max(journal.issues)}" if journal.issues else "no instruction"
    shell.say(f"The history holds {kept} in {journal.cost / 2**20:,.1f} of {journal.cap / 2**20:,.1f} MiB.")


def _intrinsic_help(shell: Shell, name: str) -> Iterator[Line]:
    targets = [shell.session.launch.target] if shell.session.launch else []
    target = next(t for t in chain(targets, map(load_target, target_names())) if name in t.intrinsics)
    return describe(target.intrinsics[name], target)


@command("help [COMMAND|INTRINSIC]", "h", "?")
def show_help(shell: Shell, text: str) -> None:
    """List the commands, or describe a command or an intrinsic."""
    if text in INTRINSICS:
        shell.say(*_intrinsic_help(shell, text))
    elif text:
        known = COMMANDS[command_name(split_line(text)[0])]
        short = f"  (short: {', '.join(known.short)})" if known.short else ""
        shell.say(
            [(known.usage, "bold"), (short, "")], *filter(None, (inspect.getdoc(known.handler) or "").split("\n"))
        )
    else:
        for name, known in sorted(COMMANDS.items()):
            names = ", ".join((name, *known.short[:1]))
            shell.say([(f"{names:<22}", "bold"), ((known.handler.__doc__ or "").split("\n")[0], "")])
        shell.say("Enter repeats a step. `help COMMAND` says more.")
