"""The tests of dpctl 0.22 and dpnp 0.20, whose wheels bring the SYCL runtime of 2026."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from dpcpp import PREFIX
from mocks import ForeignTest
from sample import QUICK, seed
from tools import BUILD

WHEELS = PREFIX.with_name("dpnp")
# Of dpnp's tests, which number about 100,000.
SHARE = 0.03
# These pass on Intel's driver, and cannot here.
EXCEPTIONS = {
    "test_sycl_context.py::test_context_multi_device": "it needs sub-devices",
    "test_sycl_usm.py::test_memory_copy_between_contexts": "it needs sub-devices",
}


class Dpnp(ForeignTest):
    def setUp(self):
        if QUICK:
            self.skipTest("dpnp is a large download")
        super().setUp()

    def outcomes(self, package, label, launcher, choice, **settings):
        """How each chosen test went, by its name."""
        [site] = WHEELS.glob("lib/python*/site-packages")
        record, tests = self.folder / label, site / package / "tests"
        pytest = sys.executable, "-m", "pytest", "-q", "--tb=line", "--rootdir", tests, tests
        pytest += "-p", "no:cacheprovider", "-p", "pytest_choice"
        self.run_tool(
            *("sh", "-c", '"$@" || [ $? = 1 ]', "sh", *launcher, *pytest),  # 1 if a test failed
            CHOICE=json.dumps(choice | {"outcomes": str(record)}),
            PYTHONPATH=f"{site}:{Path(__file__).parent}",
            LD_LIBRARY_PATH=WHEELS / "lib",
            **settings,
        )
        return dict(json.loads(line) for line in record.read_text().splitlines())

    def check(self, package, share, at_least):
        def run(half):
            choice = {"seed": seed(), "interval": [half * share / 2, (half + 1) * share / 2]}
            on_emulator = BUILD / "pinion", "exec", "--device", "emulator", "--"
            return self.outcomes(package, f"half {half}", on_emulator, choice)

        with ThreadPoolExecutor(2) as pool:
            ours = {name: how for part in pool.map(run, (0, 1)) for name, how in part.items()}
        passed = {name for name in ours if ours[name] == "passed"}
        failed = {name for name in ours if ours[name] == "failed"}
        print(f"# {package}: {len(passed)} pass, {len(failed)} fail; PINION_SAMPLE={seed()}")
        self.assertGreaterEqual(len(passed), at_least)
        self.assertEqual(passed & EXCEPTIONS.keys(), set())
        if unexpected := sorted(failed - EXCEPTIONS.keys()):
            intel = {"OCL_ICD_VENDORS": "/none", "OCL_ICD_FILENAMES": WHEELS / "lib/libintelocl.so"}
            theirs = self.outcomes(package, "Intel", (), {"names": unexpected}, **intel)
            self.assertEqual([name for name in unexpected if theirs[name] == "passed"], [])

    def test_dpctl_passes_what_it_passes_on_intel_s_driver(self):
        self.check("dpctl", 1, 1300)

    def test_so_does_a_sample_of_dpnp(self):
        self.check("dpnp", SHARE, 2000)
