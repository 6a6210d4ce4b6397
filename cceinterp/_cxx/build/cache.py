"""Builds by content. An entry is a directory that appears whole, by a rename, and never changes."""

from __future__ import annotations

import atexit
import hashlib
import os
import re
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import ModuleType

SETTING = "CCEINTERP_CACHE"
_KEPT_SECONDS = 30 * 24 * 3600
_MAKING: dict[str, threading.Lock] = {}  # so that a second thread waits for what the first is making
_OURS = re.compile(r"[0-9a-f]{32}|scratch-\w{8}")


def digest(*parts: str | bytes) -> str:
    hashes = (hashlib.sha256(os.fsencode(part)).digest() for part in parts)
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:32]


@cache
def recipe(*modules: ModuleType | str) -> str:
    """Changes with the code of these modules, and of all that is in any package among them."""
    files = [Path(str((sys.modules[module] if isinstance(module, str) else module).__file__)) for module in modules]
    groups = (file.parent.rglob("*.py") if file.stem == "__init__" else [file] for file in files)
    return digest(*(path.read_bytes() for group in groups for path in sorted(group)))


def announce(work: str) -> None:
    """For slow work whose result is kept."""
    print(f"cceinterp: {work} (first time only)", file=sys.stderr, flush=True)


@cache
def _private_root() -> Path:
    path = tempfile.mkdtemp(prefix="cceinterp-")
    atexit.register(shutil.rmtree, path, ignore_errors=True)
    return Path(path)


def root() -> Path:
    """Where the cache cannot be written, builds last as long as the process."""
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    path = Path(os.environ.get(SETTING) or Path(base, "cceinterp")).absolute() / "cxx"
    with suppress(OSError):
        path.mkdir(parents=True, exist_ok=True)
        if os.access(path, os.W_OK):
            return path
    return _private_root()


@contextmanager
def scratch() -> Iterator[Path]:
    path = Path(tempfile.mkdtemp(prefix="scratch-", dir=root()))
    try:
        yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)


def entry(key: str, files: tuple[str, ...], make: Callable[[Path], object]) -> Path:
    """The directory for `key`. If it lacks any of `files`, `make` writes them into an empty one."""
    with _MAKING.setdefault(key, threading.Lock()):
        return _entry(key, files, make)


def _entry(key: str, files: tuple[str, ...], make: Callable[[Path], object]) -> Path:
    path = root() / key

    def whole() -> bool:
        return all(path.joinpath(name).is_file() and path.joinpath(name).stat().st_size for name in files)

    if whole():
        with suppress(OSError):
            os.utime(path)
        return path
    with scratch() as directory:
        make(directory)
        try:
            directory.rename(path)
        except OSError:
            if not whole():  # not another process's build, then, but one that has lost files
                path.mkdir(exist_ok=True)
                for name in files:
                    directory.joinpath(name).replace(path / name)
    _prune(path.parent)
    return path


def _prune(directory: Path) -> None:
    for path in directory.iterdir():
        with suppress(OSError):
            if _OURS.fullmatch(path.name) and path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                shutil.rmtree(path)
