# ruff: noqa: E501
"""The instrumenter reads the IR by its grammar, and refuses what it cannot check."""

import numpy as np
import pytest

import cceinterp as ci
from cceinterp._cxx.instrument import entries, ir
from cceinterp._cxx.instrument.debug_info import DebugInfo
from cceinterp._cxx.instrument.ir import Unit
from cceinterp._cxx.instrument.rewrite import Instrumenter

DECLARED = """
declare i32 @atoi(ptr addrspace(1))
declare void @_Z1f(ptr addrspace(1))
declare void @llvm.masked.store.v4i32.p1(<4 x i32>, ptr addrspace(1), <4 x i1>)
declare <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr>, <4 x i1>, <4 x i32>)
declare void @llvm.memcpy.element.unordered.atomic.p1.p1.i64(ptr addrspace(1), ptr addrspace(1), i64, i32)
declare void @llvm.memcpy.p1.p0.i64(ptr addrspace(1), ptr, i64, i1)
declare float @llvm.fabs.f32(float)
@"a, !b" = global i32 0
"""


def instrumented(line):
    unit = Unit(f'{DECLARED}define void @k(ptr addrspace(1) %"p, q", ptr %p) {{\nentry:\n  {line}\n  ret void\n}}\n')
    instrumenter = Instrumenter(unit, DebugInfo(""), {}, ())
    code = instrumenter.module(unit.reachable(["@k"]))
    return code.partition("entry:")[2].partition("ret void")[0], [kind for kind, _ in instrumenter.specials]


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("%v = gather i32, ptr %p", "unknown"),
        ("%v = load newflag i32, ptr %p, align 4", "unknown"),
        ("%v = load i32, ptr %p, align 4, stride 8", "unknown"),
        ("%v = load b32, ptr %p, align 4", "unknown"),
        ("%v = load <2048 x i32>, ptr %p, align 4", "unknown"),
        ("store i32 0, <4 x ptr> %v, align 4", "unknown"),
        ("store i32 0, ptr newexpression (ptr %p), align 4", "unknown"),
        ("%v = ptrtoint <2 x ptr addrspace(1)> %w to <2 x i64>", "unknown"),
        ("call void @llvm.masked.store.v4i32.p1(<4 x i32> %v, ptr addrspace(1) %w, <4 x i1> %m)", "unknown"),
        ("%v = call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> %w, <4 x i1> %m, <4 x i32> undef)", "unknown"),
        ("call void @llvm.memcpy.element.unordered.atomic.p1.p1.i64(ptr %p, ptr %p, i64 4, i32 4)", "unknown"),
        ("call void %p(ptr addrspace(1) byval(i32) %w)", "unknown"),
        ('call void %p() [ "bundle"(ptr %p) ]', "unknown"),
        ("invoke void %p()\n          to label %a unwind label %b", "unknown"),
        ("%v = call i32 @atoi(ptr addrspace(1) %w)", "library"),
        ("%v = atomicrmw volatile add ptr addrspace(2) %w, i32 1 seq_cst, align 4", "atomic"),
        ("call void @_Z1f(ptr addrspace(1) %w)", "missing"),
    ],
)
def test_what_is_not_understood_is_refused_before_it_runs(line, kind):
    body, kinds = instrumented(line)
    assert kinds == [kind]
    assert kind == "missing" or "@__cce_special" in body.splitlines()[1]


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ('%v = load volatile i32, ptr addrspace(1) %"p, q", align 4, !dbg !7, !tbaa !8', '@__cce_load(ptr addrspace(1) %"p, q", i64 4'),
        ('%v = load atomic i16, ptr %p syncscope("one") acquire, align 2', "@__cce_load(ptr %p, i64 2"),
        ("%v = load <3 x float>, ptr %p, align 16", "@__cce_load(ptr %p, i64 12"),
        ("store { i8, [2 x i32] } { i8 1, [2 x i32] [i32 2, i32 3] }, ptr %p, align 4", "@__cce_store(ptr %p, i64 12"),
        ("store <{ i8, i32 }> zeroinitializer, ptr %p, align 1", "@__cce_store(ptr %p, i64 5"),
        ("store i24 0, ptr addrspace(2) inttoptr (i64 32 to ptr addrspace(2)), align 1", "to ptr addrspace(2) ), i64 3"),
        ("call void @llvm.memcpy.p1.p0.i64(ptr addrspace(1) align 4 %w, ptr captures(none) %p, i64 8, i1 false)", "@__cce_move("),
    ],
)  # fmt: skip
def test_every_form_of_an_access_becomes_a_call(line, call):
    body, kinds = instrumented(line)
    assert call in body and not kinds


@pytest.mark.parametrize(
    "line",
    [
        'store i32 1, ptr @"a, !b", align 4',
        "%v = or disjoint i32 1, 2",
        "%v = call float @llvm.fabs.f32(float -nan(0x3FFFFF))",
        "%v = call float @llvm.fabs.f32(float 1.0e+00)",
    ],
)
def test_what_cannot_reach_the_device_stays(line):
    assert instrumented(line) == (f"\n  {line}\n  ", [])


def test_a_definition_that_is_not_understood_stops_the_build():
    with pytest.raises(ci.KernelError, match="not understood: @v = ifunc"):
        Unit("@v = ifunc void (), ptr @f\n").reachable(["@v"])


def test_the_c_library_is_given_no_device_memory(compiled, findings, marked):
    (found,) = findings(compiled("failures.cce").fails, 17, 0, np.zeros(1, np.int32))
    assert (found.code, found.sites[0].line) == ("unsupported", marked["c-library"][1])
    assert "device memory to ftok" in found.message


@pytest.mark.parametrize("host", ["x86_64-linux-gnu", "aarch64-linux-gnu", "arm64-apple-macos"])
def test_each_hosts_abi_finds_the_parameters_after_an_empty_struct(compiler, tmp_path, host):
    if compiler.is_zig:
        pytest.skip("Zig spells its targets otherwise")
    tmp_path.joinpath("k.cpp").write_text(
        "struct Tag {}; struct Two { long a, b; };\n"
        'extern "C" void kernel(Tag, int first, Two two, Tag tag, long last) {}\n'
    )
    options = f"--target={host}", "-S", "-emit-llvm", "-g", "-fstandalone-debug", "-fno-discard-value-names", "k.cpp"
    assert not compiler.run(*options, cxx=True, directory=tmp_path).returncode
    unit = ir.Unit(tmp_path.joinpath("k.ll").read_text())
    kernel = unit["@kernel"]
    pieces = entries._pieces(kernel.parameters, DebugInfo(unit.metadata).parameters(kernel))
    offsets = {piece.value.partition(".")[0]: offset for piece, offset, _ in reversed(list(pieces))}
    assert [offsets[name] for name in ("%first", "%two", "%last")] == [16, 32, 64]
