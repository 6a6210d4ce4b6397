import random
import re

import pytest

import cceinterp as ci
from tests.timing.kernels import execute, launch_add, profile


def advised(source):
    """The line numbers of each piece of advice."""

    def launch():
        with ci.options(keep_going=True):
            execute(source)

    pieces = [piece for piece in profile(launch).split("advice: ")[1:] if "nothing that is not ordered" in piece]
    return sorted([int(number) for number in re.findall(r"<program>:(\d+)", piece)] for piece in pieces)


def without(source, numbers):
    lines = source.split("\n")
    return "\n".join(re.sub(r"\S.*", "pass", line) if n in numbers else line for n, line in enumerate(lines, 1))


def clean(source):
    with ci.options(keep_going=True):
        return not execute(source)["report"].diagnostics


def program(body, core="vector", blocks=1):
    lines = [f"    {line}" for line in body.strip("\n").split("\n")]
    launch = f"report = kernel[{blocks}](np.zeros(4096, np.float32))"
    return "\n".join([f'@ci.kernel(core="{core}")', "def kernel(x):", *lines, launch])


def marked(source):
    """The lines that end in `# idle N` for each N."""
    found = {}
    for number, line in enumerate(source.split("\n"), 1):
        if mark := re.search(r"# idle (\d)", line):
            found.setdefault(mark[1], []).append(number)
    return list(found.values())


