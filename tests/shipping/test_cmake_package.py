"""The toolkit through `cmake --install` and FetchContent, and a user's library after install."""

import shutil

import pytest

from polyisa import __version__
from support.project import Project, run

SPEC = """
    library: demo
    targets: [sse42]
    kernels:
      twice: {types: [i32], inputs: [x], expr: x + x}
"""
MAIN = """
    #include <demo.h>
    #include <stdio.h>
    int main(void) {
      int32_t x = 21;
      demo_twice_i32(&x, &x, 1);
      printf("%d %s", x, demo_selected_target("twice_i32"));
    }
"""
APP = "add_executable(app main.c)\ntarget_link_libraries(app PRIVATE demo)\n"


def user_project(folder, languages, cmake):
    project = Project(folder)
    project.write("kernels.yaml", SPEC)
    project.write("main.c", MAIN)
    start = f"cmake_minimum_required(VERSION 3.21)\nproject(user LANGUAGES {languages})\n"
    project.write("CMakeLists.txt", start + cmake)
    return project


@pytest.fixture(scope="module")
def prefix(tmp_path_factory, copy_checkout):
    """An installation that has been moved, of a checkout that has been deleted."""
    folder = tmp_path_factory.mktemp("toolkit")
    checkout = copy_checkout(folder / "checkout")
    run("cmake", "-S", checkout, "-B", checkout / "build", "-DPOLYISA_BUILD_POLYOPS=OFF")
    run("cmake", "--install", checkout / "build", "--prefix", folder / "first")
    shutil.rmtree(checkout)
    return (folder / "first").rename(folder / "moved here")


def test_the_installed_command_finds_its_files(prefix):
    printed = run(prefix / "bin/polyisa", "--cmake-dir").stdout
    assert printed == f"{prefix}/share/polyisa/cmake\n"


@pytest.mark.parametrize(("version", "found"), [(f"{__version__} EXACT", True), ("99", False)])
def test_find_package_checks_the_version(prefix, tmp_path, version, found):
    project = user_project(tmp_path, "NONE", f"find_package(polyisa {version} REQUIRED)")
    result = project.configure(f"-DCMAKE_PREFIX_PATH={prefix}", check=False)
    assert (result.returncode == 0) == found, result.output


@pytest.mark.parametrize("kind", ["STATIC", "SHARED"])
def test_an_exported_library_needs_only_a_c_compiler(prefix, tmp_path, kind):
    author = user_project(
        tmp_path / "author",
        "CXX",
        f"""
        find_package(polyisa REQUIRED)
        polyisa_add_library(demo SPEC kernels.yaml {kind})
        install(TARGETS demo EXPORT demo)
        install(EXPORT demo FILE demoConfig.cmake DESTINATION lib/cmake/demo)
        """,
    )
    author.configure(f"-DCMAKE_PREFIX_PATH={prefix}")
    author.build()
    run("cmake", "--install", author.build_dir, "--prefix", tmp_path / "demo")
    shutil.rmtree(tmp_path / "author")
    for file in (tmp_path / "demo").rglob("*.cmake"):
        assert str(prefix) not in file.read_text()

    consumer = user_project(tmp_path / "consumer", "C", "find_package(demo REQUIRED)\n" + APP)
    consumer.configure(f"-DCMAKE_PREFIX_PATH={tmp_path / 'demo'}")
    consumer.build()
    assert consumer.run("app").stdout == "42 sse42"


def test_fetch_content(tmp_path, copy_checkout):
    checkout = copy_checkout(tmp_path / "checkout")
    project = user_project(
        tmp_path,
        "C CXX",
        f"""
        include(FetchContent)
        FetchContent_Declare(polyisa GIT_REPOSITORY "{checkout.as_uri()}" GIT_TAG main)
        FetchContent_MakeAvailable(polyisa)
        polyisa_add_library(demo SPEC kernels.yaml)
        {APP}""",
    )
    project.configure()
    shutil.rmtree(checkout)
    assert "polyops" not in project.build().stdout
    assert project.run("app").stdout == "42 sse42"

    run("cmake", "--install", project.build_dir, "--prefix", tmp_path / "installed")
    assert not (tmp_path / "installed").exists()
