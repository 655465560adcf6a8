"""Times whole kernels from Python beside PyOpenCL's, on the first OpenCL device.

The driver does the same work for both sides, so a ratio above 1 is what Pinion's wait costs it.
"""

import importlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from python_rounds import compare, print_heading

import pinion

KERNELS = Path(__file__).parent / "cpu/kernels"
ROUNDS = 31


class Work(NamedTuple):
    """The kernel takes an output, then its inputs, all of the grid's size, and then the scalars."""

    name: str
    grid: tuple[int, ...]
    input_count: int
    scalars: tuple[np.generic, ...]

    def source(self) -> str:
        return (KERNELS / f"{self.name}.cl").read_text()

    def arrays(self) -> list[NDArray[np.float32]]:
        random = np.random.default_rng(1)
        return [random.random(self.grid, np.float32) for _ in range(1 + self.input_count)]


WORKS = (
    Work("black_scholes", (1 << 20,), 2, (np.float32(0.02), np.float32(0.3))),
    Work("saxpy", (1 << 24,), 2, (np.float32(2), np.int32(1 << 24))),
    Work("mandelbrot", (1024, 1024), 0, (np.float32(2.5 / 1024), np.int32(256))),
    Work("waves", (1 << 20,), 1, (np.int32(64),)),  # lasts for several slices of a wait
)


def time_work(work: Work, device: pinion.Device, cl: Any, queue: Any) -> None:
    hosts = work.arrays()
    kernel, arrays = device.build(work.source())[work.name], [device.array(x) for x in hosts]
    peer_kernel = cl.Kernel(cl.Program(queue.context, work.source()).build(), work.name)
    buffers = [cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=x) for x in hosts]

    def ours() -> None:
        kernel(*arrays, *work.scalars, grid=work.grid)
        device.wait()

    def peer() -> None:
        peer_kernel(queue, work.grid, None, *buffers, *work.scalars)
        queue.finish()

    compare(work.name, (ours, peer), ROUNDS, 1)
    cl.enqueue_copy(queue, hosts[0], buffers[0])
    if not np.allclose(arrays[0].numpy(), hosts[0], 1e-4, 1e-4):
        raise SystemExit(f"{work.name}: the two sides computed different results")


def main() -> None:
    cl = importlib.import_module("pyopencl")
    device = pinion.open("opencl:0")
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])  # Intel's queues do not hold it
    queue = cl.CommandQueue(context)
    print(f"\n{device.info.name}, driver {device.info.driver}", end="")
    print_heading()
    for work in WORKS:
        time_work(work, device, cl, queue)


if __name__ == "__main__":
    main()
