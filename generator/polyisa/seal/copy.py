"""One target's copy of a module, as the generator describes it to the sealing step."""

import json
from pathlib import Path
from typing import NamedTuple

from polyisa.diagnostics import UserError

FILE_NAME = "modules.json"


class Entry(NamedTuple):
    """A function of a module, and the names that it goes by."""

    name: str
    """In the module's sources."""
    declaration: str
    label: str
    """The symbol that a definition gets if its signature is the declared one."""
    guarded: str
    """A function that calls it once the copy's constructors have run."""
    variant: str
    """What the dispatcher calls."""


class Copy(NamedTuple):
    name: str
    module: str
    target: str
    entries: list[Entry]

    @property
    def bounds(self) -> tuple[str, str, str]:
        """Three symbols: the constructors start at the first, and the destructors at the second."""
        return f"{self.name}_constructors", f"{self.name}_destructors", f"{self.name}_end"

    def exports(self, has_initialisers: bool) -> dict[str, str]:
        """The symbols that become the variants. With nothing to construct, calls go straight in."""
        return {(e.guarded if has_initialisers else e.label): e.variant for e in self.entries}


def describe(copies: list[Copy]) -> str:
    return json.dumps(copies, indent=1) + "\n"


def read_copies(generated: Path) -> dict[str, Copy]:
    path = generated / FILE_NAME
    try:
        rows = json.loads(path.read_bytes())
    except (OSError, ValueError):
        raise UserError(f"cannot read {path}: `polyisa generate` writes it") from None
    return {
        name: Copy(name, module, target, [Entry(*entry) for entry in entries])
        for name, module, target, entries in rows
    }
