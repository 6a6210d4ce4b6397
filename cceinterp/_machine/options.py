"""The settings of a launch."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

from cceinterp._diagnostics.finding import CODES, brief, suggestion

if TYPE_CHECKING:
    from cceinterp._machine.device import Device
    from cceinterp._machine.watcher import Watcher

_IGNORABLE = (*CODES, "race:same-pipe")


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
    max_polls: int = 20_000
    max_history_bytes: int = 1 << 30


class Settings(NamedTuple):
    options: Options = Options()
    watchers: tuple[Watcher, ...] = ()
    device: Device | None = None  # None: the one that Python programs share


_scoped: ContextVar[Settings | None] = ContextVar("cceinterp.settings", default=None)
_process = [Settings()]  # for threads, which inherit no context


def settings() -> Settings:
    return _scoped.get() or _process[-1]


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
    if name == "schedule":
        if not isinstance(value, str) or not re.fullmatch(r"eager|lazy|random:[0-9]{1,30}", value):
            raise ValueError(f"the schedule is eager, lazy or random:SEED (such as random:1), not {brief(value)}")
    elif isinstance(default, bool):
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


def changed(options: Options, changes: dict[str, Any]) -> Options:
    checked = {name: _checked(name, value) for name, value in changes.items()}
    checked["ignore"] = (*options.ignore, *checked.get("ignore", ()))
    return options._replace(**checked)


@contextmanager
def configured(
    *watchers: Watcher, device: Device | None = None, whole_process: bool = False, **changes: Any
) -> Iterator[None]:
    """Changes options, adds watchers or names the device for the launches inside. `whole_process` reaches new threads too."""
    outer = settings()
    inner = Settings(changed(outer.options, changes), (*outer.watchers, *watchers), device or outer.device)
    token = _scoped.set(inner)
    if whole_process:
        _process.append(inner)
    try:
        yield
    finally:
        _scoped.reset(token)
        if whole_process:
            _process.remove(inner)
