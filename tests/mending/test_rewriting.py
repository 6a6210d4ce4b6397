"""A call lands beside its statement, however the source is laid out."""

import ast

import pytest

from cceinterp._checks.repairs.rewriting import Gap, rewrite
from cceinterp._checks.repairs.spelling import Spelling, Sync
from cceinterp._checks.repairs.syntax.lookup import arguments, enclosing, path_of
from cceinterp._diagnostics.edits import apply_edits
from cceinterp._diagnostics.sites import SourceLocation
from cceinterp._diagnostics.sources import register_source
from cceinterp._spec.pipes import PIPES


def place(file, text, word="work("):
    register_source(file, text)
    at = text.index(word)
    return SourceLocation(file, text.count("\n", 0, at) + 1, "", at - text.rfind("\n", 0, at) - 1)


def around(file, text, level=-1):
    statement, end = enclosing(place(file, text))[level], ";" * (not file.endswith(".py"))
    return apply_edits(text, rewrite([(Gap(statement), f"a(){end}"), (Gap(statement, after=True), f"b(){end}")]))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("\twork(1,\n\t     2);  // note\n", "\ta();\n\twork(1,\n\t     2);  // note\n\tb();\n"),
        ("  x();\n  // its\n  // note\n  work();\n", "  x();\n  a();\n  // its\n  // note\n  work();\n  b();\n"),
        ("  /* old\n  // note */\n  work();\n", "  /* old\n  // note */\n  a();\n  work();\n  b();\n"),
        ("  x(); work(); y();\n", "  x(); a(); work(); b(); y();\n"),
        ("  if (c) work(); else y();\n", "  if (c) { a(); work(); b(); } else y();\n"),
        ("  for (;;)  // note\n    work();\n", "  for (;;) {  // note\n    a();\n    work();\n    b();\n  }\n"),
        ("  if (c) x();\n  else if (d) work();\n", "  if (c) x();\n  else if (d) { a(); work(); b(); }\n"),
        ("  if ASCEND_IS_AIV { work(); }\n", "  if ASCEND_IS_AIV { a(); work(); b(); }\n"),
        ("  switch (n) { case A::B: work(); }\n", "  switch (n) { case A::B: a(); work(); b(); }\n"),
        ("  run([&](int i) { work(); });\n", "  run([&](int i) { a(); work(); b(); });\n"),
        ("  x(\"};\", '}', 1'0); /* { */ work();\n", "  x(\"};\", '}', 1'0); /* { */ a(); work();\n  b();\n"),
        ("  T t{1}; work({2, 3}); y();\n", "  T t{1}; a(); work({2, 3}); b(); y();\n"),
        ("#if A\n  work();\n#endif\n", "#if A\n  a();\n  work();\n  b();\n#endif\n"),
        ("#if A\n if (c) {\n#else\n if (d) {\n#endif\n  work(); }\n", ...),
    ],
)
def test_cxx(body, expected):
    expected = body.replace("  work();", "  a();\n  work(); b();") if expected is ... else expected
    frame = "namespace n {{ template <class T> struct S : B<T> {{\nS() : m{{1}}, k(2) {{\n{}}}\n}}; }}\n"
    assert around("k.cce", frame.format(body)) == frame.format(expected)


def test_a_pragma_stays_with_its_loop():
    text = "void f() {\n#pragma unroll\n  for (;;) {\n    work();\n  }\n}\n"
    assert around("k.cce", text, 0) == text.replace("#pragma", "  a();\n#pragma").replace("  }\n", "  }\n  b();\n")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("\twork(1,\n2)  # 甲\n", "\ta()\n\twork(1,\n2)  # 甲\n\tb()\n"),
        ("  甲 = 1; work()\n", "  甲 = 1; a(); work(); b()\n"),
        ("  if c: work()\n", "  if c: a(); work(); b()\n"),
        ("  if c:\n    x()\n  elif work():\n    y()\n", "  a()\n  if c:\n    x()\n  elif work():\n    y()\n  b()\n"),
    ],
)
def test_python(body, expected):
    assert ast.parse(result := around("k.py", f"def f():\n{body}"))
    assert result == f"def f():\n{expected}"


@pytest.mark.parametrize(
    ("file", "text", "expected"),
    [
        ("k.py", "def f():\n  if c:\n    work()\n", "def f():\n  if c:\n    pass\n"),
        ("k.py", "def f():\n  x()\n  work()  # note\n", "def f():\n  x()\n  # note\n"),
        ("k.cce", "void f() { if (c) work(); y(); }\n", "void f() { if (c) {} y(); }\n"),
    ],
)
def test_a_removed_statement_leaves_valid_code(file, text, expected):
    assert apply_edits(text, rewrite([], [enclosing(place(file, text))[-1]])) == expected


@pytest.mark.parametrize(
    ("file", "text", "outermost"),
    [
        ("k.py", "def f():\n  with __VEC_SCOPE__:\n    work()\n", ["group"]),
        ("k.cce", "void f() { __VEC_SCOPE__ { work(); } }\n", ["group"]),
        ("k.cce", "__simd_vf__ inline void f() { work(); }\n", []),
    ],
)
def test_nothing_goes_into_a_vector_function(file, text, outermost):
    assert [statement.kind for statement in path_of([place(file, text)])] == outermost


def test_arguments():
    assert arguments("A::Set<E::X>(f(a, b), t[1, 2]);") == ("A::Set<E::X>", ["f(a, b)", "t[1, 2]"])
    assert arguments("x = 1") == ("", [])


@pytest.mark.parametrize(
    ("first_line", "names"),
    [
        ('#include "c_api/asc_simd.h"', ["asc_sync_notify", "asc_sync_wait", "asc_sync_pipe"]),
        ('// #include "c_api/asc_simd.h"', ["set_flag", "wait_flag", "pipe_barrier"]),
    ],
)
def test_a_file_that_includes_the_c_api_gets_its_names(first_line, names):
    register_source("k.asc", f"{first_line}\nvoid f() {{}}\n")
    syncs = [Sync(verb, PIPES.index("V"), PIPES.index("MTE3"), 1) for verb in ("set", "wait", "barrier")]
    expected = "{}(PIPE_V, PIPE_MTE3, EVENT_ID1); {}(PIPE_V, PIPE_MTE3, EVENT_ID1); {}(PIPE_V);".format(*names)
    assert " ".join(map(Spelling("k.asc", False, None).call, syncs)) == expected
