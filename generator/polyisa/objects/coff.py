"""Reads x86-64 COFF objects, in the plain format and in `-mbig-obj`'s."""

from base64 import b64decode
from pathlib import Path
from struct import Struct, unpack_from
from typing import NamedTuple

from polyisa.objects.model import ObjectFile, Place, Relocation, Section, Symbol, string_at

MAGIC = b"\x64\x86"
BIG_MAGIC = b"\x00\x00\xff\xff\x02\x00" + MAGIC

_SECTION = Struct("<8s8xIII4xH2xI")
_RELOCATION = Struct("<IIH")
_CODE, _COMDAT, _MANY_RELOCATIONS = 0x20, 0x1000, 0x01000000
_EXTERNAL, _STATIC, _WEAK_EXTERNAL = 2, 3, 105
_SELECTION_OFFSET, _NO_DUPLICATES = 14, 1
_ADDRESS_64, _RELATIVE_32 = 1, 4


class _Header(NamedTuple):
    name: bytes
    size: int
    offset: int
    relocations: int
    relocation_count: int
    flags: int


class _Entry(NamedTuple):
    name: bytes
    value: int
    section: int
    storage: int
    auxiliaries: int


class CoffFile(ObjectFile):
    def __init__(self, path: Path, data: bytes) -> None:
        self.path = path
        self._data = data
        big = data.startswith(BIG_MAGIC)
        header = Struct("<44xIII" if big else "<2xH4xII4x")
        entry = Struct("<8sIi2xBB" if big else "<8sIh2xBB")
        sections, symbols, count = header.unpack_from(data)
        self._strings = symbols + count * entry.size
        self._entries = [_Entry(*row) for row in entry.iter_unpack(data[symbols : self._strings])]
        table = data[header.size : header.size + sections * _SECTION.size]
        self._headers = [_Header(*row) for row in _SECTION.iter_unpack(table)]
        self.sections = [self._section(section) for section in self._headers]
        self.symbols = []
        # Clang's -ffunction-sections makes every function a COMDAT, but one that may not repeat.
        self._unrepeatable: set[int] = set()
        index = 0
        while index < count:
            row = self._entries[index]
            if symbol := self._defined_symbol(index):
                self.symbols.append(symbol)
            elif row.storage == _STATIC and row.auxiliaries:
                selection = data[symbols + (index + 1) * entry.size + _SELECTION_OFFSET]
                if selection == _NO_DUPLICATES:
                    self._unrepeatable.add(row.section - 1)
            index += 1 + row.auxiliaries

    def relocations(self, section: int) -> list[Relocation]:
        header = self._headers[section]
        start, count = header.relocations, header.relocation_count
        if header.flags & _MANY_RELOCATIONS:
            start, count = start + _RELOCATION.size, unpack_from("<I", self._data, start)[0] - 1
        found = []
        table = self._data[start : start + count * _RELOCATION.size]
        for offset, index, kind in sorted(_RELOCATION.iter_unpack(table)):
            target = self._place(index)
            is_local = self._entries[index].storage not in (_EXTERNAL, _WEAK_EXTERNAL)
            if target and is_local and kind in (_ADDRESS_64, _RELATIVE_32):
                (addend,) = unpack_from("<i", self._data, header.offset + offset)
                target = Place(target.section, target.offset + addend)
            found.append(Relocation(offset, self._name(index), target))
        return found

    def _section(self, header: _Header) -> Section:
        name = header.name.rstrip(b"\0").decode()
        if name.startswith("//"):
            offset = int.from_bytes(b64decode("AA" + name[2:]), "big")
            name = string_at(self._data, self._strings + offset)
        elif name.startswith("/"):
            name = string_at(self._data, self._strings + int(name[1:]))
        # A function's code and its unwind tables are .text$NAME, .xdata$NAME and .pdata$NAME.
        group = name.partition("$")[2] if header.flags & _COMDAT else None
        return Section(name, header.size, bool(header.flags & _CODE), group)

    def _defined_symbol(self, index: int) -> Symbol | None:
        entry = self._entries[index]
        if entry.storage not in (_EXTERNAL, _WEAK_EXTERNAL):
            return None
        place = self._place(index)
        if not place:
            is_undefined = not entry.section and not entry.value
            return None if is_undefined else Symbol(self._name(index), None, 0, False)
        section = self.sections[place.section]
        repeats = section.group is not None and place.section not in self._unrepeatable
        is_shared = repeats or entry.storage == _WEAK_EXTERNAL
        return Symbol(self._name(index), place, section.size - place.offset, is_shared)

    def _name(self, symbol: int) -> str:
        name = self._entries[symbol].name
        if name.startswith(bytes(4)):
            return string_at(self._data, self._strings + int.from_bytes(name[4:], "little"))
        return string_at(name + b"\0", 0)

    def _place(self, symbol: int) -> Place | None:
        entry = self._entries[symbol]
        if entry.storage == _WEAK_EXTERNAL and entry.auxiliaries:
            # The next record starts with the index of the definition.
            entry = self._entries[int.from_bytes(self._entries[symbol + 1].name[:4], "little")]
        return Place(entry.section - 1, entry.value) if entry.section > 0 else None
