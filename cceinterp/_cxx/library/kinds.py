"""Which cores a kernel runs on: as its source states, or as the vendor's compiler infers from its instructions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from cceinterp._cxx.build.pipeline import Builds, Variant
from cceinterp._cxx.errors import error_at
from cceinterp._cxx.program import Entry


class Block(NamedTuple):
    """The cores of one block."""

    cubes: int
    vectors: int

    @property
    def kind(self) -> str:
        return (
            "mix" if self.cubes and self.vectors else "cube" if self.cubes else "vector" if self.vectors else "coupled"
        )

    @property
    def variants(self) -> tuple[Variant, ...]:
        cores = ("cube", "vector") if self.kind == "mix" else (self.kind,)
        return tuple(Variant(core, self == (1, 1)) for core in cores)


BLOCKS = {"cube": Block(1, 0), "vector": Block(0, 1), "mix": Block(1, 2), "pair": Block(1, 1), "coupled": Block(0, 0)}
_CUBE, _VECTOR, _MIX, _PAIR = Block(1, 0), Block(0, 1), Block(1, 2), Block(1, 1)
# By the end of a name in KernelMetaType. The others are for coupled cores.
_TASK_TYPES = {"AIV_ONLY": _VECTOR, "AIC_ONLY": _CUBE, "AIV_1_0": _VECTOR, "AIC_1_0": _CUBE, "1_1": _PAIR, "1_2": _MIX}
_STATEMENTS = {
    _VECTOR: rb"__vector__|\(aiv\)|__mix__\s*\(\s*0|AIV_ONLY|AIV_1_0",
    _CUBE: rb"__cube__|\(aic\)|__mix__\s*\(\s*1\s*,\s*0|AIC_ONLY|AIC_1_0",
    _PAIR: rb"__mix__\s*\(\s*1\s*,\s*1|MIX_AIC_1_1",
    _MIX: rb"__mix__\s*\(\s*1\s*,\s*2|MIX_AIC_1_2",
}
_ONLY_ON_VECTOR = re.compile(rb"ASCEND_IS_AIV|\bAIV\b|__DAV_\w*VEC__")
_SIGNALS = ("wait_flag_dev", "ffts_cross_core_sync", "wait_intra_block", "set_intra_block")


def placed_kernels(builds: Builds, given: Block | None) -> Iterator[tuple[Entry, Block]]:
    """Every kernel of a source. Its text hints at the builds that they need, so that no other has to succeed."""
    hinted = [block for block, sign in _STATEMENTS.items() if not given and re.search(sign, builds.files.code)]
    likely = given or (hinted[0] if len(hinted) == 1 else _MIX)
    builds.prepare(variants := likely.variants)
    for entry in {entry.symbol: entry for variant in variants for entry in builds[variant].entries}.values():
        block = _stated(entry) if given in (None, _MIX) else None
        block = given if given and block != _PAIR else block or _inferred(builds, entry)
        builds.prepare(block.variants)
        yield entry, block


def _stated(entry: Entry) -> Block | None:
    for mark in sorted(entry.marks):
        if mark.startswith("cce.cores:"):
            counts = mark.split(":")[1:]
            for block in _STATEMENTS:
                if counts == list(map(str, block)):
                    return block
            message = f"{entry.name} is marked __mix__({', '.join(counts)})"
            raise error_at(entry.where.file, entry.where.line, 0, message, "write (1, 2), (1, 1), (1, 0) or (0, 1)")
        if mark.startswith("cce.task:"):
            return next((block for name, block in _TASK_TYPES.items() if mark.endswith(name)), None)
    return None


def _inferred(builds: Builds, kernel: Entry) -> Block:
    """Copies are weak evidence: the library chooses among those of both cores when it runs."""
    builds.prepare(_MIX.variants)
    cube, vector = (
        next((entry.intrinsics for entry in builds[variant].entries if entry.symbol == kernel.symbol), None)
        for variant in _MIX.variants
    )
    if cube is None or vector is None:
        return _VECTOR if cube is None else _CUBE
    computes, uses_ub = any(name.startswith("v") for name in vector), any("ubuf" in name for name in vector)
    if not any(name.startswith(("mad", "load_cbuf_to_c")) for name in cube):
        return _CUBE if any("cbuf" in name for name in cube) and not (computes or uses_ub) else _VECTOR
    has_work = computes or (uses_ub and bool(_ONLY_ON_VECTOR.search(builds.files.contents.get(kernel.where.file, b""))))
    return _MIX if has_work or not vector.isdisjoint(_SIGNALS) else _CUBE
