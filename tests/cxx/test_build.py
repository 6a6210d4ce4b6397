"""Sources, errors, the cache and the choice of a compiler."""

import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

import cceinterp as ci
from cceinterp._cxx.build import cache
from cceinterp._cxx.build import compiler as compilers
from cceinterp._cxx.build import pipeline as build


def refusal(*args, **named):
    with pytest.raises(ci.KernelError) as caught:
        ci.compile(*args, **named)
    (found,) = caught.value.diagnostics
    assert found.code == "compile"
    return found


@pytest.fixture
def builds(tmp_path, monkeypatch, compiler):
    """A cache of the test's own, and the builds that miss it."""
    made, make = [], build._make
    monkeypatch.setenv("CCEINTERP_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(build, "_make", lambda *args: made.append(make(*args)))
    return made


def test_encodings_and_the_cache(tmp_path, builds, findings):
    folder = tmp_path / "内核 a'b;c"
    (folder / "inc").mkdir(parents=True)
    header, source = folder / "inc" / "value.h", folder / "k.cce"
    # The second byte of the comment's last character is a backslash.
    header.write_bytes(
        "// 常量誠\r\nconstexpr int VALUE = 1;\r\n[aicore] void f() { /* 中 */ trap(); }\r\n".encode("gbk")
    )
    text = (
        '\ufeff#include "value.h"  // 头\r\n__global__ [aicore] void k(__gm__ int *x) { *x = VALUE + MORE; f(); }\r\n'
    )
    source.write_bytes(text.encode())

    def run():
        x = np.zeros(1, np.int32)
        (found,) = findings(ci.compile(source, core="vector", include=folder / "inc", define={"MORE": 10}).k, x)
        return x[0], found

    value, found = run()
    assert value == 11
    assert [(at.file, at.line, at.column) for at in found.sites[0].stack] == [
        (str(header), 3, 28),
        (str(source), 2, 63),
    ]
    assert "/* 中 */ trap();" in str(found)
    os.utime(source, (1, 1))
    assert (run()[0], len(builds)) == (11, 1)
    header.write_bytes(header.read_bytes().replace(b"= 1", b"= 2"))
    assert (run()[0], len(builds)) == (12, 2)


def test_an_error_is_clangs_at_the_users_column(tmp_path, builds):
    line = "__global__ [aicore] void k(int n) { /* 注 */ auto p = reinterpret_cast<__gm__ int *>(8L); p[0] = nope; }"
    (source := tmp_path / "bad.cpp").write_text(f"\n{line}\n", encoding="utf-8")
    found = refusal(source, core="cube")
    assert found.message.endswith(f"bad.cpp:2:{line.index('nope') + 1}: use of undeclared identifier 'nope'")
    assert line in str(found) and "--target dav-3510" in found.hint
    assert not list((tmp_path / "cache").glob("*/scratch-*"))


def test_an_unknown_name_in_capitals_may_be_a_macro_of_the_build(tmp_path, builds):
    (source := tmp_path / "bad.cpp").write_text("__global__ [aicore] void k() { int n = SCENARIO; }\n")
    assert "pass -D SCENARIO=VALUE" in refusal(source, core="cube").hint


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('\n#include "absent.h"', "'absent.h' file not found"),
        ("\n#if 1 +\n#endif", "expected value"),
        ("\n__ubuf__ int total = 2;\n__global__ void k() { total = 1; }", "total is in an on-chip buffer"),
        ("\n__global__ void k(__ca__ int *) {}", "points into an on-chip buffer"),
    ],
)
def test_other_errors_name_their_line(tmp_path, builds, text, words):
    (source := tmp_path / "bad.cpp").write_text(text)
    found = refusal(source, core="vector")
    assert words in found.message
    assert (found.sites[0].file, found.sites[0].line) == (str(source), 2)


@pytest.mark.parametrize(
    ("named", "words"),
    [
        ({"path": "absent.cce"}, "not a file"),
        ({"path": 3}, "not a path"),
        ({"include": ["absent"]}, "does not exist"),
        ({"define": ["A"]}, "not a mapping"),
        ({"define": {"-o x": 1}}, "not the name of a macro"),
        ({"define": {"A": "1\n2"}}, "one line"),
    ],
)
def test_bad_arguments(named, words):
    found = refusal(**{"path": __file__, "core": "vector"} | named)
    assert words in found.message
    assert found.sites[0].file == __file__


def test_racing_builds_agree_and_damaged_ones_are_redone(tmp_path, monkeypatch):
    monkeypatch.setenv("CCEINTERP_CACHE", str(tmp_path))

    def entry(number):
        def make(into):
            for name in "ab":
                into.joinpath(name).write_text(str(number))

        folder = cache.entry(cache.digest("key"), ("a", "b"), make)
        return folder.joinpath("a").read_text(), folder.joinpath("b").read_text()

    with ThreadPoolExecutor(8) as pool:
        ((a, b),) = set(pool.map(entry, range(32)))
    assert a == b
    (folder,) = cache.root().iterdir()
    folder.joinpath("a").unlink()
    assert entry(99) == ("99", "99")
    os.truncate(folder / "b", 1)
    assert entry(100) == ("100", "100")


@pytest.mark.parametrize("silently", [False, True])
def test_a_full_disk_is_named_and_nothing_is_kept(tmp_path, monkeypatch, silently):
    monkeypatch.setenv("CCEINTERP_CACHE", str(tmp_path))

    def make(into):
        into.joinpath("a").write_text("cut sh")
        if not silently:
            raise OSError(errno.ENOSPC, "No space left on device")
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))

    with pytest.raises(ci.KernelError, match=r"the disk of the build cache, .* is full"):
        cache.entry(cache.digest("key"), ("a",), make)
    assert not list(cache.root().iterdir())


def test_only_old_builds_are_pruned(tmp_path, monkeypatch):
    monkeypatch.setenv("CCEINTERP_CACHE", str(tmp_path))
    old, recent, foreign = (cache.root() / name for name in ("0" * 32, "1" * 32, "notes"))
    for folder in (old, recent, foreign):
        folder.mkdir()
    for folder in (old, foreign):
        os.utime(folder, (1, 1))
    cache.entry(cache.digest("key"), ("a",), lambda into: into.joinpath("a").write_text("a"))
    assert [folder.exists() for folder in (old, recent, foreign)] == [False, True, True]


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a POSIX shell")
def test_the_choice_of_a_compiler(tmp_path, monkeypatch):
    def install(name, version):
        tmp_path.joinpath(name).write_text(f"#!/bin/sh\necho 'Some clang version {version}.0.1'\n")
        tmp_path.joinpath(name).chmod(0o755)

    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CCEINTERP_CLANG", raising=False)
    monkeypatch.setattr(compilers, "_bundled_zig", lambda: None)
    assert "pip install ziglang" in refusal(__file__, core="vector").hint
    install("clang", 14)
    assert "is clang 14" in refusal(__file__, core="vector").message
    install("clang-18", 18)
    install("clang-20", 20)
    assert compilers.find_compiler().version == 20
    monkeypatch.setenv("CCEINTERP_CLANG", "clang-18")
    assert compilers.find_compiler().version == 18
    monkeypatch.setenv("CCEINTERP_CLANG", "absent")
    assert "CCEINTERP_CLANG is absent" in refusal(__file__, core="vector").message


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_source_in_utf16_is_refused_by_its_encoding(tmp_path, builds, encoding):
    (source := tmp_path / "wide.cpp").write_text("\ufeff// 加倍\n__global__ [aicore] void k() {}\n", encoding=encoding)
    assert "UTF-16" in refusal(source, core="cube").hint
