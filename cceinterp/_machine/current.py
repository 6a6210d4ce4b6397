"""The core that the running code belongs to."""

from __future__ import annotations

from cceinterp._machine.state import Core
from cceinterp._memory.current import running


def current_core(name: str) -> Core:
    """The running core; `name` is what needs one."""
    return running(name).core
