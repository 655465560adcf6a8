"""Times our kernels beside nvcc's on a GPU, and checks that the two give the same results.

Both are launched by the driver's own calls, on the same inputs, and take turns.
"""

import argparse
import ctypes
import functools
import struct
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack
from ctypes import c_float, c_int, c_void_p
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any, NamedTuple

import numpy as np
from cuda_driver import Driver
from numpy.typing import NDArray
from workloads import Workload, workloads

SOURCES = Path(__file__).resolve().parent.parent / "cpu/kernels"
GPU_GRID = struct.Struct("<3Q3Q3I3II4x")  # a pinion_gpu_grid


class Effort(NamedTuple):
    side: int
    turns: int
    launches: int  # in a turn


def launcher(
    driver: Driver, function: c_void_p, work: Workload, values: list[Any], is_ours: bool
) -> Callable[[], None]:
    """Our kernels take the further parameters that gpu_kernel.h describes."""
    grid, group = ((*sizes, 1, 1)[:3] for sizes in (work.grid, work.group))
    groups = [size // part for size, part in zip(grid, group, strict=True)]
    if is_ours:
        described = GPU_GRID.pack(0, 0, 0, *grid, *group, *groups, len(work.grid))
        values = values + [c_int(0)] * work.has_local_block
        values.append(ctypes.create_string_buffer(described))
    parameters = (c_void_p * len(values))(*map(ctypes.addressof, values))
    parameters.owners = values  # type: ignore[attr-defined]
    shared_size = 4 * group[0] * work.has_local_block
    arguments = function, *groups, *group, shared_size, None, parameters, None
    return functools.partial(driver.call, "cuLaunchKernel", *arguments)


def agree(ours: NDArray[Any], theirs: NDArray[Any], tolerance: float) -> bool:
    largest = float(np.abs(theirs).max())
    return largest > 0 and np.allclose(ours, theirs, rtol=0, atol=tolerance * largest)


def measure(
    driver: Driver, modules: tuple[c_void_p, c_void_p], name: str, work: Workload, effort: Effort
) -> tuple[float, float, bool]:
    """Our seconds, nvcc's, and whether the results agree."""
    with ExitStack() as buffers:

        def value_of(argument: NDArray[Any] | int | float) -> Any:
            if isinstance(argument, np.ndarray):
                return buffers.enter_context(driver.buffer(argument))
            return c_int(argument) if isinstance(argument, int) else c_float(argument)

        inputs = [value_of(argument) for argument in work.arguments]
        outputs, launches = [value_of(work.output) for _ in modules], []
        for module, output, is_ours in zip(modules, outputs, (True, False), strict=True):
            function = driver.ask(c_void_p, "cuModuleGetFunction", module, name.encode())
            launches.append(launcher(driver, function, work, [output, *inputs], is_ours))
        turns = [
            [driver.seconds(launch, effort.launches) for launch in launches]
            for _ in range(effort.turns)
        ]
        our_seconds, their_seconds = map(median, zip(*turns, strict=True))
        ours, theirs = (driver.read(output, work.output) for output in outputs)
        return our_seconds, their_seconds, agree(ours, theirs, work.tolerance)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler", help="pinion-cc")
    parser.add_argument("peer", type=Path, help="what nvcc made of kernels.cu")
    parser.add_argument("kernels", nargs="*", help="by default all")
    parser.add_argument("--small", action="store_true", help="sizes that suit a mock")
    return parser.parse_args()


def main() -> None:
    given = parse_arguments()
    effort = Effort(64, 1, 1) if given.small else Effort(4096, 9, 10)
    table, driver, ratios, wrong = workloads(effort.side), Driver(), [], []
    if unknown := set(given.kernels) - set(table):
        sys.exit(f"there is no kernel {', '.join(sorted(unknown))}")
    with driver.context(), driver.module(given.peer.read_bytes()) as peer:
        target = driver.architecture()
        print(
            f"{driver.name()}, {target}\n{'microseconds':<16}{'ours':>12}{'nvcc':>12}{'ratio':>8}"
        )
        for name in given.kernels or table:
            command = given.compiler, "--target", target, SOURCES / f"{name}.cl", "-o", "-"
            with driver.module(subprocess.check_output(command)) as module:
                ours, theirs, is_right = measure(driver, (module, peer), name, table[name], effort)
            ratios.append(ours / theirs)
            wrong += [] if is_right else [name]
            print(f"{name:<16}{ours * 1e6:12.1f}{theirs * 1e6:12.1f}{ratios[-1]:8.2f}", flush=True)
    print(f"{'geometric mean':<40}{geometric_mean(ratios):8.2f}")
    if wrong:
        sys.exit(f"our results differ from nvcc's in {', '.join(wrong)}")


if __name__ == "__main__":
    main()
