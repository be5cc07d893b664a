"""Prints the spec's JSON Schema, for editors."""

import json
from argparse import ArgumentParser, Namespace

from polyisa.spec import keys


def configure(parser: ArgumentParser) -> None:
    pass


def run(arguments: Namespace) -> int:
    heading = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "polyisa spec"}
    print(json.dumps({**heading, **keys.object_of(keys.SPEC)}, indent=2))
    return 0
