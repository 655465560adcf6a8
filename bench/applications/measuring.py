"""What an application must offer, and timing the drivers on it in turn."""

import statistics
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from drivers import Driver, Failure

# Seconds, or in a word or two why there are none.
Result = float | str
# By row, and then by the driver's name.
Results = dict[str, dict[str, Result]]


class Application(ABC):
    name: str
    rows: Sequence[str]

    @abstractmethod
    def measure(self, rows: Sequence[str], drivers: Sequence[Driver]) -> Results:
        """Times those rows once their kernels are built."""

    @abstractmethod
    def first_run(self, rows: Sequence[str], driver: Driver) -> float:
        """Times a run that builds the kernels of those rows, and does little else."""


def attempt(what: str, driver: Driver, measure: Callable[[Driver], float]) -> Result:
    try:
        return measure(driver)
    except Failure as failure:
        print(f"{what} on {driver.name}:", *failure.args, file=sys.stderr)
        return str(failure.args[0])


def in_turn(
    what: str, drivers: Sequence[Driver], rounds: int, measure: Callable[[Driver], float]
) -> dict[str, Result]:
    """Each driver's median. Another goes first in each round, and one that fails drops out."""
    times: dict[str, list[float]] = {driver.name: [] for driver in drivers}
    failures: dict[str, Result] = {}
    for turn in range(rounds):
        first = turn % len(drivers)
        for driver in *drivers[first:], *drivers[:first]:
            if driver.name not in failures:
                result = attempt(what, driver, measure)
                if isinstance(result, str):
                    failures[driver.name] = result
                else:
                    times[driver.name].append(result)
    return {name: failures.get(name) or statistics.median(times[name]) for name in times}
