"""The option tables of docs/command-line.md. Run this file to bring the page up to date."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs/command-line.md"
START = "<!-- The rest is written by tests/docs/command_reference.py. -->\n"


def section(name):
    command = import_module(f"polyisa.commands.{name}")
    parser = argparse.ArgumentParser(add_help=False)
    command.configure(parser)
    positionals, rows = [], []
    for action in parser._actions:
        value = "\\|".join(action.choices) if action.choices else action.metavar
        value = value or action.dest.upper()
        value = {0: "", "+": f"{value}...", "*": f"[{value}...]", "?": f"[{value}]"}.get(
            action.nargs, value
        )
        spelling = f"{', '.join(action.option_strings)} {value}".strip()
        if not action.option_strings:
            positionals.append(value)
        rows.append(f"| `{spelling}` | {action.help or ''} |\n")
    table = "\n| Argument | Meaning |\n|---|---|\n" + "".join(rows) if rows else ""
    return f"\n## `{' '.join(['polyisa', name, *positionals])}`\n\n{command.__doc__}\n{table}"


def current_page():
    names = sorted(path.stem for path in ROOT.glob("generator/polyisa/commands/[a-z]*.py"))
    return PAGE.read_text().partition(START)[0] + START + "".join(map(section, names))


if __name__ == "__main__":
    sys.path.insert(0, str(ROOT / "generator"))
    PAGE.write_text(current_page())
