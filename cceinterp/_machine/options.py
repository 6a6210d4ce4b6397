"""The options of a launch, which docs/api.md explains, and the checks of their values."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import islice
from numbers import Integral
from typing import Any, NamedTuple

from cceinterp._diagnostics.finding import CODES, brief, suggestion

_IGNORABLE = (*CODES, "race:same-pipe")
_MOST_BLOCKS = 1 << 20


class Options(NamedTuple):
    keep_going: bool = False
    checks: bool = True
    strict: bool = False
    ignore: tuple[str, ...] = ()
    cores: int | None = None
    schedule: str = "eager"
    debug: bool = False
    timing: bool = False
    gm_read_rate: float | None = None
    gm_write_rate: float | None = None
    gm_shared_rate: float | None = None
    max_blocks: int = 65_535
    max_instructions: int = 20_000_000
    max_queued: int = 200_000
    max_findings: int = 100
    max_polls: int = 120_000
    max_history_bytes: int = 1 << 30
    blocks: tuple[int, ...] | None = None
    auto_sync: bool | None = None
    record: bool = False
    timing_only: bool = False


def _checked(name: str, value: Any) -> Any:
    if name not in Options._fields:
        raise TypeError(f"there is no option {name!r}.{suggestion(name, Options._fields)}")
    default = Options._field_defaults[name]
    if name == "ignore":
        codes = (value,) if isinstance(value, str) or not isinstance(value, Iterable) else tuple(value)
        for code in codes:
            if not isinstance(code, str) or code not in _IGNORABLE:
                raise ValueError(f"cannot ignore {brief(code)}: no such finding.{suggestion(str(code), _IGNORABLE)}")
        return codes
    if name == "blocks":
        return None if value is None else _checked_blocks(value)
    if name == "auto_sync" and value is None:
        return None
    if name == "schedule":
        if not isinstance(value, str) or not re.fullmatch(r"eager|lazy|random:[0-9]{1,30}", value):
            raise ValueError(f"the schedule is eager, lazy or random:SEED (such as random:1), not {brief(value)}")
    elif isinstance(default, bool) or name == "auto_sync":
        if getattr(value, "ndim", 0) or value not in (True, False):
            raise ValueError(f"{name} is True or False, not {brief(value)}")
        return bool(value)
    elif value is not None or default is not None:
        number = name.endswith("_rate") and isinstance(value, float)
        if isinstance(value, bool) or not (number or isinstance(value, Integral)) or not 0 < value < 2**63:
            raise ValueError(
                f"{name} is a positive {'number' if name.endswith('_rate') else 'integer'}, not {brief(value)}"
            )
        return value if number else int(value)
    return value


def _checked_blocks(value: Any) -> tuple[int, ...]:
    several = isinstance(value, Iterable) and not isinstance(value, str | bytes) and bool(getattr(value, "ndim", 1))
    blocks = list(islice(value, _MOST_BLOCKS + 1)) if several else [value]
    if not 0 < len(blocks) <= _MOST_BLOCKS or any(isinstance(n, bool) or not isinstance(n, Integral) for n in blocks):
        raise ValueError(f"blocks lists block indices, such as (0, 7, -1), where -1 is the last; not {brief(value)}")
    return tuple(map(int, blocks))


def changed(options: Options, changes: dict[str, Any]) -> Options:
    checked = {name: _checked(name, value) for name, value in changes.items()}
    checked["ignore"] = (*options.ignore, *checked.get("ignore", ()))
    return options._replace(**checked)
