"""Unmodified SYCL programs under DPC++ 2024.2 and 2025.3, through pinion exec."""

import os
import re
import signal
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import skips
from dpcpp import INTEL_DRIVER, PREFIX, PREFIX_2025
from mocks import ForeignTest, python_with_numpy, require
from sample import QUICK, sample
from tools import BUILD, ROOT

SOURCES = ROOT / "test/interop/sycl/programs"
OTHERS = [(path.stem, level) for path in sorted(SOURCES.glob("*.cpp")) for level in ("-O0", "-O2")]
OTHERS += [("kernels", "-g"), ("numbers", "-g")]
OTHERS.remove(OUTPUT := ("output", "-O2"))  # several tests need this one, so every sample has it
BUILDS = [*sample("SYCL builds", OTHERS, 1), OUTPUT]
BUILDS_2025 = [*sample("SYCL builds by DPC++ 2025", [*OTHERS, ("native", "-O2")], 1), OUTPUT]


def builds_of(*names):
    return [what for what in BUILDS if what[0] in names]


# What a driver lacks. Each must fail, and fail under DPC++'s own plugin too.
INTEL_GAPS = builds_of("idioms")  # SPV_KHR_bit_instructions
# A way to reach a program's variables, some group functions, and OpIAddCarry.
POCL_GAPS = builds_of("globals", "group_extensions", "idioms")

# What it miscompiles on some processors. Each may fail only where it does under DPC++'s own plugin.
INTEL_FAULTS = [
    ("group_extensions", "-O0"),  # a wrong ballot, in about half of the runs
    ("library", "-O2"),  # it crashes
]
POCL_FAULTS = [  # unoptimised code crashes, does not load or gives a wrong result
    *((name, "-O0") for name in ("bundles", "groups", "kernels", "output", "reductions")),
    ("kernels", "-g"),
]


LEAKY = {"MOCK_FORGIVES_LEAKS": 1}
FOR_AVX2 = "-Xsycl-target-backend=spir64_x86_64", "-march=avx2"


def in_parallel(function, items):
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(function, items))


