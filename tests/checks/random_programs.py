"""Random programs: work is drawn, synchronised at random until it is race-free, and then often damaged a little."""

import random
from dataclasses import replace

from tests.checks.random_work import Step, Work
from tools.ordering_oracle import Core, Op, Oracle

KINDS = {"vector": [("vector", 0)], "cube": [("cube", 0)], "mix": [("cube", 0), ("vector", 0), ("vector", 1)]}
HEADER = """\
def kernel(g, h, results):
    me = get_block_idx(), "cube" if is_cube() else "vector", get_subblockid()
    seen = results[me] = []
    set_ffts_base_addr(0)"""


class RandomProgram:
    """`steps` interleaves all cores in an order in which they could run; a core's own are in program order."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.target, self.kind = rng.choice(["dav-c220", "dav-c220", "dav-3510"]), rng.choice(list(KINDS))
        self.new = self.target == "dav-3510"
        self.blocks = rng.choice({"vector": [1, 1, 2, 4], "cube": [1, 1, 2, 3], "mix": [1, 1, 2]}[self.kind])
        self.waves = self.blocks > 2 and rng.random() < 0.15  # on a chip with one core
        self.cores = [Core(block, *kind) for block in range(self.blocks) for kind in KINDS[self.kind]]
        self.steps, self.groups, self.counters = [], [], {}
        work = Work(rng, self.target, self.cores)
        for _ in range(rng.randint(3, 12)):
            self.steps += work.draw(rng.choice(self.cores))
        self.synchronise()
        if self.groups and rng.random() < 0.65:
            self.damage()

    def oracle(self, steps=None):
        steps = self.steps if steps is None else steps
        for step in steps:
            step.op.in_order = self.new and (step.op.what, step.op.pipe) == ("work", "V")
        return Oracle({core: [step.op for step in steps if step.core == core] for core in self.cores}, self.waves)

    def source(self):
        """The kernel's text, and the Op of each of its lines."""
        lines, ops = HEADER.splitlines(), {}
        for core in self.cores:
            if own := [step for step in self.steps if step.core == core]:
                lines.append(f"    if me == {tuple(core)}:")
                ops.update((len(lines) + n, step.op) for n, step in enumerate(own, 1))
                lines += [f"        {step.text}" for step in own]
        return "\n".join([*lines, ""]), ops

    def pipes(self, core):
        if core.kind == "vector":
            return ["S", "V", "MTE2", "MTE3"]
        return ["S", "M", "MTE1", "MTE2", "FIX"] + ["MTE3"] * (not self.new)

    def has_flag(self, core, source, waiter):
        if source == waiter:
            return source in ("V", "FIX")
        if core.kind == "vector" or self.new:
            return True
        if "S" in (source, waiter):
            return (source, waiter) in (("M", "S"), ("FIX", "S"), ("S", "MTE2"))
        return {source, waiter} != {"M", "MTE3"}

    def synchronise(self):
        oracle = self.oracle()
        for _ in range(40):
            place = {step.op: n for n, step in enumerate(self.steps)}
            races = {tuple(sorted((place[a], place[b]))) for a, b in oracle.races()}
            if oracle.stuck or not races:
                return
            first, last = min(races, key=lambda pair: (pair[1], -pair[0]))
            group = self.remedy(self.steps[first], self.steps[last])
            places = sorted(self.rng.choices([first + 1, last, self.rng.randint(first + 1, last)], k=len(group)))
            steps = self.steps.copy()
            for at, step in reversed(list(zip(places, group, strict=True))):
                steps.insert(at, step)
            if len(self.counters) <= 16 and not (tried := self.oracle(steps)).stuck and not tried.misuse:
                self.steps, oracle = steps, tried
                self.groups.append(group)

    def remedy(self, a, b):
        """Steps that, between the two, should order them."""
        before, after = (self.dcci(step) for step in (a, b))
        if a.core == b.core:
            return before + self.within(a.core, a.op.pipe, b.op.pipe) + after
        return before + self.between(a.core, a.op.pipe, b.core, b.op.pipe) + after

    def dcci(self, step):
        touch = step.op.touches[0]
        if step.op.pipe != "S" or touch.memory[0] != "gm" or self.rng.random() < 0.2:
            return []
        if self.rng.random() < 0.3:
            return [Step(step.core, "dcci(g, ENTIRE_DATA_CACHE)", Op("dcci", "S"))]
        return [Step(step.core, f"dcci(g + {touch.first // 4}, SINGLE_CACHE_LINE)", Op("dcci", "S", touch.line))]

    def within(self, core, source, waiter):
        rng = self.rng
        choice = rng.random()
        if choice < 0.25:
            middle = rng.choice(self.pipes(core))
            return self.within(core, source, middle) + self.within(core, middle, waiter)
        if source == waiter != "S" and choice < 0.9:
            return [barrier(core, source)]
        if self.new and choice < 0.7:
            number, mode = rng.randrange(3), rng.random() < 0.1
            return [
                Step(core, f"{name}(PIPE_{pipe}, {number}, {mode})", Op(what, pipe, (number, mode)))
                for pipe in (source, waiter)
                for name, what in (("get_buf", "lock"), ("rls_buf", "unlock"))
            ]
        if choice > 0.95 or not self.has_flag(core, source, waiter):
            return [barrier(core, "ALL")]
        key = source, waiter, rng.choice([0, 0, 1, 7])
        operands = f"(PIPE_{source}, PIPE_{waiter}, {key[2]})"
        pair = [Step(core, f"set_flag{operands}", Op("set", source, key))]
        pair.insert(rng.random() < 0.8, Step(core, f"wait_flag{operands}", Op("wait", waiter, key)))
        return pair

    def between(self, sender, source, receiver, waiter):
        rng = self.rng
        block = [core for core in self.cores if core.block == sender.block]
        if sender.kind == receiver.kind:
            pair = (
                block if self.kind == "mix" else [core for core in self.cores if core.block // 2 == sender.block // 2]
            )
            mode = int(sender.kind == "vector" and receiver in pair and rng.random() < 0.7)
            senders = receivers = [core for core in (pair if mode else self.cores) if core.kind == sender.kind]
        elif sender.block != receiver.block:
            middle = rng.choice([core for core in block if core.kind == receiver.kind])
            pipe = rng.choice(self.pipes(middle))
            return self.between(sender, source, middle, pipe) + self.between(middle, pipe, receiver, waiter)
        elif self.new and rng.random() < 0.5:
            number = self.counter("intra", sender, source, receiver, waiter)
            sent, taken = number + 16 * receiver.subblock, number + 16 * sender.subblock
            return [
                Step(sender, f"set_intra_block(PIPE_{source}, {sent})", Op("signal", source, ("intra", sent))),
                Step(receiver, f"wait_intra_block(PIPE_{waiter}, {taken})", Op("await", waiter, ("intra", taken))),
            ]
        else:
            mode = 2
            senders, receivers = ([core for core in block if core.kind == end.kind] for end in (sender, receiver))
        others = rng.choice([source, *self.pipes(sender)])
        pipes = tuple(source if core == sender else others for core in senders)
        waiter = rng.choice([waiter, "S"]) if self.new else "S"
        number = self.counter(mode, sender.kind, pipes, waiter)
        config, operands = f"1 | {mode} << 4 | {number} << 8", f"PIPE_{waiter}, " * self.new + str(number)
        signals = [
            Step(core, f"ffts_cross_core_sync(PIPE_{pipe}, {config})", Op("signal", pipe, (mode, number)))
            for core, pipe in zip(senders, pipes, strict=True)
        ]
        waits = [Step(core, f"wait_flag_dev({operands})", Op("await", waiter, (number,))) for core in receivers]
        return signals + waits

    def counter(self, *use):
        """One id for each use: which count a wait takes would depend on timing if several pipes shared one."""
        return self.counters.setdefault(use, len(self.counters))

    def damage(self):
        """Tries a few small changes, and mostly prefers one that leaves exactly one race."""
        for _ in range(self.rng.choice([1, 6, 6])):
            steps = self.changed()
            oracle = self.oracle(steps)
            if len({frozenset(pair) for pair in oracle.races()}) == 1 and oracle.codes() == {"race"}:
                break
        self.steps = steps

    def changed(self):
        rng, group = self.rng, self.rng.choice(self.groups)
        if not group or (choice := rng.random()) < 0.3:
            return [step for step in self.steps if step not in group]
        victim, steps = rng.choice(group), self.steps.copy()
        at = steps.index(victim)
        del steps[at]
        if choice < 0.8:
            steps.insert(max(0, at + rng.choice([-6, -3, -2, -1, 1, 2, 3, 6])), victim)
        elif choice < 0.9 and victim.op.what == "barrier":
            steps.insert(at, barrier(victim.core, rng.choice(self.pipes(victim.core)[1:])))
        elif choice < 0.85:
            steps[at:at] = [replace(victim, op=replace(victim.op)) for _ in range(rng.choice([2, 15, 16]))]
        return steps


def barrier(core, pipe):
    return Step(core, f"pipe_barrier(PIPE_{pipe})", Op("barrier", pipe))
