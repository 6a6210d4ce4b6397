"""What the timing tests launch, and how they watch it."""

import numpy as np

import cceinterp as ci
from cceinterp._diagnostics.sources import register_source
from cceinterp._machine.settings import configured
from cceinterp._timing.reports.profile import Profiler
from cceinterp.cce import *
from tests.harness import run

TILE = 2048
PRELUDE = "import numpy as np\nimport cceinterp as ci\nfrom cceinterp.cce import *\n"


@ci.kernel(core="vector")
def add(x, y, z, tiles, buffers):
    for slot in range(buffers):
        set_flag(PIPE_V, PIPE_MTE2, slot)
        set_flag(PIPE_MTE3, PIPE_V, slot)
    for step in range(tiles):
        slot, offset = step % buffers, (get_block_idx() * tiles + step) * TILE
        a, b, c = (ubuf(float32, (3 * slot + n) * TILE * 4) for n in range(3))
        wait_flag(PIPE_V, PIPE_MTE2, slot)
        copy_gm_to_ubuf(a, x + offset, 0, 1, TILE // 8, 0, 0)
        copy_gm_to_ubuf(b, y + offset, 0, 1, TILE // 8, 0, 0)
        set_flag(PIPE_MTE2, PIPE_V, slot)
        wait_flag(PIPE_MTE2, PIPE_V, slot)
        wait_flag(PIPE_MTE3, PIPE_V, slot)
        vadd(c, a, b, TILE // 64, 1, 1, 1, 8, 8, 8)
        set_flag(PIPE_V, PIPE_MTE2, slot)
        set_flag(PIPE_V, PIPE_MTE3, slot)
        wait_flag(PIPE_V, PIPE_MTE3, slot)
        copy_ubuf_to_gm(z + offset, c, 0, 1, TILE // 8, 0, 0)
        set_flag(PIPE_MTE3, PIPE_V, slot)
    for slot in range(buffers):
        wait_flag(PIPE_V, PIPE_MTE2, slot)
        wait_flag(PIPE_MTE3, PIPE_V, slot)


def launch_add(blocks=1, tiles=16, buffers=2, **options):
    x, y, z = (np.full(blocks * tiles * TILE, n, np.float32) for n in range(3))
    with ci.options(**{"timing": True} | options):
        report = add[blocks](x, y, z, tiles, buffers)
    assert not report.diagnostics and (z == 1).all()
    return report


def cycles(body, *args, core="vector", blocks=1, **options):
    """Without checks, so that a test can time what it likes."""
    with ci.options(timing=True, checks=False, **options):
        return ci.kernel(core=core)(body)[blocks](*args).cycles


def profile(launch):
    """The text of the profile of whatever `launch()` launches."""
    lines = []
    profiler = Profiler(lines.extend)
    with configured(profiler, timing=True):
        launch()
    profiler.close()
    return "\n".join("".join(text for text, _ in line) for line in lines)


def profile_of(body, *gm, **how):
    return profile(lambda: run(body, *gm, **how))


def execute(source):
    """Runs a program's text, whose lines count from 1 although it needs no imports."""
    names = {}
    exec(PRELUDE, names)
    register_source("<program>", source)
    exec(compile(source, "<program>", "exec"), names)
    return names