class Programs:
    """The tests for each release, whose class gives the `prefix` of DPC++ and the `builds`."""

    @classmethod
    def setUpClass(cls):
        cls.programs = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        in_parallel(cls.build, cls.builds)

    @classmethod
    def build(cls, what):
        name, *options = what
        options += {"numbers": ["-fp-model=precise"], "native": ["-lOpenCL"]}.get(name, [])
        source = (SOURCES.parent if name in ("native", "faults") else SOURCES) / f"{name}.cpp"
        lib = cls.prefix / "lib"
        icpx = cls.prefix / "bin/icpx", "-fsycl", "-w", f"-L{lib}", f"-Wl,-rpath,{lib}"
        ahead_of_time = {  # which takes Intel's driver
            "PATH": f"{cls.prefix}/bin:{os.environ['PATH']}",
            "OCL_ICD_VENDORS": cls.prefix / "etc/OpenCL/vendors",
            "LD_LIBRARY_PATH": lib,
        }
        command = *icpx, source, *options, "-o", cls.path_of(what)
        subprocess.run(command, check=True, env=os.environ | ahead_of_time)
        return cls.path_of(what)

    @classmethod
    def path_of(cls, what):
        return cls.programs / "".join(what)

    def execute(self, device, *command, **settings):
        return self.run_tool(
            BUILD / "pinion", "exec", "--", *command, PINION_DEVICE=device, **settings
        )

    def attempt(self, *command, **settings):
        """What it prints, or None if it fails."""
        script = '"$@" && echo success || :'
        done = self.run_tool(
            "sh",
            "-c",
            script,
            "sh",
            *command,
            SYCL_DEVICE_ALLOWLIST="BackendName:opencl",
            **settings,
        )
        self.assertNotIn("No device", done.stderr)
        return done.stdout if done.stdout.endswith("success\n") else None

    def check_all(self, label, device, gaps=(), faults=(), **settings):
        label = f"{self.title} on {label}"

        def run(what):
            theirs = [self.path_of(what)]
            ours = [BUILD / "pinion", "exec", "--device", device, *theirs]
            if what in gaps:
                for command in ours, theirs:
                    self.assertIsNone(self.attempt(*command, **settings), what)
                return f"{' '.join(what)}: skipped, since the driver lacks something for it\n"
            if what in faults:
                if text := self.attempt(*ours, **settings):
                    return text
                self.assertFalse(all(self.attempt(*theirs, **settings) for _ in range(25)), what)
                return f"{' '.join(what)}: skipped, since it fails under DPC++'s own plugin too\n"
            leaks = LEAKY if what[0] in self.leaky else {}
            return self.execute(device, self.path_of(what), **settings | leaks).stdout

        text = "".join(in_parallel(run, self.builds))
        self.assertIn("stream {3} -12 2.5 ff 1, 2 true\n", text)
        self.assertIn("printf -7 text 1.50 1099511627776 x\n", text)
        if any(name == "idioms" for name, _ in self.builds) and not gaps:
            self.assertIn("sizes 4   7\n", text)
        for skip in sorted(set(re.findall(".*: skipped.*", text))):
            print(f"# {label}: {skip}")
        print(f"# {label}: {text.count(': passed')} cases pass")
        ran = re.findall(r"^(\w+): (?:passed|skipped)", text, re.M)
        skipped = re.findall(r"^(\w+): skipped", text, re.M)
        self.assertEqual(skips.differences(label, ran, skipped, is_whole=False), [])

    def test_on_the_emulator(self):
        self.check_all("the emulator", "emulator")

    def test_on_the_cuda_mock(self):
        self.check_all("the CUDA mock", "cuda:1", **self.settings("cuda"))

    def test_on_the_hip_mock(self):
        self.check_all("the HIP mock", "hip", **self.settings("hip6"))

    def test_a_failed_assertion_ends_the_program_and_says_where(self):
        program = self.path_of(OUTPUT)
        done = self.execute("emulator", program, status=-signal.SIGABRT, FAIL_THE_ASSERTION=1)
        self.assertRegex(done.stderr, r"output.cpp:\d+.*global id: \[5,0,0\].*i\[0\] < limit")

    def test_checks_find_each_planted_fault_at_its_line(self):
        if QUICK:
            self.skipTest("it builds more programs")
        lines = (SOURCES.parent / "faults.cpp").read_text().splitlines()
        planted = {n: text.strip() for n, text in enumerate(lines, 1) if "// fault: " in text}
        for level in "-O0", "-O2":
            command = BUILD / "pinion", "exec", "--check", "--", self.build(("faults", "-g", level))
            reports = self.run_tool(*command, status=1).stderr.split("kernel '")[1:]
            self.assertEqual(len(reports), len(planted), reports)
            for report, (number, text) in zip(reports, planted.items(), strict=True):
                self.assertIn(text.partition("// fault: ")[2], report.splitlines()[0])
                self.assertRegex(report.splitlines()[1], rf"faults.cpp:{number}\b")
                self.assertIn(text, report)

    def test_checks_raise_no_false_alarm(self):
        for what in [OUTPUT] if QUICK else self.builds:
            with self.subTest(what):
                self.execute("emulator", self.path_of(what), PINION_CHECK="all")

    def test_sycl_ls_shows_a_plugin_s_devices_or_the_chosen_one(self):
        command = self.prefix / "bin/sycl-ls", "--verbose"
        for device, count in ("cuda", 2), ("cuda:1", 1), ("emulator", 1):
            libraries = {"LD_LIBRARY_PATH": self.prefix / "lib"}
            settings = self.settings("cuda") | INTEL_DRIVER | libraries
            text = self.execute(device, *command, **settings).stdout
            self.assertIn("Platforms: 1\n", text)
            self.assertEqual(
                len(re.findall("Aspects.* fp64 .*usm_shared_allocations", text)), count
            )


