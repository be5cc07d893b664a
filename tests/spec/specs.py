"""Reads specs from text."""

from textwrap import dedent, indent

import pytest

from polyisa.diagnostics import SpecError
from polyisa.spec.reader import read_spec

EVERY_KEY = """\
library: demo
targets: [avx2, avx512, dotprod]
includes: [cmath, helpers.h]
public_includes: [demo_types.h]
custom_targets:
  gfni: {base: avx2, features: [gfni]}
modules:
  linalg:
    sources: [linalg.cc]
    targets: [avx2]
audit_exempt: [my_check*]
report_options: demo_options
kernels:
  saxpy:
    doc: Scales x and adds y, à la BLAS.
    types: [f32, f64]
    inputs: [x, y]
    scalars: [alpha]
    expr: alpha * x + y
    tensor: true
  dot_i8:
    inputs: {a: i8, b: i8}
    output: i32
    expr: i32(a) * i32(b)
    reduce: sum
    targets: [avx512vnni]
  moments:
    types: [f32]
    inputs: [x]
    outputs: [total, squares]
    expr: |
      total = x
      squares = x * x
    reduce: {total: sum, squares: max}
    tolerance: {relative: 1.0e-6, absolute: 0}
  count_byte:
    returns: size_t
    args:
      - const uint8_t data[n]
      - size_t n
      - uint8_t needle
    body: |
      size_t count = 0;
      for (size_t i = 0; i < n; ++i) count += data[i] == needle;
      return count;
    variants:
      gfni: {source: count_byte.cc}
  blend_rows:
    uses: [saxpy]
    export: false
    args:
      - const float top[height * stride]
      - float bottom[height * stride]
      - size_t width
      - size_t height
      - size_t stride
    body: saxpy<float>(top, bottom, 0.5f, bottom, width);
    test:
      requires: [stride >= width]
      prepare: bottom[0] = 0;
      compare: {bottom: width}
      in_place: {bottom: top}
  solve:
    module: linalg
    returns: int
    args: ["const double a[n * n]", "double x[n]", size_t n]
    tolerance: 1.0e-9
"""


def write(folder, text):
    for name in ("helpers.h", "demo_types.h", "linalg.cc", "count_byte.cc"):
        (folder / name).touch()
    path = folder / "spec.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode(errors="surrogatepass"))
    return path


def read(folder, text):
    return read_spec(write(folder, text))


def with_kernels(text):
    """The first line of `text` is line 3."""
    return "library: demo\nkernels:\n" + indent(dedent(text).lstrip("\n"), "  ")


def mistakes(folder, text):
    """Each as `line:column: message`."""
    with pytest.raises(SpecError) as caught:
        read(folder, text)
    prefix = f"{folder / 'spec.yaml'}:"
    lines = str(caught.value).split("\n")
    assert all(line.startswith(prefix) for line in lines), lines
    return [line.removeprefix(prefix) for line in lines]
