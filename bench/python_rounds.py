"""Timing Pinion's Python package and PyOpenCL in turn, and printing the medians."""

import statistics
import time
from collections.abc import Callable, Sequence


def _microseconds(run: Callable[[], None]) -> float:
    start = time.perf_counter()
    run()
    return (time.perf_counter() - start) * 1e6


def print_heading() -> None:
    print("\nours: pinion for Python\npeer: PyOpenCL")
    print(f"{'':26} {'ours (us)':>12} {'peer (us)':>12}   ratio")


def compare(name: str, sides: Sequence[Callable[[], None]], rounds: int, launches: int) -> None:
    """Prints a row. Ours is the first side, and each call of a side makes that many launches."""
    rows = []
    for turn in range(rounds):
        times = {side: _microseconds(sides[side]) / launches for side in (turn % 2, 1 - turn % 2)}
        rows.append((times[0], times[1], times[0] / times[1]))
    medians = (statistics.median(column) for column in zip(*rows, strict=True))
    print("{:26} {:12.3f} {:12.3f} {:7.2f}".format(name, *medians))
