"""Splits a kernel's `source`, or a header of target code, at its #include lines.

The file's own code is compiled for the target, in a namespace of its own. The headers that it
includes are not: their inline functions are shared with the rest of the program.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from polyisa.cpp.outline import Linkage, outline
from polyisa.spec.model import Code


@dataclass(frozen=True)
class Piece:
    code: Code
    is_include: bool
    block: str = ""
    """The language of the `extern` block around the #include lines, as it is compiled."""


@dataclass(frozen=True, order=True)
class _Edit:
    start: int
    end: int
    text: str = ""
    """Empty to start a new piece."""
    is_include: bool = False
    block: str = ""


def _edits(source: Code, spell: Callable[[Path], str], kernel: str | None) -> Iterator[_Edit]:
    found = outline(source)

    def language(linkage: Linkage) -> str:
        """With C linkage, every target's copy of a function would have the same symbol."""
        covered = found.code[linkage.start : linkage.end]
        is_kernel = kernel and re.search(rf"\b{kernel}\s*\(", covered)
        return '"C++"' if linkage.defines_a_function or is_kernel else '"C"'

    languages = {linkage.start: language(linkage) for linkage in found.linkages}
    yield from (_Edit(start, start + len('"C"'), text) for start, text in languages.items())
    for include in found.includes:
        header = spell(include.neighbour) if include.neighbour else include.header
        block = languages[include.linkage.start] if include.linkage else ""
        yield _Edit(include.start, include.end, f"#include {header}", include.is_whole, block)
    # A branch that is not taken hides the #line directives in it.
    yield from (_Edit(position, position) for position in found.rejoins)


def pieces(source: Code, spell: Callable[[Path], str], kernel: str | None = None) -> list[Piece]:
    """Runs of code and of #include lines. `spell` names a neighbour from the generated folder."""
    runs: list[tuple[int, list[str], _Edit]] = []
    line, position, may_join = source.where.line, 0, False

    def add(edit: _Edit) -> None:
        nonlocal line, position, may_join
        if may_join and (runs[-1][2].is_include == edit.is_include or not edit.text.strip()):
            runs[-1][1].append(edit.text)
        elif edit.text.strip():
            runs.append((line, [edit.text], edit))
            may_join = True
        line += source.text.count("\n", position, edit.end)
        position = edit.end

    for edit in sorted(_edits(source, spell, kernel)):
        add(_Edit(position, edit.start, source.text[position : edit.start]))
        add(edit)
        may_join &= bool(edit.text)
    add(_Edit(position, len(source.text), source.text[position:]))
    return [
        Piece(
            Code("".join(parts), replace(source.where, line=line), is_file=True),
            first.is_include,
            first.block,
        )
        for line, parts, first in runs
    ]
