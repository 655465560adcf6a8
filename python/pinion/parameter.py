"""A kernel's parameters, and turning Python's values into their arguments."""

import math
import re
import struct
import traceback
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._library import ARGUMENT, CONSTANTS, LOCAL, MEMORY, VALUE, pointer_to
from .array import Array, Shape, shape_of, size_of
from .image import Image, Sampler
from .ring import Ring
from .session import Session
from .sharing import SharedArray
from .struct_layout import LETTERS, Layouts

NULL_POINTER = ARGUMENT.pack(MEMORY, 0, 0)
ALIASED, SIGNLESS, UNRESOLVED = (
    CONSTANTS[f"PINION_TYPE_{flag}"] for flag in ("ALIASED", "SIGNLESS", "UNRESOLVED")
)
NUMERIC_TYPE = re.compile(
    r"(?P<atomic>atomic_|_Atomic\()?(?P<scalar>[a-z]+)(?P<components>\d*)\)?\*?"
)
NAMED_TYPE = re.compile(r"((?:struct |union )?\w+)\*?")
PACKAGE = str(Path(__file__).parent)


def _leaves(dtype: np.dtype[Any]) -> set[np.dtype[Any]]:
    """The scalar dtypes in a record, at any depth. A dtype that is no record gives itself."""
    if not dtype.base.fields:
        return {dtype.base}
    return {leaf for field in dtype.base.fields.values() for leaf in _leaves(field[0])}


def _depth_of_launch() -> int:
    """The `stacklevel` by which the caller's warning names the line that called the kernel."""
    files = [frame.filename for frame in reversed(traceback.extract_stack())]
    return next((n for n, file in enumerate(files) if not file.startswith(PACKAGE)), 1)


class Local:
    """The argument for a `local` pointer: room for that shape and dtype in each work-group.

    With no dtype, the shape counts bytes. `nbytes` is the size that it comes to.
    """

    def __init__(self, shape: Shape, dtype: DTypeLike = np.uint8) -> None:
        self.nbytes = size_of(shape_of(shape), np.dtype(dtype))

    def __repr__(self) -> str:
        return f"pinion.Local({self.nbytes})"


