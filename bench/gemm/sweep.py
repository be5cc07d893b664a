"""Times fresh shapes of every scale, and says what bounds each one that loses."""

import argparse
import re
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from report import results, suites

GROUP = "GEMM, sides of every scale up to 300"
CLOSE = 0.95


def measure(suite: suites.Suite, seed: int, names: str = ".*") -> list[results.Case]:
    chosen = f"--benchmark_filter=^{GROUP}/({names})/"
    with tempfile.TemporaryDirectory() as folder:
        replace(suite, command=(*suite.command, chosen)).run(Path(folder), seed)
        return results.read_cases(Path(folder))


def loses(case: results.Case) -> bool:
    return (case.vs_peer or 1) < CLOSE


def verdict(case: results.Case) -> str:
    peer = case.others[f"peer:{case.best_peer}"]
    checked = [time for name, time in case.others.items() if name.startswith("shown:checks, then")]
    if checked and peer < CLOSE * min(checked) and min(checked) >= CLOSE * case.ours:
        return "level with the checks and the best kernel, which lose too"
    if case.others.get(f"shown:checks, then {case.best_peer}", 0) >= CLOSE * case.ours:
        return "level with the checks and that peer"
    return "not bounded"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--level", choices=results.LEVELS, default="native")
    parser.add_argument("seeds", type=int, nargs="+")
    arguments = parser.parse_args()
    found = suites.find(arguments.build.resolve())
    (suite,) = (each for each in found if (each.name, each.level) == ("gemm", arguments.level))

    counts: Counter[str] = Counter()
    for seed in arguments.seeds:
        for case in measure(suite, seed):
            counts["shapes"] += 1
            counts["below 0.95 of polyisa itself"] += (
                case.others["shown:polyisa again"] < CLOSE * case.ours
            )
            if not loses(case):
                continue
            again = measure(suite, seed, re.escape(case.name).replace("\\ ", " "))[0]
            found_to_be = verdict(again) if loses(again) else "did not lose again"
            counts[found_to_be] += 1
            print(f"{case.name}: {case.vs_peer:.2f} of {case.best_peer}, {found_to_be}", flush=True)
    for name, count in counts.items():
        print(f"{count:5} {name}")


main()
