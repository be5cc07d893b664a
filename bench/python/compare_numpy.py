"""polyops through ctypes, on arguments that are made beforehand, beside NumPy with `out=`."""

import ctypes
import math
import random
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from harness.compare import Call, Suite
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]

KERNELS = [
    ("add", np.add, "float32"),
    ("sub", np.subtract, "float64"),
    ("mul", np.multiply, "uint8"),
    ("maximum", np.maximum, "float32"),
]

_capsule_pointer = ctypes.pythonapi.PyCapsule_GetPointer
_capsule_pointer.restype = ctypes.c_void_p
_capsule_pointer.argtypes = (ctypes.py_object, ctypes.c_char_p)


class _Opaque(ctypes.Structure):
    """Whatever lies at an address."""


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


def views(
    rng: random.Random, elements: int, new: Callable[..., Array]
) -> Iterator[tuple[str, Array, Array, Array]]:
    """Slices and transposes, of arrays that `new` makes from their extents."""
    root = math.isqrt(elements)
    n = rng.randint(root * 2 // 3, root * 3 // 2)
    m, step, few = elements // n, rng.randint(2, 5), rng.randint(2, 7)
    many = elements // few

    def spread() -> Array:
        return new(elements * step)[::step]

    yield f"output in steps of {step}", new(elements), new(elements), spread()
    yield f"input in steps of {step}", spread(), new(elements), new(elements)
    yield f"all in steps of {step}", spread(), spread(), spread()
    yield "every other row and column", new(m, n), new(n), new(2 * m, 2 * n)[::2, ::2]
    yield "reversed output", new(elements), new(elements), new(elements)[::-1]
    yield "both transposed", new(n, m).T, new(n, m).T, new(m, n)
    yield "column with gaps", new(many, few), new(many, step)[:, :1], new(many, few)
    yield "few transposed rows", new(many, few).T, new(few, many), new(few, many)
    short = rng.randint(16, 80)
    rows = (elements // short, short)
    yield "short reversed rows", new(*rows)[:, ::-1], new(*rows), new(*rows)
    planes = elements // short // 2
    thin = new(planes, short, 2).swapaxes(1, 2)
    yield "planes of two rows", thin, new(short), new(planes, 2, short)


def as_tensor(array: Array) -> object:
    """ctypes passes this as it is. It would convert a c_void_p again on every call."""
    capsule = array.__dlpack__()
    tensor: Any = _Opaque.from_address(_capsule_pointer(capsule, b"dltensor"))
    tensor.owner = capsule
    return ctypes.byref(tensor)


def as_pointer(array: Array) -> object:
    return ctypes.byref(_Opaque.from_address(array.ctypes.data))


def into(out: Array, ufunc: Any, a: Array, b: Array) -> Call:
    """A third argument is quicker than a keyword, except where NumPy warns of it."""
    return partial(ufunc, a, b, out=out) if ufunc is np.maximum else partial(ufunc, a, b, out)


class Comparison:
    def __init__(self) -> None:
        self.suite = Suite()
        self.library = ctypes.CDLL(str(self.suite.build / "kernels/libpolyops.so"))
        self.rng = random.Random(self.suite.seed)
        self._values = np.random.default_rng(self.suite.seed)

    def operand(self, shape: Shape, dtype: str) -> Array:
        """Whole numbers so small that any order of summation is exact."""
        return np.array(self._values.integers(0, 99, shape, np.uint8), dtype)

    def race(self, group: str, name: str, ours: Call, numpy: Call, out: Array) -> None:
        numpy()
        expected = out.copy()
        out.fill(0)
        ours()
        if not np.array_equal(out, expected):
            raise SystemExit(f"{name}: polyops gave a wrong result")
        self.suite.compare(group, name, ours, {"NumPy": numpy}, seconds=0.01)

    def flat(self, label: str, kernel: str, ufunc: Any, dtype: str, n: int) -> None:
        a, b, out = (self.operand((n,), dtype) for _ in range(3))
        name = f"{kernel}_{a.dtype.kind}{8 * a.itemsize}"
        function = getattr(self.library, f"polyops_{name}")
        function.restype = None
        ours = partial(function, *map(as_pointer, (a, b, out)), ctypes.c_size_t.from_param(n))
        self.race(f"Flat from Python, {label}", f"{name} {n}", ours, into(out, ufunc, a, b), out)

    def broadcasts(self, label: str, kernel: str, ufunc: Any, dtype: str, elements: int) -> None:
        function = getattr(self.library, f"polyops_{kernel}")
        for kind, *pair in shapes(self.rng, elements):
            a, b = (self.operand(shape, dtype) for shape in pair)
            if kind == "transposed":
                a = a.reshape(a.shape[::-1]).T
            out = np.zeros(np.broadcast_shapes(*pair), dtype)
            ours = partial(function, None, *map(as_tensor, (a, b, out)))
            name = f"{kernel} {dtype} {kind} {a.shape}, {b.shape}"
            self.race(f"Broadcast from Python, {label}", name, ours, into(out, ufunc, a, b), out)

    def strided(self, label: str, dtype: str, elements: int) -> None:
        for kind, a, b, out in views(self.rng, elements, lambda *shape: self.operand(shape, dtype)):
            ours = partial(self.library.polyops_add, None, *map(as_tensor, (a, b, out)))
            name = f"add {dtype} {kind} {out.shape}"
            self.race(f"Slices from Python, {label}", name, ours, into(out, np.add, a, b), out)

    def product(self, least: int, most: int, dtype: str) -> None:
        m, n, k = (self.rng.randint(least, most) for _ in range(3))
        a, b, c = (self.operand(shape, dtype) for shape in ((m, k), (k, n), (m, n)))
        ours = partial(self.library.polyops_matmul, None, *map(as_tensor, (a, b, c)), None)
        group = f"Matrix products from Python, sides from {least} to {most}"
        self.race(group, f"{dtype} {m}x{n}x{k}", ours, partial(np.dot, a, b, c), c)


def main() -> None:
    comparison = Comparison()
    comparison.suite.note_version("NumPy", np.__version__)
    for label, least in (("short odd lengths", 16), ("in cache", 16 << 10), ("in memory", 8 << 20)):
        for kernel in KERNELS:
            comparison.flat(label, *kernel, comparison.rng.randrange(least, 2 * least) | 1)
    sizes = [("16 elements", 16, 1), ("in cache", 30_000, len(KERNELS)), ("in memory", 16 << 20, 1)]
    for label, elements, kernels in sizes:
        for kernel in KERNELS[:kernels]:
            comparison.broadcasts(label, *kernel, elements)
    for dtype in ("float32", "float64"):
        comparison.strided("in cache", dtype, 30_000)
    comparison.strided("in memory", "float32", 4 << 20)
    for least, most in ((2, 16), (17, 128), (129, 1024)):
        for dtype in ("float32", "float64") * 3:
            comparison.product(least, most, dtype)
    comparison.suite.finish()


if __name__ == "__main__":
    main()
