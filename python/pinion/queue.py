"""A pinion_device and its in-order queue. Each object on the device keeps it open."""

import contextlib
import ctypes
import itertools
import math
import time
from typing import Any

from ._library import TIMED_OUT, check, lib, sized, text
from .lifetime import closer_of
from .pi import Plugin

# At its event limit the library waits in the driver, where Ctrl-C cannot reach. So Python waits
# first, at a lower limit. The gap holds the launches between two looks at the library's count.
EVENT_LIMIT = 4096
WAIT_LIMIT = 4000
LAUNCHES_PER_LOOK = 64
SLICE_MILLISECONDS = 50


class Queue:
    def __init__(self, handle: int) -> None:
        self.handle = handle
        self.borrowed: dict[object, Any] = {}  # other libraries' memory, which kernels may be using
        self._closer = closer_of(self)
        info = lib.pinion_device_get_info(handle).contents
        self.id = text(info.id)
        self.plugin = Plugin(info.plugin.contents)
        self.device: int = info.handle
        # A launch calls `throttle` only if this gives True, since that costs more than the launch.
        self.is_throttle_due = itertools.cycle([True] + [False] * (LAUNCHES_PER_LOOK - 1)).__next__
        self._to_give_back: set[object] = set()  # keys of `borrowed` that no new launch can use

    def _commands_in_flight(self) -> int:
        summary = sized("pinion_event_summary")
        lib.pinion_device_get_summary(self.handle, ctypes.byref(summary))
        count: int = summary.pending
        return count

    def give_back(self, key: object) -> None:
        """Drops that entry of `borrowed`: now, or after the next wait if work is in flight."""
        if self._commands_in_flight():
            self._to_give_back.add(key)
        else:
            self.borrowed.pop(key, None)

    def throttle(self) -> None:
        """Comes before an enqueue. Waits if too many commands, or arrays to give back, pile up."""
        if max(self._commands_in_flight(), len(self._to_give_back)) >= WAIT_LIMIT:
            self.wait()

    def wait(self, timeout: float | None = None) -> None:
        """Waits in short slices, between which Python handles signals."""
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        covered = self._to_give_back.copy()  # a later key may be for a launch that this wait misses
        while True:
            left = max(deadline - time.monotonic(), 0)
            result = lib.pinion_wait(self.handle, math.ceil(min(1000 * left, SLICE_MILLISECONDS)))
            if result != TIMED_OUT:
                break
            if left == 0:
                raise TimeoutError(f"{self.id} is still at work after {timeout} s")
        for key in covered:
            self._to_give_back.discard(key)
            self.borrowed.pop(key, None)
        check(result)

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
