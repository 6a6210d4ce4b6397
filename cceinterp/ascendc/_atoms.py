"""The operations of the Tensor API: five copies and the matrix product."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from cceinterp._diagnostics.finding import Fault, brief, listing
from cceinterp._machine.pointer import Pointer
from cceinterp.ascendc import _bursts
from cceinterp.ascendc._calls import Template, cce, ceil_div, function, instance, integer, method, round_up
from cceinterp.ascendc._enums import CO2Layout
from cceinterp.ascendc._layouts import FRACTAL_ROWS, Axis, Layout
from cceinterp.ascendc._matrix import fixpipe_3510, widened, with_bias
from cceinterp.ascendc._params import MmadParams
from cceinterp.ascendc._state import C310, State, same_dtype, state
from cceinterp.ascendc._views import view

_INSTEAD = "use DataCopy, LoadData, Mmad and Fixpipe on LocalTensors"


class _Tag:
    """An empty struct that names an operation or its default trait."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class CopyGM2L1(_Tag):
    """GM to L1: ND or DN to NZ or ZN, and ND, NZ or ZN as it is."""


class CopyL12L0A(_Tag):
    """L1 to L0A: NZ or ZN to NZ."""


class CopyL12L0B(_Tag):
    """L1 to L0B: NZ or ZN to ZN."""


class CopyL12BT(_Tag):
    """L1 to the bias table: ND, widening half or bfloat16 to float32 if the types differ."""


class CopyL0C2GM(_Tag):
    """L0C to GM: NZ to ND, DN or NZ, converting if the types differ."""


class MmadOperation(_Tag):
    """The matrix product."""


class CopyGM2L1TraitDefault(_Tag):
    """The only trait of CopyGM2L1."""


class CopyL12L0ATraitDefault(_Tag):
    """The only trait of CopyL12L0A."""


class CopyL12L0BTraitDefault(_Tag):
    """The only trait of CopyL12L0B."""


class CopyL12BTTraitDefault(_Tag):
    """The only trait of CopyL12BT."""


class CopyL0C2GMTraitDefault(_Tag):
    """The only trait of CopyL0C2GM."""


class MmadTraitDefault(_Tag):
    """The only trait of MmadOperation."""


def _axes(layout: Layout) -> tuple[Axis, Axis]:
    """Its axes, that along which elements are adjacent last: DN and ZN are the transposes of ND and NZ."""
    rows, columns = layout._rows, layout._columns
    return (columns, rows) if layout._kind in ("DN", "ZN") else (rows, columns)


def _gm_to_l1(dst: Pointer, to: Layout, src: Pointer, source: Layout) -> None:
    same_dtype("CopyGM2L1", dst, src)
    if source._rows.size > to._rows.size or source._columns.size > to._columns.size:
        message = f"src is {source._describe()}, which does not fit in dst, {to._describe()}"
        raise Fault("layout", message, "all of src is copied: Slice it to the size of dst")
    (lines, along), (dst_lines, dst_along), size = _axes(source), _axes(to), src.dtype.size
    if source._kind in ("NZ", "ZN"):
        if along.inner != dst_along.inner:
            message = f"the fractals of src are {along.inner} elements across, and those of dst {dst_along.inner}"
            raise Fault("layout", message, "give MakeFrameLayout the dtype as its second template argument")
        strides = along.outer_stride * size, dst_along.outer_stride * size
        _bursts.from_gm(dst, src, along.outer, lines.size * 32, *strides, floats=True)
    elif to._kind != "ND":
        same_order = (source._kind, to._kind) in (("ND", "NZ"), ("DN", "ZN"))
        order, rows, columns = ("nd", lines.size, along.size) if same_order else ("dn", along.size, lines.size)
        blocks = dst_along.outer_stride // dst_along.inner
        _bursts.to_nz(order, dst, src, rows, columns, lines.outer_stride * size, blocks)
    elif 1 in (lines.size, along.size) or lines.outer_stride == along.size == dst_lines.outer_stride == dst_along.size:
        if lines.size > 1 and not lines.outer_stride == dst_lines.outer_stride == along.size:
            message = "CopyGM2L1 takes one column as contiguous, and ignores the stride between its rows"
            raise Fault("layout", message, "copy whole rows, or lay the column out contiguously")
        length = lines.size * along.size * size
        _bursts.from_gm(dst, src, 1, length, 0, length, floats=True)
    else:
        strides = lines.outer_stride * size, dst_lines.outer_stride * size
        _bursts.from_gm(dst, src, lines.size, along.size * size, *strides, floats=True)


