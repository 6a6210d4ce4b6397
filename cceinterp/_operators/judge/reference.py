"""Runs a KernelBench-style reference: a file with `Model`, `get_inputs` and `get_init_inputs`."""

from __future__ import annotations

import copy
import inspect
import random
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from cceinterp._diagnostics.finding import brief, listing
from cceinterp._diagnostics.sources import display_path

_NEEDS_TORCH = "PyTorch, which is not installed; `pip install 'cceinterp[torch]'` brings it"


class UsersCodeError(ValueError):
    """A reference or a binding cannot be used. The message is one line, and says why."""


@dataclass
class Reference:
    module: ModuleType
    model: Any
    inputs: list[Any]
    named: dict[str, Any]  # the arguments of `Model` and of its `forward`
    expected: list[Any]


def is_tensor(value: object) -> bool:
    return hasattr(value, "__dlpack__")


def as_list(outputs: Any) -> list[Any]:
    return [item for each in outputs for item in as_list(each)] if isinstance(outputs, list | tuple) else [outputs]


def explained(error: BaseException, file: Path) -> UsersCodeError:
    """`error` at the innermost line of `file` that led to it."""
    if isinstance(error, ModuleNotFoundError) and (error.name or "").partition(".")[0] == "torch":
        return UsersCodeError(f"{display_path(str(file))} needs {_NEEDS_TORCH}")
    lines = [f":{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
    text = " ".join(str(error).split())
    return UsersCodeError(f"{display_path(str(file))}{''.join(lines[-1:])}: {type(error).__name__}: {text}")


def load_module(file: Path) -> ModuleType:
    """It can import its neighbours. Nothing is written beside it."""
    try:
        source = file.read_bytes()
    except OSError as error:
        raise UsersCodeError(f"cannot read {display_path(str(file))}: {error.strerror}") from None
    module = sys.modules[f"cceinterp_{file.stem}"] = ModuleType(f"cceinterp_{file.stem}")
    module.__file__ = str(file)
    sys.path.insert(0, str(file.parent))
    try:
        exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise explained(error, file) from None
    finally:
        sys.path.remove(str(file.parent))
    return module


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Also turns gradients off. The caller's generators are left as they were."""
    torch, states = sys.modules.get("torch"), (random.getstate(), np.random.get_state())
    with torch.random.fork_rng([]) if torch else nullcontext(), torch.no_grad() if torch else nullcontext():
        random.seed(seed)
        np.random.seed(seed)
        if torch:
            torch.manual_seed(seed)
        try:
            yield
        finally:
            random.setstate(states[0])
            np.random.set_state(states[1])


def _by_name(function: Any, arguments: list[Any]) -> dict[str, Any]:
    bound = inspect.signature(function).bind(*arguments)
    bound.apply_defaults()
    return dict(bound.arguments)


def _run(module: ModuleType, seed: int) -> Reference:
    with seeded(seed):
        settings = list(module.get_init_inputs()) if hasattr(module, "get_init_inputs") else []
    with seeded(seed):
        model = module.Model(*settings)
        inputs = module.get_inputs()
        inputs = [inputs] if is_tensor(inputs) else list(inputs)
        forward = getattr(model, "forward", model)
        named = _by_name(module.Model, settings) | _by_name(forward, inputs)
        spare, given = copy.deepcopy((model, inputs))  # a model may change its inputs and its buffers
        return Reference(module, model, inputs, named, as_list((spare if callable(spare) else spare.forward)(*given)))


def load_reference(file: Path, seed: int) -> Reference:
    with redirect_stdout(sys.stderr):
        module = load_module(file)
        if missing := [name for name in ("Model", "get_inputs") if not callable(getattr(module, name, None))]:
            raise UsersCodeError(
                f"{display_path(str(file))} is not a reference: it has no {listing(missing, 'and no')}"
            )
        try:
            reference = _run(module, seed)
        except (Exception, SystemExit) as error:
            raise explained(error, file) from None
    if not reference.expected or not all(
        is_tensor(each) or isinstance(each, np.generic) for each in reference.expected
    ):
        raise UsersCodeError(f"the Model of {display_path(str(file))} gives {brief(reference.expected)}, not tensors")
    return reference
