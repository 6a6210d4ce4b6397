"""Calls every intrinsic with random and extreme operands: python -m tests.fuzz TARGET SEED CALLS

A call must succeed or draw a finding, and a refused one must change no memory. Where it can, the run caps its own
memory at 1 GB, so that a large count which is not refused before anything is allocated fails too.
"""

import os
import random
import sys
import traceback
import zlib
from collections import Counter
from contextlib import nullcontext

import ml_dtypes
import numpy as np

import cceinterp as ci
from cceinterp import cce
from cceinterp._checks.values.definedness import shadow_of
from cceinterp._decode.operands import takes_dtype
from cceinterp._machine.current import current_core
from cceinterp._machine.functions.variables import RegisterVariable
from cceinterp._memory.dtypes import DTYPES
from cceinterp._spec.index import ENUMS, TAGS
from cceinterp._spec.loader import load_target
from cceinterp._spec.model import INTEGER_TYPES, REGISTER_TYPES

REFUSALS = {"address-space", "alignment", "out-of-bounds", "operand", "dtype", "wrong-core", "unsupported"}
JUNK = [None, "1", 1.5, -1, 2**64, -(2**70), 10**5000, [], [1], (), {}, np.zeros(3), np.array(2), 1j, float("nan")]
JUNK += [cce.half, cce.PIPE_ALL, cce.inc, cce.ubuf(cce.half, 0), np.float16(2), np.uint64(2**63), np.True_, object()]
FLOATS = [0.0, -0.0, 1.0, -2.5, 1e-40, 1e30, 1e300, float("inf"), float("nan"), 3, -1, 2**40, np.float16(1)]
NOISE = np.random.default_rng(0).integers(0, 256, 1 << 20, np.uint8)


