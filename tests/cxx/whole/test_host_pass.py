"""Building whole programs: several sources, libraries, the stand-in headers, and what cannot be built."""

import shutil
import subprocess
from pathlib import Path

import pytest

from cceinterp._cxx.hostpass.text import for_host
from cceinterp._cxx.hostpass.tiling import names_in

MOCK = Path(__file__).parents[1] / "mock_toolkit"
PARTS = ("-I", "parts", "-DSCALE=4")


@pytest.mark.parametrize("more", [["library"], ["library/kernels.cce", "library/doubled.cce"]])
def test_kernels_are_launched_across_sources(run, more):
    done = run("parts/main.cpp", *PARTS, *more, "-lascendcl", "-lm", "--", "got")
    assert (done.status, done.found, done.out) == (0, [], "got 6 -6 42 20\n")
    assert [launch["kernel"].partition("<")[0] for launch in done.launches] == ["kernels::scaled"] * 2 + ["fill"] * 2
    assert ("leaving out library/binding.cpp" in done.err) == (more == ["library"])


def test_an_edit_to_a_header_is_seen_however_it_is_saved(run, tmp_path):
    (folder := tmp_path / "my 项目").mkdir()
    text = '#include <stdio.h>\r\n#include "n.h"\r\n// 注释\r\n'
    text += 'int main() {\r\n  printf("%d\\n", N);\r\n  return *(int *)0;  // @crash\r\n}'
    folder.joinpath("a b.cpp").write_bytes(text.encode("gbk"))
    for number in (1, 2):
        folder.joinpath("n.h").write_bytes(b"\xef\xbb\xbf#define N %d\r\n" % number)
        done = run(folder / "a b.cpp")
        assert (done.out, done.found) == (f"{number}\n", [("error", "trap", "crash")])


@pytest.mark.parametrize(("name", "newline"), [("a.asc", "\r"), ("a.ASC", "\n")])
def test_bare_carriage_returns_and_a_suffix_in_capitals(run, tmp_path, name, newline):
    text = "// it's first\n#include <stdio.h>\n#define N \\\n 7\n__global__ __vector__ void k() {\n"
    text += '  printf("%d\\n", N);  // shown\n}\nint main() {\n  k<<<1, 0, nullptr>>>();\n'
    text += "  return *(int *)0;  // @crash\n}\n"
    tmp_path.joinpath(name).write_text(text, newline=newline)
    done = run(tmp_path / name)
    assert (done.out[-2:], done.found) == ("7\n", [("error", "trap", "crash")])


@pytest.mark.parametrize("launch", ["k<<<1, 0, nullptr>>>()", "ACLRT_LAUNCH_KERNEL(k)(1, nullptr)"])
def test_the_choice_among_the_sources_of_a_folder_is_named(run, tmp_path, monkeypatch, launch):
    monkeypatch.chdir(tmp_path)
    kernel = 'extern "C" __global__ __vector__ void k()'
    declared = f"{kernel};" if "<<<" in launch else '#include "aclrtlaunch_k.h"'
    Path("main.cpp").write_text(f"{declared}\nint main() {{ {launch}; {launch}; }}")
    for name in "ab":
        Path(f"{name}.cce").write_text(f'{kernel} {{ printf("from {name}\\n"); }}')
    done = run(".")
    assert "from a" in done.out and done.err.count("using k from a.cce, not from b.cce") == 1
    for name in "ab":
        done = run(f"{name}.cce", ".")
        assert f"from {name}" in done.out and "using" not in done.err


def test_a_shared_library_is_linked(run, tmp_path):
    if not (cc := shutil.which("cc")):
        pytest.skip("no C compiler")
    tmp_path.joinpath("seven.c").write_text("int seven(void) { return 7; }")
    subprocess.run([cc, "-shared", "-fPIC", "seven.c", "-o", "libseven.so"], cwd=tmp_path, check=True)
    (source := tmp_path / "a.cpp").write_text('extern "C" int seven();\nint main() { return seven() - 7; }')
    assert run(source, "-L", tmp_path, "-lseven").status == 0
    assert "uses seven, which nothing defines" in run(source).err


def test_main_may_come_from_a_linked_library(run, tmp_path):
    if not (cc := shutil.which("cc")):
        pytest.skip("no C compiler")
    tmp_path.joinpath("driver.c").write_text("int body(void); int main(void) { return body(); }")
    subprocess.run([cc, "-shared", "-fPIC", "driver.c", "-o", "libdriver.so"], cwd=tmp_path, check=True)
    (source := tmp_path / "a.cpp").write_text('#include <stdio.h>\nextern "C" int body() { puts("ran"); return 0; }')
    done = run(source, "-L", tmp_path, "-ldriver")
    assert (done.status, done.out) == (0, "ran\n")
    assert "uses main, which nothing defines" in run(source, "-lm").err


