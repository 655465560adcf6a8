"""Checks OpenCL C's built-in functions on a device, against MPFR and exact integers.

It needs only Python, NumPy, the pinion package, declarations.txt and libmpfr.so.6 with its GMP.
"""

import argparse
import gc
import itertools
import random
import shlex
import subprocess
import sys
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import check_conversion  # noqa: F401
import check_geometric  # noqa: F401
import check_integer  # noqa: F401
import check_math  # noqa: F401
import check_memory  # noqa: F401
import check_relational  # noqa: F401
import numpy as np
from calls import CHECKS
from declarations import read_overloads
from inputs import Effort
from kernel import kernels_of, program_source

import pinion

IN_LANES, ALONE, AS_BUILT = "in lanes", "alone", "as built"
OVERLOADS_AT_A_TIME = 256


@dataclass
class Round:
    """Some overloads, built in one way. A `compiler` is a command line of pinion-cc."""

    mode: str
    overloads: set
    compiler: str | None = None
    calls: int = 0

    @property
    def title(self):
        return f"{self.mode} by {self.compiler}" if self.compiler else self.mode

    def faults(self, device, calls):
        kernels = list(kernels_of(call for call in calls if call.overload in self.overloads))
        if not kernels:
            return
        code = program_source(kernels, in_lanes=self.mode == IN_LANES)
        options = "-cl-std=CL3.0" + (" -cl-opt-disable" if self.mode == ALONE else "")
        if self.compiler:
            command = [*shlex.split(self.compiler), "--options", options, "-", "-o", "-"]
            code, options = subprocess.check_output(command, input=code.encode()), ""
        program = device.build(code, options)
        for i, kernel in enumerate(kernels):
            yield from kernel.faults(device, program[f"k{i}"])
            self.calls += kernel.count * len(kernel.calls)


def grouped(overloads, attribute):
    groups = itertools.groupby(overloads, lambda overload: getattr(overload, attribute))
    return [list(members) for _, members in groups]


def plan(overloads, is_emulator, given):
    """Lanes are slow to compile, and see vectors only as scalars, so they get a sample of them."""
    rng, families = random.Random(given.seed), grouped(overloads, "family")
    narrowest = {family[0] for family in families}
    sample = narrowest | {rng.choice(family[1:] or family) for family in families}
    if given.short:
        functions = grouped([family[0] for family in families], "function")
        narrowest = {o for each in functions for o in rng.sample(each, min(3, len(each)))}
        sample = narrowest | set(rng.sample(overloads, len(overloads) // 300))
    every = sample if given.short else set(overloads)
    rounds = [Round(AS_BUILT, every)]
    if is_emulator:
        rounds = [Round(ALONE, every), Round(IN_LANES, every if given.every else sample)]
    modes = [round.mode for round in rounds]
    return rounds + [Round(mode, narrowest, compiler) for compiler in given.also for mode in modes]


@np.errstate(all="ignore")
def count_faults(device, overloads, rounds, effort):
    """Prints them too. The rounds share each reference."""
    wanted, count = set().union(*(round.overloads for round in rounds)), 0
    waiting = (overload for overload in overloads if overload in wanted)
    while some := list(itertools.islice(waiting, OVERLOADS_AT_A_TIME)):
        calls = [CHECKS[overload.function](overload, effort) for overload in some]
        for round in rounds:
            for fault in round.faults(device, calls):
                print(f"{round.title}: {fault}", flush=True)
                count += 1
    return count


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    option, commands = parser.add_argument, {"action": "append", "default": [], "metavar": "CC"}
    option("names", nargs="*", help="such as sinpi or 'convert_int*'; by default all")
    option("--declarations", type=Path, required=True, help="a build's declarations.txt")
    option("--device", default="emulator", help="a selector")
    option("--also", **commands, help="run the narrowest forms as this pinion-cc builds them too")
    option("--short", action="store_true", help="a few overloads of each function")
    option("--every", action="store_true", help="every overload in lanes too")
    option("--cases", type=int, default=8192, help="how many random ones, beside the edges")
    option("--seed", type=int, default=1)
    return parser.parse_args()


def main():
    given = parse_arguments()
    declared = read_overloads(given.declarations.read_text())
    if missing := {overload.function for overload in declared} - set(CHECKS):
        sys.exit(f"there is no check for {', '.join(sorted(missing))}")
    if idle := set(CHECKS) - {overload.function for overload in declared}:
        sys.exit(f"there is no declaration of {', '.join(sorted(idle))}")
    names = {overload.name for overload in declared}
    chosen = set() if given.names else names
    for pattern in given.names:
        matches = {name for name in names if fnmatchcase(name, pattern)}
        chosen |= matches or sys.exit(f"no function that is swept matches '{pattern}'")
    overloads = [overload for overload in declared if overload.name in chosen]

    effort = Effort(given.cases, exhausts_16_bits=not given.short, seed=given.seed)
    with pinion.open(given.device) as device:
        rounds = plan(overloads, device.info.id.startswith("emulator"), given)
        faults = count_faults(device, overloads, rounds, effort)
        for round in rounds:
            print(f"{len(round.overloads):6,} overloads, {round.calls:11,} calls {round.title}")
        print(f"{len(chosen):,} names on {device.info.id}: {faults:,} faults")
    return faults != 0


if __name__ == "__main__":
    has_faults = main()
    gc.collect()  # a mock fails the process if anything of its own is left at exit
    sys.exit(has_faults)
