"""Validates a spec, and lists every mistake in it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from polyisa.isa.targets import ARCHITECTURES
from polyisa.planner import make_plan
from polyisa.spec.reader import read_spec


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("spec", type=Path, metavar="SPEC", help="the YAML file")


def run(arguments: Namespace) -> int:
    spec = read_spec(arguments.spec)
    for architecture in ARCHITECTURES:
        make_plan(spec, architecture)
    return 0
