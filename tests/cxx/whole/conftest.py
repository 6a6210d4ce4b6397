import json
import re
from pathlib import Path
from typing import NamedTuple

import pytest

from cceinterp._cli.main import main

PROGRAMS = Path(__file__).parent / "programs"


class ProgramRun(NamedTuple):
    status: int
    out: str
    err: str
    diagnostics: list
    launches: list

    @property
    def found(self):
        """Each finding as its severity, its code, and the `// @mark` on the line of each site."""
        return [(d["severity"], d["code"], *map(_mark, d["sites"])) for d in self.diagnostics]


def _mark(site):
    line = Path(site["file"]).read_text(errors="replace").splitlines()[site["line"] - 1]
    return match[1] if (match := re.search(r"// @([\w-]+)", line)) else line.strip()


@pytest.fixture
def run(compiler, capfd, tmp_path, monkeypatch):
    """`cceinterp run`, from programs/, with the output of `main` captured too."""
    monkeypatch.chdir(PROGRAMS)
    monkeypatch.delenv("CCEINTERP_TOOLKIT", raising=False)
    monkeypatch.delenv("ASCEND_HOME_PATH", raising=False)

    def run(*words):
        report = tmp_path / "report.json"
        report.unlink(missing_ok=True)
        status = main(["run", "--json", str(report), *map(str, words)])
        data = json.loads(report.read_text()) if report.exists() else {"diagnostics": [], "launches": []}
        return ProgramRun(status, *capfd.readouterr(), data["diagnostics"], data["launches"])

    return run
