"""LocalTensor and GlobalTensor, and the traits that give them a layout."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Self

from cceinterp._diagnostics.finding import Fault, brief
from cceinterp._diagnostics.sources import Stack
from cceinterp._memory.dtypes import DType, as_dtype
from cceinterp._memory.pointer import Pointer, bounded
from cceinterp.ascendc._calls import Template, Templated, cce, function, instance, integer, method, required, round_up
from cceinterp.ascendc._enums import TPosition
from cceinterp.ascendc._layouts import Layout, as_layout
from cceinterp.ascendc._state import expect_space, here, state


class TensorTrait:
    """A layout. Its class holds the dtype and the position, so `type(trait)` stands for `decltype(trait)`."""

    _dtype: ClassVar[DType]
    _position: ClassVar[TPosition]

    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    def GetLayout(self) -> Layout:
        return self._layout

    def __repr__(self) -> str:
        return f"<trait of {self._dtype} in {self._position}: {self._layout._describe()}>"


@cache
def _trait_type(dtype: DType, position: TPosition) -> type[TensorTrait]:
    return type(f"TensorTrait[{dtype}, {position}]", (TensorTrait,), {"_dtype": dtype, "_position": position})


@function(2)
def MakeTensorTrait(template: Template, layout: Layout) -> TensorTrait:
    """`MakeTensorTrait[half, TPosition.A1](layout)`: what the layout-typed DataCopy needs to know of a tensor."""
    dtype, position = required(template, 2, "MakeTensorTrait[half, TPosition.A1](layout)")
    return _trait_type(as_dtype(dtype), instance(position, TPosition, "the position"))(as_layout(layout))


def element_type(template: Template, usage: str) -> DType:
    """The dtype that a template argument names: itself, or that of a trait or a trait's type."""
    given = required(template, 1, usage)[0]
    kind = given if isinstance(given, type) else type(given)
    return kind._dtype if issubclass(kind, TensorTrait) else as_dtype(given)


@dataclass(eq=False)
class Lease:
    """One AllocTensor, or the life of a TBuf. Every view of the tensor shares it, and so learns when it ends."""

    taken: Stack
    taker: str = "AllocTensor"
    ended: tuple[Stack, str] | None = None  # where, and by which call


