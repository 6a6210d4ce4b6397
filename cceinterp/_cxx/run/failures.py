"""The ways in which compiled code stops, as findings."""

from __future__ import annotations

import re
import signal

from cceinterp._cxx.wire import Message
from cceinterp._diagnostics.finding import Fault

RAISE_LIMIT = "if it is meant to run so long, raise the limit with ci.options(max_instructions=...)"
BROKEN = Fault(
    "trap",
    "the kernel's process ended without a word, after this line",
    "look for a write past the end of a local array, or for a call that ends the process",
)


def failure(message: int, code: int, payload: bytes, step_limit: int) -> Fault:
    if message == Message.assertion:
        text = f"the assertion `{payload.decode(errors='replace')}` failed"
        return Fault("trap", text, "printf shows the values that led here")
    if message == Message.exit:
        return Fault("trap", "the kernel called exit", "return from the kernel instead")
    if message == Message.spin:
        text = f"the kernel has made {step_limit:,} loop steps and calls without an instruction, which is the limit"
        return Fault("limit", text, f"check the loop's condition; {RAISE_LIMIT}")
    if message == Message.misplaced and code:
        hint = "call it in a __simt_vf__ function, and start that with asc_vf_call"
        return Fault("wrong-core", "this is for SIMT threads, and the scalar unit calls it", hint)
    if message == Message.misplaced:
        return Fault("wrong-core", "a SIMT thread cannot start threads", "call a __simt_callee__ function directly")
    if message == Message.recursion:
        return Fault("trap", "the kernel's calls nest too deeply", "check the condition that ends the recursion")
    return _crash(code) if message == Message.signal else BROKEN


def _crash(number: int) -> Fault:
    if number == signal.SIGFPE:
        return Fault("trap", "the kernel crashed in an integer division", "check for a divisor of zero")
    if number == signal.SIGABRT:
        return Fault("trap", "the kernel called abort", "printf shows the values that led here")
    if number in (signal.SIGILL, signal.SIGTRAP):
        hint = "look for __builtin_trap, or for a function that ends without returning its value"
        return Fault("trap", "the kernel ran into a trap", hint)
    hint = (
        "look for a null or stray pointer, an index past a local array, a huge local array, "
        "or a cast that dropped __ubuf__ from a pointer"
    )
    return Fault("trap", "the kernel crashed on an invalid memory access", hint)


def unmodelled(kind: str, text: str) -> Fault:
    """For a special of instrument/accesses.py that the interpreter cannot carry out."""
    if kind == "missing" and text == "__cce_launch":
        return Fault("wrong-core", "a kernel cannot launch a kernel", "launch it from the host")
    if kind == "missing" and ("throw" in text or "assert" in text or "abort" in text or "exception" in text):
        return Fault("trap", "the kernel threw an exception, or failed a check of the C++ library", "check this call")
    if kind == "missing":
        hint = "a kernel is one source file, without the C++ run-time library: define the function there or in a header"
        plain = re.match(r"_Z(\d+)(.*)", text)
        name = plain[2][: int(plain[1])] if plain else f"a function ({text})"
        return Fault("unsupported", f"the kernel calls {name}, which is declared but not defined", hint)
    if kind == "library":
        hint = "the C library cannot reach device memory: copy the bytes with a loop, or with __builtin_memcpy"
        return Fault("unsupported", f"the kernel passes a pointer into device memory to {text}", hint)
    if kind == "unknown":
        hint = "write it with plain loads and stores; if it has only those, name an older clang in CCEINTERP_CLANG"
        return Fault("unsupported", f"the compiler made an instruction here that cannot be checked: `{text}`", hint)
    what = "a C++ atomic operation on device memory" if kind == "atomic" else f"the inline assembly `{text}`"
    return Fault("unsupported", f"{what} is not modelled", "leave it out under #ifndef __CCEINTERP__")
