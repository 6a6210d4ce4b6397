"""Typed pointers."""

from __future__ import annotations

from sys import _getframe
from typing import TYPE_CHECKING, Any, overload

from cceinterp._diagnostics.finding import Fault, brief, listing
from cceinterp._memory.current import CURRENT, abort, outside_kernel
from cceinterp._memory.dtypes import DType, as_dtype, as_integer
from cceinterp._memory.extent import Extent

if TYPE_CHECKING:
    from cceinterp._memory.buffers import Memory


_new = object.__new__


class Pointer:
    """A dtype and a byte address in GM or an on-chip buffer. Bounds are checked on access, not here."""

    __slots__ = ("_array", "_extent", "_key", "address", "dtype", "space")
    __module__ = "cceinterp"
    __array_ufunc__ = None  # so that NumPy integers defer to __radd__

    def __init__(
        self, space: str, dtype: DType, address: int, array: Memory | None = None, extent: Extent | None = None
    ) -> None:
        self.space = space
        self.dtype = dtype
        self.address = address
        self._array = array
        self._extent = extent
        # What a plan may depend on. GM addresses are left out: they are bound when the instruction is issued.
        self._key: object = dtype if space == "gm" else (space, dtype, address, extent)

    def __add__(self, count: int) -> Pointer:
        if type(count) is not int:
            count = _offset(count)
        moved = _new(Pointer)  # __init__, inlined: kernels do this for every operand
        moved.space = space = self.space
        moved.dtype = dtype = self.dtype
        moved.address = address = self.address + count * dtype.size
        moved._array = self._array
        moved._extent = extent = self._extent
        moved._key = dtype if space == "gm" else (space, dtype, address, extent)
        return moved

    __radd__ = __add__

    @overload
    def __sub__(self, other: int) -> Pointer: ...
    @overload
    def __sub__(self, other: Pointer) -> int: ...
    def __sub__(self, other: int | Pointer) -> Pointer | int:
        if not isinstance(other, Pointer):
            return self + -_offset(other)
        if other.space != self.space or other.dtype.size != self.dtype.size:
            code = "dtype" if other.space == self.space else "address-space"
            hint = "subtract pointers of one buffer and element size, or their int() addresses"
            raise abort(Fault(code, f"{self} and {other} have no distance in elements", hint), "-")
        return (self.address - other.address) // self.dtype.size

    def cast(self, dtype: Any) -> Pointer:
        """The same address with another element type."""
        return Pointer(self.space, checked_dtype(dtype, "cast"), self.address, self._array, self._extent)

    def field(self, name: str) -> Pointer:
        """A pointer to one member of the struct that this points at; for an array member, to its first element."""
        members: Any = self.dtype.dtype.fields or {}
        if not isinstance(name, str) or name not in members:
            hint = f"its members are {listing(members)}" if members else "cast it to a structured NumPy dtype first"
            raise abort(Fault("dtype", f"{self.dtype} has no member {brief(name)}", hint), "field")
        dtype, offset = members[name][:2]
        return Pointer(self.space, checked_dtype(dtype.base, "field"), self.address + offset, self._array, self._extent)

    def __getitem__(self, index: int) -> Any:
        if (unit := CURRENT.get()) is None:
            raise outside_kernel("a load through a pointer")
        return unit.load(self + index, _getframe(1))

    def __setitem__(self, index: int, value: Any) -> None:
        if (unit := CURRENT.get()) is None:
            raise outside_kernel("a store through a pointer")
        unit.store(self + index, value, _getframe(1))

    __iter__ = None  # without this, Python would iterate through __getitem__ for ever

    def __int__(self) -> int:
        return self.address

    def __hash__(self) -> int:
        return hash((self.space, self.address))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pointer) and (self.space, self.address) == (other.space, other.address)

    def __lt__(self, other: Pointer) -> bool:
        if not isinstance(other, Pointer):
            return NotImplemented
        return (self.space, self.address) < (other.space, other.address)

    def __le__(self, other: Pointer) -> bool:
        return self < other or self == other

    def __repr__(self) -> str:
        if self._array is not None:
            return f"gm({self.dtype}, {self._array.label}{self.address - self._array.address:+#x})"
        return f"{self.space}({self.dtype}, {self.address:#x})"


def _offset(count: object) -> int:
    if (number := as_integer(count)) is None:
        hint = "use // for division and int() for a float"
        hint = "write pointer + n for pointer[n:]; ci.peek copies several elements" if type(count) is slice else hint
        raise abort(Fault("operand", f"a pointer moves by a whole number of elements, not {brief(count)}", hint), "+")
    return number


def checked_dtype(dtype: Any, name: str) -> DType:
    try:
        return as_dtype(dtype)
    except Fault as fault:
        raise abort(fault, name) from None


def checked_address(address: Any, name: str) -> int:
    if (number := as_integer(address)) is None:
        hint = "pass an int: use // for division, and int(pointer) for a pointer's address"
        raise abort(Fault("operand", f"{name} takes a byte address, not {brief(address)}", hint), name)
    return number


def bounded(pointer: Pointer, size: int, label: str) -> Pointer:
    """`pointer`, and all that derives from it, confined to the `size` bytes that start there."""
    extent = Extent(pointer.address, pointer.address + size, label)
    return Pointer(pointer.space, pointer.dtype, pointer.address, pointer._array, extent)
