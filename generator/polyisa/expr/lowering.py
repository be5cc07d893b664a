"""Turns an expression kernel into a functor over the vector layer, and a variant that maps it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from polyisa.cpp.calls import as_kernel_types
from polyisa.elements import Element
from polyisa.expr import lowering_cost
from polyisa.expr.formula import Formula
from polyisa.expr.lowering_patterns import rewritten
from polyisa.expr.lowering_steps import Body, body
from polyisa.isa.targets import Target
from polyisa.plan import Function, Plan
from polyisa.render import render

_PARTS = {"div": "divide", "rem": "divide", "popcount": "popcount"}
_PARTS |= dict.fromkeys(("fma", "exp", "log", "tanh"), "math")


@dataclass(frozen=True)
class Lowered:
    formula: Formula
    body: Body
    lane_type: Element
    is_heavy: bool
    interleaved: int
    """How many vectors a heavy loop takes at once."""


@cache
def _lowered(
    formula: Formula, fuse: bool, converts_f16: bool, native_f16: bool, x86_fma: bool
) -> Lowered:
    formula = rewritten(formula, fuse, native_f16, x86_fma)
    return Lowered(
        formula,
        body(formula),
        lowering_cost.lane_type(formula, converts_f16),
        lowering_cost.is_heavy(formula, converts_f16),
        lowering_cost.interleaved(formula, converts_f16),
    )


def lowered(formula: Formula, target: Target, fuse: bool) -> Lowered:
    """`fuse` lets products join sums, as a kernel's `tolerance` does."""
    converts_f16 = "f16c" in target.features or target.architecture == "aarch64"
    x86_fma = {"f16c", "fma"} <= target.features
    return _lowered(formula, fuse, converts_f16, "fp16" in target.features, x86_fma)


def includes(functions: Iterable[Function]) -> list[str]:
    """Only the parts of the vector layer that are needed, which keeps units quick to compile."""
    parts = {"convert"}
    for function in functions:
        formula = function.formula
        assert formula is not None
        parts.add("reduce" if formula.reduces else "streaming")
        if function.kernel.tolerance or any(step.type.name == "f16" for step in formula.steps):
            parts.add("mul_add")
        if any(step.type.is_integer for step in formula.steps):
            parts.add("fixed_point")
        parts.update(_PARTS[step.op] for step in formula.steps if step.op in _PARTS)
    return [f"polyisa/simd/{part}.h" for part in sorted(parts)]


def functor_name(function: Function) -> str:
    """The C++ type that `definitions` makes for an element-wise function."""
    return f"functors::{function.symbol}"


def definitions(plan: Plan, function: Function, target: Target) -> str:
    """The functor and the variant of an element-wise function."""
    formula = function.formula
    assert formula is not None
    *arrays, count = as_kernel_types(function.signature)
    operands = len(formula.inputs) + len(formula.scalars)
    form = lowered(formula, target, function.kernel.tolerance is not None)
    is_sse = target.architecture == "x86_64" and "avx" not in target.features
    borrows = is_sse and not target.is_baseline and lowering_cost.sse2_suffices(formula)
    return render(
        "expression.j2",
        plan=plan,
        function=function,
        target=target,
        functor=functor_name(function),
        lowered=form,
        realigns=not form.is_heavy and lowering_cost.realigns(form.formula, target.features),
        has_functor=not borrows or function.kernel.tensor,
        # Arm's cores see for themselves when to stream.
        streams=target.architecture == "x86_64" and not form.is_heavy and not borrows,
        same_as=function.variant(plan.targets[0]) if borrows else None,
        mapped=", ".join(
            [count, f"simd::tuple({', '.join(arrays[operands:])})", *arrays[:operands]]
        ),
        count=count,
    )
