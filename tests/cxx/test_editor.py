"""What clangd makes of kernels, given the output of `cceinterp flags`."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parents[2] / "programs"
KERNEL = """#include "acl/acl.h"
extern "C" __global__ [aicore] void twice(__gm__ float *x) {
    auto tile = reinterpret_cast<__ubuf__ float *>(get_imm(0));
    copy_gm_to_ubuf(tile, x, 0, 1, 8, 0, 0);
    pipe_barrier(PIPE_ALL);
    vadd(tile, tile, tile, 1, 1, 1, 1, 8, 8);
    copy_ubuf_to_gm(x, (__cbuf__ float *)tile, 0, 1, 8, 0, 0);
    vmuls(tile, nothing_known, 2.0f, 1, 1, 1, 8, 8);
}
int main() {
    float *x;
    aclrtMalloc((void **)&x, 256, ACL_MEM_MALLOC_HUGE_FIRST);
    twice<<<1, nullptr, nullptr>>>(x);
}
"""


class Clangd:
    def __init__(self, process):
        self.process = process
        self.send("initialize", id=0, capabilities={})

    def send(self, method, id=None, **params):
        data = json.dumps({"jsonrpc": "2.0", "method": method, "params": params} | ({} if id is None else {"id": id}))
        self.process.stdin.write(f"Content-Length: {len(data)}\r\n\r\n{data}".encode())
        self.process.stdin.flush()

    def until(self, **wanted):
        while True:
            size = int(self.process.stdout.readline().split()[1])
            if wanted.items() <= (message := json.loads(self.process.stdout.read(size + 2))).items():
                return message.get("params") or message["result"]

    def check(self, path):
        document = {"uri": path.as_uri(), "languageId": "cpp", "version": 1, "text": path.read_text()}
        self.send("textDocument/didOpen", textDocument=document)
        found = self.until(method="textDocument/publishDiagnostics")["diagnostics"]
        return {each["range"]["start"]["line"] + 1: each["message"] for each in found if each["severity"] <= 2}


@pytest.fixture
def clangd(cli, tmp_path):
    if (program := os.environ.get("CLANGD") or shutil.which("clangd-19") or shutil.which("clangd")) is None:
        pytest.skip("there is no clangd")
    with subprocess.Popen([program, "--log=error"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def with_flags(*words):
            done = cli("flags", *words)
            assert done.status == 0, done.err
            (tmp_path / "compile_flags.txt").write_text(done.out)
            return Clangd(process)

        yield with_flags
        process.kill()


def test_it_marks_only_the_wrong_calls_and_completes_with_names(clangd, tmp_path):
    (path := tmp_path / "twice.cce").write_text(KERNEL)
    editor = clangd()
    found = editor.check(path)
    assert sorted(found) == [6, 7, 8]
    assert all("overload takes these arguments" in found[line] for line in (6, 7))
    assert "undeclared identifier 'nothing_known'" in found[8]
    place = {"textDocument": {"uri": path.as_uri()}, "position": {"line": 3, "character": len("    copy_gm_to_ub")}}
    for _ in range(600):  # it indexes the header in the background
        editor.send("textDocument/completion", id=1, **place)
        if items := editor.until(id=1)["items"]:
            break
        time.sleep(0.1)
    assert "copy_gm_to_ubuf" in {item["filterText"] for item in items}
    editor.send("textDocument/signatureHelp", id=2, **place | {"position": {"line": 3, "character": 26}})
    assert any("nBurst" in each["label"] for each in editor.until(id=2)["signatures"])


@pytest.mark.skipif(not os.environ.get("CCEINTERP_TOOLKIT"), reason="needs the vendor's toolkit")
def test_ascend_c_and_an_operator_are_clean(clangd, tmp_path):
    project = shutil.copytree(PROGRAMS / "operators" / "scale_add", tmp_path / "scale_add")
    editor = clangd(project)
    assert editor.check(project / "op_kernel" / "scale_add.cpp") == {}
    assert editor.check(Path(shutil.copy(PROGRAMS / "ascendc" / "add.asc", tmp_path))) == {}


@pytest.mark.parametrize("header", ["", "simt_api/asc_simt.h"])
def test_a_simt_kernel_and_its_launch_are_clean(clangd, tmp_path, header):
    if header and not os.environ.get("CCEINTERP_TOOLKIT"):
        pytest.skip("needs the vendor's toolkit")
    (path := tmp_path / "fill.cce").write_text(
        f'#include "{header or "acl/acl.h"}"  // IWYU pragma: keep\n'
        "__global__ void fill(float *x) { x[threadIdx.x] = 1; }\n"
        "void launch(float *x) { fill<<<dim3(2, 2), dim3(32), 0, nullptr>>>(x); }\n"
    )
    assert clangd("--target", "dav-3510").check(path) == {}


def test_a_source_is_not_taken_for_a_project(cli):
    done = cli("flags", PROGRAMS / "ascendc" / "add.asc")
    assert done.status == 2 and "leave the file out" in done.err


def test_a_wrong_toolkit_is_named(cli, tmp_path):
    done = cli("flags", "--toolkit", tmp_path)
    assert (done.status, done.out, "has no kernel_operator.h" in done.err) == (2, "", True)
