"""This machine, and the others that tests build for and emulate."""

import platform
import re
from pathlib import Path

import pytest

from polyisa.isa.features import features_of
from polyisa.isa.targets import find_target
from support.project import ROOT

X86 = platform.machine() == "x86_64"
on_x86_linux = pytest.mark.skipif(
    not X86 or platform.system() != "Linux", reason="needs x86-64 Linux"
)


def toolchain(triple):
    """The CMake option for a cross build."""
    return f"-DCMAKE_TOOLCHAIN_FILE={ROOT}/cmake/toolchains/{triple}.cmake"


def qemu_x86(cpu):
    return ("qemu-x86_64", "-cpu", cpu)


def qemu_arm(cpu="max"):
    return ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-cpu", cpu)


CORE2 = qemu_x86("core2duo")
HASWELL = qemu_x86("Haswell")
QEMU_RISCV = ("qemu-riscv64", "-L", "/usr/riscv64-linux-gnu")

_LINUX_NAMES = {
    "sse3": "pni",
    "sahf": "lahf_lm",
    "bmi": "bmi1",
    "lzcnt": "abm",
    "prfchw": "3dnowprefetch",
    "rdrnd": "rdrand",
    "pclmul": "pclmulqdq",
    "sha": "sha_ni",
}


def host_features():
    """As the kernel sees them, which is independent of the code under test."""
    line = re.search(r"^flags\s*:(.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)[1]
    flags = set(line.replace("_", "").split())
    names = (feature.name for feature in features_of("x86_64"))
    return {n for n in names if re.sub(r"[._]", "", _LINUX_NAMES.get(n, n)) in flags}


def host_best(*targets):
    """The last of `targets` that this machine runs."""
    runnable = [name for name in targets if find_target(name).features <= host_features()]
    return runnable[-1] if runnable else "baseline"
