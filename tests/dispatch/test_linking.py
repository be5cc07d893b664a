"""What a library exports, needs and leaves out."""

import re
import sys

import pytest

from support.dispatch import SAXPY, WHERE, spec
from support.machines import host_best, on_x86_linux
from support.project import Project, run

pytestmark = on_x86_linux

USES_STD = """
  sorted_size:
    returns: size_t
    args: [int n]
    body: |
      if (n < 0) throw std::invalid_argument("negative");
      std::map<int, std::string> names;
      for (int i = 0; i < n; ++i) names[-i] = std::to_string(i);
      return names.size();
includes: [map, stdexcept, string]
"""
SOURCE = """
#include <cxx.h>
#include <memory>
#include <vector>
extern "C" CXX_API size_t cxx_count(size_t n) {
  return std::make_shared<std::vector<int>>(n)->size();
}
int helper() { return 1; }
"""
CATCH = """
#include <cxx.h>
#include <stdexcept>
int main() {
  try {
    cxx_sorted_size(-1);
  } catch (const std::invalid_argument&) {
    return cxx_sorted_size(3) != 3;
  }
  return 1;
}
"""
CALL = "#include <demo.h>\n#include <stdio.h>\nint main(void) { puts(demo_where()); }\n"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("with spaces"))
    project.write("demo.yaml", spec("demo", WHERE, SAXPY))
    project.write("cxx.yaml", spec("cxx", USES_STD))
    project.write("source.cc", SOURCE)
    project.write("catch.cc", CATCH)
    project.write("call.c", CALL)
    project.write_cmake("""
        polyisa_add_library(ifunc SPEC demo.yaml STATIC TARGETS sse42 AUDIT off)
        polyisa_add_library(table SPEC demo.yaml STATIC TARGETS sse42 AUDIT off DISPATCH table)
        polyisa_add_library(demo SPEC demo.yaml SHARED TARGETS sse42 AUDIT off)
        polyisa_add_library(cxx SPEC cxx.yaml SHARED TARGETS baseline DISPATCH table
                            SOURCES source.cc)
        add_executable(catch catch.cc)
        target_link_libraries(catch PRIVATE cxx)
        """)
    project.configure("-DCMAKE_BUILD_TYPE=Debug")
    project.build()
    return project


def compile_c(built, name, *options):
    include = f"-I{built.build_dir}/demo.polyisa/include"
    run("cc", include, *options, "-o", built.build_dir / name)


def test_a_shared_library_exports_only_its_api(built):
    names = run("nm", "-D", "--defined-only", "-j", built.build_dir / "libcxx.so").stdout.split()
    api = "count has_feature report selected_target sorted_size variant"
    assert names == [f"cxx_{name}" for name in api.split()]


def test_exceptions_pass_through_the_first_call(built):
    assert built.run("catch", check=False).returncode == 0


def test_flat_kernels_need_only_libc(built):
    dynamic = run("readelf", "-d", built.build_dir / "libdemo.so").stdout
    assert set(re.findall(r"NEEDED.*\[(lib.*)\]", dynamic)) == {"libc.so.6"}


@pytest.mark.parametrize("dispatch", ["ifunc", "table"])
def test_cc_links_the_archive_and_drops_unused_kernels(built, dispatch):
    archive = built.build_dir / f"lib{dispatch}.a"
    for options, is_kept in (((), True), (("-Wl,--gc-sections",), False)):
        compile_c(built, "call", built.source_dir / "call.c", archive, *options)
        assert built.run("call").stdout.split() == [host_best("sse42")]
        symbols = run("nm", built.build_dir / "call").stdout
        assert "demo_where_on_baseline" in symbols
        assert ("saxpy" in symbols) == is_kept


def test_a_library_that_forgot_to_link_with_it_still_starts(built):
    """The loader then runs the resolver before it has relocated the resolver's own library."""
    plugin = built.write(
        "plugin.c", "#include <demo.h>\nconst char* ask(void) { return demo_where(); }"
    )
    main = built.write("main.c", "int puts(const char*); char* ask(); int main() { puts(ask()); }")
    compile_c(built, "plugin.so", "-shared", "-fPIC", "-Wl,-z,now", plugin)
    libraries = (built.build_dir / "libdemo.so", built.build_dir / "plugin.so")
    compile_c(
        built, "host", main, "-Wl,--no-as-needed", *libraries, f"-Wl,-rpath,{built.build_dir}"
    )
    assert built.run("host").stdout.split() == [host_best("sse42")]


def test_unloading_forgets_everything(built):
    script = """
import ctypes, _ctypes, os, sys
for cap in ("baseline", "sse42"):
    os.environ["DEMO_MAX_TARGET"] = cap
    library = ctypes.CDLL(sys.argv[1])
    library.demo_where.restype = ctypes.c_char_p
    library.demo_report()
    print(library.demo_where().decode())
    _ctypes.dlclose(library._handle)
"""
    result = run(sys.executable, "-c", script, built.build_dir / "libdemo.so")
    assert result.output.split() == ["baseline", host_best("sse42")]
