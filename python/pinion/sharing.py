"""Memory that a device shares with other libraries, in either direction."""

import ctypes
import weakref
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import ARGUMENT, POINTER_KIND
from .queue import Queue

DLPACK_HOST = (1, 0)
DLPACK_GPUS = {"cuda": 2, "hip": 10}

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def view_of(
    owner: object, address: int, shape: tuple[int, ...], dtype: np.dtype[Any]
) -> NDArray[Any]:
    """It keeps `owner` alive, and does not touch the memory."""
    interface = {"version": 3, "data": (address, False), "shape": shape, "typestr": dtype.str}
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=owner)).view(dtype)


def dlpack_device(queue: Queue) -> tuple[int, int]:
    name, _, ordinal = queue.id.partition(":")
    if name == "emulator":
        return DLPACK_HOST
    if name not in DLPACK_GPUS:
        raise BufferError(f"memory on {queue.id} has no address to share; copy it instead")
    return DLPACK_GPUS[name], int(ordinal)


def capsule_of(
    device: tuple[int, int], view: Callable[[], NDArray[Any]], options: dict[str, Any]
) -> object:
    """NumPy makes the capsule, whose deleter then needs no Python. A GPU's is readdressed."""
    if device == DLPACK_HOST:
        return view().__dlpack__(**options)
    if options.get("copy") or options.get("dl_device") not in (None, device):
        raise BufferError("memory on a GPU is shared as it is, with no copy")
    capsule = view().__dlpack__()
    after_data = _capsule_pointer(capsule, b"dltensor") + ctypes.sizeof(ctypes.c_void_p)
    (ctypes.c_int32 * 2).from_address(after_data)[:] = list(device)
    return capsule


def _borrow(queue: Queue, owner: Any) -> NDArray[Any]:
    if dlpack_device(queue) == DLPACK_HOST:
        return owner if isinstance(owner, np.ndarray) else np.from_dlpack(owner)
    if not hasattr(owner, "__cuda_array_interface__"):
        raise TypeError(f"{queue.id} shares only what has the CUDA array interface")
    interface = owner.__cuda_array_interface__
    if interface.get("mask") is not None:
        raise ValueError("a masked array cannot be shared")
    return np.asarray(SimpleNamespace(__array_interface__=interface | {"version": 3}, owner=owner))


class SharedArray:
    """Another library's array, which kernels use in place. Device.share makes one."""

    def __init__(self, queue: Queue, owner: object) -> None:
        view = _borrow(queue, owner)
        flags = view.flags
        if not (flags.c_contiguous and flags.writeable and flags.aligned and view.dtype.isnative):
            raise ValueError("only a contiguous, aligned, writable array in native order is shared")
        if view.dtype.hasobject:
            raise TypeError(f"a device cannot hold the dtype {view.dtype}")
        self._queue = queue
        self._dtype = self.dtype = view.dtype
        self.shape = view.shape
        self.owner = owner
        self._argument = ARGUMENT.pack(POINTER_KIND, view.ctypes.data, 0)
        key = object()
        queue.lent[key] = view
        weakref.finalize(self, queue.give_back, key).atexit = False  # type: ignore[misc]

    def __repr__(self) -> str:
        owner = type(self.owner).__name__
        return f"<pinion.SharedArray {self.shape} {self.dtype} of a {owner} on {self._queue.id}>"
