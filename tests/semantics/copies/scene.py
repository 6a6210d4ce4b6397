"""Buffers full of noise, a model of them that an oracle edits byte by byte, and the comparison of the two."""

import random

import numpy as np
import pytest

import cceinterp as ci
from cceinterp import cce
from cceinterp._memory.buffers import POISON
from tests.harness import noise, run

SIZES = {"gm": 1 << 16, "ubuf": 1 << 15, "cbuf": 1 << 16, "ca": 1 << 16, "cb": 1 << 16, "cc": 1 << 15}
SIZES |= {"bt": 1024, "fbuf": 4096, "sparse_index": 1 << 14}
CUBE_TYPES = (cce.int8, cce.uint8, cce.half, cce.bfloat16, cce.float32, cce.int32, cce.uint32)


def seeds(count):
    return pytest.mark.parametrize("seed", range(count))


class Scene(random.Random):
    """`old` is what each space holds at the start, and `new` what the oracle expects at the end."""

    def __init__(self, seed, *spaces, target="dav-c220"):
        super().__init__(seed)
        self.target, self.core = target, "vector" if "ubuf" in spaces else "cube"
        self.old = {space: noise([seed, n], SIZES[space]).tobytes() for n, space in enumerate(("gm", *spaces))}
        self.new = {space: bytearray(data) for space, data in self.old.items()}

    def up_to(self, *limits):
        return [self.randint(0, limit) for limit in limits]

    def get(self, space, address, size):
        assert 0 <= address <= address + size <= len(self.old[space])
        return self.old[space][address : address + size]

    def put(self, space, address, data):
        assert 0 <= address <= address + len(data) <= len(self.new[space])
        self.new[space][address : address + len(data)] = data

    def load(self, space, address, data):
        """Changes what the space holds at the start."""
        self.put(space, address, data)
        self.old[space] = bytes(self.new[space])

    def check(self, *bodies):
        """Each body, given a void pointer to GM, must leave exactly the expected bytes, and draw no finding."""
        for body in bodies:
            memory = {space: np.frombuffer(data, np.uint8).copy() for space, data in self.old.items()}
            gm = memory.pop("gm")
            outcome = run(body, gm, core=self.core, target=self.target, memory=memory)
            for space, got in (outcome.memory | {"gm": gm}).items():
                size = len(self.new[space])
                np.testing.assert_array_equal(got[:size], np.frombuffer(self.new[space], np.uint8), space)
                assert (got[size:].view(np.uint16) == POISON).all()


def at(gm, address, dtype):
    return (gm + address).cast(dtype)


def words(name, **fields):
    """The two packed words of an intrinsic."""
    names = {word: ci.decode(f"{name}.{word}", 0).keys() for word in ("xm", "xt")}
    assert fields.keys() <= {*names["xm"], *names["xt"]}
    return [ci.encode(f"{name}.{word}", **{k: fields[k] for k in fields.keys() & names[word]}) for word in names]


def findings(body, core="cube", target="dav-c220"):
    """The codes that `body` draws on a GM array and buffers that are all written."""
    memory = {"ubuf" if core == "vector" else "cbuf": np.zeros(1 << 16, np.uint8)}
    return run(body, np.zeros(1 << 16, np.uint8), core=core, target=target, memory=memory, keep_going=True).codes
