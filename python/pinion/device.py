"""Listing and opening devices, and making things on one."""

import contextlib
import ctypes
import dataclasses
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._library import CONSTANTS, SIZE_LIMIT, TYPES, c_text, check, lib, new_handle, sized, text
from .array import Array, Shape, pinned_array
from .graph import Graph, recording
from .image import Addressing, Image, Sampler
from .kernel import Program
from .pi import Plugin
from .queue import Queue
from .ring import Halo, Ring
from .session import EVENT_LIMIT, Session
from .sharing import SharedArray


@dataclasses.dataclass(frozen=True)
class DeviceInfo:
    """What a device is, and its limits. Sizes are in bytes, and those of images in pixels.

    `id` selects it, as in "cuda:0". `type` is "gpu", "cpu" or "accelerator". `identity` is the same
    in every run, and names the device in the settings file. The driver gives a kernel only views
    that start at a multiple of `view_alignment` bytes.
    """

    id: str
    name: str
    type: str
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
    view_alignment: int = 1


class Budget(NamedTuple):
    """A device's memory in bytes, as `Device.budget` gives it.

    Of the `total`, the `headroom` is left to other programs. `in_use` is what arrays, images and
    rings hold now, and `peak` the most that they have held. `pooled` has been released and is kept
    for reuse. `available` is what can still be allocated.
    """

    total: int
    headroom: int
    in_use: int
    peak: int
    pooled: int
    available: int


class Timing(NamedTuple):
    """One entry of `Device.profile`: a number of `commands`, and their `seconds` on the device.

    The time is 0 unless the device was opened with `profile=True`.
    """

    commands: int
    seconds: float


def _describe(info: Any) -> DeviceInfo:
    values = {field.name: getattr(info, field.name) for field in dataclasses.fields(DeviceInfo)}
    types = [
        name for name in ("gpu", "cpu") if info.type & CONSTANTS[f"PI_DEVICE_TYPE_{name.upper()}"]
    ]
    texts = {name: text(value) for name, value in values.items() if isinstance(value, bytes)}
    return DeviceInfo(**values | texts | {"type": [*types, "accelerator"][0]})


