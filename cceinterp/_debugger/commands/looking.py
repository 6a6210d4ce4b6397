"""The commands that look at values and memory."""

from __future__ import annotations

import ast
import os
import re
from typing import Any

import numpy as np

from cceinterp._debugger.commands.breaking import remove_numbered
from cceinterp._debugger.commands.shell import Shell
from cceinterp._debugger.commands.table import command, misuse
from cceinterp._debugger.engine.accesses import accessors
from cceinterp._debugger.engine.difference import compare, is_numeric
from cceinterp._debugger.engine.errors import CommandError
from cceinterp._debugger.engine.scope import Scope, compiled, is_pointer, split_expressions
from cceinterp._debugger.engine.why import history_of, history_of_lane
from cceinterp._debugger.engine.windows import LAYOUTS, positive
from cceinterp._debugger.terminal.difference import difference_lines
from cceinterp._debugger.terminal.lanes import register_lines
from cceinterp._debugger.terminal.stops import display_line, label
from cceinterp._debugger.terminal.values import UNDEFINED, cells, element_lines, grid, value_text
from cceinterp._diagnostics.finding import brief, plural
from cceinterp._diagnostics.whole_file import whole_file
from cceinterp._history.journal import CorePosition
from cceinterp._history.register_lanes import RegisterLanes
from cceinterp._memory.dtypes import DTYPES, Array, DType, as_dtype

_MOST_EXAMINED = 65536
_READERS_SHOWN = 10
_ELEMENTS_SHOWN = 32  # of a tensor
_SIZES = {"b": 1, "h": 2, "w": 4, "g": 8}


def _show(shell: Shell, scope: Scope, value: Any, prefix: str, hexadecimal: bool = False) -> None:
    made = scope.origin(value)
    if isinstance(value, RegisterLanes):
        first, *rest = register_lines(value, shell.width, hexadecimal)
        shell.say(prefix + first, *rest)
    elif type(value) is np.ndarray and value.ndim == 2 and value.size and is_numeric(value):
        source = f", {made.layout} at {scope.window(made.pointer).name()}" if made else ""
        rows = grid(value, made.undefined if made else None, shell.width, hexadecimal)
        shell.say(f"{prefix}{value.shape[0]} x {value.shape[1]} {value.dtype}{source}", *rows)
    else:
        shell.say(*(prefix + value_text(value, hexadecimal).replace("\n", "\n" + " " * len(prefix))).split("\n"))
    if elements := scope.elements(value, _ELEMENTS_SHOWN):
        shell.say(*element_lines(*elements, shell.width, hexadecimal))
    if scope.saw_undefined:
        shell.say(f"({UNDEFINED} is unwritten)" if made else "(this reads unwritten memory)")


@command("print[/x] EXPR", "p")
def print_value(shell: Shell, text: str) -> None:
    """Evaluate Python in the selected frame; /x shows hexadecimal.

    Besides the frame's variables there are `op.NAME` for the instruction's operands, `host.NAME` for the variables of
    the code that launched the kernel, `matrix(...)`, `np`, `ci`, and $1, $2, ... for the values printed.
    """
    expression = text.removeprefix("/x")
    if not expression or expression.startswith("/"):
        raise misuse("print")
    scope = shell.session.scope()
    value = scope.evaluate(expression)
    number = shell.session.number("value")
    shell.session.variables |= {f"_{number}": value, "_": value}
    _show(shell, scope, value, f"${number} = ", expression != text)


def _examined_type(letters: str, own: DType) -> DType:
    if letters in DTYPES:
        return DTYPES[letters]
    forms, sizes = [c for c in letters if c in "xduf"], [_SIZES[c] for c in letters if c in _SIZES]
    if len(forms) > 1 or len(sizes) > 1 or len(forms) + len(sizes) != len(letters):
        raise CommandError(f"{brief(letters)} is no format: use x, d, u or f, a size b, h, w or g, or a dtype")
    size = sizes[0] if sizes else own.size if own.size in _SIZES.values() else 1
    form = forms[0] if forms else own.kind if size == own.size else "x"
    if form == "f":
        if own.kind == "f" and size == own.size:
            return own
        return as_dtype(f"f{max(size, 2) if sizes else 4}")
    return own if not letters else DTYPES[f"{'int' if form in 'di' else 'uint'}{8 * size}"]


