"""Forward complex transforms by clFFT, which writes a kernel for each length."""

import ctypes
from ctypes import byref, c_size_t, c_void_p
from functools import partial

import numpy as np
from library_jobs import Job, Jobs, Queue, random_arrays, to_device

FORWARD, OUT_OF_PLACE, PLANAR = -1, 2, 2


def call(name: str, *arguments: object) -> None:
    if status := ctypes.CDLL("libclFFT.so.2")[f"clfft{name}"](*arguments):
        raise RuntimeError(f"clfft{name} returned {status}")


def transform(batch: int, shape: tuple[int, ...], queue: Queue) -> Job:
    parts = random_arrays(np.float32, (batch, *shape), (batch, *shape))
    sources = [to_device(queue, part) for part in parts]
    targets = [to_device(queue, np.zeros_like(part)) for part in parts]
    plan, lengths = c_size_t(), (c_size_t * len(shape))(*reversed(shape))
    call("Setup", None)
    call("CreateDefaultPlan", byref(plan), c_void_p(queue.context.int_ptr), len(shape), lengths)
    call("SetPlanBatchSize", plan, c_size_t(batch))
    call("SetResultLocation", plan, OUT_OF_PLACE)
    # Intel's driver refuses the kernels for interleaved numbers, which mix pointer types.
    call("SetLayout", plan, PLANAR, PLANAR)

    def run() -> None:
        """The first call builds the plan's kernels."""
        queues = byref(c_void_p(queue.int_ptr))
        buffers = [(c_void_p * 2)(*(x.data.int_ptr for x in pair)) for pair in (sources, targets)]
        call("EnqueueTransform", plan, FORWARD, 1, queues, 0, None, None, *buffers, None)

    expected = np.fft.fftn(parts[0] + 1j * parts[1], axes=range(1, 1 + len(shape)))
    return Job(run, lambda: targets[0].get() + 1j * targets[1].get(), expected, 1e-5)


JOBS: Jobs = {
    "fft_1024": partial(transform, 2048, (1024,)),
    "fft_2d": partial(transform, 1, (1024, 1024)),
    "fft_1000": partial(transform, 2048, (1000,)),  # radices other than powers of two
}
