"""Runs a few intrinsics on buffers with known contents."""

from dataclasses import dataclass

import numpy as np

import cceinterp as ci
from cceinterp import cce
from cceinterp._checks.values.definedness import shadow_of
from cceinterp._machine.current import current_core


@dataclass
class Outcome:
    memory: dict  # the bytes of each buffer that was given or asked for, after the run
    value: object  # what the body returned
    diagnostics: list

    @property
    def codes(self):
        return [diagnostic.code for diagnostic in self.diagnostics]


def noise(seed, size):
    return np.random.default_rng(seed).integers(0, 256, size, np.uint8)


def run(body, *gm, core="vector", target="dav-c220", memory=None, keep_going=False, **options):
    """Launches `body(*gm)` as one block. `memory` maps a space to its first bytes, which count as written.

    Any finding raises KernelError, unless `keep_going`. The body may overflow, and leave its modes on.
    """
    options.setdefault("ignore", ["leftover-state", "nonfinite"])
    memory = {space: np.ascontiguousarray(data).reshape(-1).view(np.uint8) for space, data in (memory or {}).items()}
    outcome = Outcome({}, None, [])

    @ci.kernel(core=core, target=target)
    def kernel(*pointers):
        running = current_core("the harness")
        buffers = {space: running.bank.memory(running.launch.target.buffers[space]) for space in memory}
        for space, data in memory.items():
            buffers[space].data[: data.size] = data
            shadow_of(running.launch, buffers[space])[: data.size] = 0
        outcome.value = body(*pointers)
        cce.pipe_barrier(cce.PIPE_ALL)
        outcome.memory = {space: buffer.data.copy() for space, buffer in buffers.items()}

    with ci.options(keep_going=keep_going, strict=not keep_going, **options):
        outcome.diagnostics = kernel[1](*gm).diagnostics
    return outcome


def codes(body, *gm, **how):
    """The codes of the findings that `body` draws."""
    return run(body, *gm, keep_going=True, **how).codes
