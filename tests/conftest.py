import contextlib
import io
from dataclasses import dataclass

import pytest

from cceinterp._cli.main import main

pytest_plugins = ["pytester"]


def pytest_addoption(parser):
    parser.addoption("--bless", action="store_true", help="rewrite the stored expected outputs")


@dataclass
class Finished:
    status: int
    out: str
    err: str


@pytest.fixture
def cli():
    """Runs the command line in this process."""

    def run(*words):
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                status = main([str(word) for word in words])
            except SystemExit as leaving:
                status = leaving.code
        return Finished(status, out.getvalue(), err.getvalue())

    return run


@pytest.fixture
def snapshot(request):
    """Compares text with a stored file, which --bless rewrites."""

    def compare(path, text):
        if request.config.option.bless:
            path.write_text(text, encoding="utf-8", newline="\n")
        assert text == path.read_text(encoding="utf-8")

    return compare
