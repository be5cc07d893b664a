"""The four float formats as bit patterns, and errors in units of their last place."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Format:
    name: str
    bits: type
    precision: int
    bias: int
    wide: type
    """Exact enough to be the reference."""

    def decode(self, bits):
        if self.name == "bf16":
            return (bits.astype(np.uint32) << 16).view(np.float32)
        return bits.view(f"f{bits.itemsize}")

    def encode(self, values):
        """A value nearby: for making inputs, not references."""
        with np.errstate(all="ignore"):
            if self.name == "bf16":
                return (np.asarray(values, np.float32).view(np.uint32) >> 16).astype(np.uint16)
            return np.asarray(values).astype(f"f{np.dtype(self.bits).itemsize}").view(self.bits)

    def random(self, rng, count):
        return np.frombuffer(rng.bytes(count * np.dtype(self.bits).itemsize), self.bits)

    def specials(self):
        """Zeros, the ends of the subnormal and normal ranges, one, infinities and NaN."""
        unit = 1 << (self.precision - 1)
        one, infinity = self.bias * unit, (2 * self.bias + 1) * unit
        sizes = [0, 1, unit - 1, unit, one - 1, one, one + 1, infinity - 1, infinity, infinity + 1]
        sign = infinity + unit
        return np.array([*sizes, sign - 1, *(sign + size for size in sizes)], self.bits)

    def ulp_errors(self, bits, exact):
        """Infinity counts as the power of two after the largest number. A wrong NaN or sign is
        infinitely wrong."""
        with np.errstate(all="ignore"):
            limit = np.ldexp(self.wide(1), self.bias + 1)
            found = np.clip(self.decode(bits).astype(self.wide), -limit, limit)
            exact = np.clip(exact, -limit, limit)
            exponent = np.clip(np.frexp(exact)[1], 2 - self.bias, self.bias + 1)
            exponent[exact == 0] = 2 - self.bias
            errors = np.ldexp(np.abs(found - exact), self.precision - exponent)
        errors[np.isnan(errors) | (np.signbit(found) != np.signbit(exact))] = np.inf
        errors[np.isnan(found) & np.isnan(exact)] = 0
        return errors


F16 = Format("f16", np.uint16, 11, 15, np.float64)
BF16 = Format("bf16", np.uint16, 8, 127, np.float64)
F32 = Format("f32", np.uint32, 24, 127, np.float64)
F64 = Format("f64", np.uint64, 53, 1023, np.longdouble)
FORMATS = (F16, BF16, F32, F64)
