import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import cceinterp as ci
from cceinterp._operators.host import session
from cceinterp._operators.kernel.templates import instance_for
from tests.cxx.conftest import require_compiler

PROJECT = Path(__file__).parent / "project"
ROOT = Path(__file__).parents[2]
X = np.arange(130, dtype=np.float32).reshape(2, 5, 13)


@pytest.fixture(scope="module")
def load():
    """An operator of the project, without any toolkit."""
    require_compiler()

    def load(name, folder=PROJECT, **settings):
        with pytest.MonkeyPatch.context() as patch:
            patch.delenv("CCEINTERP_TOOLKIT", raising=False)
            patch.delenv("ASCEND_HOME_PATH", raising=False)
            return ci.operator(folder, name=name, **settings)

    return load


@pytest.fixture(scope="module")
def ops(load):
    return cache(load)


def failure(function, *args, **named):
    with pytest.raises(ci.KernelError) as caught:
        function(*args, **named)
    assert not any("cceinterp/_operators/host" in str(entry.path) for entry in caught.traceback)
    return next(each for each in caught.value.diagnostics if each.severity == "error")


def mark(diagnostic):
    """The `// @mark` on its line, or the name of the file."""
    site = diagnostic.sites[0]
    match = re.search(r"// @([\w-]+)", Path(site.file).read_text().splitlines()[site.line - 1])
    return match[1] if match else Path(site.file).name


def test_a_run_gives_the_outputs_and_the_tiling(ops):
    run = ops("Affine").run(X, scale=2)
    np.testing.assert_array_equal(run.outputs[0], 2 * X.ravel(), strict=True)
    assert run.tiling == {"cores": 48, "line": {"biased": 0, "scale": 2.0}, "dims": [2, 5, 13]}
    assert (run.tiling_key, run.block_dim, run.workspace) == (1, 3, (16 << 20) + 256)
    assert (run.report.tiling, run.report.diagnostics) == (run.tiling, [])
    assert "tiling key 1: cores=48, line={biased=0, scale=2}, dims=[2, 5, 13]" in repr(run.report)


def test_inputs_may_be_optional_named_or_strided(ops):
    np.testing.assert_array_equal(ops("Affine")(X.T, bias=X.T, scale=0.5), 1.5 * X.T.ravel())


def test_types_are_inferred_or_taken_from_out(ops):
    x, out = np.arange(5, dtype=np.int32), ci.empty((5, 1), np.int32)
    np.testing.assert_array_equal(ops("Affine")(x, scale=3), np.arange(0, 15, 3, dtype=np.int64), strict=True)
    assert ops("Affine")(x, scale=3, out=out) is out
    np.testing.assert_array_equal(out[:, 0], 3 * x)


def test_tensors_in_give_tensors_out(ops):
    torch = pytest.importorskip("torch")
    x = torch.arange(6.0).reshape(2, 3).T
    assert torch.equal(ops("Affine")(x, scale=2), 2 * x.reshape(-1))


def test_the_output_and_the_workspace_start_unwritten(ops):
    with pytest.warns(ci.KernelWarning, match=r"nothing wrote 1 of the 130 elements of the output y \(flat 129:130"):
        assert list(ci.written(ops("Affine")(X, scale=1, key=2))) == [True] * 129 + [False]
    with ci.options(keep_going=True):
        found = ops("Affine").run(X[0, 0], scale=1, key=3).report.diagnostics
    assert [(each.code, mark(each)) for each in found] == [
        ("uninitialized", "workspace"),
        ("out-of-bounds", "past-workspace"),
    ]
    assert "asked for 16,777,472 bytes" in str(failure(ops("Affine"), X, scale=1, key=3))


def test_an_unwritten_output_follows_the_options(ops):
    with ci.options(strict=True):
        found = failure(ops("Affine"), X, scale=1, key=2)
        assert (found.code, mark(found)) == ("uninitialized", "affine.cpp")
        with ci.options(blocks=[0]):
            assert ops("Affine").run(X, scale=1).report.diagnostics == []
        with ci.options(ignore=["uninitialized"]):
            assert ops("Affine").run(X, scale=1, key=2).report.silenced == {"uninitialized": 1}


def test_a_warning_is_at_the_call(ops):
    with pytest.warns(ci.KernelWarning, match="uninitialized") as caught:
        ops("Affine")(ci.empty(4, np.float32), scale=1)
    assert caught[0].filename == __file__


