"""The registers and the counts that a vector function in Python names."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

from cceinterp._diagnostics.finding import Fault
from cceinterp._memory.current import abort
from cceinterp._memory.dtypes import DTYPES, DType
from cceinterp._memory.pointer import checked_dtype
from cceinterp._spec.model import OTHER_REGISTERS, VECTOR_TYPES

T = TypeVar("T")


class ArgumentKind(NamedTuple):
    """What chooses an overload in one argument."""

    kind: str  # one of REGISTER_TYPES, "pointer", "number", the enum of a tag, or words for anything else
    dtype: DType | None = None  # of a number: None where it is converted to the operand's type as it is traced
    value: Any = None  # a tag's value, or a pointer's space


class RegisterVariable:
    """A register variable. It holds nothing until an instruction of the running function writes it."""

    __module__ = "cceinterp"

    def __init__(self, kind: str, dtype: DType | None = None) -> None:
        self._given = ArgumentKind(kind, dtype)
        self._held: list[Any] = [None, 0]  # the function that last used it, and its word there

    def cast(self, dtype: Any) -> RegisterVariable:
        """The same register, with lanes of another type: C's cast to a reference."""
        if self._given.kind != "vector":
            raise abort(Fault("dtype", "only a data register has lanes to cast", "pass this one as it is"), "cast")
        other = RegisterVariable("vector", checked_dtype(dtype, "cast"))
        other._held = self._held
        return other

    def __repr__(self) -> str:
        return f"<{self._given.dtype or self._given.kind} register>"


class variable(Generic[T]):
    """A count or a pointer that POST_UPDATE can change, as it changes a C variable. `value` is what it holds."""

    __module__ = "cceinterp"

    def __init__(self, value: T) -> None:
        self.value = value

    def __repr__(self) -> str:
        return f"variable({self.value!r})"


def _maker(name: str, kind: str, dtype: DType | None = None) -> Callable[[], RegisterVariable]:
    def make() -> RegisterVariable:
        return RegisterVariable(kind, dtype)

    make.__name__ = make.__qualname__ = name
    make.__doc__ = f"A new {f'data register of {dtype}' if dtype else f'{kind} register'}."
    return make


# vector_f32 and its relatives, for cceinterp.cce.
MAKERS: dict[str, Any] = {
    **{f"vector_{name}": _maker(f"vector_{name}", "vector", DTYPES[dtype]) for name, dtype in VECTOR_TYPES.items()},
    **{f"vector_{name}": _maker(f"vector_{name}", kind) for name, kind in OTHER_REGISTERS.items()},
}
