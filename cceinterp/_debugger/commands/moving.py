"""The commands that move through the program, forwards and backwards."""

from __future__ import annotations

from cceinterp._debugger.commands.breaking import parse_line
from cceinterp._debugger.commands.shell import Shell
from cceinterp._debugger.commands.table import command, misuse, no_arguments
from cceinterp._debugger.engine import motions, travel
from cceinterp._debugger.engine.errors import CommandError, Quit, Restart
from cceinterp._debugger.engine.targets import on_line


@command("step [N]", "s", "si", repeats=True)
def step(shell: Shell, text: str) -> None:
    """Issue one instruction, or N, and run what that unblocks.

    It follows the order of issue, whichever core comes next.
    """
    shell.announce(shell.session.depart(motions.steps(shell.count(text))))


@command("next", "n", repeats=True)
def next_line(shell: Shell, text: str) -> None:
    """Run to the next source line of the selected core, over helpers."""
    no_arguments("next", text)
    shell.announce(travel.next_line(shell.session))


@command("finish", "fin", repeats=True)
def finish(shell: Shell, text: str) -> None:
    """Run until the selected helper returns, or the selected core ends."""
    no_arguments("finish", text)
    shell.announce(travel.out_of_call(shell.session))


@command("continue", "c", repeats=True)
def resume(shell: Shell, text: str) -> None:
    """Run to a breakpoint, a finding or the end of the program."""
    no_arguments("continue", text)
    shell.announce(shell.session.depart(motions.onwards()))


@command("until LINE", "u", repeats=True)
def until(shell: Shell, text: str) -> None:
    """Run until a line is reached, or the launch ends. LINE may be FILE:LINE."""
    if (place := parse_line(shell, text)) is None:
        raise misuse("until")
    shell.announce(shell.session.depart(motions.until(on_line(*place))))


@command("reverse-step [N]", "rs", repeats=True)
def reverse_step(shell: Shell, text: str) -> None:
    """Go back one instruction, or N.

    Memory, registers, flags and queues are as they were, and breakpoints and watchpoints fire. The past is read-only.
    """
    shell.announce(shell.session.depart(motions.steps(shell.count(text), backward=True)))


@command("reverse-continue", "rc", repeats=True)
def reverse_continue(shell: Shell, text: str) -> None:
    """Go back to a breakpoint, a watchpoint or the start of the history."""
    no_arguments("reverse-continue", text)
    shell.announce(shell.session.depart(motions.onwards(backward=True)))


@command("goto [N|now|end]")
def goto(shell: Shell, text: str) -> None:
    """Go to just before instruction N, past any breakpoint.

    Alone, it goes to the writer that `who` has named. `now` is the present, and `end` the end of the launch.
    """
    if text == "now":
        return shell.announce(travel.to_present(shell.session))
    if not text and shell.session.writer is None:
        raise misuse("goto")
    number = None if text == "end" else shell.count(text.removeprefix("#")) if text else shell.session.writer
    return shell.announce(travel.to_instruction(shell.session, number))


@command("other", "o", repeats=True)
def other(shell: Shell, text: str) -> None:
    """Go to the other side of a race, and back.

    For any finding with several sites, it visits each in turn.
    """
    no_arguments("other", text)
    shell.announce(travel.to_other_side(shell.session))


@command("restart")
def restart(shell: Shell, text: str) -> None:
    """Run the program again from its first instruction, keeping the breakpoints."""
    no_arguments("restart", text)
    if not shell.session.restartable:
        raise CommandError("only a program that `cceinterp debug` started can be restarted")
    raise Restart(stop_first=True)


@command("run", "r")
def run(shell: Shell, text: str) -> None:
    """Run the program from its start to a breakpoint."""
    no_arguments("run", text)
    shell.announce(travel.from_start(shell.session))


@command("quit", "q", "exit")
def leave(shell: Shell, text: str) -> None:
    """End the program and leave."""
    no_arguments("quit", text)
    raise Quit("cceinterp: quit from the debugger")
