"""The memory of a call, and the launch of its kernel."""

from __future__ import annotations

from typing import Any

import numpy as np

from cceinterp._cxx.runtime.launches import entry_of
from cceinterp._diagnostics.finding import Fault, KernelError
from cceinterp._host.api import written
from cceinterp._machine.report import Report, tiling_text
from cceinterp._machine.settings import configured, settings
from cceinterp._machine.state import Launch
from cceinterp._machine.watcher import Watcher
from cceinterp._memory.dtypes import Array
from cceinterp._operators.arguments import OperatorCall
from cceinterp._operators.host.steps import TilingResult
from cceinterp._operators.kernel.build import OperatorKernel
from cceinterp._operators.tensors import CallTensor, like_inputs, list_table, unwritten
from cceinterp._operators.unwritten_outputs import OutputChecker

_TILING_SLACK = 4096  # unwritten bytes after the data: a kernel may copy a larger struct than its key uses
_SHAPE_WORDS = 9  # for each output whose shape the kernel works out: the rank, and then the extents
_SYSTEMS_SHARE = "which has to include GetLibApiWorkSpaceSize() for the system"
_WIDE_EXTENTS = 1 << 31


class TilingReporter(Watcher):
    """Adds the tiling to the report, before any other watcher sees that."""

    turn = -1000

    def __init__(self, tiling: TilingResult) -> None:
        self._tiling, self.text = tiling, ""

    def launch_finished(self, launch: Launch, report: Report) -> None:
        report.tiling, report.tiling_key = self._tiling.fields, self._tiling.key
        self.text = " ".join(tiling_text(report).split()) if report.diagnostics else ""


def allocate_outputs(call: OperatorCall, column: int) -> None:
    for tensor in call.results:
        if tensor.array is None:
            tensor.array = unwritten(f"the output {tensor.label}", tensor.shape or (), str(tensor.dtype))
        if initial := tensor.definition.initial:
            tensor.array[...] = np.array(initial[column % len(initial)]).astype(tensor.array.dtype)


def has_work(call: OperatorCall) -> bool:
    """The framework launches nothing for outputs that are all empty."""
    sizes = [tensor.array.size for tensor in call.results if tensor.array is not None]
    return any(sizes) or not sizes or call.definition.launches_if_empty


def _pointer(slot: list[CallTensor]) -> Array | None:
    if not slot:
        return None
    return list_table(slot) if slot[0].definition.kind == "dynamic" else slot[0].array


def launch(built: OperatorKernel, call: OperatorCall, tiling: TilingResult, largest_struct: int) -> Report:
    if built.reads_tiling and largest_struct and not tiling.data:
        message = f"the tiling function of {call.definition.name} gives no tiling data, but the kernel reads some"
        raise Fault("tiling", message, "call SaveToBuffer, and then GetRawTilingData()->SetDataSize")
    size = max(len(tiling.data), largest_struct) + 7 & ~7
    data = unwritten("the tiling data", [size + _TILING_SLACK], "uint8")
    data[:size] = np.frombuffer(tiling.data.ljust(size, b"\0"), np.uint8)
    shaped = [tensor for tensor in call.results if tensor.definition.shaped_by_kernel]
    has_shapes = any(each.shaped_by_kernel for each in call.definition.outputs)
    shapes = unwritten("shape_out", [len(shaped), _SHAPE_WORDS], "uint64")
    workspace = unwritten("the workspace", [tiling.workspace], "uint8")
    arguments = [*map(_pointer, (*call.inputs, *call.outputs)), *[shapes] * has_shapes, workspace, data]
    reporter = TilingReporter(tiling)
    try:
        with configured(reporter, OutputChecker(call.results, entry_of(built.kernel).where)):
            report = built.kernel[tiling.blocks](*arguments)
    except KernelError as error:
        first = next((each for each in error.diagnostics if each.severity == "error"), None)
        if first and first.code == "out-of-bounds" and "workspace" in first.message:
            first.notes.append(f"the tiling function asked for {tiling.workspace:,} bytes, {_SYSTEMS_SHARE}")
        if first and reporter.text:
            first.notes.append(reporter.text)
        raise
    whole = settings().options.blocks is None and not report.timing_only
    if whole and not any(each.severity == "error" for each in report.diagnostics):
        for tensor, words in zip(shaped, shapes, strict=True):
            _reshape(tensor, words)
    return report


def _reshape(tensor: CallTensor, words: Array) -> None:
    """To the shape that the kernel has written."""
    assert tensor.array is not None
    first = int(words.view(np.uint32)[0])
    rank = first & ~_WIDE_EXTENTS
    shape = tuple(int(word) & (2**64 - 1 if first & _WIDE_EXTENTS else 2**32 - 1) for word in words[1 : 1 + rank])
    if rank >= _SHAPE_WORDS or np.prod(shape, dtype=float) > tensor.array.size:
        what = f"the shape {shape}" if written(words.view(np.uint32))[0] else "no shape"
        message = f"the kernel gives {tensor.label}, which has room for {tensor.array.size:,} elements, {what}"
        raise Fault("operand", message, "write its rank and then its extents to shape_out, as uint64_t")
    tensor.array, tensor.given = tensor.array.reshape(-1)[: int(np.prod(shape))].reshape(shape), None


def results(call: OperatorCall) -> list[Any]:
    """What the user passed for an output comes back as it is."""

    def result(tensor: CallTensor) -> Any:
        assert tensor.array is not None
        return like_inputs(tensor.array, call.inputs) if tensor.given is None else tensor.given

    return [
        [*map(result, slot)] if each.kind == "dynamic" else result(slot[0]) if slot else None
        for each, slot in zip(call.definition.outputs, call.outputs, strict=True)
    ]
