"""Exact arithmetic on arrays of x87 reals, whose 64 bits hold every value of every OpenCL type.

A result that does not fit is rounded to odd, so that rounding it again to a double or less gives
what rounding the true value would.
"""

import ctypes
import functools

import numpy as np

Real = np.longdouble
assert np.finfo(Real).nmant == 63
PI = Real("3.14159265358979323846264338327950288")

MPFR = ctypes.CDLL("libmpfr.so.6")
TOWARD_ZERO = 1


class Number(ctypes.Structure):
    """An mpfr_t."""

    _fields_ = [("fields", ctypes.c_long * 4)]


class LongDouble(ctypes.c_longdouble):
    """As a subclass, it is not cut to a Python float when a function returns it."""


MPFR.mpfr_get_ld.restype = LongDouble


@functools.cache
def register(index):
    number = ctypes.pointer(Number())
    MPFR.mpfr_init2(number, ctypes.c_long(64))
    return number


def mpfr(name, *arguments, second=None):
    """Applies mpfr_NAME. With `second`, the C type of a second result, it gives that too."""
    function, result = getattr(MPFR, "mpfr_" + name), register(0)
    extra = second() if second else None
    head = (result, ctypes.byref(extra)) if second else (result,)
    registers = [register(i + 1) for i in range(len(arguments))]
    values, inexact, extras = [], [], []
    for case in zip(*(argument.tolist() for argument in arguments), strict=True):
        operands = []
        for value, number in zip(case, registers, strict=True):
            if isinstance(value, int):
                operands.append(ctypes.c_long(value))
            else:
                MPFR.mpfr_set_d(number, ctypes.c_double(value), TOWARD_ZERO)
                operands.append(number)
        inexact.append(function(*head, *operands, TOWARD_ZERO) != 0)
        values.append(bytes(MPFR.mpfr_get_ld(result, TOWARD_ZERO)))
        if second:
            extras.append(extra.value)
    words = np.frombuffer(b"".join(values), np.uint64).copy()
    words[::2] |= np.array(inexact)
    return (words.view(Real), np.array(extras)) if second else words.view(Real)


def ulp(x, dtype):
    """The distance between the numbers of `dtype` from x outwards."""
    info = np.finfo(dtype)
    exponent = np.frexp(np.clip(np.abs(x), info.tiny, info.max))[1]
    return np.ldexp(Real(1), exponent - 1 - info.nmant)


ROUNDINGS = {"rte": np.rint, "rtz": np.trunc, "rtp": np.ceil, "rtn": np.floor}


def rounded(x, dtype, mode="rte"):
    x = np.asarray(x, Real)
    step, most = ulp(x, dtype), Real(np.finfo(dtype).max)
    result = ROUNDINGS[mode](x / step) * step
    lowest = -most if mode in ("rtz", "rtp") else -np.inf
    highest = most if mode in ("rtz", "rtn") else np.inf
    return np.where(np.isinf(x), x, np.clip(result, lowest, highest)).astype(dtype)
