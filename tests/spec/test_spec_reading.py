import json
import math
import random
import unicodedata

import jsonschema
import numpy as np
import pytest
import yaml
from specs import EVERY_KEY, read, with_kernels

from polyisa.elements import ELEMENTS
from polyisa.expr.literals import fit
from polyisa.spec import keys
from support.project import POLYISA, ROOT, run


def prototypes(spec):
    return {
        instance.name: f"{instance.signature.returns.c}({instance.signature.c_parameters})"
        for kernel in spec.kernels.values()
        for instance in kernel.instances
    }


def test_signatures(tmp_path):
    assert prototypes(read(tmp_path, EVERY_KEY)) == {
        "saxpy_f32": "void(const float* x, const float* y, float alpha, float* out, size_t n)",
        "saxpy_f64": "void(const double* x, const double* y, double alpha, double* out, size_t n)",
        "dot_i8": "int32_t(const int8_t* a, const int8_t* b, size_t n)",
        "moments_f32": "void(const float* x, float* total, float* squares, size_t n)",
        "count_byte": "size_t(const uint8_t* data, size_t n, uint8_t needle)",
        "blend_rows": "void(const float* top, float* bottom, size_t width, size_t height, "
        "size_t stride)",
        "solve": "int(const double* a, double* x, size_t n)",
    }


def test_a_sum_of_halves_is_an_f32(tmp_path):
    spec = read(
        tmp_path,
        with_kernels("""
            total: {types: [f16], inputs: [x], expr: x, reduce: sum}
            wide: {types: [bf16], inputs: [x], expr: f32(x) * f32(x), reduce: sum}
            most: {types: [f16], inputs: [x], expr: x, reduce: max}
        """),
    )
    assert prototypes(spec) == {
        "total_f16": "float(const demo_f16* x, size_t n)",
        "wide_bf16": "float(const demo_bf16* x, size_t n)",
        "most_f16": "demo_f16(const demo_f16* x, size_t n)",
    }


@pytest.mark.parametrize(
    ("declared", "spelt"),
    [
        ("float const x[1]", "const float* x"),
        ("const char *x", "const char* x"),
        ("const T x[]", "const demo_f16* x"),
        ("unsigned  long x", "unsigned long x"),
        ("const float* const x[2]", "const float* const* x"),
        ("u8 * restrict x", "uint8_t* __restrict x"),
    ],
)
def test_arguments_may_be_spelt_as_in_c(tmp_path, declared, spelt):
    spec = read(tmp_path, with_kernels(f"k: {{types: f16, body: ;, args: ['{declared}']}}"))
    assert prototypes(spec) == {"k_f16": f"void({spelt})"}


def test_words_that_yaml_or_python_reserve_are_names(tmp_path):
    text = """
        no:
          types: [f32]
          inputs: [y, on, null, in]
          scalars: [lambda]
          expr: y + on * null - in * lambda
          tolerance: 1e-9
    """
    kernel = read(tmp_path, with_kernels(text)).kernels["no"]
    assert kernel.instances[0].signature.arguments == "y, on, null, in, lambda, out, n"
    assert kernel.tolerance.of_largest == 1e-9


@pytest.mark.parametrize(
    "saved",
    [
        EVERY_KEY.encode("utf-8-sig"),
        EVERY_KEY.encode("utf-16"),
        EVERY_KEY.replace("\n", "\r\n").encode("utf-8-sig"),
        EVERY_KEY.replace("\n", "\r"),
        EVERY_KEY.rstrip(),
        EVERY_KEY + "---\n",
        EVERY_KEY.replace("[f32", "[F32").replace("avx", "AVX").replace("types:", "Types:"),
    ],
    ids=["BOM", "UTF-16", "BOM and CRLF", "CR", "no last newline", "last marker", "case"],
)
def test_the_way_that_a_spec_is_saved_makes_no_difference(tmp_path, saved):
    assert read(tmp_path, saved) == read(tmp_path, EVERY_KEY)


@pytest.mark.parametrize(("stored", "typed"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_a_file_is_found_however_its_accents_are_stored(tmp_path, stored, typed):
    (tmp_path / unicodedata.normalize(stored, "mon café.cc")).write_text("void k() {}")
    spec = read(tmp_path, unicodedata.normalize(typed, with_kernels("k: {source: mon café.cc}")))
    assert spec.kernels["k"].code.text == "void k() {}"


def test_anchors_and_merges_share_keys(tmp_path):
    text = "a: &base {types: [i8], inputs: [x], expr: x}\nb: {<<: *base, types: [u8]}"
    assert list(prototypes(read(tmp_path, with_kernels(text)))) == ["a_i8", "b_u8"]


def test_steps_are_merged_and_unused_lines_dropped(tmp_path):
    text = """
        k:
          inputs: {x: f32}
          expr: |
            unused = sqrt(x)
            square = x * x
            max(x * x, 0.0) + min(square, -0.0)
    """
    steps = read(tmp_path, with_kernels(text)).kernels["k"].instances[0].formula.steps
    assert [s.op for s in steps] == ["input", "mul", "literal", "max", "literal", "min", "add"]
    assert [math.copysign(1, s.value) for s in steps if s.op == "literal"] == [1, -1]


@pytest.mark.parametrize(("name", "dtype"), [("f16", np.float16), ("f32", np.float32)])
def test_literals_round_as_numpy_does(name, dtype):
    rng = random.Random(0)
    info = np.finfo(dtype)
    for _ in range(3000):
        bits = rng.choice([info.nmant + 2, 50])  # The first gives ties.
        exponent = rng.randint(info.minexp - info.nmant - 2, info.maxexp + 1)
        value = math.ldexp(rng.getrandbits(bits) | 1, exponent - bits)
        with np.errstate(over="ignore"):
            expected = float(dtype(value))
        assert fit(value, ELEMENTS[name]) == (expected if 0 < expected < math.inf else None)


def test_the_schema_takes_good_specs_and_refuses_a_bad_key():
    schema = json.loads(run(*POLYISA, "schema").stdout)
    jsonschema.validate(yaml.safe_load(EVERY_KEY), schema)
    jsonschema.validate(yaml.safe_load(with_kernels("k: {expr: 1, inputs: {x: u8}}")), schema)
    with pytest.raises(jsonschema.ValidationError, match="exprr"):
        jsonschema.validate(yaml.safe_load(EVERY_KEY.replace("expr:", "exprr:")), schema)


def test_the_manual_has_every_key_with_its_description():
    manual = (ROOT / "docs/spec.md").read_text(encoding="utf-8")
    for table in (keys.SPEC, keys.KERNEL, keys.TEST, keys.MODULE, keys.CUSTOM_TARGET):
        for name, key in table.items():
            assert f"| `{name}` | {key.description} |" in manual
