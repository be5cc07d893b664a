"""The sample project under every compiler, linker and way of building, linking and loading."""

import sys
from typing import NamedTuple

import pytest

from support.dispatch import WHERE, check_choices, spec, write_sample
from support.machines import host_best, on_x86_linux
from support.project import need, run

pytestmark = on_x86_linux

COMPILERS = {
    "gcc": ("gcc", "g++"),
    "newest-gcc": ("x86_64-conda-linux-gnu-gcc", "x86_64-conda-linux-gnu-g++"),
    "clang-14": ("clang-14", "clang++-14"),
    "clang-19": ("clang-19", "clang++-19"),
}
DYNAMIC = {"lazy": "-Wl,-z,lazy", "now": "-Wl,-z,now", "fixed_address": "-no-pie"}
STATIC = {"static": "-static", "static_pie": "-static-pie"}


class Configuration(NamedTuple):
    flags: str = ""
    options: tuple[str, ...] = ("-DCMAKE_BUILD_TYPE=Release",)
    generator: str = "Ninja"
    after: str = ""

    @property
    def is_sanitized(self):
        return "-fsanitize" in self.flags


DEBUG = ("-DCMAKE_BUILD_TYPE=Debug",)
CONFIGURATIONS = {
    "hardened": Configuration("-fstack-protector-all -ftrivial-auto-var-init=pattern"),
    "debug": Configuration("-fstack-protector-all", DEBUG),
    "asan": Configuration("-fsanitize=address", DEBUG),
    "ubsan": Configuration("-fsanitize=undefined -fno-sanitize-recover=all", DEBUG),
    "msan": Configuration("-fsanitize=memory"),
    "tsan": Configuration("-fsanitize=thread"),
    "coverage": Configuration("--coverage", DEBUG),
    "pgo": Configuration("-fprofile-generate"),
    "lto": Configuration(options=("-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON",)),
    "unity-pch-multi-config": Configuration(
        options=("-DCMAKE_UNITY_BUILD=ON",),
        generator="Ninja Multi-Config",
        after="target_precompile_headers(one PRIVATE <utility>)\n"
        "target_precompile_headers(two PRIVATE <utility>)\n",
    ),
}

# Each compiler once, and the configurations that broke others most often.
COVERING = {
    ("gcc", "hardened"),
    ("gcc", "unity-pch-multi-config"),
    ("newest-gcc", "coverage"),
    ("clang-14", "lto"),
    ("clang-19", "asan"),
}

LOAD_FROM_PYTHON = """
import ctypes, os, sys
os.environ.update(item.split("=") for item in sys.argv[2:])
library = ctypes.CDLL(sys.argv[1])
library.one_where.restype = ctypes.c_char_p
print(library.one_where().decode())
"""


def cases():
    for compiler in COMPILERS:
        for name in CONFIGURATIONS:
            if name == "msan" and "gcc" in compiler:
                continue
            marks = () if (compiler, name) in COVERING else pytest.mark.slow
            yield pytest.param(compiler, name, marks=marks)


@pytest.mark.parametrize(("compiler", "name"), list(cases()))
def test_starts_picks_right_and_obeys_the_cap(project, compiler, name):
    cc, cxx = COMPILERS[compiler]
    need(cc, cxx, "ld.lld")
    configuration = CONFIGURATIONS[name]
    programs = DYNAMIC if configuration.is_sanitized else DYNAMIC | STATIC
    if compiler == "newest-gcc" and "static_pie" in programs:
        # conda-forge's specs add a run path, with which even an empty static PIE crashes.
        specs = project.write("plain.specs", run(cc, "-dumpspecs").stdout)
        programs["static_pie"] += f" -specs={specs}"
    write_sample(project, programs, after=configuration.after)
    folder = project.build_dir / ("Debug" if "Multi" in configuration.generator else "")
    best = host_best("avx2")

    # The linker is named in a file, so that changing it only links again.
    link_options = project.write("link_options", "")
    project.configure(
        f"-DCMAKE_C_COMPILER={cc}",
        f"-DCMAKE_CXX_COMPILER={cxx}",
        *(f"-DCMAKE_{language}_FLAGS={configuration.flags}" for language in ("C", "CXX")),
        *(f"-DCMAKE_{kind}_LINKER_FLAGS=@{link_options}" for kind in ("EXE", "SHARED")),
        *configuration.options,
        generator=configuration.generator,
    )
    # lld cannot read GCC's LTO objects.
    for linker in ("bfd",) if name == "lto" and "gcc" in compiler else ("bfd", "lld"):
        link_options.write_text(f"-fuse-ld={linker}")
        for binary in (*programs, "libone.so"):
            (folder / binary).unlink(missing_ok=True)
        project.build()
        comment = run("readelf", "-p", ".comment", folder / "libone.so").stdout
        assert ("LLD" in comment) == (linker == "lld")
        # Older sanitizers cannot start under newer kernels' address randomisation.
        launcher = ("setarch", "-R") if configuration.is_sanitized else ()
        profiles = {"LLVM_PROFILE_FILE": str(folder / "profile"), "GCOV_ERROR_FILE": "/dev/null"}
        for program in programs:
            check_choices(folder / program, best, "ifunc", launcher, profiles)
        if not configuration.is_sanitized:
            load = (sys.executable, "-c", LOAD_FROM_PYTHON, folder / "libone.so")
            assert run(*load, env=profiles).output.split() == [best]
            capped = run(*load, "POLYISA_MAX_TARGET=baseline", env=profiles)
            assert capped.output.split() == ["baseline"]


def test_a_static_program_with_split_stacks_starts(project):
    """The sample has threads, which libgcc cannot start in such a program."""
    project.write("one.yaml", spec("one", WHERE))
    project.write(
        "app.c", "#include <one.h>\n#include <stdio.h>\nint main(void) { puts(one_where()); }"
    )
    project.write_cmake(
        """
        polyisa_add_library(one SPEC one.yaml STATIC TARGETS avx2)
        add_executable(app app.c)
        target_link_libraries(app PRIVATE one -static)
        """
    )
    project.configure("-DCMAKE_C_FLAGS=-fsplit-stack", "-DCMAKE_CXX_FLAGS=-fsplit-stack")
    project.build()
    assert project.run("app").stdout.strip() == host_best("avx2")
