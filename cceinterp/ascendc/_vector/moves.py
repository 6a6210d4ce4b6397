"""The calls that rearrange elements: broadcasts, gathers and transpositions."""

from __future__ import annotations

from typing import Any

from cceinterp._diagnostics.finding import Fault, plural
from cceinterp._memory.pointer import Pointer
from cceinterp.ascendc._calls import Template, cce, function, integer
from cceinterp.ascendc._params import BrcbRepeatParams, GatherMaskParams, TransDataTo5HDParams
from cceinterp.ascendc._state import same_dtype
from cceinterp.ascendc._tensors import LocalTensor, operand
from cceinterp.ascendc._vector.masks import ALL, in_ub, lanes, mask_words, runs_here


def _as_bits(name: str, pointers: list[Pointer], *sizes: int) -> list[Pointer]:
    """Only the width of the type matters."""
    if (dtype := pointers[0].dtype).size not in sizes:
        hint = f"it takes elements of {' or '.join(map(str, sizes))} bytes"
        raise Fault("dtype", f"{name} does not take {dtype}", hint)
    return [pointer.cast(f"uint{8 * dtype.size}") for pointer in pointers]


@function(1)
def Brcb(_: Template, dst: Any, src: Any, repeatTime: int, repeatParams: Any) -> None:
    """Fills a 32-byte block with each element of src, eight to a repeat."""
    pointers = _as_bits("Brcb", in_ub("Brcb", dst=dst, src=src), 2, 4)
    strides = BrcbRepeatParams._of(repeatParams, "repeatParams")
    if runs_here("Brcb", only_c220=True):
        cce.set_vector_mask(ALL, ALL)
        cce.vbrcb(*pointers, strides.dstBlkStride, strides.dstRepStride, repeatTime)


@function(1)
def Gather(_: Template, dst: Any, src: Any, srcOffset: Any, srcBaseOffset: int, *extent: Any) -> None:
    """Takes the elements at offsets in bytes. It takes a count, or (mask, repeatTime, dstRepStride)."""
    to, source = _as_bits("Gather", in_ub("Gather", dst=dst, src=src), 2, 4)
    offsets, base = operand(srcOffset, "Gather", "srcOffset", "ubuf"), integer(srcBaseOffset, "srcBaseOffset")
    if len(extent) not in (1, 3):
        hint = "after srcBaseOffset, pass count, or mask, repeatTime and dstRepStride"
        raise Fault("operand", f"Gather does not take {plural(len(extent) + 4, 'argument')}", hint)
    runs: list[tuple[Any, ...]] = [(0, *extent)]
    if len(extent) == 1:
        repeats, tail = divmod(integer(extent[0], "count"), lanes(to))
        runs = [(0, lanes(to), repeats, 8)] * bool(repeats) + [(repeats * lanes(to), tail, 1, 8)] * bool(tail)
    for start, mask, repeats, stride in runs if runs_here("Gather", only_c220=True) else ():
        cce.set_vector_mask(*mask_words(mask, lanes(to)))
        cce.vgather(to + start, offsets + start, int(source) + base, stride, repeats)


@function(3)
def GatherMask(
    _: Template, dst: Any, src0: Any, src1Pattern: Any, reduceMode: bool, mask: int, gatherMaskParams: Any
) -> int:
    """Packs the elements that a tensor of bits, or a pattern from 1 to 7, chooses. It returns C++'s rsvdCnt."""
    to, source = _as_bits("GatherMask", in_ub("GatherMask", dst=dst, src0=src0), 2, 4)
    p = GatherMaskParams._of(gatherMaskParams, "gatherMaskParams")
    if isinstance(src1Pattern, LocalTensor):
        bits, pattern = operand(src1Pattern, "GatherMask", "src1Pattern", "ubuf"), 0
    else:
        bits, pattern = source, integer(src1Pattern, "src1Pattern", 1, 7)
    counts = integer(reduceMode, "reduceMode", 0, 1)
    if not runs_here("GatherMask", only_c220=True):
        return 0
    (cce.set_mask_count if counts else cce.set_mask_norm)()
    if counts:
        cce.set_vector_mask(0, mask)
    cce.vreducev2(to, source, bits, p.repeatTimes, p.src0BlockStride, pattern, p.src0RepeatStride, p.src1RepeatStride)
    kept = cce.get_rsvd_cnt()
    cce.set_mask_norm()
    return kept


@function(1)
def Transpose(_: Template, dst: Any, src: Any) -> None:
    """Transposes 16 x 16 elements of 2 bytes."""
    pointers = _as_bits("Transpose", in_ub("Transpose", dst=dst, src=src), 2)
    if runs_here("Transpose"):
        cce.vtranspose(*pointers)


@function(1)
def TransDataTo5HD(_: Template, dstList: Any, srcList: Any, nchwconvParams: Any) -> None:
    """Transposes the 16 blocks at which the tensors of srcList start, into those of dstList."""
    name, p = "TransDataTo5HD", TransDataTo5HDParams._of(nchwconvParams, "nchwconvParams")
    if not all(isinstance(tensors, list | tuple) and len(tensors) == 16 for tensors in (dstList, srcList)):
        raise Fault("operand", f"{name} takes two lists of 16 tensors", "write [tensor[16 * n] for n in range(16)]")
    blocks = [operand(tensor, name, "a tensor of the list", "ubuf") for tensor in (*dstList, *srcList)]
    same_dtype(name, *blocks)
    size = _as_bits(name, blocks, 1, 2, 4)[0].dtype.size
    if runs_here(name):
        for n, register in enumerate((cce.VA0, cce.VA1, cce.VA2, cce.VA3)):
            cce.set_va_reg_sb(register, [int(block) for block in blocks[8 * n : 8 * n + 8]])
        halves = (p.dstHighHalf, p.srcHighHalf) if size == 1 else ()
        transpose = getattr(cce, f"scatter_vnchwconv_b{8 * size}")
        transpose(cce.VA0, cce.VA2, p.repeatTimes, p.dstRepStride, p.srcRepStride, *halves)
