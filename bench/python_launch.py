"""Times launches from Python beside PyOpenCL's, on the first OpenCL device."""

import importlib
import statistics
import time
from collections.abc import Callable

import numpy as np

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


def microseconds(run: Launches, count: int) -> float:
    start = time.perf_counter()
    for _ in range(1000 // count):
        run(count)
    return (time.perf_counter() - start) * 1e3


def main() -> None:
    sides = ours(), peer()
    print("\nours: pinion for Python\npeer: PyOpenCL")
    print(f"{'':26} {'ours (us)':>12} {'peer (us)':>12}   ratio")
    for name, count in ("launch in a stream", 1000), ("launch and wait", 1):
        rounds = []
        for turn in range(ROUNDS):
            times = {side: microseconds(sides[side][0], count) for side in (turn % 2, 1 - turn % 2)}
            rounds.append((times[0], times[1], times[0] / times[1]))
        medians = (statistics.median(column) for column in zip(*rounds, strict=True))
        print("{:26} {:12.3f} {:12.3f} {:7.2f}".format(name, *medians))
    if sides[0][1]() != sides[1][1]():
        raise SystemExit("the two sides computed different results")


if __name__ == "__main__":
    main()
