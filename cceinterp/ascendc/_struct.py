"""C structs whose fields check their type when they are set."""

from __future__ import annotations

from inspect import Parameter, Signature
from typing import Any, ClassVar, Self

from cceinterp._diagnostics.finding import Fault, brief, listing, plural, suggestion
from cceinterp._memory.current import abort
from cceinterp._memory.dtypes import as_number
from cceinterp.ascendc import _enums
from cceinterp.ascendc._calls import instance, integer

u8 = int
u16 = int
u32 = int
u64 = int
i32 = int
i64 = int
_RANGES = {f"u{bits}": (0, 2**bits - 1) for bits in (8, 16, 32)} | {
    "bool": (0, 1),
    "i32": (-(2**31), 2**31 - 1),
    "i64": (-(2**63), 2**63 - 1),
    "u64": (-(2**63), 2**64 - 1),
}


class Struct:
    """Takes the arguments of one of the vendor's constructors, or fields by name. The rest keep their defaults."""

    _forms: ClassVar[tuple[str, ...]] = ()  # the fields that each constructor sets; by default, all in order
    _aliases: ClassVar[dict[str, str]] = {}
    _types: ClassVar[dict[str, str]]
    _orders: ClassVar[dict[int, list[str]]]
    __signature__: ClassVar[Signature]

    def __init_subclass__(cls) -> None:
        cls._types = dict(cls.__annotations__)
        orders = [form.split() for form in cls._forms] or [list(cls._types)]
        cls._orders = {len(order): order for order in ([], *orders)}
        kind = Parameter.KEYWORD_ONLY if cls._forms else Parameter.POSITIONAL_OR_KEYWORD
        fields = [Parameter(field, kind, default=getattr(cls, field, ())) for field in cls._types]
        cls.__signature__ = Signature([Parameter("args", Parameter.VAR_POSITIONAL)] * bool(cls._forms) + fields)

    def __init__(self, *args: Any, **named: Any) -> None:
        if (order := self._orders.get(len(args))) is None:
            name = type(self).__name__
            forms = [f"({', '.join(order)})" for order in self._orders.values() if order]
            message = f"{name} has no constructor of {plural(len(args), 'argument')}"
            raise abort(Fault("operand", message, f"pass {listing(forms, 'or')}, or set fields by name"), name)
        for field, value in (*zip(order, args, strict=True), *named.items()):
            setattr(self, field, value)

    def __setattr__(self, field: str, value: Any) -> None:
        field = self._aliases.get(field, field)
        try:
            self.__dict__[field] = self._checked(field, value)
        except Fault as fault:
            raise abort(fault, type(self).__name__) from None

    def _checked(self, field: str, value: Any) -> Any:
        owner = type(self).__name__
        if (kind := self._types.get(field)) is None:
            message = f"{owner} has no field {field}.{suggestion(field, self._types)}"
            raise Fault("operand", message, f"its fields are {listing(self._types)}")
        if kind in _RANGES:
            return integer(value, f"{owner}.{field}", *_RANGES[kind])
        if kind == "float":
            as_number(value)
        else:
            instance(value, getattr(_enums, kind), f"{owner}.{field}")
        return value

    @classmethod
    def _takes(cls, value: Any) -> bool:
        """Whether `value` chooses this struct among a call's overloads."""
        return isinstance(value, cls) or (isinstance(value, tuple | list) and bool(value) and len(value) in cls._orders)

    @classmethod
    def _of(cls, value: Any, name: str) -> Self:
        """`value`, or the struct that a tuple or list initialises as braces do in C++."""
        if isinstance(value, tuple | list):
            return cls(*value)
        if isinstance(value, cls):
            return value
        hint = f"pass a {cls.__name__}, or a tuple of its constructor's arguments"
        raise Fault("operand", f"{name} is {brief(value)}, not a {cls.__name__}", hint, operand=name)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{field}={getattr(self, field)!r}' for field in self._types)})"
