"""Shows a built library's kernels, targets, code size per target and this CPU's choices."""

import json
import re
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from polyisa.diagnostics import UserError
from polyisa.inspection.report import library_names, read_report
from polyisa.inspection.symbols import find_variants, read_functions
from polyisa.isa.targets import TARGETS
from polyisa.tables import aligned


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("library", type=Path, metavar="LIBRARY", help="a shared or static library")
    parser.add_argument("--json", action="store_true", help="print JSON, not tables")
    parser.add_argument("--name", help="the spec's `library`, where the file holds several")


def run(arguments: Namespace) -> int:
    facts = _gather(arguments.library, _choose_name(arguments.library, arguments.name))
    print(json.dumps(facts, indent=2) if arguments.json else _as_text(facts))
    return 0


def _choose_name(path: Path, wanted: str | None) -> str:
    names = library_names(path)
    if not names:
        raise UserError(f"{path} is not a library that polyisa generated")
    if wanted in names or (not wanted and len(names) == 1):
        return wanted or names[0]
    raise UserError(f"{path} holds {', '.join(names)}: choose one with --name")


def _gather(path: Path, name: str) -> dict[str, Any]:
    variants = find_variants(name, read_functions(path))
    notes = [] if variants.bytes_by_target else ["No sizes: the library has no symbol table."]
    try:
        facts = read_report(path, name)
    except OSError as error:
        if not variants.targets_by_kernel:
            raise UserError(f"{path} has no symbols, and cannot be loaded here: {error}") from None
        notes.append(f"No choices: the library does not load here. Is it for this CPU? ({error})")
        rank = {target.identifier: index for index, target in enumerate(TARGETS)} | {"baseline": -1}
        kernels = [
            {
                "name": kernel,
                "targets": sorted(targets, key=lambda target: rank.get(target, len(TARGETS))),
                "selected": None,
            }
            for kernel, targets in variants.targets_by_kernel.items()
        ]
        facts = {"library": name, "kernels": kernels}
    targets = dict.fromkeys(target for kernel in facts["kernels"] for target in kernel["targets"])
    sizes = {t: variants.bytes_by_target.get(re.sub(r"\W", "_", t)) for t in targets}
    return {**facts, "code_bytes": sizes, "notes": notes}


def _as_text(facts: dict[str, Any]) -> str:
    title = facts["library"]
    if "build" in facts:
        title += f": {facts['dispatch']} dispatch, built by {facts['build']['compiler']}"
    kernels = [[k["name"], k["selected"] or "-", " ".join(k["targets"])] for k in facts["kernels"]]
    sizes = [[target, f"{size:,}" if size else "-"] for target, size in facts["code_bytes"].items()]
    parts = [
        title,
        aligned([["kernel", "this CPU", "targets"], *kernels]),
        aligned([["target", "code bytes"], *sizes]),
        *facts["notes"],
    ]
    return "\n\n".join(parts)
