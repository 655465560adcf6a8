"""Rings: arrays that rotate in constant time."""

import ctypes
import operator
import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._library import ARGUMENT, RING, c_text, check, lib, new_handle, sized, text
from .array import Array, packed, plain_dtype, shape_of, size_of
from .lifetime import owned
from .session import Session
from .sharing import view_of

Path = str | os.PathLike[str]
MAX_COPIED_RUNS = 2  # of consecutive indices; the library sends a halo with more to the device


def _c_path(path: Path) -> bytes:
    return c_text(os.fspath(path), "the path")


class Halo:
    """A list of indices for `Ring.gather` and `Ring.scatter`. `Device.halo` makes one.

    It serves any ring of its device that is long enough.
    """

    def __init__(self, session: Session, indices: ArrayLike) -> None:
        given = np.asarray(indices)
        if given.size and (given.dtype.kind not in "iu" or given.min() < 0):
            raise ValueError("a halo's indices are whole numbers from 0 up")
        places = np.ascontiguousarray(given, np.uint64)
        if np.count_nonzero(np.diff(places.ravel()) != 1) >= MAX_COPIED_RUNS:
            session.wait()  # the library's write would wait where Ctrl-C cannot reach
        handle = new_handle(lib.pinion_halo_create, session.handle, places.size, places.ctypes.data)
        self._handle = owned(self, lib.pinion_halo_release, handle)
        self._count = places.size

    def __len__(self) -> int:
        """The number of indices."""
        return self._count

    def __repr__(self) -> str:
        return f"<pinion.Halo of {self._count} places>"


class Ring:
    """An array that rotates in constant time. `Device.ring` makes one.

    A kernel takes it as a plain pointer to `len(ring)` elements. `period` is that length, rounded
    up to what the device can map. `copy_reason` is empty, unless each rotation has to copy the
    ring, and then says why.
    """

    def __init__(self, session: Session, count: int, dtype: DTypeLike, wraps_exactly: bool) -> None:
        element = plain_dtype(dtype)
        self._shape, self._dtype = shape_of(operator.index(count)) + element.shape, element.base
        size_of(self._shape, self._dtype)
        options = ctypes.byref(sized("pinion_ring_options", wraps_exactly=wraps_exactly))
        session.throttle()
        handle = new_handle(
            lib.pinion_ring_create, session.handle, count, element.itemsize, options
        )
        self._session = session
        self._handle = owned(self, lib.pinion_ring_release, handle)
        self._argument = ARGUMENT.pack(RING, handle, 0)
        info = lib.pinion_ring_get_info(handle).contents
        self.period: int = info.period
        self.copy_reason = text(info.copy_reason)

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the elements."""
        return self._dtype

    @property
    def handle(self) -> int:
        """What a kernel would get now, until the next rotation.

        That is a USM pointer or, for a ring that has a `copy_reason`, a `pi_mem`.
        """
        pointer, buffer = ctypes.c_void_p(), ctypes.c_void_p()
        check(lib.pinion_ring_get_handle(self._handle, ctypes.byref(pointer), ctypes.byref(buffer)))
        return pointer.value or buffer.value or 0

    def __len__(self) -> int:
        """The number of elements."""
        return self._shape[0]

    def rotate(self, steps: int) -> None:
        """Moves each element `steps` places up, or down if that is negative, as `np.roll` does.

        Unless the period equals the length, the values that enter at the end are unspecified.
        """
        if self.copy_reason:
            self._session.throttle()
        check(lib.pinion_ring_rotate(self._handle, operator.index(steps) % self.period))

    def _mirror(self) -> NDArray[Any]:
        self._session.wait()
        return view_of(
            self, new_handle(lib.pinion_ring_get_mirror, self._handle), self._shape, self._dtype
        )

    def numpy(self) -> NDArray[Any]:
        """Waits for the device, and gives the elements, in their present order, as a new array."""
        mirror = self._mirror()
        check(lib.pinion_ring_download(self._handle))
        return mirror.copy()

    def write(self, values: ArrayLike) -> None:
        """Waits for the device, and replaces the elements, converting as `Array.write` does."""
        self._mirror()[...] = packed(values, self._shape, self._dtype)
        check(lib.pinion_ring_upload(self._handle))

    def gather(self, halo: Halo) -> Array:
        """A new Array of the elements at the halo's indices. It returns at once."""
        result = Array(self._session, (len(halo), *self._shape[1:]), self._dtype)
        if len(halo):
            self._session.throttle()
            check(lib.pinion_ring_gather(self._handle, halo._handle, result._handle, 0))
        return result

    def scatter(self, halo: Halo, values: Array) -> None:
        """Stores one of the values at each of the halo's indices. It returns at once."""
        wanted = (len(halo), *self._shape[1:])
        if not isinstance(values, Array) or (values.shape, values.dtype) != (wanted, self._dtype):
            raise TypeError(f"values must be an Array {wanted} of {self._dtype}, not {values!r}")
        if len(halo):
            self._session.throttle()
            check(lib.pinion_ring_scatter(self._handle, halo._handle, values._handle, 0))

    def save(self, path: Path) -> None:
        """Waits for the device, and writes a checkpoint file, which loads on any device."""
        self._session.wait()
        rings = ctypes.byref(ctypes.c_void_p(self._handle))
        check(lib.pinion_checkpoint_save(_c_path(path), 1, rings, None, 0))

    def load(self, path: Path, index: int = 0) -> None:
        """Reads ring number `index` of a checkpoint. It must have this ring's shape."""
        self._session.wait()
        checkpoint = new_handle(lib.pinion_checkpoint_open, _c_path(path))
        try:
            check(lib.pinion_checkpoint_restore(checkpoint, index, self._handle))
        finally:
            lib.pinion_checkpoint_close(checkpoint)

    def __repr__(self) -> str:
        how = "copying" if self.copy_reason else f"period {self.period}"
        return f"<pinion.Ring {self._shape} {self._dtype}, {how}, on {self._session.id}>"
