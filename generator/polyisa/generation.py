"""Renders every file of a plan, and brings a folder up to date with them."""

import json
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from polyisa import manifest
from polyisa.plan import Plan
from polyisa.render import RESUME_LINES, GeneratedFile
from polyisa.resources import PACKAGE_DIR


def generate(plan: Plan) -> list[GeneratedFile]:
    files: list[GeneratedFile] = []
    for module in sorted((PACKAGE_DIR / "outputs").glob("[a-z]*.py")):
        files += import_module(f"polyisa.outputs.{module.stem}").files(plan)
    return [*files, *manifest.files(plan, files)]


def _contents(file: GeneratedFile) -> bytes:
    text = file.text
    if RESUME_LINES in text:
        text = "\n".join(
            f"#line {number + 1} __BASE_FILE__" if line.strip() == RESUME_LINES else line
            for number, line in enumerate(text.split("\n"), 1)
        )
    return text.encode(errors="surrogateescape")


def _written_before(folder: Path) -> list[str]:
    try:
        return list(json.loads((folder / manifest.FILE).read_bytes())["generated"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return []


def write(files: Sequence[GeneratedFile], folder: Path) -> None:
    """Touches only files whose text changed, so that a build redoes no more than it must."""
    stale = set(_written_before(folder)) - {file.path for file in files}
    drafts: dict[Path, Path] = {}
    try:
        for file in files:
            path, contents = folder / file.path, _contents(file)
            if not path.exists() or path.read_bytes() != contents:
                path.parent.mkdir(parents=True, exist_ok=True)
                drafts[path] = path.with_name(path.name + ".draft")
                drafts[path].write_bytes(contents)
        for path in (folder / name for name in stale):
            if path.resolve().is_relative_to(folder.resolve()):
                path.unlink(missing_ok=True)
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
