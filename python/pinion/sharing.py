"""Memory that a device shares with other libraries, in either direction."""

import operator
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import dlpack
from ._library import ARGUMENT, POINTER_KIND
from .session import Session

CUDA_INTERFACE_VERSION = 3
LEGACY_STREAM = 1


def _view(interface: Mapping[str, Any], owner: object) -> NDArray[Any]:
    """A NumPy array over that memory, which is not read. The array keeps `owner` alive."""
    return np.asarray(SimpleNamespace(__array_interface__={**interface, "version": 3}, owner=owner))


def view_of(
    owner: object, address: int, shape: tuple[int, ...], dtype: np.dtype[Any]
) -> NDArray[Any]:
    return _view({"data": (address, False), "shape": shape, "typestr": dtype.str}, owner).view(
        dtype
    )


def cuda_interface_of(view: NDArray[Any]) -> dict[str, Any]:
    """The CUDA array interface of memory whose work is done, so that it names no stream."""
    data = (view.ctypes.data if view.size else 0, False)
    return view.__array_interface__ | {
        "data": data,
        "stream": None,
        "version": CUDA_INTERFACE_VERSION,
    }


def _checked_view(interface: Mapping[str, Any], owner: object) -> NDArray[Any]:
    """As `_view`, but an empty array may have a null pointer, which NumPy would refuse."""
    if interface["data"][0]:
        return _view(interface, owner)
    if 0 not in interface["shape"]:
        raise ValueError(f"the array has the shape {interface['shape']}, but a null pointer")
    spare = np.empty(1, np.clongdouble)  # aligned for any dtype
    return _view({**interface, "data": (spare.ctypes.data, False)}, (owner, spare))


def _borrow_cuda_array(session: Session, owner: Any, interface: Mapping[str, Any]) -> NDArray[Any]:
    if missing := [key for key in ("shape", "typestr", "data") if interface.get(key) is None]:
        raise ValueError(f"the CUDA array interface lacks {', '.join(missing)}")
    if (version := interface.get("version", 0)) > CUDA_INTERFACE_VERSION:
        raise ValueError(
            f"the CUDA array interface has version {version}, after {CUDA_INTERFACE_VERSION}"
        )
    if interface.get("mask") is not None:
        raise ValueError("a masked array cannot be shared")
    if hasattr(owner, "__dlpack_device__"):  # a peer's memory may be in reach, so any index will do
        dlpack.require_access(session, (owner.__dlpack_device__()[0], dlpack.device_of(session)[1]))
    view = _checked_view({**interface, "shape": tuple(interface["shape"])}, owner)
    if (stream := interface.get("stream")) is not None:
        if operator.index(stream) <= 0:
            raise ValueError(
                f"the CUDA array interface allows no stream {stream}; the default ones are 1 and 2"
            )
        # Null is the legacy stream for both vendors, and older HIPs know no other name for it.
        session.follow(0 if stream == LEGACY_STREAM else stream)
    return view


def _borrow(session: Session, owner: Any) -> NDArray[Any]:
    is_host = dlpack.device_of(session) == dlpack.HOST
    if is_host and isinstance(owner, np.ndarray):
        return owner
    interface = None if is_host else getattr(owner, "__cuda_array_interface__", None)
    # An interface with no stream, such as PyTorch's, would hide the owner's pending work.
    if interface and ("stream" in interface or not hasattr(owner, "__dlpack__")):
        return _borrow_cuda_array(session, owner, interface)
    if not hasattr(owner, "__dlpack__") or isinstance(owner, np.ndarray):
        other = "is a NumPy array" if is_host else "has the CUDA array interface"
        raise TypeError(
            f"{session.id} shares only what {other}, or has DLPack for its memory, "
            f"not a {type(owner).__name__}"
        )
    interface, loan = dlpack.borrow(session, owner)
    return _checked_view(interface, (owner, loan))


class SharedArray:
    """Another library's array, which kernels use in place. `Device.share` makes one.

    `shape` and `dtype` are those of the array, and `owner` is the array itself. `handle` is its
    address, which PI's calls take as a USM pointer.
    """

    def __init__(self, session: Session, owner: object) -> None:
        view = _borrow(session, owner)
        flags = view.flags
        if not (flags.c_contiguous and flags.writeable and flags.aligned and view.dtype.isnative):
            raise ValueError("only a contiguous, aligned, writable array in native order is shared")
        if view.dtype.hasobject:
            raise TypeError(f"a device cannot hold the dtype {view.dtype}")
        self._session = session
        self._dtype = self.dtype = view.dtype
        self._shape = self.shape = view.shape
        self.owner = owner
        self.handle: int = view.ctypes.data if view.size else 0
        self._argument = ARGUMENT.pack(POINTER_KIND, self.handle, 0)
        self._view = view
        session.borrow_for(self, view)

    def __repr__(self) -> str:
        owner = type(self.owner).__name__
        return f"<pinion.SharedArray {self.shape} {self.dtype} of a {owner} on {self._session.id}>"
