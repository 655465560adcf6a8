"""The mathematical and common functions, after the chapter on numerical compliance of OpenCL C."""

import ctypes
import functools

import numpy as np
from allowed import between, exactly, nearest, within, within_ulps
from calls import elementwise
from exact import PI, Real, mpfr, rounded, ulp

# The greatest error in ulps: for floats and doubles, and for halves.
ULPS = {
    "acos acosh asin asinh cos cosh cospi hypot sin sinh sinpi": (4, 2),
    "acospi asinpi atan atanh atanpi tan tanh": (5, 2),
    "atan2 atan2pi tanpi": (6, 2),
    "cbrt log1p degrees radians": (2, 2),
    "erf erfc pow pown powr rootn tgamma": (16, 4),
    "exp exp2 exp10 expm1 log log2 log10": (3, 2),
    "rsqrt": (2, 1),
}

OTHERWISE_COMPUTED = {
    "degrees": lambda x: x.astype(Real) * (180 / PI),
    "radians": lambda x: x.astype(Real) * (PI / 180),
    "divide": functools.partial(mpfr, "div"),
    "pown": functools.partial(mpfr, "pow_si"),
    "powr": lambda x, y: np.where(np.isnan(y), np.nan, mpfr("powr", x, y)),
    "recip": lambda x: mpfr("div", np.ones_like(x), x),
    "rootn": functools.partial(mpfr, "rootn_si"),
    "rsqrt": lambda x: np.where(x == 0, 1 / x, mpfr("rec_sqrt", x)),
    "tgamma": functools.partial(mpfr, "gamma"),
}


def true_value(name, *arguments):
    return OTHERWISE_COMPUTED.get(name, functools.partial(mpfr, name))(*arguments)


def approximation(name, ulps, dtype, *arguments):
    """C99 and OpenCL prescribe the results for zeros and infinities, and the powers of 1."""
    prescribed = np.any([(x == 0) | np.isinf(x) for x in arguments], axis=0)
    if name in ("pow", "powr"):
        prescribed |= arguments[0] == 1
    bound = ulps[dtype == np.float16]
    return within_ulps(true_value(name, *arguments), dtype, bound, prescribed)


for names, ulps in ULPS.items():
    for name in names.split():
        elementwise(name)(functools.partial(approximation, name, ulps))


def half_precision(name, dtype, x, *others):
    allowed = approximation(name, (8192, None), dtype, x, *others)
    return allowed.unless(np.isfinite(x) & (np.abs(x) > 2**16) & (name in ("cos", "sin", "tan")))


def native(name, dtype, *arguments):
    """The specification has no bound. Ours is 11 bits of the result or of 1, in a modest range."""
    value = true_value(name, *arguments)
    modest = np.all([(np.abs(x) > 2**-10) & (np.abs(x) < 10) for x in arguments], axis=0)
    modest &= np.abs(value) < (10 if name == "tan" else 1e30)
    return within(value, dtype, np.maximum(np.abs(value), 1) * 2**-11).unless(~modest)


ROUGH = "cos divide exp exp2 exp10 log log2 log10 powr recip rsqrt sin sqrt tan"
for name in ROUGH.split():
    elementwise("half_" + name)(functools.partial(half_precision, name))
    elementwise("native_" + name)(functools.partial(native, name))


def correctly_rounded(compute, dtype, *arguments):
    return nearest(compute(*arguments), dtype)


for name, compute in {
    "ceil": np.ceil,
    "copysign": np.copysign,
    "fabs": np.abs,
    "fdim": functools.partial(mpfr, "dim"),
    "floor": np.floor,
    "fma": functools.partial(mpfr, "fma"),
    "fmod": functools.partial(mpfr, "fmod"),
    "ldexp": lambda x, n: np.ldexp(x.astype(Real), np.clip(n, -5000, 5000)),
    "logb": lambda x: np.where(np.isfinite(x) & (x != 0), np.frexp(x)[1] - 1, np.log(np.abs(x))),
    "nan": lambda code: np.full(code.shape, np.nan),
    "nextafter": lambda x, y: np.where(x == y, y, np.nextafter(x, y)),
    "remainder": functools.partial(mpfr, "remainder"),
    "rint": np.rint,
    "round": functools.partial(mpfr, "rint_round"),
    "sign": lambda x: np.where(np.isnan(x), 0, np.copysign(x != 0, x)),
    "step": lambda edge, x: ~(x < edge),
    "trunc": np.trunc,
}.items():
    elementwise(name)(functools.partial(correctly_rounded, compute))


@elementwise("sqrt")
def sqrt(dtype, x):
    root = mpfr("sqrt", x)
    return within_ulps(root, dtype, 3) if dtype == np.float32 else nearest(root, dtype)


def either_zero(value, *arguments):
    """Of two zeros, either may be taken for the greater."""
    ties = np.sum([x == 0 for x in arguments], axis=0) > 1
    open_sign = ties & (value == 0)
    return between(np.where(open_sign, -0.0, value), np.where(open_sign, 0.0, value))


