import pytest
from specs import read, with_kernels

from polyisa.diagnostics import UserError
from polyisa.planner import make_plan

SPEC = (
    with_kernels("""
        plain: {body: ;}
        own: {body: ;, targets: [avx, sve]}
        tuned: {body: base;, variants: {sse42: {body: low;}, avx2: {body: high;}}}
    """)
    + "targets: [avx512, dotprod]\n"
)


def targets(plan):
    return {f.name: " ".join(t.name for t in f.targets[1:]) for f in plan.functions}


@pytest.mark.parametrize(
    ("architecture", "options", "plain", "own", "tuned"),
    [
        ("x86_64", {}, "avx512", "avx", "sse42 avx2 avx512"),
        ("x86_64", {"targets": ["AVXVNNI"]}, "avxvnni", "avx", "sse42 avx2 avxvnni"),
        ("x86_64", {"targets": ["avx"], "only_targets": ["x86-64-v3"]}, "avx2", "", "avx2"),
        ("x86_64", {"only_targets": ["baseline"]}, "", "", ""),
        ("aarch64", {}, "dotprod", "sve", "dotprod"),
        ("other", {}, "", "", ""),
    ],
)
def test_which_list_of_targets_wins(tmp_path, architecture, options, plain, own, tuned):
    plan = make_plan(read(tmp_path, SPEC), architecture, **options)
    assert targets(plan) == {"plain": plain, "own": own, "tuned": tuned}
    assert all(function.targets[0].is_baseline for function in plan.functions)


def test_the_default_targets(tmp_path):
    spec = read(tmp_path, with_kernels("k: {body: ;}"))
    assert targets(make_plan(spec, "x86_64")) == {"k": "sse42 avx2 avx512"}
    assert targets(make_plan(spec, "aarch64")) == {"k": "dotprod"}


def test_a_target_takes_the_nearest_variant_below_it(tmp_path):
    plan = make_plan(read(tmp_path, SPEC), "x86_64")
    code = {t.name: plan.spec.kernels["tuned"].code_for(t).text for t in plan.targets}
    assert code == {
        "baseline": "base;",
        "sse42": "low;",
        "avx": "low;",
        "avx2": "high;",
        "avx512": "high;",
    }


def test_a_used_kernel_is_built_but_not_dispatched_for_its_callers_targets(tmp_path):
    text = """
        leaf: {body: ;, targets: []}
        middle: {body: ;, targets: [], uses: [leaf]}
        top: {body: ;, targets: [avx2], uses: [middle]}
    """
    plan = make_plan(read(tmp_path, with_kernels(text)), "x86_64")
    leaf = plan.functions[0]
    assert [target.name for target in leaf.targets] == ["baseline"]
    built = [unit.target.name for unit in plan.units if leaf.kernel in unit.kernels]
    assert built == ["baseline", "avx2"]


def test_an_unknown_target_in_the_call_is_named(tmp_path):
    with pytest.raises(UserError, match="unknown target 'avx52'; did you mean 'avx512'"):
        make_plan(read(tmp_path, SPEC), "x86_64", targets=["avx52"])
