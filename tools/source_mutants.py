"""Makes mutants as source text, from Python, CCE C++ and Ascend C.

A piece that stands in a helper is deleted there, for every caller. In Python it is also deleted for each caller alone,
from a copy of the helper. What a library issues cannot be deleted from the source, so its queue calls are, instead.
"""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ordering_trace import Trace
from sync_pieces import pieces

from cceinterp._checks.repairs.rewriting import rewrite
from cceinterp._checks.repairs.syntax.lookup import is_cxx, path_of, source_text, statements_in
from cceinterp._checks.repairs.syntax.tree import CodeStatement
from cceinterp._diagnostics.edits import Edit, apply_edits
from cceinterp._diagnostics.sources import resolve

Chain = tuple[CodeStatement, ...]  # the calls that lead to an instruction, outermost first
_WRITTEN_OUT = re.compile(
    r"\b((set|wait)_(flag|flag_dev|intra_block)|pipe_barrier|ffts_cross_core_sync|(get|rls)_buf|dcci"
    r"|(CrossCore)?(Set|Wait)Flag|PipeBarrier|Lock|Unlock)\b"
)
_QUEUE_CALL = re.compile(r"(\w+ = )?(?P<queue>[\w.]+)\.(template )?(?P<verb>EnQue|DeQue|FreeTensor)\b.*")


class Mutant(NamedTuple):
    kind: str
    name: str  # the lines deleted, each with those of its callers
    edits: list[Edit]


def mutants(trace: Trace) -> Iterator[Mutant]:
    paths = {op: path_of(resolve(stack)) * (not trace.calls[op][1].automatic) for op, stack in trace.sites.items()}
    chains = {op: tuple(statement for statement in path if not statement.blocks) for op, path in paths.items()}
    every = {*chains.values()}
    found = [*pieces(trace, chains)]
    found += dict.fromkeys(("lock call", frozenset([chains[op]])) for op in chains if op.what in ("lock", "unlock"))
    found += dict.fromkeys(("dcci", frozenset([chains[op]])) for op in chains if op.what == "dcci")
    seen: set[object] = set()
    for kind, deleted in found:
        if all(chain and _WRITTEN_OUT.search(chain[-1].text) for chain in deleted):
            leaves = {chain[-1] for chain in deleted}
            ways = [(_name((leaf,) for leaf in leaves), rewrite([], leaves))]
            if (edits := _for_these_callers(deleted, every, ())) is not None:
                ways.append((_name(deleted), edits))
            for name, edits in ways:
                if frozenset(edits) not in seen:
                    seen.add(frozenset(edits))
                    yield Mutant(kind, name, edits)
    for file in dict.fromkeys(statement.file for chain in chains.values() for statement in chain):
        yield from _without_queue_calls(file)


def _name(chains: Iterable[Chain]) -> str:
    return ", ".join(sorted("<".join(str(statement.start[0]) for statement in reversed(chain)) for chain in chains))


def _for_these_callers(deleted: Collection[Chain], every: Collection[Chain], above: Chain) -> list[Edit] | None:
    """The edits of the function that `above` calls, and of its helpers. None where C++ would need a copy of one."""
    removed, edits, depth = [], list[Edit](), len(above)
    for call in sorted({chain[depth] for chain in deleted}, key=lambda call: call.start):
        here = (*above, call)
        below, issued = ({chain for chain in chains if chain[: depth + 1] == here} for chains in (deleted, every))
        if below == issued:
            removed.append(call)
        elif here in below or (inner := _for_these_callers(below, every, here)) is None:
            return None
        elif all(c[: depth + 1] == here for c in every if not {b[depth + 1] for b in below}.isdisjoint(c)):
            edits += inner
        elif is_cxx(call.file):
            return None
        else:
            edits += _copied(call, next(iter(below))[depth + 1], inner)
    return rewrite([], removed) + edits


def _copied(call: CodeStatement, inside: CodeStatement, edits: list[Edit]) -> list[Edit]:
    """A call goes to a copy of its helper, which gets the edits."""
    text = source_text(inside.file)
    functions = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef)]
    helper = max((node for node in functions if node.lineno <= inside.start[0]), key=lambda node: node.lineno)
    first, last, name = helper.lineno, helper.end_lineno or 0, f"{helper.name}_{call.start[0]}"
    own = [edit for edit in edits if first < edit.line <= last]
    moved = (replace(edit, line=edit.line - first + 1, end_line=edit.end_line - first + 1) for edit in own)
    copy = apply_edits("".join(text.splitlines(keepends=True)[first - 1 : last]), moved)
    return [
        Edit(inside.file, first, 0, first, 0, copy.replace(f"def {helper.name}", f"def {name}", 1) + "\n"),
        Edit(call.file, *call.start, *call.end, call.text.replace(f"{helper.name}(", f"{name}(", 1)),
        *(edit for edit in edits if edit not in own),
    ]


def _without_queue_calls(file: str) -> Iterator[Mutant]:
    """Each call that declares no variable; and each EnQue together with the DeQue that follows it in its block."""
    queued = defaultdict[object, list[CodeStatement]](list)
    for statement in statements_in(file):
        if call := _QUEUE_CALL.fullmatch(statement.text):
            yield Mutant("queue call", _name([(statement,)]), rewrite([], [statement]))
            earlier = queued[statement.block, call["queue"]]
            if call["verb"] == "EnQue":
                earlier.append(statement)
            elif call["verb"] == "DeQue" and earlier:
                pair = [earlier.pop(), statement]
                yield Mutant("queue hand-over", _name((each,) for each in pair), rewrite([], pair))
