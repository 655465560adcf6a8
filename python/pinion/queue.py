"""What a device and everything on it share: its handle, and waiting for its work."""

import atexit
import contextlib
import math
import time
import weakref

from ._library import TIMED_OUT, check, lib, owned, text
from .errors import Error
from .pi import Plugin

# The library's own wait at its event limit cannot be interrupted, so this one comes first.
EVENT_LIMIT = 4096
LAUNCH_LIMIT = 4000
SLICE_MILLISECONDS = 50


class Queue:
    def __init__(self, handle: int) -> None:
        self.handle = owned(self, lib.pinion_close, handle)
        info = lib.pinion_device_get_info(handle).contents
        self.id = text(info.id)
        self.plugin = Plugin(info.plugin.contents)
        self.device: int = info.handle
        self.launched = 0
        self.waited_for = 0  # of those launches
        self.shares = False  # whether kernels may use memory that Python owns
        self._kept: list[tuple[int, object]] = []
        _queues.add(self)

    def keep(self, owner: object) -> None:
        """Holds it until the launches so far have been waited for."""
        if self.launched > self.waited_for:
            self._kept.append((self.launched, owner))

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
        with contextlib.suppress(IndexError):
            while self._kept[0][0] <= launched:
                del self._kept[0]
        check(result)


_queues: "weakref.WeakSet[Queue]" = weakref.WeakSet()


@atexit.register
def _finish_shared_work() -> None:
    """Python is about to free arrays that kernels may still be using."""
    for queue in list(_queues):
        if queue.shares:
            with contextlib.suppress(Error):
                queue.wait()
