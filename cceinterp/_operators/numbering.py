"""The graph engine's element types and formats, by the numbers that graph/types.h gives them."""

from __future__ import annotations

import re

from cceinterp._cxx.build.header import INCLUDE

_NUMPY_NAMES = {"float": "float32", "double": "float64", "bf16": "bfloat16", "float8_e8m0": "float8_e8m0fnu"}
_CXX_NAMES = {
    **{"float32": "float", "float16": "half", "float64": "double", "bool": "bool", "int4": "int4b_t"},
    **{"complex32": "complex32", "complex64": "complex64", "float8_e8m0fnu": "fp8_e8m0_t"},
    **{"float8_e5m2": "fp8_e5m2_t", "float8_e4m3fn": "fp8_e4m3fn_t"},
}


def _enumerators(enum: str) -> dict[int, str]:
    body = INCLUDE.joinpath("graph", "types.h").read_text().partition(f"enum {enum} {{")[2].partition("}")[0]
    names, number = {}, -1
    for name, stated in re.findall(r"(\w+)(?: = (\d+))?", body):
        number = int(stated) if stated else number + 1
        names[number] = name
    return names


DATA_TYPES, FORMATS = _enumerators("DataType"), _enumerators("Format")
NUMBERS = {name: number for names in (DATA_TYPES, FORMATS) for number, name in names.items()}


def dtype_name(number: int) -> str:
    """As NumPy and PyTorch have it."""
    name = DATA_TYPES.get(number, "DT_UNDEFINED").removeprefix("DT_").lower()
    return _NUMPY_NAMES.get(name, name)


DTYPE_NUMBERS = {dtype_name(number): number for number in DATA_TYPES}


def cxx_name(dtype: str) -> str:
    return _CXX_NAMES.get(dtype, f"{dtype}_t")
