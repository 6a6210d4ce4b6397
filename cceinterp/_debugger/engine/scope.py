"""Evaluates the user's Python at a moment, without issuing anything."""

from __future__ import annotations

import ast
import builtins
import copy
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property, lru_cache
from itertools import dropwhile
from types import CodeType, FrameType, SimpleNamespace
from typing import Any, NamedTuple, cast

import numpy as np

from cceinterp import cce
from cceinterp._debugger.engine.errors import CommandError
from cceinterp._debugger.engine.operands import operand_values
from cceinterp._debugger.engine.windows import LAYOUTS, Window, open_window, positive
from cceinterp._diagnostics.finding import Fault, brief
from cceinterp._history.frames import Frame
from cceinterp._history.journal import CorePosition, Journal
from cceinterp._history.register_lanes import RegisterLanes
from cceinterp._machine.actions import Query
from cceinterp._machine.issue.planner import planner_for
from cceinterp._machine.issue.scalar_unit import peek
from cceinterp._machine.state import Core, Launch
from cceinterp._memory.buffers import Memory
from cceinterp._memory.current import CURRENT, ScalarUnit
from cceinterp._memory.dtypes import Array, as_dtype
from cceinterp._memory.pointer import Pointer
from cceinterp._spec.model import Buffer

_STRING_OR_RESULT = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|\$(\d*)|(->)""")


def parse(text: str, mode: str = "eval") -> Any:
    """Python, in which $N is the Nth value printed and $ the latest, and -> is a dot. What is not may be C++."""
    source = _STRING_OR_RESULT.sub(lambda match: match[1] or ("." if match[3] else f"_{match[2]}"), text.strip())
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(source, "<expression>", mode)
        except SyntaxError:
            with suppress(SyntaxError):
                return ast.parse(_from_cxx(source), "<expression>", mode)
            raise


def _from_cxx(source: str) -> str:
    """Names lose their namespaces, and *p is p[0]."""
    source = re.sub(r"(?:\b[A-Za-z_]\w*::)+(?=[A-Za-z_])", "", source)
    source = re.sub(r"(^|[(,])\s*\*([A-Za-z_][\w.]*)", r"\1\2[0]", source)
    source = re.sub(r"!(?!=)\s*([A-Za-z_][\w.]*(?![\w.(\[]))?", lambda m: f" (not {m[1]})" if m[1] else " not ", source)
    return source.replace("&&", " and ").replace("||", " or ").strip()


def _compile(tree: Any, mode: str = "eval") -> CodeType:
    with warnings.catch_warnings(action="ignore"):
        return compile(tree, "<expression>", mode, dont_inherit=True)


@lru_cache(maxsize=256)
def compiled(text: str) -> CodeType:
    return _compile(parse(text))


def _exit(*_: object) -> None:
    """Python's own would close standard input."""
    raise CommandError("use the command `quit`")


@cache
def _provided() -> dict[str, Any]:
    public = {name: value for name, value in vars(cce).items() if not name.startswith("_")}
    modules = {"np": np, "ci": sys.modules["cceinterp"]}
    return public | {layout: layout for layout in LAYOUTS} | modules | {"exit": _exit, "quit": _exit}


def _place_of(core: Core | None) -> dict[str, Any]:
    """Which core this is, as C++ and Ascend C ask it. The vector cores of a mix kernel count on from block to block."""
    if core is None:
        return {}

    def index() -> Any:
        return cce.get_block_idx() * cce.get_subblockdim() + cce.get_subblockid()

    calls = {"GetBlockIdx": index, "GetBlockNum": cce.get_block_num, "GetSubBlockIdx": cce.get_subblockid}
    return calls | {"block_idx": core.block, "block_num": core.launch.blocks}


class Names(SimpleNamespace):
    """Attributes that say what there is, when one is missing."""

    def __getattr__(self, name: str) -> Any:
        known = f"there are {', '.join(vars(self))}" if vars(self) else "it is empty here"
        raise AttributeError(f"there is no {name}; {known}")


class ExpressionContext(NamedTuple):
    """What an expression reaches besides its frame."""

    journal: Journal
    launch: Launch | None
    host: tuple[Frame, ...]
    variables: dict[str, Any]  # the user's own


class Matrix(NamedTuple):
    """What `matrix` made, and where from."""

    values: Array
    undefined: Array
    pointer: Pointer
    indices: Array
    layout: str


