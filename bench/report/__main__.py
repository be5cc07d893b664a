import argparse
import os
import random
import re
import shutil
import subprocess
import time
from pathlib import Path

from report import page, plot, results, suites


def _setting(build: Path, folder: Path, seed: int) -> dict[str, str]:
    found = re.search(
        r"^CMAKE_CXX_COMPILER:\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.M
    )
    compiler = subprocess.check_output([found[1] if found else "c++", "--version"], text=True)
    name, family, model = map(suites.cpu_fact, ("model name", "cpu family", "model"))
    versions = sorted(results.read_versions(folder).items(), key=lambda item: item[0].lower())
    return {
        "CPU": f"{name} (family {family}, model {model}), {len(os.sched_getaffinity(0))} cores",
        "Compiler": compiler.splitlines()[0],
        "Peers": ", ".join(f"{peer} {version}" for peer, version in versions),
        "Seed": str(seed),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Runs the comparisons and writes their page.")
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--docs", type=Path, default=suites.BENCH_DIR.parent / "docs")
    parser.add_argument("--seed", type=int, default=random.randrange(1_000_000))
    parser.add_argument(
        "only", nargs="*", help="suites to run again; the others keep their results"
    )
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    folder = build / "bench/results"
    found = suites.find(build)
    if unknown := set(arguments.only) - (names := {suite.name for suite in found}):
        parser.error(f"no suite {', '.join(unknown)}; there are {', '.join(sorted(names))}")
    if not arguments.only:
        shutil.rmtree(folder, ignore_errors=True)

    chosen = [suite for suite in found if suite.name in (arguments.only or names)]
    for number, suite in enumerate(chosen, 1):
        print(f"[{number}/{len(chosen)}] {suite.name}, {suite.level}", end="", flush=True)
        start = time.monotonic()
        suite.run(folder, arguments.seed)
        print(f": {time.monotonic() - start:.0f} s", flush=True)

    cases = results.read_cases(folder)
    page.write_cases(cases, arguments.docs / "performance.csv")
    setting = _setting(build, folder, arguments.seed)
    page.write_page(cases, setting, results.read_errors(folder), arguments.docs / "performance.md")
    plot.draw(cases, arguments.docs / "performance.png")
    print(f"Wrote {arguments.docs / 'performance.md'}")


main()
