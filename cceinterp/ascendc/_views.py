"""The tensors of the Tensor API: a pointer with a layout."""

from __future__ import annotations

from typing import Any

from cceinterp._diagnostics.finding import Fault
from cceinterp._memory.dtypes import as_dtype
from cceinterp._memory.pointer import Pointer
from cceinterp._memory.region import out_of_bounds
from cceinterp.ascendc._calls import Template, cce, function, instance, integer, method, required
from cceinterp.ascendc._enums import Location
from cceinterp.ascendc._layouts import Layout, MakeLayout, as_layout, pair
from cceinterp.ascendc._state import C310, expect_space, label, state

_POINTER = "pass a parameter of the kernel, a LocalArray, or a pointer such as cbuf(half, 0)"


class Tensor:
    """What MakeTensor gives."""

    __iter__ = None

    def __init__(self, pointer: Pointer, layout: Layout) -> None:
        self._pointer, self._layout = pointer, layout

    @method()
    def Data(self, _: Template) -> Pointer:
        return self._pointer

    @method()
    def Layout(self, _: Template) -> Any:
        return self._layout

    @method()
    def Shape(self, _: Template) -> tuple[Any, Any]:
        return self._layout.Shape()

    @method()
    def Stride(self, _: Template) -> tuple[Any, Any]:
        return self._layout.Stride()

    @method()
    def Size(self, _: Template) -> int:
        return self._layout.Size()

    @method()
    def Slice(self, _: Template, coord: Any, shape: Any) -> Tensor:
        """The part that starts at `coord`. Its shape is cut to what remains, then rounded up to whole fractals."""
        rows, columns = pair(shape, "shape")
        return self._from(coord, integer(rows, "the row count"), integer(columns, "the column count"))

    @method()
    def __call__(self, _: Template, *coord: Any) -> Tensor:
        """`tensor(row, column)` or `tensor(coord)`: all that lies from there on."""
        return self._from(coord[0] if len(coord) == 1 else coord, 2**64, 2**64)

    @method()
    def __getitem__(self, _: Template, coord: Any) -> Any:
        """Loads one element on the scalar unit."""
        return self._element(coord)[0]

    @method()
    def __setitem__(self, _: Template, coord: Any, value: Any) -> None:
        self._element(coord)[0] = value

    def _element(self, coord: Any) -> Pointer:
        return self._from(coord, 1, 1, last=1)._pointer

    def _from(self, coord: Any, rows: int, columns: int, last: int = 0) -> Tensor:
        layout = self._layout
        row, column = layout._position(coord)
        left = layout._rows.size - row, layout._columns.size - column
        if min(left) < last:
            message = f"({row}, {column}) lies outside this {layout._describe()} tensor"
            raise Fault("out-of-bounds", message, "a coordinate counts elements from the tensor's own corner")
        return Tensor(
            self._pointer + layout._offset(row, column), layout._cut(min(rows, left[0]), min(columns, left[1]))
        )

    def __repr__(self) -> str:
        return f"<{self._layout._describe()} tensor at {self._pointer}>"


def view(value: Any, name: str, *spaces: str) -> tuple[Pointer, Layout]:
    """The pointer and layout of an operand, which must be in one of `spaces`."""
    tensor = instance(value, Tensor, name, "make one with MakeTensor(MakeMemPtr(pointer), layout)")
    pointer, layout = expect_space(tensor._pointer, name, *spaces), tensor._layout
    if layout._kind in ("NZ", "ZN"):
        across = (layout._columns if layout._kind == "NZ" else layout._rows).inner
        if across != (c0 := 16 if pointer.space == "cc" else 32 // pointer.dtype.size) and pointer.space != "gm":
            message = f"a fractal of {name} is {across} elements across, but {c0} of {pointer.dtype} fill one"
            hint = "give MakeFrameLayout the dtype as its second template argument, except for L0C"
            raise Fault("layout", message, hint, operand=name)
    return pointer, layout


def _on_chip(template: Template, usage: str) -> tuple[str, Any]:
    location, dtype = required(template, 2, usage)
    if instance(location, Location, "the first template argument") is Location.GM:
        raise Fault("address-space", "GM is the host's to allocate", "pass a NumPy array to the launch")
    return location.value, as_dtype(dtype)


@function(2)
def LocalArray(template: Template, count: int) -> Pointer:
    """`LocalArray[Location.L1, half](n)` stands for the declaration `__cbuf__ half name[n]`."""
    space, dtype = _on_chip(template, "LocalArray[Location.L1, half](count)")
    core = state("LocalArray")
    core.needs("The Tensor API", C310, instead="take buffers from a TPipe")
    align = 1024 if space == "cc" else core.core.launch.target.buffers[space].align
    size = integer(count, "count", 1) * dtype.size
    return core.allocate(space, dtype, size + -size % align, "its LocalArray", "out-of-bounds", align)


@function(2)
def MakeMemPtr(template: Template, pointer: Any) -> Pointer:
    """`MakeMemPtr(pointer)`, or `MakeMemPtr[Location.L1, half](byte_address)`."""
    if len(template) == 2:
        space, dtype = _on_chip(template, "")
        return getattr(cce, space)(dtype, integer(pointer, "the address"))
    spaces = [instance(location, Location, "the template argument").value for location in template]
    instance(pointer, Pointer, "pointer", _POINTER)
    return expect_space(pointer, "pointer", *spaces) if spaces else pointer


@function()
def MakeTensor(_: Template, pointer: Pointer, layout: Any, stride: Any = None) -> Tensor:
    """`MakeTensor(pointer, layout)` or `MakeTensor(pointer, shape, stride)`."""
    instance(pointer, Pointer, "pointer", _POINTER)
    layout = as_layout(layout) if stride is None else MakeLayout(layout, stride)
    end = pointer.address + layout._span() * pointer.dtype.size
    if (extent := pointer._extent) and end > extent.end:
        raise out_of_bounds(f"the {layout._describe()} layout", label(pointer.space), pointer.address, end, extent)
    return Tensor(pointer, layout)
