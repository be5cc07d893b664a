"""Calls across the line between a function's C types and the types that kernels see."""

from polyisa.plan import Function
from polyisa.spec.model import Signature


def _converted(value: str, have: str, want: str) -> str:
    if have == want:
        return value
    cast = "reinterpret_cast" if want.endswith("*") else "polyisa::bit_cast"
    return f"{cast}<{want}>({value})"


def cpp_parameters(signature: Signature, attribute: str = "") -> str:
    return ", ".join(f"{attribute}{p.cpp_type} {p.name}" for p in signature.parameters)


def as_kernel_types(signature: Signature) -> list[str]:
    """The C arguments, each as the type that kernels see."""
    return [_converted(p.name, p.c_type, p.cpp_type) for p in signature.parameters]


def into_kernel(function: Function, callee: str) -> str:
    """From the C arguments to the user's function."""
    signature = function.signature
    arguments = ", ".join(as_kernel_types(signature))
    name = f"{callee}<{function.element.cpp_type}>" if function.element else callee
    return _converted(f"{name}({arguments})", signature.returns.cpp, signature.returns.c)


def out_of_kernel(function: Function, symbol: str) -> str:
    """From a kernel's arguments to the variant that it uses."""
    signature = function.signature
    arguments = ", ".join(_converted(p.name, p.cpp_type, p.c_type) for p in signature.parameters)
    return _converted(f"::{symbol}({arguments})", signature.returns.c, signature.returns.cpp)
