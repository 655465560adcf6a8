"""A plugin for pytest that runs a part of another project's tests, and records how each went.

CHOICE is JSON. It has the file for the `outcomes`, and either the `names` of the tests, or a `seed`
and the `interval` of [0, 1) in which a test's hash must lie.
"""

import json
import os
import random

CHOICE = json.loads(os.environ["CHOICE"])


def is_chosen(name):
    if "names" in CHOICE:
        return name in CHOICE["names"]
    start, end = CHOICE["interval"]
    return start <= random.Random(f"{CHOICE['seed']} {name}").random() < end


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if is_chosen(item.nodeid)]


def pytest_runtest_logreport(report):
    if report.when == "call" or not report.passed:
        with open(CHOICE["outcomes"], "a") as file:
            print(json.dumps([report.nodeid, report.outcome]), file=file)
