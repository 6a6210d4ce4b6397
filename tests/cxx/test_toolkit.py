"""Finding a toolkit, and what is cached of it."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import cceinterp as ci
from cceinterp._cxx.build.toolkit import find_toolkit

MOCK = Path(__file__).parent / "mock_toolkit"
READS_SETTING = """
#include "kernel_operator.h"
#undef MOCK_SETTING
#define MOCK_SETTING 99
__global__ __vector__ void k(__gm__ int *x) { *x = AscendC::SETTING; }
"""


@pytest.fixture(autouse=True)
def no_toolkit(monkeypatch):
    for name in ("CCEINTERP_TOOLKIT", "ASCEND_HOME_PATH"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def value(tmp_path, compiler):
    def run(text, toolkit=MOCK, **named):
        (source := tmp_path / "k.asc").write_text(text)
        x = np.zeros(1, np.int32)
        ci.compile(source, toolkit=toolkit, **named).k[1](x)
        return x[0]

    return run


def refusal(call, *args, **named):
    with pytest.raises(ci.KernelError) as caught:
        call(*args, **named)
    (found,) = caught.value.diagnostics
    assert found.code == "compile"
    return found


def test_without_one_the_message_says_how_to_get_it(value):
    found = refusal(value, READS_SETTING, toolkit=None)
    assert found.sites[0].line == 2
    assert all(words in found.hint for words in ("git clone", "asc-devkit", "--toolkit"))


def test_an_error_inside_the_library_is_at_the_users_call(value):
    found = refusal(value, READS_SETTING + "void f() {\nAscendC::OnlyForHalves(1.0f); }")
    assert (Path(found.sites[0].file).name, found.sites[0].line) == ("k.asc", 7)
    assert "it takes halves" in found.message
    assert "kernel_operator.h" in found.notes[0]


def test_where_it_is_looked_for(tmp_path, monkeypatch):
    installed = shutil.copytree(MOCK, tmp_path / "cann" / "x86_64-linux" / "asc")
    monkeypatch.setenv("ASCEND_HOME_PATH", str(tmp_path / "runtime only"))
    assert find_toolkit() is None
    monkeypatch.setenv("ASCEND_HOME_PATH", str(tmp_path / "cann"))
    assert find_toolkit().root == installed
    monkeypatch.setenv("CCEINTERP_TOOLKIT", str(MOCK))
    assert (find_toolkit().root, find_toolkit(tmp_path).root) == (MOCK, installed)
    assert "has no kernel_operator.h" in refusal(find_toolkit, installed / "impl").message
    monkeypatch.setenv("CCEINTERP_TOOLKIT", str(tmp_path / "absent"))
    assert "(from CCEINTERP_TOOLKIT) is not a folder" in refusal(find_toolkit).message


def test_the_folders_of_an_installation_may_be_named_too(tmp_path, value):
    installed = shutil.copytree(MOCK, tmp_path / "x86_64-linux" / "asc")
    (links := installed.parent / "tikcpp" / "tikcfw").mkdir(parents=True)
    links.joinpath("kernel_operator.h").symlink_to(installed / "include" / "kernel_operator.h")
    tmp_path.joinpath("compiler").symlink_to(installed)
    assert value(READS_SETTING, tmp_path, include=[links, tmp_path / "compiler" / "include"]) == 1


def test_an_untried_version_is_named_and_an_edit_takes_effect(tmp_path, value, capsys):
    toolkit = shutil.copytree(MOCK, tmp_path / "工具 a'b")
    toolkit.joinpath("version.cmake").write_text('set_cann_package(asc-devkit VERSION "12.0.1")')
    toolkit.joinpath("impl", "loop").symlink_to(toolkit / "impl")
    assert value(READS_SETTING, toolkit) == 1
    told = capsys.readouterr().err
    assert "untried version, 12.0.1" in told
    assert "precompiling kernel_operator.h" in told
    assert value(READS_SETTING + "// edited", toolkit) == 1
    assert not capsys.readouterr().err
    assert "12.0.1" in refusal(value, READS_SETTING + "nope x;", toolkit).notes[-1]
    header = toolkit / "include" / "kernel_operator.h"
    header.write_text(header.read_text().replace("MOCK_SETTING 1", "MOCK_SETTING 2"))
    assert value(READS_SETTING, toolkit) == 2


@pytest.mark.parametrize(
    ("before", "define", "wanted"),
    [
        ("#define MOCK_SETTING 3", {}, 3),
        ("", {"MOCK_SETTING": 4}, 4),
        ("#if CHOICE == 2\n#define MOCK_SETTING 5\n#else\n#define MOCK_SETTING 6\n#endif", {"CHOICE": 2}, 5),
        ("#undef MOCK_SETTING", {"MOCK_SETTING": 4}, 1),
        ("#define EIGHT 8\n#define MOCK_SETTING EIGHT", {}, 8),
        ("constexpr int seven = 7;\n#define MOCK_SETTING seven", {}, 7),
    ],
)
def test_a_macro_before_the_include_takes_effect(value, before, define, wanted):
    assert value(before + READS_SETTING, define=define) == wanted


def test_a_header_named_by_a_macro_is_rewritten_and_followed(tmp_path, value):
    text = '#define NAME "v.h"\n#include NAME\n__global__ __vector__ void k(__gm__ int *x) { *x = f(); }'
    for number in (1, 2):
        tmp_path.joinpath("v.h").write_text(f"[aicore] inline int f() {{ return {number}; }}")
        assert value(text, toolkit=None) == number


def test_several_sources(tmp_path, compiler):
    kernel = "__global__ __vector__ void {}(__gm__ int *x) {{ *x = helper(); }}"
    tmp_path.joinpath("a.cce").write_text("__aicore__ int helper();" + kernel.format("a"))
    for number in (1, 2):
        tmp_path.joinpath("b.cce").write_text(f"__aicore__ int helper() {{ return {number}; }}" + kernel.format("b"))
        module, x = ci.compile(sorted(tmp_path.glob("*.cce"))), np.zeros(1, np.int32)
        module.a[1](x)
        assert (list(module), x[0]) == (["a", "b"], number)
    assert "no source" in refusal(ci.compile, []).message


@pytest.mark.skipif(not (REAL := os.environ.get("CCEINTERP_TOOLKIT")), reason="needs the vendor's toolkit")
def test_the_real_one_prints_and_asserts(tmp_path, compiler, capsys, findings):
    (source := tmp_path / "k.asc").write_text("""#include "kernel_operator.h"
        __global__ __vector__ void k(__gm__ float *x) {
            AscendC::GlobalTensor<float> tensor;
            tensor.SetGlobalBuffer(x);
            AscendC::DumpTensor(tensor, 3, 2);
            AscendC::printf("%d\\n", AscendC::Cast<float, int32_t, AscendC::RoundMode::CAST_ROUND>(x[1]));
            assert(x[0] > 5, "it is %f\\n", x[0]);
        }""")
    (found,) = findings(ci.compile(source, toolkit=REAL).k, np.array([1, 2.5], np.float32))
    assert (found.code, found.sites[0].stack[-1].line) == ("trap", 7)
    printed = capsys.readouterr().out
    assert all(text in printed for text in ("[1.000000, 2.500000]", "[AIV Block 0/1] 3\n", "it is 1.000000"))
