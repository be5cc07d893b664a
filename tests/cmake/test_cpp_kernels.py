"""Bodies, sources, variants and `uses`, through a built library."""

import pytest

from support.machines import on_x86_linux, qemu_x86
from support.project import need

pytestmark = on_x86_linux

SPEC = """
library: demo
targets: [sse42, avx2]
includes: [stdexcept]
public_includes: [api/demo_types.h]
kernels:
  where:
    export: false
    targets: []
    returns: const char*
    body: return POLYISA_TARGET_NAME;
  halve:
    export: false
    types: [f16, f32]
    returns: T
    args: [T x]
    body: return T(x * 0.5f);
  caller:
    uses: [where, halve]
    returns: const char*
    args: ["demo_point point[1]"]
    body: |
      point->x = halve(point->x) + halve<polyisa::f16>(3.0f);
      point->y = POLYISA_VECTOR_BYTES + POLYISA_HAS_FMA;
      if (point->x < 0) throw std::range_error("negative");
      return where();
  total:
    returns: int
    args: ["const int32_t x[8]"]
    source: my kernels/total.cc
    variants:
      avx2: {source: my kernels/total_avx2.cc}
"""

TOTAL = """
// A brace in a comment {
#include <numeric>

const char* const brace = "{";
#include "bias.h"
#include "helper.inc"

int total(const int32_t* x) { return std::accumulate(x, x + 8, helper(bias())); }
"""

TOTAL_AVX2 = """
#if POLYISA_HAS_AVX2
#include <immintrin.h>

#include <array>

#include "helper.inc"

int total(const int32_t* x) {
  std::array<int32_t, 8> lanes{};
  const __m256i v = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(x));
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(lanes.data()), _mm256_add_epi32(v, v));
  return helper(lanes[7]);
}
#endif
"""

APP = r"""
#include <demo.h>

#include <cstdio>
#include <stdexcept>

int main() {
  demo_point point = {5, 0};
  const int32_t x[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  const char* target = demo_caller(&point);
  std::printf("%s %g %d %d %g", target, point.x, point.y, demo_total(x), demo_quarter(2));
  try {
    point.x = -10;
    demo_caller(&point);
  } catch (const std::range_error& error) {
    std::printf(" %s", error.what());
  }
}
"""


def write_demo(project):
    project.write("kernels.yaml", SPEC)
    project.write(
        "api/demo_types.h",
        """
        #pragma once
        typedef struct { float x; int y; } demo_point;
        extern "C" DEMO_API float demo_quarter(float x);
        """,
    )
    project.write(
        "quarter.cc",
        "#include <demo_internal.h>\n"
        "float demo_quarter(float x) { return demo_halve_f32(demo_halve_f32(x)); }",
    )
    project.write("my kernels/bias.h", "#pragma once\ninline int bias() { return 100; }")
    project.write("my kernels/helper.inc", "int helper(int x) { return x + 1000; }")
    source = project.write("my kernels/total.cc", TOTAL)
    source.write_bytes(source.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    project.write("my kernels/total_avx2.cc", TOTAL_AVX2)
    project.write("app.cc", APP)
    project.write_cmake("""
        polyisa_add_library(demo SPEC kernels.yaml SHARED SOURCES quarter.cc)
        add_executable(app app.cc)
        target_link_libraries(app PRIVATE demo)
    """)


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_each_target_runs_its_own_code(project, compiler):
    need(compiler, "qemu-x86_64")
    write_demo(project)
    project.configure(f"-DCMAKE_CXX_COMPILER={compiler}")
    project.build()
    for cpu, expected in {
        "core2duo": "baseline 4 16 1136 0.5 negative",
        "Nehalem": "sse42 4 16 1136 0.5 negative",
        "Haswell": "avx2 4 33 1016 0.5 negative",
    }.items():
        assert project.run("app", launcher=qemu_x86(cpu)).stdout == expected
    assert "halve" not in project.run("libdemo.so", launcher=["nm", "-D"]).stdout


@pytest.mark.parametrize(
    ("source", "place"),
    [
        ("int k(long x) { return 0; }", "kernels.yaml:3:"),
        ("#include <cstddef>\n\nint k(int x) {\n  return y;\n}", "k.cc:4:10: error"),
        ("#if 0\n#include <cstddef>\n#endif\nint k(int x) { return y; }", "k.cc:4:23: error"),
    ],
)
def test_an_error_in_a_source_points_at_the_users_file(project, source, place):
    spec = "library: demo\nkernels:\n  k: {returns: int, args: [int x], source: k.cc}"
    project.write("kernels.yaml", spec)
    project.write("k.cc", source)
    project.write_cmake("polyisa_add_library(demo SPEC kernels.yaml TARGETS baseline)", "CXX")
    project.configure()
    result = project.build(check=False)
    assert result.returncode and place in result.output
