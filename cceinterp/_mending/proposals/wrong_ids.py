"""For a call with a fixed id, where its other half changes from round to round."""

from __future__ import annotations

from collections.abc import Iterator

from cceinterp._checks.repairs.rewriting import Gap
from cceinterp._checks.repairs.syntax.tree import Body, CodeStatement
from cceinterp._mending.model.rehearsal import Forecast, Rehearsal
from cceinterp._mending.model.repair import Insertion, Repair, id_expression, is_plain, other_half


def borrowed_ids(rehearsal: Rehearsal, now: Forecast) -> Iterator[Repair]:
    """It takes the id of another call in its function that has been seen to give the ids that are lacking."""
    issued, lacking = rehearsal.flow.issued, {sync for _, sync in now.lacking}
    for statement, (call, *others) in issued.items():
        if others or not is_plain(statement) or other_half(call) not in lacking:
            continue
        wanted = {sync.id for sync in lacking if sync[:3] == call[:3]}
        for model in _function(statement).walk() if wanted else ():
            ids = {sync.id for sync in issued.get(model, ())}
            if len(ids) > 1 and wanted <= ids and is_plain(model) and id_expression(model):
                insertion = Insertion(Gap(statement), call._replace(id=0), model, "id")
                yield Repair((insertion,), frozenset([statement]), (0, 2))


def _function(statement: CodeStatement) -> Body:
    return _function(statement.block.owner) if statement.block.owner else statement.block
