"""The arguments that a snippet of the spec's C++ can name."""

import re
from dataclasses import dataclass

from polyisa.spec.model import Parameter, Signature

_NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*")
_NUMBER = re.compile(r"(?<![\w.])(0[xX][0-9a-fA-F]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?)")
_COUNTING_TYPES = {"size_t", "ptrdiff_t", "ssize_t"}


@dataclass(frozen=True)
class Local:
    """An argument, as a variable for a snippet."""

    name: str
    type: str
    slot: int


def numbers_in(text: str) -> list[float]:
    spelt = _NUMBER.findall(text)
    return sorted({float(int(n, 16) if n[1:2] in ("x", "X") else n) for n in spelt})


class Scope:
    def __init__(self, signature: Signature) -> None:
        self._signature = signature
        self.slots = {parameter.name: i for i, parameter in enumerate(signature.parameters)}

    def named_in(self, text: str) -> list[Parameter]:
        names = set(_NAME.findall(text))
        return [parameter for parameter in self._signature.parameters if parameter.name in names]

    def locals_for(self, text: str) -> list[Local]:
        """Inputs lose their `const`, so that `prepare` can write to them."""
        found = [
            Local(p.name, p.type.cpp + ("*" if p.extent else ""), self.slots[p.name])
            for p in self.named_in(text)
        ]
        returns = self._signature.returns.cpp
        if returns != "void" and "result" not in self.slots and "result" in _NAME.findall(text):
            found.append(Local("result", returns, len(self.slots)))
        return found

    def sizes(self, conditions: list[str]) -> set[str]:
        """The scalars that count things, and so get lengths rather than their type's limits."""
        parameters = self._signature.parameters
        integers = {p.name for p in parameters if not p.extent and _may_count(p)}
        sizes = {p.name for p in parameters if p.type.c in _COUNTING_TYPES}
        for extent in {p.extent for p in parameters if p.extent}:
            sizes.update(_NAME.findall(extent))
        # As `width` in `stride >= width`, where only `stride` is in an extent.
        groups = [integers.intersection(_NAME.findall(text)) for text in conditions]
        for _ in groups:
            sizes = sizes.union(*(group for group in groups if group & sizes))
        return sizes & integers


def _may_count(parameter: Parameter) -> bool:
    element = parameter.type.element
    return element.is_integer if element else True
