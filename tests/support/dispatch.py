"""One small user's project: three libraries, and a program that asks each where it runs."""

import json

from support.project import POLYISA, ROOT, run

WARNINGS = "-Wall -Wextra -Wconversion -Werror"

WHERE = """
  where:
    returns: const char*
    body: return POLYISA_TARGET_NAME;
"""
SAXPY = """
  saxpy: {types: [f32], inputs: [x, y], scalars: [alpha], expr: alpha * x + y}
"""

# `one` is shared, so -DNO_SHARED leaves it out. A failed check shows in the output.
PROGRAM = r"""
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include <three.h>
#include <two.h>
#ifdef NO_SHARED
#define one_where two_where
#define one_selected_target two_selected_target
#else
#include <one.h>
#endif

enum { kThreads = 8, kCount = 37 };
static const char* from_constructor;
static const char* (*volatile by_address)(void) = one_where;

__attribute__((constructor)) static void call_early(void) { from_constructor = two_where(); }

static void* call_first(void* where) {
  *(const char**)where = three_where();
  return (void*)three_report();
}

static const char* checked(const char* ran, const char* selected) {
  return strcmp(ran, selected) == 0 ? ran : "misreported";
}

int main(void) {
  pthread_t threads[kThreads];
  const char* where[kThreads];
  for (int i = 0; i < kThreads; ++i) pthread_create(&threads[i], NULL, call_first, &where[i]);
  for (int i = 0; i < kThreads; ++i) {
    void* report;
    pthread_join(threads[i], &report);
    if (report != three_report() || strcmp(where[i], where[0]) != 0) puts("threads disagree");
  }

  float x[kCount], y[kCount];
  for (int i = 0; i < kCount; ++i) x[i] = (float)i, y[i] = 1;
  two_saxpy_f32(x, y, 2, y, kCount);
  for (int i = 0; i < kCount; ++i) {
    if (y[i] != (float)(2 * i + 1)) puts("wrong sum");
  }
  printf("%s %s %s\n", checked(by_address(), one_selected_target("where")),
         checked(from_constructor, two_selected_target("where")),
         checked(where[0], three_selected_target("where")));
  puts(strstr(two_report(), "\"ifunc\"") ? "ifunc" : "table");
  return 0;
}
"""

LIBRARIES = """
find_package(Threads REQUIRED)
polyisa_add_library(one SPEC one.yaml SHARED TARGETS {targets} AUDIT off SOURCES extra.cc)
polyisa_add_library(two SPEC two.yaml STATIC TARGETS {targets})
polyisa_add_library(three SPEC three.yaml STATIC TARGETS {targets} AUDIT off DISPATCH table)

function(add_program name)
  add_executable(${{name}} app.c)
  target_link_options(${{name}} PRIVATE ${{ARGN}})
  if(name MATCHES "static")
    # By file name, so that the C compiler links them, without the C++ runtime.
    foreach(library two three)
      add_dependencies(${{name}} ${{library}})
      target_link_libraries(${{name}} PRIVATE $<TARGET_FILE:${{library}}>)
      target_include_directories(${{name}} PRIVATE
        $<TARGET_PROPERTY:${{library}},INTERFACE_INCLUDE_DIRECTORIES>)
    endforeach()
    target_compile_definitions(${{name}} PRIVATE NO_SHARED)
    set_target_properties(${{name}} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  else()
    target_link_libraries(${{name}} PRIVATE one two three)
  endif()
  target_link_libraries(${{name}} PRIVATE Threads::Threads)
endfunction()
"""

# Holds a kernel's address, so that its resolver runs while the library itself is being relocated.
EXTRA = """
#include <one.h>
extern "C" {
ONE_API const char* (*one_kernel)(void) = one_where;
}
"""


def spec(library, *kernels):
    return f"library: {library}\nkernels:{''.join(kernels)}"


def write_sample(project, programs, targets="avx2", before="", after=""):
    """`programs` maps each program's name to its link options."""
    project.write("one.yaml", spec("one", WHERE))
    project.write("two.yaml", spec("two", WHERE, SAXPY))
    project.write("three.yaml", spec("three", WHERE))
    project.write("extra.cc", EXTRA)
    project.write("app.c", PROGRAM)
    calls = "".join(f"add_program({name} {options})\n" for name, options in programs.items())
    project.write_cmake(
        LIBRARIES.format(targets=targets) + calls + after,
        before=f"add_compile_options({WARNINGS})\n{before}",
    )


def check_choices(program, best, dispatch, launcher=(), env=None):
    """The program starts, picks `best`, and obeys the general cap and a library's own."""
    for variables, expected in (
        ({}, [best] * 3),
        ({"POLYISA_MAX_TARGET": "baseline"}, ["baseline"] * 3),
        ({"THREE_MAX_TARGET": "baseline"}, [best, best, "baseline"]),
    ):
        result = run(*launcher, program, env={**(env or {}), **variables})
        assert result.output.split() == [*expected, dispatch], variables


def generate(folder, text, *options):
    """Generates a library without CMake. Returns the compiler options that find its headers."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "kernels.yaml").write_text(text)
    run(*POLYISA, "generate", folder / "kernels.yaml", "-o", folder, *options)
    return ["-I", ROOT / "runtime", "-I", folder, "-I", folder / "include"]


def selections(report):
    return {kernel["name"]: kernel["selected"] for kernel in json.loads(report)["kernels"]}