class Parameter:
    """One parameter of a kernel, as `Kernel.parameters` lists them.

    `name` is the parameter's, and `type_name` its type in OpenCL C, such as "float4*". `kind` is
    "value", "global", "constant", "local", "image" or "sampler".
    """

    def __init__(
        self,
        session: Session,
        layouts: Layouts,
        kernel: str,
        name: str,
        type_name: str,
        kind: str,
        size: int,
        flags: int = 0,
    ) -> None:
        self.name, self.type_name, self.kind = name, type_name, kind
        self._session, self._kernel = session, kernel
        base = NUMERIC_TYPE.fullmatch(type_name.replace("unsigned ", "u"))
        self._letter = LETTERS.get(base["scalar"]) if base else None  # None for a struct
        self._components = int(base["components"] or 1) if base and self._letter else 1
        is_atomic_integer = bool(base and base["atomic"] and self._letter in tuple("iIqQ"))
        self._is_signless = bool(flags & SIGNLESS) or is_atomic_integer
        self._is_aliased = bool(flags & ALIASED)
        self._is_unresolved = bool(flags & UNRESOLVED) and not self._letter
        named = None if self._letter or self._is_unresolved else NAMED_TYPE.fullmatch(type_name)
        is_struct = named and named[1] != "void" and kind not in ("image", "sampler")
        self._layouts, self._struct = layouts, named[1] if named and is_struct else None
        # Where the sign is not known, the signed letter and then the unsigned one.
        letter = self._letter or ""
        self._letters = letter.lower() + letter.upper() if self._is_signless else letter
        self._dtypes = self._pointee_dtypes()
        self._checks_dtype = bool(self._letter) or self._is_unresolved  # of an array argument
        self._stored_components = 4 if self._components == 3 else self._components
        # The bytes of a by-value argument, or 0 if the driver does not tell.
        self._size = (
            struct.calcsize(f"<{self._stored_components}{self._letter}") if self._letter else size
        )

    def __repr__(self) -> str:
        return f"{self.type_name} {self.name}".strip()

    @property
    def dtype(self) -> np.dtype[Any]:
        """The dtype of the value, or of the elements that a pointer points to.

        That of a vector has a shape, and that of a struct is as `Program.dtype` gives it.
        """
        if self._struct:
            return self._layouts.dtype_of(self._struct)
        if not self._letter:
            raise TypeError(f"{self._kernel}: parameter '{self}' has no dtype")
        return np.dtype((self._letter, (self._stored_components,) * (self._components > 1)))

    def _pointee_dtypes(self) -> frozenset[np.dtype[Any]]:
        if not self._letter:
            return frozenset()
        alike = {"b": "?", "B": "?"}.get(self._letter, "")
        if self._components == 2:
            alike = {"f": "F", "d": "D"}.get(self._letter, "")
        return frozenset(np.dtype(letter) for letter in self._letters + alike)

    def _is_made_of_elements(self, dtype: np.dtype[Any]) -> bool:
        """A typedef also takes a record of its scalars, such as PyOpenCL's dtypes for vectors."""
        return self._is_aliased and _leaves(dtype) <= self._dtypes

    def _why_unchecked(self) -> str:
        return (
            f"the OpenCL driver does not say what {self.type_name.rstrip('*')} stands for, "
            "and that could not be learned from the program's source"
        )

    def _warn_if_unchecked(self, dtype: np.dtype[Any]) -> None:
        """Warns that the type is unknown, unless the caller has given its layout as a record."""
        if self._is_unresolved and dtype.kind != "V":
            warnings.warn(
                f"{self._kernel}: parameter '{self}' is taken to be of {dtype}, since "
                f"{self._why_unchecked()}",
                stacklevel=_depth_of_launch(),
            )

    def _bad_argument(
        self, wanted: str, value: object, error: type[Exception] = TypeError
    ) -> Exception:
        shown = f"a NumPy array of {value.dtype}" if isinstance(value, np.ndarray) else repr(value)
        return error(f"{self._kernel}: parameter '{self}' takes {wanted}, not {shown:.200}")

    def _argument(self, value: Any, held: list[bytes]) -> bytes:
        """Packs a pinion_launch_argument. `held` keeps the bytes that it points to alive."""
        if self.kind != "value":
            is_pointer = self.kind in ("global", "constant")
            return self._pointer(value) if is_pointer else self._object(value)
        if not self._letter or self._is_given_whole(value):
            data = self._bytes(value)
        else:
            data = self._number(value) if self._components == 1 else self._vector(value)
        held.append(data)
        return ARGUMENT.pack(VALUE, pointer_to(data).value, len(data))

    def _is_given_whole(self, value: Any) -> bool:
        """Whether a typedef's value comes as raw bytes, or as a NumPy value of its size."""
        if isinstance(value, np.generic | np.ndarray):
            return self._is_made_of_elements(value.dtype) and value.nbytes == self._size
        return self._is_aliased and isinstance(value, bytes)

    def _number(self, value: Any) -> bytes:
        for letter in self._letters:
            try:
                return struct.pack(f"<{letter}", value)
            except (struct.error, OverflowError, TypeError):
                pass
        first, last = np.dtype(self._letters[0]), np.dtype(self._letters[-1])
        is_real = first.kind == "f"
        if not isinstance(
            value, (int, np.integer, float, np.floating) if is_real else (int, np.integer)
        ):
            raise self._bad_argument("a real number" if is_real else "a whole number", value)
        limits: Any = np.finfo if is_real else np.iinfo
        raise self._bad_argument(f"{limits(first).min} to {limits(last).max}", value, OverflowError)

    def _vector(self, value: Any) -> bytes:
        if isinstance(value, complex | np.complexfloating) and self._components == 2:
            value = value.real, value.imag
        is_list = isinstance(value, tuple | list) or (
            isinstance(value, np.ndarray) and value.ndim == 1
        )
        if not is_list or len(value) != self._components:
            raise self._bad_argument(f"{self._components} numbers", value)
        return b"".join(map(self._number, value)).ljust(self._size, b"\0")

    def _bytes(self, value: Any) -> bytes:
        if isinstance(value, np.generic | np.ndarray) and not value.dtype.hasobject:
            self._warn_if_unchecked(value.dtype)
            value = np.asarray(value, value.dtype.newbyteorder("=")).tobytes()
        if not isinstance(value, bytes) or not value or self._size not in (0, len(value)):
            wanted = f"{self._size or 'its'} bytes, or a NumPy scalar or record of them"
            why = f" ({self._why_unchecked()})" if self._is_unresolved else ""
            raise self._bad_argument(wanted + why, value)
        return value

    def _check_other_dtype(self, value: Array | Ring | SharedArray) -> None:
        self._warn_if_unchecked(value._dtype)
        if self._letter and not self._is_made_of_elements(value._dtype):
            wanted = " or ".join(np.dtype(letter).name for letter in self._letters)
            raise self._bad_argument(f"elements of {wanted}", value)

    def _check_struct_size(self, value: Array | Ring | SharedArray) -> None:
        """A record must be one struct. Numbers are raw storage, and must fill whole structs."""
        dtype = value._dtype
        is_record = dtype.kind == "V"
        if not self._struct or (dtype.itemsize == 1 and not dtype.names):
            return
        size = self._layouts.size_of(self._struct)
        if size and (
            dtype.itemsize != size if is_record else math.prod(value._shape) * dtype.itemsize % size
        ):
            raise TypeError(
                f"{self._kernel}: parameter '{self}' takes elements of {size} bytes, as "
                f"program.dtype({self._struct!r}) has, not of {dtype.itemsize}: {value!r:.200}"
            )

    def _pointer(self, value: Any) -> bytes:
        if isinstance(value, (Array, Ring, SharedArray)):
            if self._checks_dtype and value._dtype not in self._dtypes:
                self._check_other_dtype(value)
            if value._session is not self._session:
                raise self._bad_argument("memory of its own Device", value, ValueError)
            self._check_struct_size(value)
            if isinstance(value, SharedArray) and (graph := self._session.recording()) is not None:
                self._session.borrow_for(graph, value._view)
            return value._argument
        if value is None:
            return NULL_POINTER
        raise self._bad_argument("an array of the device's, as from device.array()", value)

    def _object(self, value: Any) -> bytes:
        wanted = {"local": "Local", "image": "Image", "sampler": "Sampler"}[self.kind]
        if not isinstance(value, Local | Image | Sampler) or type(value).__name__ != wanted:
            raise self._bad_argument(f"a pinion.{wanted}", value)
        if isinstance(value, Local):
            return ARGUMENT.pack(LOCAL, 0, value.nbytes)
        if value._session is not self._session:
            raise self._bad_argument("one of its own Device", value, ValueError)
        return value._argument
