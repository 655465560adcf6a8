"""A kernel's parameters, and turning Python's values into their arguments."""

import re
import struct
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._library import ARGUMENT, LOCAL, MEMORY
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

    def _check_number(self, value: Any) -> None:
        """Says why struct has refused it, if it does."""
        try:
            struct.pack(f"<{self._letter}", value)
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
        for lane in value:
            self._check_number(lane)
        return struct.pack(f"<{self._lanes}{self._letter}", *value).ljust(self._size, b"\0")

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
