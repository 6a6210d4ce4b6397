"""Finds the data that ships inside the package but lives outside it in a checkout."""

from __future__ import annotations

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent


def _folder(installed: str, in_checkout: str) -> Path:
    return _PACKAGE / installed if (_PACKAGE / installed).is_dir() else _PACKAGE.parent / in_checkout


ISA = _folder("isa", "isa")
FINDING_PAGES = _folder("_findings", "docs/findings")


def finding_page(code: str) -> str:
    return (FINDING_PAGES / f"{code}.md").read_text(encoding="utf-8")


def finding_summary(code: str) -> str:
    return finding_page(code).split("\n\n")[1].replace("\n", " ")
