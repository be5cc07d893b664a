"""Splits a kernel's `source` at its #include lines.

The file's own code is compiled for the target, in a namespace of its own. The headers that it
includes are not: their inline functions are shared with the rest of the program.
"""

import re
from dataclasses import dataclass, replace
from functools import cache

from polyisa.spec.model import Code

# Such files hold a piece of the code around them, and stay with it.
_FRAGMENTS = (".inc", ".inl", ".ipp", ".def", ".c", ".cc", ".cpp")

_TOKEN = re.compile(
    r"""
      ^[ \t]*\#[ \t]*include[ \t]*(?P<header><[^>\n]*>|"[^"\n]*")
    | ^[ \t]*\#[ \t]*(?P<branch>if|el(?:se|if)|endif)
    | ^[ \t]*\#[ \t]*(?:define|error|warning)(?:\\\n|.)*
    | //(?:\\\n|.)* | /\*(?s:.*?)(?:\*/|\Z)
    | R"(?P<fence>[^\s()\\]{0,16})\((?s:.*?)(?:\)(?P=fence)"|\Z)
    | "(?:\\(?s:.)|[^"\\\n])*"? | \b\d[\w']* | '(?:\\.|[^'\\\n])*'?
    | (?P<brace>[{}])
    """,
    re.MULTILINE | re.VERBOSE,
)


@dataclass(frozen=True)
class Piece:
    code: Code
    is_include: bool


def _includes(source: Code) -> list[tuple[re.Match[str], bool]]:
    """Each #include, and whether it stands outside all braces."""
    found = []
    depth = 0
    depth_at_if: list[int] = []
    for token in _TOKEN.finditer(source.text):
        if token["brace"]:
            depth += 1 if token["brace"] == "{" else -1
        elif token["branch"] == "if":
            depth_at_if.append(depth)
        elif token["branch"] and depth_at_if:
            if token["branch"] == "endif":
                depth_at_if.pop()
            else:
                depth = depth_at_if[-1]
        elif token["header"]:
            found.append((token, depth == 0))
    return found


def _beside(source: Code, header: str) -> str:
    """The text is compiled from another folder, so a neighbour needs its full path."""
    neighbour = source.where.path.parent / header[1:-1]
    return f'"{neighbour.as_posix()}"' if header[0] == '"' and neighbour.is_file() else header


@cache
def pieces(source: Code) -> tuple[Piece, ...]:
    """Alternating runs of code and of #include lines."""
    runs: list[tuple[list[str], bool]] = []

    def add(text: str, is_include: bool) -> None:
        if runs and (runs[-1][1] == is_include or not text.strip()):
            runs[-1][0].append(text)
        else:
            runs.append(([text], is_include))

    position = 0
    for token, is_outermost in _includes(source):
        add(source.text[position : token.start()], False)
        lifted = is_outermost and not token["header"][1:-1].endswith(_FRAGMENTS)
        add(f"#include {_beside(source, token['header'])}", lifted)
        position = token.end()
    add(source.text[position:], False)

    result = []
    line = source.where.line
    for parts, is_include in runs:
        text = "".join(parts)
        if text.strip():
            where = replace(source.where, line=line)
            result.append(Piece(replace(source, text=text, where=where), is_include))
        line += text.count("\n")
    return tuple(result)