def test_a_finding_of_the_kernel_shows_the_tiling(ops):
    found = failure(ops("Affine"), X, scale=1, out=np.zeros(129, np.float32))
    assert (found.code, mark(found)) == ("out-of-bounds", "store")
    assert found.notes[-1].startswith("tiling key 1: cores=48")


def test_a_key_can_have_its_own_kind_of_core(ops):
    np.testing.assert_array_equal(ops("Affine")(X, scale=1, key=4), X.ravel() + 100)


def test_the_host_sees_the_options_cores(ops):
    with ci.options(cores=5):
        assert ops("Affine").run(X, scale=1).tiling["cores"] == 10


def test_a_coupled_chip_counts_its_ai_cores(load):
    with ci.options(cores=5):
        assert load("Affine", target="dav-m200").run(X.astype(np.int32), scale=1).tiling["cores"] == 5


def test_nothing_is_launched_for_empty_outputs(ops):
    run = ops("Affine").run(X[:0], scale=1)
    assert (run.outputs[0].shape, run.block_dim, run.report.instructions) == ((0,), 0, 0)


def test_a_chip_can_have_its_own_definition(load):
    assert load("Affine", target="dav-m200")._definition.inputs[0].dtypes == ("float16", "int32", "int32")


def test_an_operator_outlives_the_thread_that_made_it(load):
    with ThreadPoolExecutor(1) as pool:
        op = pool.submit(load, "Affine").result()
    np.testing.assert_array_equal(op(X, scale=1), X.ravel())


def test_lists_of_tensors_and_an_output_in_place(ops):
    parts, total = [X[0, n] for n in range(3)], np.ones(13, np.float32)
    same, doubled = ops("Accumulate")(parts, total)
    assert same is total
    np.testing.assert_array_equal(total, 1 + sum(parts))
    np.testing.assert_array_equal(doubled, 2 * X[0, :3])
    assert "parts[1]" in failure(ops("Accumulate"), [X[0, 0], X[0, 0, :4].copy()], total).message


@pytest.mark.parametrize(
    ("attributes", "flag", "seen"),
    [
        ({}, True, [(6, 0.5), (2, 0)]),
        (
            {"flag": False, "integers": np.array([1 << 40, -1]), "reals": (1, 2), "flags": [0, 1], "lists": [[], [9]]},
            False,
            [((1 << 40) - 1, 2), (9, 1)],
        ),
    ],
)
def test_attributes_of_every_type(ops, attributes, flag, seen):
    tiling = ops("Accumulate").run([X[0, 0]], np.ones(13, np.float32), **attributes).tiling
    assert tiling == {"count": 13, "tensors": 1, "flag": flag, "seen": [{"integer": i, "real": r} for i, r in seen]}


def test_values_for_the_host_a_first_value_and_a_shape_from_the_kernel(ops):
    run = ops("Select").run(np.array([5, 1, 7, 2], np.int32), 3)
    assert [each.tolist() for each in run.outputs] == [[5, 7], [0, -1, 1, -1]]
    assert run.tiling["tensors"] == 48


@pytest.mark.parametrize(
    ("inputs", "named", "code", "words"),
    [
        ((), {"scale": 1}, "operand", "needs its input x"),
        ((X,), {}, "operand", "needs its attribute scale"),
        ((X,), {"scal": 1}, "operand", "no attribute scal. Did you mean scale?"),
        ((X,), {"scale": "2"}, "operand", "scale of Affine has the type float"),
        ((X,), {"scale": 1, "key": 1.5}, "operand", "key of Affine has the type int"),
        ((X, X, 2.0), {}, "operand", "takes 2 inputs, but is given 3"),
        ((X,), {"x": X, "scale": 1}, "operand", "x of Affine is given twice"),
        (([1.0],), {"scale": 1}, "operand", "x is [1.0], not an array"),
        ((X,), {"scale": 1, "out": X.T}, "operand", "y is written in place, but is strided"),
        ((X,), {"scale": 1, "out": (X, X)}, "operand", "has 1 output, but out has 2"),
        (
            (X.astype(float),),
            {"scale": 1},
            "dtype",
            "x is float64, but the definition of Affine lists float32 or int32",
        ),
        ((X, X.astype("i4")), {"scale": 1}, "dtype", "does not list x as float32 and bias as int32"),
        ((X,), {"scale": 1, "key": 9}, "tiling", "sets the key 9, but affine has no branch for it"),
    ],
)
def test_a_wrong_call(ops, inputs, named, code, words):
    found = failure(ops("Affine"), *inputs, **named)
    assert (found.code, mark(found)) == (code, "test_operator.py")
    assert words in found.message


