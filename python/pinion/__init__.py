"""One OpenCL C kernel, on whatever compute device the machine has."""

from . import pi
from .array import Array
from .device import Budget, Device, DeviceInfo, Timing, devices, open
from .errors import BuildError, Error, KernelError, OutOfMemoryError
from .graph import Graph
from .image import Image, Sampler
from .kernel import Kernel, Program
from .parameter import Local, Parameter
from .queue import Event, Queue
from .ring import Halo, Ring
from .sharing import SharedArray

__all__ = [
    "Array",
    "Budget",
    "BuildError",
    "Device",
    "DeviceInfo",
    "Error",
    "Event",
    "Graph",
    "Halo",
    "Image",
    "Kernel",
    "KernelError",
    "Local",
    "OutOfMemoryError",
    "Parameter",
    "Program",
    "Queue",
    "Ring",
    "Sampler",
    "SharedArray",
    "Timing",
    "devices",
    "open",
    "pi",
]
