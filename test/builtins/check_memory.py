"""The loads and stores of vectors and of halves.

Each case has room for two vectors and a little more, and an offset of 0 or 1. Unless the function
needs alignment, its pointer is one element into that room. A store must leave the rest alone.
"""

import functools

import numpy as np
from allowed import exactly
from calls import Call, Memory, check, rotations
from exact import ROUNDINGS, rounded
from inputs import cases, random_bits

HALF = np.dtype(np.float16)


def place(overload, values, effort):
    """Gives the offsets, the room without the values and with them, and the elements skipped."""
    width, count = values.shape
    is_aligned = "a_half" in overload.name
    stride, skip = (width + (width == 3), 0) if is_aligned else (width, 1)
    offsets = np.random.default_rng(effort.seed).integers(0, 2, (1, count))
    empty = np.full((2 * (stride + skip), count), 77, values.dtype)
    filled = empty.copy()
    np.put_along_axis(filled, skip + offsets * stride + np.arange(width)[:, None], values, axis=0)
    return offsets.astype(np.uint64), empty, filled, skip


def load(overload, stored, loaded, effort):
    offsets, _, filled, skip = place(overload, stored, effort)
    return Call(overload, [offsets, Memory(filled, skip=skip)], exactly(loaded))


def store(overload, given, stored, effort):
    offsets, empty, filled, skip = place(overload, stored, effort)
    return Call(overload, [given, offsets, Memory(empty, exactly(filled), skip)], None)


@check("vload vstore")
def move(overload, effort):
    rng = np.random.default_rng(effort.seed)
    bits = random_bits(rng, overload.parameters[-1].dtype, (overload.width, 256))
    return (load if overload.function == "vload" else store)(overload, bits, bits, effort)


@check("vload_half vloada_half")
def load_halves(overload, effort):
    halves = rotations(*cases((HALF,), effort))[: overload.width]
    return load(overload, halves, halves.astype(np.float32), effort)


@functools.lru_cache(maxsize=1)
def narrowed(dtype, mode, effort):
    [values] = cases((dtype,), effort)
    return rotations(values), rotations(rounded(values, HALF, mode))


def store_halves(mode, overload, effort):
    given, stored = narrowed(overload.parameters[0].dtype, mode, effort)
    return store(overload, given[: overload.width], stored[: overload.width], effort)


check("vstore_half vstorea_half")(functools.partial(store_halves, "rte"))
for mode in ROUNDINGS:
    check(f"vstore_half_{mode} vstorea_half_{mode}")(functools.partial(store_halves, mode))
