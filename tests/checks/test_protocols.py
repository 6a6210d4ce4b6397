"""Generated protocols of flags and barriers, right and broken, against an oracle that tries every interleaving.

`PROTOCOLS=5000 pytest tests/checks/test_protocols.py` tries more.
"""

import os

import numpy as np
from hypothesis import HealthCheck, event, given, settings
from hypothesis import strategies as st

import cceinterp as ci
from cceinterp.cce import *
from tools.protocol_oracle import ProtocolStep as Step
from tools.protocol_oracle import explore

WORDS, LINE = 20, 16
TILE, SEEN = ubuf(int32, 0), ubuf(int32, 1024)


def put(place, value):
    vector_dup(TILE, value, 1, 1, 1, 8, 8)
    pipe_barrier(PIPE_ALL)
    copy_ubuf_to_gm(place, TILE, 0, 1, 1, 0, 0)
    pipe_barrier(PIPE_ALL)


def store(place, value):
    place[0] = value
    dcci(place, SINGLE_CACHE_LINE)


def load(place):
    dcci(place, SINGLE_CACHE_LINE)
    return place[0]


def load_past_the_cache(place):
    return ld_dev(place.cast(uint32), 0)


def fetch(place):
    copy_gm_to_ubuf(SEEN, place, 0, 1, 1, 0, 0)
    pipe_barrier(PIPE_ALL)
    value = SEEN[0]
    pipe_barrier(PIPE_ALL)
    return value


def declared(look, place):
    return look(place)  # cce: signal


@ci.kernel(core="vector")
def play(data, words, protocol, write, look, waited_on):
    for what, place, value in protocol[get_block_idx()]:
        word = words + LINE * place
        if what == "write":
            put(data + LINE * place, 1)
        elif what == "read":
            fetch(data + LINE * place)
        elif what == "set":
            write(word, value)
        elif what == "add":
            set_atomic_s32()
            set_atomic_add()
            put(word, value)
            set_atomic_none()
        else:
            while True:
                seen = look(word) if place in waited_on else declared(look, word)
                if seen == value or (what == "at least" and seen > value):
                    break


def counter_barrier(cores, turn):
    return [[Step("add", 0, 1), Step("at least", 0, turn * cores)] for _ in range(cores)]


def flag_barrier(cores, turn):
    waits = [Step("at least", 1 + core, turn) for core in range(cores)]
    return [[Step("set", 1 + core, turn), *waits[:core], *waits[core + 1 :]] for core in range(cores)]


def barrier_with_a_leader(cores, turn):
    gather = [Step("at least", 5, turn * (cores - 1)), Step("set", 6, turn)]
    return [gather, *([Step("add", 5, 1), Step("at least", 6, turn)] for _ in range(1, cores))]


def barrier_that_resets(cores, turn):
    others = range(1, cores)
    leader = [*(Step("exactly", 7 + core, 1) for core in others), *(Step("set", 7 + core, 0) for core in others)]
    return [leader, *([Step("set", 7 + core, 1), Step("exactly", 7 + core, 0)] for core in others)]


BARRIERS = [counter_barrier, flag_barrier, barrier_with_a_leader, barrier_that_resets]


@st.composite
def exchanges(draw):
    """In each round every core writes its piece, and after a barrier reads some of the others'."""
    cores, barrier = draw(st.integers(2, 4)), draw(st.sampled_from(BARRIERS))
    protocol, turn = [[] for _ in range(cores)], 0
    for round_ in range(draw(st.integers(1, 2))):
        reads = [draw(st.sets(st.integers(0, cores - 1))) for _ in range(cores)]
        for phase in ([[] for _ in range(cores)], [[Step("write", core)] for core in range(cores)])[not round_ :]:
            turn += 1
            for steps, work, meeting in zip(protocol, phase, barrier(cores, turn), strict=True):
                steps += work + meeting
        for steps, pieces in zip(protocol, reads, strict=True):
            steps += [Step("read", piece) for piece in sorted(pieces)]
    return protocol


@st.composite
def pipelines(draw):
    """Each core hands its piece to the next through a flag that counts rounds, and gets a credit back."""
    cores, rounds = draw(st.integers(2, 4)), draw(st.integers(1, 3))
    protocol = [[] for _ in range(cores)]
    for turn in range(1, rounds + 1):
        for core, steps in enumerate(protocol):
            if core:
                steps += [Step("at least", 11 + core, turn), Step("read", core - 1), Step("set", 15 + core, turn)]
            if core < cores - 1:
                steps += [Step("at least", 16 + core, turn - 1), Step("write", core), Step("set", 12 + core, turn)]
    return protocol


@st.composite
def protocols(draw):
    """A right one, usually with a mistake or two in it; and the words as the launch finds them."""
    protocol, words = draw(exchanges() | pipelines()), [0] * WORDS
    for _ in range(draw(st.integers(0, 2))):
        if not (steps := draw(st.sampled_from(protocol))):
            continue
        at = draw(st.integers(0, len(steps) - 1))
        step, mistake = (
            steps[at],
            draw(st.sampled_from(["left out", "too early", "one short", "all short", "left set"])),
        )
        if mistake == "left out":
            del steps[at]
        elif mistake == "too early":
            steps.insert(max(at - 1, 0), steps.pop(at))
        elif step.what == "at least" and mistake == "one short":
            steps[at] = step._replace(value=step.value - 1)
        elif step.what == "at least" and mistake == "all short":
            for others in protocol:
                others[:] = [other._replace(value=other.value - 1) if other == step else other for other in others]
        elif step.what in ("at least", "exactly"):
            words[step.place] = 1
    return protocol, tuple(words)


def verdict(protocol, initial, write, look, waited_on, schedule):
    words = np.zeros((WORDS, LINE), np.int32)
    words[:, : 8 if write is put else 1] = np.array(initial)[:, None]
    with ci.options(keep_going=True, max_polls=100, schedule=schedule):
        report = play[len(protocol)](np.zeros(4 * LINE, np.int32), words, protocol, write, look, waited_on)
    return {found.code for found in report.diagnostics}


@settings(
    max_examples=int(os.environ.get("PROTOCOLS", 120)),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(protocols(), st.sampled_from([put, store]), st.sampled_from([load, load_past_the_cache, fetch]))
def test_the_verdict_is_the_oracles_under_every_schedule(drawn, write, look):
    protocol, initial = drawn
    possible = explore(protocol, initial)
    event(f"race: {possible.race}, deadlock: {possible.deadlock}")
    verdicts = [verdict(protocol, initial, write, look, possible.waited_on, s) for s in ("eager", "lazy", "random:1")]
    for found in verdicts:
        if possible.deadlock:  # a launch that hangs need not show its races, and an "exactly" may hang only by chance
            exact = any(step.what == "exactly" for steps in protocol for step in steps)
            assert (found or exact) and found <= {"deadlock", "race"}
        else:
            assert found == ({"race"} if possible.race else set())
    assert len({bool(found) for found in verdicts}) == 1
