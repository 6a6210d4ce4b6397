"""The operations of the Tensor API: five copies and the matrix product."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from cceinterp._diagnostics.finding import Fault, brief, listing
from cceinterp._memory.pointer import Pointer
from cceinterp.ascendc._atom_copies import gm_to_l1, l0c_to_gm, l1_to_bt, l1_to_l0
from cceinterp.ascendc._calls import Template, cce, function, instance, method
from cceinterp.ascendc._matrix import with_bias
from cceinterp.ascendc._params import MmadParams
from cceinterp.ascendc._state import C310, State, state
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
        CopyAtom(CopyGM2L1, "gm", "cbuf", ("ND>NZ", "ND>ZN", "DN>NZ", "DN>ZN", "ND>ND", "NZ>NZ", "ZN>ZN"), gm_to_l1),
        CopyAtom(CopyL12L0A, "cbuf", "ca", ("NZ>NZ", "ZN>NZ"), l1_to_l0),
        CopyAtom(CopyL12L0B, "cbuf", "cb", ("NZ>ZN", "ZN>ZN"), l1_to_l0),
        CopyAtom(CopyL12BT, "cbuf", "bt", ("ND>ND",), l1_to_bt),
        CopyAtom(CopyL0C2GM, "cc", "gm", ("NZ>ND", "NZ>DN", "NZ>NZ"), l0c_to_gm),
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