@command("x[/NF] POINTER")
def examine(shell: Shell, text: str) -> None:
    """Show N elements of memory, with -- for the unwritten ones.

    F is x (hexadecimal), d, u or f, with a size b, h, w or g (1, 2, 4 or 8 bytes); or a dtype such as half. It
    defaults to the pointer's type, and N to 32 bytes' worth.
    """
    match = re.fullmatch(r"(?:/([0-9]{0,18})(\w*)(?:\s+|$))?(.*)", text, re.DOTALL)
    if not match or not match[3]:
        raise misuse("x")
    scope, letters = shell.session.scope(), match[2] or ""
    pointer = scope.pointer(match[3])
    dtype = _examined_type(letters, pointer.dtype)
    window = scope.window(pointer.cast(dtype))
    wanted = positive(int(match[1]), "N") if match[1] else min(max(32 // dtype.size, 1), window.room)
    count = min(wanted, window.room, _MOST_EXAMINED)
    texts = cells(*window.read(count), hexadecimal="x" in letters or dtype.name == "void")
    size, margin = max(map(len, texts)), len(window.name(count))
    per_row = 1 << max(min((shell.width - margin - 2) // (size + 1), 32 // dtype.size), 1).bit_length() - 1
    size = size if count > per_row else 0
    rows = range(0, count, per_row)
    shell.console.write(f"{window.name(n)}: {' '.join(t.rjust(size) for t in texts[n : n + per_row])}" for n in rows)
    if count < wanted:
        shell.say(f"({window.memory.label} ends here)" if count == window.room else f"(only {count:,} at a time)")


@command("matrix POINTER ROWS COLS [nd|zz|zn|nz]", "m")
def matrix(shell: Shell, text: str) -> None:
    """Show fractals as the matrix that they stand for.

    The layout defaults to the buffer's own. In expressions, matrix(POINTER, ROWS, COLS[, "nz"]) gives the array.
    """
    trees, scope, layout = split_expressions(text), shell.session.scope(), None
    if len(trees) == 4:
        last = trees.pop()
        layout = last.id if isinstance(last, ast.Name) else scope.evaluate(last)
    if len(trees) != 3:
        raise misuse("matrix")
    if isinstance(layout, str) and layout.lower() in LAYOUTS:
        layout = layout.lower()
    value = scope.matrix(scope.pointer(trees[0]), scope.evaluate(trees[1]), scope.evaluate(trees[2]), layout)
    _show(shell, scope, value, "")


def _as_array(scope: Scope, value: Any, like: Any) -> Array:
    """A pointer stands for as many elements as the other side has."""
    if not is_pointer(value):
        return np.asarray(value)
    if is_pointer(like):
        raise CommandError("one side must give the shape: write matrix(POINTER, ROWS, COLS) or ci.peek(POINTER, COUNT)")
    shape = np.shape(like)
    if len(shape) == 2:
        return scope.matrix(value, *shape)
    return scope.matrix(value, 1, int(np.prod(shape)), "nd").reshape(shape)


@command("diff EXPR, EXPR[, TOLERANCE]")
def diff(shell: Shell, text: str) -> None:
    """Show where two arrays differ, with a map by 16 x 16 block.

    A pointer on one side is read in the shape of the other. Floats agree within TOLERANCE times the second's
    magnitude plus its mean magnitude: by default 0.01 for bfloat16, 0.001 for half, and otherwise 0.0001.
    """
    trees, scope = split_expressions(text), shell.session.scope()
    if len(trees) not in (2, 3):
        raise misuse("diff")
    left, right, *rest = map(scope.evaluate, trees)
    if rest and not (isinstance(rest[0], int | float) and 0 <= rest[0] < np.inf):
        raise CommandError(f"TOLERANCE must be a number from 0, not {brief(rest[0])}")
    left, right = _as_array(scope, left, right), _as_array(scope, right, left)
    shell.say(*difference_lines(compare(left, right, *rest), shell.width))
    if scope.saw_undefined:
        shell.say("(this reads unwritten memory)")


@command("save PATH EXPR")
def save(shell: Shell, text: str) -> None:
    """Write an array to a .npy file, or its bytes to a .bin file.

    Quote a PATH with spaces. NumPy's format has no bfloat16, so there it becomes float32.
    """
    if not (match := re.fullmatch(r"""(?:"([^"]+)"|'([^']+)'|(\S+))\s+(.+)""", text, re.DOTALL)):
        raise misuse("save")
    path = match[1] or match[2] or match[3]
    if not path.lower().endswith((".npy", ".bin")):
        raise CommandError(f"{path} must end in .npy or .bin")
    value = shell.session.scope().evaluate(match[4])
    if is_pointer(value) or (array := np.asarray(value)).dtype.hasobject:
        raise CommandError(
            f"{brief(value)} is not an array: use matrix(POINTER, ROWS, COLS) or ci.peek(POINTER, COUNT)"
        )
    try:
        with whole_file(os.path.expanduser(path), "wb") as stream:
            if path.lower().endswith(".npy"):
                array = array.astype(np.float32) if array.dtype.name == "bfloat16" else array
                np.save(stream, array)
            else:
                stream.write(array.tobytes())
    except OSError as error:
        raise CommandError(f"cannot write {path}: {error.strerror or error}") from None
    shell.say(f"Wrote {' x '.join(map(str, array.shape)) or 1} {array.dtype} to {path}.")


def _by(position: CorePosition) -> str:
    assert position.instruction is not None
    return f"{label(position)} ({position.instruction.core.name}, {position.instruction.pipe.name})"


@command("who POINTER")
def who(shell: Shell, text: str) -> None:
    """Show the instruction that last wrote an element, and those that read it since.

    POINTER may be an element: p[3], matrix(...)[4, 17], or c[4, 17] of a host array. `goto` then goes to the writer.
    """
    if not text:
        raise misuse("who")
    scope = shell.session.scope()
    window = scope.window(scope.pointer(text))
    writer, readers, complete = accessors(shell.session, window)
    shell.say(f"{window.name()} = {cells(*window.read(1))[0]}")
    if writer is None:
        shell.say(f"  not written {'by this launch so far' if complete else 'within the history'}")
    else:
        shell.say(f"  written by {_by(writer)}")
    if len(readers) > _READERS_SHOWN:
        shell.say(f"  read by {plural(len(readers) - _READERS_SHOWN, 'instruction')}, and then")
    shell.say(*(f"  read by {_by(reader)}" for reader in readers[-_READERS_SHOWN:]))


@command("why POINTER")
def why(shell: Shell, text: str) -> None:
    """Tell how an element came to be, back to the inputs.

    POINTER may be an element, as for `who`. It is taken as it is at this moment, and may be in any buffer.
    In a vector function it may be a register's lane, such as x[3].
    """
    if not text:
        raise misuse("why")
    scope = shell.session.scope()
    if lane := scope.lane(text):
        told = history_of_lane(shell.session, *lane)
    else:
        told = history_of(shell.session, scope.window(scope.pointer(text)))
    shell.say(*told.text.split("\n"))


@command("display [EXPR]", "disp")
def display(shell: Shell, text: str) -> None:
    """Show an expression at every stop."""
    numbers = list(shell.displays)
    if text:
        compiled(text)
        numbers = [shell.session.number("display")]
        shell.displays[numbers[0]] = text
    shell.say(*[display_line(shell.session, number, shell.displays[number]) for number in numbers] or ["No displays."])


@command("undisplay [N...]")
def undisplay(shell: Shell, text: str) -> None:
    """Remove these displays, or all."""
    remove_numbered(shell, shell.displays, text, "display")
