"""A finding in the words of C++ Ascend C, where its sites are calls of that library."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace

from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._diagnostics.sites import LibraryCall, Site

# The members of HardEvent, by the pipe that sets the flag. Any other pair keeps the intrinsic, which compiles too.
_HARD_EVENTS = {
    "S": "V MTE2 MTE3",
    "V": "S M MTE1 MTE2 MTE3",
    "M": "S V MTE1 MTE2 FIX",
    "MTE1": "V M MTE2 MTE3 FIX",
    "MTE2": "S V M MTE1 MTE3 FIX",
    "MTE3": "S V MTE1 MTE2",
    "FIX": "S M MTE1 MTE2 MTE3",
}
_FLAG = re.compile(r"(?:\b(set|wait)_flag)?\(PIPE_(\w+), PIPE_(\w+), EVENT_ID(\d)\)")
_SIGNAL = re.compile(r"\bffts_cross_core_sync\((PIPE_\w+), (0x\w+)\)")
_MEM_BAR = re.compile(r"\bmem_bar\((V?(?:LD|ST))_(V?(?:LD|ST))\)")
_MEM_TYPES = {"VLD": "VEC_LOAD", "VST": "VEC_STORE", "LD": "SCALAR_LOAD", "ST": "SCALAR_STORE"}
_CALLS = {
    r"\bpipe_barrier\((PIPE_\w+)\)": r"PipeBarrier<\1>()",
    r"\bwait_flag_dev\((?:PIPE_S, )?(\d+)\)": r"CrossCoreWaitFlag(\1)",
    r"\bdcci\(pointer, SINGLE_CACHE_LINE\)": "DataCacheCleanAndInvalid<T, CacheLine::SINGLE_CACHE_LINE>(tensor)",
    r"\bset_atomic_none\(\)": "SetAtomicNone()",
    r"\bset_mask_norm\(\) and set_vector_mask\(-1, -1\)": "SetMaskNorm() and ResetMask()",
    r"\bset_atomic_add\(\)(?: and set_atomic_f32\(\))?": "SetAtomicAdd<T>()",
}
_NAMES = {
    "set_flag": "SetFlag",
    "wait_flag": "WaitFlag",
    "pipe_barrier": "PipeBarrier",
    "wait_flag_dev": "CrossCoreWaitFlag",
    "ffts_cross_core_sync": "CrossCoreSetFlag",
    "dcci": "DataCacheCleanAndInvalid",
    "get_block_idx": "GetBlockIdx",
    "get_subblockid": "GetSubBlockIdx",
    "copy_ubuf_to_gm_align_*": "DataCopyPad",
    "vldas": "LoadUnAlignPre",
    "vldus": "LoadUnAlign",
    "vstus": "StoreUnAlign",
    "vstas": "StoreUnAlignPost",
    "vstar": "StoreUnAlignPost",
}
_NAME = re.compile(r"(?<!\w)(?:" + "|".join(map(re.escape, _NAMES)) + r")(?!\w|\(PIPE)")


def is_hard_event(source: str, waiter: str) -> bool:
    return waiter in _HARD_EVENTS.get(source, "").split()


def _spelt(text: str) -> str:
    def flag(match: re.Match[str]) -> str:
        verb, source, target, event = match.groups()
        if not is_hard_event(source, target):
            return match[0]
        pair = f"HardEvent::{source}_{target}"
        return f"{verb.title()}Flag<{pair}>(EVENT_ID{event})" if verb else f"({pair}, EVENT_ID{event})"

    def signal(match: re.Match[str]) -> str:
        word = int(match[2], 16)
        return f"CrossCoreSetFlag<{word >> 4 & 3}, {match[1]}>({word >> 8 & 15})"

    def barrier(match: re.Match[str]) -> str:
        return "Reg::LocalMemBar<Reg::MemType::{}, Reg::MemType::{}>()".format(*map(_MEM_TYPES.get, match.groups()))

    text = _MEM_BAR.sub(barrier, _SIGNAL.sub(signal, _FLAG.sub(flag, text)))
    for pattern, call in _CALLS.items():
        text = re.sub(pattern, call, text)
    return _NAME.sub(lambda match: _NAMES[match[0]], text)


def _call_of(site: Site) -> LibraryCall | None:
    return site.stack[0] if site.stack and isinstance(site.stack[0], LibraryCall) else None


def _with_calls(message: str, sites: list[Site]) -> str:
    """Each intrinsic that the message names becomes the call of the site that issued it, in the order of the sites."""
    calls = defaultdict(list)
    for site in filter(lambda site: site.intrinsic, sites):
        calls[site.intrinsic].append(call.call if (call := _call_of(site)) else site.intrinsic)
    # "load" and "store" are plain words too; as names, they are subjects.
    names = [
        rf"(?:^|(?<=while )){name}\b" if name in ("load", "store") else rf"\b{re.escape(name)}\b(?!\()"
        for name in calls
    ]

    def name(match: re.Match[str]) -> str:
        return known.pop(0) if len(known := calls[match[0]]) > 1 else known[0]

    return re.sub("|".join(names), name, message) if names else message


def in_users_terms(diagnostic: Diagnostic) -> Diagnostic:
    sites, calls = diagnostic.sites, list(map(_call_of, diagnostic.sites))
    if not any(calls):
        return diagnostic
    diagnostic.message = _with_calls(diagnostic.message, sites)
    diagnostic.sites = [replace(site, intrinsic=c.call) if c else site for site, c in zip(sites, calls, strict=True)]
    if any(call and not call.c_api for call in calls):
        diagnostic.message, diagnostic.hint = _spelt(diagnostic.message), _spelt(diagnostic.hint)
        diagnostic.notes = list(map(_spelt, diagnostic.notes))
        diagnostic.sites = [replace(site, label=_spelt(site.label)) for site in diagnostic.sites]
    return diagnostic
