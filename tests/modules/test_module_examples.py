"""The Eigen example in Debug, where no template is inlined and the linker could mix them all."""

from support.machines import qemu_x86
from support.project import ROOT, need


def test_an_application_that_uses_eigen_itself_runs_as_a_core_2(project):
    need("qemu-x86_64")
    project.write_cmake(f'add_subdirectory("{ROOT}/examples/modules/eigen" eigen)')
    project.configure("-DCMAKE_BUILD_TYPE=Debug", "-DPOLYISA_TARGETS=avx2")
    assert "warning" not in project.build("--target", "linalg_app").output
    for cpu, target in (("core2duo", "baseline"), ("Haswell", "avx2")):
        result = project.run("eigen/linalg_app", launcher=qemu_x86(cpu))
        assert result.stdout == f"{target}: right\n"
