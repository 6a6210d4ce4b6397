"""Loads, stores and predicates, against plain loops over the manual's descriptions."""

import numpy as np
import pytest

from cceinterp import cce
from cceinterp.cce import *
from tests.harness import noise, run

UB = noise(1, 8192)
OUT, MASKS = 4096, 3072  # where results go, and where random predicates lie
BITS = np.unpackbits(UB[MASKS : MASKS + 96], bitorder="little").reshape(3, 256).tolist()


def after(body, memory=UB):
    """UB after `body` has run as a vector function."""

    def kernel():
        with __VEC_SCOPE__:
            body()

    return run(kernel, target="dav-3510", memory={"ubuf": memory}).memory["ubuf"][: len(memory)]


def loaded(address=0, make=vector_u8):
    vlds(register := make(), ubuf(uint8, address), 0, NORM)
    return register


def predicate(number):
    plds(result := vector_bool(), ubuf(uint32, MASKS), 32 * number, NORM)
    return result


def shown(body, memory=UB):
    """The bytes of the data registers that `body` returns, one after the other."""
    registers = []

    def storing():
        registers.extend(body())
        for n, register in enumerate(registers):
            vsts(register, ubuf(uint8, OUT), 256 * n, NORM_B8, pset_b8(PAT_ALL))

    return after(storing, memory)[OUT : OUT + 256 * len(registers)].tolist()


def bits_of(body):
    """The bits of the predicates that `body` returns."""
    results = []

    def storing():
        results.extend(body())
        for n, result in enumerate(results):
            psts(result, ubuf(uint32, OUT), 32 * n, NORM)

    stored = after(storing)[OUT : OUT + 32 * len(results)]
    return np.unpackbits(stored, bitorder="little").reshape(-1, 256).tolist()


def elements(address, size, count):
    return [UB[address + n * size : address + (n + 1) * size].tolist() for n in range(count)]


def flat(pieces):
    return [byte for piece in pieces for byte in piece]


def changed(writes, memory=UB):
    expected = memory.tolist()
    for address, values in writes:
        expected[address : address + len(values)] = values
    return expected


