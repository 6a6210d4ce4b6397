"""What the Ascend C library does on purpose, though it would be a mistake in a kernel."""

from __future__ import annotations

import os
from collections.abc import Sequence

from cceinterp._diagnostics.sites import LibraryCall, SourceLocation
from cceinterp._diagnostics.sources import Stack

# By a finding's code and variant: the functions that may have issued the instruction of its first site.
_EXCUSED = {
    # They send whole 32-byte blocks to another core, which reads only the fields that were set.
    ("uninitialized", ""): {"PostMessage", "__WriteCurrentValue"},
    # Matmul's server signals both vector cores, as the hardware must, and only the one that asked waits.
    ("unconsumed-flag", "twin"): {"NotifyEvent"},
    # The hidden prologue says that the message queues are clear, though with ASCENDC_CUBE_ONLY nobody listens.
    ("unconsumed-flag", ""): {"clearWorkspace"},
    # It reduces with eight times the count that it needs. The repeats that overlap are among those that it never uses.
    ("overlap", ""): {"SoftmaxFlashV3ReduceSumImpl"},
}
# By file: the functions whose own reads of GM look for a message or a count, and may rightly go on without it.
_POLLS = {
    "kfc_comm.h": {"RcvMessageImpl", "AllocMessageImpl"},
    "kfc_comm_gm.h": {"RcvMessageImpl", "AllocMessageImpl"},
    "kfc_comm_client.h": {"AllocUB", "AllocMessage"},
    "kfc_comm_client_gm.h": {"AllocUB"},
    "kfc_comm_server.h": {"RcvMessage"},
    "kernel_operator_group_barrier_impl.h": {"Arrive", "Wait"},
}


def polls(frame: SourceLocation) -> bool:
    """Such a read counts as one that is marked `cce: signal`."""
    return frame.function in _POLLS.get(os.path.basename(frame.file), ())


def _functions(stack: Stack) -> list[str]:
    """Those of the library that are active, innermost first."""
    return [frame.function for frame in stack[0].folded] if stack and isinstance(stack[0], LibraryCall) else []


def cuts_packed_words(stack: Stack) -> bool:
    """With a LoadData3DParamsV2Pro, it shifts each field out of a 64-bit word and lets C cut off the rest."""
    return any(function.startswith("LoadData3DV2") for function in _functions(stack)[:1])


def excuses(code: str, variant: str, stacks: Sequence[Stack]) -> bool:
    # In the SSBuffer, the message to quit gets a field after its head, when the server may already have taken it.
    if code == "race" and any(_functions(stack)[:1] == ["~KfcCommClient"] for stack in stacks):
        return True
    return bool(stacks) and not _EXCUSED.get((code, variant), set()).isdisjoint(_functions(stacks[0]))
