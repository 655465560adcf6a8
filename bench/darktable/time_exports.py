"""Times darktable's first export and its second, on the emulator and on the driver that the
environment gives an OpenCL program: compare.py PINION."""

import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from export import LEAST_DECIBELS, LEAST_MODULES, Export, decibels, modules_on_device

WIDTH, HEIGHT = 1200, 800


class Timing(NamedTuple):
    seconds: float
    processor_seconds: float
    compilations: int  # by Pinion


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(prefix: list[str], folder: Path) -> list[Timing]:
    """Two exports, the first with every cache empty."""
    export = Export(folder, WIDTH, HEIGHT)
    settings = os.environ | {"XDG_CACHE_HOME": str(folder), "PINION_LOG": "build", "LC_ALL": "C"}
    settings.pop("PINION_CACHE_DIR", None)

    def run(command: list[str]) -> str:
        return subprocess.check_output(
            [*prefix, *command], stderr=subprocess.STDOUT, env=settings, text=True
        )

    name = re.findall("Device #0: (.*)", run(["clinfo", "--list"]))[0]
    run(export.command(None))
    reference = export.take_result()
    timings = []
    for _ in range(2):
        start, used = time.perf_counter(), processor_seconds()
        log = run(export.command(name))
        taken = time.perf_counter() - start, processor_seconds() - used
        timings.append(Timing(*taken, log.count("pinion-cc")))
        quality = decibels(export.take_result(), reference)
        if len(modules_on_device(log)) < LEAST_MODULES or quality < LEAST_DECIBELS:
            sys.exit(f"{log}\n{name} was not used, or its picture is wrong")
    return timings


def main(pinion: str) -> None:
    sides = []
    for prefix in [pinion, "exec", "--device", "emulator", "--"], []:
        with tempfile.TemporaryDirectory() as folder:
            sides.append(measure(prefix, Path(folder)))
    print(f"\n{'darktable':<32}{'emulator':>10}{'peer':>10}   ratio  (times in s)")
    for name, ours, theirs in zip(("first", "second"), *sides, strict=True):
        for label, a, b in (
            (f"{name} export", ours.seconds, theirs.seconds),
            ("  its processor time", ours.processor_seconds, theirs.processor_seconds),
        ):
            print(f"{label:<32}{a:10.1f}{b:10.1f}{a / b:8.2f}")
        print(f"{'  programs compiled':<32}{ours.compilations:10}")


if __name__ == "__main__":
    main(*sys.argv[1:])
