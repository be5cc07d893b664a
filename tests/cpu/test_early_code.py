"""A resolver runs before relocation ends, so it may reach nothing outside the library."""

import pytest

from support.dispatch import WHERE, generate, spec
from support.machines import on_x86_linux
from support.project import need, run

HOSTILE = [
    "-fstack-protector-all",
    "-finstrument-functions",
    "-ftrivial-auto-var-init=pattern",
    "-fprofile-generate",
    "-D_FORTIFY_SOURCE=2",
]
SANITIZERS = ["address,undefined", "thread"]
TOOLS = {
    "gcc": ["g++"],
    "clang-19": ["clang++-19"],
    "clang-14": ["clang++-14"],
    "newest-gcc": ["x86_64-conda-linux-gnu-g++"],
    "aarch64-gcc": ["aarch64-linux-gnu-g++"],
    "aarch64-clang": ["clang++-19", "--target=aarch64-linux-gnu"],
}
COVERING = {("gcc", "-Og"), ("clang-19", "-O0")}


def cases():
    for tool in TOOLS:
        for level in ("-O0", "-Og", "-Os", "-O3"):
            yield pytest.param(
                tool, level, marks=() if (tool, level) in COVERING else pytest.mark.slow
            )


def references(objdump, objects):
    """What each section of code or data refers to, by the symbol that it is named after."""
    graph = {}
    for line in run(objdump, "-r", *objects).stdout.splitlines():
        if line.startswith("RELOCATION RECORDS FOR"):
            section = line.split("[")[1].rstrip("]:")
            referred = graph.setdefault(symbol_of(section), set())
        elif " R_" in line:
            referred.add(symbol_of(line.split()[2].split("+")[0].split("-")[0]))
    return graph


def symbol_of(name):
    for prefix in (".text.unlikely.", ".text.", ".rodata.", ".bss.", ".data.rel.ro.", "local."):
        name = name.removeprefix(prefix)
    return name


@on_x86_linux
@pytest.mark.parametrize(("tool", "level"), list(cases()))
def test_a_resolver_reaches_only_the_environment(tmp_path, tool, level):
    architecture = "aarch64" if "aarch64" in tool else "x86_64"
    binutils = f"{architecture}-linux-gnu-"
    need(TOOLS[tool][0], f"{binutils}objdump")
    options = ("--arch", architecture, "--targets", "avx2,dotprod")
    includes = generate(tmp_path, spec("demo", WHERE), *options)
    objects = ["demo_dispatch.o", "demo_entry_points.o"]
    for sanitizer in SANITIZERS:
        flags = ("-std=c++17", "-fPIC", "-ffunction-sections", "-fdata-sections", *HOSTILE, level)
        sources = [name.replace(".o", ".cc") for name in objects]
        run(
            *TOOLS[tool], *flags, f"-fsanitize={sanitizer}", *includes, "-c", *sources, cwd=tmp_path
        )

        paths = [tmp_path / name for name in objects]
        graph = references(f"{binutils}objdump", paths)
        reached, pending = set(), ["demo_where.resolver"]
        while pending:
            found = graph.get(pending.pop(), set()) - reached
            reached |= found
            pending += found
        undefined = set(run(f"{binutils}nm", "-u", *paths).stdout.split())
        # The compiler's own atomics are linked into the library, and need no setting up.
        outside = {n for n in reached & undefined if "demo_" not in n and "__aarch64_swp" not in n}
        assert outside == {"environ", "__libc_stack_end"}, sanitizer