class _BaseTensor(Templated):
    _dtype: DType
    _pointer: Pointer | None = None
    _position = TPosition.GM
    _size = 0  # elements
    _trait: TensorTrait | None = None
    _lease: Lease | None = None
    _attach: ClassVar[str]
    __iter__ = None

    def _view(self, pointer: Pointer, size: int) -> Self:
        view = object.__new__(type(self))
        view.__dict__.update(self.__dict__, _pointer=pointer, _dtype=pointer.dtype, _size=size)
        return view

    def _address(self, name: str) -> Pointer:
        if self._pointer is None:
            raise Fault("operand", f"{name} has no buffer", self._attach, operand=name)
        return self._pointer

    def _use(self, call: str, name: str) -> Pointer:
        """Its pointer, for an access by `call` as operand `name`."""
        if (lease := self._lease) is not None and lease.ended:
            hint = "free a tensor after its last use: from then on, the queue lets the next producer overwrite it"
            stack, ender = lease.ended
            state(call).report(
                Fault("queue", f"{call} uses {name} after {ender}", hint, operand=name),
                (here(), call, "used here"),
                (stack, ender, "given back here"),
                (lease.taken, lease.taker, "allocated here"),
            )
        return self._address(name)

    @method()
    def __getitem__(self, _: Template, offset: int) -> Any:
        """The tensor from element `offset` on."""
        offset = integer(offset, "the offset", -(2**63), 2**64 - 1)
        return self._view(self._address("the tensor") + offset, max(self._size - offset, 0))

    @method()
    def __setitem__(self, _: Template, offset: int, value: Any) -> None:
        raise Fault("operand", "tensor[i] is a view, and cannot be assigned to", "use tensor.SetValue(i, value)")

    @method()
    def GetValue(self, _: Template, index: int) -> Any:
        """Loads one element on the scalar unit."""
        pointer = self._use("GetValue", "the tensor")
        return pointer[index]

    @method(1)
    def SetValue(self, _: Template, index: int, value: Any) -> None:
        """Stores one element from the scalar unit."""
        pointer = self._use("SetValue", "the tensor")
        pointer[index] = value

    @method()
    def GetPhyAddr(self, _: Template, offset: int = 0) -> Pointer:
        """Its pointer, for an intrinsic or for ci.peek."""
        return self._address("the tensor") + offset

    @method()
    def GetSize(self, _: Template) -> int:
        """Its length in elements."""
        return self._size

    @method(1)
    def ReinterpretCast(self, template: Template) -> Any:
        """`tensor.ReinterpretCast[half]()`: the same bytes as another type."""
        dtype = element_type(template, "ReinterpretCast[half]()")
        view = self._view(self._address("the tensor").cast(dtype), self._size * self._dtype.size // dtype.size)
        view._trait = None
        return view

    @method()
    def SetTensorTrait(self, _: Template, trait: TensorTrait) -> None:
        """Attaches a layout, for the layout-typed DataCopy."""
        instance(trait, TensorTrait, "trait", "make one with MakeTensorTrait[dtype, position](layout)")
        if trait._dtype is not self._dtype:
            message = f"the trait is of {trait._dtype}, but the tensor is of {self._dtype}"
            raise Fault("dtype", message, "make the tensor with the trait's type as its template argument")
        self._trait = trait

    @method()
    def GetTensorTrait(self, _: Template) -> TensorTrait:
        """What SetTensorTrait attached."""
        if self._trait is None:
            raise Fault("layout", "the tensor has no layout", "attach one with SetTensorTrait(trait)")
        return self._trait

    def __repr__(self) -> str:
        return f"<{type(self).__name__}[{self._dtype}] at {self._pointer or 'no address'}>"


class GlobalTensor(_BaseTensor):
    """`GlobalTensor[half]()`: elements in GM."""

    _attach = "give it one with SetGlobalBuffer(pointer)"

    @method(1)
    def _construct(self, template: Template) -> None:
        self._dtype = element_type(template, "GlobalTensor[half]()")

    @method()
    def SetGlobalBuffer(self, _: Template, buffer: Pointer, bufferSize: int = 0) -> None:
        """Points it at GM. As on the device, the size bounds nothing; the array that was passed to the launch does."""
        hint = "pass a parameter of the kernel, which receives each NumPy array as a pointer"
        expect_space(instance(buffer, Pointer, "buffer", hint), "buffer", "gm")
        self._pointer, self._size = buffer.cast(self._dtype), integer(bufferSize, "bufferSize", 0, 2**64 - 1)
        if buffer.dtype is not self._dtype:
            message = f"buffer points to {buffer.dtype}, but the tensor is of {self._dtype}"
            raise Fault("dtype", message, f"write pointer.cast({self._dtype}) where C++ casts, before any offset")


class LocalTensor(_BaseTensor):
    """Elements on chip: from a queue, from a TBuf, or `LocalTensor[half](position, byte_address, count)`."""

    _attach = "take it from AllocTensor or TBuf.Get, or make it as LocalTensor[dtype](position, address, count)"

    @method(1)
    def _construct(self, template: Template, pos: TPosition | None = None, addr: int = 0, tileSize: int = 0) -> None:
        self._dtype = element_type(template, "LocalTensor[half](...)")
        if pos is not None:
            self._position, self._size = instance(pos, TPosition, "pos"), integer(tileSize, "tileSize", 1)
            pointer = getattr(cce, state("LocalTensor").on_chip(pos))(self._dtype, integer(addr, "addr"))
            self._pointer = bounded(pointer, round_up(self._size * self._dtype.size, 32), f"its {pos.name} tensor")

    @method()
    def GetPosition(self, _: Template) -> TPosition:
        """The TPosition that it was made in."""
        return self._position

    @method()
    def SetSize(self, _: Template, size: int) -> None:
        """Changes what GetSize gives. Accesses are still bounded by the buffer."""
        self._size = integer(size, "size")


def local_tensor(
    pointer: Pointer, position: TPosition, size: int, lease: Lease | None, tensor: LocalTensor | None = None
) -> LocalTensor:
    """A tensor of `size` bytes at a bounded pointer: a new one, or `tensor` changed in place."""
    tensor = tensor or object.__new__(LocalTensor)
    tensor._dtype, tensor._pointer, tensor._position = pointer.dtype, pointer, position
    tensor._size, tensor._lease = size // pointer.dtype.size, lease
    return tensor


def as_tensor(value: Any, name: str) -> _BaseTensor:
    if isinstance(value, _BaseTensor):
        return value
    hint = "pass a tensor from AllocTensor, DeQue or TBuf.Get, or a GlobalTensor after SetGlobalBuffer"
    raise Fault("operand", f"{name} is {brief(value)}, not a LocalTensor or GlobalTensor", hint, operand=name)


def operand(value: Any, call: str, name: str, *spaces: str) -> Pointer:
    """The pointer of a tensor that `call` accesses, which must be in one of `spaces` if any are given."""
    pointer = as_tensor(value, name)._use(call, name)
    return expect_space(pointer, name, *spaces) if spaces else pointer
