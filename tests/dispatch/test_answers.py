"""What a library answers about itself, and the environment variables that steer it."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from polyisa.isa.features import features_of
from support.dispatch import WHERE, selections, spec
from support.machines import host_best, host_features, on_x86_linux, qemu_x86
from support.project import Project, need, run

pytestmark = on_x86_linux

KERNELS = (
    WHERE
    + """
  typed: {types: [f32, i8], returns: T, body: return 1;, targets: [sse42]}
  secret: {export: false, returns: int, body: return 7;}
report_options: demo_option
"""
)

SOURCES = r"""
#include <demo_internal.h>
extern "C" const char* demo_option(size_t index) { return index == 0 ? "say \"\\\n" : nullptr; }
extern "C" DEMO_API int demo_tell_secret() { return demo_secret(); }
"""

# Takes pairs or triples of arguments, and prints one answer for each. NULL stands for itself.
ASK = r"""
#include <demo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int demo_tell_secret(void);
static const char* name(const char* word) { return strcmp(word, "NULL") ? word : NULL; }
int main(int count, char** words) {
  for (int i = 1; i < count; ++i) {
    const char* question = words[i];
    if (!strcmp(question, "where")) puts(demo_where());
    if (!strcmp(question, "report")) puts(demo_report());
    if (!strcmp(question, "secret")) printf("%d\n", demo_tell_secret());
    if (!strcmp(question, "setenv")) putenv(words[++i]);
    if (!strcmp(question, "has")) printf("%d\n", demo_has_feature(name(words[++i])));
    if (!strcmp(question, "selected")) {
      const char* target = demo_selected_target(name(words[++i]));
      puts(target ? target : "NULL");
    }
    if (!strcmp(question, "variant")) {
      const char* (*variant)(void) = demo_variant(name(words[i + 1]), name(words[i + 2]));
      puts(variant ? variant() : "NULL");
      i += 2;
    }
  }
}
"""
BUILT = ("sse42", "avx", "avx2", "avx512")


@pytest.fixture(scope="module", params=["ifunc", "table"])
def library(request, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("answers"))
    project.dispatch = request.param
    project.write("kernels.yaml", spec("demo", KERNELS))
    project.write("sources.cc", SOURCES)
    project.write("ask.c", ASK)
    project.write_cmake(f"""
        polyisa_add_library(demo SPEC kernels.yaml STATIC SOURCES sources.cc
                            TARGETS {" ".join(BUILT)} DISPATCH {request.param} AUDIT off)
        add_executable(ask ask.c)
        target_link_libraries(ask PRIVATE demo)
        """)
    project.configure()
    project.build()
    return project


def ask(library, questions, launcher=(), **env):
    return library.run("ask", *questions.split(), launcher=launcher, env=env).stdout.split()


def test_selected_target_names_what_runs(library):
    best = host_best(*BUILT)
    assert ask(library, "where selected where selected typed_i8") == [best, best, "sse42"]
    assert ask(library, "selected typed selected Where selected NULL") == ["NULL"] * 3


def test_a_kernel_that_is_not_exported_is_dispatched_but_out_of_reach(library):
    answers = ask(library, "secret selected secret variant secret baseline")
    assert answers == ["7", host_best(*BUILT), "NULL"]


def test_variant_ignores_caps_and_obeys_disabled_features(library):
    questions = "variant where baseline variant where X86-64-v2"
    assert ask(library, questions, POLYISA_MAX_TARGET="baseline") == ["baseline", "sse42"]
    assert ask(library, questions, POLYISA_DISABLE_FEATURES="popcnt,sse2") == ["baseline", "NULL"]
    for missing in ("where avxvnni", "where sve", "where x", "where NULL", "x avx2", "NULL avx2"):
        assert ask(library, f"variant {missing}") == ["NULL"]


def test_has_feature_agrees_with_linux(library):
    names = [feature.name for feature in features_of("x86_64")]
    answers = ask(library, " ".join(f"has {name.upper()}" for name in names))
    present = {name for name, answer in zip(names, answers, strict=True) if answer == "1"}
    # Linux hides RDSEED on CPUs where it is faulty.
    assert present - {"rdseed"} == host_features() - {"rdseed"}
    assert ask(library, "has sve has sse5 has NULL") == ["0", "-1", "-1"]
    assert ask(library, "has ssse3 has sse4.1", DEMO_DISABLE_FEATURES="ssse3") == ["0", "0"]


def test_the_report(library):
    text = library.run("ask", "report", env={"DEMO_MAX_TARGET": "typed_f32=baseline"}).stdout
    report = json.loads(text)
    assert (report["library"], report["dispatch"]) == ("demo", library.dispatch)
    assert report["build"]["options"] == ['say "\\\n']
    assert report["build"]["compiler"].split()[0] in ("GCC", "Clang")
    assert report["cpu"]["l1_bytes"] < report["cpu"]["l2_bytes"] <= report["cpu"]["l3_bytes"]
    assert {
        "name": "f16c",
        "description": "Converts between half and single precision.",
        "available": "f16c" in host_features(),
    } in report["features"]
    assert report["kernels"][1] == {
        "name": "typed_f32",
        "targets": ["baseline", "sse42"],
        "selected": "baseline",
        "reason": "capped at baseline by DEMO_MAX_TARGET",
    }
    assert list(selections(text)) == ["where", "typed_f32", "typed_i8", "secret"]


@pytest.mark.parametrize(
    ("cpu", "expected"),
    [
        ("core2duo", "baseline"),
        ("Opteron_G3", "baseline"),
        ("Nehalem", "sse42"),
        ("SandyBridge", "avx"),
        ("Haswell", "avx2"),
        ("Haswell,-xsave", "sse42"),
        ("Haswell,-avx", "sse42"),
        ("Haswell,-fma", "avx"),
        ("Haswell,-bmi2", "avx"),
        ("Haswell,-popcnt", "baseline"),
        ("Haswell,level=6", "avx"),
    ],
)
def test_a_cpu_with_holes_gets_a_target_that_it_runs(library, cpu, expected):
    need("qemu-x86_64")
    qemu = qemu_x86(cpu)
    answers = ask(library, "where variant where avx512", qemu, POLYISA_MAX_TARGET="avx512")
    assert answers == [expected, "NULL"]
    assert json.loads(library.run("ask", "report", launcher=qemu).stdout)["cpu"]["l1_bytes"] > 0


def test_verbose_gives_each_choice_once_with_its_reason(library):
    need("qemu-x86_64")

    def said(**env):
        launcher = qemu_x86("Nehalem")
        result = library.run("ask", "where", "secret", launcher=launcher, env=env)
        return [line for line in result.stderr.splitlines() if not line.startswith("qemu")]

    assert said(POLYISA_VERBOSE="1", POLYISA_MAX_TARGET="typed_i*=baseline") == [
        "demo: where -> sse42 (the highest that this CPU runs: avx needs xsave avx)",
        "demo: typed_f32 -> sse42 (the highest target built)",
        "demo: typed_i8 -> baseline (capped at baseline by POLYISA_MAX_TARGET)",
        "demo: secret -> sse42 (the highest that this CPU runs: avx needs xsave avx)",
    ]
    first = said(DEMO_VERBOSE="2", POLYISA_DISABLE_FEATURES="cx16")[0]
    assert first == "demo: where -> baseline (features are disabled: sse42 needs cx16)"
    assert said(POLYISA_VERBOSE="1", DEMO_VERBOSE="0") == []
    assert said(POLYISA_VERBOSE="", POLYISA_MAX_TARGET="sve,", POLYISA_DISABLE_FEATURES="") == []


@pytest.mark.parametrize(
    ("variable", "value", "unknown", "valid"),
    [
        ("POLYISA_MAX_TARGET", "avx3", "target 'avx3'", "baseline, sse42, avx, avx2"),
        ("DEMO_MAX_TARGET", "where=a\nb", "target 'a?b'", "avx512vnni"),
        ("POLYISA_MAX_TARGET", "were*=baseline", "kernel 'were*'", "where, typed_f32"),
        ("POLYISA_DISABLE_FEATURES", "é" * 5000, f"feature '{'é' * 5000}'", "sse4.2"),
        ("POLYISA_VERBOSE", "yes", "level 'yes'", "0, 1, 2"),
    ],
    ids=["target", "newline", "kernel", "long", "level"],
)
def test_an_unknown_name_gets_one_line_and_is_ignored(library, variable, value, unknown, valid):
    result = library.run("ask", "where", "secret", env={variable: value})
    assert result.stdout.split() == [host_best(*BUILT), "7"]
    (line,) = result.stderr.splitlines()
    assert line.startswith(f"demo: ignoring unknown {unknown} in {variable}; valid ")
    assert valid in line


def test_variables_are_read_once(library):
    answers = ask(library, "has sse2 setenv POLYISA_MAX_TARGET=baseline where")
    assert answers == ["1", host_best(*BUILT)]


def test_a_set_user_id_program_ignores_the_variables(library):
    if os.geteuid() != 0:
        pytest.skip("only root can give a program to another user")
    with tempfile.TemporaryDirectory() as folder:
        if os.statvfs(folder).f_flag & os.ST_NOSUID:
            pytest.skip("the temporary folder is mounted nosuid")
        if "NoNewPrivs:\t1" in Path("/proc/self/status").read_text():
            pytest.skip("this process may not gain privileges")
        program = shutil.copy(library.build_dir / "ask", folder)
        env = {"POLYISA_MAX_TARGET": "baseline", "POLYISA_VERBOSE": "1"}
        assert run(program, "where", env=env).stdout.split() == ["baseline"]
        os.chown(program, 65534, -1)
        Path(program).chmod(0o4755)
        assert run(program, "where", env=env).output.split() == [host_best(*BUILT)]
