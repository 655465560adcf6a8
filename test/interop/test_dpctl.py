"""The tests of dpctl's arrays, whose kernels and host code are another project's SYCL."""

import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor

from dpcpp import PREFIX
from mocks import ForeignTest
from tools import BUILD

PACKAGES = PREFIX.parent / "dpctl"
TESTS = PACKAGES / "dpctl/tests"


class Dpctl(ForeignTest):
    def setUp(self):
        if "PINION_QUICK" in os.environ:
            self.skipTest("dpctl is a large download")
        super().setUp()

    def count_passes(self, device, files, **settings):
        pytest = sys.executable, "-m", "pytest", "-q", "--tb=line", "-p", "no:cacheprovider"
        pytest += ("--confcutdir", TESTS)
        settings |= {"PYTHONPATH": PACKAGES, "LD_LIBRARY_PATH": PREFIX / "lib"}

        def run(file):
            command = BUILD / "pinion", "exec", "--device", device, "--", *pytest, file
            return int(re.search(r"(\d+) passed", self.run_tool(*command, **settings).stdout)[1])

        with ThreadPoolExecutor(2) as pool:
            count = sum(pool.map(run, files))
        print(f"# dpctl on {device}: {count} tests pass")
        return count

    def test_all_on_the_emulator(self):
        patterns = "test_tensor_*.py", "test_usm_ndarray_*.py", "elementwise/test_*.py"
        files = [file for pattern in patterns for file in sorted(TESTS.glob(pattern))]
        self.assertGreater(self.count_passes("emulator", files), 10000)

    def test_some_on_the_mocks(self):
        files = TESTS / "test_usm_ndarray_unique.py", TESTS / "elementwise/test_exp.py"
        for device, mock in ("cuda:1", "cuda"), ("hip:0", "hip6"):
            # The process ends with dpctl's context and its programs still held.
            settings = self.settings(mock) | {"MOCK_FORGIVES_LEAKS": 1}
            self.assertGreater(self.count_passes(device, files, **settings), 100)
