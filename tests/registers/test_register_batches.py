"""Random functions: the batched run against the step-by-step one, and the lanes that count as read against the data."""

import random

import numpy as np
import pytest

from cceinterp._machine.current import current_core
from cceinterp._machine.flows import Tag
from cceinterp._machine.functions.body import FunctionBody
from cceinterp._machine.functions.footprints import FunctionEffect
from cceinterp._machine.functions.rebinding import Template
from cceinterp.cce import *
from tests.harness import noise, run

SIZE = 6144
UB = noise(3, SIZE)
LOADS = [NORM, NORM, NORM, BRC_B16, BLK, US_B16, DS_B8, UNPK_B8, E2B_B32]
STORES = [NORM_B16, NORM_B16, NORM_B32, PK_B32, ONEPT_B16]


def random_function(rng):
    """Loops over a few registers and a little memory, so that rounds often depend on one another."""
    data, masks = [vector_u16() for _ in range(4)], [pset_b16(PAT_ALL), plt_b16(rng.randrange(128)), plt_b32(20)]
    vlds(indices := vector_u16(), ubuf(uint16, 0), 0, UNPK_B8)
    for register in data:
        vlds(register, ubuf(uint16, 32 * rng.randrange(64)), 0, NORM)

    def instruction():
        (d, a, b), p, q = rng.choices(data, k=3), rng.choice(masks), rng.choice(masks)
        base, stride = 32 * rng.randrange(64), rng.choice([0, 16, 64, 128, 128])
        load, store, mode = rng.choice(LOADS), rng.choice(STORES), rng.choice([MODE_ZEROING, MODE_MERGING])
        x = ubuf(uint16, base + rng.choice([0, 2048]))
        plain = [
            lambda i: vlds(d, x, i * stride, load),
            lambda i: vsts(a, x, i * stride, store, p),
            lambda i: vadd(d, a, b, p, mode),
        ]
        rare = [
            lambda i: vlds(d, data[data.index(d) - 1], x, i * stride, DINTLV_B16),
            lambda i: vsstb(a, x, (i % 3) << 16 | i, p),
            lambda i: vsldb(d, x, 2 << 16 | i, p),
            lambda i: vgather2(d, x, indices, p),
            lambda i: vscatter(a, x, indices, p),
            lambda i: vsqz(d, a, p),
            lambda i: plds(q, x, 32 * i, NORM),
            lambda i: psts(p, x, 32 * i, PK),
            lambda i: movvp(q, a, i),
            lambda i: pxor(q, p, q, masks[0]),
            lambda i: ppack(q, p, LOWER),
        ]
        return rng.choice(rare if rng.random() < 0.25 else plain)

    for _ in range(rng.randint(1, 3)):
        loop = [instruction() for _ in range(rng.randint(2, 6))]
        for i in range(rng.randint(1, 7)):
            for step in loop:
                step(i)
    vsts(data[0], ubuf(uint16, SIZE - 256), 0, NORM_B16, masks[1])


def traced(seed):
    """UB after the machine has run a function, and the function's body."""

    def kernel():
        with __VEC_SCOPE__:
            random_function(random.Random(seed))
        return current_core("the test").last.plan.action.body

    outcome = run(kernel, target="dav-3510", memory={"ubuf": UB}, ignore=["race"])
    return outcome.memory["ubuf"], outcome.value


def step_by_step(body, start):
    oracle, memory = FunctionBody(body.target, body.registers, body.steps, batched=False), np.zeros(262144, np.uint8)
    assert all(batch.count == 1 for batch in oracle.batches)
    memory[:SIZE] = start
    oracle.run(oracle.file, memory)
    return memory[:SIZE], FunctionEffect(oracle, oracle.file)


def places(region):
    return region.addresses()[:, None] + np.arange(region.dtype.itemsize)


def flags(regions):
    found = np.zeros(SIZE, bool)
    for region in regions:
        found[places(region)] = True
    return found


