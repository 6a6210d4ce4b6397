"""Hierarchical layouts: where element (row, column) of a matrix lies."""

from __future__ import annotations

from enum import Enum
from typing import Any, NamedTuple

from cceinterp._diagnostics.finding import Fault, brief
from cceinterp._memory.dtypes import as_dtype, as_integer
from cceinterp.ascendc._calls import Template, ceil_div, function, instance, integer, method, required, round_up

FRACTAL_ROWS = 16


class Axis(NamedTuple):
    """Rows or columns: `outer` groups of `inner`, with a stride in elements for each."""

    inner: int
    outer: int
    inner_stride: int
    outer_stride: int

    @property
    def size(self) -> int:
        return self.inner * self.outer

    def offset(self, position: int) -> int:
        return position % self.inner * self.inner_stride + position // self.inner * self.outer_stride


class Pattern(Enum):
    NDLayoutPtn = "ND", False
    DNLayoutPtn = "DN", False
    NDExtLayoutPtn = "ND", True
    DNExtLayoutPtn = "DN", True
    NZLayoutPtn = "NZ", True
    ZNLayoutPtn = "ZN", True

    def __repr__(self) -> str:
        return self.name


NDLayoutPtn, DNLayoutPtn, NDExtLayoutPtn, DNExtLayoutPtn, NZLayoutPtn, ZNLayoutPtn = Pattern


class Layout:
    """A shape and its strides, in elements. `layout(MakeCoord(row, column))` is that element's offset."""

    def __init__(self, rows: Axis, columns: Axis, kind: str, nested: bool = True) -> None:
        self._rows, self._columns, self._kind, self._nested = rows, columns, kind, nested

    @method()
    def Shape(self, _: Template) -> tuple[Any, Any]:
        rows, columns = self._rows, self._columns
        return (rows[:2], columns[:2]) if self._nested else (rows.outer, columns.outer)

    @method()
    def Stride(self, _: Template) -> tuple[Any, Any]:
        rows, columns = self._rows, self._columns
        return (rows[2:], columns[2:]) if self._nested else (rows.outer_stride, columns.outer_stride)

    @method()
    def Size(self, _: Template) -> int:
        """The number of elements, with those that fill up the fractals."""
        return self._rows.size * self._columns.size

    @method()
    def __call__(self, _: Template, coord: Any) -> int:
        return self._offset(*self._position(coord))

    def _offset(self, row: int, column: int) -> int:
        return self._rows.offset(row) + self._columns.offset(column)

    def _position(self, coord: Any) -> tuple[int, int]:
        """The row and column of a coordinate, whose parts may each be (within a group, group)."""
        found = []
        for part, axis in zip(pair(coord, "coord"), (self._rows, self._columns), strict=True):
            within, group = pair(part, "coord") if isinstance(part, tuple) else (part, 0)
            found.append(integer(within, "a coordinate") + integer(group, "a coordinate") * axis.inner)
        return found[0], found[1]

    def _span(self) -> int:
        """Elements from the first to just past the last."""
        rows, columns = self._rows.size, self._columns.size
        return self._offset(rows - 1, columns - 1) + 1 if rows and columns else 0

    def _cut(self, rows: int, columns: int) -> Layout:
        """The same strides over so many rows and columns, in whole fractals."""
        axes = [
            axis._replace(outer=ceil_div(n, axis.inner)) for axis, n in ((self._rows, rows), (self._columns, columns))
        ]
        return Layout(axes[0], axes[1], self._kind, self._nested)

    def _describe(self) -> str:
        return f"{self._rows.size} x {self._columns.size} {self._kind}"

    def __repr__(self) -> str:
        return f"<{self._describe()} layout, shape {self.Shape()}, stride {self.Stride()}>"


def pair(value: Any, name: str) -> tuple[Any, Any]:
    if not isinstance(value, tuple | list) or len(value) != 2:
        hint = "a matrix has two: give the row's part, then the column's"
        raise Fault("layout", f"{name} is {brief(value)}, which does not have two dimensions", hint, operand=name)
    return value[0], value[1]


def as_layout(value: Any) -> Layout:
    return instance(value, Layout, "layout", "make one with MakeFrameLayout, MakeLayout or MakeNZLayout")


