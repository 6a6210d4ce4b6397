"""Finding a kernel in a module, and the arguments of its launch."""

import numpy as np
import pytest

import cceinterp as ci

SMALL = np.dtype([("a", "i2"), ("b", "f4"), ("c", "f8")], align=True)


@pytest.fixture
def module(compiled):
    return compiled("calls.cce")


def arguments(**changes):
    small = np.array((-3, 1.5, 2.25), SMALL)[()]
    given = {"out": np.zeros(9), "tiny": -128, "small": small, "argument3": b"", "large": np.arange(5)}
    return given | {"wide": 2**64 - 1, "mode": 7, "lambda_": 2, "optional": None} | changes


def test_every_kind_of_parameter_arrives(module):
    given = arguments()
    module.parameters[1](**given)
    assert given["out"].tolist() == [-128, -3, 1.5, 2.25, 4, 15, 7, 2, 1]


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        ({"out": np.zeros(9, np.float32)}, "dtype", "out of parameters points to float64"),
        ({"out": [0.0] * 9}, "operand", "is a pointer"),
        ({"tiny": 128}, "operand", "does not fit its type int8"),
        ({"tiny": 1.0}, "operand", "has the type int8"),
        ({"wide": np.zeros(1)}, "operand", "is given an array"),
        ({"small": b"short"}, "operand", "of 16 bytes, but is given 5"),
        ({"lambda_": "2"}, "operand", "is a float32"),
        ({"extra": 1}, "operand", "extra"),
    ],
)
def test_a_wrong_argument_is_refused_at_the_launch(module, change, code, words):
    with pytest.raises(ci.KernelError) as caught:
        module.parameters[1](**arguments(**change))
    (found,) = caught.value.diagnostics
    assert (found.code, found.sites[0].file) == (code, __file__)
    assert words in found.message


def test_a_template_is_instantiated_on_request(module):
    out = np.zeros(1, np.int32)
    module["inner::constant<6 * 7>"][1](out)
    assert out[0] == 42
    with pytest.raises(ci.KernelError, match="undeclared identifier 'absent'") as caught:
        module["absent<1>"]
    assert caught.value.diagnostics[0].sites[0].file == __file__


def test_names_that_choose_no_single_kernel(module):
    assert {"doubled", "fill<_Float16>", "fill<__bf16>"} <= set(module)
    with pytest.raises(AttributeError, match="Did you mean doubled"):
        _ = module.dubled
    with pytest.raises(AttributeError, match="2 kernels named fill"):
        _ = module.fill
    with pytest.raises(KeyError, match="no __global__ function host"):
        module["host"]
