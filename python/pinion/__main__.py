"""The commands pinion and pinion-cc, which are programs beside the library."""

import os
import signal
import sys

from ._library import LIBRARY


def run(program: str) -> None:
    # Python ignores these, and a program under `pinion exec` would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execv(LIBRARY.with_name(program), [program, *sys.argv[1:]])


def main() -> None:
    run("pinion")


def compiler() -> None:
    run("pinion-cc")


if __name__ == "__main__":
    main()
