"""Arrays in a device's memory."""

import ctypes
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import dlpack, sharing
from ._library import ARGUMENT, MEMORY, SIZE_LIMIT, check, lib, new_handle
from .indexing import Part, part_at
from .lifetime import Finalizer, owned
from .session import Session

Shape = int | Sequence[int]
# Enqueues a command: it takes a pinion_enqueue_ function, and its arguments after the order.
Submit = Callable[..., None]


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


def pinned_array(session: Session, shape: Shape, dtype: DTypeLike) -> NDArray[Any]:
    element = plain_dtype(dtype)
    sides = shape_of(shape) + element.shape
    if not (size := size_of(sides, element.base)):
        return np.empty(sides, element.base)
    handle = new_handle(lib.pinion_allocate_pinned, session.handle, size)
    owner = Finalizer(lib.pinion_pinned_release, handle)
    return sharing.view_of(owner, lib.pinion_pinned_get_address(handle), sides, element.base)


class Memory:
    """The base of Array and Image: contents in a device's memory, with a shape and a dtype."""

    def __init__(
        self, session: Session, shape: tuple[int, ...], dtype: np.dtype[Any], handle: int
    ) -> None:
        self._session = session
        self._shape = shape
        self._dtype = dtype
        self._handle = owned(self, lib.pinion_memory_release, handle)  # 0 if it has no bytes
        self._argument = ARGUMENT.pack(MEMORY, handle, 0)

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each dimension, the slowest first, as in NumPy."""
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the elements, in the machine's byte order."""
        return self._dtype

    @property
    def ndim(self) -> int:
        """The number of dimensions."""
        return len(self._shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self._shape)

    @property
    def nbytes(self) -> int:
        """The size of the contents in bytes."""
        return size_of(self._shape, self._dtype)

    @property
    def handle(self) -> int:
        """The `pi_mem`, which is valid while this object lives, or 0 if it has no elements.

        That of a view is a sub-buffer. Memory whose handle has been asked for is freed when it is
        collected, and not kept for reuse.
        """
        return lib.pinion_memory_get_handle(self._handle) or 0

    def _packed(self, values: ArrayLike) -> NDArray[Any]:
        return packed(values, self._shape, self._dtype)

    def _require_alike(self, host: object, name: str, is_written: bool) -> None:
        """Refuses an array that a transfer cannot use in place."""
        if not isinstance(host, np.ndarray):
            raise TypeError(f"{name} must be a NumPy array, not {host!r:.200}")
        if (host.shape, host.dtype) != (self._shape, self._dtype):
            raise ValueError(
                f"{name} is {host.shape} {host.dtype}, but must be {self._shape} {self._dtype}"
            )
        if not host.flags.c_contiguous or (is_written and not host.flags.writeable):
            raise ValueError(f"{name} must be contiguous{' and writable' * is_written}")

    def _transfer(self, function: Callable[..., int], host: NDArray[Any], submit: Submit) -> None:
        if self._handle:
            submit(function, self._handle, host.ctypes.data, None)

    def _transfer_now(self, function: Callable[..., int], host: NDArray[Any]) -> None:
        self._session.wait()
        if self._handle:
            check(function(self._handle, host.ctypes.data, host.nbytes))

    def numpy(self) -> NDArray[Any]:
        """Waits for all of the device's work, and gives the contents as a new NumPy array."""
        if self._session.recording() is not None:
            raise RuntimeError(
                "recorded commands have not run yet, so there are no results to give; "
                "record read(out), or read after the replay"
            )
        result = np.empty(self._shape, self._dtype)
        self._transfer_now(lib.pinion_read, result)
        return result

    def read(self, out: NDArray[Any]) -> None:
        """As `numpy`, but into `out`: a contiguous NumPy array of the same shape and dtype.

        In a recording it does not wait, and each replay writes to `out`.
        """
        self._require_alike(out, "out", is_written=True)
        if (graph := self._session.recording()) is None:
            return self._transfer_now(lib.pinion_read, out)
        self._session.borrow_for(graph, out)
        self._transfer(lib.pinion_enqueue_read, out, self._session.submit)

    def write(self, values: ArrayLike) -> None:
        """Waits for all of the device's work, and replaces the contents.

        The values are broadcast and converted as in a NumPy assignment, except that an array of
        floats is never cut to integers. In a recording it does not wait, and each replay reads the
        NumPy array anew, which must then be contiguous and of the same shape and dtype.
        """
        if (graph := self._session.recording()) is None:
            return self._transfer_now(lib.pinion_write, self._packed(values))
        if isinstance(values, np.ndarray):
            self._require_alike(values, "an array that each replay reads", is_written=False)
        source = self._packed(values)
        self._session.borrow_for(graph, source)
        self._transfer(lib.pinion_enqueue_write, source, self._session.submit)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a device's memory reaches NumPy as a copy, or through np.from_dlpack")
        return np.asarray(self.numpy(), dtype)

    def __reduce__(self) -> str:
        raise TypeError("a device's memory cannot be pickled or copied; use its numpy()")

    def __repr__(self) -> str:
        return f"<pinion.{type(self).__name__} {self._shape} {self._dtype} on {self._session.id}>"


