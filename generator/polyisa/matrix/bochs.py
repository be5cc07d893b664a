"""Boots Linux in Bochs, the one free emulator that has AVX-512, and runs test programs there."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from polyisa.matrix import guest
from polyisa.matrix.jobs import Job, Outcome, decode

_PACKAGES = "bochs bochsbios vgabios bochs-term isolinux syslinux-common genisoimage cpio"
_BIOS = Path("/usr/share/bochs/BIOS-bochs-latest")
_VGA_BIOS = Path("/usr/share/vgabios/vgabios.bin")
_BOOT_LOADER = (
    Path("/usr/lib/ISOLINUX/isolinux.bin"),
    Path("/usr/lib/syslinux/modules/bios/ldlinux.c32"),
)

# Bochs 2.7 misreports the size of compacted XSAVE areas, so Linux would turn AVX-512 off. With pku
# or fsrm, Ice Lake hangs while it boots.
_BOOT_MENU = """\
default linux
label linux
 kernel /vmlinuz
 append initrd=/initrd console=ttyS0,115200 quiet loglevel=1 nokaslr mitigations=off \
cryptomgr.notests sysctl.debug.exception-trace=0 clearcpuid=xsaves,xsavec,pku,fsrm
"""
_MACHINE = """\
megs: 512
cpu: model={model}, ips=200000000, reset_on_triple_fault=0
romimage: file={bios}
vgaromimage: file={vga_bios}
ata0-master: type=cdrom, path=boot.iso, status=inserted
boot: cdrom
display_library: term
com1: enabled=1, mode=file, dev=console
clock: sync=none
speaker: enabled=0
sound: driver=dummy
panic: action=fatal
log: /dev/null
"""


def why_absent() -> str | None:
    missing = [tool for tool in ("bochs", "genisoimage", "cpio") if not shutil.which(tool)]
    missing += [str(file) for file in (_BIOS, _VGA_BIOS, *_BOOT_LOADER) if not file.exists()]
    if missing:
        return f"Bochs needs {missing[0]}. On Debian: apt install {_PACKAGES}"
    if not _find_kernel():
        return "Bochs needs a Linux kernel. Set POLYISA_BOCHS_KERNEL to a readable x86-64 vmlinuz."
    return None


def run(
    jobs: Sequence[Job], model: str, variables: dict[str, str], timeout: float
) -> list[Outcome]:
    with tempfile.TemporaryDirectory(prefix="polyisa-bochs-") as name:
        folder = Path(name)
        guest.write_root(folder / "root", jobs, variables)
        _write_disc(folder)
        stopped = _boot(folder, model, timeout)
        return guest.read_console(decode((folder / "console").read_bytes()), jobs, stopped)


def _find_kernel() -> Path | None:
    named = os.environ.get("POLYISA_BOCHS_KERNEL")
    kernels = [Path(named)] if named else sorted(Path("/boot").glob("vmlinuz-*"), reverse=True)
    return next((path for path in kernels if path.is_file() and os.access(path, os.R_OK)), None)


def _write_disc(folder: Path) -> None:
    root, disc = folder / "root", folder / "disc"
    disc.mkdir()
    names = b"\0".join(os.fsencode(path.relative_to(root)) for path in sorted(root.rglob("*")))
    pack = ["cpio", "--create", "--null", "--quiet", "--format=newc", "-O", str(disc / "initrd")]
    subprocess.run(pack, input=names, cwd=root, check=True)
    shutil.copyfile(str(_find_kernel()), disc / "vmlinuz")
    for file in _BOOT_LOADER:
        shutil.copyfile(file, disc / file.name)
    (disc / "isolinux.cfg").write_text(_BOOT_MENU)
    bootable = ["-b", "isolinux.bin", "-no-emul-boot", "-boot-load-size", "4", "-boot-info-table"]
    burn = ["genisoimage", "-quiet", "-o", "boot.iso", *bootable, "disc"]
    subprocess.run(burn, cwd=folder, check=True)


def _boot(folder: Path, model: str, timeout: float) -> str:
    """Runs the machine until its programs finish. Returns what to say of one that did not."""
    (folder / "bochsrc").write_text(_MACHINE.format(model=model, bios=_BIOS, vga_bios=_VGA_BIOS))
    # Debian's build starts in its debugger.
    (folder / "debugger").write_text("continue\n")
    console, screen = folder / "console", folder / "screen"
    console.touch()
    deadline = time.monotonic() + timeout
    with screen.open("wb") as output:
        machine = subprocess.Popen(
            ["bochs", "-q", "-f", "bochsrc", "-rc", "debugger"],
            cwd=folder,
            env={**os.environ, "TERM": "vt100"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        while machine.poll() is None and time.monotonic() < deadline:
            text = decode(console.read_bytes())
            if guest.FINISHED in text or "end Kernel panic" in text:
                return "was lost when the guest's kernel stopped"
            time.sleep(0.1)
        if machine.poll() is None:
            return f"did not finish in {timeout:g} s"
        return f"was lost when Bochs stopped:\n{decode(screen.read_bytes())[-500:]}"
    finally:
        machine.kill()
        machine.wait()
