"""Runs a user's script as `python FILE` would."""

from __future__ import annotations

import argparse
import os
import sys
import threading
import traceback
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from cceinterp._cli.terminal import UsageError
from cceinterp._diagnostics.sources import register_source, users_traceback
from cceinterp._machine.options import Options, changed

_LIMITS = [name for name in Options._fields if name.startswith("max_")]


def add_program_arguments(parser: argparse.ArgumentParser) -> None:
    """The arguments that `run` and `debug` share."""
    parser.add_argument("file", metavar="FILE", help="a Python program; its own arguments go after --")
    parser.add_argument("--keep-going", action="store_true", help="go on after an error and list every finding")
    parser.add_argument("--strict", action="store_true", help="make warnings errors")
    parser.add_argument(
        "--ignore", action="append", default=[], metavar="CODE", help="silence a code, or race:same-pipe"
    )
    parser.add_argument("--schedule", default="eager", metavar="ORDER", help="eager (default), lazy or random:SEED")
    parser.add_argument("--cores", type=int, metavar="N", help="the chip's number of cube cores")
    for name in _LIMITS:
        default = Options._field_defaults[name]
        parser.add_argument(
            f"--{name.replace('_', '-')}", type=int, default=default, metavar="N", help=f"default {default:,}"
        )


def chosen_options(arguments: argparse.Namespace) -> dict[str, Any]:
    chosen = {name: getattr(arguments, name) for name in ("keep_going", "strict", "schedule", "cores", *_LIMITS)}
    chosen["ignore"] = [code for codes in arguments.ignore for code in codes.split(",")]
    try:
        changed(Options(), chosen)
    except ValueError as error:
        raise UsageError(str(error)) from None
    return chosen


class Program:
    def __init__(self, file: str, arguments: list[str]) -> None:
        """Reads the file, or standard input for "-"."""
        self._argv = [file, *arguments]
        self.path = "<stdin>" if file == "-" else os.path.abspath(file)
        if Path(file).suffix in (".cce", ".cpp", ".cc", ".cxx", ".asc"):
            raise UsageError(f"{file} is C++: load it with ci.compile(...) in a Python program, and run that")
        try:
            self._source = sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
        except OSError as error:
            raise UsageError(f"cannot read {file}: {error.strerror}") from None

    def _text(self) -> str:
        """Python's rules, and then the encodings that editors in China and on Windows save without saying so."""
        if self._source[:2] in (b"\xff\xfe", b"\xfe\xff"):
            return self._source.decode("utf-16", "replace")
        try:
            return decode_source(self._source)
        except (SyntaxError, UnicodeError):
            return self._source.decode("gb18030", "replace")

    def run(self) -> None:
        """Runs it as __main__; its exceptions, SystemExit too, propagate."""
        text = self._text()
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
