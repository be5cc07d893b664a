"""A kernel learns its target from polyisa's macros, and may then use that target's intrinsics."""

import pytest

from support.dispatch import WARNINGS
from support.machines import host_features, on_x86_linux
from support.project import ROOT, need, run

SPEC = """
library: demo
custom_targets:
  crypto: {base: sse42, features: [aes, pclmul]}
targets: [sse42, crypto, avx2]
kernels:
  describe:
    returns: int
    body: |
      return POLYISA_VECTOR_BYTES * 10000 + POLYISA_HAS_SSE4_2 * 1000 + POLYISA_HAS_AES * 100 +
             POLYISA_HAS_FMA * 10 + POLYISA_HAS_NEON;
  carryless_square:
    returns: int
    args: [int x]
    body: return -x;
    variants:
      crypto:
        body: |
          const auto square = [](int value) {
            const __m128i lanes = _mm_cvtsi32_si128(value);
            return _mm_cvtsi128_si32(_mm_clmulepi64_si128(lanes, lanes, 0));
          };
          return square(x) + static_cast<int>(_mm_crc32_u8(0, 0)) + _mm_popcnt_u32(0);
includes: [wmmintrin.h, nmmintrin.h]
"""
PROGRAM = r"""
#include <demo.h>
#include <stdio.h>
int main(void) { printf("%d %d\n", demo_describe(), demo_carryless_square(3)); }
"""
OTHERS = ("clang++-14", "clang++-19", "x86_64-conda-linux-gnu-g++")


@on_x86_linux
@pytest.mark.parametrize(
    "compiler", ["g++", *(pytest.param(name, marks=pytest.mark.slow) for name in OTHERS)]
)
def test_each_target_sees_its_own_features(project, compiler):
    need(compiler)
    if not {"aes", "pclmul", "avx2"} <= host_features():
        pytest.skip("needs a CPU with AES, PCLMUL and AVX2")
    project.write("kernels.yaml", SPEC)
    project.write("app.cc", PROGRAM)
    project.write_cmake(
        """
        polyisa_add_library(demo SPEC kernels.yaml)
        add_executable(app app.cc)
        target_link_libraries(app PRIVATE demo)
        """,
        languages="CXX",
        before=f"add_compile_options({WARNINGS} -Wpedantic -Wshadow -Wundef)",
    )
    project.configure(f"-DCMAKE_CXX_COMPILER={compiler}")
    project.build()
    expected = {"baseline": "160000 -3", "sse42": "161000 -3", "avx2": "321010 -3", "": "161100 5"}
    for cap, output in expected.items():
        assert project.run("app", env={"DEMO_MAX_TARGET": cap}).output.strip() == output


@on_x86_linux
@pytest.mark.parametrize("compiler", ["g++", *OTHERS])
def test_a_region_may_be_empty(project, compiler):
    need(compiler)
    source = project.write(
        "empty.cc",
        """
        #define POLYISA_TARGET_ATTRIBUTE "avx2"
        #include <polyisa/target.h>
        POLYISA_BEGIN_TARGET
        POLYISA_END_TARGET
        """,
    )
    result = run(compiler, *WARNINGS.split(), "-fsyntax-only", "-I", ROOT / "runtime", source)
    assert not result.output
