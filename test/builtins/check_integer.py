"""The integer functions, in Python's integers, which do not overflow."""

import functools

import numpy as np
from allowed import exactly
from calls import elementwise


def saturated(value, limits):
    return min(max(value, limits.min), limits.max)


def rotate(t, x, n):
    x, n = x % 2**t.bits, n % t.bits
    return x << n | x >> (t.bits - n)


# Each takes the limits of its first argument's type. The result wraps.
FORMULAS = {
    "abs": lambda t, x: abs(x),
    "abs_diff": lambda t, x, y: abs(x - y),
    "add_sat": lambda t, x, y: saturated(x + y, t),
    "clz": lambda t, x: t.bits - (x % 2**t.bits).bit_length(),
    "ctz": lambda t, x: (x & -x).bit_length() - 1 if x else t.bits,
    "hadd": lambda t, x, y: (x + y) >> 1,
    "mad_hi": lambda t, x, y, z: (x * y >> t.bits) + z,
    "mad_sat": lambda t, x, y, z: saturated(x * y + z, t),
    "mul_hi": lambda t, x, y: x * y >> t.bits,
    "popcount": lambda t, x: (x % 2**t.bits).bit_count(),
    "rhadd": lambda t, x, y: (x + y + 1) >> 1,
    "rotate": rotate,
    "sub_sat": lambda t, x, y: saturated(x - y, t),
    "upsample": lambda t, high, low: high << t.bits | low,
}


def by_formula(formula, dtype, *arguments):
    limits = np.iinfo(arguments[0].dtype)
    values = map(functools.partial(formula, limits), *(x.tolist() for x in arguments))
    return exactly(np.array([value % 2**64 for value in values], np.uint64).astype(dtype))


for name, formula in FORMULAS.items():
    elementwise(name)(functools.partial(by_formula, formula))


@elementwise("mad24")
@elementwise("mul24")
def of_24_bits(dtype, x, y, *addend):
    allowed = by_formula(lambda t, x, y, z=0: x * y + z, dtype, x, y, *addend)
    return allowed.unless((x << 8 >> 8 != x) | (y << 8 >> 8 != y))
