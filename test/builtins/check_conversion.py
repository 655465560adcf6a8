"""The convert_ functions."""

import functools

import numpy as np
from allowed import exactly, nearest
from calls import elementwise
from exact import ROUNDINGS, Real


def convert(saturates, mode, dtype, x):
    if dtype.kind == "f":
        return nearest(x, dtype, mode or "rte")
    if x.dtype.kind != "f" and not saturates:
        return exactly(x.astype(dtype))
    limits = np.iinfo(dtype)
    whole = ROUNDINGS[mode or "rtz"](x.astype(Real))
    in_range = np.where(np.isnan(whole), 0, np.clip(whole, Real(limits.min), Real(limits.max)))
    return exactly(in_range.astype(dtype)).unless((in_range != whole) & (not saturates))


for saturation in ("", "_sat"):
    for mode in ("", *ROUNDINGS):
        name = f"convert{saturation}_{mode}".rstrip("_")
        elementwise(name)(functools.partial(convert, bool(saturation), mode))