LOAD, STORE = (
    "copy_gm_to_ubuf(ubuf(float32, 0), x, 0, 1, 8, 0, 0)",
    "copy_ubuf_to_gm(x, ubuf(float32, 0), 0, 1, 8, 0, 0)",
)
ABS = "vabs(ubuf(float32, 0), ubuf(float32, 0), 1, 1, 1, 8, 8)"
CASES = {
    "a barrier before a flag": program(f"""
{LOAD}
pipe_barrier(PIPE_MTE2)  # idle 1
set_flag(PIPE_MTE2, PIPE_V, 0)
wait_flag(PIPE_MTE2, PIPE_V, 0)
{ABS}
pipe_barrier(PIPE_V)
{ABS}
"""),
    "two barriers, of which either will do": program(f"""
{LOAD}
pipe_barrier(PIPE_ALL)  # idle 1
pipe_barrier(PIPE_ALL)  # idle 2
{ABS}
"""),
    "needed only from one round to the next": program(f"""
for _ in range(2):
    {LOAD}
    pipe_barrier(PIPE_ALL)
    {ABS}
    pipe_barrier(PIPE_ALL)
"""),
    "primed flags go together": program("""
set_flag(PIPE_MTE3, PIPE_V, 1)  # idle 1
for _ in range(3):
    wait_flag(PIPE_MTE3, PIPE_V, 1)  # idle 1
    vector_dup(ubuf(float32, 0), 0, 1, 1, 1, 8, 8)
    pipe_barrier(PIPE_V)
    set_flag(PIPE_MTE3, PIPE_V, 1)  # idle 1
wait_flag(PIPE_MTE3, PIPE_V, 1)  # idle 1
"""),
    "a helper that one caller needs": program(f"""
def barrier():
    pipe_barrier(PIPE_ALL)
barrier()
{LOAD}
barrier()
{ABS}
"""),
    "needed on one core only": program(
        f"""
{LOAD}
pipe_barrier(PIPE_ALL)
if get_block_idx() == 2:
    {ABS}
set_mask_norm()
""",
        blocks=3,
    ),
    "the barrier that ends a kernel": program(f"{LOAD}\npipe_barrier(PIPE_ALL)"),
    "needed only by another core": program(
        f"""
set_ffts_base_addr(0)
if get_block_idx() == 0:
    {LOAD}
    set_flag(PIPE_MTE2, PIPE_MTE3, 0)
    wait_flag(PIPE_MTE2, PIPE_MTE3, 0)
    {STORE}
    set_flag(PIPE_MTE3, PIPE_V, 0)
    wait_flag(PIPE_MTE3, PIPE_V, 0)
ffts_cross_core_sync(PIPE_V, 1)
wait_flag_dev(0)
pipe_barrier(PIPE_MTE2)  # idle 1
copy_gm_to_ubuf(ubuf(float32, 256), x, 0, 1, 8, 0, 0)
""",
        blocks=2,
    ),
    "needed by a core that polls": program(
        f"""
flag = x.cast(uint32) + 1024
if get_block_idx():
    {LOAD}
    pipe_barrier(PIPE_ALL)
    {STORE}
    pipe_barrier(PIPE_ALL)
    st_dev(1, flag, 0)
else:
    while ld_dev(flag, 0) == 0:
        pass
    {LOAD}
""",
        blocks=2,
    ),
    "a flag that the unit flag repeats": program(
        """
create_ca_matrix(ca(half, 0), 1 | 1 << 16, 0)
create_cb_matrix(cb(half, 0), 1 | 1 << 16, 0)
set_flag(PIPE_MTE1, PIPE_M, 0)
wait_flag(PIPE_MTE1, PIPE_M, 0)
mad(cc(float32, 0), ca(half, 0), cb(half, 0), 16, 16, 16, 3, 0, 0, 1)
set_flag(PIPE_M, PIPE_FIX, 0)  # idle 1
wait_flag(PIPE_M, PIPE_FIX, 0)  # idle 1
copy_matrix_cc_to_gm(x, cc(float32, 0), 0, 16, 16, 32, 16, 3, 0, 0, False, False)
""",
        "cube",
    ),
    "Ascend C's own barrier, but not the flags of its queues": program("""
from cceinterp import ascendc as A
pipe, queue, memory = A.TPipe(), A.TQue[A.TPosition.VECIN, 1](), A.GlobalTensor[float32]()
memory.SetGlobalBuffer(x, 64)
pipe.InitBuffer(queue, 1, 256)
tile = queue.AllocTensor[float32]()
A.DataCopy(tile, memory, 64)
A.PipeBarrier[PIPE_MTE2]()  # idle 1
queue.EnQue(tile)
tile = queue.DeQue[float32]()
queue.FreeTensor(tile)
"""),
    "large mads need no barrier, and small ones do": program(
        """
create_ca_matrix(ca(half, 0), 1 | 4 << 16, 0)
create_cb_matrix(cb(half, 0), 1 | 4 << 16, 0)
pipe_barrier(PIPE_ALL)
for first in (1, 0):
    mad(cc(float32, 0), ca(half, 0), cb(half, 0), 64, 16, 64, 0, 0, 0, first)
    pipe_barrier(PIPE_M)  # idle 1
for first in (1, 0):
    mad(cc(float32, 0x8000), ca(half, 0), cb(half, 0), 16, 16, 16, 0, 0, 0, first)
    pipe_barrier(PIPE_M)
""",
        "cube",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_marked_lines_are_advised_and_removing_them_leaves_the_kernel_clean(name):
    source = CASES[name]
    assert clean(source) and advised(source) == marked(source)
    assert all(clean(without(source, lines)) for lines in marked(source))


def test_it_says_when_they_can_go_only_one_at_a_time():
    source = CASES["two barriers, of which either will do"]
    assert "remove one at a time" in profile(lambda: execute(source))
    assert not clean(without(source, [line for lines in marked(source) for line in lines]))


def test_the_double_buffered_add_needs_all_its_flags():
    assert "nothing that is not ordered" not in profile(launch_add)


def test_a_barrier_that_another_launch_needs_is_not_advised():
    source = program(f"{LOAD}\npipe_barrier(PIPE_ALL)\nif get_block_num() > 1:\n    {ABS}\nset_mask_norm()")
    assert advised(source) == [[4]]
    assert advised(f"{source}\nkernel[2](np.zeros(64, np.float32))") == []


def test_there_is_no_advice_where_the_kernel_is_not_known_to_be_clean():
    source = CASES["a barrier before a flag"]
    assert advised(without(source, [8])) == []
    for options in ({"checks": False}, {"ignore": "race"}):
        with ci.options(**options):
            assert advised(without(source, [8])) == []


def random_body(rng):
    """A loop in which each instruction is ordered after the one before, in some way or in two."""

    def ub():
        return f"ubuf(float32, {rng.randrange(6) * 256})"

    def gm():
        return f"x + {rng.randrange(4) * 64}"

    choices = [
        lambda: ("MTE2", f"copy_gm_to_ubuf({ub()}, {gm()}, 0, 1, 8, 0, 0)"),
        lambda: ("MTE3", f"copy_ubuf_to_gm({gm()}, {ub()}, 0, 1, 8, 0, 0)"),
        lambda: ("V", f"vabs({ub()}, {ub()}, 1, 1, 1, 8, 8)"),
        lambda: ("V", f"vadd({ub()}, {ub()}, {ub()}, 1, 1, 1, 1, 8, 8, 8)"),
        lambda: ("S", f"{ub()}[0] = {ub()}[1]"),
    ]
    if cached := rng.random() < 0.3:
        choices += [lambda: ("S", f"p = {gm()}; dcci(p, 0); p[0] = p[1]; dcci(p, 0)")]
    work = [rng.choice(choices)() for _ in range(6)]
    lines = ["vector_dup(ubuf(float32, 0), 0, 6, 1, 1, 8, 8)", "pipe_barrier(PIPE_ALL)", "for _ in range(2):"]
    for (pipe, text), (following, _) in zip(work, work[1:] + work[:1], strict=True):
        lines.append(f"    {text}")
        for _ in range(rng.choice([1, 1, 2])):
            if rng.random() < 0.2 or pipe == following == "S":
                lines.append("    pipe_barrier(PIPE_ALL)")
            elif pipe == following:
                lines.append(f"    pipe_barrier(PIPE_{pipe})")
            else:
                flag = f"(PIPE_{pipe}, PIPE_{following}, {rng.randrange(2)})"
                lines += [f"    set_flag{flag}", f"    wait_flag{flag}"]
    return "\n".join([*lines, "set_mask_norm()"]), cached


def synchronisation(source):
    lines = list(enumerate(source.split("\n"), 1))
    return [[n, n + 1] if "set_flag" in line else [n] for n, line in lines if re.search("set_flag|barrier", line)]


@pytest.mark.parametrize("seed", range(30))
def test_in_random_kernels_the_advice_is_what_the_race_checker_lets_go(seed):
    rng = random.Random(seed)
    body, cached = random_body(rng)
    source = program(body)
    assert clean(source)
    for _ in range(3):
        removable = [lines for lines in synchronisation(source) if clean(without(source, lines))]
        advice = advised(source)
        assert all(lines in removable for lines in advice) if cached else advice == removable
        source = without(source, rng.choice(removable)) if removable else source
