"""What each toolkit costs to build, and how polyisa's cost grows with the spec."""

import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness.compare import Suite

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
GENERATE = (sys.executable, ROOT / "generator/polyisa/launch.py", "generate")


@dataclass(frozen=True)
class Cost:
    seconds: float
    """Processor time, of the command and all that it starts."""
    peak_kib: int


def cost(*command: str | Path) -> Cost:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)


def configure(source: Path, build: Path, *options: str) -> None:
    cost("cmake", "-S", source, "-B", build, "-GNinja", "-DCMAKE_BUILD_TYPE=Release", *options)


def code_bytes(*libraries: Path) -> int:
    lines = subprocess.check_output(["size", *libraries], text=True).splitlines()[1:]
    return sum(int(field) for line in lines for field in line.split()[:2])


def compare_toolkits(suite: Suite, build: Path, highway_dir: Path) -> None:
    configure(HERE / "libraries", build, f"-Dhwy_DIR={highway_dir}")
    seconds: dict[str, list[float]] = {"polyisa": [], "highway": []}
    for _ in range(5):
        cost("ninja", "-C", build, "-t", "clean")
        for name, times in seconds.items():
            times.append(cost("ninja", "-C", build, "-j1", f"toolkit_{name}").seconds)
        generating = cost(*GENERATE, HERE / "libraries/kernels.yaml", "-o", build / "generated")
        seconds["polyisa"][-1] += generating.seconds
    case = "20 functions for 4 targets"
    ours, highway = (min(times) for times in seconds.values())
    suite.record("Build time, against Highway", f"{case}, seconds", ours, {"Highway": highway})
    runtime = highway_dir.parents[1] / "libhwy.so"
    suite.record(
        "Code size, against Highway and its runtime",
        f"{case}, bytes",
        code_bytes(build / "libtoolkit_polyisa.so"),
        {"Highway": code_bytes(build / "libtoolkit_highway.so", runtime)},
    )


def write_project(folder: Path, kernels: int) -> Path:
    folder.mkdir()
    entry = "  k{0}: {{types: [f32], inputs: [x, y], scalars: [s], expr: s * x + y * {0}}}\n"
    spec = folder / "kernels.yaml"
    spec.write_text("library: many\nkernels:\n" + "".join(map(entry.format, range(kernels))))
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(many CXX)\n"
        f'include("{ROOT.as_posix()}/cmake/Polyisa.cmake")\n'
        "polyisa_add_library(many SPEC kernels.yaml SHARED)\n"
    )
    return spec


def compare_growth(suite: Suite, scratch: Path) -> None:
    def generating(kernels: int) -> Cost:
        folder = scratch / f"generate_{kernels}"
        return cost(*GENERATE, write_project(folder, kernels), "-o", folder / "out")

    def building(kernels: int) -> Cost:
        folder = scratch / f"build_{kernels}"
        configure(write_project(folder, kernels).parent, folder / "out")
        return cost("ninja", "-C", folder / "out")

    group = "Ten times the kernels, against ten times the cost"
    for measure, kernels in ((generating, 1000), (building, 300)):
        small, large = measure(kernels // 10), measure(kernels)
        case = f"{measure.__name__} {kernels} kernels"
        suite.record(group, f"{case}, seconds", large.seconds, {"linear": 10 * small.seconds})
        suite.record(group, f"{case}, KiB", large.peak_kib, {"linear": 10 * small.peak_kib})


def main() -> None:
    suite = Suite()
    if not suite.capped_to_avx2:
        cache = (suite.build / "CMakeCache.txt").read_text()
        with tempfile.TemporaryDirectory() as scratch:
            # An installed generator has its byte code, whatever this shell says about writing it.
            os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
            os.environ["PYTHONPYCACHEPREFIX"] = str(Path(scratch) / "byte_code")
            if found := re.search(r"^hwy_DIR:\w+=(/.*)$", cache, re.MULTILINE):
                compare_toolkits(suite, Path(scratch) / "toolkits", Path(found[1]))
            compare_growth(suite, Path(scratch))
    suite.finish()


if __name__ == "__main__":
    main()
