"""Builds random kernels into a library, and calls its variants through ctypes."""

import ctypes
import json

import exact_arithmetic as exact
import numpy as np
import yaml
from random_kernels import FUNCTIONS, Kernel, Node, random_kernels

_SCALARS = {"f16": ctypes.c_uint16, "bf16": ctypes.c_uint16}


def lone_function(function, type_):
    return Kernel({"x": type_}, {}, {"y": Node(function, type_, (Node("name", type_, (), "x"),))})


def build(project, seed, *options, targets=""):
    kernels = random_kernels(seed)
    kernels |= {f"{f}_{t}": lone_function(f, t) for f in FUNCTIONS for t in exact.FLOATS}
    spec = {"library": "dice", "kernels": {name: kernel.spec() for name, kernel in kernels.items()}}
    project.write("kernels.yaml", yaml.safe_dump(spec, sort_keys=False, width=1000))
    project.write_cmake(
        f"polyisa_add_library(dice SPEC kernels.yaml SHARED TESTS {targets})", languages="CXX"
    )
    project.configure("-DCMAKE_BUILD_TYPE=Release", *options)
    project.build(timeout=3600)
    return kernels


def _by_value(type_, values):
    stored = exact.to_memory(type_, values)
    if type_ not in exact.PARTS:
        scalar = _SCALARS.get(type_) or np.ctypeslib.as_ctypes_type(stored.dtype)
        return scalar.from_buffer_copy(stored[:1])

    class Complex(ctypes.Structure):
        part = np.ctypeslib.as_ctypes_type(stored.real.dtype)
        _fields_ = (("re", part), ("im", part))

    return Complex.from_buffer_copy(stored[:1])


def stored_type(kernel, name):
    type_ = kernel.lines[name].type
    return "f32" if kernel.reductions.get(name) == "sum" and type_ in ("f16", "bf16") else type_


class Library:
    def __init__(self, path, kernels):
        self.kernels = kernels
        self._library = ctypes.CDLL(str(path))
        self._library.dice_variant.restype = ctypes.c_void_p
        self._library.dice_report.restype = ctypes.c_char_p
        self.targets = json.loads(self._library.dice_report())["kernels"][0]["targets"]

    def can_run(self, target):
        return bool(self._library.dice_variant(b"k0", target.encode()))

    def call(self, name, target, values, length):
        """Maps the outputs' names to their values."""
        kernel = self.kernels[name]
        inputs = [exact.to_memory(t, values[x][:length]) for x, t in kernel.inputs.items()]
        scalars = [_by_value(t, values[x]) for x, t in kernel.scalars.items()]
        types = {output: stored_type(kernel, output) for output in kernel.lines}
        count = 1 if kernel.reductions else length
        outputs = {output: np.full(count, 91, exact.storage(t)) for output, t in types.items()}
        arguments = [
            *(ctypes.c_void_p(array.ctypes.data) for array in inputs),
            *scalars,
            *(ctypes.c_void_p(array.ctypes.data) for array in outputs.values()),
            ctypes.c_size_t(length),
        ]
        address = self._library.dice_variant(name.encode(), target.encode())
        ctypes.CFUNCTYPE(None, *map(type, arguments))(address)(*arguments)
        return {output: exact.from_memory(types[output], outputs[output]) for output in outputs}
