"""The results that the specification allows, as a range for each case."""

from typing import NamedTuple

import numpy as np
from exact import Real, rounded, ulp


def ranks(values):
    """Integers in the order of the values, with -0 below +0 and every NaN last."""
    if values.dtype.kind != "f":
        return values
    bits = values.view(f"i{values.itemsize}")
    last = np.iinfo(bits.dtype).max
    size = bits & last
    infinity = np.array(np.inf, values.dtype).view(bits.dtype)
    return np.where(size > infinity, last, size ^ (bits >> (8 * values.itemsize - 1)))


class Allowed(NamedTuple):
    dtype: np.dtype
    low: np.ndarray  # ranks
    high: np.ndarray

    def map(self, rearrange):
        return Allowed(self.dtype, rearrange(self.low), rearrange(self.high))

    def unless(self, undefined):
        """Allows anything in those cases."""
        limits = np.iinfo(self.low.dtype)
        low = np.where(undefined, limits.min, self.low)
        return Allowed(self.dtype, low, np.where(undefined, limits.max, self.high))

    def refuses(self, values):
        found = ranks(values)
        return (found < self.low) | (found > self.high)

    def describe(self, at):
        ends = np.array([self.low[at], self.high[at]])
        if self.dtype.kind == "f":
            ends = np.where(ends < 0, ends ^ np.iinfo(ends.dtype).max, ends).view(self.dtype)
        return " to ".join(dict.fromkeys(map(repr, ends.tolist())))


def between(low, high):
    return Allowed(low.dtype, ranks(low), ranks(high))


def exactly(values):
    return between(values, values)


def nearest(x, dtype, mode="rte"):
    return exactly(rounded(x, dtype, mode))


def within(x, dtype, error):
    """Up to `error` from x. An infinity counts as the number after the greatest."""
    x = np.asarray(x, Real)
    best, beyond = rounded(x, dtype), np.ldexp(Real(1), np.finfo(dtype).maxexp)
    low = np.where(x - error <= -beyond, -np.inf, rounded(x - error, dtype, "rtp"))
    high = np.where(x + error >= beyond, np.inf, rounded(x + error, dtype, "rtn"))
    low, high = (np.where(np.isfinite(x), end, best) for end in (low, high))
    low, high = np.minimum(low, best), np.maximum(high, best)
    return between(np.where(low == 0, -0.0, low), np.where(high == 0, 0.0, high))


def within_ulps(x, dtype, ulps, prescribed=False):
    """The sign must be right, and so must a zero and whatever is `prescribed`."""
    x = np.asarray(x, Real)
    loose = within(x, dtype, ulps * ulp(np.nextafter(x, Real(0)), dtype))
    low = np.where(np.signbit(x), loose.low, np.maximum(loose.low, 0))
    high = np.where(np.signbit(x), np.minimum(loose.high, -1), loose.high)
    best, strict = ranks(rounded(x, dtype)), prescribed | (x == 0) | np.isnan(x)
    return Allowed(loose.dtype, np.where(strict, best, low), np.where(strict, best, high))
