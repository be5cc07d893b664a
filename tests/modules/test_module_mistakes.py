"""What stops the build of a module, and what must not."""

import pytest

from polyisa.audit.listing import MANY_GROUPS
from support.project import need

SPEC = """
    library: demo
    targets: []
    modules:
      legacy: {sources: [legacy.cc, util.c]}
    kernels:
      scale: {module: legacy, returns: int, args: [int x, size_t n]}
"""
DEFINITION = "int scale(int x, size_t n) { return x * (int)n; }"

# Each is a file's text, and a part of the message.
WRONG = [
    ("legacy.cc", 'extern "C" int scale(long, size_t) { return 0; }', "conflicting"),
    ("legacy.cc", "long scale(int, size_t) { return 0; }", "scale"),
    (
        "legacy.cc",
        "int scale(float, size_t) { return 0; }",
        "has only `scale(float, unsigned long)`",
    ),
    ("legacy.cc", f"namespace lib {{ {DEFINITION} }}", "has only `lib::scale(int, unsigned long)`"),
    ("legacy.cc", 'namespace lib { extern "C" int scale(int) { return 0; } }', "conflicting"),
    ("legacy.cc", "", "module legacy does not define `int scale(int x, size_t n)`"),
    ("util.c", "int scale(int x, int n) { return x * n; }", "conflicting"),
]
RIGHT = [
    ("legacy.cc", f"{DEFINITION} int scale(float, size_t) {{ return 0; }}"),
    ("legacy.cc", f'namespace lib {{ extern "C" {DEFINITION} }}'),
    ("legacy.cc", f'extern "C" {DEFINITION.replace("{", "noexcept {")}'),
    ("legacy.cc", f"struct Other {{ int scale() noexcept; }}; {DEFINITION}"),
    ("util.c", DEFINITION.replace("int x", "const int x")),
]


def write(project, name="legacy.cc", text=DEFINITION):
    for source in ("legacy.cc", "util.c"):
        project.write(source, "#include <stddef.h>\n" + (text if source == name else ""))


def start(project, rest="", before="", spec=SPEC):
    write(project)
    project.write("kernels.yaml", spec)
    project.write("main.cc", "#include <demo.h>\nint main() { return demo_scale(6, 7) - 42; }")
    # The project has no C until the module needs it.
    project.write_cmake(
        "polyisa_add_library(demo SPEC kernels.yaml)\nadd_executable(app main.cc)\n"
        f"target_link_libraries(app PRIVATE demo)\n{rest}",
        languages="CXX",
        before=before,
    )


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_a_definition_builds_only_with_the_declared_signature(project, compiler):
    need(compiler)
    start(project, "target_compile_definitions(demo PRIVATE ${DEFINITIONS})")
    c_compiler = compiler.replace("clang++", "clang").replace("g++", "gcc")
    project.configure(f"-DCMAKE_CXX_COMPILER={compiler}", f"-DCMAKE_C_COMPILER={c_compiler}")
    for name, text in RIGHT:
        write(project, name, text)
        project.build()
        project.run("app")
    for name, text, message in WRONG:
        write(project, name, text)
        result = project.build(check=False)
        assert result.returncode != 0, text
        assert message in result.output

    write(project, text=f'#define QUIET noexcept\nextern "C" {DEFINITION.replace("{", "QUIET {")}')
    assert "POLYISA_NOEXCEPT_scale" in project.build(check=False).output
    project.configure("-DDEFINITIONS=POLYISA_NOEXCEPT_scale=noexcept")
    project.build()
    project.run("app")


def test_generated_headers_are_made_before_the_copies(project):
    project.write("lib/kernels.yaml", SPEC.replace("legacy.cc, ", ""))
    project.write("lib/util.c", '#include "listed.h"\n#include "late.h"\n')
    touch = "add_custom_command(OUTPUT {0} COMMAND ${{CMAKE_COMMAND}} -E touch {0})\n"
    project.write(
        "lib/CMakeLists.txt",
        touch.format("listed.h") + "polyisa_add_library(demo SPEC kernels.yaml SOURCES listed.h)",
    )
    project.write_cmake(
        touch.format("late.h") + "add_subdirectory(lib)\nadd_custom_target(late DEPENDS late.h)\n"
        "add_dependencies(demo late)\n"
        "target_include_directories(demo PRIVATE ${CMAKE_BINARY_DIR} ${CMAKE_BINARY_DIR}/lib)"
    )
    project.configure()
    project.build("--target", "demo_module_legacy_on_baseline")
    assert (project.build_dir / "late.h").exists() and (project.build_dir / "lib/listed.h").exists()


def test_the_audit_covers_each_copy(project):
    start(project, spec=SPEC.replace("[]", "[avx2]"))
    wide = '\n#ifdef __AVX2__\nasm("kmovw %eax,%k1");\n#endif\nreturn'
    write(project, text=DEFINITION.replace("return", wide))
    project.configure()
    result = project.build(check=False)
    assert result.returncode != 0
    assert "demo_scale_on_avx2 has `kmovw %eax,%k1`, which target avx2 lacks" in result.output

    project.write("kernels.yaml", SPEC.replace("[]", "[avx2]\n    audit_exempt: [scale]"))
    project.build()


def test_the_audit_names_one_of_a_copy_s_many_templates(project):
    start(project)
    chain = """
        template <int N> int chain() {
          if constexpr (N == 77) asm("vzeroupper");
          if constexpr (N > 0) return chain<N - 1>(); else return 0;
        }
    """
    write(project, text=chain + DEFINITION.replace("x *", f"chain<{MANY_GROUPS}>() *"))
    project.configure("-DCMAKE_BUILD_TYPE=Debug")
    assert "int chain<77>() has `vzeroupper`" in project.build(check=False).output


def test_a_missing_tool_stops_the_build(project, tmp_path):
    start(project)
    result = project.configure("-DPOLYISA_GNU_OBJCOPY=no-such-objcopy", check=False)
    assert result.returncode != 0
    assert "sealing them needs GNU objcopy" in " ".join(result.output.split())

    # This one claims success, and leaves the symbols as they were.
    objcopy = tmp_path / "idle-objcopy"
    objcopy.write_text(
        '#!/bin/sh\n[ "$1" = --version ] || objcopy $(tail -n 2 "${1#@}")\necho GNU x'
    )
    objcopy.chmod(0o755)
    project.configure(f"-DPOLYISA_GNU_OBJCOPY={objcopy}")
    for _ in range(2):
        assert "module legacy was not sealed" in project.build(check=False).output

    objcopy.unlink()
    result = project.build(check=False)
    assert result.returncode != 0
    assert f"cannot run {objcopy}" in result.output


def test_a_platform_that_cannot_be_sealed_stops_the_configuration(project):
    start(project, before="set(CMAKE_EXECUTABLE_FORMAT MACHO)")
    result = project.configure(check=False)
    assert result.returncode != 0
    assert "demo has modules, which cannot be sealed" in result.output