class Draw:
    """Mostly plausible values, so that calls get deep; each one is wild with probability `wildness`."""

    def __init__(self, rng, target):
        self.rng, self.target, self.wildness = rng, target, rng.choice([0, 0.03, 0.1, 0.4])

    def wild(self):
        return self.rng.random() < self.wildness

    def integer(self, low, high):
        if self.wild():
            return self.rng.choice([low, high, high, high // 2, self.rng.randint(low, high)])
        return min(max(self.rng.choice([0, 0, 1, 1, 1, 2, 3, 4, 8, 16, 17, 32, 64]), low), high)

    def word(self, layout, operands=None):
        if self.wild():
            return self.rng.choice([2**64 - 1, self.rng.getrandbits(64)])
        values = {field.name: self.integer(0, 2**field.width - 1) for field in layout.fields}
        for field in layout.fields:
            if field.name in (operands or {}) and operands[field.name].values:
                values[field.name] = self.rng.choice(operands[field.name].values) % 2**field.width
        return layout.encode(values)

    def pointer(self, operand, token, gm):
        rng = self.rng
        space = rng.choice(["gm", "ubuf", "cbuf", "ca", "cb", "cc", "bt", "fbuf"] if self.wild() else operand.spaces)
        fitting = [d for d in DTYPES.values() if {d.name, f"b{8 * d.size}", "any"} & set(token.split("|"))]
        fitting = fitting or [getattr(ml_dtypes, name) for name in token.split("|")]
        dtype = rng.choice([*DTYPES.values(), np.float64, np.dtype("i1,f4")] if self.wild() else fitting)
        size = self.target.buffers[space].bytes if space in self.target.buffers else NOISE.size
        edges = [1, 2, -1024, size, size - 1024, size - 32, 2**32, 2**40 + 1024, 2**70]
        address = rng.choice(edges) if self.wild() else rng.choice([0, 0, 1024, 8192, 16384, 32768]) % size
        return (gm + address).cast(dtype) if space == "gm" else getattr(cce, space)(dtype, address)

    def register(self, operand, token):
        """Mostly loaded from UB."""
        kind = self.rng.choice(REGISTER_TYPES) if self.wild() else operand.type
        if kind in ("align", "address"):
            return getattr(cce, f"vector_{kind}")()
        fitting = [dtype for dtype in DTYPES.values() if takes_dtype(token, dtype)]
        dtype = self.rng.choice([*DTYPES.values(), np.float64, np.dtype("i1,f4")] if self.wild() else fitting)
        register = cce.vector_u8().cast(dtype) if kind == "vector" else cce.vector_bool()
        if self.rng.random() < 0.9:
            (cce.vlds if kind == "vector" else cce.plds)(register, cce.ubuf(cce.uint8, 65536), 0, cce.NORM)
        return register

    def argument(self, intrinsic, operand, row, gm):
        rng = self.rng
        if self.wild() and rng.random() < 0.2:
            return rng.choice(JUNK)
        if operand.type in REGISTER_TYPES:
            return self.register(operand, operand.dtype or row.get(operand.key, "any"))
        if operand.enum in TAGS:
            tags = [getattr(cce, name) for name in ENUMS[operand.enum]]
            return rng.choice([tag for tag in tags if self.wild() or tag in operand.values])
        if operand.spaces:
            token = operand.dtype or row.get(operand.key, "any")
            several = [self.pointer(operand, token, gm) for _ in range(rng.choice([1, 2, 4, 4, 4, 5]))]
            return several if operand.type == "pointers" else several[0]
        if operand.type == "integers":
            return [self.integer(0, 2**20) * 32 for _ in range(rng.choice([8, 8, 8, 3]))]
        if layout := operand.layout or (len(intrinsic.operands) == 1 and intrinsic.layouts.get("")):
            return self.word(layout, intrinsic.operands)
        if operand.type not in INTEGER_TYPES:
            return rng.choice(FLOATS)
        if operand.values and not self.wild():
            return rng.choice(operand.values)
        if operand.default is not None and rng.random() < 0.7:
            return operand.default
        return self.integer(*(INTEGER_TYPES[operand.type] if self.wild() or not operand.range else operand.range))

    def call(self, intrinsic, gm):
        row = dict(zip(intrinsic.typed, self.rng.choice(intrinsic.dtypes), strict=True)) if intrinsic.dtypes else {}
        args = [self.argument(intrinsic, operand, row, gm) for operand in self.rng.choice(intrinsic.forms)]
        if intrinsic.advances:
            args = [cce.variable(arg) if isinstance(arg, ci.Pointer) or type(arg) is int else arg for arg in args]
        return args[:-1] if self.wild() and self.rng.random() < 0.1 else args


def digest(core, host):
    return [zlib.crc32(host), *(zlib.crc32(memory.data) for memory in core.bank.memories.values())]


def keep(register):
    """Stores a result, so that its lanes are followed back."""
    if "predicate" in repr(register):
        cce.psts(register, cce.ubuf(cce.uint8, 131072), 0, cce.NORM)
    elif "<a" not in repr(register):
        cce.vsts(register.cast(cce.uint8), cce.ubuf(cce.uint8, 131072), 0, cce.NORM_B8, cce.pset_b8(cce.PAT_ALL))


def trial(target, intrinsic, seed):
    """Says whether the call ran or was refused."""
    rng = random.Random(f"{intrinsic.name} {seed}")
    draw, host, outcome = Draw(rng, target), NOISE[: 1 << 17].copy(), ["stopped"]
    kind = "vector" if intrinsic.core == "both" else intrinsic.core
    setters = [target.intrinsics[r.setter] for r in target.registers.values() if r.setter in target.intrinsics]
    setters += [i for i in target.intrinsics.values() if i.name.startswith(("set_atomic", "set_cmpmask"))]
    setters = [setter for setter in setters if setter.core in (kind, "both") or target.coupled]

    def kernel(gm):
        core = current_core("the fuzzer")
        if core.subblock or core.kind not in (kind, "coupled"):
            return
        for buffer in target.buffers.values():
            if core.kind in buffer.cores:
                memory, style = core.bank.memory(buffer), rng.random()
                if style < 0.8 and not buffer.state:  # random bytes, or zeros, which are valid offsets
                    memory.data[:], shadow_of(core.launch, memory)[:] = NOISE[: memory.size] if style < 0.5 else 0, 0
        for setter in setters:
            if rng.random() < (0.9 if setter.layouts and setter.name != "set_ctrl" else 0.25):
                getattr(cce, setter.name)(*draw.call(setter, gm))
        cce.pipe_barrier(cce.PIPE_ALL)
        found = core.launch.findings.diagnostics
        before, count = digest(core, host), len(found)
        with cce.__VEC_SCOPE__ if intrinsic.in_function else nullcontext():
            getattr(cce, intrinsic.name)(*(args := draw.call(intrinsic, gm)))
            if intrinsic.in_function and len(found) == count and args and type(args[0]) is RegisterVariable:
                keep(args[0])
        refused = any(new.severity == "error" and new.code in REFUSALS for new in found[count:])
        assert not refused or digest(core, host) == before, f"memory changed despite {found[count:]}"
        outcome[0] = "refused" if refused else "ran"

    with ci.options(keep_going=True):
        report = ci.kernel(core="mix", target=target.name)(kernel)[1](host)
    assert all(found.hint and str(found) for found in report.diagnostics)
    return outcome[0]


def main(name, seed, calls):
    target, tally = load_target(name), Counter()
    for intrinsic in target.intrinsics.values():
        for n in range(seed, seed + (1 if intrinsic.unsupported else calls)):
            try:
                tally[trial(target, intrinsic, n)] += 1
            except Exception:
                tally["crashed"] += 1
                print(f"{intrinsic.name}, seed {n}:\n{traceback.format_exc(-4)}")
    print(dict(tally))
    return int(tally["crashed"] > 0 or tally["ran"] < tally["refused"] / 2)


if __name__ == "__main__":
    os.environ["CCEINTERP_TRACEBACK"] = "1"
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    sys.exit(main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])))
