"""Finds the data that ships inside the package but lives outside it in a checkout."""

from __future__ import annotations

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent


def _folder(installed: str, in_checkout: str) -> Path:
    return _PACKAGE / installed if (_PACKAGE / installed).is_dir() else _PACKAGE.parent / in_checkout


ISA = _folder("isa", "isa")
FINDING_PAGES = _folder("_findings", "docs/findings")