@elementwise("fmax")
def fmax(dtype, x, y):
    return either_zero(np.fmax(x, y), x, y)


@elementwise("fmin")
def fmin(dtype, x, y):
    return either_zero(np.fmin(x, y), x, y)


@elementwise("maxmag")
def maxmag(dtype, x, y):
    return either_zero(np.select([abs(x) > abs(y), abs(y) > abs(x)], [x, y], np.fmax(x, y)), x, y)


@elementwise("minmag")
def minmag(dtype, x, y):
    return either_zero(np.select([abs(x) < abs(y), abs(y) < abs(x)], [x, y], np.fmin(x, y)), x, y)


# These three are for integers too.
@elementwise("max")
def maximum(dtype, x, y):
    return exactly(np.where(x < y, y, x)).unless(~np.isfinite(x) | ~np.isfinite(y))


@elementwise("min")
def minimum(dtype, x, y):
    return exactly(np.where(y < x, y, x)).unless(~np.isfinite(x) | ~np.isfinite(y))


@elementwise("clamp")
def clamp(dtype, x, least, most):
    value = np.fmin(np.fmax(x, least), most)
    allowed = either_zero(value, x, least, most) if dtype.kind == "f" else exactly(value)
    return allowed.unless(least > most)


@elementwise("mad")
def mad(dtype, a, b, c):
    """Fused or not. Halves may be computed as floats, and so be rounded twice."""
    fused, apart = mpfr("fma", a, b, c), mpfr("add", rounded(mpfr("mul", a, b), dtype), c)
    ends = [nearest(x, dtype) for x in (fused, apart, rounded(fused, np.result_type(dtype, "f")))]
    low, high = np.min([end.low for end in ends], 0), np.max([end.high for end in ends], 0)
    return ends[0]._replace(low=low, high=high)


@elementwise("mix")
def mix(dtype, *arguments):
    """The specification's 1e-3 for floats ignores the arguments' size. Up to 1000, this is less."""
    x, y, a = (argument.astype(Real) for argument in arguments)
    size = np.maximum(abs(x), abs(y))
    defined = (a >= 0) & (a <= 1) & (size <= np.finfo(dtype).max / 2)
    return within(x + (y - x) * a, dtype, 4 * ulp(size, dtype)).unless(~defined)


@elementwise("smoothstep")
def smoothstep(dtype, *arguments):
    """Floats may err by 1e-5, and the others by anything. This is less."""
    start, end, x = (argument.astype(Real) for argument in arguments)
    t = np.clip((x - start) / (end - start), 0, 1)
    defined = (start < end) & (end - start <= np.finfo(dtype).max) & ~np.isnan(x)
    return within(t * t * (3 - 2 * t), dtype, 4 * np.finfo(dtype).eps).unless(~defined)


@elementwise("ilogb")
def ilogb(dtype, x):
    limits = np.iinfo(dtype)
    return exactly(
        np.select([x == 0, np.isfinite(x)], [limits.min, np.frexp(x)[1] - 1], limits.max)
    )


@elementwise("frexp")
def frexp(dtype, x):
    fraction, exponent = np.frexp(x)
    return exactly(fraction), exactly(np.where(np.isfinite(x), exponent, 0))


@elementwise("modf")
def modf(dtype, x):
    return tuple(map(exactly, np.modf(x)))


@elementwise("fract")
def fract(dtype, x):
    part = np.minimum(rounded(mpfr("sub", x, np.floor(x)), dtype), 1 - np.finfo(dtype).epsneg)
    part = np.where((x == 0) | np.isinf(x), np.copysign(0, x), np.abs(part))
    return exactly(part), exactly(np.floor(x))


@elementwise("sincos")
def sincos(dtype, x):
    return tuple(approximation(name, (4, 2), dtype, x) for name in ("sin", "cos"))


@elementwise("remquo")
def remquo(dtype, x, y):
    rest, quotient = mpfr("remquo", x, y, second=ctypes.c_long)
    seven_bits = np.where(np.isnan(rest), 0, np.fmod(quotient, 128))
    return nearest(rest, dtype), exactly(seven_bits.astype(np.int32))


@elementwise("lgamma_r")
def lgamma_r(dtype, x):
    """The specification has no bound. Ours is 16 ulps, of 1 for the zeros of a negative x."""
    value, sign = mpfr("lgamma", x, second=ctypes.c_int)
    size = np.maximum(np.abs(value), x < 0)
    allowed = within(value, dtype, np.where(value == 0, 0, 16 * ulp(size, dtype)))
    allowed = allowed._replace(low=np.where(value == 0, 0, allowed.low))
    sign = np.where((x <= 0) & (x == np.floor(x)), 0, sign).astype(np.int32)
    return allowed, exactly(sign).unless(np.isnan(x) | (x == -np.inf))


elementwise("lgamma")(lambda dtype, x: lgamma_r(dtype, x)[0])
