"""The first product after loading finds the kernels, and still gives the bits of later ones."""

import sys

from support.project import run

SCRIPT = """
import _ctypes, ctypes, random, sys
import numpy as np

pointer = ctypes.pythonapi.PyCapsule_GetPointer
pointer.restype, pointer.argtypes = ctypes.c_void_p, (ctypes.py_object, ctypes.c_char_p)
size, number, address = ctypes.c_size_t, ctypes.c_float, ctypes.c_void_p
rng, values = random.Random(1), np.random.default_rng(1)

def matrix(rows, columns, transposed, dtype):
    stored = values.random((columns, rows) if transposed else (rows, columns), dtype)
    return stored.T if transposed else stored

def sgemm(library):
    return library.polyops_sgemm(
        trans_a, trans_b, size(m), size(n), size(k), number(1),
        address(a.ctypes.data), size(m if trans_a else k),
        address(b.ctypes.data), size(k if trans_b else n),
        number(0), address(c.ctypes.data), size(n))

def matmul(library):
    capsules = [array.__dlpack__() for array in (a, b, c)]
    return library.polyops_matmul(None, *(address(pointer(x, b"dltensor")) for x in capsules), None)

for _ in range(3000):
    m, n, k = (int(301 ** rng.random()) for _ in "mnk")
    trans_a, trans_b = rng.random() < 0.3, rng.random() < 0.3
    multiply, dtype = rng.choice([(sgemm, "f4"), (matmul, "f4"), (matmul, "f8")])
    a, b, c = matrix(m, k, trans_a, dtype), matrix(k, n, trans_b, dtype), matrix(m, n, False, dtype)
    library = ctypes.CDLL(sys.argv[1])
    assert multiply(library) == 0
    first = c.tobytes()
    assert multiply(library) == 0
    if c.tobytes() != first:
        print(multiply.__name__, dtype, m, n, k, trans_a, trans_b)
    _ctypes.dlclose(library._handle)
"""


def test_the_first_product_gives_the_bits_of_the_second(polyops_build):
    assert run(sys.executable, "-c", SCRIPT, polyops_build / "kernels/libpolyops.so").stdout == ""
