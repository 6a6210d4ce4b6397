"""LoadData, LoadDataWithTranspose and Mmad."""

from __future__ import annotations

from typing import Any

from cceinterp._diagnostics.finding import Fault, plural
from cceinterp.ascendc._atoms import MmadAtom, mmad_by_atom
from cceinterp.ascendc._calls import Template, cce, function
from cceinterp.ascendc._matrix import with_bias
from cceinterp.ascendc._params import (
    LoadData2DParams,
    LoadData2DParamsV2,
    LoadData2dTransposeParams,
    MmadParams,
)
from cceinterp.ascendc._state import C220, C310, M200, label, same_dtype, state
from cceinterp.ascendc._tensors import operand


@function(1)
def LoadData(_: Template, dst: Any, src: Any, loadDataParams: Any) -> None:
    """Loads fractals into L0A or L0B, by LoadData2DParams or, on dav-3510, LoadData2DParamsV2."""
    core, params = state("LoadData"), loadDataParams
    source = operand(src, "LoadData", "src", "cbuf", "gm")
    to = operand(dst, "LoadData", "dst", "ca", "cb", *["cbuf"] * (source.space == "gm"))
    same_dtype("LoadData", to, source)
    if to.dtype.name in ("int16", "uint16"):  # the loads have no overload for these
        to, source = to.cast(cce.half), source.cast(cce.half)
    intrinsic = getattr(cce, f"load_{source.space}_to_{to.space}")
    if core.skips("cube"):
        return
    if source.space == "gm" and core.target == C310:
        raise Fault("unsupported", f"LoadData from GM is not modelled on {C310}", "copy to L1 with DataCopy first")
    if LoadData2DParamsV2._takes(params):
        core.needs("LoadData2DParamsV2", C310, instead="use LoadData2DParams")
        v2 = LoadData2DParamsV2._of(params, "loadDataParams")
        steps = v2.mStartPosition, v2.kStartPosition, v2.mStep, v2.kStep
        intrinsic(to, source, *steps, v2.srcStride, v2.dstStride, v2.ifTranspose)
        return
    p = LoadData2DParams._of(params, "loadDataParams")
    run = p.startIndex, p.repeatTimes, p.srcStride, p.dstGap, p.sid
    if source.space == "gm":
        if p.ifTranspose:
            raise Fault("operand", "LoadData cannot transpose on the way from GM", "load it into L1 first")
        intrinsic(to, source, *run, cce.dec if p.addrMode and to.space == "cbuf" else cce.inc)
    elif core.target != C310:
        intrinsic(to, source, *run, p.ifTranspose, cce.inc)
    elif to.space == "cb" and p.ifTranspose:  # as in the vendor's library, startIndex has no part here
        for n in range(p.repeatTimes):
            intrinsic(to + n * (p.dstGap + 1) * 512 // to.dtype.size, source, 0, n, 1, 1, p.srcStride, p.dstGap + 1, 1)
    else:
        intrinsic(to, source, 0, p.startIndex, 1, p.repeatTimes, p.srcStride, p.dstGap + 1, p.ifTranspose)


@function(1)
def LoadDataWithTranspose(_: Template, dst: Any, src: Any, loadDataParams: Any) -> None:
    """Loads squares from L1 and transposes each, by LoadData2dTransposeParams. It takes 8-bit and 32-bit types too."""
    core, name = state("LoadDataWithTranspose"), "LoadDataWithTranspose"
    to, source = operand(dst, name, "dst", "ca", "cb"), operand(src, name, "src", "cbuf")
    targets = (C220,) if to.space == "ca" else (C220, C310)
    core.needs(f"{name} into {label(to.space)}", *targets, instead="use LoadData with ifTranspose")
    same_dtype(name, to, source)
    p = LoadData2dTransposeParams._of(loadDataParams, "loadDataParams")
    if core.skips("cube"):
        return
    unit, last = (1, ()) if core.target == C220 else (1 if to.dtype.size == 2 else 2, (0,))  # dav-3510 counts fractals
    run = unit * p.startIndex, p.repeatTimes, unit * p.srcStride, p.dstGap
    getattr(cce, f"load_cbuf_to_{to.space}_transpose")(to, source, *run, cce.inc, p.dstFracGap, *last)


@function(4)
def Mmad(_: Template, *args: Any) -> None:
    """`Mmad(c, a, b[, bias], params)`, or in the Tensor API `Mmad(atom.with_(params), c, a, b[, bias])`."""
    core = state("Mmad")
    if len(args) not in (4, 5):
        hint = "call Mmad(c, a, b[, bias], params) or Mmad(atom.with_(params), c, a, b[, bias])"
        raise Fault("operand", f"Mmad does not take {plural(len(args), 'argument')}", hint)
    if isinstance(args[0], MmadAtom):
        return mmad_by_atom(core, *args)
    c, a, b = (
        operand(args[n], "Mmad", *role) for n, role in enumerate((("dst", "cc"), ("fm", "ca"), ("filter", "cb")))
    )
    p = MmadParams._of(args[-1], "mmadParams")
    from_table, zero = p.cmatrixSource, p.cmatrixInitVal and not p.isBias
    if len(args) == 5:
        core.needs("Mmad with a bias", C220, C310, instead="copy the bias into c, and clear cmatrixInitVal")
        zero = p.cmatrixInitVal if core.target == C220 else zero
        bias = operand(args[3], "Mmad", "bias", "bt", "cc")
        c, from_table = with_bias(c, bias, 0 if zero else p.n), bias.space == "bt"
    if core.target == M200:
        if p.fmOffset or p.enSsparse or p.enWinogradA or p.enWinogradB:
            raise Fault(
                "unsupported", "input offsets, Winograd inputs and sparsity are not modelled", "leave them at 0"
            )
        cce.mad(c, a, b, p.m, p.k, p.n, zero)
    elif not core.skips("cube"):
        mode = p.disableGemv if core.target == C310 else p.kDirectionAlign
        cce.mad(c, a, b, p.m, p.k, p.n, p.unitFlag, mode, from_table, zero)
