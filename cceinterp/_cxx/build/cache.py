"""Builds by content. An entry is a directory that appears whole, by a rename, and never changes."""

from __future__ import annotations

import atexit
import errno
import hashlib
import json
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

from cceinterp._cxx.errors import refusal
from cceinterp._diagnostics.finding import KernelError

SETTING = "CCEINTERP_CACHE"
_KEPT_SECONDS = 30 * 24 * 3600
_SIZES = "sizes.json"  # lists the sizes of an entry's files, so that a truncated one is noticed
_LEAST_ROOM = 1 << 20
_NO_ROOM = re.compile("No space left on device|quota exceeded")  # as a compiler says it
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
    """What is made in it on a full disk may be cut short, with or without an error, and so is refused."""
    path = None
    try:
        yield (path := Path(tempfile.mkdtemp(prefix="scratch-", dir=root())))
    except (OSError, KernelError) as error:
        _check_room(getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or bool(_NO_ROOM.search(str(error))))
        raise
    finally:
        if path:
            shutil.rmtree(path, ignore_errors=True)


def _check_room(ran_out: bool = False) -> None:
    if ran_out or shutil.disk_usage(root()).free < _LEAST_ROOM:
        hint = f"free some space, for which that folder can be deleted, or move the cache with {SETTING}"
        raise refusal(f"the disk of the build cache, {root().parent}, is full", hint) from None


def entry(key: str, files: tuple[str, ...], make: Callable[[Path], object]) -> Path:
    """The directory for `key`. If it lacks any of `files`, `make` writes them into an empty one."""
    with _MAKING.setdefault(key, threading.Lock()):
        return _entry(key, files, make)


def _is_whole(path: Path, files: tuple[str, ...]) -> bool:
    """A crash, or a copy of the cache that was cut short, can leave files missing or truncated."""
    try:
        sizes = json.loads(path.joinpath(_SIZES).read_bytes()) if path.joinpath(_SIZES).exists() else {}
        unchanged = all(os.path.getsize(f"{path}/{name}") == size for name, size in sizes.items())
        return unchanged and all(os.path.getsize(path / name) for name in files)
    except (OSError, ValueError):
        return False


def _entry(key: str, files: tuple[str, ...], make: Callable[[Path], object]) -> Path:
    if _is_whole(path := root() / key, files):
        with suppress(OSError):
            os.utime(path)
        return path
    with scratch() as directory:
        make(directory)
        _check_room()
        made = (file for file in directory.rglob("*") if file.is_file())
        sizes = {str(file.relative_to(directory)): file.stat().st_size for file in made}
        directory.joinpath(_SIZES).write_text(json.dumps(sizes))
        try:
            directory.rename(path)
        except OSError:
            if not _is_whole(path, files):  # not another process's build, then, but a damaged one
                for name in (*sizes, _SIZES):
                    path.joinpath(name).parent.mkdir(parents=True, exist_ok=True)
                    directory.joinpath(name).replace(path / name)
    _prune(path.parent)
    return path


@cache
def _prune(directory: Path) -> None:
    """Once in a run, as a busy cache has thousands of entries."""
    for path in directory.iterdir():
        with suppress(OSError):
            if _OURS.fullmatch(path.name) and path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                shutil.rmtree(path)
