"""Intel's plugin under our loader, and our OpenCL plugin over Intel's CPU driver."""

import json

import skips
from dpcpp import INTEL_DRIVER, PREFIX
from tools import BUILD, ToolTest


class Intel(ToolTest):
    def run_suite(self, *command):
        pinned = {"TEST_SKIPS": skips.LIST, "TEST_DEVICE": "intel"}
        output = self.run_tool(*command, **INTEL_DRIVER, **pinned).stdout
        counts = [line for line in output.splitlines() if line.startswith("# ")]
        print("", *counts, sep="\n", flush=True)
        return counts[-1]

    def test_our_loader_lists_their_plugin(self):
        plugins = f"{PREFIX}/lib/libpi_opencl.so:emulator"
        listing = self.run_tool(
            BUILD / "pinion", "ls", "--json", PINION_PLUGINS=plugins, **INTEL_DRIVER
        )
        theirs, ours = json.loads(listing.stdout)["plugins"]
        self.assertEqual((theirs["verdict"], theirs["version"]), ("loaded", "15.47.1"))
        self.assertEqual([device["platform"] for device in theirs["devices"]], ["Intel(R) OpenCL"])
        self.assertEqual(len(ours["devices"]), 1)

    def test_conformance_over_their_driver(self):
        self.assertIn("(Intel(R) OpenCL)", self.run_suite(BUILD / "test/conformance", "opencl"))

    def test_the_runtime_over_their_driver(self):
        self.assertIn("0 failed", self.run_suite(BUILD / "test/runtime", "opencl"))

    def test_their_driver_s_listed_faults(self):
        self.assertIn("1 passed", self.run_suite(BUILD / "test/driver_faults"))
