"""One name means one thing."""

import ast
import re
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parent.parent


def classes():
    found = defaultdict(list)
    for path in sorted(ROOT.glob("cceinterp/**/*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ClassDef):
                found[node.name].append(path.relative_to(ROOT).as_posix())
    return found


def test_no_class_name_is_used_twice():
    assert {name: paths for name, paths in classes().items() if len(paths) > 1} == {}


def test_the_glossary_names_classes_that_exist():
    named = set(re.findall(r"\(`(\w+)`\)", (ROOT / "docs" / "glossary.md").read_text(encoding="utf-8")))
    assert len(named) > 20
    assert named - classes().keys() == set()