LOADS = {
    "NORM": (1, lambda e: e[:256]),
    "BLK": (32, lambda e: [e[0]] * 8),
    **{f"BRC_B{8 * s}": (s, lambda e, s=s: [e[0]] * (256 // s)) for s in (1, 2, 4)},
    **{f"E2B_B{8 * s}": (s, lambda e, s=s: [x * (32 // s) for x in e[:8]]) for s in (2, 4)},
    **{f"US_B{8 * s}": (s, lambda e, s=s: [x * 2 for x in e[: 128 // s]]) for s in (1, 2)},
    **{f"DS_B{8 * s}": (s, lambda e, s=s: e[: 512 // s : 2]) for s in (1, 2)},
    **{f"UNPK_B{8 * s}": (s, lambda e, s=s: [x + [0] * s for x in e[: 128 // s]]) for s in (1, 2, 4)},
    "UNPK4_B8": (1, lambda e: [[*x, 0, 0, 0] for x in e[:64]]),
    **{f"DINTLV_B{8 * s}": (s, lambda e, s=s: e[: 512 // s : 2] + e[1 : 512 // s : 2]) for s in (1, 2, 4)},
}


@pytest.mark.parametrize("dist", LOADS)
def test_load_distributions(dist):
    def body():
        registers = [vector_f16() for _ in range(1 + dist.startswith("DINTLV"))]
        vlds(*registers, ubuf(half, 64), 16, getattr(cce, dist))
        return registers

    size, spread = LOADS[dist]
    assert shown(body) == flat(spread(elements(96, size, 512 // size)))


@pytest.mark.parametrize(
    ("dist", "size", "kept"),
    [
        *((NORM_B8, 1, 1), (NORM_B16, 2, 2), (NORM_B32, 4, 4)),
        *((PK_B16, 2, 1), (PK_B32, 4, 2), (PK_B64, 8, 4), (PK4_B32, 4, 1)),
    ],
)
def test_stores_write_their_active_lanes(dist, size, kept):
    got = after(lambda: vsts(loaded(), ubuf(float32, OUT), 8, dist, predicate(0)))
    lanes = enumerate(elements(0, size, 256 // size))
    assert got.tolist() == changed((OUT + 32 + n * kept, lane[:kept]) for n, lane in lanes if BITS[0][n * size])


@pytest.mark.parametrize("size", [1, 2, 4])
def test_first_elements_and_pairs_are_stored_whatever_the_predicate(size):
    def body():
        none = pset_b8(PAT_ALLF)
        vsts(loaded(), ubuf(uint8, OUT), 3 * size, getattr(cce, f"ONEPT_B{8 * size}"), none)
        vsts(loaded(0), loaded(256), ubuf(uint8, OUT), 32, getattr(cce, f"INTLV_B{8 * size}"), none)

    pairs = zip(elements(0, size, 256 // size), elements(256, size, 256 // size), strict=True)
    expected = [(OUT + 3 * size, UB[:size].tolist()), (OUT + 32, flat(a + b for a, b in pairs))]
    assert after(body).tolist() == changed(expected)


def test_post_update_moves_the_variables_after_the_access():
    source, target, left = variable(ubuf(half, 0)), variable(ubuf(half, OUT)), variable(300)

    def body():
        for _ in range(4):
            vlds(value := vector_f16(), source, 256, NORM, POST_UPDATE)
            vsts(value, target, 128, NORM_B16, plt_b16(left, POST_UPDATE), POST_UPDATE)

    expected = [(OUT + 256 * n, UB[512 * n : 512 * n + size].tolist()) for n, size in enumerate((256, 256, 88))]
    assert after(body).tolist() == changed(expected)
    assert (int(source.value), int(target.value), left.value) == (2048, OUT + 1024, 0)


def test_strided_blocks():
    def load():
        vsldb(value := vector_u32(), ubuf(uint32, 32), 3 << 16 | 2, plt_b32(41))
        return [value]

    assert shown(load) == flat(UB[96 + 96 * n :][:32].tolist() for n in range(6)) + [0] * 64
    target = variable(ubuf(uint16, OUT))
    got = after(lambda: vsstb(loaded(0, vector_u16), target, 2 << 16 | 5, predicate(0), POST_UPDATE))
    lanes = enumerate(elements(0, 2, 128))
    assert got.tolist() == changed((OUT + n // 16 * 64 + n % 16 * 2, lane) for n, lane in lanes if BITS[0][2 * n])
    assert int(target.value) == OUT + 160


@pytest.mark.parametrize(("size", "width"), [(1, 2), (2, 2), (2, 4), (4, 4)])
def test_gathers_and_scatters(size, width):
    memory, indices = UB.copy(), np.random.default_rng(2).permutation(400)[: 256 // width]
    memory[2048:2304] = indices.astype(f"u{width}").view(np.uint8)
    dtype, make = np.dtype(f"u{size}"), getattr(cce, f"vector_u{8 * width}")
    active = [(n, int(index)) for n, index in enumerate(indices) if BITS[0][n * width]]

    def gather():
        instruction = vgather2_bc if (size, width) == (2, 4) else vgather2
        instruction(value := make(), ubuf(dtype, 32), loaded(2048, make), predicate(0))
        return [value]

    table = elements(32, size, 400)
    assert shown(gather, memory) == changed([(n * width, table[i]) for n, i in active], np.zeros(256, np.uint8))
    got = after(lambda: vscatter(loaded(0, make), ubuf(dtype, OUT), loaded(2048, make), predicate(0)), memory)
    assert got.tolist() == changed([(OUT + i * size, UB[n * width :][:size].tolist()) for n, i in active], memory)


def test_gathered_blocks():
    memory, offsets = UB.copy(), [64, 0, 992, 64, 32, 128, 1 << 30, 1 << 31]
    memory[2048:2080] = np.array(offsets, np.uint32).view(np.uint8)

    def body():
        vgatherb(value := vector_f32(), ubuf(float32, 32), loaded(2048, vector_u32), plt_b32(6))
        return [value]

    assert shown(body, memory) == flat(UB[32 + offset :][:32].tolist() for offset in offsets[:6]) + [0] * 64


def test_an_unaligned_stream_copies_any_bytes():
    def body():
        source, target = variable(ubuf(half, 18)), variable(ubuf(half, OUT + 6))
        vldas(reading := vector_align(), source)
        writing, value = vector_align(), vector_f16()
        for count in (128, 5, 3, 100):
            vldus(value, reading, source, count, POST_UPDATE)
            vstus(writing, count, value, target, POST_UPDATE)
        vstas(writing, target, 0)

    assert after(body).tolist() == changed([(OUT + 6, UB[18 : 18 + 472].tolist())])


def test_address_registers_follow_the_loops():
    def body():
        value, reading, writing = vector_u32(), vector_align(), vector_align()
        for _ in hardware_loop(2):
            for _ in hardware_loop(3):
                vld(value, ubuf(uint32, 0), vag_b32(8, 128), NORM)
                vst(value, ubuf(uint32, OUT), vag_b32(192, 64), NORM_B32, pset_b32(PAT_ALL))
        for _ in hardware_loop(3):
            vlda(reading, ubuf(uint32, 4), offset := vag_b32(5))
            vldu(value, reading, offset, ubuf(uint32, 4), 0)
            vstu(writing, offset, value, ubuf(uint32, OUT + 2056), POST_UPDATE)
        vsta(writing, ubuf(uint32, OUT + 2056), offset)

    rows = [(OUT + 768 * i + 256 * j, UB[32 * i + 512 * j :][:256].tolist()) for i in range(2) for j in range(3)]
    assert after(body).tolist() == changed([*rows, (OUT + 2056, UB[4:64].tolist())])


def test_squeezed_lanes_are_appended_at_ar():
    def kernel():
        with __VEC_SCOPE__:
            sprclr(SPR_AR)
            packed, writing = vector_u16(), vector_align()
            for n in range(3):
                vsqz(packed, loaded(256 * n, vector_u16), predicate(n), MODE_STORED)
                vstur(writing, packed, ubuf(uint16, OUT + 2), POST_UPDATE)
            vstar(writing, ubuf(uint16, OUT + 2))
            sprsts(SPR_AR, ubuf(uint32, 8000), 4)
        return get_ar()

    kept = flat(lane for n in range(3) for i, lane in enumerate(elements(256 * n, 2, 128)) if BITS[n][2 * i])
    outcome = run(kernel, target="dav-3510", memory={"ubuf": UB})
    assert outcome.value == len(kept)
    count = list(len(kept).to_bytes(4, "little"))
    assert outcome.memory["ubuf"][: len(UB)].tolist() == changed([(OUT + 2, kept), (8004, count)])


def spread(lanes, size):
    return [int(bit % size == 0 and lanes(bit // size)) for bit in range(256)]


@pytest.mark.parametrize("size", [1, 2, 4])
def test_patterns_and_counts(size):
    count = 256 // size
    firsts = {PAT_ALL: count, PAT_VL1: 1, PAT_VL3: 3, PAT_VL64: 64, PAT_H: count // 2, PAT_Q: count // 4, PAT_ALLF: 0}
    pset, plt = (getattr(cce, f"{name}_b{8 * size}") for name in ("pset", "plt"))
    got = bits_of(lambda: [*map(pset, firsts), plt(37), plt(1000), pset(PAT_M3), pset(PAT_M4)])
    expected = [spread(n.__gt__, size) for n in (*firsts.values(), 37, 1000)]
    assert got == [*expected, spread(lambda i: i % 3 == 0, size), spread(lambda i: i % 4 == 0, size)]


def results_of(instruction, count, *arguments):
    def body():
        results = [vector_bool() for _ in range(count)]
        instruction(*results, *(predicate(given) if type(given) is int else given for given in arguments))
        return results

    return bits_of(body)


def test_logic_on_predicates():
    triples = list(zip(*BITS, strict=True))
    assert results_of(pand, 1, 0, 1, 2) == [[a & b & m for a, b, m in triples]]
    assert results_of(por, 1, 0, 1, 2) == [[(a | b) & m for a, b, m in triples]]
    assert results_of(pxor, 1, 0, 1, 2) == [[(a ^ b) & m for a, b, m in triples]]
    assert results_of(psel, 1, 0, 1, 2) == [[a if m else b for a, b, m in triples]]
    assert results_of(pnot, 1, 0, 2) == [[(1 - a) & m for a, _, m in triples]]
    assert results_of(pmov, 1, 0, 2) == [[a & m for a, _, m in triples]]
    assert results_of(pmov, 1, 0) == [BITS[0]]


def test_packing_predicates():
    assert results_of(ppack, 1, 0, LOWER) == [BITS[0][::2] + [0] * 128]
    assert results_of(ppack, 1, 0, HIGHER) == [[0] * 128 + BITS[0][::2]]
    assert results_of(punpack, 1, 0, LOWER) == [flat([bit, 0] for bit in BITS[0][:128])]
    assert results_of(punpack, 1, 0, HIGHER) == [flat([bit, 0] for bit in BITS[0][128:])]


@pytest.mark.parametrize("size", [1, 2, 4])
def test_interleaving_predicates(size):
    first, second = ([bits[n : n + size] for n in range(0, 256, size)] for bits in BITS[:2])
    woven = flat(a + b for a, b in zip(first, second, strict=True))
    assert results_of(getattr(cce, f"pintlv_b{8 * size}"), 2, 0, 1) == [woven[:256], woven[256:]]
    both = first + second
    assert results_of(getattr(cce, f"pdintlv_b{8 * size}"), 2, 0, 1) == [flat(both[::2]), flat(both[1::2])]


def test_predicates_from_and_to_other_places():
    def body():
        results = [vector_bool() for _ in range(3)]
        plds(results[0], ubuf(uint32, MASKS), 16, US)
        plds(results[1], ubuf(uint32, MASKS), 0, DS)
        movvp(results[2], loaded(MASKS, vector_u32), 5)
        set_vector_mask(1, 6)
        return [*results, movp_b16(), movp_b32()]

    assert bits_of(body) == [
        flat([bit] * 2 for bit in BITS[0][128:]),
        (BITS[0] + BITS[1])[::2],
        flat([bit] * 4 for bit in BITS[1][64:128]),
        [int(n // 2 in (1, 2, 64)) for n in range(256)],
        [int(n // 4 in (1, 2)) for n in range(256)],
    ]

    def store():
        psts(predicate(0), ubuf(uint32, OUT), 16, PK)
        target, writing = variable(ubuf(uint32, OUT + 40)), vector_align()
        for n in range(2):
            pstu(writing, predicate(n), target)
        vstas(writing, target, 0)

    packed = [np.packbits(bits, bitorder="little").tolist() for bits in (BITS[0][::2], (BITS[0] + BITS[1])[::4])]
    assert after(store).tolist() == changed([(OUT + 16, packed[0]), (OUT + 40, packed[1])])


def test_the_scalar_unit_of_a_function_sees_its_stores():
    def body():
        vsts(loaded(), ubuf(uint8, OUT), 0, NORM_B8, pset_b8(PAT_ALL))
        mem_bar(VST_LD)
        ubuf(uint8, 8000)[0] = ubuf(uint8, OUT)[7] ^ 1

    assert after(body).tolist() == changed([(OUT, UB[:256].tolist()), (8000, [UB[7] ^ 1])])
