"""Seals a copy on ELF: links its objects into one, and makes all but its exports local."""

from pathlib import Path

from polyisa.objects.binutils import Binutils, run_with_list
from polyisa.objects.reader import read_object
from polyisa.seal.copy import Copy

# Under another section's name the loader no longer runs these, and the library runs one copy's.
_SCRIPT = """\
SECTIONS {{
  .data.rel.ro.polyisa 0 : ALIGN(8) {{
    {0} = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*))) KEEP(*(.init_array))
    {1} = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*))) KEEP(*(.fini_array))
    {2} = .;
  }}
  /DISCARD/ : {{ *(.llvm_addrsig) }}
}}
"""

LEFT_SHARED = (
    # Clang's AddressSanitizer keeps one such flag, so that it registers a program's globals once.
    "___asan_globals_registered",
    # The names of types. libc++ compares their addresses to catch an exception, or to cast.
    "_ZTS*",
)


def seal(
    copy: Copy, exports: dict[str, str], objects: list[Path], output: Path, tools: Binutils
) -> None:
    script, linked = output.with_suffix(".ld"), output.with_suffix(".linked")
    script.write_text(_SCRIPT.format(*copy.bounds), encoding="utf-8")
    # -d gives common symbols their storage now, so that they too can be made local.
    link = ["-r", "-d", "--force-group-allocation", "-T", str(script), "-o", str(linked)]
    try:
        run_with_list(tools.linker, [*link, *objects], beside=output)
        # objcopy leaves a unique symbol global, unless an earlier pass has made it weak.
        if unique := [symbol.name for symbol in read_object(linked).symbols if symbol.is_unique]:
            weaken = [f"--weaken-symbol={name}" for name in unique]
            run_with_list(tools.objcopy, [*weaken, linked], beside=output)
        kept = (*exports.values(), *copy.bounds, *LEFT_SHARED)
        options = [
            "--wildcard",
            *(f"--redefine-sym={old}={new}" for old, new in exports.items()),
            # `polyisa inspect` tells the copies' code apart by the names of their files.
            *sorted({f"--redefine-sym={o.stem}={o.stem}.{copy.name}" for o in objects}),
            *(f"--keep-global-symbol={name}" for name in kept),
            *(f"--weaken-symbol={pattern}" for pattern in LEFT_SHARED),
        ]
        run_with_list(tools.objcopy, [*options, linked, output], beside=output)
    finally:
        script.unlink()
        linked.unlink(missing_ok=True)
