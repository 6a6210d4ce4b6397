"""A call takes the Host and its arguments as unsigned words, and returns its result, or None for success."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeVar

from cceinterp._cxx.runtime.host import Host
from cceinterp._diagnostics.sources import source_line

Body = TypeVar("Body", bound=Callable[..., int | None])
CALLS: dict[str, Callable[..., int | None]] = {}


def acl(*names: str) -> Callable[[Body], Body]:
    def enter(body: Body) -> Body:
        CALLS.update(dict.fromkeys(names, body))
        return body

    return enter


def int32(word: int) -> int:
    """The bits above those of a narrow argument mean nothing."""
    return (word + 2**31) % 2**32 - 2**31


def variable(host: Host) -> str | None:
    """What findings call the thing that this call makes: the variable whose address it is given."""
    site = host.here
    taken = re.search(r"&\s*\(?\s*(\w(?:\w|\.|->)*)", source_line(site.file, site.line).partition(host.call)[2])
    return taken[1] if taken else None
