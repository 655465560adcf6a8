"""Listing and opening devices, and making things on one."""

import contextlib
import ctypes
import dataclasses
import warnings
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._library import CONSTANTS, SIZE_LIMIT, TYPES, c_text, check, lib, new_handle, sized, text
from .array import Array, Shape
from .image import Addressing, Image, Sampler
from .kernel import Program
from .pi import Plugin
from .queue import EVENT_LIMIT, Queue
from .ring import Halo, Ring
from .sharing import SharedArray


@dataclasses.dataclass(frozen=True)
class DeviceInfo:
    """Sizes are in bytes, and those of images in pixels."""

    id: str
    name: str
    type: str  # gpu, cpu or accelerator
    identity: str
    vendor: str
    driver: str
    has_doubles: bool
    has_images: bool
    compute_units: int
    memory_size: int
    max_allocation: int
    local_memory_size: int
    max_group_size: int
    max_image_width: int
    max_image_height: int


class Budget(NamedTuple):
    total: int
    headroom: int
    in_use: int
    peak: int
    pooled: int
    available: int


class Timing(NamedTuple):
    commands: int
    seconds: float  # on the device; 0 unless it was opened with profile=True


def _describe(info: Any) -> DeviceInfo:
    values = {field.name: getattr(info, field.name) for field in dataclasses.fields(DeviceInfo)}
    types = [
        name for name in ("gpu", "cpu") if info.type & CONSTANTS[f"PI_DEVICE_TYPE_{name.upper()}"]
    ]
    texts = {name: text(value) for name, value in values.items() if isinstance(value, bytes)}
    return DeviceInfo(**values | texts | {"type": [*types, "accelerator"][0]})


@contextlib.contextmanager
def _manager(profile: bool) -> Iterator[int]:
    """A device manager for the block. Problems in the settings file become warnings."""
    notices: list[bytes] = []
    options = sized(
        "pinion_device_manager_options",
        settings=f"defaults.event_limit = {EVENT_LIMIT}".encode(),
        profiles=profile,
        notify=TYPES["pinion_notice_function"](lambda notice, _: notices.append(notice)),
    )
    manager = new_handle(lib.pinion_device_manager_create, ctypes.byref(options))
    try:
        for notice in notices:
            warnings.warn(text(notice), stacklevel=4)
        yield manager
    finally:
        lib.pinion_device_manager_release(manager)


class Device:
    """An open device, with one queue that runs in order. pinion.open makes one."""

    def __init__(self, handle: int) -> None:
        self._queue = Queue(handle)
        self.info = _describe(lib.pinion_device_get_info(handle).contents)
        self.fallback_reason = text(lib.pinion_device_get_fallback_reason(handle))

    def build(
        self, code: str | bytes, options: str = "", constants: Mapping[str | int, Any] | None = None
    ) -> Program:
        """Builds OpenCL C, as text or bytes, or the bytes of SPIR-V, a pack or a binary."""
        return Program(self._queue, code, options, constants or {})

    def empty(self, shape: Shape, dtype: DTypeLike) -> Array:
        return Array(self._queue, shape, dtype)

    def zeros(self, shape: Shape, dtype: DTypeLike) -> Array:
        array = self.empty(shape, dtype)
        array._clear()
        return array

    def array(self, values: ArrayLike, dtype: DTypeLike | None = None) -> Array:
        """Copies the values to a new array on the device."""
        source = np.asarray(values, dtype)
        array = self.empty(source.shape, source.dtype)
        array.write(source)
        return array

    def share(self, owner: object) -> SharedArray:
        """Lets kernels use another library's array in place.

        Launches run after the work that the owner has enqueued so far. Call `wait` before the owner
        uses the array again.
        """
        return SharedArray(self._queue, owner)

    def empty_image(self, shape: Shape, dtype: DTypeLike, *, normalized: bool = False) -> Image:
        """Kernels see `normalized` whole numbers as floats from 0, or -1, to 1."""
        return Image(self._queue, shape, dtype, normalized)

    def image(self, pixels: ArrayLike, *, normalized: bool = False) -> Image:
        source = np.asarray(pixels)
        image = self.empty_image(source.shape, source.dtype, normalized=normalized)
        image.write(source)
        return image

    def sampler(
        self,
        *,
        normalized: bool = False,
        addressing: Addressing = "clamp_to_edge",
        linear: bool = False,
    ) -> Sampler:
        return Sampler(self._queue, normalized, addressing, linear)

    def ring(self, count: int, dtype: DTypeLike, *, wraps_exactly: bool = False) -> Ring:
        """A ring of zeros. One that `wraps_exactly` may have to copy as it rotates."""
        return Ring(self._queue, count, dtype, wraps_exactly)

    def halo(self, indices: ArrayLike) -> Halo:
        return Halo(self._queue, indices)

    def wait(self, timeout: float | None = None) -> None:
        """Waits for the work so far, or raises TimeoutError after `timeout` seconds."""
        self._queue.wait(timeout)

    def budget(self) -> Budget:
        budget = sized("pinion_budget")
        check(lib.pinion_device_get_budget(self._queue.handle, ctypes.byref(budget)))
        return Budget(*(getattr(budget, name) for name in Budget._fields))

    def profile(self, *, reset: bool = False) -> dict[str, Timing]:
        """Waits, and gives the counts and times of commands, by kernel or kind of transfer."""
        self.wait()
        handle, count = self._queue.handle, ctypes.c_size_t()
        check(lib.pinion_device_get_profile(handle, 0, None, ctypes.byref(count)))
        entries = (TYPES["pinion_profile_entry"] * count.value)()
        check(lib.pinion_device_get_profile(handle, len(entries), entries, None))
        if reset:
            check(lib.pinion_device_reset_profile(handle))
        return {text(e.tag): Timing(e.count, e.nanoseconds / 1e9) for e in entries if e.tag}

    @property
    def handles(self) -> tuple[Plugin, int, int, int]:
        """The plugin, and PI's device, context and queue."""
        queue = self._queue
        context = lib.pinion_device_get_context(queue.handle)
        return queue.plugin, queue.device, context, lib.pinion_device_get_queue(queue.handle)

    def close(self) -> None:
        """Waits, and empties the pool. The context is released with the last object on it."""
        self.wait()
        check(lib.pinion_device_trim(self._queue.handle))

    def __enter__(self) -> "Device":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            self.close()

    def __repr__(self) -> str:
        return f"<pinion.Device {self.info.id}, {self.info.name}>"


def devices() -> list[DeviceInfo]:
    """Lists the machine's devices, the best first."""
    found: list[DeviceInfo] = []
    with _manager(False) as manager:
        while info := lib.pinion_device_manager_get_info(manager, len(found)):
            found.append(_describe(info.contents))
    return found


def open(
    selector: str | None = None,
    *,
    doubles: bool = False,
    images: bool = False,
    memory: int = 0,
    by_local_rank: bool = False,
    profile: bool = False,
) -> Device:
    """The best device that `selector`, or else PINION_DEVICE, names and that has what is needed."""
    choice = sized(
        "pinion_choice",
        selector=None if selector is None else c_text(selector, "the selector"),
        needs_doubles=doubles,
        needs_images=images,
        needs_memory=min(max(memory, 0), SIZE_LIMIT),
        by_local_rank=by_local_rank,
    )
    with _manager(profile) as manager:
        return Device(new_handle(lib.pinion_choose, manager, ctypes.byref(choice)))
