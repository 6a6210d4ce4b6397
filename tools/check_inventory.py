"""Holds isa/dav-c220 against an inventory of the vendor's intrinsics, and lists those that are not modelled.

The inventory is a TSV file with the columns name, pipe, core, arg_counts and dtypes.
"""

from __future__ import annotations

import argparse
import csv
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from cceinterp._decode.operands import takes_dtype
from cceinterp._memory.dtypes import DTYPES
from cceinterp._spec.loader import DEFAULT_TARGET, load_target
from cceinterp._spec.model import Intrinsic

COLUMNS = {"name", "pipe", "core", "arg_counts", "dtypes"}
TYPES = {
    "f16": "half",
    "bf16": "bfloat16",
    "f32": "float32",
    **dict.fromkeys(("void", "s4", "b4"), "void"),  # 4-bit data has no pointer type
    **{f"s{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
}


def takes(intrinsic: Intrinsic, entry: str) -> bool:
    """`entry` is one type for all pointers, or "destination<-sources". Without pointers, it is that of a value."""
    form = intrinsic.forms[0]
    pointers = [operand for operand in form if operand.type.startswith("pointer")]
    if not pointers:
        if entry.startswith("b") and entry[1:].isdigit():
            return bool(8 * intrinsic.constants["size"] == int(entry[1:]))
        return form[-1].type in ("bits", "integers", entry, TYPES[entry])
    if entry == "any":
        return all(operand.dtype == "any" for operand in pointers) or ("any",) in intrinsic.dtypes
    first, _, others = entry.partition("<-")
    dtypes = [DTYPES[TYPES[name]] for name in (first, *[others or first] * len(pointers))]
    return any(all(map(takes_dtype, row, dtypes)) for row in intrinsic.dtypes)


def differences(row: Mapping[str, str], intrinsic: Intrinsic) -> Iterator[str]:
    if intrinsic.pipe != row["pipe"].removeprefix("PIPE_"):
        yield f"runs on PIPE_{intrinsic.pipe}, not {row['pipe']}"
    if intrinsic.core != row["core"]:
        yield f"is for the core {intrinsic.core}, not {row['core']}"
    for count in sorted(set(map(int, row["arg_counts"].split(","))) - set(map(len, intrinsic.forms))):
        yield f"has no overload with {count} arguments"
    listed, _, remark = row["dtypes"].partition(" (")
    more = remark.rstrip(")").split()[-1] if remark.startswith("stub") else "-"
    for entry in f"{listed},{more}".split(","):
        if entry != "-" and not takes(intrinsic, entry):
            yield f"does not take {entry}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inventory", type=argparse.FileType(encoding="utf-8"))
    with parser.parse_args().inventory as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    if not rows or not rows[0].keys() >= COLUMNS:
        raise SystemExit(f"{Path(file.name).name} needs rows with the columns {', '.join(sorted(COLUMNS))}")
    intrinsics, problems, left_out = load_target(DEFAULT_TARGET).intrinsics, [], defaultdict(list)
    for row in rows:
        if (intrinsic := intrinsics.get(row["name"])) is None:
            problems.append(f"{row['name']} is missing")
            continue
        problems += [f"{intrinsic.name} {difference}" for difference in differences(row, intrinsic)]
        if intrinsic.unsupported:
            left_out[intrinsic.unsupported].append(intrinsic.name)
    for reason, names in left_out.items():
        print(f"unsupported, as {reason}:\n    {' '.join(names)}")
    if problems:
        raise SystemExit("\n".join(problems))
    print(f"all {len(rows)} intrinsics agree with the inventory; {sum(map(len, left_out.values()))} are unsupported")


if __name__ == "__main__":
    main()
