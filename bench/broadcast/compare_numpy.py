"""polyops through ctypes, on DLTensors that are made beforehand, beside NumPy with `out=`."""

import ctypes
import math
import random
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from harness.compare import Suite
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]

KERNELS = [
    ("add", np.add, "float32"),
    ("sub", np.subtract, "float64"),
    ("mul", np.multiply, "uint8"),
    ("maximum", np.maximum, "float16"),
]

_capsule_pointer = ctypes.pythonapi.PyCapsule_GetPointer
_capsule_pointer.restype = ctypes.c_void_p
_capsule_pointer.argtypes = (ctypes.py_object, ctypes.c_char_p)


def shapes(rng: random.Random, elements: int) -> Iterator[tuple[str, Shape, Shape]]:
    root = math.isqrt(elements)
    n = rng.randint(max(root * 2 // 3, 2), root * 3 // 2)
    m = elements // n
    yield "same shape", (m, n), (m, n)
    yield "scalar", (m, n), ()
    yield "row", (m, n), (n,)
    yield "column", (m, n), (m, 1)
    yield "outer", (m, 1), (1, n)
    yield "transposed", (m, n), (m, n)
    if elements > 10_000:
        side, channels, few = rng.randint(7, 14), 8 * rng.randint(2, 8), rng.randint(2, 7)
        batch = elements // (side * side * channels)
        yield "NCHW bias", (batch, channels, side, side), (channels, 1, 1)
        yield "NHWC bias", (batch, side, side, channels), (channels,)
        yield "short row", (elements // few, few), (few,)
        yield "short outer", (elements // few, 1), (1, few)


def compare(suite: Suite, group: str, name: str, ours: Any, ufunc: Any, a: Array, b: Array) -> None:
    expected = ufunc(a, b)
    out = np.zeros(expected.shape, expected.dtype)
    capsules = [array.__dlpack__() for array in (a, b, out)]
    # ctypes passes these as they are. It would convert a c_void_p again on every call.
    addresses = [_capsule_pointer(capsule, b"dltensor") for capsule in capsules]
    tensors = [ctypes.byref(ctypes.c_char.from_address(address)) for address in addresses]
    if ours(None, *tensors) != 0 or not np.array_equal(out, expected):
        raise SystemExit(f"{name}: polyops gave a wrong result")
    peers = {"NumPy": partial(ufunc, a, b, out)}
    suite.compare(group, name, partial(ours, None, *tensors), peers, seconds=0.01)


def main() -> None:
    suite = Suite()
    suite.note_version("NumPy", np.__version__)
    library = ctypes.CDLL(str(suite.build / "kernels/libpolyops.so"))
    rng, values = random.Random(suite.seed), np.random.default_rng(suite.seed)
    sizes = [("16 elements", 16, 1), ("in cache", 30_000, len(KERNELS)), ("in memory", 16 << 20, 1)]
    for label, elements, kernels in sizes:
        for kernel, ufunc, dtype in KERNELS[:kernels]:
            for kind, *pair in shapes(rng, elements):
                a, b = (np.array(values.integers(0, 99, s, np.uint8), dtype) for s in pair)
                if kind == "transposed":
                    a = a.reshape(a.shape[::-1]).T
                name = f"{kernel} {dtype} {kind} {a.shape}, {b.shape}"
                ours = getattr(library, f"polyops_{kernel}")
                compare(suite, f"Broadcast from Python, {label}", name, ours, ufunc, a, b)
    suite.finish()


if __name__ == "__main__":
    main()
