"""What a module needs besides its own sources: declarations, a lifetime, and build rules."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from polyisa.cpp import noexcept
from polyisa.isa.spelling import compiler_flags
from polyisa.plan import Function, ModulePlan, Plan
from polyisa.render import GeneratedFile, Role, render
from polyisa.seal.copy import FILE_NAME, Copy, Entry, describe

# The compiler's own names for these need no header. A libc header that came before a source would
# make it too late for the source to define _GNU_SOURCE and the like.
_STANDARD_TYPE = re.compile(r"\b(size|ptrdiff|u?int(?:8|16|32|64|ptr|max))_t\b")
_BUILT_IN_TYPE = re.compile(
    r"\b(__\w+_TYPE__|void|bool|char|short|int|long|float|double|signed|unsigned|const|volatile)\b"
)


def _built_in(c_type: str) -> str:
    return _STANDARD_TYPE.sub(lambda match: f"__{match[1].upper()}_TYPE__", c_type)


@dataclass(frozen=True)
class _Declared:
    """A module's function, as the module's own sources must see it."""

    function: Function
    entry: Entry

    @property
    def _types(self) -> list[str]:
        signature = self.function.signature
        return [
            _built_in(t) for t in (signature.returns.c, *(p.c_type for p in signature.parameters))
        ]

    @property
    def needs_header(self) -> bool:
        return any(re.search(r"\w", _BUILT_IN_TYPE.sub("", c_type)) for c_type in self._types)

    @property
    def noexcept_macro(self) -> str:
        return f"POLYISA_NOEXCEPT_{self.entry.name}"

    @property
    def arguments(self) -> str:
        return self.function.signature.arguments

    def declaration(self, boolean: str) -> str:
        returns, *parameters = (re.sub(r"\bbool\b", boolean, c_type) for c_type in self._types)
        return f"{returns} {self.entry.name}({', '.join(parameters) or 'void'})"

    @property
    def guard(self) -> str:
        returns, *types = self._types
        parameters = zip(types, self.function.signature.parameters, strict=True)
        return (
            f"{returns} {self.entry.guarded}({', '.join(f'{t} {p.name}' for t, p in parameters)})"
        )


def module_prefix(plan: Plan, module: ModulePlan) -> str:
    return f"{plan.library}_module_{module.module.name}"


def copies_of(plan: Plan, module: ModulePlan) -> list[Copy]:
    """In the order of `module.targets`."""
    name = module.module.name
    return [
        Copy(
            f"{module_prefix(plan, module)}_on_{target.identifier}",
            name,
            target.name,
            [
                Entry(
                    f.kernel.name,
                    f"{f.signature.returns.c} {f.kernel.name}({f.signature.c_parameters})",
                    label=f"{f.symbol}_in_{name}",
                    guarded=f"{f.symbol}_guarded",
                    variant=f.variant(target),
                )
                for f in module.functions
            ],
        )
        for target in module.targets
    ]


def files(plan: Plan) -> Iterator[GeneratedFile]:
    indices = {function.symbol: index for index, function in enumerate(plan.functions)}
    every_copy, rules = [], []
    for module in plan.modules:
        prefix, copies = module_prefix(plan, module), copies_of(plan, module)
        functions = list(map(_Declared, module.functions, copies[0].entries))
        found = noexcept.find(module)
        values = {
            "library": plan.library,
            "module": module.module,
            "prefix": prefix,
            "copies": copies,
            "functions": functions,
            "noexcept": found.noexcept,
            "needs_header": any(function.needs_header for function in functions),
            "index": indices[module.functions[0].symbol],
        }
        for path, template, role in (
            (f"{prefix}.h", "declarations.h", Role.OTHER),
            (f"module/{prefix}_guards.cc", "guards.cc", Role.OTHER),
            (f"{prefix}.cc", "lifetime.cc", Role.SUPPORT),
        ):
            text = render(f"module/{template}.j2", **values)
            yield GeneratedFile(path, text, role, inputs=found.paths)
        every_copy += copies
        rules.append(
            {
                "prefix": prefix,
                "sources": module.module.sources,
                "relaxed": module.relaxed,
                "copies": list(zip(copies, map(compiler_flags, module.targets), strict=True)),
            }
        )
    if plan.modules:
        yield GeneratedFile(FILE_NAME, describe(every_copy), Role.OTHER)
        text = render("module/modules.cmake.j2", modules=rules)
        yield GeneratedFile("modules.cmake", text, Role.OTHER)
