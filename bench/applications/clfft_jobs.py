"""Forward complex transforms by clFFT, which writes a kernel for each length."""

import ctypes
from ctypes import byref, c_size_t, c_void_p
from functools import partial

import numpy as np
from library_jobs import Job, Jobs, Queue, random_arrays, to_device

FORWARD, OUT_OF_PLACE = -1, 2


def call(name: str, *arguments: object) -> None:
    if status := ctypes.CDLL("libclFFT.so.2")[f"clfft{name}"](*arguments):
        raise RuntimeError(f"clfft{name} returned {status}")


def transform(batch: int, shape: tuple[int, ...], queue: Queue) -> Job:
    real, imaginary = random_arrays(np.float32, (batch, *shape), (batch, *shape))
    values = real + 1j * imaginary
    source, target = to_device(queue, values), to_device(queue, np.zeros_like(values))
    plan, lengths = c_size_t(), (c_size_t * len(shape))(*reversed(shape))
    call("Setup", None)
    call("CreateDefaultPlan", byref(plan), c_void_p(queue.context.int_ptr), len(shape), lengths)
    call("SetPlanBatchSize", plan, c_size_t(batch))
    call("SetResultLocation", plan, OUT_OF_PLACE)

    def run() -> None:
        """The first call builds the plan's kernels."""
        handles = queue, source.base_data, target.base_data
        queues, *buffers = (byref(c_void_p(one.int_ptr)) for one in handles)
        call("EnqueueTransform", plan, FORWARD, 1, queues, 0, None, None, *buffers, None)

    return Job(run, target.get, np.fft.fftn(values, axes=range(1, values.ndim)), 1e-5)


JOBS: Jobs = {
    "fft_1024": partial(transform, 2048, (1024,)),
    "fft_2d": partial(transform, 1, (1024, 1024)),
    "fft_1000": partial(transform, 2048, (1000,)),  # radices other than powers of two
}
