"""How a call of this package is made: template arguments as subscripts, and wrong arguments as findings."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from enum import Enum
from functools import partial, update_wrapper
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from cceinterp import cce as _cce
from cceinterp._diagnostics.finding import Fault, brief, listing, plural
from cceinterp._memory.current import CURRENT, abort, report
from cceinterp._memory.dtypes import as_integer

cce: Any = _cce  # intrinsics are chosen by name at run time, and check their own operands

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")
Template = tuple[Any, ...]


class LibraryFunction(Generic[P, R]):
    """`function(template, ...)`, called as `f(...)` or `f[template](...)`.

    A Fault becomes a finding at the user's line. The kernel can go on after it unless the call owes a result.
    """

    __name__: str
    __iter__ = None

    def __init__(self, function: Callable[..., R], most: int, binds: bool = False) -> None:
        update_wrapper(self, function)
        self._function, self._most, self._binds = function, most, binds
        self._bound: Template = ()
        self._returns = function.__annotations__.get("return") != "None"

    def __get__(self, instance: object, owner: object = None) -> LibraryFunction[P, R]:
        if instance is None or not self._binds:
            return self
        method: LibraryFunction[P, R] = object.__new__(LibraryFunction)
        method.__dict__.update(self.__dict__, _bound=(instance,))
        return method

    def __getitem__(self, template: Any) -> Callable[P, R]:
        return partial(self._call, template if type(template) is tuple else (template,))

    def __call__(self, *args: P.args, **named: P.kwargs) -> R:
        return self._call((), *args, **named)

    def __repr__(self) -> str:
        return f"<Ascend C function {self.__name__}>"

    def _call(self, template: Template, /, *args: Any, **named: Any) -> Any:
        unit = CURRENT.get()
        outer = unit is not None and unit.auto_sync
        try:
            if unit is not None:
                unit.auto_sync = True
            if len(template) > self._most:
                limit = f"at most {plural(self._most, 'template argument')}" if self._most else "no template argument"
                raise Fault("operand", f"{self.__name__} takes {limit}, not {len(template)}", self._usage())
            return self._function(*self._bound, template, *args, **named)
        except TypeError as error:
            if error.__traceback__ and error.__traceback__.tb_next:
                raise
            fault = self._mismatch(args, named)
        except Fault as raised:
            fault = raised
        finally:
            if unit is not None:
                unit.auto_sync = outer
        if self._returns:
            raise abort(fault, self.__name__)
        return report(fault, self.__name__)

    @property
    def __signature__(self) -> inspect.Signature:
        """What goes in the parentheses. Annotations are left out, as they name private types."""
        return self._signature(with_self=self._binds and not self._bound)

    def _signature(self, with_self: bool = False) -> inspect.Signature:
        parameters = [p.replace(annotation=p.empty) for p in inspect.signature(self._function).parameters.values()]
        return inspect.Signature(parameters[:with_self] + parameters[self._binds + 1 :])

    def _usage(self) -> str:
        return f"call it as {self.__name__}{'[...]' * bool(self._most)}{self._signature()}"

    def _mismatch(self, args: tuple[Any, ...], named: dict[str, Any]) -> Fault:
        given = plural(len(args), "argument") + (f" and {listing(named)}" if named else "")
        return Fault("operand", f"{self.__name__} does not take {given}", self._usage())


def function(templates: int = 0) -> Callable[[Callable[Concatenate[Template, P], R]], LibraryFunction[P, R]]:
    """Marks a public function that takes up to so many template arguments."""
    return lambda body: LibraryFunction(body, templates)


def named(name: str, doc: str, body: Callable[..., None], templates: int) -> LibraryFunction[..., None]:
    """As `function`, for one of a family whose members share a body."""
    body.__name__ = body.__qualname__ = name
    body.__doc__ = doc
    return LibraryFunction(body, templates)


def method(templates: int = 0) -> Callable[[Callable[Concatenate[Any, Template, P], R]], LibraryFunction[P, R]]:
    """As `function`, for a method."""
    return lambda body: LibraryFunction(body, templates, binds=True)


class _ClassTemplate(type):
    def __getitem__(cls: Any, template: Any) -> Callable[..., Any]:
        return partial(cls._instance, template)

    @property
    def __signature__(cls: Any) -> inspect.Signature | None:
        return cls._construct._signature() if hasattr(cls, "_construct") else None


class Templated(metaclass=_ClassTemplate):
    """A class template: `Class[template](...)` calls its `_construct(template, ...)`, a `method`."""

    _construct: Any

    def __init__(self, *args: Any, **named: Any) -> None:
        self._build((), args, named)

    @classmethod
    def _instance(cls, template: Any, /, *args: Any, **named: Any) -> Any:
        instance = object.__new__(cls)
        instance._build(template, args, named)
        return instance

    def _build(self, template: Any, args: tuple[Any, ...], named: dict[str, Any]) -> None:
        constructor = self._construct
        constructor.__name__, constructor._returns = type(self).__name__, True
        constructor[template](*args, **named)


def required(template: Template, count: int, usage: str) -> Template:
    if len(template) < count:
        raise Fault("operand", "a template argument is missing", f"write it in square brackets: {usage}")
    return template


def integer(value: Any, name: str, low: int = 0, high: int = 2**32 - 1) -> int:
    number = value if type(value) is int else as_integer(value)
    if number is None:
        hint = "use // for division, or int(...)" if isinstance(value, float) else "pass an int"
        raise Fault("operand", f"{name} is {brief(value)}, not an integer", hint, operand=name)
    if not low <= number <= high:
        message = f"{name} is {brief(number)}, outside {low} to {high}"
        raise Fault("operand", message, f"keep {name} from {low} to {high}", operand=name)
    return number


def instance(value: Any, kind: type[T], name: str, hint: str = "") -> T:
    if isinstance(value, kind):
        return value
    if issubclass(kind, Enum):
        hint = f"pass a member of {kind.__name__}, such as {next(iter(kind))!r}"
    message = f"{name} is {brief(value)}, not a {kind.__name__}"
    raise Fault("operand", message, hint or f"pass a {kind.__name__}", operand=name)


def ceil_div(value: int, unit: int) -> int:
    return -(-value // unit)


def round_up(value: int, unit: int) -> int:
    return value + -value % unit
