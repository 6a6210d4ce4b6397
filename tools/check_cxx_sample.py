"""Runs the kernel of the vendor's cube sample as it is printed, and again without each of its flag pairs.

The sample's text is the vendor's, so it is not in this repository: pass the path of a copy.
"""

from __future__ import annotations

import argparse
import re
import tempfile
from pathlib import Path

import numpy as np

import cceinterp as ci

SIDE = 32
# For each flag pair, by its pipes: the instruction that it holds back, and those that this waits for.
PAIRS = {
    b"PIPE_MTE2, PIPE_M,": (b"mad(", (b"load_gm_to_ca(", b"load_gm_to_cb(")),
    b"PIPE_M, PIPE_FIX,": (b"copy_matrix_cc_to_gm(", (b"mad(",)),
}


def multiply(source: bytes, folder: Path) -> None:
    (path := folder / "cube_kernel.cce").write_bytes(source)
    a, b = np.random.default_rng(0).integers(-9, 10, (2, SIDE, SIDE)).astype(np.float32)
    c = ci.empty((SIDE, SIDE), np.float32)
    with ci.options(strict=True):
        ci.compile(path, core="cube").mat_mul_kernel[1](ci.layouts.to_zz(a), ci.layouts.to_zn(b), c, SIDE, SIDE, SIDE)
    np.testing.assert_array_equal(c, a @ b)


def check_race(source: bytes, pair: bytes, folder: Path) -> None:
    lines = [line for line in source.splitlines(keepends=True) if pair not in line]
    try:
        multiply(b"".join(lines), folder)
    except ci.KernelError as error:
        (found,) = error.diagnostics
    else:
        raise SystemExit(f"no finding without the flags {pair.decode()}")
    later, earlier = (lines[site.line - 1].strip() for site in found.sites)
    if found.code != "race" or not later.startswith(PAIRS[pair][0]) or not earlier.startswith(PAIRS[pair][1]):
        raise SystemExit(f"the wrong finding without the flags {pair.decode()}\n{found}")
    print(f"without {pair.decode()} a race between lines {found.sites[1].line} and {found.sites[0].line}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sample", type=Path)
    kernel = re.search(rb"^// Device.*?^\}", parser.parse_args().sample.read_bytes(), re.MULTILINE | re.DOTALL)
    if kernel is None:
        raise SystemExit("that file holds no kernel")
    with tempfile.TemporaryDirectory() as folder:
        multiply(kernel[0], Path(folder))
        print("the product is right")
        for pair in PAIRS:
            check_race(kernel[0], pair, Path(folder))


if __name__ == "__main__":
    main()
