"""Finds a library's variants, and the size of each target's code, in its symbol table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from polyisa.objects.binutils import attempt

_ROW = re.compile(r"^([0-9a-f]{8,}) (?:([0-9a-f]{8,}) )?(\S) (.*)$", re.MULTILINE)
_FILE_KINDS, _CODE_KINDS = "a?", "tTW"


class Function(NamedTuple):
    name: str
    file: str
    """The source that defines it. Empty where the table does not say."""
    size: int


class Variants(NamedTuple):
    targets_by_kernel: dict[str, list[str]]
    bytes_by_target: dict[str, int]


def read_functions(path: Path) -> list[Function]:
    """Empty for a stripped library."""
    rows = _ROW.findall(attempt("nm", "--debug-syms", "--no-sort", "-S", path.absolute()).stdout)
    # A DLL's symbols have no sizes, but each function ends where the next begins.
    starts = sorted({int(address, 16) for address, _, kind, _ in rows if kind in _CODE_KINDS})
    is_dll = path.read_bytes().startswith(b"MZ")
    gaps = {start: end - start for start, end in pairwise(starts)} if is_dll else {}

    def functions() -> Iterator[Function]:
        file = ""
        for address, size, kind, name in rows:
            if kind in _FILE_KINDS:
                file = name
            elif kind in _CODE_KINDS and not name.startswith((".", "$")):
                length = int(size, 16) if size else gaps.pop(int(address, 16), 0)
                yield Function(name, file if kind == "t" else "", length)

    return list(functions())


def find_variants(library: str, functions: list[Function]) -> Variants:
    """A target's code is its entry points, and the local functions of its generated sources."""
    entry = re.compile(rf"{library}_(\w+)_on_(\w+)(\..*)?")
    source = re.compile(rf"{library}_\w+\.(\w+)\.cc")
    targets: dict[str, list[str]] = defaultdict(list)
    sizes: Counter[str] = Counter()
    for function in functions:
        if match := entry.fullmatch(function.name):
            sizes[match[2]] += function.size
            if not match[3]:
                targets[match[1]].append(match[2])
        elif match := source.fullmatch(function.file):
            sizes[match[1]] += function.size
    return Variants(dict(sorted(targets.items())), dict(sizes))
