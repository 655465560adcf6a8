"""Holding up a queue, so that its commands are sure to be pending."""

import contextlib
import ctypes

from pinion import pi


@contextlib.contextmanager
def held_up(device, queue):
    plugin, _, context, _ = device.handles
    gate = ctypes.c_void_p()
    plugin.check(plugin.pinionUserEventCreate(context, ctypes.byref(gate)))
    plugin.check(plugin.piEnqueueEventsWait(queue.handle, 1, ctypes.byref(gate), None))
    try:
        yield
    finally:
        plugin.check(plugin.piEventSetStatus(gate, pi.PI_EVENT_COMPLETE))
        plugin.check(plugin.piEventRelease(gate))
