"""An open pinion_device, which each object on the device keeps open."""

import contextlib
import ctypes
import math
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from typing import Any

from ._library import CONSTANTS, TIMED_OUT, check, lib, sized, text
from .lifetime import closer_of
from .pi import Plugin

# At its event limit the library waits in the driver, where Ctrl-C cannot reach. So Python waits
# first, at a lower limit. The gap is for commands that take several steps, and for threads.
EVENT_LIMIT = 4096
WAIT_LIMIT = 4000
SLICE_MILLISECONDS = 50


def wait_in_slices(
    wait: Callable[[int, int], int], handle: int, timeout: float | None, what: str
) -> int:
    """The result of a C function that waits. Python handles signals between its short calls."""
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    while True:
        left = max(deadline - time.monotonic(), 0)
        if (result := wait(handle, math.ceil(min(1000 * left, SLICE_MILLISECONDS)))) != TIMED_OUT:
            return result
        if left == 0:
            raise TimeoutError(f"{what} is still at work after {timeout} s")


class Session:
    def __init__(self, handle: int) -> None:
        self.handle = handle
        self.borrowed: dict[object, Any] = {}  # memory of others, which commands may be using
        self._closer = closer_of(self)
        info = lib.pinion_device_get_info(handle).contents
        self.id = text(info.id)
        self.plugin = Plugin(info.plugin.contents)
        self.device: int = info.handle
        self._to_give_back: set[object] = set()  # keys of `borrowed` that no new launch can use
        self._transfers: dict[
            object, tuple[int, object]
        ] = {}  # by such keys: a pi_event, its owner
        self.recordings: dict[int, object] = {}  # the Graph that each thread is recording

    def _commands_in_flight(self) -> int:
        summary = sized("pinion_event_summary")
        lib.pinion_device_get_summary(self.handle, ctypes.byref(summary))
        count: int = summary.pending
        return count

    def recording(self) -> object | None:
        return self.recordings.get(threading.get_ident())

    def has_ended(self, event: int) -> bool:
        query = CONSTANTS["PI_EVENT_INFO_COMMAND_EXECUTION_STATUS"]
        status = self.plugin.query("piEventGetInfo", event, query)
        return int.from_bytes(status, "little", signed=True) <= CONSTANTS["PI_EVENT_COMPLETE"]

    def borrow_for(self, user: object, memory: object) -> None:
        """Keeps the memory until its user has been collected, and the work by then is done."""
        if len(self._to_give_back) >= WAIT_LIMIT:
            self.wait()
        key = object()
        self.borrowed[key] = memory
        weakref.finalize(user, self._give_back, key).atexit = False  # type: ignore[misc]

    @contextlib.contextmanager
    def borrowing(self, memory: object) -> Iterator[object]:
        """Keeps the memory until the work that the block enqueues has been waited for."""
        self.forget_ended_transfers()
        key = object()
        self.borrowed[key] = memory
        try:
            yield key
        finally:
            if key in self.borrowed:
                self._to_give_back.add(key)

    def note_transfer(self, key: object, event: int, owner: object) -> None:
        """Lets that entry of `borrowed` go once the event has ended, with no wait of the device."""
        self._transfers[key] = event, owner

    def forget_ended_transfers(self) -> None:
        for key, (event, _) in list(self._transfers.items()):
            if not self.has_ended(event):
                break
            self._forget(key)

    def _forget(self, key: object) -> None:
        self._to_give_back.discard(key)
        self._transfers.pop(key, None)
        self.borrowed.pop(key, None)

    def _give_back(self, key: object) -> None:
        """Drops that entry of `borrowed`: now, or after the next wait if work is in flight."""
        if self._commands_in_flight():
            self._to_give_back.add(key)
        else:
            self.borrowed.pop(key, None)

    def throttle(self) -> None:
        """Comes before an enqueue. Waits if too many commands, or arrays to give back, pile up."""
        if max(self._commands_in_flight(), len(self._to_give_back)) >= WAIT_LIMIT:
            self.wait()

    def submit(self, function: Callable[..., int], *arguments: object) -> None:
        """Calls a pinion_enqueue_ function for the main queue, or for this thread's recording."""
        self.throttle()
        check(function(None, *arguments))

    def wait(self, timeout: float | None = None) -> None:
        covered = self._to_give_back.copy()  # a later key may be for a launch that this wait misses
        result = wait_in_slices(lib.pinion_wait, self.handle, timeout, self.id)
        for key in covered:
            self._forget(key)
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
