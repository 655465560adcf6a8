"""A kernel's parameters, and turning Python's values into their arguments."""

import ctypes
import re
import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._library import ARGUMENT, INLINE, LOCAL, MEMORY, VALUE
from .array import Array, Shape, shape_of, size_of
from .image import Image, Sampler
from .queue import Queue
from .ring import Ring
from .sharing import SharedArray

# The letter by which both struct and NumPy know each type of OpenCL C.
LETTERS = {
    **{"char": "b", "short": "h", "int": "i", "long": "q"},
    **{"uchar": "B", "ushort": "H", "uint": "I", "ulong": "Q"},
    **{"half": "e", "float": "f", "double": "d"},
}
NULL_POINTER = ARGUMENT.pack(MEMORY, 0, 0)


class Local:
    """Room in each work-group, for a parameter that is a local pointer."""

    def __init__(self, shape: Shape, dtype: DTypeLike = np.uint8) -> None:
        self.nbytes = size_of(shape_of(shape), np.dtype(dtype))

    def __repr__(self) -> str:
        return f"pinion.Local({self.nbytes})"


class Parameter:
    """`kind` is value, global, constant, local, image or sampler."""

    def __init__(
        self, queue: Queue, kernel: str, name: str, type_name: str, kind: str, size: int
    ) -> None:
        self.name, self.type_name, self.kind = name, type_name, kind
        self._queue, self._kernel = queue, kernel
        base = re.fullmatch(r"([a-z]+)(\d*)\*?", type_name.replace("unsigned ", "u"))
        self._letter = LETTERS.get(base[1]) if base else None  # None for a struct or a typedef
        self._lanes = int(base[2] or 1) if base and self._letter else 1
        self._dtypes = self._pointee_dtypes()
        self._stored_lanes = 4 if self._lanes == 3 else self._lanes
        # Of a value. 0 if the driver does not tell.
        self._size = (
            struct.calcsize(f"<{self._stored_lanes}{self._letter}") if self._letter else size
        )

    def __repr__(self) -> str:
        return f"{self.type_name} {self.name}".strip()

    def _pointee_dtypes(self) -> frozenset[np.dtype[Any]]:
        if not self._letter:
            return frozenset()
        alike = {"b": "?", "B": "?"}.get(self._letter, "")
        if self._lanes == 2:
            alike = {"f": "F", "d": "D"}.get(self._letter, "")
        return frozenset(np.dtype(letter) for letter in self._letter + alike)

    def _refusal(self, wanted: str, value: object, error: type[Exception] = TypeError) -> Exception:
        shown = f"a NumPy array of {value.dtype}" if isinstance(value, np.ndarray) else repr(value)
        return error(f"{self._kernel}: parameter '{self}' takes {wanted}, not {shown:.200}")

    def _argument(self, value: Any, held: list[bytes]) -> bytes:
        """A pinion_launch_argument. What it points to is added to `held`."""
        if self.kind != "value":
            is_pointer = self.kind in ("global", "constant")
            return self._pointer(value) if is_pointer else self._object(value)
        if not self._letter:
            data = self._bytes(value)
        else:
            data = self._number(value) if self._lanes == 1 else self._vector(value)
        held.append(data)
        address = ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p).value
        return ARGUMENT.pack(VALUE, address, len(data))

    def _number(self, value: Any) -> bytes:
        try:
            return struct.pack(f"<{self._letter}", value)
        except (struct.error, OverflowError, TypeError):
            dtype = np.dtype(self._letter)
            is_real = dtype.kind == "f"
            if not isinstance(
                value, (int, np.integer, float, np.floating) if is_real else (int, np.integer)
            ):
                raise self._refusal(
                    "a real number" if is_real else "a whole number", value
                ) from None
            limits = np.finfo(dtype) if is_real else np.iinfo(dtype)
            raise self._refusal(f"{limits.min} to {limits.max}", value, OverflowError) from None

    def _vector(self, value: Any) -> bytes:
        is_list = isinstance(value, tuple | list) or (
            isinstance(value, np.ndarray) and value.ndim == 1
        )
        if not is_list or len(value) != self._lanes:
            raise self._refusal(f"{self._lanes} numbers", value)
        return b"".join(map(self._number, value)).ljust(self._size, b"\0")

    def _bytes(self, value: Any) -> bytes:
        if isinstance(value, np.generic | np.ndarray) and not value.dtype.hasobject:
            value = value.tobytes()
        if not isinstance(value, bytes) or not value or self._size not in (0, len(value)):
            wanted = f"{self._size or 'its'} bytes, or a NumPy scalar or record of them"
            raise self._refusal(wanted, value)
        return value

    def _pointer(self, value: Any) -> bytes:
        if isinstance(value, (Array, Ring, SharedArray)):
            if self._dtypes and value._dtype not in self._dtypes:
                raise self._refusal(f"elements of {np.dtype(self._letter)}", value)
            if value._queue is not self._queue:
                raise self._refusal("memory of its own Device", value, ValueError)
            return value._argument
        if value is None:
            return NULL_POINTER
        raise self._refusal("an array of the device's, as from device.array()", value)

    def _object(self, value: Any) -> bytes:
        wanted = {"local": "Local", "image": "Image", "sampler": "Sampler"}[self.kind]
        if not isinstance(value, Local | Image | Sampler) or type(value).__name__ != wanted:
            raise self._refusal(f"a pinion.{wanted}", value)
        if isinstance(value, Local):
            return ARGUMENT.pack(LOCAL, 0, value.nbytes)
        if value._queue is not self._queue:
            raise self._refusal("one of its own Device", value, ValueError)
        return value._argument


def quick_packer(parameters: Sequence[Parameter]) -> Callable[..., bytes | None]:
    """A function that packs all of a kernel's arguments, or gives None or raises if it cannot.

    It is written out for these parameters, since a loop over them costs more than the launch.
    """
    names: dict[str, Any] = {"Array": Array}
    layout, words = "<", []
    for i, parameter in enumerate(parameters):
        names[f"p{i}"] = parameter
        if parameter.kind in ("global", "constant"):
            names[f"dtype{i}"] = np.dtype(parameter._letter) if parameter._letter else None
            names["queue"] = parameter._queue
            is_plain = f"type(a{i}) is Array and a{i}._dtype is dtype{i} and a{i}._queue is queue"
            layout += f"{ARGUMENT.size}s"
            words.append(f"a{i}._argument if {is_plain} else p{i}._pointer(a{i})")
        elif parameter.kind != "value":
            layout += f"{ARGUMENT.size}s"
            words.append(f"p{i}._object(a{i})")
        elif parameter._letter and parameter._lanes == 1:
            layout += f"i4x{parameter._letter}{8 - parameter._size}xQ"
            words.append(f"{INLINE}, a{i}, {parameter._size}")
        else:
            return lambda *_: None
    names["pack"] = struct.Struct(layout).pack
    arguments = ", ".join(f"a{i}" for i in range(len(parameters)))
    packer: Callable[..., bytes] = eval(f"lambda {arguments}: pack({', '.join(words)})", names)
    return packer
