"""piglit's OpenCL tests: its programs for the API, and its kernels under cl-program-tester."""

import re

import skips
from application import TOOLS, ApplicationTest, in_parallel
from sample import sample

FOLDER = TOOLS / "piglit/usr/lib/x86_64-linux-gnu/piglit"
TESTER = FOLDER / "bin/cl-program-tester"
PROGRAMS = sorted(
    path
    for kind in ("api", "custom", "program")
    for path in FOLDER.glob(f"bin/cl-{kind}-*")
    if path != TESTER
)
KERNELS = sorted(
    path
    for folder in ("tests/cl/program", "generated_tests/cl")
    for path in (FOLDER / folder).rglob("*")
    if path.suffix in (".cl", ".program_test")
)
COMPLAINT = re.compile(r"^Expecting .*|^(?!pinion:).*(?:\b[Ff]ailed\b| fatal error:).*", re.M)

# Where piglit expects what the specification does not ask for. Each of these tests must fail,
# and each of its complaints must match the pattern.
WRONG = {
    # It makes a kernel from a binary without building the program.
    "cl-api-create-program-with-binary": "CL_INVALID_PROGRAM_EXECUTABLE",
    # It asks a host queue for the size that only a device queue has.
    "cl-api-get-command-queue-info": "CL_QUEUE_SIZE",
    # It wants the version strings to say 1.1.
    "cl-api-get-device-info": "should contains 'OpenCL (C )?1.1'",
    # It expects a null platform to be refused, but the loader puts the default one in its place.
    "cl-api-get-extension-function-address-for-platform": "not a valid platform",
    # It expects no argument information without -cl-kernel-arg-info, but Pinion always has it.
    "cl-api-get-kernel-arg-info": "Trigger CL_KERNEL_ARG_INFO_NOT_AVAILABLE",
    # Its sub-buffer starts at byte 100, which CL_DEVICE_MEM_BASE_ADDR_ALIGN does not allow.
    "cl-custom-use-sub-buffer-in-kernel": r"clCreateSubBuffer\(\) failed",
    # Debian's package lacks the header that it includes.
    "include-directories.cl": "'include_test.h' file not found",
    # It expects -cl-denorms-are-zero to flush a denormal, but that option is only a hint.
    "amdgcn-f32-inline-immediates.cl": r"Expecting \S+ \(0x0\) .* got \S+ \(0x40\)",
}


class Piglit(ApplicationTest):
    def check(self, driver, paths):
        def run(path):
            command = [TESTER, path] if path.suffix else [path]
            return self.execute(driver, *command, status=None, LD_LIBRARY_PATH=FOLDER / "lib")

        results, platforms = {}, set()
        for path, done in zip(paths, in_parallel(run, paths), strict=True):
            with self.subTest(path.name):
                text = done.stdout + done.stderr
                [result] = re.findall(r'PIGLIT: {"result": "(\w+)"', text) or [done.returncode]
                results[path.name] = result
                if path.name in WRONG:
                    self.assertEqual(result, "fail", text[-3000:])
                    complaints = COMPLAINT.findall(text)
                    self.assertTrue(complaints, text[-3000:])
                    for complaint in complaints:
                        self.assertRegex(complaint, WRONG[path.name])
                else:
                    self.assertIn(result, ("pass", "skip"), text[-3000:])
                    self.assertEqual(done.returncode, 0, text[-3000:])
                platforms.update(re.findall("Platform: (.*)", text))
        self.assertEqual([name.split()[0] for name in platforms], ["Pinion"])
        skipped = {name for name, result in results.items() if result == "skip"}
        label = f"piglit on {driver}"
        self.assertEqual(skips.differences(label, results, skipped, is_whole=False), [])
        wrong = len(results.keys() & WRONG)
        print(f"# {label}: ran {len(paths)}; {len(skipped)} skip, and {wrong} fail as listed")

    def test_the_api(self):
        self.assertEqual(len(PROGRAMS), 51)
        self.check("emulator", sample("piglit's programs", PROGRAMS, 20))

    def test_the_api_on_the_cuda_mock(self):
        self.check("cuda", sample("piglit's programs on the mock", PROGRAMS, 10))

    def test_kernels(self):
        self.assertEqual(len(KERNELS), 661)
        self.assertLessEqual(set(WRONG), {path.name for path in PROGRAMS + KERNELS})
        self.check("emulator", sample("piglit's kernels", KERNELS, 40))
