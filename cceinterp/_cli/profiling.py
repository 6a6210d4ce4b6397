"""The timing options of `cceinterp run`."""

from __future__ import annotations

import argparse
from contextlib import ExitStack

from cceinterp._machine.observer import Observer


def add_arguments(parser: argparse.ArgumentParser) -> None: ...


def observers(arguments: argparse.Namespace, stack: ExitStack) -> list[Observer]:
    """The observers that the arguments ask for; `stack` closes their files after the run."""
    return []
