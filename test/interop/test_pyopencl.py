"""PyOpenCL's own tests, through the loader that its wheel brings."""

import sys
from xml.etree import ElementTree

import skips
from application import TOOLS, ApplicationTest, in_parallel
from sample import sample

FOLDER = TOOLS / "pyopencl"
PYTEST = sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "--rootdir", FOLDER
SETTINGS = {
    "PYTHONPATH": FOLDER / "wheels",
    "PYOPENCL_TEST": "0:0",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1,  # the wheels may hide the package that a plugin is in
}

# For each test function that fails, a pattern for its message.
FAILING = {
    # PyOpenCL has dropped the attribute. The test leaves images out on PoCL and Intel's driver.
    "test_get_info": "'Image' object has no attribute 'image'",
}
FILES = sorted(path.name for path in FOLDER.glob("test/test_*.py"))
# Those that take a few seconds.
SHORT = [
    "test_arrays_in_structs.py",
    "test_clmath.py",
    "test_clrandom.py",
    "test_enqueue_copy.py",
    "test_wrapper.py",
]
FOR_THE_MOCK = ["test_arrays_in_structs.py", "test_enqueue_copy.py", "test_wrapper.py"]


def function_of(case):
    return case.get("name").partition("[")[0]


class PyOpenCL(ApplicationTest):
    def check(self, driver, files):
        def run(file):
            report = self.folder / f"{file}.xml"
            command = *PYTEST, "--junitxml", report, FOLDER / "test" / file
            done = self.execute(driver, *command, status=None, **SETTINGS)
            self.assertIn(done.returncode, (0, 1), done.stdout[-3000:] + done.stderr[-3000:])
            return list(ElementTree.parse(report).iter("testcase"))

        cases = [case for part in in_parallel(run, files) for case in part]
        self.assertTrue(any("on 'Pinion" in case.get("name") for case in cases))
        for case in cases:
            with self.subTest(case.get("name")):
                failures = "".join(part.text for part in case if part.tag in ("failure", "error"))
                self.assertRegex(failures, FAILING.get(function_of(case), r"\A\Z"))
        skipped = {function_of(case) for case in cases if case.find("skipped") is not None}
        label = f"PyOpenCL on {driver}"
        self.assertEqual(
            skips.differences(label, set(map(function_of, cases)), skipped, is_whole=False), []
        )
        print(f"# {label}: {sum(len(case) == 0 for case in cases)} of {len(cases)} tests pass")

    def test_on_the_emulator(self):
        self.assertEqual(len(FILES), 7)
        self.check("emulator", sample("PyOpenCL's files", FILES, 2, among=SHORT))

    def test_on_the_cuda_mock(self):
        self.check("cuda", sample("PyOpenCL's files on the mock", FOR_THE_MOCK, 1))