class _PastBank(NamedTuple):
    journal: Journal
    core: Core

    def memory(self, buffer: Buffer) -> Memory:
        self.journal.state(self.core)
        return self.journal.shown(self.core, buffer).memory()


class _ReadOnlyUnit:
    """The scalar unit, as far as it can answer without an instruction."""

    def __init__(self, scope: Scope, core: Core) -> None:
        self._scope, self._core, self.auto_sync = scope, core, False

    @cached_property
    def core(self) -> Core:
        past, journal = copy.copy(self._core), self._scope.around.journal
        past.registers = dict(journal.state(self._core).registers)
        past.bank = _PastBank(journal, self._core)  # type: ignore[assignment]
        return past

    def call(self, name: str, args: tuple[Any, ...], named: dict[str, Any], frame: FrameType) -> Any:
        core = self.core
        action = planner_for(core)[name].plan(args, named, core.registers)[0].action
        if not isinstance(action, Query):
            raise CommandError(f"{name} is an instruction, and an expression cannot issue one")
        return action.answer(core)

    def load(self, pointer: Pointer, frame: FrameType) -> Any:
        (value,), (undefined,) = self._scope.window(pointer).read(1)
        self._scope.saw_undefined |= bool(undefined)
        return int(value) if pointer.dtype.kind in "iu" else value

    def store(self, pointer: Pointer, value: Any, frame: FrameType) -> None:
        if not self._scope.may_store:
            raise CommandError("only `set` changes memory")
        self._scope.around.journal.moment.patches.append(self._scope.window(pointer).write(value))

    def peek(self, pointer: Pointer, size: int) -> Array:
        return peek(self.core, pointer, size)

    def refuse(self, fault: Fault, name: str, frame: FrameType, fatal: bool = False) -> None:
        raise CommandError(fault.message)


