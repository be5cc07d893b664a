"""The output of `polyisa generate` under a plain Makefile."""

import shlex
import shutil

from support.machines import qemu_x86
from support.project import POLYISA, ROOT, need, run


def test_make_builds_a_library_for_every_cpu_and_follows_edits(tmp_path):
    need("make", "qemu-x86_64")
    folder = shutil.copytree(ROOT / "examples/make", tmp_path / "a project")
    hostile = "CXXFLAGS=-march=haswell -ffast-math -flto"
    make = ["make", "-C", folder, f"POLYISA={shlex.join(POLYISA)}", hostile]
    run(*make)
    for cpu, target in (("core2duo", "baseline"), ("Haswell", "avx2")):
        printed = run(*qemu_x86(cpu), folder / "app").stdout
        assert printed == f"12 -16 36: 2 positive, with {target}\n"
    assert run(*make, "--question", check=False).returncode == 0

    spec = folder / "kernels.yaml"
    spec.write_text(spec.read_text().replace("x[i] > 0", "x[i] > 20"))
    run(*make)
    assert "1 positive" in run(folder / "app").stdout
