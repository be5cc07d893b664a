"""Seals one copy of a module, and checks both what goes in and what comes out."""

import fnmatch
import re
from pathlib import Path

from polyisa.diagnostics import UserError
from polyisa.objects.binutils import Binutils, readable_names
from polyisa.objects.coff import CoffFile
from polyisa.objects.model import ObjectFile
from polyisa.objects.reader import read_object
from polyisa.seal import coff, elf
from polyisa.seal.copy import Copy, Entry
from polyisa.seal.renaming import is_sealed


def seal_copy(copy: Copy, objects: list[Path], folder: Path, tools: Binutils) -> None:
    """Writes NAME.0.o into `folder`. COFF has one output for each object, and one more."""
    files = [read_object(path) for path in objects]
    _check_entries(copy, files, tools)
    exports = copy.exports(any(file.initialiser_tables() for file in files))
    is_coff = isinstance(files[0], CoffFile)
    outputs = [folder / f"{copy.name}.{i}.o" for i in range(len(files) + 1 if is_coff else 1)]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        if is_coff:
            coff.seal(copy, exports, files, outputs, tools)
        else:
            elf.seal(copy, exports, objects, outputs[0], tools)
        _check_sealed(copy, [read_object(path) for path in outputs])
    except BaseException:
        # What is left would look up to date to the next build.
        for path in outputs:
            path.unlink(missing_ok=True)
        raise


def _check_entries(copy: Copy, files: list[ObjectFile], tools: Binutils) -> None:
    defined = {symbol.name for file in files for symbol in file.symbols}
    if missing := [entry for entry in copy.entries if entry.label not in defined]:
        names = {name: name for name in defined}
        for file in files:
            names |= {s: r for s, r in readable_names(tools, file.path).items() if s in defined}
        raise UserError("\n".join(_explain(copy, entry, set(names.values())) for entry in missing))


def _explain(copy: Copy, entry: Entry, defined: set[str]) -> str:
    message = f"module {copy.module} does not define `{entry.declaration}` for target {copy.target}"
    if entry.name in defined:
        return f"{message}: its `{entry.name}` has another signature"
    overload = re.compile(rf"(\w+::)*{entry.name}\(")
    if similar := sorted(filter(overload.match, defined)):
        return f"{message}: it has only `{'`, `'.join(similar)}`"
    return message


def _check_sealed(copy: Copy, files: list[ObjectFile]) -> None:
    wanted = {*copy.bounds, *(entry.variant for entry in copy.entries)}
    found = {s.name for file in files for s in file.symbols if not is_sealed(s.name)}
    shared = {name for pattern in elf.LEFT_SHARED for name in fnmatch.filter(found, pattern)}
    tables = {file.sections[i].name for file in files for i in file.initialiser_tables()}
    for names, problem in (
        (found - wanted - shared, "is still global"),
        (wanted - found, "is missing"),
        (tables, "would run on every CPU"),
    ):
        if names:
            raise UserError(
                f"module {copy.module} was not sealed for target {copy.target}: "
                f"{min(names)} {problem}"
            )
