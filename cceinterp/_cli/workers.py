"""Carries the options of `cceinterp run` into the workers that `multiprocessing` spawns. Forked ones have them."""

from __future__ import annotations

import multiprocessing
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from cceinterp._cli.documents import Documents
from cceinterp._cli.reporter import Reporter
from cceinterp._machine.settings import configured

_for_life = ExitStack()  # stays open as long as the worker lives


class _JoinOnUnpickle:
    """Unpickling one makes a process join the run."""

    def __init__(self, *terms: Any) -> None:
        self._terms = terms

    def __reduce__(self) -> tuple[Any, ...]:
        return _join, self._terms


def _join(options: dict[str, Any], paths: dict[str, str], root: str, mailbox: str, owner: int) -> _JoinOnUnpickle:
    documents = Documents(paths, "", root)
    _for_life.enter_context(documents.watching())
    _for_life.enter_context(configured(Reporter(documents, mailbox, owner), whole_process=True, **options))
    return _JoinOnUnpickle(options, paths, root, mailbox, owner)


@contextmanager
def inviting_workers(options: dict[str, Any], documents: Documents, mailbox: str) -> Iterator[None]:
    """Every Process copies this dictionary from its parent, and is pickled with it."""
    inherited = multiprocessing.current_process()._config  # type: ignore[attr-defined]
    inherited["cceinterp"] = _JoinOnUnpickle(options, documents.paths, os.getcwd(), mailbox, os.getpid())
    try:
        yield
    finally:
        del inherited["cceinterp"]
