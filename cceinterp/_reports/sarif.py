"""Findings as SARIF 2.1.0, which code-scanning services and editors read."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from cceinterp import __version__
from cceinterp._diagnostics.edits import Edit
from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._diagnostics.sites import Site, SourceLocation
from cceinterp._diagnostics.sources import source_line
from cceinterp._reports.document import Document, finding_key
from cceinterp._reports.fingerprint import landmark, relative
from cceinterp._spec.data import finding_page, finding_summary

Json = dict[str, Any]
_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_ROOT = "%SRCROOT%"


class Sarif(Document):
    """Files inside the folder `root` are named relative to it."""

    def __init__(self, root: str) -> None:
        super().__init__()
        self._root = os.path.realpath(root)

    def add(self, diagnostic: Diagnostic) -> None:
        if (key := finding_key(diagnostic)) not in self.parts:
            self.parts[key] = self._result(diagnostic)

    def text(self) -> str:
        results = [result for _, result in sorted(self.parts.items())]
        rules = [_rule(code) for code in sorted({result["ruleId"] for result in results})]
        run = {
            "tool": {"driver": {"name": "cceinterp", "version": __version__, "rules": rules}},
            "originalUriBaseIds": {_ROOT: {"uri": Path(self._root).as_uri().removesuffix("/") + "/"}},
            "columnKind": "unicodeCodePoints",
            "results": results,
        }
        return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"

    def _result(self, diagnostic: Diagnostic) -> Json:
        sites = [site for site in diagnostic.sites if site.line > 0]
        lines = diagnostic.message, *(f"note: {note}" for note in diagnostic.notes), f"help: {diagnostic.hint}"
        landmarks = sorted(landmark(_chain(site), self._root) for site in sites)
        fingerprint = hashlib.sha256(json.dumps([diagnostic.code, landmarks]).encode()).hexdigest()[:32]
        result = {
            "ruleId": diagnostic.code,
            "level": diagnostic.severity,
            "message": _message("\n".join(lines)),
            "locations": [self._site(site) for site in sites[:1]],
            "relatedLocations": [self._site(site) | {"id": number} for number, site in enumerate(sites[1:], 1)],
            "partialFingerprints": {"sourceText/v1": fingerprint},
        }
        if stacks := [self._stack(site) for site in sites if len(site.stack) > 1]:
            result["stacks"] = [stack for n, stack in enumerate(stacks) if stack not in stacks[:n]]
        if diagnostic.edits:
            result["fixes"] = [{"description": _message(diagnostic.hint), "artifactChanges": self._changes(diagnostic)}]
        return result

    def _site(self, site: Site) -> Json:
        return self._location(_chain(site)[0]) | {"message": _message(_label(site))}

    def _stack(self, site: Site) -> Json:
        frames = [{"location": self._location(place)} for place in site.stack if place.line > 0]
        return {"message": _message(_label(site)), "frames": frames}

    def _location(self, place: SourceLocation) -> Json:
        region: Json = {"startLine": place.line}
        if text := source_line(place.file, place.line):
            start = place.column or len(text) - len(text.lstrip())
            end = place.end_column if place.end_column > start else max(len(text), start)
            region |= {"startColumn": start + 1, "endColumn": end + 1, "snippet": {"text": text[start:end]}}
        location: Json = {"physicalLocation": {"artifactLocation": self._artifact(place.file), "region": region}}
        if place.function:
            location["logicalLocations"] = [{"name": place.function, "kind": "function"}]
        return location

    def _artifact(self, file: str) -> Json:
        if (name := relative(file, self._root)).startswith("../"):
            return {"uri": Path(file).absolute().as_uri()}
        return {"uri": quote(os.fsencode(name)), "uriBaseId": _ROOT}

    def _changes(self, diagnostic: Diagnostic) -> list[Json]:
        return [
            {
                "artifactLocation": self._artifact(file),
                "replacements": [_replacement(edit) for edit in diagnostic.edits if edit.file == file],
            }
            for file in dict.fromkeys(edit.file for edit in diagnostic.edits)
        ]


def _chain(site: Site) -> Sequence[SourceLocation]:
    return site.stack or (SourceLocation(site.file, site.line),)


def _label(site: Site) -> str:
    who = ", ".join(filter(None, (site.intrinsic, site.core)))
    return ": ".join(filter(None, (who, site.label))) or "here"


def _message(text: str) -> Json:
    """In SARIF, [text](target) would be a link and {0} a placeholder."""
    return {"text": text.replace("](", "] (").replace("{", "{{").replace("}", "}}")}


def _replacement(edit: Edit) -> Json:
    start = {"startLine": edit.line, "startColumn": edit.column + 1}
    end = {"endLine": edit.end_line, "endColumn": edit.end_column + 1}
    return {"deletedRegion": start | end, "insertedContent": {"text": edit.text}}


def _rule(code: str) -> Json:
    page = finding_page(code)
    return {"id": code, "shortDescription": {"text": finding_summary(code)}, "help": {"text": page, "markdown": page}}
