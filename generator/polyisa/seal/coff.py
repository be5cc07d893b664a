"""Seals a copy on COFF, where linking objects into one breaks them: renames all that it defines."""

from pathlib import Path
from typing import NamedTuple

from polyisa.diagnostics import UserError
from polyisa.objects.binutils import Binutils, run, run_with_list
from polyisa.objects.model import ObjectFile, Place
from polyisa.seal.copy import Copy
from polyisa.seal.renaming import objcopy_options, sealed_name, section_names

# .drectve holds the sources' dllexport requests, under the old names.
_REMOVED_SECTIONS = (".ctors*", ".dtors*", ".drectve", ".llvm_addrsig")


class _Initialiser(NamedTuple):
    table: str
    label: str
    file: ObjectFile
    place: Place


def seal(
    copy: Copy,
    exports: dict[str, str],
    files: list[ObjectFile],
    outputs: list[Path],
    tools: Binutils,
) -> None:
    """Writes one output for each file, and last the table of constructors and destructors."""
    *sealed_files, table = outputs
    names = {s.name: sealed_name(s.name, copy.name) for file in files for s in file.symbols}
    names |= exports
    initialisers = _initialisers(copy, files)
    for file, output in zip(files, sealed_files, strict=True):
        sections = section_names(file, (section.group for section in file.sections), copy.name)
        options = objcopy_options(names, sections)
        options += [f"--remove-section={name}" for name in _REMOVED_SECTIONS]
        for _, label, owner, (index, offset) in initialisers:
            if owner is file:
                section = sections.get(name := file.sections[index].name, name)
                options.append(f"--add-symbol={label}={section}:{offset},global,function")
        run_with_list(tools.objcopy, [*options, file.path, output], beside=output)
    run(tools.assembler, "-o", table, stdin=_table(copy, initialisers))


def _initialisers(copy: Copy, files: list[ObjectFile]) -> list[_Initialiser]:
    found: list[_Initialiser] = []
    for file in files:
        for table in file.initialiser_tables():
            for relocation in file.relocations(table):
                if not relocation.target:
                    raise UserError(
                        f"module {copy.module} cannot be sealed: {file.path.name} lists "
                        f"{relocation.name} as an initialiser, but does not define it"
                    )
                label = sealed_name(f"initialiser_{len(found)}", copy.name)
                found.append(
                    _Initialiser(file.sections[table].name, label, file, relocation.target)
                )
    # The linker would sort .ctors.N by name after .ctors, and MinGW would run them last to first.
    return sorted(found, key=lambda initialiser: initialiser.table)[::-1]


def _table(copy: Copy, initialisers: list[_Initialiser]) -> str:
    constructors, destructors, end = (f".globl {name}\n{name}:\n" for name in copy.bounds)

    def pointers(table: str) -> str:
        return "".join(f".quad {i.label}\n" for i in initialisers if i.table.startswith(table))

    return (
        '.section .rdata,"dr"\n.balign 8\n'
        f"{constructors}{pointers('.ctors')}{destructors}{pointers('.dtors')}{end}.quad 0\n"
    )