def _l1_to_l0(dst: Pointer, to: Layout, src: Pointer, source: Layout) -> None:
    same_dtype("Copy", dst, src)
    load, (src_lines, src_along), (lines, along) = getattr(cce, f"load_cbuf_to_{dst.space}"), _axes(source), _axes(to)
    fractal = FRACTAL_ROWS * along.inner
    strides = src_along.outer_stride // fractal, along.outer_stride // fractal
    if source._kind == to._kind:
        load(dst, src, 0, 0, lines.outer, along.outer, *strides, 0)
    elif dst.dtype.size > 1:
        load(dst, src, 0, 0, src_lines.outer, lines.size // along.inner, *strides, 1)
    elif src_along.size - lines.size < FRACTAL_ROWS:
        load(dst, src, 0, 0, 2 * along.outer, src_along.outer, *strides, 1)
    else:  # 8-bit squares are 32 x 32 and would overrun a column of dst, so each column overwrites the last one's spill
        for n in range(integer(along.outer, "the number of fractal columns", 0, 255)):
            load(dst + n * along.outer_stride, src, 2 * n, 0, 2, src_along.outer, *strides, 1)
            cce.pipe_barrier(cce.PIPE_MTE1)


def _l1_to_bt(dst: Pointer, to: Layout, src: Pointer, source: Layout) -> None:
    converts = (src.dtype, dst.dtype) == (cce.half, cce.float32)  # bfloat16 is widened unasked
    if not widened(dst, src, C310):
        same_dtype("CopyL12BT", dst, src)
    columns, src_size, dst_size = source._columns.size, src.dtype.size, dst.dtype.size
    length = round_up(ceil_div(columns * src_size, 32), 2 if src_size == 4 else 1)
    src_gap = (source._rows.outer_stride - columns) * src_size // 32
    dst_gap = round_up((to._rows.outer_stride - columns) * dst_size // 32, 2)
    cce.copy_cbuf_to_bt(dst, src, converts, source._rows.size, length, max(src_gap, 0), max(dst_gap, 0))


def _l0c_to_gm(dst: Pointer, to: Layout, src: Pointer, source: Layout, scale: Any = None) -> None:
    types = src.dtype.name, dst.dtype.name
    if scale is None:
        modes = {("float32", "half"): cce.F322F16, ("float32", "bfloat16"): cce.F322BF16, types[:1] * 2: cce.NoQuant}
    else:
        modes = {("int32", "half"): cce.DEQF16}
        modes |= {("int32", byte): cce.REQ8 for byte in ("int8", "uint8")}
        modes |= {("float32", byte): cce.QF322B8_PRE for byte in ("int8", "uint8")}
    if types not in modes:
        how = f"{'without' if scale is None else 'with'} a scale"
        hint = f"{how}, it copies {listing((' to '.join(known) for known in modes), 'or')}"
        raise Fault("dtype", f"CopyL0C2GM cannot turn {types[0]} into {types[1]} {how}", hint)
    if scale is not None:
        cce.set_quant_pre(scale)
    layout = {"ND": CO2Layout.ROW_MAJOR, "DN": CO2Layout.COLUMN_MAJOR, "NZ": CO2Layout.NZ}[to._kind]
    if layout is CO2Layout.NZ and to._columns.inner != (across := 32 if dst.dtype.size == 1 else 16):
        message = f"a fractal of dst is {to._columns.inner} elements across, but CopyL0C2GM writes {across}"
        raise Fault("layout", message, f"make the layout with MakeFrameLayout[NZLayoutPtn, {across}]")
    if layout is not CO2Layout.NZ:
        cce.set_loop3_para(1)
    if layout is CO2Layout.COLUMN_MAJOR:
        cce.set_channel_para(1 << 48)
    n, m = min(to._columns.size, source._columns.size), min(to._rows.size, source._rows.size)
    dst_stride = (to._rows if layout is CO2Layout.ROW_MAJOR else to._columns).outer_stride
    sizes = n, m, dst_stride, source._columns.outer_stride // FRACTAL_ROWS
    fixpipe_3510(dst, src, sizes, (0, modes[types], 0, 0), layout)


@dataclass(frozen=True, repr=False)
class CopyAtom:
    """What MakeCopy gives."""

    _operation: type[_Tag]
    _src: str
    _dst: str
    _layouts: tuple[str, ...]  # each as "source>destination"
    _lower: Callable[..., None]

    def __repr__(self) -> str:
        return f"<{self._operation.__name__} atom>"


_ATOMS = {
    atom._operation: atom
    for atom in (
        CopyAtom(CopyGM2L1, "gm", "cbuf", ("ND>NZ", "ND>ZN", "DN>NZ", "DN>ZN", "ND>ND", "NZ>NZ", "ZN>ZN"), _gm_to_l1),
        CopyAtom(CopyL12L0A, "cbuf", "ca", ("NZ>NZ", "ZN>NZ"), _l1_to_l0),
        CopyAtom(CopyL12L0B, "cbuf", "cb", ("NZ>ZN", "ZN>ZN"), _l1_to_l0),
        CopyAtom(CopyL12BT, "cbuf", "bt", ("ND>ND",), _l1_to_bt),
        CopyAtom(CopyL0C2GM, "cc", "gm", ("NZ>ND", "NZ>DN", "NZ>NZ"), _l0c_to_gm),
    )
}


def _check_trait(trait: Any, name: str) -> None:
    if trait is not None and type(trait).__name__ != f"{name}TraitDefault":
        raise Fault("operand", f"trait is {brief(trait)}", f"pass {name}TraitDefault(), or leave it out")


@function()
def MakeCopy(_: Template, operation: Any, trait: Any = None) -> CopyAtom:
    """`MakeCopy(CopyGM2L1(), CopyGM2L1TraitDefault())`: the atom that Copy takes."""
    if (atom := _ATOMS.get(type(operation))) is None:
        hint = f"pass {listing((f'{known.__name__}()' for known in _ATOMS), 'or')}"
        raise Fault("operand", f"operation is {brief(operation)}, not a copy", hint)
    _check_trait(trait, type(operation).__name__)
    return atom


@function()
def Copy(_: Template, atom: CopyAtom, dst: Any, src: Any, quant: int | None = None) -> None:
    """Copies one tensor of the Tensor API to another. `quant` is a scale for CopyL0C2GM, as set_quant_pre takes it."""
    core = state("Copy")
    core.needs("The Tensor API", C310, instead=_INSTEAD)
    name = instance(atom, CopyAtom, "atom", "make one with MakeCopy(CopyGM2L1())")._operation.__name__
    (to, dst_layout), (source, src_layout) = view(dst, "dst", atom._dst), view(src, "src", atom._src)
    if f"{src_layout._kind}>{dst_layout._kind}" not in atom._layouts:
        hint = f"it copies {listing((known.replace('>', ' to ') for known in atom._layouts), 'or')}"
        raise Fault("layout", f"{name} cannot turn {src_layout._kind} into {dst_layout._kind}", hint)
    if quant is not None and atom._operation is not CopyL0C2GM:
        raise Fault("operand", f"{name} takes no scale", "leave the fourth argument out")
    if not core.skips("cube"):
        atom._lower(to, dst_layout, source, src_layout, *(() if quant is None else (quant,)))


class MmadAtom:
    """What MakeMmad gives."""

    def __init__(self, params: MmadParams | None = None) -> None:
        self._params = params

    @method()
    def with_(self, _: Template, params: Any) -> MmadAtom:
        """The atom with these MmadParams; `with` in C++."""
        return MmadAtom(MmadParams(**vars(MmadParams._of(params, "params"))))

    def __repr__(self) -> str:
        return f"<Mmad atom with {self._params or 'no parameters'}>"


@function()
def MakeMmad(_: Template, operation: MmadOperation, trait: Any = None) -> MmadAtom:
    """`MakeMmad(MmadOperation(), MmadTraitDefault())`: the atom that Mmad takes."""
    instance(operation, MmadOperation, "operation", "pass MmadOperation()")
    _check_trait(trait, "Mmad")
    return MmadAtom()


def mmad_by_atom(core: State, atom: MmadAtom, dst: Any, fm: Any, filter: Any, bias: Any = None) -> None:
    core.needs("The Tensor API", C310, instead=_INSTEAD)
    if (p := atom._params) is None:
        raise Fault("operand", "the atom of Mmad has no sizes", "pass atom.with_(MmadParams(m, n, k, 0, True))")
    c = _matrix(dst, "dst", "cc", "NZ", p.m, p.n)
    a, b = _matrix(fm, "fm", "ca", "NZ", p.m, p.k), _matrix(filter, "filter", "cb", "ZN", p.k, p.n)
    from_table, zero = False, vars(p).get("cmatrixInitVal", False)
    if bias is not None:
        table, _ = view(bias, "bias", "bt", "cc")
        c, from_table, zero = with_bias(c, table, p.n), table.space == "bt", False
    if not core.skips("cube"):
        cce.mad(c, a, b, p.m, p.k, p.n, p.unitFlag, 1, from_table, zero)


def _matrix(tensor: Any, name: str, space: str, kind: str, rows: int, columns: int) -> Pointer:
    pointer, layout = view(tensor, name, space)
    if layout._kind != kind or rows > layout._rows.size or columns > layout._columns.size:
        message = f"{name} is {layout._describe()}, but Mmad uses it as {rows} x {columns} {kind}"
        raise Fault("layout", message, "MmadParams takes m, n, k in that order; fm and dst are NZ, and filter is ZN")
    return pointer
