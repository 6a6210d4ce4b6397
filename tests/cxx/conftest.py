import os
import re
from functools import cache
from pathlib import Path

import pytest

import cceinterp as ci
from cceinterp._cxx.build.compiler import find_compiler

KERNELS = Path(__file__).parent / "kernels"


def require_compiler():
    """Skips the test where there is none, unless a setting names one."""
    try:
        return find_compiler()
    except ci.KernelError as error:
        if os.environ.get("CCEINTERP_CLANG"):
            raise
        pytest.skip(error.diagnostics[0].message)


@pytest.fixture(scope="session")
def compiler():
    return require_compiler()


@pytest.fixture(scope="session")
def compiled(compiler):
    """The module of a file in kernels/. Tests share a few large files, since each build takes a second."""
    return cache(lambda name, core="vector": ci.compile(KERNELS / name, core=core))


@pytest.fixture(scope="session")
def marked():
    """The place of the comment `// @mark` in kernels/."""
    return {
        mark: (str(path), number)
        for path in KERNELS.iterdir()
        for number, line in enumerate(path.read_text().splitlines(), 1)
        for mark in re.findall(r"// @([\w-]+)", line)
    }


@pytest.fixture
def findings():
    def launch(kernel, *args, blocks=1, **options):
        with ci.options(keep_going=True, **options):
            return kernel[blocks](*args).diagnostics

    return launch
