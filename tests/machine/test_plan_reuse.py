"""A call that reuses the work done for another does exactly what it does when it is planned from scratch."""

import random
import zlib

import pytest

import cceinterp as ci
from cceinterp import cce
from cceinterp._checks.values.definedness import shadow_of
from cceinterp._machine.current import current_core
from cceinterp._machine.issue.planner import PlanTable
from cceinterp._memory.pointer import bounded
from cceinterp._spec.loader import load_target
from tests.fuzz import NOISE, Draw

TARGET = load_target("dav-c220")
MOVERS = {
    intrinsic.semantics: intrinsic
    for intrinsic in TARGET.intrinsics.values()
    if not intrinsic.unsupported and any(set(operand.spaces) - {"gm"} for operand in intrinsic.operands.values())
}


def varied(rng, value):
    """An operand like this one: moved a little, onto another or to the buffer's end; or another small number."""
    if isinstance(value, ci.Pointer) and value.space != "gm":
        end = TARGET.buffers[value.space].bytes
        address = rng.choice([value.address + step for step in (0, 0, 4, 32, 256, 1024, 4096)] + [0, 1024, end - 1024])
        pointer = getattr(cce, value.space)(value.dtype, address)
        return bounded(pointer, rng.choice([256, 4096]), "a tensor") if rng.random() < 0.2 else pointer
    if type(value) is float:
        return rng.choice([value, 0.0, 2.5])
    return value + rng.choice([-1, 1]) if type(value) is int and rng.random() < 0.04 else value


def outcome(intrinsic, seed):
    rng, host, steps = random.Random(f"{intrinsic.name} {seed}"), NOISE[: 1 << 17].copy(), []
    draw, kind = Draw(rng, TARGET), "vector" if intrinsic.core == "both" else intrinsic.core
    draw.wildness = 0

    def kernel(gm):
        core = current_core("the test")
        memories = [core.bank.memory(b) for b in TARGET.buffers.values() if kind in b.cores and not b.state]
        for memory in memories:  # with a few unwritten bytes
            memory.data[:], shadow_of(core.launch, memory)[: memory.size - 512] = NOISE[: memory.size] >> 2, 0
        for register in TARGET.registers.values():
            setter = TARGET.intrinsics.get(register.setter)
            if register.reset is None and setter and setter.core in (kind, "both"):
                getattr(cce, setter.name)(*draw.call(setter, gm))
        first, counting = draw.call(intrinsic, gm), kind == "vector" and seed % 2
        if counting:
            cce.set_mask_count()
        for _ in range(12):
            if counting:
                cce.set_vector_mask(0, rng.choice([0, 1, 64, 64, 65, 200, 3000]))
            cce.pipe_barrier(cce.PIPE_ALL)
            steps.append(args := [varied(rng, value) for value in first])
            found = core.launch.findings
            found._seen.clear(), found._by_lines.clear()  # so that each call's findings are listed
            getattr(cce, intrinsic.name)(*args)
            flags = [shadow_of(core.launch, memory).flags for memory in memories]
            steps[-1] = [repr(args), *map(zlib.crc32, (host, *(memory.data for memory in memories), *flags))]

    with ci.options(keep_going=True, ignore="uninitialized"):
        report = ci.kernel(core=kind)(kernel)[1](host)
    return steps, [(found.code, found.message) for found in report.diagnostics]


@pytest.mark.parametrize("intrinsic", MOVERS.values(), ids=lambda intrinsic: intrinsic.name)
def test_reuse_changes_no_value_and_no_finding(intrinsic, monkeypatch):
    reused = [outcome(intrinsic, seed) for seed in range(4)]

    def from_scratch(table, args, key, core):
        plan = table.plan(args, {}, core.registers)[0]
        return plan, plan.action.bind(core.bank)

    monkeypatch.setattr(PlanTable, "bind", from_scratch)
    assert [outcome(intrinsic, seed) for seed in range(4)] == reused


def test_new_addresses_counts_and_scalars_need_no_new_plan(monkeypatch):
    built, build, tile = [], PlanTable._build, cce.ubuf(cce.float32, 0)
    monkeypatch.setattr(PlanTable, "_build", lambda table, *a: built.append(table.intrinsic.name) or build(table, *a))

    @ci.kernel(core="vector")
    def kernel():
        cce.set_mask_count()
        for n in range(1, 50):
            cce.set_vector_mask(0, 7 * n)
            cce.vadds(tile + 8192 + 8 * n, tile + 16 * n, float(n), 1, 1, 1, 8, 8)
            cce.pipe_barrier(cce.PIPE_V)
        cce.set_mask_norm()

    kernel[1]()
    assert sorted(built) == ["pipe_barrier", "set_mask_count", "set_mask_norm", "set_vector_mask", "vadds"]
