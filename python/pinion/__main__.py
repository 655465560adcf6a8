"""The pinion command, which is a program beside the library."""

import os
import sys

from ._library import LIBRARY


def main() -> None:
    os.execv(LIBRARY.with_name("pinion"), ["pinion", *sys.argv[1:]])


if __name__ == "__main__":
    main()
