import ast
import builtins
import runpy
import tomllib
from pathlib import Path

import pytest

from cceinterp import cce
from cceinterp._machine.issue.planner import _semantics
from cceinterp._spec.loader import load_target, target_names

ROOT = Path(__file__).parents[2]


def test_generated_files_are_fresh():
    for path, text in runpy.run_path(str(ROOT / "tools/generate.py"))["generated"]().items():
        assert path.read_text(encoding="utf-8") == text, f"{path.name} is stale: run python tools/generate.py"


@pytest.mark.parametrize("target", target_names())
def test_every_intrinsic_has_a_source_a_pipe_and_semantics_that_exist(target):
    target = load_target(target)
    pipes = {pipe for own in target.pipes.values() for pipe in own}
    for intrinsic in target.intrinsics.values():
        assert intrinsic.source and intrinsic.doc.endswith(".") and intrinsic.pipe in pipes, intrinsic.name
        assert intrinsic.unsupported or intrinsic.returns == "address" or callable(_semantics(intrinsic)[0])


def test_no_builtin_is_shadowed():
    assert not set(cce.__all__) & set(dir(builtins))


def test_the_stubs_declare_every_name():
    declared = set()
    for node in ast.parse((ROOT / "cceinterp/cce.pyi").read_text(encoding="utf-8")).body:
        if isinstance(node, ast.ImportFrom):
            declared |= {alias.asname for alias in node.names if alias.asname}
        elif isinstance(node, ast.FunctionDef | ast.AnnAssign):
            declared.add(node.name if isinstance(node, ast.FunctionDef) else node.target.id)
    assert declared == set(cce.__all__)


def test_every_package_ships():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {".".join(path.parent.relative_to(ROOT).parts) for path in ROOT.glob("cceinterp/**/__init__.py")}
    assert found <= set(listed)
