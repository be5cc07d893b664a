"""Choosing on made-up CPUs, against the rules as the manual states them."""

import random
import subprocess
from typing import NamedTuple

import pytest

from polyisa.isa.features import ARMV8_2, features_of, find_feature, with_implied
from polyisa.isa.targets import baseline, find_target
from polyisa.planner import make_plan
from polyisa.spec.reader import read_spec
from support.dispatch import WARNINGS, generate
from support.project import run

SPEC = """
library: demo
targets: [sse42, avx, avx2, avxvnni, avx512, avx512vnni, dotprod, i8mm, sve, sve2]
custom_targets:
  aes: {base: baseline, features: [aes]}
  gfni: {base: avx2, features: [gfni]}
  icelake: {base: avx512vnni, features: [gfni, avx512vbmi]}
modules:
  old: {sources: [old.cc]}
kernels:
  add: {types: [f32, f64], inputs: [a, b], expr: a + b}
  add_one: {body: "return;"}
  custom: {body: "return;", targets: [avx2, avx512, gfni, icelake, aes, dotprod]}
  create: {module: old}
  destroy: {module: old}
"""

# Each line of input is a CPU's facts and four settings. It gets one line of choices.
DRIVER = r"""
#include <polyisa/cpu/choose.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "demo_catalog.h"

int main() {
  using namespace polyisa::cpu;
  for (char line[4096]; fgets(line, sizeof line, stdin) != nullptr; puts("")) {
    char* rest = line;
    Facts facts = {};
    for (uint32_t& word : facts.words) word = static_cast<uint32_t>(atoll(strsep(&rest, "|")));
    facts.saved_state = static_cast<uint32_t>(atoll(strsep(&rest, "|")));
    Settings settings = {};
    for (const char*& value : settings.max_target) value = strsep(&rest, "|");
    for (const char*& value : settings.disable_features) value = strsep(&rest, "|");
    const Features detected = features_from<Catalog>(facts);
    const Features enabled = enabled_features<Catalog>(settings, detected);
    for (size_t i = 0; i != Catalog::kFunctionCount; ++i) {
      const Choice choice = choose<Catalog>(i, detected, enabled, settings);
      printf("%s ", Catalog::kTargets[targets_of<Catalog>(i).rows[choice.index]].name);
    }
  }
}
"""
WORDS = "Leaf1Ecx Leaf1Edx Leaf7Ebx Leaf7Ecx Leaf7Edx Leaf7Sub1Eax ExtendedEcx Hwcap Hwcap2"


class Case(NamedTuple):
    features: frozenset
    xcr0: int = 0xE7
    cap: str = ""
    disabled: str = ""
    own_cap: str = ""
    own_disabled: str = ""


class Chooser:
    def __init__(self, folder, architecture):
        (folder / "old.cc").touch()
        (folder / "driver.cc").write_text(DRIVER)
        includes = generate(folder, SPEC, "--arch", architecture)
        self.plan = make_plan(read_spec(folder / "kernels.yaml"), architecture)
        self.driver = folder / "driver"
        run(
            "c++",
            "-std=c++17",
            *WARNINGS.split(),
            *includes,
            folder / "driver.cc",
            "-o",
            self.driver,
        )

    def line(self, case):
        words = {f"k{name}": 0 for name in WORDS.split()}
        for name in case.features:
            feature = find_feature(name, self.plan.architecture)
            words[feature.word] |= 1 << feature.bit
        settings = (case.own_cap, case.cap, case.own_disabled, case.disabled)
        return "|".join(map(str, (*words.values(), case.xcr0, *settings, "\n")))

    def choose_each(self, cases):
        text = "".join(map(self.line, cases))
        output = subprocess.check_output([self.driver], input=text, text=True)
        names = [function.name for function in self.plan.functions]
        return [dict(zip(names, line.split(), strict=True)) for line in output.splitlines()]

    def __call__(self, features, **rest):
        return self.choose_each([Case(features, **rest)])[0]


@pytest.fixture(scope="module")
def x86(tmp_path_factory):
    return Chooser(tmp_path_factory.mktemp("x86"), "x86_64")


@pytest.fixture(scope="module")
def arm(tmp_path_factory):
    return Chooser(tmp_path_factory.mktemp("arm"), "aarch64")


def cpu(target, *more):
    return find_target(target).features.union(more)


ICE_LAKE = cpu("avx512vnni", "gfni", "avx512vbmi", "aes")


@pytest.mark.parametrize(
    ("xcr0", "expected"),
    [(0, "sse42"), (3, "sse42"), (7, "avx2"), (0x67, "avx2"), (0xE3, "sse42"), (0xE7, "avx512")],
)
def test_the_os_must_save_the_registers(x86, xcr0, expected):
    assert x86(cpu("avx512"), xcr0=xcr0)["add_f32"] == expected


@pytest.mark.parametrize(
    ("hole", "expected"),
    [
        ("avx", "sse42"),
        ("fma", "avx"),
        ("movbe", "avx"),
        ("avx512vl", "avx2"),
        ("cx16", "baseline"),
    ],
)
def test_every_feature_of_a_target_is_checked(x86, hole, expected):
    assert x86(cpu("avx512vnni") - {hole})["add_f32"] == expected


