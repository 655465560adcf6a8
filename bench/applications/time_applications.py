"""Times other people's programs and libraries on the emulator, Intel's CPU driver and PoCL."""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path

import tables
from drivers import INTEL, OURS, POCL, Driver, open_driver
from libraries import Library
from measuring import Application, Results, in_turn
from programs import Clpeak, Darktable, Hashcat

APPLICATIONS: list[Application] = [
    Library("clblast"),
    Library("pyopencl"),
    Library("clfft"),
    Hashcat(),
    Darktable(),
    Clpeak(),
]
# These kernels are our own, so they are in none of the applications' means.
PATTERNS, STREAMING = Library("patterns"), Library("streaming")
ROWS = [f"{application.name}/{row}" for application in APPLICATIONS for row in application.rows]
# Nobody tunes on these, so they show whether a gain is general. A new row goes last, to keep them.
SET_ASIDE = ROWS[2::3]

Choice = dict[Application, list[str]]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("./dev bench applications", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="a row, an application, patterns or streaming")
    add("--list", action="store_true", help="name the rows, and run nothing")
    add("--tuned", action="store_true", help="leave out the rows that are set aside")
    add("--alone", action="store_true", help="leave out the peers")
    add("--cold", action="store_true", help="time first runs with empty caches, beside Intel's")
    add("--build", type=Path, default=Path("build"), help="the build folder to time")
    add("--caches", type=Path, default=Path("build/applications"), help="where kernels are kept")
    add("--tools", type=Path, required=True, help="the folder that has intel26 and pocl7")
    options = parser.parse_args()
    known = {name for row in ROWS for name in names_of(row)}
    known |= {PATTERNS.name, *PATTERNS.rows, STREAMING.name}
    if unknown := set(options.names) - known:
        parser.error(f"no row or application is called {', '.join(sorted(unknown))}; try --list")
    return options


def names_of(row: str) -> set[str]:
    return {row, *row.split("/")}


def choose(names: list[str], only_tuned: bool) -> Choice:
    def is_wanted(row: str) -> bool:
        is_named = not names or not names_of(row).isdisjoint(names)
        return is_named and not (only_tuned and row in SET_ASIDE)

    choice = {
        one: [row for row in one.rows if is_wanted(f"{one.name}/{row}")] for one in APPLICATIONS
    }
    return {application: rows for application, rows in choice.items() if rows}


def open_drivers(options: argparse.Namespace, peers: list[str], homes: Path) -> list[Driver]:
    folders = options.build.resolve(), options.tools.resolve(), homes.resolve()
    return [open_driver(name, *folders) for name in [OURS, *([] if options.alone else peers)]]


def time_rows(choice: Choice, options: argparse.Namespace) -> Results:
    drivers = open_drivers(options, [INTEL, POCL], options.caches)
    names = [driver.name for driver in drivers]
    for driver in drivers:
        print(f"- {driver.name}: {driver.device}")
    results: Results = {}
    if choice:
        tables.print_heading("Time (ms)", *names, "Ratio", "Set aside")
    for application, rows in choice.items():
        measured = application.measure(rows, drivers)
        part = {f"{application.name}/{row}": measured[row] for row in rows}
        tables.print_times(part, SET_ASIDE)
        results |= part
    tables.print_means(results, SET_ASIDE)
    wanted = set(options.names or (PATTERNS.name, STREAMING.name))
    if rows := [row for row in PATTERNS.rows if wanted & {PATTERNS.name, row}]:
        tables.print_heading("Our patterns (ms)", *names, "Ratio", "")
        patterns = PATTERNS.measure(rows, drivers)
        tables.print_times(patterns, ())
        results |= patterns
    if STREAMING.name in wanted:
        streams = STREAMING.measure(STREAMING.rows, drivers)
        tables.print_bandwidths(streams, names)
        results |= streams
    return results


def time_first_runs(choice: Choice, options: argparse.Namespace) -> Results:
    results: Results = {}
    for application, rows in choice.items():
        with tempfile.TemporaryDirectory() as homes:
            drivers = open_drivers(options, [INTEL], Path(homes))
            if not results:
                tables.print_heading("First run (s)", *(one.name for one in drivers), "Ratio")
            sides = in_turn(application.name, drivers, 1, partial(application.first_run, rows))
        ratio = tables.ratio(sides)
        tables.print_line(application.name, *map(tables.shown, (*sides.values(), ratio)))
        results[application.name] = sides
    return results


def main() -> None:
    options = parse_options()
    choice = choose(options.names, options.tuned)
    if options.list:
        for row in (f"{one.name}/{row}" for one, rows in choice.items() for row in rows):
            print(row + " (set aside)" * (row in SET_ASIDE))
        return
    results = (time_first_runs if options.cold else time_rows)(choice, options)
    if failed := [row for row, sides in results.items() if isinstance(sides[OURS], str)]:
        sys.exit(f"the emulator failed on {', '.join(failed)}")


if __name__ == "__main__":
    main()
