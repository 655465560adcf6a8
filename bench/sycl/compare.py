"""Times one SYCL program on the emulator and on Intel's stack: compare.py TITLE PINION PROGRAM."""

import math
import os
import subprocess
import sys
import tempfile
import time
from statistics import geometric_mean, median

ROUNDS = 9


def measure(command: list[str], cache: str) -> dict[str, tuple[float, float]]:
    """Each row's microseconds and checksum. Each side has its own persistent cache turned on."""
    settings = {"PINION_CACHE_DIR": cache, "SYCL_CACHE_DIR": cache}
    if "exec" not in command:
        settings["SYCL_CACHE_PERSISTENT"] = "1"
    lines = subprocess.check_output(command, env=os.environ | settings, text=True).splitlines()
    start = time.perf_counter()
    subprocess.check_call([*command, "once"], env=os.environ | settings)
    rows = {"second start": (1e6 * (time.perf_counter() - start), 0.0)}
    for name, taken, checksum in (line.split(",") for line in lines):
        rows[name] = float(taken), float(checksum)
    return rows


def main(title: str, pinion: str, program: str) -> None:
    sides = [pinion, "exec", "--device", "emulator", "--", program], [program]
    with tempfile.TemporaryDirectory() as cache:
        rounds = [[measure(side, cache) for side in sides] for _ in range(ROUNDS)]
    print(f"\n{title:<24}{'emulator':>14}{'Intel':>14}   ratio  (times in us)")
    ratios = []
    for name in rounds[0][0]:
        if not all(math.isclose(a[name][1], b[name][1], rel_tol=1e-3) for a, b in rounds):
            sys.exit(f"the results of {name} differ")
        ours, theirs = (median(each[side][name][0] for each in rounds) for side in (0, 1))
        ratios.append(median(a[name][0] / b[name][0] for a, b in rounds))
        print(f"{name:<24}{ours:14.1f}{theirs:14.1f}{ratios[-1]:8.2f}")
    print(f"{'mean of the kernels':<52}{geometric_mean(ratios[2:]):8.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