@pytest.mark.parametrize(
    ("how", "code", "place", "words"),
    [
        ("refuse", "tiling", "refuse", "it logged: Faulty has no tiling for 7 rows"),
        ("divide", "tiling", "divide", "the tiling function of Faulty crashed in an integer division"),
        ("null", "tiling", "null", "used a null pointer"),
        ("spin", "tiling", "spin", "did not end in 0.3 s"),
        ("exit", "tiling", "test_operator.py", "ended the process"),
        ("no blocks", "tiling", "test_operator.py", "asks for 0 blocks"),
        ("no data", "tiling", "test_operator.py", "gives no tiling data"),
        ("too much data", "tiling", "test_operator.py", "above the capacity"),
        ("key", "tiling", "test_operator.py", "the key has to be 0"),
        ("workspace", "limit", "test_operator.py", "the workspace would take"),
    ],
)
def test_a_tiling_function_that_goes_wrong_costs_only_that_call(ops, monkeypatch, how, code, place, words):
    monkeypatch.setattr(session, "SECONDS", 0.3)
    op, out = ops("Faulty"), np.zeros(1, np.float32)
    found = failure(op, X, how=how, out=out)
    assert (found.code, mark(found)) == (code, place)
    assert words in str(found)
    assert op(X, out=out)[0] == 1


def test_an_operator_that_infers_no_shape_needs_out(ops):
    assert "out=" in failure(ops("Faulty"), X).hint
    assert [ops(name)._definition.infers_shapes for name in ("Faulty", "Affine", "Select")] == [False, True, True]


def test_the_kernel_has_to_match_the_definition(load):
    found = failure(load("Faulty", define={"NO_WORKSPACE": None}), X, out=X.copy())
    assert (found.code, mark(found)) == ("compile", "faulty.cpp")
    assert "x, y, workspace, tiling" in found.hint


def test_a_wrong_project(load, tmp_path):
    assert "is not a folder" in failure(load, None, tmp_path / "absent").message
    assert "no C++ source" in failure(load, None, tmp_path).message
    assert "defines Affine, Faulty" in failure(load, None).message.replace("Select, ", "")
    assert "Did you mean Affine?" in failure(load, "affine").message


def test_a_project_as_people_save_it_follows_edits(load, tmp_path):
    folder = Path(shutil.copytree(PROJECT, tmp_path / "my 算子"))
    for path in (*folder.rglob("*.cpp"), *folder.rglob("*.h")):
        start = "// 注释\n".encode("gbk") if path.suffix == ".h" else b"\xef\xbb\xbf"
        path.write_bytes((start + path.read_bytes()).replace(b"\n", b"\r\n"))
    np.testing.assert_array_equal(load("Affine", folder)(X, scale=2), 2 * X.ravel())
    header = folder / "op_host" / "tilings.h"
    header.write_bytes(header.read_bytes().replace(b"RANKS = 3", b"RANKS = missing"))
    found = failure(load, "Affine", folder)
    assert (found.code, found.sites[0].file) == ("compile", str(header))


def test_the_command_line_shows_the_tiling_and_debugs_the_kernel(ops, tmp_path):
    ops("Affine")(X, scale=1)
    script = tmp_path / "call.py"
    call = f"ci.operator({str(PROJECT)!r}, name='Affine')(np.ones(3, np.float32), scale=2)"
    script.write_text(f"import numpy as np\nimport cceinterp as ci\n{call}\n")
    environment = {k: v for k, v in os.environ.items() if k not in ("CCEINTERP_TOOLKIT", "ASCEND_HOME_PATH")}

    def cli(*words):
        command = [sys.executable, "-m", "cceinterp", *map(str, words)]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        return done.stdout + done.stderr

    shown = cli("run", script, "--profile", "--json", tmp_path / "report.json")
    assert "\n  tiling key 1: cores=48" in shown and "affine.cpp" in shown
    (launch,) = json.loads(tmp_path.joinpath("report.json").read_text())["launches"]
    assert (launch["tiling"]["dims"], launch["tiling_key"], launch["cycles"] > 0) == ([3, 1, 1], 1, True)
    commands = ("break affine.cpp:28", "continue", "print data.dims, data.line.scale")
    shown = cli("debug", script, "--batch", *(word for command in commands for word in ("-x", command)))
    assert re.search(r"\$1 = \(\[3, 1, 1\], .*2\.0", shown), shown


