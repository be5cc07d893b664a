"""Finds the code that runs whether or not the dispatcher chose its target."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from polyisa.audit.disassembly import Disassembly
from polyisa.audit.listing import Function
from polyisa.objects.model import Place, Symbol
from polyisa.seal.renaming import is_sealed

_DESTRUCTOR = re.compile(r"D[012]Ev\b|^__tcf|^__cxx_global_array_dtor")


def run_at_load(code: Disassembly) -> Iterator[Function]:
    """The initialisers and finalisers that the object lists."""
    for table in code.file.initialiser_tables():
        for relocation in code.file.relocations(table):
            if function := code.function_at(relocation.target):
                yield function


def callees(code: Disassembly, function: Function) -> Iterator[Function]:
    """What it calls, and the destructors that it leaves to be called at exit."""
    references = list(code.references(function))
    registers = any(reference.name.endswith("atexit") for reference in references)
    for reference in references:
        callee = code.function_at(reference.target)
        if callee and (reference.is_branch or (registers and _DESTRUCTOR.search(callee.name))):
            yield callee


def reached_at_load(
    code: Disassembly, is_exempt: Callable[[Function], bool]
) -> Iterator[tuple[Function, Function]]:
    """Each function that runs at load or at exit, with the initialiser that leads to it."""
    seen = set()
    pending = [(function, function) for function in run_at_load(code)]
    while pending:
        function, initialiser = pending.pop()
        if function.place not in seen and not is_exempt(function):
            seen.add(function.place)
            yield function, initialiser
            pending += [(callee, initialiser) for callee in callees(code, function)]


class SharedCode:
    """The functions that the linker may give to other objects, and all that they refer to."""

    def __init__(self, code: Disassembly) -> None:
        self._symbols = [s for s in code.file.symbols if s.is_shared and not is_sealed(s.name)]
        self._referrers: dict[Place, set[Place]] = defaultdict(set)
        self.functions: list[Function] = []
        sizes = {symbol.place: symbol.size for symbol in self._symbols if symbol.place}
        seen, pending = set(sizes), list(sizes)
        while pending:
            place = pending.pop()
            if function := code.function_at(place):
                self.functions.append(function)
                references = list(code.references(function))
            else:
                references = code.references_from(*place, place.offset + sizes[place])
            for reference in references:
                callee = code.function_at(reference.target)
                target = callee.place if callee else reference.target
                if target and (callee or target in sizes):
                    self._referrers[target].add(place)
                    if target not in seen:
                        seen.add(target)
                        pending.append(target)

    def symbols_leading_to(self, functions: list[Function]) -> list[Symbol]:
        pending = [function.place for function in functions]
        leading = set(pending)
        while pending:
            new = self._referrers[pending.pop()] - leading
            leading |= new
            pending += new
        return [symbol for symbol in self._symbols if symbol.place in leading]
