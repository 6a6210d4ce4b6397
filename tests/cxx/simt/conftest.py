import re
from pathlib import Path

import pytest

import cceinterp as ci

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def hybrid(compiler):
    return ci.compile(HERE / "hybrid.cpp", core="vector", target="dav-3510")


@pytest.fixture(scope="session")
def pure(compiler):
    return ci.compile(HERE / "kernels.cpp", target="dav-3510")


@pytest.fixture
def found():
    """The code of each finding of a launch, and the `// @mark` of each of its sites."""

    def mark(site):
        return re.search(r"// @([\w-]+)", Path(site.file).read_text().splitlines()[site.line - 1])[1]

    def launch(kernel, *args):
        with ci.options(keep_going=True):
            launch.diagnostics = kernel(*args).diagnostics
        return [(each.code, *map(mark, each.sites)) for each in launch.diagnostics]

    return launch
