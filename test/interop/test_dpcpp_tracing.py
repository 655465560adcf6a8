"""Tracing, with the real DPC++ runtime as the plugin's client."""

import json
import shutil

from dpcpp import PREFIX
from tools import BUILD, ToolTest


class Tracing(ToolTest):
    def test_the_calls_of_sycl_ls_are_traced(self):
        # DPC++ opens its plugins by name, in the real folder of its own library.
        shutil.copy(PREFIX / "lib/libsycl.so.7", self.folder)
        (self.folder / "libpi_opencl.so").symlink_to(BUILD / "libpi_emulator.so")
        settings = {"LD_PRELOAD": "./libsycl.so.7", "LD_LIBRARY_PATH": PREFIX / "lib"}
        done = self.run_tool(PREFIX / "bin/sycl-ls", PINION_TRACE="trace.json", **settings)
        self.assertIn("Pinion emulator", done.stdout)
        names = {event["name"] for event in json.loads((self.folder / "trace.json").read_text())}
        self.assertLessEqual({"piPlatformsGet", "piDeviceGetInfo", "piTearDown"}, names)
