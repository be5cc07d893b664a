"""Which names C and C++ let a spec use."""

import re

from polyisa.diagnostics import quote

LONGEST_NAME = 100

KEYWORDS = frozenset(
    """alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
    constinit continue decltype default delete do double dynamic_cast else enum explicit export
    extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq
    nullptr operator or or_eq private protected public register reinterpret_cast requires restrict
    return short signed sizeof static static_assert static_cast struct switch template this
    thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using
    virtual void volatile wchar_t while xor xor_eq""".split()  # noqa: SIM905
)

STANDARD_TYPES = frozenset(
    ["size_t", "ptrdiff_t", "intptr_t", "uintptr_t", "intmax_t", "uintmax_t"]
    + [f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)]
)

_MACRO = re.compile(
    r"NULL|EOF|NAN|INFINITY|errno|linux|unix|std(in|out|err)|M_(PI|E|LN2|LN10|SQRT2)"
    r"|(U?INT\d*|SIZE|FLT|DBL)_(MIN|MAX)|POLYISA_\w*"
)

LIBRARY_NAMES = frozenset(
    """selected_target variant has_feature report f16 bf16 c64 c128 selected_index verbosity
    hardware early_index variant_position""".split()  # noqa: SIM905
)
"""What every library defines for itself, after its prefix."""

TENSOR_LIBRARY_NAMES = LIBRARY_NAMES.union(
    """context context_create context_destroy context_set_max_threads context_max_threads
    context_parallel_for context_scratch context_release_scratch context_state context_set_state
    last_error set_error tensor_check tensor_strides tensor_overlap tensor_describe
    tensor_text""".split()  # noqa: SIM905
)


def objection(name: str) -> str | None:
    """Why `name` cannot name a C function or argument, if it cannot."""
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        return f"{quote(name)} is not a C name: use ASCII letters, digits and '_', no digit first"
    if len(name) > LONGEST_NAME:
        return f"{quote(name)} is too long: the limit is {LONGEST_NAME} characters"
    if name in KEYWORDS:
        return f"'{name}' is a C or C++ keyword; choose another name"
    if name == "T" or name in STANDARD_TYPES:
        return f"'{name}' names a type; choose another name"
    if _MACRO.fullmatch(name) or re.match(r"_[_A-Z]", name):
        return f"'{name}' is a macro or is reserved in C; choose another name"
    return None
