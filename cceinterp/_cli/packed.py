"""What `decode` and `encode` share."""

from __future__ import annotations

import argparse
import re
import unicodedata

from cceinterp._cli.terminal import UsageError, not_a_product
from cceinterp._diagnostics.finding import brief
from cceinterp._spec.enums import ENUMERATORS
from cceinterp._spec.layout import ConfigLayout
from cceinterp._spec.loader import target_names
from cceinterp._spec.reference import aligned

_LITERAL = re.compile(r"([-+]?)(0x[0-9a-f]{1,64}|0b[01]{1,128}|[0-9]{1,64})(?:ull|llu|ul|lu|ll|u|l)?")
_CAST = re.compile(r"^\(*(?:static_cast<u?int64_t>|u?int64_t|U?INT64_C)(?=[()])")
_NAMED = {"true": 1, "false": 0, "True": 1, "False": 0, **ENUMERATORS}


def add_target_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--target", type=not_a_product, choices=target_names(), help="by default, the first that has the name"
    )


def number(text: str) -> int:
    """A C integer literal as people paste it: any base, a suffix, digit separators, and what stood around it."""
    bare = _CAST.sub("", unicodedata.normalize("NFKC", text).strip(), 1).strip("();, \t\r\n")
    if bare in _NAMED:
        return int(_NAMED[bare])
    if re.fullmatch(r"[0-9]{1,3}(,[0-9]{3})+", bare):
        bare = bare.replace(",", "")
    if (match := _LITERAL.fullmatch(re.sub(r"['_\s]", "", bare.lower()))) is None:
        raise UsageError(f"{brief(text)} is not an integer; write it like 1024, 0x400ULL or 0b100'0000'0000")
    sign, digits = match.groups()
    if re.fullmatch(r"0[0-9]+", digits) and int(digits) > 7:
        raise UsageError(f"{brief(text)} starts with 0, which C reads as octal; drop the 0, or write 0x or 0b first")
    return int(sign + digits, 10 if digits.isdigit() else 0)


def field_lines(layout: ConfigLayout, word: int) -> list[str]:
    values = layout.decode(word)
    rows = [("field", "bits", "value", "unit", "")]
    for field in layout.fields:
        value = values[field.name]
        negative = field.signed and value >> field.width - 1
        rows.append(
            (field.name, field.bits, f"{value}" + f" ({value - 2**field.width})" * negative, field.unit, field.doc)
        )
    if reserved := layout.reserved(word):
        rows.append(
            ("reserved", "", f"{reserved:#x}", "", "bits outside the fields that differ from a well-formed word")
        )
    return aligned(rows, "  ")
