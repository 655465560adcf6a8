"""The geometric functions. x87 reals have the range for any square, and 11 bits to spare."""

import numpy as np
from allowed import within, within_ulps
from calls import Call, check
from exact import Real
from inputs import one_of, random_values, real_edges

# The greatest error in ulps is a + b * width. These are (a, b) for halves, floats and doubles.
ULPS = {
    "distance": {"half": (0, 2), "float": (2.5, 2), "double": (5.5, 2)},
    "length": {"half": (0.25, 0.5), "float": (2.75, 0.5), "double": (5.5, 1)},
    "normalize": {"half": (1, 1), "float": (2, 1), "double": (4.5, 1)},
    "fast_distance": {"float": (8191.5, 2)},
    "fast_length": {"float": (8191.5, 1)},
    "fast_normalize": {"float": (8192, 1)},
}


def vectors(overload, effort):
    """A case has elements that are all edges, all random, all of one size, or mostly zeros."""
    type, rng = overload.parameters[0], np.random.default_rng(effort.seed)
    count = 4096 + effort.random_cases // 1024 * 1024
    shape = (len(overload.parameters), type.width, count)
    edges = rng.choice(real_edges(type.dtype, 2), shape)
    alike = (random_values(rng, type.dtype, count) * rng.uniform(-1, 1, shape)).astype(type.dtype)
    sparse = one_of(rng, edges, np.zeros_like(edges), -np.zeros_like(edges))
    kinds = [edges, random_values(rng, type.dtype, shape), alike, sparse]
    return list(np.choose(rng.integers(0, len(kinds), count), kinds))


def total(x):
    return np.sum(x, axis=0, keepdims=True)


def direction(p):
    p = np.where(total(np.isinf(p)) > 0, np.where(np.isinf(p), np.sign(p), 0 * p), p)
    return np.where(total(p != 0) == 0, p, p / np.sqrt(total(p * p)))


@check(" ".join(ULPS))
def measure(overload, effort):
    arguments, type = vectors(overload, effort), overload.parameters[0]
    p = arguments[0].astype(Real) - (arguments[1] if len(arguments) == 2 else 0)
    squares = total(p * p)
    value = direction(p) if overload.name.endswith("normalize") else np.sqrt(squares)
    least, each = ULPS[overload.name][type.element]
    allowed = within_ulps(value, type.dtype, least + each * type.width)
    if overload.name.startswith("fast_"):
        info = np.finfo(type.dtype)
        in_range = (squares >= info.tiny) & (squares < info.max / 2)
        allowed = allowed.unless(~in_range & (squares != 0))
    return Call(overload, arguments, allowed)


@check("dot cross")
def product(overload, effort):
    arguments, type = vectors(overload, effort), overload.parameters[0]
    a, b = (x.astype(Real) for x in arguments)
    if overload.name == "dot":
        value, operations = total(a * b), 2 * type.width - 1
    else:
        a, b = a[:3], b[:3]
        value, operations = np.cross(a, b, axis=0), 3
    info, square = np.finfo(type.dtype), np.fmax.reduce(np.abs([*a, *b])) ** 2
    error = operations * (square * info.eps + Real(info.smallest_subnormal) / 2)
    error, undefined = np.broadcast_arrays(error, square * type.width > info.max, value)[:2]
    if overload.result.width == 4:  # a cross product's last element is zero
        value, error, undefined = (np.pad(x, [(0, 1), (0, 0)]) for x in (value, error, undefined))
    return Call(overload, arguments, within(value, type.dtype, error).unless(undefined))
