"""Runs a lane-by-lane instruction, and beside it a loop over the repeats and lanes that the manual describes."""

import random
from dataclasses import dataclass, field

import numpy as np

import cceinterp as ci
from cceinterp import cce
from tests.harness import noise, run
from tests.semantics.exact_numbers import Float, same, special_values

UB_BYTES = 196608
AREA = 8192  # bytes of UB that each operand has to itself
ALL = 2**64 - 1
KEEP_INF, SATURATE, WRAP = 1 << 48, 0, 1 << 48 | 1 << 59  # values of CTRL


@dataclass
class Operand:
    kind: object
    address: int
    block_stride: int = 1
    repeat_stride: int = 8
    per_block: int = 0  # lanes in a block, if they do not fill it
    offset: int = 0

    def _locate(self, repeat, lane):
        block, position = divmod(lane, self.per_block or 256 // self.kind.bits)
        start = self.address + 32 * (repeat * self.repeat_stride + block * self.block_stride) + self.offset
        byte, shift = divmod(position * self.kind.bits, 8)
        return slice(start + byte, start + byte + max(self.kind.bits // 8, 1)), shift

    def load(self, memory, repeat, lane):
        where, shift = self._locate(repeat, lane)
        return self.kind.value(int.from_bytes(memory[where], "little") >> shift & (1 << self.kind.bits) - 1)

    def store(self, memory, repeat, lane, value):
        where, shift = self._locate(repeat, lane)
        kept = int.from_bytes(memory[where], "little") & ~((1 << self.kind.bits) - 1 << shift)
        memory[where] = (kept | self.kind.pattern(value) << shift).to_bytes(where.stop - where.start, "little")


@dataclass
class Call:
    """`operands` are dst and then the vector sources; `before` and `after` surround the repeat and the strides."""

    name: str
    operands: list
    repeat: int
    mask: int = 2**128 - 1
    count: int | None = None
    before: tuple = ()
    after: tuple = ()
    ctrl: int = KEEP_INF
    deqscale: object = None
    memory: bytearray = field(default_factory=bytearray)

    @classmethod
    def random(cls, name, kinds, seed, **details):
        rng = random.Random(f"{name} {seed}")
        operands = [
            Operand(kind, n * AREA + 32 * rng.randrange(4), rng.randrange(4), rng.randrange(20))
            for n, kind in enumerate(kinds)
        ]
        dst = operands[0]
        dst.block_stride += 1
        dst.repeat_stride += 8 * dst.block_stride
        call = cls(name, operands, rng.randint(1, 3), **details)
        paired = min(kind.bits for kind in kinds) == 4
        if seed % 3 == 1:
            call.mask = (rng.getrandbits(128) & 4**64 // 3) * 3 if paired else rng.getrandbits(128)
        elif seed % 3 == 2:
            call.count, call.repeat = rng.randint(2, 3 * call.width) & ~int(paired), rng.randrange(3)
        call.fill(rng)
        return call

    def fill(self, rng):
        """Noise, in which the active lanes are a mix of any bits, edge values and values that round in earnest."""
        self.memory = bytearray(noise(rng.getrandbits(32), 4 * AREA))
        for operand in self.operands:
            kind, specials = operand.kind, special_values(operand.kind)
            for repeat, lane in self.lanes():
                if (choice := rng.random()) < 0.7:
                    usual = rng.uniform(-12, 12) if isinstance(kind, Float) else rng.randint(-300, 300)
                    operand.store(self.memory, repeat, lane, rng.choice(specials) if choice < 0.2 else kind.fit(usual))

    @property
    def width(self):
        return 2048 // max(operand.kind.bits for operand in self.operands)

    def lanes(self):
        if self.count is not None:
            return [divmod(n, self.width) for n in range(self.count)]
        return [(repeat, lane) for repeat in range(self.repeat) for lane in range(self.width) if self.mask >> lane & 1]

    def issue(self, packed=False):
        cce.set_ctrl(self.ctrl)
        if self.deqscale is not None:
            cce.set_deqscale(self.deqscale)
        if self.count is None:
            cce.set_vector_mask(self.mask >> 64, self.mask & ALL)
        else:
            cce.set_mask_count()
            cce.set_vector_mask(0, self.count)
        names = ("dst", "src") if len(self.operands) == 2 else ("dst", "src0", "src1")
        config = {"repeat": self.repeat}
        for stride in ("block_stride", "repeat_stride"):
            config |= {f"{name}_{stride}": getattr(o, stride) for name, o in zip(names, self.operands, strict=True)}
        pointers = [cce.ubuf(operand.kind.dtype, operand.address) for operand in self.operands]
        shape = [ci.encode(self.name, **config)] if packed else config.values()
        getattr(cce, self.name)(*pointers, *self.before, *shape, *self.after)
        cce.set_mask_norm()

    def run(self, packed=False, **options):
        return run(lambda: self.issue(packed), memory={"ubuf": np.frombuffer(self.memory, np.uint8)}, **options)

    def check(self, formula, *, chained=False, **options):
        """`formula(lane, old dst, *sources)` gives each result, and no other byte may change."""
        after = self.run(**options).memory["ubuf"][: len(self.memory)].tobytes()
        expected = bytearray(self.memory)
        dst = self.operands[0]
        for repeat, lane in self.lanes():
            values = [operand.load(expected if chained else self.memory, repeat, lane) for operand in self.operands]
            dst.store(expected, repeat, lane, formula(lane, *values))
        for repeat, lane in self.lanes():
            got, wanted = dst.load(after, repeat, lane), dst.load(expected, repeat, lane)
            assert same(got, wanted), (repeat, lane, [o.load(self.memory, repeat, lane) for o in self.operands])
        blanked, expected = bytearray(after), bytearray(self.memory)
        for repeat, lane in self.lanes():
            dst.store(blanked, repeat, lane, 0)
            dst.store(expected, repeat, lane, 0)
        assert blanked == expected
        assert self.run(packed=True, **options).memory["ubuf"][: len(after)].tobytes() == after


def apply(name, kinds, *columns, **details):
    """The values that an instruction gives for dense operands. Each column holds the bit patterns of one operand.

    With fewer columns than `kinds`, they are the sources alone.
    """
    widest = max(kind.bits for kind in kinds)
    chunk = UB_BYTES // 3 * 8 // widest
    operands = [Operand(kind, n * UB_BYTES // 3, 1, 8 * kind.bits // widest) for n, kind in enumerate(kinds)]
    results = []
    for start in range(0, len(columns[0]), chunk):
        memory, count = bytearray(UB_BYTES), min(chunk, len(columns[0]) - start)
        for operand, column in zip(operands[-len(columns) :], columns, strict=True):
            data = _pack(column[start : start + count], operand.kind.bits)
            memory[operand.address : operand.address + len(data)] = data
        call = Call(name, operands, 0, count=count + count % 2, memory=memory, **details)
        results += _unpack(call.run().memory["ubuf"][: UB_BYTES // 3], kinds[0].bits)[:count].tolist()
    values = {pattern: kinds[0].value(pattern) for pattern in set(results)}
    return [values[pattern] for pattern in results]


def evaluate(name, kinds, *values, **details):
    """One result, from values instead of bit patterns."""
    columns = [[kind.pattern(value)] for kind, value in zip(kinds[-len(values) :], values, strict=True)]
    return apply(name, kinds, *columns, **details)[0]


def _pack(patterns, bits):
    if bits > 4:
        return np.array(patterns, f"<u{bits // 8}").tobytes()
    return bytes(low | high << 4 for low, high in zip(patterns[::2], [*patterns[1::2], 0], strict=False))


def _unpack(data, bits):
    return data.view(f"<u{bits // 8}") if bits > 4 else np.stack([data & 15, data >> 4], axis=-1).reshape(-1)


def mismatches(inputs, results, expected):
    """The first few (input, result, expected result) that disagree."""
    return [row for row in zip(inputs, results, expected, strict=True) if not same(*row[1:])][:5]
