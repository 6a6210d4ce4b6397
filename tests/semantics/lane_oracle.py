"""A UB that oracles read and write one element at a time, and a random mask to go with it."""

import numpy as np

from cceinterp import cce
from tests.harness import noise, run

SEEDS = range(12)
DST, SRC0, SRC1, TABLE = 0x0000, 0x4000, 0x8000, 0xC000
SPECIAL = [0.0, -0.0, 1.0, -1.0, 1.0, 2.5, 60000.0, -60000.0, np.inf, -np.inf, np.nan, 6e-8]


class Trial:
    """`before` is what the instruction finds in UB; the oracle turns `after` into what it should leave."""

    def __init__(self, seed, dtype, modes=("all", "bits", "count")):
        self.rng = np.random.default_rng(seed)
        self.dtype = dtype
        self.size = cce.sizeof(dtype)
        self.width, self.count = 32 // self.size, 256 // self.size
        self.before = noise(seed, 0x10000)
        self.after = self.before.copy()
        self.mode = modes[seed % len(modes)]
        self.repeat = self.pick(1, 4)
        self.total = self.pick(1, 4 * self.count)
        self.bits = int.from_bytes(self.rng.bytes(16), "little") & int.from_bytes(self.rng.bytes(16), "little")
        self.bits &= ~(0xFFFF << 16 * self.pick(0, 3))  # so that whole blocks are masked too

    def pick(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def put(self, address, values):
        data = np.ascontiguousarray(values).reshape(-1).view(np.uint8)
        self.before[address : address + data.size] = self.after[address : address + data.size] = data

    def put_numbers(self, address, special):
        """Fills an operand's area with floats, of which the fraction `special` are zeros, limits and the like."""
        count = 0x4000 // self.size
        plain = self.rng.normal(0, 8, count)
        chosen = np.where(self.rng.random(count) < special, self.rng.choice(SPECIAL, count), plain)
        self.put(address, chosen.astype(self.dtype))

    def lanes(self):
        """The (repeat, lane) of each active element, in order."""
        if self.mode == "count":
            return [divmod(n, self.count) for n in range(self.total)]
        return [pair for pair in self.every_lane() if self.mode == "all" or self.bits >> pair[1] & 1]

    def every_lane(self):
        return [(repeat, lane) for repeat in range(self.repeat) for lane in range(self.count)]

    def address(self, base, repeat, lane, block_stride, repeat_stride):
        return base + 32 * (repeat * repeat_stride + lane // self.width * block_stride) + lane % self.width * self.size

    def read(self, address, dtype=None):
        dtype = np.dtype(dtype or self.dtype)
        return self.before[address : address + dtype.itemsize].view(dtype)[0]

    def bit(self, address, number):
        return int(self.before[address + number // 8]) >> number % 8 & 1

    def write(self, address, value):
        self.after[address : address + value.nbytes] = np.frombuffer(value.tobytes(), np.uint8)

    def write_bit(self, address, number, bit):
        byte = int(self.after[address + number // 8])
        self.after[address + number // 8] = byte & ~(1 << number % 8) | int(bit) << number % 8

    def move(self, target, source, size=None):
        size = size or self.size
        self.after[target : target + size] = self.before[source : source + size]

    def pointer(self, address):
        return cce.ubuf(self.dtype, address)

    def check(self, *forms, nan=None, target="dav-c220"):
        """Each form must leave `after`, and the rest of UB alone. With `nan`, any NaN of that dtype will do."""
        results = []
        for form in forms:

            def body(form=form):
                if self.mode == "count":
                    cce.set_mask_count()
                    cce.set_vector_mask(0, self.total)
                elif self.mode == "bits":
                    cce.set_vector_mask(self.bits >> 64, self.bits % 2**64)
                return form()

            outcome = run(body, memory={"ubuf": self.before}, target=target)
            got, rest = np.split(outcome.memory["ubuf"], [self.before.size])
            if nan is not None:
                both = (
                    np.isnan(got.view(nan))
                    & np.isnan(self.after.view(nan))
                    & (self.after != self.before).reshape(-1, np.dtype(nan).itemsize).any(axis=1)
                )
                got.view(nan)[both] = self.after.view(nan)[both]
            np.testing.assert_array_equal(got, self.after)
            assert (rest.view(np.uint16) == rest.view(np.uint16)[-1]).all()
            results.append(outcome.value)
        return results


def stored(body, address, size, memory=None):
    """The findings when `size` bytes at `address` go to GM after `body`, in a UB where only `memory` was written."""

    def kernel(out):
        body()
        cce.pipe_barrier(cce.PIPE_ALL)
        cce.copy_ubuf_to_gm_align_b8(out, cce.ubuf(cce.uint8, address), 0, 1, size, 0, 0, 0, 0)

    given = None if memory is None else {"ubuf": memory}
    return run(kernel, np.zeros(size, np.uint8), memory=given, keep_going=True).codes
