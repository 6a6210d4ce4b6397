"""LoadData, LoadDataWithTranspose, Mmad and Fixpipe."""

from __future__ import annotations

from typing import Any

from cceinterp._diagnostics.finding import Fault, plural
from cceinterp._machine.pointer import Pointer
from cceinterp.ascendc._atoms import MmadAtom, mmad_by_atom
from cceinterp.ascendc._calls import Template, cce, function, instance, round_up
from cceinterp.ascendc._enums import CO2Layout
from cceinterp.ascendc._matrix import SCALAR_SCALES, VECTOR_SCALES, fixpipe_3510, with_bias
from cceinterp.ascendc._params import (
    CFG_ROW_MAJOR,
    FixpipeConfig,
    FixpipeParamsArch3510,
    FixpipeParamsV220,
    LoadData2DParams,
    LoadData2DParamsV2,
    LoadData2dTransposeParams,
    MmadParams,
    Nz2DnParams,
)
from cceinterp.ascendc._state import C220, C310, M200, State, label, same_dtype, state
from cceinterp.ascendc._tensors import operand

_MOST_SCALES = {C220: 256, C310: 1024}  # columns that the library scales with one load of the fixpipe buffer


@function(1)
def LoadData(_: Template, dst: Any, src: Any, loadDataParams: Any) -> None:
    """Loads fractals into L0A or L0B, by LoadData2DParams or, on dav-3510, LoadData2DParamsV2."""
    core, params = state("LoadData"), loadDataParams
    source = operand(src, "LoadData", "src", "cbuf", "gm")
    to = operand(dst, "LoadData", "dst", "ca", "cb", *["cbuf"] * (source.space == "gm"))
    same_dtype("LoadData", to, source)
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
        intrinsic(to, source, *run, p.addrMode)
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
        cce.mad(c, a, b, p.m, p.k, p.n, zero)
    elif not core.skips("cube"):
        mode = p.disableGemv if core.target == C310 else p.kDirectionAlign
        cce.mad(c, a, b, p.m, p.k, p.n, p.unitFlag, mode, from_table, zero)


@function(3)
def Fixpipe(template: Template, dst: Any, src: Any, *args: Any) -> None:
    """`Fixpipe[dst_type, src_type, CFG_ROW_MAJOR](dst, src[, scales], params)` takes a result out of L0C."""
    core = state("Fixpipe")
    core.needs("Fixpipe", C220, C310, instead="DataCopy the result from CO1 to CO2 with BLOCK_MODE_MATRIX")
    if len(args) not in (1, 2):
        message = f"Fixpipe does not take {plural(len(args) + 2, 'argument')}"
        raise Fault("operand", message, "call it as Fixpipe(dst, src, params) or Fixpipe(dst, src, scales, params)")
    config = instance(template[2], FixpipeConfig, "the third template argument") if template[2:] else CFG_ROW_MAJOR
    if any(isinstance(argument, FixpipeConfig) for argument in template[:2]):
        hint = "write Fixpipe[dst_type, src_type, config](...)"
        raise Fault("operand", "the FixpipeConfig is the third template argument of Fixpipe", hint)
    to = operand(dst, "Fixpipe", "dst", "gm", "cbuf", *["ubuf"] * (core.target == C310))
    source, p = operand(src, "Fixpipe", "src", "cc"), _fixpipe_params(core, args[-1])
    scales = operand(args[0], "Fixpipe", "cbufWorkspace", "cbuf") if len(args) == 2 else None
    layout = CO2Layout.NZ if to.space == "cbuf" and core.target == C220 else config.format
    if core.skips("cube"):
        return
    _set_batch(core, layout, p)
    if p.quantPre in SCALAR_SCALES:
        cce.set_quant_pre(p.deqScalar)
    if scales is not None:
        _load_scales(core, scales, p)
    if to.space != "cbuf" or scales is not None or core.target == C310:
        cce.pipe_barrier(cce.PIPE_FIX)
    sizes = p.nSize, p.mSize, p.dstStride, p.srcStride
    modes = p.unitFlag, p.quantPre, p.reluEn, p.isChannelSplit
    if core.target == C310:
        fixpipe_3510(to, source, sizes, modes, layout, (getattr(p, "dualDstCtl", 0), getattr(p, "subBlockId", 0)))
    else:
        getattr(cce, f"copy_matrix_cc_to_{to.space}")(to, source, 0, *sizes, *modes, layout is CO2Layout.ROW_MAJOR)


def _fixpipe_params(core: State, params: Any) -> Any:
    if FixpipeParamsArch3510._takes(params):
        core.needs("FixpipeParamsArch3510", C310, instead="use FixpipeParamsV220")
        return FixpipeParamsArch3510._of(params, "intriParams")
    return FixpipeParamsV220._of(params, "intriParams")


def _set_batch(core: State, layout: CO2Layout, p: Any) -> None:
    batch = getattr(p, "params", p)
    if layout is CO2Layout.NZ:
        return
    if layout is CO2Layout.COLUMN_MAJOR:
        core.needs("A column-major Fixpipe", C310, instead="compute the transposed product, and write it row-major")
    if isinstance(batch, Nz2DnParams) != (layout is CO2Layout.COLUMN_MAJOR):
        message = f"Fixpipe writes {layout}, but its parameters are for another layout"
        raise Fault("layout", message, f"make them with FixpipeParamsArch3510[{layout}]()")
    if isinstance(batch, Nz2DnParams):
        cce.set_loop3_para(batch.dnNum | batch.srcNzMatrixStride << 16 | batch.dstDnMatrixStride << 32)
        cce.set_channel_para(batch.srcNzC0Stride << 48)
    else:
        word = batch.ndNum | batch.srcNdStride << 16 | batch.dstNdStride << 32
        (cce.set_loop3_para if core.target == C310 else cce.set_nd_para)(word)


def _load_scales(core: State, scales: Pointer, p: Any) -> None:
    if p.quantPre not in VECTOR_SCALES:
        message = "Fixpipe is given a tensor of scales, but quantPre takes none, so the device would write nothing"
        raise Fault("operand", message, "set quantPre to VDEQF16, VQF322B8_PRE or VREQ8, or leave the tensor out")
    if p.nSize > (most := _MOST_SCALES[core.target]):
        message = f"Fixpipe with scales for more than {most} columns is not modelled"
        raise Fault("unsupported", message, f"call it for at most {most} columns at a time")
    blocks = round_up(8 * p.nSize, 128) // (64 if core.target == C310 else 128)
    cce.copy_cbuf_to_fbuf(cce.fbuf(scales.dtype, 0), scales, 1, blocks, 0, 0)
    cce.set_fpc(0)
