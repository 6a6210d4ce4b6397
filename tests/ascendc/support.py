"""What the tests of Ascend C share."""

import inspect

import numpy as np

from cceinterp._machine.settings import configured
from cceinterp._machine.watcher import Watcher
from cceinterp.ascendc import GlobalTensor, LocalTensor
from tests.harness import run

C220, M200, C310 = "dav-c220", "dav-m200", "dav-3510"


def in_gm(pointer):
    tensor = GlobalTensor[pointer.dtype]()
    tensor.SetGlobalBuffer(pointer)
    return tensor


def at(position, dtype, count, address=0):
    return LocalTensor[dtype](position, address, count)


def small_integers(seed, shape, dtype):
    """Values whose sums and products are exact in every type."""
    return np.random.default_rng(seed).integers(-3, 4, shape).astype(dtype)


class Calls(Watcher):
    def __init__(self):
        self.seen = []

    def issuing(self, instruction, frame):
        self.seen.append((instruction.plan.name, *instruction.args))


def issued(body, *gm, **how):
    """The calls that `body` makes, without the harness's last barrier."""
    with configured(calls := Calls()):
        run(body, *gm, **how)
    del calls.seen[max(n for n, call in enumerate(calls.seen) if call[0] == "pipe_barrier") :]
    return calls.seen


def first_finding(body, *gm, **how):
    """The first finding of `body`. It must be at the line marked `# here`, if `body` has one."""
    found = run(body, *gm, keep_going=True, **how).diagnostics[0]
    lines, start = inspect.getsourcelines(body)
    marked = [number for number, line in enumerate(lines, start) if line.rstrip().endswith("# here")]
    assert found.hint and marked in ([], [found.sites[0].line]), found
    return found
