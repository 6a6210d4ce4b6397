"""Gives each operator a process, forked from the one that has run the reference, with limits of its own."""

from __future__ import annotations

import gc
import multiprocessing
import os
import resource
import signal
import sys
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path

from cceinterp._cxx.run.child import close_idle
from cceinterp._operators.judge.reference import Reference
from cceinterp._operators.judge.trial import JudgeSettings, try_operator
from cceinterp._operators.judge.verdict import Judgement, Verdict

_GRACE = 20.0  # seconds beyond its time, in which a worker can still compare and report
_TICK = 0.5


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _limit_memory(gibibytes: float) -> None:
    """On top of what it has inherited. The compiler and the kernel's processes get the same limit."""
    with suppress(OSError, ValueError):  # not Linux; or a lower limit holds already
        pages = int(Path("/proc/self/statm").read_text().split()[5])
        limit = pages * resource.getpagesize() + int(gibibytes * (1 << 30))
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))


def _work(folder: str, reference: Reference, terms: JudgeSettings, result: Connection) -> None:
    os.setsid()  # so that its compilers end with it, and Ctrl-C reaches only the judge
    gc.freeze()  # or every collection would go through all of PyTorch, and copy its pages
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    sys.stdout = sys.stderr = os.fdopen(nowhere, "w", errors="ignore")
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)  # its pool of threads has not survived the fork
    _limit_memory(terms.memory)
    try:
        judgement = try_operator(folder, reference, terms)
    except Exception as error:
        judgement = Judgement(folder, Verdict.NOT_JUDGED.value, f"cceinterp has failed: {error!r}")
    close_idle()
    result.send(judgement)


class _Worker:
    def __init__(self, number: int, folder: str, reference: Reference, terms: JudgeSettings) -> None:
        self.number, self._folder, self._timeout, self._started = number, folder, terms.timeout, time.monotonic()
        self.result, sending = multiprocessing.Pipe(duplex=False)
        self._pid = os.fork()
        if not self._pid:
            try:
                self.result.close()
                _work(folder, reference, terms, sending)
            finally:
                os._exit(0)
        sending.close()

    def is_overdue(self) -> bool:
        return time.monotonic() - self._started > self._timeout + min(self._timeout, _GRACE)

    def end(self) -> int:
        """Its exit status, or minus the signal that has ended it."""
        for kill in (os.kill, os.killpg):
            with suppress(OSError):
                kill(self._pid, signal.SIGKILL)
        self.result.close()
        return os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])

    def judgement(self) -> Judgement:
        found = Judgement(self._folder, Verdict.TOO_LARGE.value, f"it had not ended in {self._timeout:g} s")
        try:
            found = self.result.recv() if self.result.poll() else found
        except (EOFError, OSError):
            found = self._obituary(self.end())
        else:
            self.end()
        found.seconds = round(time.monotonic() - self._started, 2)
        return found

    def _obituary(self, status: int) -> Judgement:
        if status == -signal.SIGKILL:
            return Judgement(
                self._folder, Verdict.TOO_LARGE.value, "its process was killed, probably for want of memory"
            )
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return Judgement(self._folder, Verdict.NOT_JUDGED.value, f"its process has ended with no verdict: {how}")


def judgements(
    folders: Sequence[str], reference: Reference, terms: JudgeSettings, jobs: int
) -> Iterator[dict[int, Judgement]]:
    """Those that have come in, by the position of their folders: at once, or else twice a second."""
    waiting, running = deque(enumerate(folders)), list[_Worker]()
    try:
        while waiting or running:
            while waiting and len(running) < jobs:
                running.append(_Worker(*waiting.popleft(), reference, terms))
            ready, news = wait([worker.result for worker in running], _TICK), {}
            for worker in [worker for worker in running if worker.result in ready or worker.is_overdue()]:
                running.remove(worker)
                news[worker.number] = worker.judgement()
            yield news
    finally:
        for worker in running:
            worker.end()