@pytest.mark.parametrize(
    ("text", "code", "message"),
    [
        ("int main() { aclrtMapMem(0); }", "unsupported", "aclrtMapMem is not modelled"),
        ("int main() { aclrtNotify n; }", "unsupported", "aclrtNotify is not modelled"),
        ('#include "acl/acl_prof.h"', "unsupported", "acl/acl_prof.h is not modelled"),
        ('#include "aclnn_add_custom.h"', "unsupported", "ci.operator"),
        ('#include "aclnn/acl_meta.h"', "unsupported", "ci.operator"),
        ('#include "kernel_operator.h"', "compile", "--toolkit"),
        ("int main() { return missing; }", "compile", "undeclared identifier 'missing'"),
        ("int other() { return 0; }", "compile", "there is no main function in a.cpp"),
    ],
)
def test_what_cannot_be_built_is_one_finding(run, tmp_path, text, code, message):
    (source := tmp_path / "a.cpp").write_text(f'#include "acl/acl.h"\n{text}  // @here\n')
    done = run(source)
    assert done.status == 1 and message in done.err
    assert done.found == [("error", code, *["here"] * ("other" not in text))]


def test_a_call_that_is_lacking_is_named_as_well_as_its_type(run, tmp_path):
    text = "int main() {\n  aclrtNotify n;  // @type\n  aclrtRecordNotify(n, nullptr);  // @call\n}"
    (source := tmp_path / "a.cce").write_text(f'#include "acl/acl.h"\n{text}')
    done = run(source)
    assert done.found == [("error", "unsupported", "type", "call")] and "and aclrtRecordNotify are not" in done.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["scenes.cce", "notes.txt"], "its arguments go after --"),
        (["scenes.cce", "parts/parts.h"], "a header is included"),
        (["scenes.cce", "-I", "nowhere"], "not a folder"),
        (["scenes.cce", "-D", "1X"], "NAME=VALUE"),
        (["scenes.cce", "-DASCENDC_CPU_DEBUG=1"], "drop -DASCENDC_CPU_DEBUG"),
        (["scenes.cce", "--target", "Ascend910B1"], "the target dav-c220"),
        (["scenes.cce", "--target", "ascend910_9391"], "the target dav-c220"),
        (["scenes.cce", "--target", "Ascend310P3"], "the target dav-m200"),
        (["scenes.cce", "--target", "Ascend950PR_9599"], "the target dav-3510"),
        ([MOCK.parents[1] / "operators" / "project"], "ci.operator"),
        ([__file__, "-DX"], "is for C++ sources"),
        ([MOCK / "include"], "a folder with no .asc"),
    ],
)
def test_a_wrong_call_exits_2(run, words, message):
    done = run(*words)
    assert done.status == 2 and message in done.err


TILING_LIBRARY = {
    "impl/adv_api/tiling/split.cpp": """
        #include <dlfcn.h>
        #include "dlog_pub.h"
        #include "platform/platform_info.h"
        namespace AscendC {
        int Halved(int);
        int Split(int length)
        {
            char chip[50];
            ((void (*)(char *, unsigned))dlsym(dlopen("libruntime.so", RTLD_LAZY), "rtGetSocVersion"))(chip, 50);
            dlog_info(ASCENDCKERNEL, "quiet");
            dlog_error(ASCENDCKERNEL, "on %s\\n", chip);
            uint64_t bytes;
            fe::PlatFormInfos().GetLocalMemSize(fe::LocalMemType::UB, bytes);
            return Halved(bytes) / length;
        }
        }""",
    "impl/adv_api/tiling/more/halved.cpp": "namespace AscendC {\nint Halved(int n) { return n / 2; }\n}",
    "impl/adv_api/tiling/virtual.cpp": "struct Base { virtual int Get(); };\nint Base::Get() { return 1; }",
    "impl/adv_api/tiling/unneeded.cpp": "namespace AscendC {\nint Unneeded() { does not compile }\n}",
}
TILED = """
#include "kernel_operator.h"
#include "acl/acl.h"
#include "graph/tensor.h"
#include "register/tilingdata_base.h"
namespace optiling {
#include "matmul/mock_tilingdata.h"
}
namespace AscendC { int Split(int); }
struct Base { virtual int Get(); } base;
__global__ __vector__ void show(MockTiling tiling) {
    AscendC::printf("%d %d %d\\n", tiling.inner.flag, tiling.length, tiling.steps[2]);
}
int main() {
    optiling::MockTiling tiling;
    uint16_t steps[] = {1, 2, 3};
    tiling.inner.set_flag(9), tiling.set_steps(steps);
    tiling.set_length(AscendC::Split(ge::Shape({4, 8}).GetShapeSize()));
    MockTiling plain;
    tiling.SaveToBuffer(&plain, tiling.GetDataSize());
    show<<<1, 0, nullptr>>>(plain);
    printf("%s\\n", tiling.GetDataSize() == sizeof plain ? "same" : "other");
}
"""