class Sycl(Programs, ForeignTest):
    title, prefix, builds = "SYCL", PREFIX, BUILDS
    # DPC++ never releases a program that it links with one of its libraries, here for bfloat16.
    leaky = ("numbers",)

    def test_over_intel_s_driver(self):
        self.check_all("Intel's driver", "opencl", INTEL_GAPS, INTEL_FAULTS, **INTEL_DRIVER)

    def test_over_pocl(self):
        if QUICK:
            self.skipTest("PoCL 7.1 is a large download")
        self.check_all(
            "PoCL",
            "opencl",
            POCL_GAPS,
            POCL_FAULTS,
            OCL_ICD_VENDORS=PREFIX.parent / "pocl7/etc/OpenCL/vendors",
        )

    def test_ptxas_accepts_their_kernels(self):
        ptxas = require(self, "ptxas")
        for what in BUILDS:
            self.execute("emulator", self.path_of(what), "no case", SYCL_DUMP_IMAGES=1)
            for image in self.folder.glob("sycl_*.spv"):
                image.rename(self.folder / f"{''.join(what)}-{image.name}")

        def assemble(image):
            needs_library = b"__devicelib_ConvertBF16" in image.read_bytes()
            inputs = [image, PREFIX / "lib/libsycl-fallback-bfloat16.spv"][: 1 + needs_library]
            self.run_tool(BUILD / "pinion-cc", "--target", "sm_90", *inputs, "-o", f"{image}.ptx")
            self.run_tool(ptxas, "-arch=sm_90", f"{image}.ptx", "-o", f"{image}.cubin")

        self.assertGreaterEqual(len(in_parallel(assemble, self.folder.glob("*.spv"))), len(BUILDS))

    def test_the_folder_for_a_gpu_machine_runs_them(self):
        if QUICK:
            self.skipTest("it builds every program again")
        path = f"{os.environ['PATH']}:{Path(require(self, 'nvcc')).parent}"
        self.run_tool(ROOT / "test/gpu/pack/gather", BUILD, "packed", "", PREFIX, PATH=path)
        command = python_with_numpy(self), "packed/run", "sycl"
        self.run_tool(*command, **self.settings("cuda") | LEAKY)
        self.assertGreater((self.folder / "packed/log.txt").read_text().count(": passed"), 60)


class Sycl2025(Programs, ForeignTest):
    title, prefix, builds = "SYCL 2025", PREFIX_2025, BUILDS_2025
    # It never releases its samplers, nor the event of a copy on an in-order queue.
    leaky = ("images", "queues")

    def skip_if_quick(self):
        if QUICK:
            self.skipTest("it builds more programs")

    def test_through_debian_s_translator(self):
        translator = require(self, "llvm-spirv-15")
        self.check_all("translator 15", "emulator", PINION_SPIRV_TRANSLATOR=translator)

    def test_kernels_keep_their_source_lines(self):
        self.skip_if_quick()
        self.execute("emulator", self.path_of(("kernels", "-g")), PINION_EMULATOR_KEEP=self.folder)
        lines = self.run_tool("readelf", "--debug-dump=decodedline", *self.folder.glob("*.so"))
        self.assertRegex(lines.stdout, r"kernels.cpp +\d+ +0x")

    def test_spirv_is_preferred_to_code_for_intel_s_driver(self):
        self.skip_if_quick()
        program = self.build(("bundles", "-fsycl-targets=spir64_x86_64,spir64", *FOR_AVX2))
        done = self.execute("emulator", program)
        self.assertEqual((done.stdout.count(": passed"), done.stderr), (3, ""))

    def test_a_program_with_no_spirv_is_told_so(self):
        self.skip_if_quick()
        program = self.build(("globals", "-fsycl-targets=spir64_x86_64", *FOR_AVX2))
        done = self.execute("emulator", program, status=1)
        self.assertRegex(done.stderr, "only built ahead of time, for spir64_x86_64.* Add spir64")
        without_exec = {
            "OCL_ICD_FILENAMES": BUILD / "libpi_emulator.so",
            "OCL_ICD_VENDORS": BUILD / "libpi_emulator.so",
            "SYCL_DEVICE_ALLOWLIST": "BackendName:opencl",
        }
        done = self.run_tool(program, status=1, PINION_LOG="failures", **without_exec)
        self.assertIn("built ahead of time for Intel's driver", done.stderr)
