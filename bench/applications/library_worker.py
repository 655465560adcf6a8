"""Runs a library's rows on the one driver that it sees: library_worker.py MODULE DEVICE.

Each line of input is a request, and is answered by a line with a number.
"""

import importlib
import os
import statistics
import sys
import time
import warnings

from library_jobs import Job, Queue, pyopencl

CALLS_IN_A_TURN = 3
SECONDS_FOR_A_TURN = 0.1  # a slow job makes fewer calls


def time_call(job: Job, queue: Queue) -> float:
    job.reset()
    queue.finish()
    start = time.perf_counter()
    job.run()
    queue.finish()
    return time.perf_counter() - start


def time_turn(job: Job, queue: Queue) -> float:
    times: list[float] = []
    while len(times) < CALLS_IN_A_TURN and sum(times) < SECONDS_FOR_A_TURN:
        times.append(time_call(job, queue))
    return statistics.median(times)


def main(module: str, device_name: str) -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # a driver may print
    cl = pyopencl()
    warnings.simplefilter("ignore", cl.CompilerWarning)
    [device] = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    if device.name.strip() != device_name:
        sys.exit(f"the device is {device.name}, not {device_name}")
    context = cl.Context([device])  # on Intel's driver, a queue does not keep its context alive
    queue = cl.CommandQueue(context)
    for line in sys.stdin:
        match line.split():
            case "start", row:
                job = importlib.import_module(module).JOBS[row](queue)
                answer = time_call(job, queue)
            case ["time"]:
                answer = time_turn(job, queue)
            case ["check"]:
                answer = int(job.is_right())
        print(answer, file=answers, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
