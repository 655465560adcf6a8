"""The arguments and grids with which the kernels of kernels.cu are timed."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

ROW, TILE = (256,), (16, 16)
ROUNDING = 1e-4


class Workload(NamedTuple):
    output: NDArray[Any]  # the first argument, as it starts
    arguments: list[NDArray[Any] | int | float]
    grid: tuple[int, ...]
    group: tuple[int, ...] = ROW
    tolerance: float = 0  # as a share of the largest result
    has_local_block: bool = False  # of a float for each work-item


def workloads(side: int) -> dict[str, Workload]:
    """Most have a work-item for each place in a square. `side` is a power of two, from 64."""
    items, half = side * side, side // 2
    few, bodies, terms = items // 16, max(items // 256, 256), side // 16
    random = np.random.default_rng(1)
    x, y = random.random((2, items), np.float32)
    pixels = random.integers(0, 32, items, np.uint8)
    starts = np.cumsum([0, *random.integers(4, 17, few)], dtype=np.int32)
    nearby = np.arange(items) // 10 + random.integers(0, 2000, items)
    columns = (nearby % few).astype(np.int32)
    out, square, product = np.zeros(items, np.float32), (side, side), (half, half)
    return {
        "binary_search": Workload(out, [starts, x, few], (items,)),
        "bitonic_sort": Workload(out[:few], [x], (few,), has_local_block=True),
        "black_scholes": Workload(out, [x, y, 0.02, 0.3], (items,), ROW, ROUNDING),
        "blend": Workload(out, [x, y, 0.3], (items // 4,), ROW, ROUNDING),
        "convolution": Workload(out, [x, y[:25], side, side, 2], square, TILE, ROUNDING),
        "histogram": Workload(out[:few], [x, items], (few,)),
        "mandelbrot": Workload(out, [2.5 / side, max(terms, 16)], square, TILE),
        "matrix_vector": Workload(out, [x, y, terms], (items // terms,), ROW, ROUNDING),
        "monte_carlo": Workload(out[:few], [terms], (few,)),
        "n_body": Workload(out, [x, bodies], (bodies,), ROW, ROUNDING),
        "nearest_centre": Workload(out[:few], [x, y, 8, 32], (few,), ROW, ROUNDING),
        "plain_product": Workload(out, [x, y, half], product, TILE, ROUNDING),
        "reduction": Workload(out, [x], (items,), has_local_block=True),
        "saxpy": Workload(out, [x, y, 2.0, items], (items,), ROW, ROUNDING),
        "scan": Workload(out, [x], (items,), has_local_block=True),
        "sobel": Workload(np.zeros_like(pixels), [pixels, side, side], (items,)),
        "sparse_product": Workload(out[:few], [starts, columns, x, y], (few,), ROW, ROUNDING),
        "stencil": Workload(out, [x, side, side], square, TILE, ROUNDING),
        "tiled_product": Workload(out, [x, y, half], product, TILE, ROUNDING),
        "transpose": Workload(out, [x, side], square, TILE),
        "waves": Workload(out[:few], [x, 8], (few,), ROW, ROUNDING),
    }
