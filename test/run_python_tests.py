"""Runs the unittest tests of one folder, and counts them as the C tests do."""

import os
import sys
import unittest
from pathlib import Path

import skips


def name_of(test):
    """Such as Pack.test_runs. A subtest goes by the name of its test."""
    return getattr(test, "test_case", test).id().partition(".")[2]


def names_in(suite):
    if isinstance(suite, unittest.TestCase):
        return {name_of(suite)}
    return {name for part in suite for name in names_in(part)}


folder = Path(sys.argv[1])
suite = unittest.defaultTestLoader.discover(str(folder))
names = names_in(suite)
result = unittest.TextTestRunner(verbosity=2).run(suite)
failed, skipped = len(result.failures + result.errors), len(result.skipped)
for test, reason in result.skipped:
    print(f"# {folder.name}: skipped {test}: {reason}")
passed = result.testsRun - failed - skipped
print(f"# {folder.name}: {passed} passed, {failed} failed, {skipped} skipped")
label = folder.name + " --quick" * ("PINION_QUICK" in os.environ)
differences = skips.differences(label, names, {name_of(test) for test, _ in result.skipped})
for difference in differences:
    print(difference, file=sys.stderr)
sys.exit(0 if result.wasSuccessful() and result.testsRun and not differences else 1)
