import json
import random
from pathlib import Path

import pytest

import cceinterp as ci
from cceinterp._spec.layout import ConfigLayout, Field
from cceinterp._spec.loader import load_target, target_names

VECTORS = json.loads(Path(__file__).with_name("encodings.json").read_text())
LAYOUTS = {
    (target, layout.name): (f"{intrinsic.name}.{suffix}".rstrip("."), target, layout)
    for target in target_names()
    for intrinsic in load_target(target).intrinsics.values()
    for suffix, layout in intrinsic.layouts.items()
}


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: f"{vector['name']}-{vector['value']:x}")
def test_published_vectors(vector):
    assert ci.decode(vector["name"], vector["value"]) == vector["fields"]
    assert ci.encode(vector["name"], **vector["fields"]) == vector["value"]


def shifted(field, word):
    """The field by plain shifts, as an oracle for construct."""
    value = position = 0
    for high, low in field.parts:
        for bit in range(low, high + 1):
            value |= (word >> bit & 1) << position
            position += 1
    return value


@pytest.mark.parametrize(("name", "target", "layout"), LAYOUTS.values(), ids=["/".join(key) for key in LAYOUTS])
def test_any_word_round_trips_and_no_field_overflows(name, target, layout):
    rng = random.Random(name)
    for word in (0, 2**64 - 1, *(rng.getrandbits(64) for _ in range(10))):
        fields = ci.decode(name, word, target=target)
        assert all(fields[field.name] == shifted(field, word) for field in layout.fields)
        assert ci.encode(name, target=target, **fields) == word
    for field in layout.fields:
        for value in (2**field.width, -(2**field.width)):
            with pytest.raises(ValueError, match=field.name):
                ci.encode(name, target=target, **{field.name: value})


def test_reserved_bits_are_shown_and_never_made_by_accident():
    assert ci.decode("set_nd_para", 1 | 1 << 60)["reserved"] == 1 << 60
    assert "reserved" not in ci.decode("set_nd_para", 1)
    assert ci.encode("ffts_cross_core_sync", mode=2, flag_id=1) & 0xF == 1
    assert ci.decode("ffts_cross_core_sync", 0x120)["reserved"] == 1
    with pytest.raises(ValueError, match="reserved"):
        ci.encode("set_nd_para", reserved=1)


def test_a_negative_word_is_twos_complement():
    assert ci.decode("set_nd_para", -1) == ci.decode("set_nd_para", 2**64 - 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ci.decode("set_nd_param", 1), "Did you mean set_nd_para"),
        (lambda: ci.decode("copy_matrix_cc_to_gm", 1), r"copy_matrix_cc_to_gm\.xm or"),
        (lambda: ci.decode("set_flag", 1), "takes no packed config"),
        (lambda: ci.decode("set_nd_para", 2**64), "64 bits"),
        (lambda: ci.decode("set_nd_para", 1.0), "integer"),
        (lambda: ci.decode("set_nd_para", 1, target="910"), "no target"),
        (lambda: ci.encode("set_nd_para", ndnum=1), "Did you mean nd_num"),
    ],
)
def test_wrong_calls(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


@pytest.mark.parametrize("bits", ["4:3", "64", "3:5"])
def test_a_layout_with_overlapping_or_impossible_bits_is_rejected(bits):
    with pytest.raises(ValueError, match="invalid or taken"):
        ConfigLayout("bad", (Field.parse("a", "3:0"), Field.parse("b", bits)), "")