@contextlib.contextmanager
def _manager(profile: bool, checks: str = "") -> Iterator[int]:
    """A device manager for the block. Problems in the settings file become warnings."""
    notices: list[bytes] = []
    options = sized(
        "pinion_device_manager_options",
        settings=f"defaults.event_limit = {EVENT_LIMIT}".encode(),
        profiles=profile,
        checks=c_text(checks, "check"),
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
    """An open device, on which programs, arrays and queues are made. `pinion.open` makes one.

    `info` is its DeviceInfo. `fallback_reason` says why no better device was chosen, or is empty.
    `main_queue` is the Queue on which kernels, arrays and graphs enqueue their work by themselves.
    As a context manager, it calls `close` at the end of the block.
    """

    def __init__(self, handle: int) -> None:
        self._session = Session(handle)
        self.main_queue = Queue(self._session, None)
        self.info = _describe(lib.pinion_device_get_info(handle).contents)
        self.fallback_reason = text(lib.pinion_device_get_fallback_reason(handle))

    def build(
        self,
        code: str | bytes,
        options: str | Sequence[str] = "",
        constants: Mapping[str | int, Any] | None = None,
    ) -> Program:
        """Builds a program, or raises BuildError with the compiler's messages.

        `code` is OpenCL C, as text or as the bytes of its file, or else the bytes of SPIR-V, of a
        pack or of a binary from `pinion-cc`. `options` are the compiler's, such as "-DN=4"; a list
        is joined with spaces. `constants` sets specialization constants by name or number, each to
        a NumPy scalar, a bool or bytes.
        """
        return Program(self._session, code, options, constants or {})

    def empty(self, shape: Shape, dtype: DTypeLike) -> Array:
        """A new array whose contents are undefined."""
        return Array(self._session, shape, dtype)

    def zeros(self, shape: Shape, dtype: DTypeLike) -> Array:
        """A new array of zeros. In a recording, each replay sets it to zero again."""
        array = self.empty(shape, dtype)
        array.fill(np.zeros((), array.dtype))
        return array

    def array(self, values: ArrayLike, dtype: DTypeLike | None = None) -> Array:
        """A new array with a copy of the values. It waits for the device's work so far.

        Without a `dtype` it has the one that NumPy chooses, which is float64 for Python's floats.
        In a recording, values from the host are copied at once, and not at each replay.
        """
        is_own = isinstance(values, Array) and values._session is self._session
        if isinstance(values, Array) and is_own and (dtype is None or values.dtype == dtype):
            return values.copy()
        source = np.asarray(values, dtype)
        return Array(self._session, source.shape, source.dtype, source)

    def pinned(self, shape: Shape, dtype: DTypeLike) -> NDArray[Any]:
        """A NumPy array in page-locked memory of the host. Its contents are undefined.

        A GPU transfers such memory directly, so that `Queue.read` and `Queue.write` can overlap
        other work.
        """
        return pinned_array(self._session, shape, dtype)

    def queue(self, *, profile: bool = False) -> Queue:
        """A new queue, whose commands may overlap those of the others.

        They start after the work that is in the main queue by now. With `profile`, its events have
        times, as all have on a device that was opened with it.
        """
        options = ctypes.byref(sized("pinion_queue_options", profiles=profile))
        return Queue(
            self._session, new_handle(lib.pinion_queue_create, self._session.handle, options)
        )

    def record(self) -> contextlib.AbstractContextManager[Graph]:
        """A context manager that records a Graph: `with device.record() as graph:`.

        Within the block, this thread's launches, and its fills, copies, reads and writes of arrays,
        are recorded and do not run. Allocating and building take effect at once. Commands of a
        Queue, launches with a Ring, and `numpy` are refused.
        """
        return recording(self._session)

    def share(self, owner: object) -> SharedArray:
        """Lets kernels use another library's array in place.

        Launches run after the work that the owner has enqueued so far. Call `wait` before the owner
        uses the array again.
        """
        return SharedArray(self._session, owner)

    def empty_image(self, shape: Shape, dtype: DTypeLike, *, normalized: bool = False) -> Image:
        """A new image whose pixels are undefined. See Image for its shapes.

        The dtype is that of one channel. If integers are `normalized`, kernels see them as floats
        from 0 to 1, or from -1 to 1 if they are signed.
        """
        return Image(self._session, shape, dtype, normalized)

    def image(self, pixels: ArrayLike, *, normalized: bool = False) -> Image:
        """A new image with a copy of the pixels. See `empty_image`."""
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
        """A sampler, which says how a kernel reads an image.

        `normalized` coordinates run from 0 to 1. `addressing` says what lies beyond the edges:
        "none", "clamp", "clamp_to_edge", "repeat" or "mirrored_repeat". With `linear`, reads
        interpolate between pixels.
        """
        return Sampler(self._session, normalized, addressing, linear)

    def ring(self, count: int, dtype: DTypeLike, *, wraps_exactly: bool = False) -> Ring:
        """A new ring of `count` zeros.

        If it `wraps_exactly`, what leaves at one end always enters at the other, but the ring may
        have to be copied at each rotation.
        """
        return Ring(self._session, count, dtype, wraps_exactly)

    def halo(self, indices: ArrayLike) -> Halo:
        """A list of indices, to gather those elements of a ring or to scatter to them."""
        return Halo(self._session, indices)

    def wait(self, timeout: float | None = None) -> None:
        """Waits for the work of all queues, and raises the error of any command that failed.

        Raises TimeoutError if the work is not done after `timeout` seconds. It then goes on.
        """
        self._session.wait(timeout)

    def cancel(self) -> None:
        """Stops the launches so far. The next wait raises Error if any of them was unfinished.

        Only the emulator can. A work-group that has begun runs to its end, unless the device was
        opened with `check`.
        """
        check(lib.pinion_cancel(self._session.handle))

    def budget(self) -> Budget:
        """How much of the device's memory is in use, and how much is available."""
        budget = sized("pinion_budget")
        check(lib.pinion_device_get_budget(self._session.handle, ctypes.byref(budget)))
        return Budget(*(getattr(budget, name) for name in Budget._fields))

    def profile(self, *, reset: bool = False) -> dict[str, Timing]:
        """Waits, and gives the counts and times of the commands so far.

        The keys are the names of kernels, and words such as "read", "write", "copy", "fill" and
        "replay". With `reset`, the next profile starts from here.
        """
        self.wait()
        handle, count = self._session.handle, ctypes.c_size_t()
        check(lib.pinion_device_get_profile(handle, 0, None, ctypes.byref(count)))
        entries = (TYPES["pinion_profile_entry"] * count.value)()
        check(lib.pinion_device_get_profile(handle, len(entries), entries, None))
        if reset:
            check(lib.pinion_device_reset_profile(handle))
        return {text(e.tag): Timing(e.count, e.nanoseconds / 1e9) for e in entries if e.tag}

    @property
    def handle(self) -> int:
        """The `pi_device`."""
        return self._session.device

    @property
    def handles(self) -> tuple[Plugin, int, int, int]:
        """The plugin, and the `pi_device`, `pi_context` and main `pi_queue`, for raw calls."""
        session = self._session
        context = lib.pinion_device_get_context(session.handle)
        return session.plugin, session.device, context, lib.pinion_device_get_queue(session.handle)

    def close(self) -> None:
        """Waits for the work, and frees the memory that is kept for reuse.

        The device stays usable. Its context is released when the last object on it is collected.
        """
        self.wait()
        check(lib.pinion_device_trim(self._session.handle))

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
    check: bool | str = False,
) -> Device:
    """Opens the best device that suits, or raises Error with the reason why each does not.

    `selector` narrows the choice, as "cuda", "opencl:1" and "gpu" do; by default the variable
    PINION_DEVICE does. `doubles` and `images` ask for those features, and `memory` for that many
    bytes. With `by_local_rank`, the MPI ranks of one machine take its devices in turn. With
    `profile`, every command is timed. Each call gives a Device with a context of its own.

    With `check`, a fault in a kernel raises KernelError at the next wait. It is True for all
    checks, or a list such as "bounds,races". Only the emulator can check, so it is then the
    default device.
    """
    choice = sized(
        "pinion_choice",
        selector=None if selector is None else c_text(selector, "the selector"),
        needs_doubles=doubles,
        needs_images=images,
        needs_memory=min(max(memory, 0), SIZE_LIMIT),
        by_local_rank=by_local_rank,
    )
    with _manager(profile, "all" if check is True else check or "") as manager:
        return Device(new_handle(lib.pinion_choose, manager, ctypes.byref(choice)))
