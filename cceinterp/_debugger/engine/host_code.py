"""Tells from a source's text which functions run only on the host. In doubt, a function may be a kernel's."""

from __future__ import annotations

import ast
import re

from cceinterp._diagnostics.braces import BraceBlock

_HOST_SIDE = re.compile(r"<<<|\bmain\s*\(|\baclrt[A-Z]|#\s*include\s*<[io]*f?stream>")
_QUALIFIER = re.compile(r"\b(?:__\w|aicore\b)")
_MACRO = re.compile(r"\b[A-Z][A-Z0-9_]{2,}\b")  # which may stand for a qualifier
_NESTED = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)


def is_cxx_host(source: str, block: BraceBlock) -> bool:
    """In a file that has a host side, a device function needs a qualifier such as __aicore__."""
    before_parameters = re.sub(r"<[^<>]*>", "", block.signature).partition("(")[0]
    qualified = _QUALIFIER.search(block.signature) or _MACRO.search(before_parameters)
    return block.function == "main" or bool(_HOST_SIDE.search(source) and not qualified)


def _called_by(scope: ast.AST) -> set[ast.AST]:
    """What its own statements call, apart from those of the functions inside it."""
    found: set[ast.AST] = set()
    for node in ast.iter_child_nodes(scope):
        if not isinstance(node, _NESTED):
            found |= _called_by(node) | ({node.func} if isinstance(node, ast.Call) else set())
    return found


def python_host_functions(module: ast.Module) -> list[ast.FunctionDef]:
    """Those that the top level calls, at any depth, and that nothing else names."""
    waiting = [node for node in module.body if isinstance(node, ast.FunctionDef) and not node.decorator_list]
    uses: dict[str, set[ast.AST]] = {}
    for node in ast.walk(module):
        if isinstance(node, ast.Name):
            uses.setdefault(node.id, set()).add(node)
    calls, found = _called_by(module), list[ast.FunctionDef]()
    while new := [each for each in waiting if each not in found and each.name in uses and uses[each.name] <= calls]:
        found += new
        calls = calls.union(*map(_called_by, new))
    return found
