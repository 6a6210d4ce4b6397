"""Runs a user's script as `python FILE` would."""

from __future__ import annotations

import os
import sys
import threading
import traceback
from types import ModuleType

from cceinterp._cli.terminal import UsageError
from cceinterp._diagnostics.source_files import plain_text, read_source
from cceinterp._diagnostics.sources import register_source, users_traceback


class Script:
    def __init__(self, file: str, arguments: list[str]) -> None:
        """Reads the file, or standard input for "-"."""
        self._argv = [file, *arguments]
        self.path = "<stdin>" if file == "-" else os.path.abspath(file)
        try:
            self._source = sys.stdin.buffer.read() if file == "-" else read_source(file)
        except OSError as error:
            raise UsageError(f"cannot read {file}: {error.strerror}") from None

    def run(self) -> None:
        """Runs it as __main__; its exceptions, SystemExit too, propagate."""
        text = plain_text(self._source)
        register_source(self.path, text)
        module = ModuleType("__main__")
        module.__file__ = self.path
        saved = sys.argv, sys.path.copy(), sys.modules["__main__"]
        sys.argv, sys.modules["__main__"] = list(self._argv), module
        sys.path.insert(0, os.path.dirname(os.path.realpath(self.path)))
        earlier = set(threading.enumerate())
        try:
            exec(compile(text, self.path, "exec", dont_inherit=True), module.__dict__)
            while left := [thread for thread in threading.enumerate() if thread not in earlier and _is_work(thread)]:
                left[0].join()
        finally:
            sys.argv, sys.path[:], sys.modules["__main__"] = saved


def _is_work(thread: threading.Thread) -> bool:
    """Whether to wait for a thread, whose launches belong to the run. An executor's idle ones last until exit."""
    home = getattr(getattr(thread, "_target", None) or type(thread), "__module__", None)
    return thread.is_alive() and not thread.daemon and not str(home).startswith("concurrent.futures")


def describe_exception(error: BaseException) -> str:
    """The traceback, with the user's frames only."""
    seen: set[int] = set()
    link: BaseException | None = error
    while link is not None and id(link) not in seen and not os.environ.get("CCEINTERP_TRACEBACK"):
        seen.add(id(link))
        link.__traceback__ = users_traceback(link.__traceback__)
        link = link.__cause__ or link.__context__
    return "".join(traceback.format_exception(error))
