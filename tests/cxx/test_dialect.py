import pytest

from cceinterp._cxx.build.dialect.syntax import rewrite


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ("#define A [aicore]\n", "#define A         \n"),
        ("inline[ aicore ] int f();", "inline           int f();"),
        ("[host] void f();", "       void f();"),
        ("[host, aicore] void f();", "               void f();"),
        ("const_cast<__gm__ char *>(s)", "__cce_cast(__gm__ char *)(s)"),
        ("{ __ubuf__ half a[8]; __cc__ A<B> b{}; }", "{ _S_ubuf_ half a[8]; _S_cc_ A<B> b{}; }"),
        ("uint32_t get_block_idx();\nint x;", "                         \nint x;"),
        ("__attribute__((aic)) __attribute__((aiv)) f", "__cube__             __vector__           f"),
        ("const __gm__ char *s;", "const        char *s;"),
        ("reinterpret_cast<A<B<(1 > 2)>> *>(p)[0]", "__cce_cast      (A<B<(1 > 2)>> *)(p)[0]"),
        ("int n = 1'000; [aicore] void f(char c = '\"');", "int n = 1'000;          void f(char c = '\"');"),
        ('asm("MOV %0, PC" : "+l"(pc));', 'asm("MOV %0, PC" : "+r"(pc));'),
    ],
)
def test_rewrites_keep_columns(given, wanted):
    assert rewrite(given) == wanted


@pytest.mark.parametrize(
    "text",
    [
        "x = cycles[aicore] + 1;",
        "x = c ? a[host][0] : b[host] : 0; f([host] mutable {});",
        "#define AT(t) t[aicore]\n;",
        'puts("[aicore] k<<<1>>>(x)");',
        'R"x(" [aicore] void )x"',
        "// reinterpret_cast<int>(x)\n/* [aicore] void */",
        "friend void operator<<<A<B<C>>>(S &, T);",
        "__gm__ char *bytes;",
        "__ubuf__ half *a[8]; extern __ubuf__ char b[]; void f(\n__ubuf__ half c[8]);",
        "struct S {\nvoid trap();\n};",
    ],
)
def test_lookalikes_stay(text):
    assert rewrite(text) == text


def test_a_launch_keeps_its_lines():
    text = "#define GO(n) ns::k_##n<A<n>, 2> \\\n <<<1, nullptr,\\\n s>>>(x)\nint after;"
    lines = rewrite(text).split("\n")
    assert "<<<" not in "".join(lines)
    assert "{ ns::k_##n<A<n>, 2> \\" in lines[0]
    assert lines[3:] == ["int after;"]


def test_a_macro_may_name_the_kernel():
    plain, made = (rewrite(f"else {name}<T, 2><<<1, nullptr, s>>>(x);") for name in ("k", "JOIN(run, K)"))
    assert made == plain.replace("k<", "JOIN(run, K)<") and "<<<" not in made
