"""Arrays in a device's memory."""

import ctypes
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import dlpack, sharing
from ._library import ARGUMENT, MEMORY, SIZE_LIMIT, check, lib, new_handle
from .lifetime import owned
from .queue import Queue

Shape = int | Sequence[int]


def shape_of(shape: Shape) -> tuple[int, ...]:
    sides = tuple(map(operator.index, np.atleast_1d(np.asarray(shape, object))))
    if min(sides, default=0) < 0:
        raise ValueError(f"the shape {sides} has a negative side")
    return sides


def plain_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    """The dtype in native byte order. One that holds Python objects, or no bytes, is refused."""
    chosen = np.dtype(dtype)
    if chosen.hasobject or chosen.itemsize == 0:
        raise TypeError(f"a device cannot hold the dtype {chosen}")
    return chosen.newbyteorder("=") if not chosen.isnative else chosen


def size_of(shape: tuple[int, ...], dtype: np.dtype[Any]) -> int:
    size = math.prod(shape) * dtype.itemsize
    if size >= SIZE_LIMIT:
        raise MemoryError(f"the shape {shape} of {dtype} is larger than any memory")
    return size


def packed(values: ArrayLike, shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Converts and broadcasts as an assignment does, but refuses an array of a higher kind."""
    if isinstance(values, np.ndarray) and not np.can_cast(values.dtype, dtype, "same_kind"):
        raise TypeError(f"values of {values.dtype} do not convert to {dtype}")
    return np.ascontiguousarray(np.broadcast_to(np.asarray(values, dtype), shape))


class Memory:
    """The base of Array and Image. Memory of no bytes has no handle."""

    def __init__(
        self, queue: Queue, shape: tuple[int, ...], dtype: np.dtype[Any], handle: int
    ) -> None:
        self._queue = queue
        self._shape = shape
        self._dtype = dtype
        self._handle = owned(self, lib.pinion_memory_release, handle)
        self._argument = ARGUMENT.pack(MEMORY, handle, 0)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def nbytes(self) -> int:
        return size_of(self._shape, self._dtype)

    def numpy(self) -> NDArray[Any]:
        """A copy on the host, once the work enqueued so far is done."""
        result = np.empty(self._shape, self._dtype)
        self._queue.wait()
        if self._handle:
            check(lib.pinion_read(self._handle, result.ctypes.data, result.nbytes))
        return result

    def write(self, values: ArrayLike) -> None:
        """Replaces the contents, once the work enqueued so far is done."""
        source = packed(values, self._shape, self._dtype)
        self._queue.wait()
        if self._handle:
            check(lib.pinion_write(self._handle, source.ctypes.data, self.nbytes))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a device's memory reaches NumPy as a copy, or through np.from_dlpack")
        return np.asarray(self.numpy(), dtype)

    def __reduce__(self) -> str:
        raise TypeError("a device's memory cannot be pickled or copied; use its numpy()")

    def __repr__(self) -> str:
        return f"<pinion.{type(self).__name__} {self._shape} {self._dtype} on {self._queue.id}>"


class Array(Memory):
    """A contiguous array in C order. A device's array, empty and zeros make one."""

    def __init__(self, queue: Queue, shape: Shape, dtype: DTypeLike) -> None:
        element = plain_dtype(dtype)
        sides = shape_of(shape) + element.shape
        size = size_of(sides, element.base)
        handle = new_handle(lib.pinion_allocate, queue.handle, size, None) if size else 0
        super().__init__(queue, sides, element.base, handle)

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("an array of no dimensions has no length")
        return self._shape[0]

    def _clear(self) -> None:
        if self._handle:
            self._queue.throttle()
            check(lib.pinion_fill(self._handle, b"\0", 1))

    def _view(self) -> NDArray[Any]:
        """A NumPy view of the device's addresses, for export. On a GPU it must not be read."""
        self._queue.wait()
        if not self._handle:
            return np.empty(self._shape, self._dtype)
        plugin, address = self._queue.plugin, ctypes.c_size_t()
        mem = lib.pinion_memory_get_handle(self._handle)
        plugin.check(plugin.piextMemGetNativeHandle(mem, self._queue.device, ctypes.byref(address)))
        return sharing.view_of(self, address.value, self._shape, self._dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack.device_of(self._queue)

    def __dlpack__(self, *, stream: object = None, **options: Any) -> object:
        """Shares the memory. The device's work is done by then, so that any stream may use it."""
        device = self.__dlpack_device__()
        return dlpack.capsule_of(self._view(), device, **options)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if self._queue.plugin.name != "cuda":
            raise AttributeError(f"an array on {self._queue.id} has no CUDA array interface")
        return sharing.cuda_interface_of(self._view())
