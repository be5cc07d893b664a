"""Draws every case's ratio to the best peer."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from report.results import LEVELS, Case, grouped


def draw(cases: Sequence[Case], path: Path) -> None:
    rows = [(g.suite, g.name) for g in grouped(cases, "native") if g.ratios]
    figure = Figure(figsize=(11, 1.5 + 0.22 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for index, (level, title) in enumerate(LEVELS.items()):
        points = [
            (ratio, rows.index((group.suite, group.name)) + 0.3 * index - 0.15)
            for group in grouped(cases, level)
            for ratio in group.ratios
            if (group.suite, group.name) in rows
        ]
        if points:
            axes.plot(*zip(*points, strict=True), ".", markersize=4, alpha=0.6, label=title)
    ticks = [0.5, 1, 2, 4, 8, 16, 32]
    axes.set_xscale("log")
    axes.minorticks_off()
    axes.set_xticks(ticks, [f"{tick}x" for tick in ticks])
    axes.set_yticks(range(len(rows)), [f"{suite}: {name}" for suite, name in rows], fontsize=8)
    axes.set_ylim(len(rows), -1)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.grid(alpha=0.25)
    axes.set_xlabel("The best peer's time over polyisa's. Each dot is one case.")
    figure.legend(loc="outside upper right", ncols=2)
    figure.savefig(path, dpi=90)