class Scope:
    """The names in reach of one frame, for the length of one command."""

    def __init__(self, around: ExpressionContext, position: CorePosition, frame: Frame | None) -> None:
        self.around, self.position, self.frame = around, position, frame
        self.may_store = False
        self.saw_undefined = False
        self._matrices: list[Matrix] = []

    @cached_property
    def names(self) -> dict[str, Any]:
        """The frame's own come first, then the operands, the callers', the user's definitions, the host's and ours."""
        around, instruction = self.around, self.position.instruction
        operands = operand_values(instruction) if instruction else {}
        host: dict[str, Any] = dict(around.host[0].globals) if around.host else {}
        for outer in reversed(around.host):
            host |= outer.variables
        names = _provided() | {"matrix": self.matrix} | _place_of(self.position.core) | host
        names |= (around.launch.parameters if around.launch else {}) | around.variables
        for caller in reversed(list(dropwhile(lambda frame: frame is not self.frame, self.position.frames))):
            names |= caller.variables
        names |= {name: value for name, value in operands.items() if not hasattr(builtins, name)}
        names |= {"op": Names(**operands), "host": _namespace(host)}
        return names | (self.frame.globals | self.frame.variables if self.frame else {})

    @contextmanager
    def _standing_in(self) -> Iterator[None]:
        core = self.position.core
        token = CURRENT.set(cast(ScalarUnit, _ReadOnlyUnit(self, core)) if core else None)
        try:
            with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                yield
        except Fault as fault:
            raise CommandError(fault.message) from None
        finally:
            CURRENT.reset(token)

    def evaluate(self, expression: str | ast.expr) -> Any:
        code = compiled(expression) if isinstance(expression, str) else _compile(ast.Expression(expression))
        with self._standing_in():
            return eval(code, self.names)

    def execute(self, statement: ast.Module) -> None:
        with self._standing_in():
            exec(_compile(statement, "exec"), self.names)

    def window(self, pointer: Pointer) -> Window:
        return open_window(self.around.journal, self.position.core, pointer)

    def as_pointer(self, value: Any) -> Pointer:
        """A pointer, an Ascend C tensor, or a host array that the launch was given."""
        if isinstance(value, np.ndarray) and value.size and (launch := self.around.launch):
            for array in launch.memory.arrays.values():
                if 0 <= (offset := value.ctypes.data - array.location) < array.size:
                    return Pointer("gm", as_dtype(value.dtype), array.address + offset, array)
            raise CommandError("that array is not in the GM of this launch")
        if isinstance(value, RegisterLanes):
            raise CommandError("a register has no address; `print`, `lanes` and `why` take one")
        if accessor := _accessor(value):
            with self._standing_in():
                value = accessor()
        if not isinstance(value, Pointer):
            raise CommandError(f"{brief(value)} is not a pointer; make one like ubuf(float32, 0x100)")
        return value

    def pointer(self, expression: str | ast.expr) -> Pointer:
        """As `as_pointer`, but an element such as p[3], c[4, 17] or matrix(...)[4, 17] stands for its address."""
        tree = parse(expression).body if isinstance(expression, str) else expression
        if not isinstance(tree, ast.Subscript):
            return self.as_pointer(self.evaluate(tree))
        base = self.evaluate(tree.value)
        index = self.evaluate(_index_of(tree))
        with self._standing_in():
            if isinstance(base, Pointer):
                return base + index
            if (made := self.origin(base)) is not None:
                return made.pointer + int(np.ravel(made.indices[index])[0])
            if isinstance(base, np.ndarray):
                index = (*np.index_exp[index], ...)  # a view, where plain indexing would give a copy
            element = base if isinstance(base, RegisterLanes) else base[index]
        return self.as_pointer(element)

    def lane(self, expression: str) -> tuple[RegisterLanes, int, str] | None:
        """If it is a register or one lane of it: the register, the lane, by default the first, and a name for that."""
        tree, lane = parse(expression).body, 0
        if isinstance(tree, ast.Subscript) and isinstance(self.evaluate(tree.value), RegisterLanes):
            lane, tree = self.evaluate(_index_of(tree)), tree.value
        if isinstance(tree, ast.Subscript) and not isinstance(self.evaluate(tree.value), list | tuple):
            return None
        if not isinstance(register := self.evaluate(tree), RegisterLanes):
            return None
        if not isinstance(lane, int | np.integer) or not 0 <= lane < len(register):
            raise CommandError(f"name one lane, from 0 to {len(register) - 1}")
        return register, int(lane), f"{ast.unparse(tree)}[{lane}]"

    def matrix(self, pointer: Any, rows: Any, columns: Any, layout: str | None = None) -> Array:
        """The matrix that the fractals at `pointer` stand for; the layout defaults to the buffer's own."""
        pointer = self.as_pointer(pointer)
        window = self.window(pointer)
        layout = window.layout if layout is None else layout
        indices = window.arrangement(positive(rows, "ROWS"), positive(columns, "COLS"), layout)
        values, undefined = (flat[indices] for flat in window.read(int(indices.max()) + 1))
        self._matrices.append(Matrix(values, undefined, pointer, indices, layout))
        self.saw_undefined |= bool(undefined.any())
        return values

    def elements(self, value: Any, most: int) -> tuple[Array, Array, int | None] | None:
        """Of an Ascend C tensor: its first elements, which of those are undefined, and its length if it has one."""
        if not (_accessor(value) and hasattr(value, "GetSize")):
            return None
        try:
            window = self.window(self.as_pointer(value))
        except CommandError:  # it has no address yet, or none on this core
            return None
        with self._standing_in():
            size = value.GetSize() or None
        return *window.read(min(most, window.room, size or most)), size

    def origin(self, value: Any) -> Matrix | None:
        return next((made for made in self._matrices if made.values is value), None)


def _accessor(value: Any) -> Any:
    """The method that gives the pointer of an Ascend C tensor."""
    ours = type(value).__module__.startswith("cceinterp.")
    return ours and (getattr(value, "GetPhyAddr", None) or getattr(value, "Data", None))


def is_pointer(value: Any) -> bool:
    return isinstance(value, Pointer) or bool(_accessor(value))


def _namespace(names: dict[str, Any]) -> SimpleNamespace:
    return Names(**{name: value for name, value in names.items() if not name.startswith("__")})


def _index_of(subscript: ast.Subscript) -> ast.expr:
    """An expression for what stands between the brackets, slices included."""
    keeper = parse("__import__('numpy').s_").body
    return ast.fix_missing_locations(ast.Subscript(keeper, subscript.slice, ast.Load()))


def split_expressions(text: str) -> list[ast.expr]:
    """Expressions that commas or spaces separate, each taken as long as it can be."""
    words = re.findall(r"\S+\s*", text)
    found: list[ast.expr] = []
    if len(words) > 200:
        return [parse(text).body]
    while words:
        for end in range(len(words), 0, -1):
            try:
                tree = parse("".join(words[:end])).body
            except SyntaxError:
                continue
            found += tree.elts if isinstance(tree, ast.Tuple) else [tree]
            words = words[end:]
            break
        else:
            parse("".join(words))  # raises the error
    return found
