"""Checks that cceinterp.ascendc issues what the vendor's library issues: python tools/check_ascendc.py FOLDER

FOLDER holds recorded cases. Each one named seed*.npz is a sample as the vendor's library lowered it. Our port runs on
the case's inputs, and every core must issue the same calls with the same operands, flags and mutexes included.
"""

from __future__ import annotations

import argparse
import json
import math
import runpy
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import zip_longest
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

import cceinterp as ci
from cceinterp import ascendc as asc
from cceinterp import cce
from cceinterp._machine.settings import configured
from cceinterp._machine.state import Instruction
from cceinterp._machine.watcher import Watcher
from cceinterp._memory.dtypes import Array, as_dtype

PROGRAMS = Path(__file__).resolve().parent.parent / "programs"
Call = tuple[Any, ...]
Case = dict[str, Any]


class CallLog(Watcher):
    def __init__(self, buffers: list[Array]) -> None:
        self.calls: defaultdict[int, list[list[Any]]] = defaultdict(list)
        self._starts = [ci.address(buffer) for buffer in buffers]

    def issuing(self, instruction: Instruction, frame: FrameType) -> None:
        self.calls[instruction.core.block].append([instruction.plan.name, *map(self._operand, instruction.args)])

    def _operand(self, value: Any) -> Any:
        """As a case records it."""
        if not isinstance(value, ci.Pointer):
            return int(value)
        pointer = {"p": value.space, "t": value.dtype.dtype_name, "o": value.address}
        if value.space == "gm":
            start = max(start for start in self._starts if start <= value.address)
            pointer |= {"b": self._starts.index(start), "o": value.address - start}
        return pointer


def comparable(call: list[Any]) -> Call:
    """A call without the parts that say nothing about the library."""
    name, *args = call
    if name == "dcci":  # of the whole cache, so the address has no meaning
        args = args[1:]
    if name == "set_ctrl":  # InitSocState passes bit 48 on as it found it
        args = [args[0] & ~(1 << 48)]
    if name == "load":  # the tiling's members are signed, and were read as unsigned
        args = [args[0] | {"t": args[0]["t"].removeprefix("u")}]
    return name, *map(_text, args)


def _text(operand: Any) -> str:
    if not isinstance(operand, dict):
        return str(operand % 2**64)
    if operand["p"] == "bt":  # the vendor passes this address as an integer
        return str(operand["o"])
    return f"{operand['p']}{operand.get('b', '')}({operand['t']}, {operand['o']})"


@cache
def program(name: str) -> dict[str, Any]:
    return runpy.run_path(str(PROGRAMS / f"{name}.py"))


