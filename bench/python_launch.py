"""Times launches from Python beside PyOpenCL's, with both on the first OpenCL driver.

Under `pinion exec --device emulator` that is the emulator. Pinion reaches any other through its
OpenCL plugin.
"""

import functools
import importlib
from collections.abc import Callable

import numpy as np
from python_rounds import compare, print_heading

import pinion

SOURCE = "kernel void k(float a, global float *x, global float *y) { *y += a * *x; }"
ROUNDS = 101
LAUNCHES = 1000


class Ours:
    def __init__(self, selector: str) -> None:
        self.device = pinion.open(selector)
        self.kernel = self.device.build(SOURCE).k
        self.x, self.y = self.device.array([1], np.float32), self.device.zeros(1, np.float32)
        with self.device.record() as self.graph:
            for _ in range(LAUNCHES):
                self.kernel(2.0, self.x, self.y, grid=1)

    def run(self, count: int) -> None:
        kernel, x, y = self.kernel, self.x, self.y
        for _ in range(count):
            kernel(2.0, x, y, grid=1)
        self.device.wait()

    def replay(self) -> None:
        self.graph.replay()
        self.device.wait()

    def result(self) -> float:
        return float(self.y.item())


class Peer:
    """PyOpenCL at its fastest: the kernel is kept, and told its scalars' types."""

    def __init__(self) -> None:
        self.cl = cl = importlib.import_module("pyopencl")
        self.platform = cl.get_platforms()[0]
        context = cl.Context(self.platform.get_devices()[:1])
        self.queue, self.kernel = cl.CommandQueue(context), cl.Program(context, SOURCE).build().k
        self.kernel.set_scalar_arg_dtypes([np.float32, None, None])
        flags = cl.mem_flags.COPY_HOST_PTR
        self.x, self.y = (cl.Buffer(context, flags, hostbuf=np.float32(v)) for v in (1, 0))

    def run(self, count: int) -> None:
        kernel, queue, x, y = self.kernel, self.queue, self.x, self.y
        for _ in range(count):
            kernel(queue, (1,), None, 2.0, x, y)
        queue.finish()

    def result(self) -> float:
        host = np.empty(1, np.float32)
        self.cl.enqueue_copy(self.queue, host, self.y)
        return float(host[0])


def one_by_one(run: Callable[[int], None]) -> None:
    for _ in range(LAUNCHES):
        run(1)


def main() -> None:
    peer = Peer()
    ours = Ours("emulator" if "Pinion" in peer.platform.name else "opencl:0")
    streams = [functools.partial(run, LAUNCHES) for run in (ours.run, peer.run)]
    waits = [functools.partial(one_by_one, run) for run in (ours.run, peer.run)]
    print(f"\ndriver: {peer.platform.name}", end="")
    print_heading()
    compare("launch in a stream", streams, ROUNDS, LAUNCHES)
    compare("launch in a graph", [ours.replay, streams[1]], ROUNDS, LAUNCHES)
    compare("launch and wait", waits, ROUNDS, LAUNCHES)
    if ours.result() != peer.result():
        raise SystemExit("the two sides computed different results")


if __name__ == "__main__":
    main()
