"""The command that changes memory and variables."""

from __future__ import annotations

import ast
import re

from cceinterp._debugger.commands.shell import Shell
from cceinterp._debugger.commands.table import command, misuse
from cceinterp._debugger.engine.assignment import assign
from cceinterp._debugger.engine.scope import parse


@command("set TARGET = EXPR")
def set_value(shell: Shell, text: str) -> None:
    """Change an element of memory or a variable, or define a name of your own.

    `set p[3] = 1.5` stores to any buffer. The instruction about to be issued has its operands already.
    """
    tree = parse(re.sub(r"^var(iable)?\s+(?=\w)", "", text), "exec")
    if len(tree.body) != 1 or not isinstance(statement := tree.body[0], ast.Assign | ast.AugAssign):
        raise misuse("set")
    target, *others = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    if others or not isinstance(target, ast.Name | ast.Subscript | ast.Attribute):
        raise misuse("set")
    assign(shell.session, tree, target)
