"""Runs the unittest tests of one folder, and counts them as the C tests do."""

import sys
import unittest
from pathlib import Path

folder = Path(sys.argv[1])
result = unittest.TextTestRunner(verbosity=2).run(unittest.defaultTestLoader.discover(str(folder)))
failed, skipped = len(result.failures + result.errors), len(result.skipped)
for test, reason in result.skipped:
    print(f"# {folder.name}: skipped {test}: {reason}")
passed = result.testsRun - failed - skipped
print(f"# {folder.name}: {passed} passed, {failed} failed, {skipped} skipped")
sys.exit(0 if result.wasSuccessful() and result.testsRun else 1)
