"""An installed tree, after it has been moved; `pinion doctor`; and the minimal plugin."""

from manual import example_in
from mocks import require
from opencl_program import OpenClProgramTest
from tools import BUILD, ROOT, ToolTest

CMAKE = """cmake_minimum_required(VERSION 3.16)
project(twice C)
find_package(Pinion 0.1 REQUIRED)
add_executable(twice twice.c)
target_link_libraries(twice Pinion::pinion)
"""


class Installed(OpenClProgramTest):
    def setUp(self):
        super().setUp()
        self.run_tool(
            "meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", self.folder / "staged"
        )
        self.prefix = next((self.folder / "staged").rglob("bin")).parent.rename(
            self.folder / "moved"
        )
        (self.folder / "twice.c").write_text(example_in("README.md", "c"))

    def check_runs(self, program, **settings):
        done = self.run_tool(program, PINION_DEVICE="emulator", PINION_LOG="build", **settings)
        self.assertEqual(done.stdout, "2 4 6 8\n")
        self.assertIn(str(self.prefix), done.stderr)

    def test_pkg_config_and_the_command(self):
        folder = next(self.prefix.rglob("pkgconfig")).relative_to(self.folder)
        flags = self.run_tool("pkg-config", "--cflags", "--libs", "pinion", PKG_CONFIG_PATH=folder)
        self.run_tool("cc", "twice.c", *flags.stdout.split())
        self.check_runs("./a.out", LD_LIBRARY_PATH=self.folder / folder.parent)
        self.assertIn("[libpinion.so.0]", self.run_tool("readelf", "-d", "a.out").stdout)
        self.assertIn(
            str(self.prefix.parent / "moved"),
            self.run_tool(self.prefix / "bin/pinion", "ls", PINION_LOG="loader").stderr,
        )

    def test_opencl_programs_get_its_driver(self):
        pinion = self.prefix / "bin/pinion"
        done = self.run_tool(pinion, "exec", "--device=emulator", "--", "./platforms")
        self.assertEqual(done.stdout, "Pinion emulator: 1\n")
        self.assertIn(
            f"registers {self.prefix}/",
            self.run_tool(pinion, "icd", "install", "--folder=v").stdout,
        )
        self.assertIn("Pinion emulator", self.run_tool("./platforms", OCL_ICD_VENDORS="v").stdout)

    def test_cmake(self):
        (self.folder / "CMakeLists.txt").write_text(CMAKE)
        self.run_tool(require(self, "cmake"), "-B", "out", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.run_tool("cmake", "--build", "out")
        self.check_runs("out/twice")


class Doctor(ToolTest):
    def doctor(self, plugins, status, **settings):
        return self.run_tool(
            BUILD / "pinion", "doctor", status=status, PINION_PLUGINS=plugins, **settings
        ).stdout

    def test_a_kernel_runs_and_a_missing_driver_has_a_remedy(self):
        if not (BUILD / "libpi_opencl.so").exists():
            self.skipTest("the OpenCL plugin was not built")
        report = self.doctor("emulator:opencl", 0, OCL_ICD_VENDORS=self.folder)
        self.assertRegex(
            report, r"emulator:0 +works: .*\nopencl +no device: .*\n +to fix it: sudo apt"
        )
        self.assertIn("not loaded", self.doctor("gone", 1))

    def test_a_compiler_without_its_libraries_names_the_packages(self):
        compiler = self.folder / "cc"
        compiler.write_text("#!/bin/sh\necho libLLVM.so.19.1: cannot open >&2; exit 127")
        compiler.chmod(0o700)
        report = self.doctor("emulator", 1, PINION_CC=compiler)
        self.assertRegex(report, "(?s)FAILS: .*apt install libclang-cpp19 .*libLLVM")

    def test_the_loader_finds_the_minimal_plugin(self):
        self.run_tool(
            "cc",
            "-shared",
            "-fPIC",
            f"-I{ROOT}/include",
            ROOT / "examples/plugin.c",
            "-o",
            "libpi_minimal.so",
        )
        listing = self.run_tool(BUILD / "pinion", "ls", PINION_PLUGINS=self.folder).stdout
        self.assertRegex(listing, "minimal:0 +accelerator +Minimal device")