def test_the_tiling_library_is_built_as_far_as_it_is_needed(run, tmp_path):
    toolkit = shutil.copytree(MOCK, tmp_path / "toolkit")
    for name, text in TILING_LIBRARY.items():
        toolkit.joinpath(name).parent.mkdir(parents=True, exist_ok=True)
        toolkit.joinpath(name).write_text(text.replace("\n        ", "\n"))
    (source := tmp_path / "tiled.asc").write_text(TILED)
    first, again = run(source, "--toolkit", toolkit), run(source, "--toolkit", toolkit)
    assert (first.status, first.out) == (again.status, again.out) == (0, f"[0] 9 {196608 // 2 // 32} 3\nsame\n")
    assert "building split.cpp" in first.err and "building halved.cpp" in first.err and "building" not in again.err
    assert "[ERROR] on Ascend910B1" in again.err and "quiet" not in again.err


@pytest.mark.parametrize(
    ("symbol", "names"),
    [
        ("_ZN7AscendC5SplitEi", ["AscendC", "Split"]),
        ("_ZNK1a6Tiling3GetEv", ["a", "Tiling", "Get"]),
        ("_ZN1a6TilingC2ERKNS_4InfoE", ["a", "Tiling", "Tiling"]),
        ("_ZTVN1a6TilingE", ["a", "Tiling", "Tiling"]),
        ("_Z4free5Thing", ["free"]),
    ],
)
def test_the_name_in_a_symbol(symbol, names):
    assert names_in(symbol) == names


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ("__cce_device__ int f(int a) { return '}' + g(\"{\"); } int h;", "int f(int a); int h;"),
        ("struct A { __cce_device__ A() : b{1}, c(2) { f(); } };", "struct A { A(); };"),
        ("int a; template <class T> __cce_device__ n::R A<T>::operator<(A b) { f(); }", "int a;"),
        ("struct A : B<c ? 1 : 2> { __cce_device__ A() : B() {} };", "struct A : B<c ? 1 : 2> { A(); };"),
        ("__cce_device__ B<c ? 1 : 2> f(int = c ? 1 : 2) { g(); }", "B<c ? 1 : 2> f(int = c ? 1 : 2);"),
        ("__cce_device__ constexpr int f() { return 1; }", "constexpr int f() { return 1; }"),
        ("__cce_host__ __cce_device__ int f(GM int *) { return 1; }", "int f(int *) { return 1; }"),
        ("__cce_device__ void f(GM int *); GM int *p;", "void f(GM int *); int *p;"),
        ("template <class T> struct A<GM T> { GM T *p; };", "template <class T> struct A<GM T> { T *p; };"),
        ("__cce_kernel__ void k(GM int *);", "void k(int *);"),
        (
            "template <class... T> __cce_kernel__ void k(const n::A, B<1, 2> b = {}, T... c) { f(); }",
            "template <class... T> void k(const n::A __cce_argument0, B<1, 2> b = {}, T... c)"
            "{ ::__cce_host::launched(__cce_argument0, b, c...); }",
        ),
        (
            "if (a) n::k<(1 > 2), A<B>><<<f(1, 2), 0>>>(0, {});",
            "if (a) (::__cce_host::Launch(f(1, 2), 0), n::k<(1 > 2), A<B>>(0, {}));",
        ),
        ('s << "k<<<1>>>()"; operator<<<A<B<C>>>(s);', 's << "k<<<1>>>()"; operator<<<A<B<C>>>(s);'),
    ],
)
def test_the_text_that_the_host_sees(given, wanted):
    def spelt(text):
        return text.replace("GM", "__attribute__((address_space(1)))")

    assert "".join(for_host(spelt(given)).split()) == "".join(spelt(wanted).split())
    assert for_host(spelt(given).replace(" ", "\n")).count("\n") == given.count(" ")
