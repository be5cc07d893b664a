"""Finds the user's headers that hold target code, which are then compiled as a `source` is."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from zlib import crc32

from polyisa.cpp.outline import outline
from polyisa.spec.document import MOST_BYTES
from polyisa.spec.kernel import read_code
from polyisa.spec.model import Code, Spec

INTRINSICS = r"\bPOLYISA_HAS_|\b_mm\d*_|\b__m\d|\dx\d+_t\b|\b__crc32|\b(?:s?v\w+)_[usfp]\d+\b"
_TARGET_CODE = re.compile(rf"{INTRINSICS}|\bPOLYISA_VECTOR_BYTES\b|\bpolyisa(?:::|/)simd\b")
_CHOOSES_ITS_OWN_TARGET = re.compile(r"\b__(?:AVX|S?SSE|ARM_)|(?:[(:,]\s*|GCC\s+)_*target_*\s*\(")


def _neighbours(code: Code) -> list[Path]:
    return [i.neighbour for i in outline(code).includes if i.neighbour and i.is_whole]


def _reach(starts: Iterable[Path], edges: Mapping[Path, list[Path]]) -> set[Path]:
    pending = list(starts)
    reached = set(pending)
    while pending:
        more = set(edges.get(pending.pop(), ())) - reached
        reached |= more
        pending += more
    return reached


class LocalHeaders:
    """Those that lie beside the spec or a source, and those beside them."""

    def __init__(self, spec: Spec) -> None:
        codes = self._read(spec)
        included = {path: _neighbours(code) for path, code in codes.items()}
        includers = defaultdict(list)
        for path, neighbours in included.items():
            for neighbour in neighbours:
                includers[neighbour].append(path)

        def leading_to(pattern: re.Pattern[str]) -> set[Path]:
            return _reach((p for p in codes if pattern.search(outline(codes[p]).code)), includers)

        # A library that tests the compiler's macros is left whole, as it expects.
        libraries = _reach(leading_to(_CHOOSES_ITS_OWN_TARGET), included)
        self.paths = sorted(codes.keys() - libraries)
        """An edit to one of these may change what is generated."""
        self.with_target_code = {p: codes[p] for p in sorted(leading_to(_TARGET_CODE) - libraries)}

    @staticmethod
    def _read(spec: Spec) -> dict[Path, Code]:
        pending = [include.path for include in spec.includes if include.path]
        for kernel in spec.kernels.values():
            pending += (path for code in kernel.source_files for path in _neighbours(code))
        seen = {include.path for include in spec.public_includes}
        codes = {}
        while pending:
            if (path := pending.pop()) not in seen and path.stat().st_size <= MOST_BYTES:
                seen.add(path)
                if "POLYISA_BEGIN_TARGET" not in (code := read_code(path)).text:
                    codes[path] = code
                    pending += _neighbours(code)
        return codes

    @staticmethod
    def stand_in(path: Path) -> str:
        """The generated file that holds such a header. Two folders may each have one of a name."""
        stem = re.sub(r"\W", "_", path.stem, flags=re.ASCII)
        return f"headers/{stem}_{crc32(bytes(path)):08x}.h"

    def spell(self, path: Path) -> str:
        return f'"{self.stand_in(path) if path in self.with_target_code else path.as_posix()}"'
