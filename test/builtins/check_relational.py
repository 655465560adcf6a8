"""The functions that compare, and those that choose bits or elements."""

import functools

import numpy as np
from allowed import exactly
from calls import CHECKS, Call, by_element, check, rotations
from inputs import cases, random_bits

RELATIONS = {
    "isequal": np.equal,
    "isfinite": np.isfinite,
    "isgreater": np.greater,
    "isgreaterequal": np.greater_equal,
    "isinf": np.isinf,
    "isless": np.less,
    "islessequal": np.less_equal,
    "islessgreater": lambda x, y: (x < y) | (x > y),
    "isnan": np.isnan,
    "isnormal": lambda x: np.isfinite(x) & (np.abs(x) >= np.finfo(x.dtype).tiny),
    "isnotequal": np.not_equal,
    "isordered": lambda x, y: ~np.isnan(x) & ~np.isnan(y),
    "isunordered": lambda x, y: np.isnan(x) | np.isnan(y),
    "signbit": np.signbit,
}


@functools.cache
def relation_rule(name, truth):
    return lambda dtype, *arguments: exactly(truth * RELATIONS[name](*arguments).astype(dtype))


@check(" ".join(RELATIONS))
def relation(overload, effort):
    truth = 1 if overload.width == 1 else -1
    return by_element(relation_rule(overload.name, truth), overload, effort)


def bits_of(x):
    return x.view(f"u{x.itemsize}")


def bitselect(dtype, *arguments):
    a, b, c = map(bits_of, arguments)
    return exactly(a & ~c | b & c)


CHECKS["bitselect"] = functools.partial(by_element, bitselect)


def select_if_not_zero(dtype, a, b, c):
    return exactly(np.where(c != 0, b, a))


def select_by_top_bit(dtype, a, b, c):
    return exactly(np.where(c.view(f"i{c.itemsize}") < 0, b, a))


@check("select")
def select(overload, effort):
    rule = select_if_not_zero if overload.width == 1 else select_by_top_bit
    return by_element(rule, overload, effort)


@check("any all")
def any_or_all(overload, effort):
    """Most cases have only one or two elements that differ from the rest in sign."""
    [type] = overload.parameters
    x = rotations(*cases((type.dtype,), effort))[: type.width]
    rng = np.random.default_rng(effort.seed)
    negative = (rng.random(x.shape) < 1 / (type.width + 1)) ^ (rng.random(x.shape[1]) < 0.5)
    x = np.where((x < 0) == negative, x, ~x)
    answer = getattr(np, overload.name)(negative, axis=0, keepdims=True)
    return Call(overload, [x], exactly(answer.astype(np.int32)))


@check("shuffle shuffle2")
def shuffle(overload, effort):
    rng = np.random.default_rng(effort.seed)
    *sources, mask = (random_bits(rng, t.dtype, (t.width, 1024)) for t in overload.parameters)
    elements = np.concatenate(sources)
    chosen = np.take_along_axis(elements, (mask % len(elements)).astype(int), axis=0)
    return Call(overload, [*sources, mask], exactly(chosen))
