"""A call of one overload on many cases, and the way from a rule for scalars to such calls."""

import functools
from typing import NamedTuple

import numpy as np
from allowed import Allowed
from declarations import Overload
from inputs import cases


class Memory(NamedTuple):
    """What a pointer points into, with a row for each element. It points `skip` elements in."""

    before: np.ndarray
    after: Allowed | None = None
    skip: int = 0


class Call(NamedTuple):
    """Each array has a row for each element of its vector, and a column for each case."""

    overload: Overload
    arguments: list[np.ndarray | Memory]
    result: Allowed | None

    @property
    def count(self):
        return self.arguments[0].shape[1]


# For each function, what makes a Call of an overload and an Effort.
CHECKS = {}


def check(names):
    def register(make_call):
        CHECKS.update(dict.fromkeys(names.split(), make_call))
        return make_call

    return register


def rotations(values):
    """Sixteen rows, each a sixteenth further on, so that every element meets every case."""
    windows = np.lib.stride_tricks.sliding_window_view(np.tile(values, 2), len(values))
    return windows[: len(values) : len(values) // 16]


@functools.lru_cache(maxsize=2)
def table(rule, dtypes, shared, result_dtype, effort):
    """The reference is computed once for all widths. A scalar beside vectors serves all rows."""
    columns = [
        np.tile(column[: len(column) // 16], 16) if is_shared else column
        for column, is_shared in zip(cases(dtypes, effort), shared, strict=True)
    ]
    results = rule(result_dtype, *columns)
    results = [results] if isinstance(results, Allowed) else results
    return [rotations(column) for column in columns], [r.map(rotations) for r in results]


def by_element(rule, overload, effort):
    """`rule(result's dtype, *arguments)` gives what is Allowed, and for a pointer a second one."""
    values = [type for type in overload.parameters if not type.space]
    shared = tuple(type.width < overload.width for type in values)
    dtypes = tuple(type.dtype for type in values)
    columns, results = table(rule, dtypes, shared, overload.result.dtype, effort)
    result, *stored = (allowed.map(lambda rows: rows[: overload.width]) for allowed in results)
    arguments = [rows[: type.width] for rows, type in zip(columns, values, strict=True)]
    memory = [Memory(np.full(after.low.shape, 77, after.dtype), after) for after in stored]
    return Call(overload, arguments + memory, result)


def elementwise(name):
    def register(rule):
        CHECKS[name] = functools.partial(by_element, rule)
        return rule

    return register
