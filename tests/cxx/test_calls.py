"""What compiled code does reaches the machine intact, at the right lines."""

import ml_dtypes
import numpy as np
import pytest

import cceinterp as ci


@pytest.fixture
def module(compiled):
    return compiled("calls.cce")


def places(site):
    return [(where.file, where.line) for where in site.stack]


def test_a_clean_kernel_computes(module):
    x = np.arange(64, dtype=np.float32)
    assert module.doubled[1](x, wait=True).instructions == 7
    np.testing.assert_array_equal(x, 2 * np.arange(64))


def test_a_race_names_both_lines_and_the_chain_of_calls(module, marked):
    with pytest.raises(ci.KernelError) as caught:
        module.doubled[1](np.ones(64, np.float32), False)
    (race,) = caught.value.diagnostics
    add, copy = race.sites
    assert race.code == "race"
    assert places(add) == [marked["doubled-add"]]
    assert places(copy) == [marked["fetch"], marked["load"], marked["doubled-load"]]
    assert [where.function for where in copy.stack] == ["fetch", "load", "doubled"]
    assert add.stack[0].column == 4
    assert "vadd(tile.data, tile.data" in str(race)


@pytest.mark.parametrize(
    ("repeat", "stride", "count_mode", "warning"),
    [
        (256, 8, False, "repeat of vadd is 256, which C converts to 0"),
        (2, 264, False, "src0RepeatStride of vadd is 264, which C converts to 8"),
        (1, 264, False, None),
        (256, 8, True, None),
        (2, 8, False, None),
    ],
)
def test_narrowing_warns_only_where_it_matters(module, findings, marked, repeat, stride, count_mode, warning):
    found = findings(module.narrowed, repeat, stride, count_mode)
    assert [(d.code, d.severity, d.message) for d in found] == [("narrowing", "warning", warning)] * bool(warning)
    assert all(places(d.sites[0]) == [marked["narrowed"]] for d in found)
    assert not findings(module.narrowed, repeat, stride, count_mode, ignore="operand")


@pytest.mark.parametrize(
    ("name", "arrays", "code"),
    [
        ("wrong_enum", [], "operand"),
        ("wrong_count", [], "operand"),
        ("wrong_core", [], "wrong-core"),
        ("wrong_space", [np.float32], "address-space"),
        ("local_array", [np.float32], "address-space"),
        ("from_l1", [np.int32], "address-space"),
        ("unwritten", [np.int32], "uninitialized"),
        ("early_load", [np.int32], "race"),
    ],
)
def test_faults_are_those_of_python_kernels(module, findings, name, arrays, code):
    assert [d.code for d in findings(module[name], *(np.zeros(64, dtype) for dtype in arrays))] == [code]


@pytest.mark.parametrize(("name", "dtype"), [("_Float16", np.float16), ("__bf16", ml_dtypes.bfloat16)])
@pytest.mark.parametrize("bits", [0x3C01, 0x8000, 0x0001, 0xC2F7, 0x7FC1])
def test_narrow_floats_arrive_intact(module, name, dtype, bits):
    value, out = np.uint16(bits).view(dtype), np.zeros(130, dtype)
    module[f"fill<{name}>"][1](out, value)
    np.testing.assert_array_equal(out[:129].view(np.uint16), bits)
    np.testing.assert_array_equal(np.float32(out[129]), np.float32(dtype(np.float32(value) * np.float32(3))))


def test_a_result_register_and_ub_loads_steer_the_kernel(module):
    x, out = np.random.default_rng(0).integers(-9, 9, 64).astype(np.float32), np.zeros(2, np.float32)
    module.positives[1](x, out)
    assert out.tolist() == [(x > 0).sum(), x[x > 0].sum()]


def test_an_array_of_pointers_is_an_operand(module):
    lists, out = np.zeros((32, 2), np.float32), np.zeros((32, 2), np.float32)
    lists[:, 0] = [*range(31, 0, -2), *range(32, 0, -2)]
    module.merge[1](lists, out)
    assert out[:, 0].tolist() == list(range(32, 0, -1))


