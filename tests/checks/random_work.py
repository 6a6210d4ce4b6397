"""Random memory instructions, each as source text and as the bytes that the manual says it touches."""

from dataclasses import dataclass

import numpy as np

from tools.ordering_oracle import Core, Op, Touch

GM_BYTES = {"g": 2048, "h": 32768}
TILES = [(0, 32, 80), (0, 32, 80), (10240, 64, 48), (22528, 48, 48), (31744, 16, 16), (1024, 32, 16)]  # address, m, n


@dataclass(eq=False)
class Step:
    core: Core
    text: str  # one line
    op: Op


def bursts(start, count, length, pitch):
    return (start + pitch * np.arange(count)[:, None] + np.arange(length)).ravel()


class Work:
    """Draws from few addresses, so that instructions often meet, and often miss each other by little."""

    def __init__(self, rng, target, cores):
        self.rng, self.new, self.cores = rng, target == "dav-3510", cores
        self.spread = rng.choice([2, 4, 12, 32])  # 32-byte blocks
        self.scalars, self.atomics = rng.choice([0, 1, 4, 14]), rng.choice([0, 0, 0.7])

    def draw(self, core):
        if core.kind == "vector":
            choices = [self.load, self.store, self.move, *[self.move if self.new else self.add] * 2]
            choices += [self.to_l1] * (self.new and len({other.kind for other in self.cores}) > 1)
        else:
            choices = [self.load, self.to_l0, self.to_l0, self.mad, self.mad, self.fixpipe, self.handshake]
            choices += [self.store] * (not self.new)
        steps = self.rng.choice(choices + [self.scalar] * self.scalars)(core)
        return steps if isinstance(steps, list) else [steps]

    def address(self, unit=32):
        return self.rng.randrange(self.spread * 32 // unit or 1) * unit

    def shape(self):
        """Bursts, their length and two gaps."""
        return self.rng.randint(1, 3), self.rng.randint(1, 2), self.rng.randint(0, 3), self.rng.randint(0, 3)

    def array(self):
        return self.rng.choice("gggh")

    def atomic(self, text):
        if self.rng.random() < self.atomics:
            return f"set_atomic_s32(); set_atomic_add(); {text}; set_atomic_none()", "atomic"
        return text, "write"

    def load(self, core):
        space, array = "ubuf" if core.kind == "vector" else "cbuf", self.array()
        (count, length, src_gap, dst_gap), dst, src = self.shape(), self.address(), self.address(4)
        size, src_pitch, dst_pitch = 32 * length, 32 * (length + src_gap), 32 * (length + dst_gap)
        operands = f"{space}(int32, {dst}), {array} + {src // 4}, 0, {count}"
        if self.new:
            text = f"copy_gm_to_{space}_align_v2({operands}, {size}, 0, 0, 0, 0, {src_pitch}, {dst_pitch})"
        else:
            text = f"copy_gm_to_{space}({operands}, {length}, {src_gap}, {dst_gap}{', 0' * (space == 'cbuf')})"
        read = Touch.of(("gm", array), "read", bursts(src, count, size, src_pitch))
        write = Touch.of((space, core), "write", bursts(dst, count, size, dst_pitch))
        return Step(core, text, Op("work", "MTE2", touches=[read, write]))

    def store(self, core):
        space, array = "ubuf" if core.kind == "vector" else "cbuf", self.array()
        (count, length, src_gap, dst_gap), dst, src = self.shape(), self.address(4), self.address()
        size, src_pitch, dst_pitch = 32 * length, 32 * (length + src_gap), 32 * (length + dst_gap)
        operands = f"{array} + {dst // 4}, {space}(int32, {src}), 0, {count}"
        if space == "ubuf" and self.rng.random() < 0.5:  # exact to the byte
            size -= 4 * self.rng.randrange(8)
            dst_pitch = size + 4 * dst_gap
            text = f"copy_ubuf_to_gm_align_b32({operands}, {size}, 0, 0, {src_gap}, {4 * dst_gap})"
            if self.new:
                text = f"copy_ubuf_to_gm_align_v2({operands}, {size}, 0, {dst_pitch}, {src_pitch})"
        else:
            text = f"copy_{space}_to_gm({operands}, {length}, {src_gap}, {dst_gap})"
        text, kind = self.atomic(text) if space == "ubuf" else (text, "write")
        read = Touch.of((space, core), "read", bursts(src, count, size, src_pitch))
        write = Touch.of(("gm", array), kind, bursts(dst, count, size, dst_pitch))
        return Step(core, text, Op("work", "MTE3", touches=[read, write]))

    def move(self, core, space="ubuf", pipe="V"):
        (count, length, src_gap, dst_gap), dst, src = self.shape(), self.address(), self.address()
        operands = f"{space}(int32, {dst}), ubuf(int32, {src}), 0, {count}, {length}, {src_gap}, {dst_gap}"
        owner = core if space == "ubuf" else Core(core.block, "cube")
        read = Touch.of(("ubuf", core), "read", bursts(src, count, 32 * length, 32 * (length + src_gap)))
        write = Touch.of((space, owner), "write", bursts(dst, count, 32 * length, 32 * (length + dst_gap)))
        return Step(core, f"copy_ubuf_to_{space}({operands})", Op("work", pipe, touches=[read, write]))

    def to_l1(self, core):
        return self.move(core, "cbuf", "MTE3")

    def add(self, core):
        rng = self.rng
        mask = rng.choice([2**64 - 1, 2 ** rng.randint(1, 20) - 1, 0x5555, 0xAAAA, 1 << rng.randrange(64)])
        lanes, repeat = np.flatnonzero([mask >> lane & 1 for lane in range(64)]), rng.randint(1, 2)
        starts, blocks, repeats = zip(
            *((self.address(), rng.randint(1, 2), rng.choice([8, 16, 17])) for _ in range(3)), strict=True
        )
        touches = []
        for kind, start, block, step in zip(("write", "read", "read"), starts, blocks, repeats, strict=True):
            elements = start + 32 * step * np.arange(repeat)[:, None] + lanes // 8 * 32 * block + lanes % 8 * 4
            touches.append(Touch.of(("ubuf", core), kind, (elements[..., None] + np.arange(4)).ravel()))
        operands = ", ".join([*(f"ubuf(int32, {start})" for start in starts), *map(str, (repeat, *blocks, *repeats))])
        return Step(core, f"set_vector_mask(0, {mask:#x}); vadd({operands})", Op("work", "V", touches=touches))

    def scalar(self, core):
        address, kind = self.address(4), self.rng.choice(["read", "write"])
        in_ub = core.kind == "vector" and self.rng.random() < 0.5
        place = f"{'ubuf(int32, 0)' if in_ub else 'g'}[{address // 4}]"
        text = f"seen.append({place})" if kind == "read" else f"{place} = {self.rng.randrange(1000)}"
        touch = Touch.of(("ubuf", core) if in_ub else ("gm", "g"), kind, bursts(address, 1, 4, 0))
        return Step(core, text, Op("work", "S", touches=[touch]))

    def to_l0(self, core):
        rng = self.rng
        space, dst, src = rng.choice(["ca", "cb"]), 512 * rng.randrange(6), self.address()
        count, stride = rng.randint(1, 2), rng.randint(1, 2)
        rest = f"0, 0, 1, {count}, {stride}, 1, False" if self.new else f"0, {count}, {stride}, 0, 0, False, inc"
        read = Touch.of(("cbuf", core), "read", bursts(src, count, 512, 512 * stride))
        write = Touch.of((space, core), "write", bursts(dst, count, 512, 512))
        text = f"load_cbuf_to_{space}({space}(int8, {dst}), cbuf(int8, {src}), {rest})"
        return Step(core, text, Op("work", "MTE1", touches=[read, write]))

    def mad(self, core, tile=None, unit_flag=0):
        rng = self.rng
        (c, m, n), a, b, fresh = tile or rng.choice(TILES), *rng.choices([0, 512, 2560], k=2), rng.random() < 0.3
        pointers = f"cc(int32, {c}), ca(int8, {a}), cb(int8, {b})"
        touches = [
            Touch.of(("ca", core), "read", bursts(a, 1, 32 * m, 0)),
            Touch.of(("cb", core), "read", bursts(b, 1, 32 * n, 0)),
            Touch.of(("cc", core), "write", bursts(c, 1, 4 * m * n, 0)),
        ]
        op = Op("work", "M", touches=touches, large=m // 16 * (n // 16) >= 10, unit_flag=unit_flag)
        return Step(core, f"mad({pointers}, {m}, 32, {n}, {unit_flag}, False, False, {fresh})", op)

    def fixpipe(self, core, tile=None, unit_flag=0):
        rng = self.rng
        src, m, n = tile or rng.choice(TILES)
        rows, columns, array = (m, n, "h") if tile else (rng.randint(1, 4), rng.choice([16, min(n, 32)]), self.array())
        dst, pitch = self.address() + (rng.choice([0, 16384]) if tile else 0), 64 * (rows + rng.randint(0, 1))
        operands = f"cc(int32, {src}), 0, {columns}, {rows}, {pitch // (4 if self.new else 32)}, {m}"
        vectors = [other for other in self.cores if other.block == core.block and other.kind == "vector"]
        memory, kind = ("gm", array), "write"
        if self.new and vectors and rng.random() < 0.5:
            memory = "ubuf", rng.choice(vectors)
            rest = f"0, {memory[1].subblock}, 0, {unit_flag}, *[0] * 15"
            text = f"copy_matrix_cc_to_ub(ubuf(int32, {dst}), {operands}, {rest})"
        else:
            rest = f"0, 0, {unit_flag}, *[0] * 15" if self.new else f"{unit_flag}, NoQuant, 0, False, False"
            text, kind = self.atomic(f"copy_matrix_cc_to_gm({array} + {dst // 4}, {operands}, {rest})")
        read = Touch.of(("cc", core), "read", bursts(src, columns // 16, 64 * rows, 64 * m))
        write = Touch.of(memory, kind, bursts(dst, columns // 16, 64 * rows, pitch))
        return Step(core, text, Op("work", "FIX", touches=[read, write], unit_flag=unit_flag))

    def handshake(self, core):
        """One tile from M to FIX by unit flags; now and then with a bit that never flips."""
        rng, tile = self.rng, self.rng.choice(TILES)
        mads = [self.mad(core, tile, flag) for flag in [2] * rng.randint(0, 2) + [3 if rng.random() < 0.97 else 2]]
        return mads + [self.fixpipe(core, tile, flag) for flag in [2] * (rng.random() < 0.2) + [3]]
