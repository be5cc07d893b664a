"""Seals the shared functions into which a compiler has leaked a kernel's target."""

import os
import re

from polyisa.objects.binutils import Binutils, ToolError, run_with_list
from polyisa.objects.elf import ElfFile
from polyisa.objects.model import ObjectFile, Symbol
from polyisa.objects.reader import read_object
from polyisa.seal.renaming import objcopy_options, sealed_name, section_names


def seal_in_place(file: ObjectFile, leaks: list[Symbol], tools: Binutils) -> bool:
    """Makes `leaks` the object's own, and tells whether that worked.

    Its other symbols stay as they are, so a static of an inline function is still one variable.
    """
    tag = re.sub(r"\W", "_", file.path.stem)
    groups = {_group(file, symbol) for symbol in leaks} - {None}
    members = [symbol for symbol in file.symbols if _group(file, symbol) in groups]
    names = {symbol.name for symbol in leaks + members}
    renamed = {name: sealed_name(name, tag) for name in names | groups if name}
    options = objcopy_options(renamed, section_names(file, groups, tag))
    if isinstance(file, ElfFile):
        options += [f"--localize-symbol={renamed[name]}" for name in names]

    sealed = file.path.with_name(file.path.name + ".sealed")
    try:
        run_with_list(tools.objcopy, [*options, file.path, sealed], beside=sealed)
    except ToolError:
        return False
    # Ninja compiles an object again if it is newer than its record of the headers.
    status = file.path.stat()
    os.utime(sealed, ns=(status.st_atime_ns, status.st_mtime_ns))
    sealed.replace(file.path)
    return names.isdisjoint(symbol.name for symbol in read_object(file.path).symbols)


def _group(file: ObjectFile, symbol: Symbol) -> str | None:
    return file.sections[symbol.place.section].group if symbol.place else None
