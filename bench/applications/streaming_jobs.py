"""Two kernels that only stream, and a plain copy by a thread on each core to hold them to."""

import ctypes
import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from library_jobs import Job, Jobs, Queue, pyopencl, to_device

LENGTH = 1 << 25  # floats in an array, which is then larger than most caches
SOURCE = """
kernel void copy(global float *a, global const float *b) {
    a[get_global_id(0)] = b[get_global_id(0)];
}
kernel void triad(global float *a, global const float *b, global const float *c) {
    const size_t i = get_global_id(0);
    a[i] = b[i] + 2 * c[i];
}
"""
BYTES_MOVED = {"memcpy": 8 * LENGTH, "copy": 8 * LENGTH, "triad": 12 * LENGTH}


def memcpy(_: Queue) -> Job:
    source = np.arange(LENGTH, dtype=np.float32)
    target = np.zeros_like(source)
    cores = len(os.sched_getaffinity(0))
    parts = zip(np.array_split(target, cores), np.array_split(source, cores), strict=True)
    copies = [(a.ctypes.data, b.ctypes.data, a.nbytes) for a, b in parts]
    pool = ThreadPoolExecutor(cores)  # ctypes lets go of the interpreter's lock

    def run() -> None:
        for copy in [pool.submit(ctypes.memmove, *arguments) for arguments in copies]:
            copy.result()

    return Job(run, lambda: target, source)


def stream(name: str, queue: Queue) -> Job:
    values = np.arange(LENGTH, dtype=np.float32)
    kernel = getattr(pyopencl().Program(queue.context, SOURCE).build(), name)
    target = to_device(queue, np.zeros_like(values))
    inputs = [to_device(queue, values).data for _ in range(kernel.num_args - 1)]
    run = partial(kernel, queue, (LENGTH,), None, target.data, *inputs)
    return Job(run, target.get, values if name == "copy" else 3 * values)


JOBS: Jobs = {"memcpy": memcpy, "copy": partial(stream, "copy"), "triad": partial(stream, "triad")}
