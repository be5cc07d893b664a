"""`polyisa inspect` on each form of library, and what a static link keeps of one."""

import json
import re
import shutil

import pytest

from support.machines import toolchain
from support.project import POLYISA, Project, need, run

SPEC = """
    library: demo
    targets: [sse42, dotprod]
    kernels:
      used: {types: [i32], inputs: [x], expr: x + x}
      unused: {types: [i32], inputs: [x], expr: x * x}
      padded:
        args: [int n]
        body: "(void)n;"
        variants:
          sse42: {source: padded.cc}
"""
PADDED = """
    __attribute__((noinline)) static void helper() { asm volatile(".fill 50000, 1, 0x90"); }
    void padded(int n) {
      if (n) helper();
    }
"""
MAIN = """
    #include <demo.h>
    int main(void) {
      int32_t x = 21;
      demo_used_i32(&x, &x, 1);
      return x != 42;
    }
"""
MODULE_SPEC = """
    library: demo
    targets: [sse42]
    modules: {big: {sources: [big.c]}}
    kernels:
      entry: {module: big, args: [int n]}
"""
MODULE = """
    __attribute__((noinline)) static void helper(void) { __asm__(".fill 9000, 1, 0x90"); }
    void entry(int n) {
      if (n) helper();
    }
"""


def built(folder, cmake, *options):
    project = Project(folder)
    for name, text in (("kernels.yaml", SPEC), ("padded.cc", PADDED), ("main.c", MAIN)):
        project.write(name, text)
    project.write_cmake(cmake)
    project.configure("-DCMAKE_BUILD_TYPE=Release", *options)
    project.build()
    return project.build_dir


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    cmake = """
        polyisa_add_library(static SPEC kernels.yaml STATIC)
        polyisa_add_library(shared SPEC kernels.yaml SHARED)
        add_executable(app main.c)
        target_link_libraries(app PRIVATE static -Wl,--gc-sections)
    """
    return built(tmp_path_factory.mktemp("inspect"), cmake)


def inspect(library, **keywords):
    facts = json.loads(run(*POLYISA, "inspect", library, "--json", **keywords).stdout)
    facts["kernels"] = {k["name"]: (k["targets"], k["selected"]) for k in facts["kernels"]}
    return facts


@pytest.mark.parametrize("file", ["libshared.so", "libstatic.a"])
def test_shows_choices_and_counts_local_functions(native, file):
    facts = inspect(native / file, env={"POLYISA_MAX_TARGET": "padded=baseline"})
    both = ["baseline", "sse42"]
    assert facts["kernels"] == {
        "used_i32": (both, "sse42"),
        "unused_i32": (both, "sse42"),
        "padded": (both, "baseline"),
    }
    assert 0 < facts["code_bytes"]["baseline"] < 10_000
    assert 50_000 < facts["code_bytes"]["sse42"] < 60_000


def test_counts_each_copy_of_a_module(project):
    project.write("big.c", MODULE)
    project.write("kernels.yaml", MODULE_SPEC)
    project.write_cmake("polyisa_add_library(demo SPEC kernels.yaml SHARED)")
    project.configure()
    project.build()
    sizes = inspect(project.build_dir / "libdemo.so")["code_bytes"]
    assert [9000 < sizes[target] < 10_000 for target in ("baseline", "sse42")] == [True, True]


def test_the_table(native):
    table = run(*POLYISA, "inspect", "libshared.so", cwd=native).stdout
    assert re.search(r"^used_i32 +sse42 +baseline sse42$", table, re.MULTILINE)
    assert re.search(r"^sse42 +5\d,\d{3}$", table, re.MULTILINE)


def test_a_stripped_library_has_choices_but_no_sizes(native, tmp_path):
    run("strip", shutil.copy(native / "libshared.so", tmp_path))
    facts = inspect(tmp_path / "libshared.so")
    assert facts["kernels"]["used_i32"][1] == "sse42"
    assert facts["code_bytes"] == {"baseline": None, "sse42": None}
    assert "no symbol table" in facts["notes"][0]


@pytest.mark.parametrize(
    ("triple", "file", "target"),
    [
        ("aarch64-linux-gnu", "libdemo.so", "dotprod"),
        ("x86_64-w64-mingw32", "libdemo.dll", "sse42"),
    ],
)
def test_another_platforms_library_has_sizes_but_no_choices(tmp_path, triple, file, target):
    need(f"{triple}-g++")
    cmake = "polyisa_add_library(demo SPEC kernels.yaml SHARED)"
    facts = inspect(built(tmp_path, cmake, toolchain(triple)) / file)
    assert facts["kernels"]["used_i32"] == (["baseline", target], None)
    assert 0 < facts["code_bytes"]["baseline"] < 10_000
    assert (facts["code_bytes"][target] > 50_000) == (target == "sse42")


@pytest.mark.parametrize(
    ("file", "message"),
    [(__file__, "is not a library that polyisa"), ("absent.so", "No such file")],
)
def test_other_files_are_refused(file, message):
    result = run(*POLYISA, "inspect", file, check=False)
    assert result.returncode == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_gc_sections_drops_the_kernels_that_a_program_never_calls(native):
    run(native / "app")
    variants = re.findall(r"demo_(\w+_on_\w+)", run("nm", native / "app").stdout)
    assert set(variants) == {"used_i32_on_baseline", "used_i32_on_sse42"}
