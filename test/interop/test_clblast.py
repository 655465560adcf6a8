"""CLBlast's tests, which hold each routine in each precision to the processor's BLAS."""

import re
from pathlib import Path

from application import TOOLS, ApplicationTest, in_parallel
from sample import sample

ROUTINES = sorted(
    path.name.removeprefix("clblast_test_") for path in Path("/usr/bin").glob("clblast_test_x*")
)
SHORT = ["xasum", "xaxpy", "xcopy"]  # a second or two each
CHECKED = [*SHORT, "xamax", "xdot", "xgemv", "xger", "xim2col", "xnrm2", "xomatcopy", "xtrsv"]
INTEL_DRIVER = {
    "OCL_ICD_VENDORS": TOOLS / "intel26/etc/OpenCL/vendors",
    "LD_LIBRARY_PATH": TOOLS / "intel26/lib",
}


def counts_in(output):
    """For each precision of a routine, such as SAXPY or iHAMAX, its passed and failed cases."""
    text = re.sub(r"\x1b\[\d*m", "", output)
    pattern = r"tests for the '(\w+)' routine.*?(\d+) test\(s\) passed.*?(\d+) test\(s\) failed"
    return {name: (int(good), int(bad)) for name, good, bad in re.findall(pattern, text, re.S)}


class CLBlast(ApplicationTest):
    def check_routine(self, routine, done):
        """In half precision some of the tests have a wrong reference, such as a NaN. So a test of
        halves may fail, but only if it fails on Intel's driver too."""
        counts = counts_in(done.stdout)
        failing = [name for name, (_, failed) in counts.items() if failed]
        self.assertEqual(done.returncode, int(bool(failing)), done.stdout[-3000:] + done.stderr)
        for name, (passed, failed) in counts.items():
            self.assertGreater(passed + failed, 0, name)
        for name in failing:
            self.assertRegex(name, "^i?H")
            peer = self.run_tool(f"clblast_test_{routine}", status=1, **INTEL_DRIVER)
            self.assertGreater(counts_in(peer.stdout)[name][1], 0)
            print(f"# CLBlast: {name} fails, as it does on Intel's driver")
        return sum(passed for passed, _ in counts.values())

    def check(self, driver, routines):
        def run(routine):
            return self.execute(driver, f"clblast_test_{routine}", status=None)

        name, passed = self.device_name(driver), 0
        for routine, done in zip(routines, in_parallel(run, routines), strict=True):
            with self.subTest(routine):
                self.assertIn(f"Running on OpenCL device '{name}'", done.stdout)
                passed += self.check_routine(routine, done)
        self.assertGreater(passed, 0)
        print(f"# CLBlast on {driver}: {passed} cases of {len(routines)} routines pass")

    def test_on_the_emulator(self):
        self.assertEqual(len(ROUTINES), 50)
        self.check("emulator", sample("CLBlast's routines", ROUTINES, 2, among=SHORT))

    def test_checks_raise_no_false_alarm(self):
        def run(routine):
            command = f"clblast_test_{routine}"
            return self.execute("emulator", command, status=None, PINION_CHECK="all")

        routines = sample("checked routines", CHECKED, 1, among=SHORT)
        for routine, done in zip(routines, in_parallel(run, routines), strict=True):
            with self.subTest(routine):
                self.assertEqual(done.stderr, "")
                self.assertGreater(self.check_routine(routine, done), 0)

    def test_on_the_cuda_mock(self):
        self.check("cuda", sample("CLBlast's routines on the mock", SHORT, 1))
