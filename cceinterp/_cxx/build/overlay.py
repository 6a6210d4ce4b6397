"""Makes clang read other text in place of some files, while messages and debug information keep their names."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path

FILE = "overlay.json"


def write_overlay(folder: Path, texts: Mapping[str, str]) -> None:
    """`texts` is by absolute path. The folder can be moved afterwards."""
    entries, copies = [], dict[str, str]()
    for path, text in texts.items():
        if (copy := copies.get(real := os.path.realpath(path))) is None:  # `#pragma once` has to see one file
            copy = copies[real] = f"{len(copies)}.text"
            folder.joinpath(copy).write_bytes(text.encode(errors="surrogateescape"))
        entries += [{"type": "file", "name": os.path.normpath(path), "external-contents": copy}]
    overlay = {"version": 0, "use-external-names": False, "overlay-relative": True, "roots": entries}
    folder.joinpath(FILE).write_bytes(os.fsencode(json.dumps(overlay, ensure_ascii=False)))


def overlay_options(folder: Path) -> tuple[str, ...]:
    return "-Xclang", "-ivfsoverlay", "-Xclang", str(folder / FILE)
