"""The sources that hold the variants, each for one target."""

import re
from collections.abc import Iterable, Iterator

from polyisa.cpp import calls, source
from polyisa.expr import lowering, reduction
from polyisa.outputs import tensor
from polyisa.plan import Plan, Unit
from polyisa.render import GeneratedFile, Role, render

# These headers take longer to read than most kernels take to compile, so they come on demand.
_HEADERS_BY_USE = {
    "polyisa/intrinsics.h": re.compile(r"POLYISA_HAS_|\b_mm|\b__m\d|\dx\d+_t\b|\b__crc32"),
    "polyisa/simd.h": re.compile(r"\bsimd\b"),
}


def _spelt(headers: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(h if h[0] in '<"' else f"<{h}>" for h in headers))


def _expression_unit(plan: Plan, unit: Unit) -> str:
    functions = [function for kernel in unit.kernels for function in plan.functions_of(kernel)]
    headers = list(lowering.includes(functions))
    if any(kernel.tensor for kernel in unit.kernels):
        headers += tensor.includes()
    definitions = []
    for function in functions:
        loop = reduction if function.formula and function.formula.reduces else lowering
        definitions.append(loop.definitions(plan, function, unit.target).strip())
        if function.kernel.tensor:
            definitions.append(tensor.definitions(plan, function, unit.target).strip())
    return render(
        "expression_unit.cc.j2",
        plan=plan,
        unit=unit,
        headers=_spelt(headers),
        definitions=definitions,
    )


def _cpp_unit(plan: Plan, unit: Unit) -> str:
    codes = [(kernel, code) for kernel in unit.kernels if (code := kernel.code_for(unit.target))]
    text = "\n".join(code.text for _, code in codes)
    headers = ["polyisa/element.h", *(h for h, use in _HEADERS_BY_USE.items() if use.search(text))]
    if any(code is not kernel.code for kernel, code in codes):
        headers.append("polyisa/intrinsics.h")
    headers += [f'"{i.path.as_posix()}"' if i.path else i.name for i in plan.spec.includes]
    used = dict.fromkeys(name for kernel in unit.kernels for name in kernel.uses)
    return render(
        "cpp_unit.cc.j2",
        plan=plan,
        unit=unit,
        headers=_spelt(headers),
        codes=codes,
        used=[f for name in used for f in plan.functions_of(plan.spec.kernels[name])],
        calls=calls,
        pieces=source.pieces,
    )


def files(plan: Plan) -> Iterator[GeneratedFile]:
    for unit in plan.units:
        text = _cpp_unit(plan, unit) if unit.has_user_code else _expression_unit(plan, unit)
        yield GeneratedFile(unit.file, text, Role.VARIANTS, unit.target, unit.relaxed)
