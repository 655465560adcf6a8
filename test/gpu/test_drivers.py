"""The plugins and the real libraries, with no GPU; and drivers that are absent or lacking."""

import json
from pathlib import Path

from mocks import DriverTest, mock_path
from tools import BUILD

CUDA_STUB = Path("/usr/local/cuda/lib64/stubs/libcuda.so")
HIP_5 = Path("/usr/lib/x86_64-linux-gnu/libamdhip64.so.5")


class Drivers(DriverTest):
    def test_the_cuda_toolkit_s_stub(self):
        self.assertEqual(self.symbols_missing_from("cuda", CUDA_STUB), set())
        self.assertIn("the toolkit's stub", self.reason("cuda", CUDA_STUB))

    def test_hip_5(self):
        later = {"hipCreateSurfaceObject", "hipDestroySurfaceObject", "hipGetDevicePropertiesR0600"}
        self.assertEqual(self.symbols_missing_from("hip", HIP_5), later)
        self.check_no_amd_gpu(HIP_5, "5.2")

    def test_a_library_that_is_absent_or_no_driver(self):
        for vendor in ("cuda", "hip"):
            self.assertIn("DRIVER cannot be opened: libnone.so", self.reason(vendor, "libnone.so"))
            self.assertIn("libm.so.6 lacks", self.reason(vendor, "libm.so.6"))

    def test_a_missing_call_is_named(self):
        self.assertIn("lacks cuLaunchKernel", self.reason("cuda", mock_path(self, "cuda_broken")))

    def test_each_hip_layout_gives_the_architecture(self):
        for version in "567":
            mock = mock_path(self, f"hip{version}")
            listing = self.run_tool(
                BUILD / "pinion", "ls", "--json", PINION_PLUGINS="hip", PINION_HIP_DRIVER=mock
            )
            devices = json.loads(listing.stdout)["plugins"][0]["devices"]
            self.assertEqual([device["driver"] for device in devices], [f"{version}.2.1"] * 2)

    def test_steady_launches_allocate_nothing_and_record_few_events(self):
        if not (BUILD / "bench/bench_cuda").exists():
            self.skipTest("the CUDA benchmark was not built")
        idle = BUILD / "bench/libidle_cuda.so"
        counts = self.run_tool(BUILD / "bench/bench_cuda", "--counts-only", PINION_CUDA_DRIVER=idle)
        launches, allocated, created, recorded = (
            int(w) for w in counts.stdout.split() if w.isdigit()
        )
        self.assertEqual((allocated, created), (0, 0))
        self.assertLessEqual(recorded, launches / 64)