def _sizes(a: int, b: int, c: int) -> tuple[int, int, int]:
    """m, k and n from the elements of A, B and C."""
    m = math.isqrt(a * c // b)
    return m, a // m, c // m


def coupled_matmul(name: str, case: Case, buffers: list[Array]) -> None:
    a, b, c = buffers
    program("coupled_matmul")["matmul_custom"][1](a, b, c, *_sizes(a.size // 2, b.size // 2, c.size // 4))


def tensor_matmul(name: str, case: Case, buffers: list[Array]) -> None:
    port, scenario = program("tensor_matmul"), int(name.split("_")[1].removeprefix("s"))
    dtype = np.float32 if scenario % 2 else np.float16
    dtypes = dtype, dtype, np.float32, np.float32, port["TILING"]
    port["matmul"][case["blocks"]](*(b.view(t) for b, t in zip(buffers, dtypes, strict=True)), scenario)


def layout_copy(name: str, case: Case, buffers: list[Array]) -> None:
    """A case does not store its layouts, so the types, the sizes and any spacing are read from its calls."""
    calls = case["programs"][0]["calls"]
    mad, to_table = (next(call for call in calls if call[0] == wanted) for wanted in ("mad", "copy_cbuf_to_bt"))
    loads = {call[2]["b"]: call for call in calls if call[0].startswith("copy_gm_to_cbuf")}
    dtype, (m, k, n), bias_rows = as_dtype(mad[2]["t"]), mad[4:7], to_table[4]

    def matrix(load: list[Any], rows: int) -> Any:
        if load[0].endswith("2nz"):
            return (asc.MakeRowMajorLayout if "nd2nz" in load[0] else asc.MakeColumnMajorLayout)[dtype](rows, k)
        nz, pitch = asc.MakeNZLayout[dtype](rows, k), load[-2] // dtype.size
        return asc.MakeLayout(nz.Shape(), ((nz.Stride()[0][0], pitch), (1, rows // 16 * pitch)))

    spaced = [program("layout_copy")["spaced_rows"](bias_rows, n // bias_rows, pitch // 4) for pitch in loads[3][-2:]]
    a, b, c, *rest = buffers
    layouts = matrix(loads[0], m), matrix(loads[1], n), *spaced
    copied_product[1](a, b, c.view(case["expect"][0]["dtype"]), *rest, dtype, (m, k, n), layouts, 4 in loads)


@ci.kernel(core="cube", target="dav-3510")
def copied_product(
    a: Any, b: Any, c: Any, bias: Any, scales: Any, dtype: Any, sizes: Any, layouts: Any, scaled: bool
) -> None:
    """The layout-typed copies, and a product that makes them visible: A, the transpose of B, a bias and scales."""
    (m, k, n), (a_in_gm, b_in_gm, bias_in_gm, bias_in_l1), at = sizes, layouts, asc.TPosition
    total, c0, used = cce.int32 if dtype is cce.int8 else cce.float32, 32 // dtype.size, 0

    def extent(layout: Any) -> int:
        return int(max(layout.Size(), layout.Shape()[0][1] * layout.Stride()[0][1]))

    def local(dtype: Any, position: Any, address: int, layout: Any) -> Any:
        tensor = asc.LocalTensor[dtype](position, address, extent(layout))
        tensor.SetTensorTrait(asc.MakeTensorTrait[dtype, position](layout))
        return tensor

    def staged(pointer: Any, position: Any, in_gm: Any, in_l1: Any) -> Any:
        nonlocal used
        tensor = local(pointer.dtype, position, used, in_l1)
        asc.DataCopy(tensor, program("layout_copy")["global_tensor"](pointer, in_gm))
        used += extent(in_l1) * pointer.dtype.size
        return tensor

    def hand_over(event: Any) -> None:
        asc.SetFlag[event](0)
        asc.WaitFlag[event](0)

    asc.InitSocState()
    a1 = staged(a.cast(dtype), at.A1, a_in_gm, asc.MakeNZLayout[dtype](m, k))
    b1 = staged(b.cast(dtype), at.B1, b_in_gm, asc.MakeNZLayout[dtype](n, k))
    bias_rows = bias_in_l1.Shape()[0][1]
    rows, row = asc.MakeRowMajorLayout(bias_rows, n // bias_rows), asc.MakeRowMajorLayout(1, 2 * n)
    bias1, bias2 = staged(bias.cast(total), at.C1, bias_in_gm, bias_in_l1), local(total, at.C2, 128, rows)
    if scaled:
        scales1 = staged(scales.cast(cce.float32), at.C1, row, row)
        hand_over(asc.HardEvent.MTE2_FIX)
        asc.DataCopy(local(cce.float32, at.C2PIPE2GM, 256, row), scales1)
        cce.set_fpc(256 // 128 << 8)
    hand_over(asc.HardEvent.MTE2_MTE1)
    asc.DataCopy(bias2, bias1)
    a2, b2 = asc.LocalTensor[dtype](at.A2, 0, m * k), asc.LocalTensor[dtype](at.B2, 0, n * k)
    for dst, src, fractals in ((a2, a1, m // 16), (b2, b1, n // 16)):
        asc.LoadData(dst, src, asc.LoadData2DParamsV2(0, 0, fractals, k // c0, fractals, fractals, False, 0))
    hand_over(asc.HardEvent.MTE1_M)
    c1, c2 = asc.LocalTensor[total](at.CO1, 0, m * n), asc.GlobalTensor[c.dtype]()
    asc.Mmad(c1, a2, b2, bias2, asc.MmadParams(m=m, n=n, k=k, cmatrixInitVal=False))
    hand_over(asc.HardEvent.M_FIX)
    c2.SetGlobalBuffer(c)
    modes = {cce.half: cce.VDEQF16 if scaled else cce.F322F16, cce.int8: cce.VREQ8, cce.bfloat16: cce.F322BF16}
    asc.Fixpipe(c2, c1, asc.FixpipeParamsArch3510(n, m, m, n, quantPre=modes.get(c.dtype, cce.NoQuant)))
    asc.PipeBarrier[cce.PIPE_ALL]()


PORTS: dict[str, Callable[[str, Case, list[Array]], None]] = {
    "seed000": coupled_matmul,
    "seed002": tensor_matmul,
    "seed003": layout_copy,
}
UNCOMPARED = {
    "seed000": [["pipe_barrier", cce.PIPE_V]],  # the compiler's, which comes after what was recorded
    "seed003": [["pipe_barrier", cce.PIPE_FIX]],  # Fixpipe's: the recorded product is in bare intrinsics
}


def check(path: Path) -> tuple[bool, str]:
    """Whether our port of a case issues the same calls and gives the same output, and a line that says so."""
    sample = path.stem.split("_")[0]
    with np.load(path) as stored:
        data = dict(stored)
    case = json.loads(data["case"].tobytes())
    buffers = [np.zeros(size, np.uint8) for size in case["buffers"]]
    for n, buffer in enumerate(buffers):
        initial = data.get(f"in{n}", buffer[:0])
        buffer[: initial.size] = initial
    recorder = CallLog(buffers)
    try:
        with configured(recorder, strict=True):
            PORTS[sample](path.stem, case, buffers)
    except ci.KernelError as error:
        return False, f"the port draws a finding:{error}"
    recorded = {part["block"]: part["calls"] for part in case["programs"]}
    for block in sorted(recorded.keys() | recorder.calls.keys()):
        sides = recorded.get(block, []), recorder.calls[block]
        theirs, ours = (
            [comparable(call) for call in calls if call not in UNCOMPARED.get(sample, ())] for calls in sides
        )
        for number, calls in enumerate(zip_longest(theirs, ours), 1):
            if calls[0] != calls[1]:
                texts = [f"{call[0]}({', '.join(call[1:])})" if call else "nothing" for call in calls]
                return False, f"call {number} of block {block} differs\n  recorded: {texts[0]}\n  ours:     {texts[1]}"
    for rule in case["expect"]:
        want = data[f"out{rule['buffer']}"].view(rule["dtype"])
        got = buffers[rule["buffer"]].view(rule["dtype"])[: want.size]
        if np.mean(~np.isclose(got, want, rule["rtol"], rule["atol"], equal_nan=True)) > rule["bad_fraction"]:
            return False, f"the calls are the same, but GM buffer {rule['buffer']} differs"
    return True, f"the same {sum(map(len, recorded.values())):,} calls and the same output"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    folder = parser.parse_args().folder
    if not (paths := sorted(folder.rglob("seed00[023]*.npz"))):
        parser.error(f"{folder} holds no case named seed000*, seed002* or seed003*")
    passed = 0
    for path in paths:
        same, text = check(path)
        passed += same
        print(f"{'ok' if same else 'FAIL':5}{path.stem}: {text}")
    print(f"{passed} of {len(paths)} cases match")
    return int(passed < len(paths))


if __name__ == "__main__":
    sys.exit(main())