def _frame(pattern: Pattern, c0: int, row: Any, column: Any) -> Layout:
    rows, columns = integer(row, "row"), integer(column, "column")
    kind, nested = pattern.value
    if kind in ("DN", "ZN"):
        rows, columns = columns, rows
    if kind in ("ND", "DN"):
        major, minor = Axis(1, rows, 0, columns), Axis(1, columns, 0, 1)
    else:
        major = Axis(FRACTAL_ROWS, ceil_div(rows, FRACTAL_ROWS), c0, FRACTAL_ROWS * c0)
        minor = Axis(c0, ceil_div(columns, c0), 1, c0 * round_up(rows, FRACTAL_ROWS))
    return Layout(minor, major, kind, nested) if kind in ("DN", "ZN") else Layout(major, minor, kind, nested)


def _c0(template: Template) -> int:
    """Elements across a fractal, from a dtype or a number. Without either it is 16, as in L0C."""
    if not template:
        return 16
    if as_integer(template[0]) is not None:
        return integer(template[0], "C0", 1, 64)
    return max(32 // as_dtype(template[0]).size, 1)


def _kind(rows: Axis, columns: Axis) -> str:
    for kinds, major, minor in ((("ND", "NZ"), rows, columns), (("DN", "ZN"), columns, rows)):
        if major.inner == minor.inner == minor.outer_stride == 1:
            return kinds[0]
        if major.inner == FRACTAL_ROWS and minor.inner_stride == 1 and major.inner_stride == minor.inner:
            return kinds[1]
    return "irregular"


@function()
def MakeShape(_: Template, *sizes: Any) -> tuple[Any, ...]:
    """A tuple of sizes, or of tuples of them."""
    return sizes


@function()
def MakeStride(_: Template, *strides: Any) -> tuple[Any, ...]:
    """A tuple of strides in elements, nested as the shape is."""
    return strides


@function()
def MakeCoord(_: Template, *coordinates: Any) -> tuple[Any, ...]:
    """A tuple of coordinates."""
    return coordinates


@function()
def MakeLayout(_: Template, shape: Any, stride: Any) -> Layout:
    """A layout from (rows, columns) or ((row0, row1), (column0, column1)), and strides nested alike."""
    shapes, strides = pair(shape, "shape"), pair(stride, "stride")
    nested = isinstance(shapes[0], tuple | list)
    axes = []
    for sizes, steps in zip(shapes, strides, strict=True):
        sizes, steps = (pair(sizes, "shape"), pair(steps, "stride")) if nested else ((1, sizes), (0, steps))
        inner, outer = integer(sizes[0], "an inner size", 1), integer(sizes[1], "a size")
        axes.append(Axis(inner, outer, integer(steps[0], "a stride"), integer(steps[1], "a stride")))
    return Layout(axes[0], axes[1], _kind(*axes), nested)


@function(2)
def MakeFrameLayout(template: Template, row: int, column: int) -> Layout:
    """`MakeFrameLayout[NZLayoutPtn, half](rows, columns)`: a contiguous matrix, padded to whole fractals."""
    pattern = required(template, 1, "MakeFrameLayout[NZLayoutPtn, half](rows, columns)")[0]
    return _frame(instance(pattern, Pattern, "the first template argument"), _c0(template[1:]), row, column)


@function(1)
def MakeRowMajorLayout(template: Template, row: int, column: int) -> Layout:
    """`MakeRowMajorLayout[half](rows, columns)`: contiguous ND, in four dimensions."""
    return _frame(Pattern.NDExtLayoutPtn, _c0(template), row, column)


@function(1)
def MakeColumnMajorLayout(template: Template, row: int, column: int) -> Layout:
    """`MakeColumnMajorLayout[half](rows, columns)`: contiguous DN, in four dimensions."""
    return _frame(Pattern.DNExtLayoutPtn, _c0(template), row, column)


def _whole_fractals(pattern: Pattern, template: Template, row: int, column: int) -> Layout:
    layout = _frame(pattern, _c0(template), row, column)
    rows, columns = layout._rows, layout._columns
    if (rows.size, columns.size) != (row, column):
        message = f"{row} x {column} is not a whole number of {rows.inner} x {columns.inner} fractals"
        raise Fault("layout", message, f"this maker would round down and lose the rest: ask for {layout._describe()}")
    return layout


@function(1)
def MakeNZLayout(template: Template, row: int, column: int) -> Layout:
    """`MakeNZLayout[half](rows, columns)`: contiguous NZ, of whole fractals."""
    return _whole_fractals(Pattern.NZLayoutPtn, template, row, column)


@function(1)
def MakeZNLayout(template: Template, row: int, column: int) -> Layout:
    """`MakeZNLayout[half](rows, columns)`: contiguous ZN, of whole fractals."""
    return _whole_fractals(Pattern.ZNLayoutPtn, template, row, column)
