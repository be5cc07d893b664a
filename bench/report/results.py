"""What the comparisons measured."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

LEVELS = {"native": "On the best target", "avx2": "With everyone capped to AVX2"}


@dataclass(frozen=True)
class Case:
    level: str
    suite: str
    group: str
    name: str
    ours: float
    others: Mapping[str, float]
    """By `peer:name`, `limit:name` or `shown:name`."""
    vs_peer: float | None
    of_limit: float | None

    @property
    def best_peer(self) -> str:
        peers = [name for name in self.others if name.startswith("peer:")]
        return min(peers, key=self.others.__getitem__, default="").removeprefix("peer:")


@dataclass(frozen=True)
class Group:
    suite: str
    name: str
    cases: Sequence[Case]

    @property
    def ratios(self) -> list[float]:
        return [case.vs_peer for case in self.cases if case.vs_peer]

    @property
    def worst(self) -> Case:
        return min(self.cases, key=lambda case: case.vs_peer or float("inf"))

    @property
    def of_limit(self) -> float | None:
        shares = [case.of_limit for case in self.cases if case.of_limit]
        return geometric_mean(shares) if shares else None


def _runs(folder: Path) -> Iterator[tuple[str, Path]]:
    for level in LEVELS:
        yield from ((level, path) for path in sorted((folder / level).glob("*.json")))


def read_cases(folder: Path) -> list[Case]:
    cases = []
    for level, path in _runs(folder):
        for row in json.loads(path.read_text())["benchmarks"]:
            group, _, name = row["name"].partition("/iterations:")[0].partition("/")
            others = {key: value for key, value in row.items() if ":" in key}
            ours = others.pop("ours:polyisa")
            ratios = row.get("vs_peer"), row.get("of_limit")
            cases.append(Case(level, path.stem, group, name, ours, others, *ratios))
    return cases


def _logs(folder: Path) -> str:
    return "".join(path.with_suffix(".log").read_text() for _, path in _runs(folder))


def read_versions(folder: Path) -> dict[str, str]:
    return dict(re.findall(r"^Peer (.+?): \D*(\S+)", _logs(folder), re.MULTILINE))


def read_errors(folder: Path) -> dict[str, dict[str, float]]:
    """The worst relative error of each float reduction, by kernel and then by contestant."""
    errors: dict[str, dict[str, float]] = {}
    for contestant, kernel, error in re.findall(r"Error of (.+) in (.+): (\S+)", _logs(folder)):
        worst = errors.setdefault(kernel, {})
        worst[contestant] = max(worst.get(contestant, 0), float(error))
    return errors


def grouped(cases: Iterable[Case], level: str) -> list[Group]:
    members: dict[tuple[str, str], list[Case]] = {}
    for case in cases:
        if case.level == level:
            members.setdefault((case.suite, case.group), []).append(case)
    return [Group(suite, name, found) for (suite, name), found in members.items()]
