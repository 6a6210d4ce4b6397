"""Shows on a terminal that a long launch is getting somewhere."""

from __future__ import annotations

import shutil
import threading
import time
from typing import TextIO

from cceinterp._diagnostics.render import printable
from cceinterp._machine.report import Report
from cceinterp._machine.state import Core, Launch
from cceinterp._machine.watcher import Watcher

QUIET_SECONDS = 2.0
_INTERVAL = 0.25


class Progress(Watcher):
    """Watches from a thread of its own, so that it costs the instructions nothing."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._over = threading.Event()
        self._blocks = self._width = 0
        self._thread: threading.Thread | None = None

    def launch_started(self, launch: Launch) -> None:
        self._thread = threading.Thread(target=self._watch, args=(launch,), daemon=True)
        self._thread.start()

    def core_finished(self, core: Core) -> None:
        self._blocks += all(peer.done for peer in core.peers)

    def _watch(self, launch: Launch) -> None:
        started, pause = time.monotonic(), QUIET_SECONDS
        while not self._over.wait(pause):
            pause = _INTERVAL
            if not any(watcher.interactive for watcher in launch.watchers):
                counts = f"{self._blocks:,} of {len(launch.chosen):,} blocks, {launch.issued:,} instructions"
                self._draw(printable(f"{launch.name}: {counts}, {time.monotonic() - started:.0f} s"))

    def _draw(self, text: str) -> None:
        text = text[: shutil.get_terminal_size().columns - 1]
        self._stream.write(f"{text.ljust(self._width)}\r")
        self._stream.flush()
        self._width = len(text)

    def launch_finished(self, launch: Launch, report: Report) -> None:
        self._over.set()
        if self._thread:
            self._thread.join()
        if self._width:
            self._draw("")
