"""The process in which `main` runs. host.cpp is the other end."""

from __future__ import annotations

import os
import signal
import socket
import struct
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cceinterp._memory.dtypes import Array

_WORD, _ORDER = struct.Struct("=Q"), struct.Struct("=4Q")
_LARGEST_PIECE = 1 << 24
_SECONDS_TO_END = 5


class Order(IntEnum):
    RETURN, GIVE, TAKE, MAP, DISCARD, PROTECT = range(6)


class HostRequest(NamedTuple):
    name: str
    sites: tuple[int, ...]  # innermost first
    pieces: list[bytes]

    @property
    def words(self) -> tuple[int, ...]:
        return _words(self.pieces[0])


class HostEnded(Exception):
    """The process has ended, or has closed or overwritten the means by which it talks."""


def _words(data: bytes) -> tuple[int, ...]:
    return struct.unpack_from(f"={len(data) // 8}Q", data)


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        if stream is not None and not stream.closed:
            stream.flush()


class HostProcess:
    def __init__(self, executable: Path, arguments: Sequence[str], has_input: bool) -> None:
        self._parcel = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._socket, theirs = socket.socketpair()
        self._from = self._socket.makefile("rb")
        shared = theirs.fileno(), self._parcel.fileno()
        _flush()
        with theirs:
            self._process = subprocess.Popen(
                arguments,
                executable=executable,
                stdin=None if has_input else subprocess.DEVNULL,
                pass_fds=shared,
                env=os.environ | {"CCEINTERP_HOST_CHANNEL": "{},{}".format(*shared)},
            )

    def _read(self, size: int) -> bytes:
        with suppress(ConnectionError, TimeoutError):
            if size <= _LARGEST_PIECE and len(data := self._from.read(size)) == size:
                return data
        raise HostEnded

    def _word(self) -> int:
        return int(_WORD.unpack(self._read(_WORD.size))[0])

    def receive(self) -> HostRequest:
        if not 3 <= (count := self._word()) <= _LARGEST_PIECE:
            raise HostEnded
        name, sites, *pieces = [self._read(self._word()) for _ in range(count)]
        return HostRequest(name.decode(errors="replace"), _words(sites), pieces)

    def whereabouts(self) -> tuple[int, ...]:
        """The sites of a process that is busy with its own code. It cannot go on afterwards."""
        self._socket.settimeout(_SECONDS_TO_END)
        self._process.send_signal(signal.SIGQUIT)
        with suppress(HostEnded):
            return self.receive().sites
        return ()

    def _send(self, order: Order, address: int, size: int = 0, protection: int = 0) -> None:
        try:
            self._socket.sendall(_ORDER.pack(order, address % 2**64, size, protection))
        except ConnectionError:
            raise HostEnded from None

    def answer(self, result: int) -> None:
        _flush()
        self._send(Order.RETURN, result)

    def order(self, order: Order, address: int, size: int, protection: int = 0) -> int:
        """0 if it failed."""
        self._send(order, address, size, protection)
        return self._word()

    def load(self, address: int, size: int) -> Array | None:
        """None if the process has no such memory."""
        if not self.order(Order.GIVE, address, size):
            return None
        data = np.empty(size, np.uint8)
        for done in range(0, size, 1 << 30):
            os.preadv(self._parcel.fileno(), [data[done : done + (1 << 30)].data], done)
        return data

    def store(self, address: int, data: bytes | Array) -> bool:
        view = memoryview(data if isinstance(data, bytes) else np.ascontiguousarray(data).data).cast("B")
        done = 0
        while done < len(view):
            done += os.pwrite(self._parcel.fileno(), view[done:], done)
        return bool(self.order(Order.TAKE, address, done))

    def status(self) -> int | None:
        """After it has hung up: its exit status, or minus its signal, or None if it lives on."""
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(_SECONDS_TO_END)
        return None

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for file in (self._from, self._socket, self._parcel):
            file.close()
