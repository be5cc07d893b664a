"""Gives symbols, and the groups that hold them, names that no other object has."""

from collections.abc import Iterable, Mapping

from polyisa.objects.coff import CoffFile
from polyisa.objects.model import ObjectFile

_MARK = ".sealed_"


def sealed_name(name: str, tag: str) -> str:
    """Demanglers take what follows a dot for the name of a clone, if it is in lower case."""
    return f"{name}{_MARK}{tag.lower()}"


def is_sealed(name: str) -> bool:
    return _MARK in name


def section_names(file: ObjectFile, groups: Iterable[str | None], tag: str) -> dict[str, str]:
    """New names for the sections of `groups`, where the linker tells groups apart by them."""
    if not isinstance(file, CoffFile):
        return {}
    wanted = set(groups) - {None}
    return {s.name: sealed_name(s.name, tag) for s in file.sections if s.group in wanted}


def objcopy_options(symbols: Mapping[str, str], sections: Mapping[str, str]) -> list[str]:
    # Each section has a symbol of its own name, which must follow it.
    return [
        *(f"--redefine-sym={old}={new}" for old, new in {**symbols, **sections}.items()),
        *(f"--rename-section={old}={new}" for old, new in sections.items()),
    ]