def test_a_pointer_stays_bounded_by_its_own_array(module, findings, marked):
    x, out = np.array([1, -2], np.int8), np.zeros(1, np.int64)
    module.element[1](x, 1, out)
    assert out[0] == -2
    for index in (2, -1, ci.address(out) - ci.address(x)):
        (found,) = findings(module.element, x, index, out)
        assert (found.code, places(found.sites[0])) == ("out-of-bounds", [marked["element"]])
        assert "array x" in found.message


def test_memcpy_memset_and_packed_members(module):
    x, out = np.arange(12, dtype=np.uint8), np.zeros(16, np.uint8)
    packed = np.array([(0, 100, 23 << 3 | 7)], [("tag", "i1"), ("value", "i4"), ("bits", "u4")])
    module.bytes[1](x, out, packed, np.frombuffer(b"abc", np.uint8))
    assert out.tolist() == [*range(11, 0, -1), *b"bbbbb"]
    assert packed["value"] == 123


def test_addresses_are_those_that_the_host_sees(module):
    a, other, out = np.zeros(4, np.int32), np.arange(4, dtype=np.int32), np.zeros(4, np.int64)
    table = np.array([ci.address(other), 0], np.uint64)
    module.addresses[1](a, a, table, out)
    assert out.tolist() == [ci.address(a) + 4, 1, 2, (ci.address(other) - ci.address(a)) // 4]
    assert table[1] == ci.address(a)


def test_pointers_without_a_qualifier_reach_gm(module, findings):
    out, x = np.zeros(2, np.uint64), np.arange(4, dtype=np.int32)
    module.unqualified[1](out, x, 1)
    assert x.tolist() == [0, 1, 3, 2]
    assert out.tolist() == [ci.address(x) + 4, ci.address(x) + ci.address(out)]
    assert {d.code for d in findings(module.unqualified, out, x, 3)} == {"out-of-bounds"}


def test_printf(module, capsys):
    module.chatty[2](0.25)
    assert capsys.readouterr().out == "block 0 of 2: 0.25\n15\nblock 1 of 2: 0.25\n15\n"


def test_each_core_has_its_own_initialised_globals(module):
    out = np.zeros((3, 16), np.int32)
    module.counts[3](out)
    assert out[:, 0].tolist() == [41] * 3


def test_gm_variables_are_shared_checked_and_last_from_launch_to_launch(module, findings, marked):
    out = np.zeros(32, np.int32)
    for index, total in ((1, 80), (0, 70), (2, 70)):
        module.in_gm[1](out, index)
        assert out[0] == total
    race = findings(module.in_gm, out, 0, blocks=2)[0]
    assert (race.code, places(race.sites[0])) == ("race", [marked["in-gm"]])
    assert "total" in race.message
    assert [d.code for d in findings(module.in_gm, out, 3)] == ["out-of-bounds"]


def test_inline_assembly_is_carried_out_or_refused(module, findings, marked):
    out = np.zeros(64, np.float32)
    module.assembly[1](out, False)
    assert out.tolist() == [2] * 8 + [1] * 56
    (found,) = findings(module.assembly, out, True)
    assert (found.code, places(found.sites[0])) == ("unsupported", [marked["unknown-asm"]])


def test_a_name_from_the_c_library_and_cache_hints_about_the_stack(module, findings):
    out = np.zeros(1, np.int32)
    assert (findings(module.sigaction, out), out[0]) == ([], 1)


def test_a_launch_is_profiled(module):
    with ci.options(timing=True):
        assert module.doubled[1](np.ones(64, np.float32), True).cycles > 0


def test_an_address_that_nothing_has_set_is_a_warning_and_zero(compiled, findings, marked):
    x = np.arange(16, dtype=np.float32)
    (found,) = findings(compiled("calls.cce").unset_address, x)
    assert (found.code, found.severity, found.sites[0].line) == ("uninitialized", "warning", marked["unset-address"][1])
    assert x.tolist() == [*range(8)] * 2


def test_an_event_id_that_nothing_has_set_draws_only_warnings(compiled, findings, marked):
    line = marked["unset-event"][1]
    found = [(each.code, each.severity, each.sites[0].line) for each in findings(compiled("calls.cce").unset_event)]
    assert found == [("uninitialized", "warning", line), ("uninitialized", "warning", line + 1)]


def test_the_hosts_halves_round_at_each_operation(compiled):
    x = np.array([2048, 0], np.float32)
    compiled("calls.cce").host_halves[1](x)
    assert x.tolist() == [0, 1]
