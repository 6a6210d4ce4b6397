"""What released programs and stored reports rely on. The snapshot may gain names and fields, never lose one."""

import argparse
import dataclasses
import enum
import inspect
import re
from pathlib import Path

import cceinterp as ci
from cceinterp import ascendc, cce, layouts, testing
from cceinterp._cli.main import _COMMANDS, parser_for
from cceinterp._debugger.commands.loop import COMMANDS
from cceinterp._diagnostics.edits import Edit, Fix
from cceinterp._diagnostics.finding import CODES
from cceinterp._diagnostics.sites import SourceLocation
from cceinterp._machine.options import Options
from cceinterp._spec.loader import load_target, target_names


def signature(function):
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return ""
    bare = inspect.Signature([parameter.replace(annotation=parameter.empty) for parameter in parameters])
    return re.sub(r" at 0x[0-9a-f]+", "", str(bare))


def described(name, value):
    if isinstance(value, int):
        yield f"{name} = {int(value)}"
    elif inspect.isclass(value):
        if dataclasses.is_dataclass(value):
            yield f"{name}({', '.join(field.name for field in dataclasses.fields(value))})"
        elif issubclass(value, enum.Enum):
            yield f"{name}: {' '.join(value.__members__)}"
        else:
            yield name
            for owner in (base for base in value.__mro__ if base.__module__.startswith("cceinterp")):
                members = {key: member for key, member in vars(owner).items() if not key.startswith("_")}
                yield from (f"{name}.{key}{signature(m) * inspect.isfunction(m)}" for key, m in members.items())
    else:
        yield name + signature(value) * inspect.isfunction(value)


def surface():
    for module in (ci, layouts, testing, ascendc):
        for name in sorted({*module.__all__, *(("breakpoint", "compile", "operator") if module is ci else ())}):
            yield from described(f"{module.__name__}.{name}", getattr(module, name))
    intrinsics = set()
    for target in map(load_target, target_names()):
        for name, intrinsic in sorted(target.intrinsics.items()):
            intrinsics.add(name)
            yield f"{target.name} {name} " + " | ".join(" ".join(p.name for p in form) for form in intrinsic.forms)
            for suffix, layout in intrinsic.layouts.items():
                yield f"{target.name} {name}.{suffix}: {' '.join(field.name for field in layout.fields)}"
    for name in sorted(set(cce.__all__) - intrinsics):
        yield from described(f"cceinterp.cce.{name}", getattr(cce, name))
    yield from (f"option {name}" for name in Options._fields)
    yield from (f"finding {code}" for code in CODES)
    for name, record in {"Fix": Fix, "Location": SourceLocation, "Edit": Edit}.items():
        yield from described(f"json {name}", record)
    yield from (" ".join(("debugger", name, *known.short)) for name, known in sorted(COMMANDS.items()))
    for command in _COMMANDS:
        (commands,) = (a for a in parser_for(command)._actions if isinstance(a, argparse._SubParsersAction))
        for action in commands.choices[command]._actions:
            operand = action.metavar.lower() if action.dest == "files" else action.dest  # as the user sees it
            yield f"cceinterp {command} {'/'.join(action.option_strings) or operand}"


def test_the_public_surface_is_the_released_one(snapshot):
    snapshot(Path(__file__).with_name("public_surface.txt"), "".join(f"{line.rstrip()}\n" for line in surface()))


def test_the_configs_of_names_that_are_register_instructions_on_the_950_still_decode():
    for name in ("vadd", "vcmp_lt", "vgatherb", "vsel"):
        assert ci.decode(name, 0x0101_0101, target="dav-3510") == ci.decode(name, 0x0101_0101, target="dav-c220")
