"""Finding the contiguous part of an array that an index names, by NumPy's rules."""

import math
import operator
from typing import Any, NamedTuple


class Part(NamedTuple):
    first: int  # in elements
    shape: tuple[int, ...]
    is_element: bool  # NumPy would give a scalar


def _position(item: Any, side: int, axis: int) -> int:
    try:
        position = None if isinstance(item, bool) else operator.index(item)
    except TypeError:
        position = None
    if position is None:
        raise IndexError(
            f"an Array's indices are integers, slices, ... and None, not {item!r:.200}"
        )
    if not -side <= position < side:
        raise IndexError(f"index {position} is out of bounds for axis {axis} with size {side}")
    return position % side


def part_at(shape: tuple[int, ...], index: Any) -> Part:
    given = list(index) if isinstance(index, tuple) else [index]
    ellipses = [place for place, item in enumerate(given) if item is ...]
    unnamed = len(shape) - sum(item is not None and item is not ... for item in given)
    if unnamed < 0 or len(ellipses) > 1:
        raise IndexError(f"{index!r:.200} is too many indices for the shape {shape}")
    place = ellipses[0] if ellipses else len(given)
    given[place : place + 1] = [slice(None)] * unnamed

    first, axis, sides, strides = 0, 0, [], []
    for item in given:
        if item is None:
            sides.append(1)
            strides.append(0)
            continue
        stride = math.prod(shape[axis + 1 :])
        if isinstance(item, slice):
            chosen = range(shape[axis])[item]
            first += chosen.start * stride
            sides.append(len(chosen))
            strides.append(chosen.step * stride)
        else:
            first += _position(item, shape[axis], axis) * stride
        axis += 1

    if 0 in sides:
        return Part(0, tuple(sides), False)
    for axis, side in enumerate(sides):
        if side > 1 and strides[axis] != math.prod(sides[axis + 1 :]):
            raise IndexError(
                f"{index!r} is not a contiguous part of the shape {shape}, as a view must be"
            )
    return Part(first, tuple(sides), not sides and not ellipses)
