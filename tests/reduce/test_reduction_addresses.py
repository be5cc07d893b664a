"""Sums that realign their arrays give the baseline's bits wherever those lie, and stay inside."""

import ctypes
import itertools
import mmap

import numpy as np
import pytest

from support.variants import HOST, built

SPEC = """
library: demo
targets: [avx2, avx512]
kernels:
  dot: {types: [f32, f64, c64, c128], inputs: [a, b], outputs: [s], expr: s = a * b, reduce: sum}
"""
TYPES = {"f32": "f4", "f64": "f8", "c64": "c8", "c128": "c16"}
ROOM = 8 * mmap.PAGESIZE


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("addresses")
    (folder / "kernels.yaml").write_text(SPEC)
    with built(folder / "kernels.yaml", HOST, folder):
        library = ctypes.CDLL(str(folder / "libdemo.so"))
    library.demo_variant.restype = ctypes.c_void_p
    return library


def variants_of(library, kernel):
    """Those that this CPU can run, with the baseline first."""
    signature = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 3, ctypes.c_size_t)
    found = (library.demo_variant(kernel.encode(), t) for t in (b"baseline", b"avx2", b"avx512"))
    return [signature(address) for address in found if address]


def end_of_random_memory(rng, part):
    """An array of `part` that ends at a page which cannot be read."""
    memory = np.frombuffer(mmap.mmap(-1, ROOM + mmap.PAGESIZE), part)
    usable = memory[: ROOM // memory.itemsize]
    usable[:] = rng.normal(size=len(usable))
    guard = ctypes.c_void_p(memory.ctypes.data + ROOM)
    assert ctypes.CDLL(None).mprotect(guard, mmap.PAGESIZE, 0) == 0
    return usable


@pytest.mark.parametrize("name", TYPES)
def test_a_dot_product_is_the_same_for_every_pair_of_offsets(library, name):
    rng = np.random.default_rng(5)
    result = np.empty(1, TYPES[name])
    part, row = result.real.dtype, 64 // result.itemsize
    a, b = (end_of_random_memory(rng, part) for _ in range(2))
    variants = variants_of(library, f"dot_{name}")
    # A complex number needs only the alignment of its parts.
    gaps = list(itertools.product(range(0, 64, part.itemsize), repeat=2))
    # After the tiles come one to five rows, and with the fewest a load could run past the end.
    for tiles, rest in itertools.product((3, 8, 9, 32, 70), (0, 1, row // 2, row - 1, 3 * row + 1)):
        n = (4 * tiles + 1) * row + rest
        for gap in gaps:
            starts = [
                x.ctypes.data + ROOM - g - n * result.itemsize
                for x, g in zip((a, b), gap, strict=True)
            ]
            found = set()
            for variant in variants:
                result[0] = np.nan
                variant(*starts, result.ctypes.data, n)
                assert np.isfinite(result[0])
                found.add(result.tobytes())
            assert len(found) == 1, (n, gap)


@pytest.mark.parametrize("name", TYPES)
def test_less_than_a_row_is_read_only_within_the_arrays(library, name):
    rng = np.random.default_rng(6)
    result = np.empty(1, TYPES[name])
    a, b = (end_of_random_memory(rng, result.real.dtype) for _ in range(2))
    for n in range(64 // result.itemsize):
        x, y = (m.view(result.dtype)[ROOM // result.itemsize - n :] for m in (a, b))
        starts = [m.ctypes.data + ROOM - n * result.itemsize for m in (a, b)]
        for variant in variants_of(library, f"dot_{name}"):
            variant(*starts, result.ctypes.data, n)
            assert result[0] == pytest.approx((x * y).sum(), abs=1e-4)
