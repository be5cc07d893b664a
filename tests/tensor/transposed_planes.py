"""Compares batches of transposed planes with NumPy, up against the pages that guard them.

A program of its own, since a library chooses its target once: transposed_planes.py BUILD SEED
"""

import ctypes
import itertools
import math
import mmap
import sys

import numpy as np
from tensor_library import OK, polyops

PAST_THE_CACHE = 2**26


def before_guard(size):
    pages = np.frombuffer(mmap.mmap(-1, size + mmap.PAGESIZE), np.uint8)
    guard = ctypes.c_void_p(pages[size:].ctypes.data)
    assert ctypes.CDLL(None).mprotect(guard, mmap.PAGESIZE, 0) == 0
    return pages[:size]


def main(build, seed):
    library, rng = polyops(build), np.random.default_rng(seed)
    source, sink = before_guard(PAST_THE_CACHE), before_guard(PAST_THE_CACHE)
    source.view(np.int32)[:] = rng.integers(2**30, size=source.size // 4, dtype=np.int32)

    def check(dtype, planes, rows, length, context=None):
        count = math.prod((planes, rows, length))
        a = source.view(dtype)[-count:].reshape(planes, length, rows).swapaxes(1, 2)
        b = rng.integers(1000, size=length).astype(dtype)
        out = sink.view(dtype)[-count:].reshape(a.shape)
        assert library.call("sub", a, b, out, context=context) == OK
        assert np.array_equal(out, a - b), (dtype, a.shape)

    for dtype, rows, length in itertools.product(("i4", "i8"), range(2, 10), range(2, 10)):
        check(dtype, rng.integers(32, 600), rows, length)

    # Streamed tiles of 16 rows, with remainders too few for a block and just enough for one.
    with library.context(2) as threads:
        for dtype, rows, context in (("i4", 49, None), ("i4", 36, threads), ("i8", 4097, None)):
            length = rng.integers(40, 257)
            planes = source.view(dtype).size // (rows * length)
            check(dtype, planes, rows, length, context)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
