"""The calls of NVIDIA's driver that time a kernel, on the first GPU's default stream."""

import ctypes
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import byref, c_float, c_int, c_size_t, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

COMPUTE_CAPABILITY = 75, 76  # the attributes for its major and minor number


class Driver:
    def __init__(self) -> None:
        self.library = ctypes.CDLL(os.environ.get("PINION_CUDA_DRIVER", "libcuda.so.1"))

    def call(self, name: str, *arguments: Any) -> None:
        if result := getattr(self.library, name)(*arguments):
            raise RuntimeError(f"{name} gave {result}")

    def ask(self, kind: Any, name: str, *arguments: Any) -> Any:
        """What a call leaves in its first parameter."""
        answer = kind()
        self.call(name, byref(answer), *arguments)
        return answer

    @contextmanager
    def owned(self, create: str, destroy: str, *arguments: Any) -> Iterator[c_void_p]:
        handle = self.ask(c_void_p, create, *arguments)
        yield handle
        self.call(destroy, handle)

    @contextmanager
    def context(self) -> Iterator[None]:
        self.call("cuInit", 0)
        self.call("cuCtxSetCurrent", self.ask(c_void_p, "cuDevicePrimaryCtxRetain", 0))
        yield
        self.call("cuCtxSetCurrent", None)
        self.call("cuDevicePrimaryCtxRelease_v2", 0)

    def name(self) -> str:
        return str(self.ask(ctypes.c_char * 256, "cuDeviceGetName", 256, 0).value.decode())

    def architecture(self) -> str:
        numbers = (self.ask(c_int, "cuDeviceGetAttribute", n, 0).value for n in COMPUTE_CAPABILITY)
        return "sm_{}{}".format(*numbers)

    @contextmanager
    def module(self, image: bytes) -> Iterator[c_void_p]:
        with self.owned("cuModuleLoadDataEx", "cuModuleUnload", image, 0, None, None) as module:
            yield module

    @contextmanager
    def buffer(self, values: NDArray[Any]) -> Iterator[c_void_p]:
        with self.owned("cuMemAlloc_v2", "cuMemFree_v2", c_size_t(values.nbytes)) as address:
            self.copy(address, c_void_p(values.ctypes.data), values.nbytes)
            yield address

    def copy(self, target: c_void_p, source: c_void_p, size: int) -> None:
        self.call("cuMemcpyAsync", target, source, c_size_t(size), None)
        self.call("cuStreamSynchronize", None)

    def read(self, address: c_void_p, like: NDArray[Any]) -> NDArray[Any]:
        values = np.empty_like(like)
        self.copy(c_void_p(values.ctypes.data), address, values.nbytes)
        return values

    def seconds(self, launch: Callable[[], None], count: int) -> float:
        """Of one launch among `count`. One more goes first, so that the GPU waits for no call."""
        event = "cuEventCreate", "cuEventDestroy_v2", 0
        with self.owned(*event) as start, self.owned(*event) as end:
            launch()
            self.call("cuEventRecord", start, None)
            for _ in range(count):
                launch()
            self.call("cuEventRecord", end, None)
            self.call("cuEventSynchronize", end)
            return float(self.ask(c_float, "cuEventElapsedTime", start, end).value) / 1000 / count