TEMPLATE = """
ASCENDC_TPL_ARGS_DECL(Op, ASCENDC_TPL_DATATYPE_DECL(T, 0, 1), ASCENDC_TPL_BOOL_DECL(SPLIT, 0, 1),
    ASCENDC_TPL_UINT_DECL(TILES, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_MIX, 1, 2, 4, 16, 8));
ASCENDC_TPL_SEL(
    ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, 0), ASCENDC_TPL_UINT_SEL(TILES, ASCENDC_TPL_UI_RANGE, 1, 2, 3)),
    ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, 1), ASCENDC_TPL_UINT_SEL(TILES, ASCENDC_TPL_UI_LIST, 8),
        ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_MIX_AIC_1_1), ASCENDC_TPL_TILING_STRUCT_SEL(ns::Wide)));
"""


def test_a_key_encodes_template_arguments():
    assert instance_for(TEMPLATE, 1 << 9, "Op") == (["TypeFromId<0>::type", "0", "3"], None, None)
    assert instance_for(TEMPLATE, 4 << 9 | 1 << 8 | 1, "Op") == (["TypeFromId<1>::type", "1", "8"], "pair", "ns::Wide")
    with pytest.raises(Exception, match=r"T=0, SPLIT=0 and TILES=16\), which ASCENDC_TPL_SEL does not list"):
        instance_for(TEMPLATE, 3 << 9, "Op")


@pytest.mark.skipif(not os.environ.get("CCEINTERP_TOOLKIT"), reason="it needs the vendor's toolkit")
@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_scale_add(dtype):
    op = ci.operator(ROOT / "programs" / "operators" / "scale_add")
    for size in (1, 33, 256, 70_001):
        x, y = np.random.default_rng(size).standard_normal((2, size)).astype(dtype)
        run = op.run(x, y, alpha=0.3)
        np.testing.assert_array_equal(run.outputs[0], dtype(0.3) * x + y, strict=True)
        assert (run.tiling_key, run.tiling["total"], run.report.diagnostics) == (1 if size == 256 else 2, size, [])


LIBRARY = {
    "common/include/shared/blocks.h": "unsigned SharedBlocks();",
    "common/src/blocks.cpp": '#include "shared/blocks.h"\nunsigned SharedBlocks() { return 2; }',
    "math/base/op_kernel/value.h": "constexpr float VALUE = 7;",
    "math/fill/op_host/arch35/fill_tiling.cpp": "#include <for_another_chip.h>",
    "math/fill/op_host/op_api/aclnn_fill.cpp": "#include <aclnn/aclnn_base.h>",
    "math/fill/op_host/fill_def.cpp": """
        #include "error/ops_error.h"
        #include "graph/operator_reg.h"
        #include "infershape_broadcast_util.h"
        #include "register/op_def_registry.h"
        #include "shared/blocks.h"
        REG_OP(Fill).INPUT(a, TensorType({DT_FLOAT})).OUTPUT(y, "T").OP_END_FACTORY_REG(Fill)
        struct Fill : ops::OpDef {
            Fill(const char *name) : OpDef(name) {
                Input("a"), Input("b"), Output("y");
                SetInferShape(Ops::Base::InferShape4Broadcast);
                AICore().SetTiling([](gert::TilingContext *context) { return context->SetBlockDim(SharedBlocks()); });
            }
        };
        OP_ADD(Fill);""",
    "math/fill/op_kernel/fill.cpp": """
        #include "../base/value.h"
        using Bytes = __gm__ uint8_t *;
        extern "C" __global__ __aicore__ void fill(Bytes a, Bytes b, Bytes y, Bytes workspace, Bytes tiling) {
            for (int n = 0; n < 16; n++) ((__gm__ float *)y)[16 * block_idx + n] = VALUE;
        }""",
}


def test_an_operator_uses_the_code_that_its_library_shares(load, tmp_path):
    for name, text in LIBRARY.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    filled = load(None, tmp_path / "math" / "fill")(np.ones((2, 1), np.float32), np.ones(16, np.float32))
    np.testing.assert_array_equal(filled, np.full((2, 16), 7, np.float32), strict=True)