class Array(Memory):
    """A contiguous array in C order, in a device's memory. It has no arithmetic: kernels do that.

    `Device.array`, `Device.empty` and `Device.zeros` make one. Indexing follows NumPy, for the
    parts that are contiguous: `x[a:b]` and `x[i]` are views of the same memory, and `x[i, j]` with
    an index for each dimension reads one element. Assigning to any of them writes that part alone.
    """

    def __init__(
        self, session: Session, shape: Shape, dtype: DTypeLike, contents: NDArray[Any] | None = None
    ) -> None:
        element = plain_dtype(dtype)
        sides = shape_of(shape) + element.shape
        size, address = size_of(sides, element.base), None
        if contents is not None:
            contents = packed(contents, sides, element.base)
            address = contents.ctypes.data
            session.wait()  # the library's write would wait where Ctrl-C cannot reach
        handle = new_handle(lib.pinion_allocate, session.handle, size, address) if size else 0
        super().__init__(session, sides, element.base, handle)
        self._allocation = object()  # the same in all of its views
        self._origin = 0  # in bytes

    def __len__(self) -> int:
        """The length of the first dimension."""
        if not self._shape:
            raise TypeError("an array of no dimensions has no length")
        return self._shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[i] for i in range(len(self)))

    def _with_shape(self, shape: tuple[int, ...]) -> "Array":
        same = object.__new__(Array)
        vars(same).update(vars(self), _shape=shape)
        return same

    def _part(self, part: Part) -> "Array":
        offset, size = part.first * self._dtype.itemsize, size_of(part.shape, self._dtype)
        if size == self.nbytes:
            return self._with_shape(part.shape)
        view = object.__new__(Array)
        handle = new_handle(lib.pinion_memory_view, self._handle, offset, size) if size else 0
        Memory.__init__(view, self._session, part.shape, self._dtype, handle)
        view._allocation, view._origin = self._allocation, self._origin + offset
        return view

    def __getitem__(self, index: Any) -> Any:
        """A view, or one element as a NumPy scalar. A part with gaps raises IndexError."""
        part = part_at(self._shape, index)
        return self._part(part).numpy()[()] if part.is_element else self._part(part)

    def __setitem__(self, index: Any, values: Any) -> None:
        """Fills that part with a scalar, or writes other values to it as `write` does."""
        view = self._part(part_at(self._shape, index))
        if np.isscalar(values):
            view.fill(values)
        else:
            view.write(values)

    def reshape(self, *shape: Shape) -> "Array":
        """A view of the same memory with another shape. One side may be -1, as in NumPy."""
        no_bytes = np.empty(self._shape, np.dtype([]))
        return self._with_shape(no_bytes.reshape(*shape).shape)  # type: ignore[arg-type]

    def item(self) -> Any:
        """Waits for the device, and gives the array's only element as a Python value."""
        if self.size != 1:
            raise ValueError(f"item() needs an array of one element, not of {self.size}")
        return self.numpy().item()

    def _fill(self, value: Any, submit: Submit) -> None:
        pattern = packed(value, (), self._dtype).tobytes()
        if len(set(pattern)) == 1:
            pattern = pattern[:1]  # which every driver fills by itself
        if self._handle:
            submit(lib.pinion_enqueue_fill, self._handle, pattern, len(pattern))

    def fill(self, value: Any) -> None:
        """Sets every element to `value`, on the device. It returns at once."""
        self._fill(value, self._session.submit)

    def _is_like(self, other: object) -> bool:
        return (
            isinstance(other, Array)
            and other._session is self._session
            and (other._shape, other._dtype) == (self._shape, self._dtype)
        )

    def _copy_from(self, source: "Array", submit: Submit) -> None:
        if not self._is_like(source):
            raise ValueError(f"a copy needs one shape and dtype, not {source!r} and {self!r}")
        if not self._handle:
            return
        is_near = abs(source._origin - self._origin) < self.nbytes
        if source._allocation is self._allocation and is_near:
            spare = Array(self._session, self._shape, self._dtype)
            spare._copy_from(source, submit)
            source = spare
        submit(lib.pinion_enqueue_copy, self._handle, 0, source._handle, 0, self.nbytes)

    def copy(self) -> "Array":
        """A new array with the same contents, copied on the device. It returns at once."""
        result = Array(self._session, self._shape, self._dtype)
        result._copy_from(self, self._session.submit)
        return result

    def write(self, values: ArrayLike) -> None:
        """Replaces the contents, from the host or from another Array.

        An Array of the same device, shape and dtype is copied on the device, even if the two
        overlap, and the call returns at once. Anything else goes through the host, after all of
        the device's work, and is broadcast and converted as in a NumPy assignment, except that an
        array of floats is never cut to integers.

        In a recording it does not wait, and each replay reads the NumPy array anew, which must
        then be contiguous and of the same shape and dtype.
        """
        if isinstance(values, Array) and self._is_like(values):
            self._copy_from(values, self._session.submit)
        else:
            super().write(values)

    def _view(self) -> NDArray[Any]:
        """A NumPy view of the device's addresses, for export. On a GPU it must not be read."""
        self._session.wait()
        if not self._handle:
            return np.empty(self._shape, self._dtype)
        plugin, address = self._session.plugin, ctypes.c_size_t()
        device = self._session.device
        plugin.check(plugin.piextMemGetNativeHandle(self.handle, device, ctypes.byref(address)))
        return sharing.view_of(self, address.value, self._shape, self._dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack.device_of(self._session)

    def __dlpack__(self, *, stream: object = None, **options: Any) -> object:
        """Shares the memory. The device's work is done by then, so that any stream may use it."""
        device = self.__dlpack_device__()
        return dlpack.capsule_of(self._view(), device, **options)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if self._session.plugin.name != "cuda":
            raise AttributeError(f"an array on {self._session.id} has no CUDA array interface")
        return sharing.cuda_interface_of(self._view())
