"""What the rows of the libraries share. PyOpenCL makes their queue and their arrays."""

import importlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

Queue = Any
DeviceArray = Any


class Job(NamedTuple):
    run: Callable[[], object]  # enqueues the work
    result: Callable[[], NDArray[Any]]
    expected: NDArray[Any]
    tolerance: float = 0  # of each element, as a share of the largest
    reset: Callable[[], object] = lambda: None  # restores what `run` overwrites, and is not timed

    def is_right(self) -> bool:
        result = self.result()
        if not self.tolerance:
            return np.array_equal(result, self.expected)
        error = np.abs(result - self.expected).max()
        return bool(error <= self.tolerance * np.abs(self.expected).max())


Jobs = dict[str, Callable[[Queue], Job]]


def pyopencl(module: str = "") -> Any:
    return importlib.import_module(f"pyopencl.{module}".rstrip("."))


def to_device(queue: Queue, values: NDArray[Any]) -> DeviceArray:
    return pyopencl("array").to_device(queue, values)


def random_arrays(kind: DTypeLike, *shapes: int | tuple[int, ...]) -> list[NDArray[Any]]:
    """Between -1 and 1, and the same for every driver."""
    random = np.random.default_rng(1)
    return [random.uniform(-1, 1, shape).astype(kind) for shape in shapes]
