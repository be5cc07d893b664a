"""Finds the little of a C++ file's structure that matters here, without preprocessing it."""

import os
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from polyisa.spec.model import Code

# Such files hold a piece of the code around them, and stay with it.
_FRAGMENTS = (".inc", ".inl", ".ipp", ".def", ".c", ".cc", ".cpp")

_COMMENT_OR_LITERAL = re.compile(
    r"""
      (?P<kept>^[ \t]*\#[ \t]*include[ \t]*(?:<[^>\n]*>|"[^"\n]*") | \bextern\s*"C" | \b\d[\w']*)
    | //(?:\\\n|.)* | /\*(?s:.*?)(?:\*/|\Z)
    | R"(?P<fence>[^\s()\\]{0,16})\((?s:.*?)(?:\)(?P=fence)"|\Z)
    | "(?:\\(?s:.)|[^"\\\n])*"? | '(?:\\.|[^'\\\n])*'?
    """,
    re.MULTILINE | re.VERBOSE,
)
_TOKEN = re.compile(
    r"""
      ^[ \t]*\#[ \t]*include[ \t]*(?P<header><[^>\n]*>|"[^"\n]*")
    | ^[ \t]*\#[ \t]*(?P<directive>\w*)(?:\\\n|.)*\n?
    | (?P<inline>\binline\s+)?\bnamespace\s+(?P<namespace>[\w:]+)\s*\{
    | \bextern\s*(?P<linkage>"C")(?P<block>\s*\{)?
    | (?P<mark>[{};])
    """,
    re.MULTILINE | re.VERBOSE,
)


@dataclass
class Linkage:
    """An `extern "C"`, for one declaration or for a block."""

    start: int
    """Of the string."""
    end: int = 0
    """Of what it covers."""
    defines_a_function: bool = False
    """One that is not `static`."""


@dataclass(frozen=True)
class Include:
    start: int
    end: int
    header: str
    """With its quotes or brackets."""
    neighbour: Path | None
    """Set where it lies beside the file."""
    is_whole: bool
    """It is a header in its own right, and no piece of the code around it."""
    linkage: Linkage | None
    """The block that it stands in."""
    is_conditional: bool


@dataclass(frozen=True)
class _Scope:
    outer: "_Scope | None" = None
    namespace: str | None = ""
    """Its qualified name. None for any other braces."""
    linkage: Linkage | None = None


@dataclass
class Outline:
    code: str
    """The text, with blanks in place of comments and literals."""
    includes: list[Include] = field(default_factory=list)
    namespaces: dict[str, None] = field(default_factory=dict)
    linkages: list[Linkage] = field(default_factory=list)
    global_heads: list[str] = field(default_factory=list)
    """Each declaration that is global or has C linkage, up to its `;` or `{`."""
    rejoins: list[int] = field(default_factory=list)
    """The starts of the lines after each #else, #elif and #endif that follows an #include."""


def _include(source: Code, token: re.Match[str], scope: _Scope, conditional: bool) -> Include:
    header = token["header"]
    path = source.where.path.parent / header[1:-1]
    is_beside = header[0] == '"' and os.path.isfile(path)  # noqa: PTH113 - as in find_file.
    is_outermost = scope.namespace == "" and not (scope.outer and scope.outer.outer)
    return Include(
        *token.span(),
        header,
        neighbour=path.resolve() if is_beside else None,
        is_whole=is_outermost and not header[1:-1].endswith(_FRAGMENTS),
        linkage=scope.linkage,
        is_conditional=conditional,
    )


@cache
def outline(source: Code) -> Outline:
    # Blanks keep each position. A comment's line breaks go too, as they do for the preprocessor.
    found = Outline(_COMMENT_OR_LITERAL.sub(lambda m: m["kept"] or " " * len(m[0]), source.text))
    scope = _Scope()
    at_ifs: list[tuple[_Scope, int]] = []
    declaration: Linkage | None = None
    start = 0
    for token in _TOKEN.finditer(found.code):
        directive, mark = token["directive"] or "", token["mark"]
        if token["header"]:
            found.includes.append(_include(source, token, scope, bool(at_ifs)))
        elif directive.startswith("if"):
            at_ifs.append((scope, len(found.includes)))
        elif directive.startswith(("el", "endif")) and at_ifs:
            if len(found.includes) > at_ifs[-1][1]:
                found.rejoins.append(token.end())
            if directive == "endif":
                at_ifs.pop()
            else:
                scope = at_ifs[-1][0]
        elif token["linkage"]:
            found.linkages.append(linkage := Linkage(token.start("linkage")))
            if token["block"]:
                scope = _Scope(scope, scope.namespace, linkage)
            else:
                declaration = linkage
        elif token["namespace"] and not token["inline"] and scope.namespace is not None:
            name = scope.namespace
            for part in token["namespace"].split("::"):
                found.namespaces[name := f"{name}::{part}"] = None
            scope = _Scope(scope, name, scope.linkage)
        elif mark or token["namespace"]:
            head, covering = found.code[start : token.start()], declaration or scope.linkage
            if covering:
                covering.end = token.start()
                is_definition = mark == "{" and ")" in head
                covering.defines_a_function |= is_definition and "static" not in head.split()
            if covering or scope.namespace == "":
                found.global_heads.append(head)
            declaration = None
            if mark == "}":
                scope = scope.outer or scope
            elif mark != ";":
                scope = _Scope(scope, None)
        start = token.end()
    return found
