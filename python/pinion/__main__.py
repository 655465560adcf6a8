"""The pinion command, which is a program beside the library."""

import os
import signal
import sys

from ._library import LIBRARY


def main() -> None:
    # Python ignores these, and a program under `pinion exec` would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execv(LIBRARY.with_name("pinion"), ["pinion", *sys.argv[1:]])


if __name__ == "__main__":
    main()
