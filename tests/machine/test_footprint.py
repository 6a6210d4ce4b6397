import itertools
import random

from cceinterp._memory import footprint


def draw(rng):
    shape = tuple(rng.randint(1, 4) for _ in range(rng.randint(1, 3)))
    strides, size = tuple(rng.choice([0, 1, 4, 8, 20, -8, 64, 300]) for _ in shape), rng.choice([1, 4, 32])
    starts = [
        sum(i * s for i, s in zip(index, strides, strict=True)) for index in itertools.product(*map(range, shape))
    ]
    return footprint.strided(shape, strides, size), {start - min(starts) + n for start in starts for n in range(size)}


def test_footprints_agree_with_sets_of_bytes():
    rng = random.Random(0)
    for _ in range(2000):
        (a, in_a), (b, in_b), delta = draw(rng), draw(rng), rng.randint(-100, 100)
        common = in_a & {byte + delta for byte in in_b}
        assert (a.size, a.span, footprint.common_bytes(a, b, delta)) == (len(in_a), max(in_a) + 1, len(common))
        runs = zip(*footprint.intersection(a, b, delta), strict=True)
        assert {byte for start, end in runs for byte in range(start, end)} == common
        assert set(a.pages(delta + 100, 4)) == {byte + delta + 100 >> 4 for byte in in_a}