@pytest.mark.parametrize("seed", range(60))
def test_batches_do_what_single_steps_do(seed):
    got, body = traced(seed)
    expected, effect = step_by_step(body, UB)
    np.testing.assert_array_equal(got[:SIZE], expected)
    read, written = flags(effect.reads), flags(effect.writes)
    np.testing.assert_array_equal(expected[~written], UB[~written])

    body.run(file := body.file.copy(), np.concatenate([UB, got[SIZE:]]))
    batched = FunctionEffect(body, file)
    assert (flags(batched.reads) == read).all() and (flags(batched.writes) == written).all()

    # No byte outside those that count as read has any effect.
    other, _ = step_by_step(body, np.where(read, UB, ~UB))
    np.testing.assert_array_equal(other[written], expected[written])


def test_tags_reach_every_element_that_a_change_reaches():
    bodies = [body for _, body in map(traced, range(60, 100)) if body.static]  # else a change may move the stores
    assert len(bodies) > 10
    for body in bodies:
        before, effect = step_by_step(body, UB)
        changed, clean = np.arange(SIZE) % 97 == 0, np.zeros(SIZE, bool)
        after, _ = step_by_step(body, np.where(changed, ~UB, UB))
        tags = effect.flow(*(changed[places(region)].any(axis=1) * Tag(0x1FF) for region in effect.reads))
        for region, found in zip(effect.writes, tags if isinstance(tags, tuple) else [tags], strict=True):
            clean[places(region)[found == 0]] = True
        assert clean.any()
        np.testing.assert_array_equal(after[clean], before[clean])


def test_the_rounds_of_a_plain_loop_share_batches():
    def kernel():
        with __VEC_SCOPE__:
            value = vector_u16()
            for i in range(16):
                vlds(value, ubuf(uint16, 0), 128 * i, NORM)
                vadd(value, value, value, every := pset_b16(PAT_ALL))
                vsts(value, ubuf(uint16, 0), 128 * i, NORM_B16, every)
        return current_core("the test").last.plan.action.body

    assert [batch.count for batch in run(kernel, target="dav-3510", memory={"ubuf": UB}).value.batches] == [16] * 3


@pytest.mark.parametrize("seed", range(8))
def test_a_function_at_other_addresses_does_what_a_new_one_would(seed, monkeypatch):
    def kernel():
        rng = random.Random(seed)
        for _ in range(12):
            x, y, z = (ubuf(uint16, rng.choice([0, 32, 1024, 2048, 2304, 4096])) for _ in range(3))
            added, start = rng.randrange(3), rng.randrange(2)
            with __VEC_SCOPE__:
                a, b, some = vector_u16(), vector_u16(), plt_b16(100)
                vbr(b, added)
                if seed % 2:  # a scalar that steers
                    vci(a.cast(int16), start)
                    vcmps_gt(some, a, 5, some)
                for i in range(3):
                    vlds(a, x, 128 * i, NORM)
                    vadd(a, a, b, some)
                    if seed % 4 > 1:  # data that steers
                        vcmps_gt(some, a, 9000, some)
                    vsts(a, y, 128 * i, NORM_B16, some)
                    vlds(a, y, 16 * i, BRC_B16)
                    vadds(a, a, added, some)
                    vsts(a, z, 64 * i, PK_B16, some)
            action = current_core("the test").last.plan.action
            effect = current_core("the test").last.effect
            yield type(action.body.steps) is not list, flags(effect.reads).tobytes(), flags(effect.writes).tobytes()

    def outcome():
        done = run(lambda: list(kernel()), target="dav-3510", memory={"ubuf": UB}, ignore=["race"])
        return sum(each[0] for each in done.value), [each[1:] for each in done.value], done.memory["ubuf"].tobytes()

    reused, *got = outcome()
    monkeypatch.setattr(Template, "rebound", lambda *_: None)
    none, *expected = outcome()
    assert reused > none == 0
    assert got == expected
