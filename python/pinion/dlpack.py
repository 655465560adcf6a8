"""DLPack's capsules, in both directions."""

import ctypes
from ctypes import (
    POINTER,
    c_char_p,
    c_int32,
    c_int64,
    c_uint8,
    c_uint16,
    c_uint32,
    c_uint64,
    c_void_p,
    py_object,
)
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .lifetime import Finalizer
from .session import Session

Device = tuple[int, int]

CPU, CUDA, CUDA_HOST, ROCM, ROCM_HOST, CUDA_MANAGED = 1, 2, 3, 10, 11, 13
HOST = (CPU, 0)
# By plugin: DLPack's device type for its own memory, then the others that its kernels can access.
KINDS = {
    "emulator": (CPU, CUDA_HOST, ROCM_HOST, CUDA_MANAGED),
    "cuda": (CUDA, CUDA_HOST, CUDA_MANAGED),
    "hip": (ROCM, ROCM_HOST),
}
VERSION = (1, 0)
READ_ONLY, IS_COPIED = 1, 2
DTYPE_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}
DTYPES: dict[tuple[str, int], np.dtype[Any]] = {
    (np.dtype(letter).kind, 8 * np.dtype(letter).itemsize): np.dtype(letter)
    for letter in "bhiqBHIQefdFD?"
}


def fields(*groups: tuple[Any, str]) -> list[tuple[str, Any]]:
    return [(name, ctype) for ctype, names in groups for name in names.split()]


class Tensor(ctypes.Structure):
    _fields_ = fields(
        (c_void_p, "data"),
        (c_int32, "device_kind device_index ndim"),
        (c_uint8, "code bits"),
        (c_uint16, "lanes"),
        (POINTER(c_int64), "shape strides"),
        (c_uint64, "byte_offset"),
    )


class Unversioned(ctypes.Structure):
    _fields_ = fields((Tensor, "tensor"), (c_void_p, "context deleter"))
    major, flags = VERSION[0], 0


class Versioned(ctypes.Structure):
    _fields_ = fields(
        (c_uint32, "major minor"),
        (c_void_p, "context deleter"),
        (c_uint64, "flags"),
        (Tensor, "tensor"),
    )


def _python_api(name: str, result: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, py_object, c_char_p)((name, ctypes.pythonapi))


_has_name = _python_api("PyCapsule_IsValid", ctypes.c_int)
_pointer_in = _python_api("PyCapsule_GetPointer", c_void_p)
_rename = _python_api("PyCapsule_SetName", ctypes.c_int)
_Deleter = ctypes.PYFUNCTYPE(None, c_void_p)

# A capsule does not copy its name, and may be freed after this module.
_USED_NAMES = {Versioned: b"used_dltensor_versioned", Unversioned: b"used_dltensor"}
ctypes.pythonapi.Py_IncRef(py_object(tuple(_USED_NAMES.values())))


def _contents_of(capsule: object) -> Versioned | Unversioned:
    if _has_name(capsule, b"dltensor_versioned"):
        return Versioned.from_address(_pointer_in(capsule, b"dltensor_versioned"))
    if _has_name(capsule, b"dltensor"):
        return Unversioned.from_address(_pointer_in(capsule, b"dltensor"))
    raise BufferError(f"{capsule!r:.200} is not an unused capsule of DLPack")


def device_of(session: Session) -> Device:
    name, _, ordinal = session.id.partition(":")
    if name not in KINDS:
        raise BufferError(f"memory on {session.id} has no address to share; copy it instead")
    return HOST if name == "emulator" else (KINDS[name][0], int(ordinal))


def require_access(session: Session, device: Device) -> None:
    (kind, index), (own_kind, own_index) = map(int, device), device_of(session)
    is_other_gpu = kind == own_kind != CPU and index != own_index
    if kind not in KINDS[session.plugin.name] or is_other_gpu:
        raise BufferError(f"{session.id} cannot reach memory of DLPack's device {(kind, index)}")


def capsule_of(view: NDArray[Any], device: Device, **options: Any) -> object:
    """Exports `view`, of the device's addresses. NumPy makes the capsule, so its deleter is C."""
    wanted = options.pop("dl_device", None)
    if wanted is not None and tuple(wanted) != device:
        raise BufferError(f"memory of DLPack's device {device} is not copied to {wanted}")
    if device != HOST and options.get("copy"):
        raise BufferError("memory on a GPU is shared as it is, with no copy")
    # An older NumPy knows none of the options, and the consumer then asks again without them.
    capsule = view.__dlpack__(**{key: value for key, value in options.items() if value is not None})
    tensor = _contents_of(capsule).tensor
    tensor.device_kind, tensor.device_index = device
    if view.size == 0:
        tensor.data = None
    return capsule


def _ask_for_capsule(session: Session, owner: Any) -> object:
    """On a GPU the producer is given our stream, which it makes wait for its own work."""
    kind = CPU
    if hasattr(owner, "__dlpack_device__"):
        kind, _ = device = owner.__dlpack_device__()
        require_access(session, device)
    has_streams = device_of(session) != HOST and kind in (CUDA, CUDA_MANAGED, ROCM)
    options = {"stream": session.native_stream()} if has_streams else {}
    try:
        return owner.__dlpack__(**options, max_version=VERSION, copy=False)
    except TypeError:
        return owner.__dlpack__(**options)


def borrow(session: Session, owner: object) -> tuple[dict[str, Any], Finalizer | None]:
    """The owner's memory in the terms of NumPy's array interface, and what gives it back."""
    capsule = _ask_for_capsule(session, owner)
    managed = _contents_of(capsule)
    _rename(capsule, _USED_NAMES[type(managed)])
    address = ctypes.addressof(managed)
    loan = Finalizer(_Deleter(managed.deleter), address) if managed.deleter else None
    if managed.major != VERSION[0]:
        raise BufferError(f"the array has version {managed.major} of DLPack, not {VERSION[0]}")
    if managed.flags & IS_COPIED:
        raise BufferError("the array's owner gives only a copy, which cannot be shared")
    tensor = managed.tensor
    require_access(session, (tensor.device_kind, tensor.device_index))
    dtype = DTYPES.get((DTYPE_KINDS.get(tensor.code, ""), tensor.bits))
    if dtype is None:
        raise TypeError(f"NumPy has no dtype for DLPack's code {tensor.code} of {tensor.bits} bits")
    shape = tensor.shape[: tensor.ndim]
    size = dtype.itemsize * tensor.lanes
    strides = [size * step for step in tensor.strides[: tensor.ndim]] if tensor.strides else []
    if tensor.lanes != 1:  # a vector's components become the last dimension
        shape, strides = [*shape, tensor.lanes], strides and [*strides, dtype.itemsize]
    start = tensor.data + tensor.byte_offset if tensor.data else 0
    return {
        "data": (start, bool(managed.flags & READ_ONLY)),
        "shape": tuple(shape),
        "strides": tuple(strides) or None,
        "typestr": dtype.str,
    }, loan
