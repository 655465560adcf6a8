"""What a device and everything on it share: its handle, and waiting for its work."""

import contextlib
import ctypes
import math
import time
from typing import Any

from ._library import TIMED_OUT, check, lib, text
from .lifetime import closer_of
from .pi import Plugin

# The library's own wait at its event limit cannot be interrupted, so this one comes first.
EVENT_LIMIT = 4096
LAUNCH_LIMIT = 4000
SLICE_MILLISECONDS = 50


class Queue:
    def __init__(self, handle: int) -> None:
        self.handle = handle
        self.lent: dict[object, Any] = {}  # others' memory, which kernels may be using
        self._closer = closer_of(self)
        info = lib.pinion_device_get_info(handle).contents
        self.id = text(info.id)
        self.plugin = Plugin(info.plugin.contents)
        self.device: int = info.handle
        self.launched = 0
        self.waited_for = 0  # of those launches
        self._returns: list[tuple[int, object]] = []  # keys of `lent`, each after a launch

    def give_back(self, key: object) -> None:
        """Drops what was lent under that key, once the launches so far have been waited for."""
        if self.launched > self.waited_for:
            self._returns.append((self.launched, key))
        else:
            self.lent.pop(key, None)

    def count_commands(self, count: int) -> None:
        """Comes before commands that are no launches, but count towards the event limit too."""
        if self.launched - self.waited_for >= LAUNCH_LIMIT:
            self.wait()
        self.launched += count

    def wait(self, timeout: float | None = None) -> None:
        """In slices, between which Python handles signals."""
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        launched = self.launched
        while True:
            left = max(deadline - time.monotonic(), 0)
            result = lib.pinion_wait(self.handle, math.ceil(min(1000 * left, SLICE_MILLISECONDS)))
            if result != TIMED_OUT:
                break
            if left == 0:
                raise TimeoutError(f"{self.id} is still at work after {timeout} s")
        self.waited_for = max(self.waited_for, launched)
        if self._returns:
            self._drop_returns(launched)
        check(result)

    def _drop_returns(self, launched: int) -> None:
        """Another thread may be doing the same, so each entry is looked at once it is taken."""
        with contextlib.suppress(IndexError):
            while (entry := self._returns.pop(0))[0] <= launched:
                self.lent.pop(entry[1], None)
            self._returns.insert(0, entry)

    def native_stream(self) -> int:
        plugin, stream = self.plugin, ctypes.c_size_t()
        queue = lib.pinion_device_get_queue(self.handle)
        plugin.check(plugin.piextQueueGetNativeHandle(queue, ctypes.byref(stream), None))
        return stream.value

    def follow(self, stream: int) -> None:
        """Orders all later work after what another library has put on a stream of the driver's."""
        plugin, theirs, end = self.plugin, ctypes.c_void_p(), ctypes.c_void_p()
        context = lib.pinion_device_get_context(self.handle)
        with contextlib.ExitStack() as held:
            plugin.check(
                plugin.piextQueueCreateWithNativeHandle(
                    stream, 0, context, self.device, False, None, ctypes.byref(theirs)
                )
            )
            held.callback(plugin.piQueueRelease, theirs)
            plugin.check(plugin.piEnqueueEventsWait(theirs, 0, None, ctypes.byref(end)))
            held.callback(plugin.piEventRelease, end)
            ours = lib.pinion_device_get_queue(self.handle)
            plugin.check(plugin.piEnqueueEventsWait(ours, 1, ctypes.byref(end), None))
