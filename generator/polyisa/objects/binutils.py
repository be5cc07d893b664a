"""Runs the toolchain's GNU binutils."""

import os
import re
import subprocess
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from polyisa.diagnostics import UserError


class ToolError(UserError):
    """A tool is missing, or cannot do what it was asked."""


class Binutils(NamedTuple):
    assembler: str
    objdump: str
    objcopy: str
    linker: str

    @staticmethod
    def add_options(parser: ArgumentParser) -> None:
        for tool in ("as", "objdump", "objcopy", "ld"):
            parser.add_argument(
                f"--{tool}", default=tool, metavar="PROGRAM", help=f"the toolchain's GNU {tool}"
            )

    @classmethod
    def from_options(cls, options: Namespace) -> "Binutils":
        return cls(getattr(options, "as"), options.objdump, options.objcopy, options.ld)


def attempt(*command: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            env={**os.environ, "LC_ALL": "C"},
            check=False,
        )
    except OSError as error:
        raise ToolError(
            f"cannot run {command[0]} ({error.strerror}): install GNU binutils for this toolchain"
        ) from None


def run(*command: str | Path, stdin: str = "") -> str:
    result = attempt(*command, stdin=stdin)
    if result.returncode:
        raise ToolError(f"{command[0]} failed: {result.stderr.strip()}")
    return result.stdout


def run_with_list(tool: str, arguments: Iterable[str | Path], beside: Path) -> None:
    """Passes the arguments in a file, since there may be more than a command line holds."""
    listing = beside.with_name(beside.name + ".arguments")
    lines = (re.sub(r"""([\s\\'"])""", r"\\\1", str(argument)) for argument in arguments)
    listing.write_text("\n".join(lines), encoding="utf-8", errors="surrogateescape")
    try:
        run(tool, f"@{listing}")
    finally:
        listing.unlink()


def readable_names(tools: Binutils, path: Path) -> dict[str, str]:
    """The object's C++ symbols, demangled."""
    plain, demangled = (run(tools.objdump, *flags, path) for flags in (["-t"], ["-t", "-C"]))
    names = {}
    for line, other in zip(plain.split("\n"), demangled.split("\n"), strict=True):
        if line != other:
            name = line.split()[-1]
            names[name] = other[len(line) - len(name) :]
    return names
