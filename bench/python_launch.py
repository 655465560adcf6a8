"""Times launches from Python beside PyOpenCL's, on the first OpenCL device."""

import functools
import importlib
from collections.abc import Callable

import numpy as np
from python_rounds import compare, print_heading

import pinion

SOURCE = "kernel void k(float a, global float *x, global float *y) { *y += a * *x; }"
ROUNDS = 101

Launches = Callable[[int], None]


def ours() -> tuple[Launches, Callable[[], float]]:
    device = pinion.open("opencl:0")
    program = device.build(SOURCE)
    x, y = device.array([1], np.float32), device.zeros(1, np.float32)

    def run(count: int) -> None:
        for _ in range(count):
            program.k(2.0, x, y, grid=1)
        device.wait()

    return run, lambda: float(y.numpy()[0])


def peer() -> tuple[Launches, Callable[[], float]]:
    """At its fastest: the kernel is kept, and told its scalars' types."""
    cl = importlib.import_module("pyopencl")
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue, kernel = cl.CommandQueue(context), cl.Program(context, SOURCE).build().k
    kernel.set_scalar_arg_dtypes([np.float32, None, None])
    x, y = (cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.float32(v)) for v in (1, 0))

    def run(count: int) -> None:
        for _ in range(count):
            kernel(queue, (1,), None, 2.0, x, y)
        queue.finish()

    def result() -> float:
        host = np.empty(1, np.float32)
        cl.enqueue_copy(queue, host, y)
        return float(host[0])

    return run, result


def a_thousand(run: Launches, count: int) -> None:
    for _ in range(1000 // count):
        run(count)


def main() -> None:
    sides = ours(), peer()
    print_heading()
    for name, count in ("launch in a stream", 1000), ("launch and wait", 1):
        compare(name, [functools.partial(a_thousand, run, count) for run, _ in sides], ROUNDS, 1000)
    if sides[0][1]() != sides[1][1]():
        raise SystemExit("the two sides computed different results")


if __name__ == "__main__":
    main()