def test_sve2_without_sve_is_not_used(arm):
    assert arm(cpu("sve2", *ARMV8_2))["add_f32"] == "sve2"
    assert arm(cpu("sve2", *ARMV8_2) - {"sve"})["add_f32"] == "dotprod"


def test_dotprod_needs_all_that_the_compiler_was_promised(arm):
    assert arm(cpu("dotprod", *ARMV8_2) - {"lse"})["add_f32"] == "baseline"


def test_ties_go_to_a_custom_target_and_then_the_later_row(x86, arm):
    assert x86(cpu("avx512", "avxvnni"))["add_f32"] == "avx512"
    assert arm(cpu("sve", "i8mm", *ARMV8_2))["add_f32"] == "sve"
    assert x86(cpu("avx512", "gfni"))["custom"] == "gfni"
    assert x86(ICE_LAKE - {"aes"})["custom"] == "icelake"
    assert arm(cpu("dotprod", "aes", *ARMV8_2))["custom"] == "aes"


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"cap": "avx2"}, "avx2 avx2 avx2"),
        ({"cap": " X86-64-V2 , "}, "sse42 sse42 sse42"),
        ({"cap": "SSE4.2,add_one=x86_64_v3"}, "sse42 sse42 avx2"),
        ({"cap": "avx,-,avx2_x,sse4_"}, "avx avx avx"),
        ({"cap": "IceLake"}, "avx512vnni avx512vnni avx512vnni"),
        ({"cap": "gfni"}, "avx2 avx2 avx2"),
        ({"cap": "avx2,add*=baseline"}, "baseline baseline baseline"),
        ({"cap": "avx2,add=avx"}, "avx avx avx2"),
        ({"cap": "add_f64 = sse42,add*=avx,baseline"}, "avx sse42 avx"),
        ({"cap": "avx2,sse42"}, "sse42 sse42 sse42"),
        ({"cap": "*=avx"}, "avx avx avx"),
        ({"cap": "avx,dotprod,nonsense,add=,ad=baseline,add_f32x=baseline"}, "avx avx avx"),
        ({"cap": "baseline", "own_cap": "avx2"}, "avx2 avx2 avx2"),
        ({"cap": "avx", "own_cap": "add_f32=avx2"}, "avx2 avx avx"),
        ({"cap": "avx", "own_cap": "nonsense"}, "avx avx avx"),
        ({"disabled": "FMA, avx512vl"}, "avx avx avx"),
        ({"disabled": "avx512_vnni"}, "avx512 avx512 avx512"),
        ({"disabled": "sse2"}, "baseline baseline baseline"),
        ({"disabled": "fma", "own_disabled": "avx512vnni"}, "avx512 avx512 avx512"),
    ],
)
def test_settings(x86, settings, expected):
    chosen = x86(ICE_LAKE, **settings)
    assert [chosen[name] for name in ("add_f32", "add_f64", "add_one")] == expected.split()


def test_a_cap_never_selects_what_the_cpu_lacks(x86):
    assert x86(cpu("sse42"), cap="avx512")["add_f32"] == "sse42"


@pytest.mark.parametrize("cap", ["create=avx", "destroy=avx", "avx,create=avx512"])
def test_a_module_takes_one_target(x86, cap):
    chosen = x86(ICE_LAKE, cap=cap)
    assert (chosen["create"], chosen["destroy"]) == ("avx", "avx")


def expected_choice(function, case, architecture):
    present = (case.features | baseline(architecture).features) - set(case.disabled.split(","))
    saved = {f.name for f in features_of(architecture) if f.state & case.xcr0 == f.state}
    capped = find_target(case.cap).on(architecture).features if case.cap else present

    def runs(target):
        promised = any(find_feature(name, architecture).armv8_2 for name in target.features)
        needed = with_implied(target.features | (ARMV8_2 if promised else set()), architecture)
        return target.is_baseline or (needed <= present & saved and target.features <= capped)

    candidates = list(filter(runs, function.targets))
    top = [t for t in candidates if not any(t.features < other.features for other in candidates)]
    return sorted(top, key=lambda target: target.custom)[-1].name


@pytest.mark.parametrize("which", ["x86", "arm"])
def test_random_cpus_follow_the_rules(request, which):
    chooser = request.getfixturevalue(which)
    architecture = chooser.plan.architecture
    names = [feature.name for feature in features_of(architecture)]
    caps = ["", "", "", *(t.name for t in chooser.plan.targets if not t.custom)]
    generator = random.Random(3)
    cases = [
        Case(
            frozenset(names) - set(generator.sample(names, generator.randrange(9))),
            generator.choice([0xE7] * 8 + [7, 3, 0]),
            generator.choice(caps),
            ",".join(generator.sample(names, generator.randrange(2))),
        )
        for _ in range(600)
    ]
    seen = set()
    for case, chosen in zip(cases, chooser.choose_each(cases), strict=True):
        for function in chooser.plan.functions:
            assert chosen[function.name] == expected_choice(function, case, architecture), case
        seen.update(chosen.values())
    assert seen == {target.name for target in chooser.plan.targets}
