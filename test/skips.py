"""Holds a run's skipped tests to the list in skips.txt. harness/skips.c does so for the C tests."""

import os
from pathlib import Path

# It is taken out of the environment, since the programs that a test starts have other skips.
LIST = os.environ.pop("TEST_SKIPS", "")


def listed_for(suite):
    """For each test that the list has under that suite, whether it must skip or only may."""
    listed, applies = {}, False
    for line in Path(LIST).read_text().splitlines():
        if line.startswith("["):
            applies = suite in line[1:-1].split("|")
        elif applies and line and not line.startswith("#"):
            listed[line.removesuffix(" ?")] = not line.endswith(" ?")
    return listed


def differences(suite, ran, skipped, is_whole=True):
    """`ran` includes `skipped`. Unless the run `is_whole`, a listed test need not be among them."""
    if not LIST:
        return []
    listed, found = listed_for(suite), []
    for name in sorted({*ran, *skipped, *listed}):
        if name in skipped and name not in listed:
            found.append(f"{name} was skipped, but is not listed")
        elif name in ran and name not in skipped and listed.get(name):
            found.append(f"{name} is listed, but was not skipped")
        elif name in listed and name not in ran and is_whole:
            found.append(f"{name} is listed, but there is no such test")
    return [f"{LIST}, under [{suite}]: {difference}" for difference in found]
