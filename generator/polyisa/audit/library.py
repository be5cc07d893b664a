"""What the audit needs to know of a generated library."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from polyisa.diagnostics import UserError
from polyisa.isa.spelling import assembler_march
from polyisa.isa.targets import Target
from polyisa.seal.copy import read_copies


class Origin(NamedTuple):
    """What an object was compiled as."""

    target: str
    march: str
    holds_variants: bool = False


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        raise UserError(f"cannot read {path}: `polyisa generate` writes it") from None


class Library:
    def __init__(self, generated: Path) -> None:
        manifest = _read_json(generated / "manifest.json")
        self.name: str = manifest["library"]
        self.architecture: str = manifest["architecture"]
        self.exempt: list[str] = manifest["audit_exempt"]
        marches = {
            t["name"]: assembler_march(
                Target(t["name"], self.architecture, frozenset(t["features"]))
            )
            for t in manifest["targets"]
        }
        self.baseline_march = marches["baseline"]

        # The dispatcher reads XCR0, once CPUID has told it that it may.
        detector = self.baseline_march + ("+xsave" if self.architecture == "x86_64" else "")
        self._origins = {f"{self.name}_dispatch": Origin("baseline", detector)}
        for source in manifest["sources"]:
            if target := source["target"]:
                self._origins[Path(source["path"]).stem] = Origin(target, marches[target], True)
        self._source_names: dict[str, str] = {}
        if manifest["modules"]:
            for copy in read_copies(generated).values():
                self._origins[copy.name] = Origin(copy.target, marches[copy.target], True)
                for entry in copy.entries:
                    self._source_names[entry.label] = self._source_names[entry.variant] = entry.name

    def origin_of(self, path: Path) -> Origin:
        """An object is named after its source. What was not generated is baseline code."""
        stem = re.sub(r"\.(cc|\d+)$", "", path.stem)
        return self._origins.get(stem, Origin("baseline", self.baseline_march))

    def spellings_of(self, symbol: str) -> list[str]:
        """What a module's sources call one of its functions."""
        return [self._source_names[symbol]] if symbol in self._source_names else []
