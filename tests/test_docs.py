"""Runs every command and code block of the manual, a page at a time, in a copy of the checkout.

- A block after `<!-- file: NAME -->` is saved under that name first.
- A `python` block is a whole program, unless it is saved inside the package. It must be clean, or draw the finding
  that its `# expect: CODE` lines mark.
- In a `console` block, `$ ` starts a command, `(cce) ` is typed at the debugger, and the rest is the output. A line of
  only `...` stands for any lines, and `...` within a line for any text of that line. Each command shows something.
- The commands of an `sh` block must succeed, but for those that install or test: .ci/run runs the README's.
- A block after `<!-- needs: clang -->` is skipped where there is no compiler, with the rest of its page.
- A block after `<!-- needs: toolkit -->` runs only with CCEINTERP_TOOLKIT set, which stands in for `~/asc-devkit`.
- `<!-- copy: PATH without PATTERN -->` first copies a file to the working directory, less the lines that match.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("programs/**/*.md")]
BLOCK = re.compile(r"((?:^<!-- [^\n]* -->\n)*)^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
WITH_CODE = sorted(page for page in PAGES if any(b[1] != "text" for b in BLOCK.findall(page.read_text("utf-8"))))


def shell(folder, command, typed=""):
    program, *words = shlex.split(command, comments=True)
    words = [os.environ["CCEINTERP_TOOLKIT"] if word == "~/asc-devkit" else word for word in words]
    start = {"cceinterp": [sys.executable, "-m", "cceinterp"], "python": [sys.executable]}[program]
    environment = os.environ | {"PYTHONPATH": str(folder), "PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"}
    streams = {"input": typed, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    return subprocess.run([*start, *words], cwd=folder, env=environment, **streams)


def check_program(folder, name, text):
    done = shell(folder, f"cceinterp run {name} --strict --json found.json")
    found = json.loads((folder / "found.json").read_text())["diagnostics"]
    marks = {n: m[1] for n, line in enumerate(text.splitlines(), 1) if (m := re.search(r"# expect: (\S+)", line))}
    if marks:
        assert {found[0]["code"]} == set(marks.values()), done.stdout
        assert marks.keys() <= {place["line"] for site in found[0]["sites"] for place in site["stack"]}, done.stdout
    else:
        assert done.returncode == 0 or "raises_finding" in text, done.stdout
        assert "Traceback" not in done.stdout, done.stdout


def line_pattern(line):
    if line == "...":
        return r"(?:.*\n)*?"
    return ".*".join(map(re.escape, re.split(r"(?<!\.)\.\.\.(?!\.)", line.rstrip()))) + r"\n"


def check_session(folder, text):
    for session in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        command, _, expected = session.partition("\n")
        typed = "".join(f"{line}\n" for line in re.findall(r"^\(cce\) ?(.*)$", expected, re.MULTILINE))
        shown = "\n".join(line.rstrip() for line in shell(folder, command, typed).stdout.splitlines())
        lines = expected.strip().split("\n")
        output = "".join(line for line in lines if not line.startswith("(cce)"))
        assert len(re.findall(r"\w", output)) >= 8, f"$ {command} shows nothing that could be wrong"
        pattern = "".join(map(line_pattern, lines))
        assert re.fullmatch(rf"{pattern}(\(cce\))?\s*", shown.strip() + "\n"), f"$ {command}\n{shown}"


@pytest.mark.parametrize("page", WITH_CODE, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_code_blocks(page, tmp_path):
    for folder in ("cceinterp", "isa", "docs", "programs", "tools"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for comments, language, text in BLOCK.findall(page.read_text("utf-8")):
        if "needs: toolkit" in comments and not os.environ.get("CCEINTERP_TOOLKIT"):
            continue
        if copied := re.search(r"copy: (\S+) without (\S+)", comments):
            lines = (ROOT / copied[1]).read_text("utf-8").splitlines(keepends=True)
            kept = "".join(line for line in lines if not re.search(copied[2], line))
            (tmp_path / Path(copied[1]).name).write_text(kept, encoding="utf-8")
        if "needs: clang" in comments:
            from tests.cxx.conftest import require_compiler

            require_compiler()
        saved = re.search(r"file: (\S+)", comments)
        name = saved[1] if saved else "block.py"
        assert saved or language in ("python", "console", "sh", "text"), f"nothing runs this {language} block"
        if saved or language == "python":
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        if language == "python" and not name.startswith("cceinterp/"):
            check_program(tmp_path, name, text)
        elif language == "console":
            check_session(tmp_path, text)
        elif language == "sh":
            for command in re.split(r"\n| && ", text.strip()):
                if not command.startswith(("pip ", "pytest", "apt ", "git ")):
                    done = shell(tmp_path, command)
                    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    text = BLOCK.sub("", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", re.sub(r"`[^`]*`", "", text))
    assert [target for target in targets if not (page.parent / target).exists()] == []
