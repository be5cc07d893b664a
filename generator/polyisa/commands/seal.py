"""Seals one target's copy of a module, so that the linker cannot mix it with other code."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from polyisa.diagnostics import UserError
from polyisa.objects.binutils import Binutils
from polyisa.seal.copy import read_copies
from polyisa.seal.module import seal_copy


def configure(parser: ArgumentParser) -> None:
    parser.fromfile_prefix_chars = "@"
    parser.add_argument("generated", type=Path, metavar="DIR", help="the generated sources")
    parser.add_argument("copy", metavar="COPY", help="as in demo_module_linalg_on_avx2")
    parser.add_argument(
        "objects", type=Path, nargs="+", metavar="OBJECT", help="objects, or @FILE with one a line"
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="FOLDER",
        help="where the sealed copy goes",
    )
    Binutils.add_options(parser)


def run(arguments: Namespace) -> int:
    copies = read_copies(arguments.generated)
    if arguments.copy not in copies:
        raise UserError(f"no copy is named {arguments.copy}; there are {', '.join(copies)}")
    tools = Binutils.from_options(arguments)
    seal_copy(copies[arguments.copy], arguments.objects, arguments.output, tools)
    return 0
