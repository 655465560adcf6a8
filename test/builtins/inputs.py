"""Arguments: the edges of each type in every combination, and then seeded random values."""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np
from exact import PI, Real, rounded

GROUP = 64  # every number of cases is a multiple of this


class Effort(NamedTuple):
    random_cases: int
    exhausts_16_bits: bool  # one argument of 16 bits, or two of 8
    seed: int = 1


def with_neighbours(values, dtype):
    values = rounded(values, dtype)
    near = [np.nextafter(values, dtype.type(end)) for end in (0, np.inf)]
    return np.unique(np.concatenate([values, *near]))


def real_edges(dtype, arity):
    info = np.finfo(dtype)
    sizes = [0, info.smallest_subnormal, 0.5, 1, 3, info.max, np.inf]
    if arity <= 2:
        sizes += [info.tiny, info.tiny - info.smallest_subnormal, 3 * info.smallest_subnormal]
        sizes += [1 - info.epsneg, 1 + info.eps, 0.1, 1.5, 2, 2.5, 10, 127, 1 / info.eps + 1]
        sizes += [2 / info.eps, info.max / 2, np.sqrt(info.max), np.sqrt(info.tiny)]
    if arity == 1:
        sizes += [n / 4 for n in range(24)] + [PI * n / 4 for n in range(1, 17)]
        sizes += [10.0**n for n in range(-10, 11)] + [6400, 65520, 35.04, 171.62]
        for bits in (7, 8, 11, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64):
            sizes += [Real(2**bits) + step for step in (-1, -0.5, 0, 0.5, 1)]
        for other in map(np.finfo, (np.float16, np.float32, np.float64)):
            least, eps = Real(other.smallest_subnormal), Real(other.eps)
            limits = [least / 2, least, 1.5 * least, Real(other.tiny), Real(other.max)]
            sizes += limits + [
                1 + eps / 2,
                1 + 3 * eps / 2,
                np.ldexp(2 - eps / 2, other.maxexp - 1),
            ]
            sizes += [abs(log(limit)) for limit in limits for log in (np.log, np.log2, np.log10)]
            sizes += [np.log(2 * Real(other.max))]
        if dtype == np.float64:  # the nearest of all to a multiple of pi/2
            sizes += [math.ldexp(6381956970095103, 797)]
        sizes = with_neighbours(sizes, dtype)
    sizes = np.array(sizes, dtype)
    return np.concatenate([sizes, -sizes, np.array([np.nan, -np.nan], dtype)])


def integer_edges(dtype, arity):
    info = np.iinfo(dtype)
    values = {0, 1, 2, 5, 7, 2 ** (info.bits // 2), info.max // 2 + 1, info.max - 1, info.max}
    if arity <= 2:
        values |= {3, 4, 24, 127, 130, 150, 277, 1024, 1075, 2098, info.bits - 1, info.bits}
        values |= {2 ** (info.bits // 2) - 1, 2**23 - 1, 2**24 - 1}
    if arity == 1:
        values |= {2**bits + step for bits in range(65) for step in (-1, 0, 1)} | {65504, 65520}
        for bits, digits in itertools.product(range(11, 65), (11, 24, 53)):
            if bits >= digits:  # around the ties of a conversion to a real
                tie = 2 ** (bits - digits)
                values |= {2**bits + n * tie + step for n in (1, 3) for step in (-1, 0, 1)}
    values |= {-value for value in values} | {info.min}
    return np.array(sorted(value for value in values if info.min <= value <= info.max), dtype)


def random_bits(rng, dtype, shape):
    size = np.dtype(dtype).itemsize
    return rng.integers(0, 256**size, shape, f"u{size}")


def quieted(values):
    return np.where(np.isnan(values), np.nan, values) if values.dtype.kind == "f" else values


def one_of(rng, *choices):
    return np.choose(rng.integers(0, len(choices), choices[0].shape), choices)


def random_values(rng, dtype, shape):
    any_value = quieted(random_bits(rng, dtype, shape).view(dtype))
    if dtype.kind != "f":
        shorter = any_value >> rng.integers(0, 8 * dtype.itemsize, shape).astype(dtype)
        return one_of(rng, any_value, shorter, rng.integers(-40, 40, shape).astype(dtype))
    info = np.finfo(dtype)

    def of_size(least, most):
        return rng.choice([-1, 1], shape) * np.exp2(rng.uniform(least, most, shape))

    choices = (
        any_value,
        rng.uniform(-1, 1, shape),
        rng.uniform(-10, 10, shape),
        rng.uniform(-1.2, 1.2, shape) * info.maxexp,
        of_size(-26, 17),
        of_size(0, min(66, info.maxexp)),
        of_size(info.minexp - info.nmant, info.minexp + 4),
        np.rint(of_size(-1, 12)) / 2 + of_size(-info.nmant - 8, -2),
        np.rint(of_size(0, 14)) * (np.pi / 2),
        1 + of_size(-info.nmant, -1),
    )
    return one_of(rng, *(choice.astype(dtype) for choice in choices))


def related(rng, columns):
    """Makes some of the cases hard ones, whose arguments nearly cancel or give a finite power."""
    first, last = columns[0], columns[-1]
    if first.dtype.kind != "f" or len(columns) == 1:
        return columns
    info, count = np.finfo(first.dtype), len(first)
    power = rng.uniform(info.minexp - info.nmant, info.maxexp, count) / np.log2(np.abs(first))
    if last.dtype.kind != "f":
        hard = [power, rng.integers(-2 * info.maxexp, 2 * info.maxexp, count)]
    elif len(columns) == 2:
        hard = [power, first * rng.uniform(-4, 4, count), first / rng.integers(1, 300, count) * 2]
    else:
        product = first * columns[1]
        hard = [-product, product * info.eps**2, product * rng.uniform(-2, 2, count)]
    return [*columns[:-1], one_of(rng, last, last, *(x.astype(last.dtype) for x in hard))]


@functools.lru_cache(maxsize=32)
def cases(dtypes, effort):
    """An array for each of the types."""
    bits = [8 * dtype.itemsize for dtype in dtypes]
    if sum(bits) <= (16 if effort.exhausts_16_bits else 8):
        every = [np.arange(2**n, dtype=f"u{n // 8}") for n in bits]
        grids = zip(np.meshgrid(*every), dtypes, strict=True)
        return [quieted(grid.ravel().view(dtype)) for grid, dtype in grids]
    rng = np.random.default_rng(effort.seed)
    edges = np.meshgrid(
        *((real_edges if d.kind == "f" else integer_edges)(d, len(dtypes)) for d in dtypes)
    )
    count = effort.random_cases + -(edges[0].size + effort.random_cases) % (16 * GROUP)
    random = related(rng, [random_values(rng, dtype, count) for dtype in dtypes])
    order = rng.permutation(edges[0].size + count)  # so that lanes take different paths
    return [np.append(edge, rest)[order] for edge, rest in zip(edges, random, strict=True)]
