"""Finds which functions of a module are `noexcept`, since every declaration must agree on that."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from polyisa.cpp.outline import outline
from polyisa.plan import ModulePlan
from polyisa.spec.document import MOST_BYTES
from polyisa.spec.kernel import read_code

_CALLED = re.compile(r"(?<![\w:])(\w+)\s*\(")
_NOEXCEPT = re.compile(
    r"\)\s*(?:noexcept\b(?!\s*\(\s*false)|throw\s*\(\s*\)|\w*NO_?(?:EXCEPT|THROW))"
)


@dataclass
class Findings:
    noexcept: set[str] = field(default_factory=set)
    paths: list[Path] = field(default_factory=list)
    """The sources that declare a listed function."""


def find(module: ModulePlan) -> Findings:
    names = {function.kernel.name for function in module.functions}
    findings = Findings()
    for path in module.module.sources:
        if path.suffix == ".c" or path.stat().st_size > MOST_BYTES:
            continue
        code = read_code(path)
        if names.isdisjoint(_CALLED.findall(code.text)):
            continue
        findings.paths.append(path)
        for head in outline(code).global_heads:
            if _NOEXCEPT.search(head):
                findings.noexcept.update(names.intersection(_CALLED.findall(head)))
    return findings
