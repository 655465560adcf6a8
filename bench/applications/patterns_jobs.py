"""The kernels of patterns.cl, which are ours, each with what NumPy makes of its input."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from library_jobs import Job, Jobs, Queue, pyopencl, random_arrays, to_device
from numpy.typing import NDArray

SOURCE = Path(__file__).with_name("patterns.cl")
Size = tuple[int, ...]


def launch(
    queue: Queue,
    name: str,
    sizes: tuple[Size, Size | None],
    expected: NDArray[Any],
    inputs: Sequence[NDArray[Any] | int],
) -> Job:
    """The kernel takes its output first. `sizes` are the global and the local one."""
    kernel = getattr(pyopencl().Program(queue.context, SOURCE.read_text()).build(), name)
    output = to_device(queue, np.zeros_like(expected))
    arguments = [np.int32(x) if isinstance(x, int) else to_device(queue, x).data for x in inputs]
    run = partial(kernel, queue, *sizes, output.data, *arguments)
    return Job(run, output.get, expected, 0 if expected.dtype.kind == "i" else 1e-4)


def product(name: str, tile: int, group: Size | None, queue: Queue) -> Job:
    n = 768
    a, b = random_arrays(np.float32, (n, n), (n, n))
    return launch(queue, name, ((n // tile,) * 2, group), a @ b, [a, b, n])


def stencil_by_rows(queue: Queue) -> Job:
    n = 2000
    [a] = random_arrays(np.float32, (n, n))
    expected = np.pad((a[:-2, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:] + a[2:, 1:-1]) / 4, 1)
    return launch(queue, "stencil_by_rows", ((n, n), None), expected, [a, n])


def transpose(queue: Queue) -> Job:
    n = 2048
    [a] = random_arrays(np.float32, (n, n))
    return launch(queue, "transpose", ((n, n), (16, 16)), a.T.copy(), [a, n])


def nearest_centre(queue: Queue) -> Job:
    """The features are small integers, so that every driver's distances are exact."""
    n, count, features = 1 << 16, 16, 34
    points, centres = (
        np.round(8 * x) for x in random_arrays(np.float32, (n, features), (count, features))
    )
    distances = [((points - centre) ** 2).sum(1) for centre in centres]
    expected = np.argmin(distances, 0).astype(np.int32)
    inputs = points, centres, count, features
    return launch(queue, "nearest_centre", ((n,), None), expected, inputs)


def tree_walk(queue: Queue) -> Job:
    n, leaves = 1 << 16, 1 << 14
    keys, starts, lengths = random_arrays(np.float32, leaves, n, n)
    keys.sort()
    nodes = np.zeros(2 * leaves - 1, "f4, f4, i4, i4")
    nodes[leaves - 1 :] = [(key, key, -1, -1) for key in keys]
    for i in reversed(range(leaves - 1)):
        nodes[i] = nodes[2 * i + 1][0], nodes[2 * i + 2][1], 2 * i + 1, 2 * i + 2
    ends = starts + np.abs(lengths) / 512
    expected = np.searchsorted(keys, ends, "right") - np.searchsorted(keys, starts)
    inputs = nodes.view(np.int32), np.column_stack((starts, ends))
    return launch(queue, "tree_walk", ((n,), None), expected.astype(np.int32), inputs)


def local_fft(queue: Queue) -> Job:
    count = 2048
    points = random_arrays(np.float32, (count, 1024))[0].view(np.complex64)
    expected = np.fft.fft(points).astype(np.complex64)
    return launch(queue, "local_fft", ((count * 256,), (256,)), expected, [points])


def filter_float4(queue: Queue) -> Job:
    n, count = 1 << 19, 25
    pixels, weights = random_arrays(np.float32, (n + count, 4), count)
    expected = np.sum([weight * pixels[k : k + n] for k, weight in enumerate(weights)], 0)
    return launch(queue, "filter_float4", ((n,), None), expected, [pixels, weights, count])


JOBS: Jobs = {
    "product_float4": partial(product, "product_float4", 4, None),
    "product_float8": partial(product, "product_float8", 8, (8, 8)),
    "product_in_slices": partial(product, "product_in_slices", 4, (16, 16)),
    "product_by_rows": partial(product, "product_by_rows", 1, None),
    "stencil_by_rows": stencil_by_rows,
    "transpose": transpose,
    "nearest_centre": nearest_centre,
    "tree_walk": tree_walk,
    "local_fft": local_fft,
    "filter_float4": filter_float4,
}
