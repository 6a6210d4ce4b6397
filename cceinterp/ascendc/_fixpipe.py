"""Fixpipe."""

from __future__ import annotations

from typing import Any

from cceinterp._diagnostics.finding import Fault, plural
from cceinterp._memory.pointer import Pointer
from cceinterp.ascendc._calls import Template, cce, function, instance, round_up
from cceinterp.ascendc._enums import CO2Layout
from cceinterp.ascendc._matrix import fixpipe_3510, scaled_modes
from cceinterp.ascendc._params import (
    CFG_ROW_MAJOR,
    FixpipeConfig,
    FixpipeParamsArch3510,
    FixpipeParamsV220,
    Nz2DnParams,
)
from cceinterp.ascendc._state import C220, C310, State, state
from cceinterp.ascendc._tensors import operand

_MOST_SCALES = {C220: 256, C310: 1024}  # columns that the library scales with one load of the fixpipe buffer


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
    if (layout := config.format) is not CO2Layout.NZ and to.space == "cbuf" and core.target == C220:
        if template[2:]:
            raise Fault(
                "operand", f"on {C220}, Fixpipe writes L1 only in NZ", "pass CFG_NZ as its third template argument"
            )
        layout = CO2Layout.NZ
    if core.skips("cube"):
        return
    _set_batch(core, layout, p)
    if p.quantPre in scaled_modes(core.target):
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
    if p.quantPre not in scaled_modes(core.target, "V"):
        message = "Fixpipe is given a tensor of scales, but quantPre takes none, so the device would write nothing"
        raise Fault("operand", message, "set quantPre to a mode such as VDEQF16, or leave the tensor out")
    if p.nSize > (most := _MOST_SCALES[core.target]):
        message = f"Fixpipe with scales for more than {most} columns is not modelled"
        raise Fault("unsupported", message, f"call it for at most {most} columns at a time")
    blocks = round_up(8 * p.nSize, 128) // (64 if core.target == C310 else 128)
    cce.copy_cbuf_to_fbuf(cce.fbuf(scales.dtype, 0), scales, 1, blocks, 0, 0)
    cce.set_fpc(0)
