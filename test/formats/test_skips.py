"""The runners notice a run whose skips differ from the list, or that tests nothing."""

import sys

from tools import BUILD, ROOT, ToolTest

LIMITS = BUILD / "test/stress/limits"
SKIPPING, PASSING = "a_code_object_s_metadata_that_is_nested_without_end", "long_build_options"
PYTHON_TESTS = f"""
import unittest
class T(unittest.TestCase):
    def test_{SKIPPING}(self): self.skipTest("a reason")
    def test_{PASSING}(self): pass
"""
# The lines under the suite's heading, and the complaint about them.
CASES = [
    ([SKIPPING], None),
    ([f"{SKIPPING} ?", f"{PASSING} ?"], None),
    ([], f"{SKIPPING} was skipped, but is not listed"),
    ([SKIPPING, PASSING], f"{PASSING} is listed, but was not skipped"),
    ([SKIPPING, "gone ?"], "gone is listed, but there is no such test"),
]


class Skips(ToolTest):
    def check_cases(self, suite, prefix, *command, **settings):
        for lines, complaint in CASES:
            listed = "".join(f"{prefix}{line}\n" for line in lines)
            text = f"[{suite} too]\n{prefix}{SKIPPING}\n\n[other|{suite}]\n# A reason.\n{listed}"
            (self.folder / "list").write_text(text)
            with self.subTest(lines):
                status = 1 if complaint else 0
                done = self.run_tool(*command, status=status, TEST_SKIPS="list", **settings)
                self.assertIn(complaint or "", done.stderr)

    def test_of_a_c_program(self):
        self.check_cases("limits on it", "", LIMITS, "emulator", TEST_DEVICE="it")

    def test_of_a_folder_of_python_tests(self):
        (self.folder / "some").mkdir()
        (self.folder / "some/test_it.py").write_text(PYTHON_TESTS)
        runner = sys.executable, ROOT / "test/run_python_tests.py"
        self.check_cases("some", "T.test_", *runner, "some")

    def test_a_pattern_that_matches_no_test_fails(self):
        done = self.run_tool(LIMITS, "emulator", "*typo*", status=1)
        self.assertIn("no test matches '*typo*'", done.stderr)
