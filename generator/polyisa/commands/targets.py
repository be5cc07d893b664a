"""Lists the targets and the features, each with its description."""

from argparse import ArgumentParser, Namespace

from polyisa.isa.listing import ARCHITECTURE_TITLES, feature_rows, target_rows
from polyisa.tables import aligned


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--arch", choices=ARCHITECTURE_TITLES, help="list one architecture only")


def run(arguments: Namespace) -> int:
    tables = [
        f"{title} {kind}\n{aligned(rows(architecture), indent='  ')}"
        for architecture, title in ARCHITECTURE_TITLES.items()
        if arguments.arch in (None, architecture)
        for kind, rows in (("targets", target_rows), ("features", feature_rows))
    ]
    print("\n\n".join(tables))
    return 0
