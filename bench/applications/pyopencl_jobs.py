"""The parallel algorithms that come with PyOpenCL. Making one builds its kernels, so that is left
to a job's first call, which is what a cold run times."""

from functools import cache

import numpy as np
from library_jobs import Job, Jobs, Queue, pyopencl, to_device
from numpy.typing import NDArray


def integers(count: int, limit: int) -> NDArray[np.int32]:
    return np.random.default_rng(1).integers(0, limit, count, np.int32)


def reduction(queue: Queue) -> Job:
    values = integers(1 << 23, 100)
    source, total = to_device(queue, values), to_device(queue, np.zeros((), np.int32))
    make = pyopencl("reduction").get_sum_kernel
    kernel = cache(lambda: make(queue.context, values.dtype, values.dtype))
    return Job(lambda: kernel()(source, out=total), total.get, np.array(values.sum()))


def scan(queue: Queue) -> Job:
    values = integers(1 << 22, 100)
    source, sums = to_device(queue, values), to_device(queue, np.zeros_like(values))
    make = pyopencl("scan").InclusiveScanKernel
    kernel = cache(lambda: make(queue.context, np.int32, "a + b", neutral="0"))
    return Job(lambda: kernel()(source, sums), sums.get, np.cumsum(values))


def radix_sort(queue: Queue, bits: int = 16) -> Job:
    values = integers(1 << 18, 1 << bits)
    source = to_device(queue, values)
    make = pyopencl("algorithm").RadixSort
    sort = cache(lambda: make(queue.context, "int *keys", "keys[i]", ["keys"]))
    latest = [source]

    def run() -> None:
        latest[:] = sort()(source, key_bits=bits)[0]

    return Job(run, lambda: latest[0].get(), np.sort(values))


def bitonic_sort(queue: Queue) -> Job:
    values = integers(1 << 18, 1 << 30)
    keys = to_device(queue, values)
    sort = pyopencl("bitonic_sort").BitonicSort(queue.context)
    return Job(lambda: sort(keys), keys.get, np.sort(values), reset=lambda: keys.set(values))


JOBS: Jobs = {job.__name__: job for job in (reduction, scan, radix_sort, bitonic_sort)}
