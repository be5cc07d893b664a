"""Light element-wise expressions compile with fewer of GCC's passes, and lose nothing by it."""

import re

import pytest

from support.dispatch import generate
from support.machines import on_x86_linux
from support.project import ROOT, need, run

pytestmark = on_x86_linux

SPEC = "library: demo\nkernels:\n  norm: {types: [f32], inputs: [a, b], expr: a * a + b * b}\n"


def avx2_unit(folder):
    return next(folder.rglob("demo_expressions.avx2.cc"))


@pytest.mark.parametrize(
    ("other", "has_few"),
    [
        ("expr: 'max(x, 0)'", True),
        ("expr: exp(x)", False),
        ("expr: x + x, tensor: true", False),
        ("expr: x, reduce: sum", False),
    ],
)
def test_one_demanding_kernel_keeps_every_pass(tmp_path, other, has_few):
    generate(tmp_path, SPEC + f"  other: {{types: [f32], inputs: [x], {other}}}\n")
    assert ("few_passes.h" in avx2_unit(tmp_path).read_text()) == has_few


@pytest.mark.parametrize("compiler", ["g++", "x86_64-conda-linux-gnu-g++"])
def test_the_code_is_still_inlined_unfused_and_clears_the_registers(tmp_path, compiler):
    need(compiler)
    generate(tmp_path, SPEC)
    options = ("-std=c++17", "-O3", "-Wall", "-Wextra", "-Werror", f"-I{ROOT / 'runtime'}")
    assembly = run(compiler, *options, "-S", "-o-", avx2_unit(tmp_path)).stdout
    variant = re.search(r"^demo_norm\w*_on_avx2:.*?\.cfi_endproc", assembly, re.M | re.S)[0]
    assert "vmulps" in variant
    assert "vzeroupper" in variant
    assert not re.search(r"\b(call|vfm\w+)\b", variant)
