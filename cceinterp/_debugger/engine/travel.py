"""Requests to move. Each returns why it stopped, or None if the motion goes on in the program itself."""

from __future__ import annotations

from cceinterp._debugger.engine import motions
from cceinterp._debugger.engine.errors import CommandError, Restart
from cceinterp._debugger.engine.session import Session, StopReason
from cceinterp._diagnostics.finding import brief
from cceinterp._diagnostics.sites import Site
from cceinterp._history.journal import MomentKind


def _depth(session: Session) -> int:
    """How many of the kernel's frames lead to the selected one."""
    return max(len(session.position.frames) - session.level, 1)


def next_line(session: Session) -> StopReason | None:
    core, journal = session.position.core, session.journal
    ended = journal.moment.kind is MomentKind.LAUNCH_END
    running = core in journal.states and not journal.states[core].done and not ended
    return session.depart(motions.next_line(core, _depth(session)) if running else motions.next_line(None, 1))


def out_of_call(session: Session) -> StopReason | None:
    return session.depart(motions.out_of_call(session.position.core, _depth(session)))


def _jump(session: Session, index: int, other_side: Site | None = None) -> StopReason:
    session.journal.seek(index)
    return session.arrive(StopReason(other_side=other_side))


def _recorded(session: Session, number: int) -> int:
    if number not in session.journal.issues:
        raise CommandError(f"#{number} is not in the history; `history` shows what is")
    return session.journal.issues[number]


def to_present(session: Session) -> StopReason:
    return _jump(session, session.journal.last)


def to_instruction(session: Session, number: int | None) -> StopReason | None:
    """To just before it, past any breakpoint; None is the end of the launch."""
    journal, launch = session.journal, session.launch
    if launch is None:
        raise CommandError("no kernel has run")
    if number is not None and number <= launch.issued and not (session.recorder and session.recorder.awaits(number)):
        return _jump(session, _recorded(session, number))
    if not launch.stopped:
        journal.seek(journal.last)
        return session.depart(motions.to_instruction(number))
    if number is not None:
        raise CommandError(f"the launch ended at #{launch.issued}, before {brief(number)}")
    ends = (n for n in range(journal.last, journal.first, -1) if journal[n].kind is MomentKind.LAUNCH_END)
    return _jump(session, next(ends, journal.last))


def to_other_side(session: Session) -> StopReason:
    """To the next site of the nearest finding, and after the last one back to the finding."""
    journal = session.journal
    findings = [n for n in range(journal.first, journal.last + 1) if journal[n].kind is MomentKind.FINDING]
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
    return _jump(session, _recorded(session, site.instruction), site)


def from_start(session: Session) -> StopReason | None:
    """To the first breakpoint, starting the program again if it has moved."""
    if session.stops > 1 or session.ended:
        if not session.restartable:
            raise CommandError("the program is running already: use `continue`")
        raise Restart(stop_first=False)
    session.fire(session.journal.moment, stop := StopReason())
    return session.arrive(stop) if stop.hits else session.depart(motions.onwards())
