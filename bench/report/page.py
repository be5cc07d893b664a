"""Writes the performance page, and the table of every case that stands behind it."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean

import jinja2

from report.results import LEVELS, Case, grouped


def write_page(
    cases: Sequence[Case],
    setting: Mapping[str, str],
    errors: Mapping[str, Mapping[str, float]],
    path: Path,
) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    levels = {title: groups for level, title in LEVELS.items() if (groups := grouped(cases, level))}
    template = environment.get_template("performance.md.j2")
    path.write_text(
        template.render(levels=levels, setting=setting, errors=errors, mean=geometric_mean)
    )


def write_cases(cases: Sequence[Case], path: Path) -> None:
    def rounded(figure: float | None) -> str:
        return f"{figure:.4g}" if figure else ""

    with path.open("w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        heading = "level suite group case polyisa best_peer vs_peer of_limit others"
        table.writerow(heading.split())
        for case in cases:
            others = (f"{name.partition(':')[2]}={rounded(x)}" for name, x in case.others.items())
            names = case.level, case.suite, case.group, case.name
            ratios = rounded(case.vs_peer), rounded(case.of_limit)
            table.writerow((*names, rounded(case.ours), case.best_peer, *ratios, "; ".join(others)))
