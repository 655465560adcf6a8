"""The programs, which time themselves."""

import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np
from drivers import Driver, Failure
from export import LEAST_DECIBELS, Export, decibels
from measuring import Application, Results, in_turn
from numpy.typing import NDArray


def seconds_for(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def find(pattern: str, log: str) -> re.Match[str]:
    if match := re.search(pattern, log):
        return match
    raise Failure("fails", f"{log[-2000:]}\nwhich lacks {pattern}")


class Hashcat(Application):
    """Its benchmark, which first tests each kernel on a known answer. A row is the time for a
    fixed number of hashes."""

    ROUNDS = 3
    # hashcat's number for the algorithm, and how many hashes.
    ALGORITHMS = {
        "md5": (0, 1e6),
        "sha256": (1400, 1e6),
        "sha1": (100, 1e6),
        "sha512": (1700, 1e6),
        "bcrypt": (3200, 10),
    }
    name, rows = "hashcat", list(ALGORITHMS)

    def time(self, row: str, driver: Driver) -> float:
        kind, count = self.ALGORITHMS[row]
        ignored = "--backend-ignore-cuda", "--backend-ignore-hip"
        log = driver.run("hashcat", "--benchmark", f"--hash-type={kind}", *ignored)
        if "self-test failed" in log:
            raise Failure("wrong", log)
        find(f"Device #1: {re.escape(driver.device)}", log)
        speed, unit = find(r"Speed\.#1\.+: +([1-9][\d.]*) ([kMG]?)H/s", log).groups()
        return count / (float(speed) * {"": 1, "k": 1e3, "M": 1e6, "G": 1e9}[unit])

    def measure(self, rows: Sequence[str], drivers: Sequence[Driver]) -> Results:
        return {row: in_turn(row, drivers, self.ROUNDS, partial(self.time, row)) for row in rows}

    def first_run(self, rows: Sequence[str], driver: Driver) -> float:
        return seconds_for(lambda: [self.time(row, driver) for row in rows])


class Darktable(Application):
    """The slowest modules of one export, whose picture is held to that of darktable's own code."""

    WIDTH, HEIGHT = 1200, 800
    ROUNDS = 3
    # What its log calls each module.
    LABELS = {
        "blurs": "blurs",
        "demosaic": "demosaic",
        "diffuse": "diffuse or sharpen",
        "hazeremoval": "haze removal",
        "bilat": "local contrast",
    }
    name, rows = "darktable", list(LABELS)

    def __init__(self) -> None:
        self.reference: NDArray[np.float32] | None = None

    def export(self, driver: Driver) -> tuple[float, str]:
        """Returns its time and its log."""
        export = Export(driver.home, self.WIDTH, self.HEIGHT)
        (driver.home / "out.pfm").unlink(missing_ok=True)  # left by an interrupted run
        if self.reference is None:
            driver.run(*export.command(None))
            self.reference = export.take_result()
        command = export.command(driver.device)
        start = time.perf_counter()
        log = driver.run(*command)
        seconds = time.perf_counter() - start
        find(f"profiling device 0 .'{re.escape(driver.device)}'", log)
        quality = decibels(export.take_result(), self.reference)
        if not quality >= LEAST_DECIBELS:
            raise Failure("wrong", f"{quality:.0f} dB against darktable's own code")
        return seconds, log

    def measure(self, rows: Sequence[str], drivers: Sequence[Driver]) -> Results:
        @cache
        def log_of(driver: Driver, turn: int) -> str | Failure:
            try:
                if turn == 0:
                    self.export(driver)  # fills the caches
                return self.export(driver)[1]
            except Failure as failure:
                return failure

        def time_module(row: str, turns: Counter[Driver], driver: Driver) -> float:
            """The rows share their exports."""
            log = log_of(driver, turns[driver])
            turns[driver] += 1
            if isinstance(log, Failure):
                raise log
            pattern = rf"took ([\d.]+) secs .* processed `{self.LABELS[row]}' on GPU"
            return float(find(pattern, log)[1])

        return {
            row: in_turn(row, drivers, self.ROUNDS, partial(time_module, row, Counter()))
            for row in rows
        }

    def first_run(self, rows: Sequence[str], driver: Driver) -> float:
        return self.export(driver)[0]


class Clpeak(Application):
    """A row is the time for 10^9 bytes or operations. clpeak checks no result."""

    ROUNDS = 3
    # The option for a test, and the type whose figure is taken from it.
    TESTS = {
        "float": ("--compute-sp", "float"),
        "float4": ("--compute-sp", "float4"),
        "double8": ("--compute-dp", "double8"),
        "bandwidth": ("--global-bandwidth", "float2"),
        "int": ("--compute-integer", "int"),
    }
    name, rows = "clpeak", list(TESTS)

    def time(self, row: str, driver: Driver) -> float:
        option, kind = self.TESTS[row]
        figure = rf"\b{kind} *: ([\d.]+)\n"
        log = driver.run("clpeak", option, until=figure)
        find(f"Device: {re.escape(driver.device)}", log)
        return 1 / float(find(figure, log)[1])

    def measure(self, rows: Sequence[str], drivers: Sequence[Driver]) -> Results:
        return {row: in_turn(row, drivers, self.ROUNDS, partial(self.time, row)) for row in rows}

    def first_run(self, rows: Sequence[str], driver: Driver) -> float:
        """Any test builds all the kernels, and this is the shortest."""
        return seconds_for(lambda: find(r"latency : \d", driver.run("clpeak", "--kernel-latency")))
