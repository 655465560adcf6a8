"""A library as an application: a process for each driver calls it, and they take turns."""

import importlib
import select
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from drivers import SECONDS_FOR_A_RUN, Driver, Failure
from measuring import Application, Result, Results, attempt, in_turn

WORKER = Path(__file__).resolve().with_name("library_worker.py")
ROUNDS = 7


class Worker:
    """Starts its process when asked something, and so again after a crash."""

    def __init__(self, module: str, driver: Driver) -> None:
        self.module, self.driver = module, driver
        self.process: subprocess.Popen[bytes] | None = None
        self.row: str | None = None

    def ask(self, request: str) -> float:
        self.process = self.process or subprocess.Popen(
            [sys.executable, "-B", WORKER, self.module, self.driver.device],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self.driver.environment,
        )
        requests, answers = self.process.stdin, self.process.stdout
        assert requests and answers
        requests.write(f"{request}\n".encode())
        is_ready = select.select([answers], [], [], SECONDS_FOR_A_RUN)[0]
        if is_ready and (answer := answers.readline()):
            return float(answer)
        self.close()
        raise Failure("fails" if is_ready else "hangs", f"at the request '{request}'")

    def start(self, row: str) -> float:
        """Returns the time of the row's first call, which builds its kernels."""
        seconds = self.ask(f"start {row}")
        self.row = row
        return self.checked(seconds)

    def time(self, row: str) -> float:
        if self.row != row:
            self.start(row)
        return self.ask("time")

    def checked(self, seconds: float) -> float:
        if not self.ask("check"):
            raise Failure("wrong", "against NumPy")
        return seconds

    def close(self) -> None:
        if self.process:
            with self.process:
                self.process.kill()
        self.process = self.row = None


class Library(Application):
    def __init__(self, name: str) -> None:
        self.name, self.module = name, f"{name}_jobs"
        self.rows = list(importlib.import_module(self.module).JOBS)

    def measure(self, rows: Sequence[str], drivers: Sequence[Driver]) -> Results:
        with ExitStack() as stack:
            workers = {
                driver: stack.enter_context(closing(Worker(self.module, driver)))
                for driver in drivers
            }
            return {row: self.measure_row(row, workers) for row in rows}

    def measure_row(self, row: str, workers: dict[Driver, Worker]) -> dict[str, Result]:
        results = in_turn(row, list(workers), ROUNDS, lambda driver: workers[driver].time(row))

        def check_again(driver: Driver) -> float:
            """A driver may have compiled a hot kernel anew since its first call."""
            return workers[driver].checked(float(results[driver.name]))

        for driver in workers:
            if not isinstance(results[driver.name], str):
                results[driver.name] = attempt(row, driver, check_again)
        return results

    def first_run(self, rows: Sequence[str], driver: Driver) -> float:
        with closing(Worker(self.module, driver)) as worker:
            return sum(map(worker.start, rows))
