"""`info`: the state of the machine at the moment under the cursor."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from cceinterp._debugger.commands.shell import Shell
from cceinterp._debugger.commands.table import by_prefix, command, misuse, split_line
from cceinterp._debugger.engine.errors import CommandError
from cceinterp._debugger.engine.state import registers
from cceinterp._debugger.terminal import state
from cceinterp._diagnostics.finding import brief


def _registers(shell: Shell, prefix: str = "") -> Iterable[str]:
    chosen = [each for each in registers(shell.session) if each.name.lower().startswith(prefix.lower())]
    if not chosen:
        raise CommandError(f"no register of this core begins with {brief(prefix)}")
    return state.register_lines(chosen, shell.width)


TOPICS: dict[str, Callable[[Shell], Iterable[str]]] = {
    "pipes": lambda shell: state.pipe_lines(shell.session),
    "flags": lambda shell: state.flag_lines(shell.session),
    "registers": _registers,
    "memory": lambda shell: state.memory_lines(shell.session, shell.width),
    "cores": lambda shell: state.core_lines(shell.session),
    "breakpoints": lambda shell: state.breakpoint_lines(shell.session),
    "locals": lambda shell: state.variable_lines(shell.session),
}


@command(f"info {'|'.join(TOPICS)}", "i")
def info(shell: Shell, text: str) -> None:
    """Show the selected core's queues, flags and counters, registers or buffers; or list things.

    In `info memory`, # marks a part of a buffer that is all written, + one that is partly, and . one that is not.
    `info registers NAME` shows those that begin with NAME.
    """
    word, rest = split_line(text)
    topic = word and by_prefix(word, TOPICS, "topic", f" There are {', '.join(TOPICS)}.")
    if not topic or (rest and topic != "registers"):
        raise misuse("info")
    shell.say(*(_registers(shell, rest) if rest else TOPICS[topic](shell)))
