"""Lists the targets and the features, each with its description."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from polyisa.isa.listing import ARCHITECTURE_TITLES, feature_rows, target_rows


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--arch", choices=ARCHITECTURE_TITLES, help="list one architecture only")


def run(arguments: Namespace) -> int:
    tables = [
        f"{title} {kind}\n{_columns(rows(architecture))}"
        for architecture, title in ARCHITECTURE_TITLES.items()
        if arguments.arch in (None, architecture)
        for kind, rows in (("targets", target_rows), ("features", feature_rows))
    ]
    print("\n\n".join(tables))
    return 0


def _columns(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(["", *map(str.ljust, row, widths)]).rstrip() for row in rows)
