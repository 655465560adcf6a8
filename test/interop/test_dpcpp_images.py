"""Images that icpx really embeds, through our registry and program manager."""

from dpcpp import INTEL_DRIVER, PREFIX
from mocks import ForeignTest
from tools import BUILD, ROOT

SOURCES = ROOT / "test/interop/sycl"


class Images(ForeignTest):
    def test_a_constant_is_set_an_argument_eliminated_and_a_library_linked(self):
        self.run_tool("c++", "-std=c++20", "-c", f"-I{ROOT}/include", SOURCES / "registered.cpp")
        libraries = (f"-L{BUILD}", "-lpinion", f"-Wl,-rpath,{BUILD}:{PREFIX}/lib")
        icpx = (PREFIX / "bin/icpx", "-fsycl", "-O2", "-fsycl-device-lib-jit-link")
        self.run_tool(*icpx, SOURCES / "scale.cpp", "registered.o", *libraries)
        for plugin, settings in [
            ("emulator", {}),
            ("cuda", self.settings("cuda")),
            ("hip", self.settings("hip6")),
            ("opencl", INTEL_DRIVER),
            (PREFIX / "lib/libpi_opencl.so", INTEL_DRIVER),
        ]:
            with self.subTest(plugin):
                done = self.run_tool(
                    "./a.out", plugin, PINION_DEVICE_LIBRARIES=PREFIX / "lib", **settings
                )
                self.assertEqual(done.stdout, "1 parameter, libraries 2: 101 287\n")
