"""Opens an object file of any format that polyisa knows."""

import struct
from pathlib import Path

from polyisa.diagnostics import UserError
from polyisa.objects import coff, elf
from polyisa.objects.model import ObjectFile

_LLVM_BITCODE = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
_LTO_SECTIONS = (".gnu.lto_", ".llvm.lto")


class LtoObjectError(UserError):
    """The object's machine code is made only when it is linked."""


def read_object(path: Path) -> ObjectFile:
    lto = LtoObjectError(f"{path} is an LTO object: compile it with -fno-lto")
    file: ObjectFile
    try:
        data = path.read_bytes()
        if data.startswith(_LLVM_BITCODE):
            raise lto
        if data.startswith(elf.MAGIC):
            file = elf.ElfFile(path, data)
        elif data.startswith((coff.MAGIC, coff.BIG_MAGIC)):
            file = coff.CoffFile(path, data)
        else:
            raise UserError(f"{path} is not an ELF or x86-64 COFF object")
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    except (struct.error, IndexError, ValueError):
        raise UserError(f"{path} is damaged: delete it and build again") from None
    if any(section.name.startswith(_LTO_SECTIONS) for section in file.sections):
        raise lto
    return file
