"""The commands that move through the program, forwards and backwards."""

from __future__ import annotations

from cceinterp._debugger.commands.breaking import line_breakpoint
from cceinterp._debugger.commands.table import command, misuse, no_arguments
from cceinterp._debugger.engine import motions
from cceinterp._debugger.engine.errors import CommandError, Quit, Restart
from cceinterp._debugger.engine.session import Session, StopReason
from cceinterp._debugger.terminal.stops import announce
from cceinterp._diagnostics.finding import brief
from cceinterp._history.journal import MomentKind


def _travel(session: Session, motion: motions.Motion) -> None:
    if stop := session.depart(motion):
        announce(session, stop)


def _jump(session: Session, index: int, *notes: str) -> None:
    session.journal.seek(index)
    announce(session, StopReason(notes=list(notes)))


def _depth(session: Session) -> int:
    """How many of the kernel's frames lead to the selected one."""
    return max(len(session.position.frames) - session.level, 1)


@command("step [N]", "s", "si", repeats=True)
def step(session: Session, text: str) -> None:
    """Issue one instruction, or N, and run what that unblocks.

    It follows the order of issue, whichever core comes next.
    """
    _travel(session, motions.steps(session.count(text)))


@command("next", "n", repeats=True)
def next_line(session: Session, text: str) -> None:
    """Run to the next source line of the selected core, over helpers."""
    no_arguments("next", text)
    core, journal = session.position.core, session.journal
    running = (
        core in journal.states and not journal.states[core].done and journal.moment.kind is not MomentKind.LAUNCH_END
    )
    _travel(session, motions.next_line(core, _depth(session)) if running else motions.next_line(None, 1))


@command("finish", "fin", repeats=True)
def finish(session: Session, text: str) -> None:
    """Run until the selected helper returns, or the selected core ends."""
    no_arguments("finish", text)
    _travel(session, motions.out_of_call(session.position.core, _depth(session)))


@command("continue", "c", repeats=True)
def resume(session: Session, text: str) -> None:
    """Run to a breakpoint, a finding or the end of the program."""
    no_arguments("continue", text)
    _travel(session, motions.onwards())


@command("until LINE", "u", repeats=True)
def until(session: Session, text: str) -> None:
    """Run until a line is reached, or the launch ends. LINE may be FILE:LINE."""
    if (target := line_breakpoint(session, text)) is None:
        raise misuse("until")
    _travel(session, motions.until(target))


@command("reverse-step [N]", "rs", repeats=True)
def reverse_step(session: Session, text: str) -> None:
    """Go back one instruction, or N.

    Memory, registers, flags and queues are as they were, and breakpoints and watchpoints fire. The past is read-only.
    """
    _travel(session, motions.steps(session.count(text), backward=True))


@command("reverse-continue", "rc", repeats=True)
def reverse_continue(session: Session, text: str) -> None:
    """Go back to a breakpoint, a watchpoint or the start of the history."""
    no_arguments("reverse-continue", text)
    _travel(session, motions.onwards(backward=True))


def _recorded(session: Session, number: int) -> int:
    journal = session.journal
    if number not in journal.issues:
        raise CommandError(f"#{number} is not in the history; `history` shows what is")
    return journal.issues[number]


@command("goto [N|now|end]")
def goto(session: Session, text: str) -> None:
    """Go to just before instruction N, past any breakpoint.

    Alone, it goes to the writer that `who` has named. `now` is the present, and `end` the end of the launch.
    """
    journal, launch = session.journal, session.launch
    if text == "now":
        return _jump(session, journal.last)
    if not text and session.writer is None:
        raise misuse("goto")
    if launch is None:
        raise CommandError("no kernel has run")
    number = None if text == "end" else session.count(text.removeprefix("#")) if text else session.writer
    if number is not None and number <= launch.issued:
        return _jump(session, _recorded(session, number))
    if not launch.stopped:
        journal.seek(journal.last)
        return _travel(session, motions.to_instruction(number))
    if number is not None:
        raise CommandError(f"the launch ended at #{launch.issued}, before {brief(number)}")
    ends = (index for index in range(journal.last, journal.first, -1) if journal[index].kind is MomentKind.LAUNCH_END)
    return _jump(session, next(ends, journal.last))


@command("other", "o", repeats=True)
def other(session: Session, text: str) -> None:
    """Go to the other side of a race, and back.

    For any finding with several sites, it visits each in turn.
    """
    no_arguments("other", text)
    journal = session.journal
    findings = [index for index in range(journal.first, journal.last + 1) if journal[index].kind is MomentKind.FINDING]
    if journal.cursor in findings or session.finding not in findings:
        session.finding = max((n for n in findings if n <= journal.cursor), default=min(findings, default=None))
    if session.finding is None:
        raise CommandError("this launch has had no finding")
    diagnostic = journal[session.finding].detail
    sites = {site.instruction: site for site in diagnostic.sites[1:] if site.instruction}
    if not sites:
        raise CommandError(f"this {diagnostic.code} finding involves no other instruction")
    visited = [n for n, number in enumerate(sites) if journal.issues.get(number) == journal.cursor]
    if visited == [len(sites) - 1]:
        return _jump(session, session.finding)
    site = list(sites.values())[visited[0] + 1 if visited else 0]
    return _jump(session, _recorded(session, site.instruction), f"The other side: {site.label}".removesuffix(": "))


@command("restart")
def restart(session: Session, text: str) -> None:
    """Run the program again from its first instruction, keeping the breakpoints."""
    no_arguments("restart", text)
    if not session.restartable:
        raise CommandError("only a program that `cceinterp debug` started can be restarted")
    raise Restart(stop_first=True)


@command("run", "r")
def run(session: Session, text: str) -> None:
    """Run the program from its start to a breakpoint."""
    no_arguments("run", text)
    if session.stops > 1 or session.ended:
        if not session.restartable:
            raise CommandError("the program is running already: use `continue`")
        raise Restart(stop_first=False)
    session.fire(session.journal.moment, stop := StopReason())
    if stop.hits:
        return announce(session, stop)
    return _travel(session, motions.onwards())


@command("quit", "q", "exit")
def leave(session: Session, text: str) -> None:
    """End the program and leave."""
    no_arguments("quit", text)
    raise Quit("cceinterp: quit from the debugger")
