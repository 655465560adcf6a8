"""What the Python tests of the GPU plugins share."""

import json
import os
import re
import shutil
from pathlib import Path

from tools import BUILD, ROOT, ToolTest

MOCKS = BUILD / "test/mock/gpu"
# Where ./dev puts NVIDIA's compilers on a machine that lacks them.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
WHEEL = Path(os.environ.get("PINION_DEV_TOOLS") or CACHE / "pinion-dev") / "nvcc/nvidia/cu13/bin"


def require(test, program):
    path = shutil.which(program) or shutil.which(program, path=f"/usr/local/cuda/bin:{WHEEL}")
    return path or test.skipTest(f"{program} is not installed")


def mock_path(test, name):
    path = MOCKS / f"lib{name}_mock.so"
    return path if path.exists() else test.skipTest(f"the {name} mock was not built")


def vendor_of(mock):
    return "cuda" if mock.startswith("cuda") else "hip"


class ForeignTest(ToolTest):
    def settings(self, mock):
        driver = f"PINION_{vendor_of(mock).upper()}_DRIVER"
        return {driver: mock_path(self, mock), "MOCK_TWINS": self.folder / "twins"}

    def with_twins(self, mock):
        """Settings under which the mock can run whatever the plugin builds."""
        compilers = {"PINION_CC": MOCKS / "twin-cc", "MOCK_CC": BUILD / "pinion-cc"}
        return self.settings(mock) | compilers

    def register(self, image, source, *options):
        self.run_tool(BUILD / "pinion-cc", *options, source, "-o", "twin.so")
        self.run_tool(MOCKS / "twin-cc", image, "twin.so", MOCK_TWINS=self.folder / "twins")

    def run_on(self, mock, image, kernel="mirror", variable="bias", twin_of=None, status=0):
        """Runs test/gpu/foreign.c on an image, and gives its messages."""
        settings = self.settings(mock)
        names = (f"-DKERNEL={kernel}", f"-DVARIABLE={variable}", "--options=-cl-std=CL2.0")
        self.register(twin_of or image, ROOT / "test/gpu/mirror.cl", *names)
        settings |= {"FOREIGN_IMAGE": image, "FOREIGN_KERNEL": kernel, "FOREIGN_VARIABLE": variable}
        program = BUILD / "test/gpu/foreign"
        return self.run_tool(program, vendor_of(mock), status=status, **settings).stderr


class DriverTest(ToolTest):
    def plugin(self, vendor):
        path = BUILD / f"libpi_{vendor}.so"
        return path if path.exists() else self.skipTest(f"the {vendor} plugin was not built")

    def reason(self, vendor, driver):
        settings = {
            "PINION_PLUGINS": self.plugin(vendor),
            f"PINION_{vendor.upper()}_DRIVER": driver,
        }
        if isinstance(driver, Path):
            settings["LD_LIBRARY_PATH"] = driver.parent  # for the C++ library that it came with
        [plugin] = json.loads(self.run_tool(BUILD / "pinion", "ls", "--json", **settings).stdout)[
            "plugins"
        ]
        self.assertEqual((plugin["verdict"], plugin["devices"]), ("loaded", []))
        return plugin["reason"]

    def check_no_amd_gpu(self, library, version):
        if Path("/dev/kfd").exists():
            self.skipTest("this machine may have an AMD GPU")
        self.assertRegex(self.reason("hip", library), f"no AMD GPU is visible.* HIP {version}")

    def symbols_missing_from(self, vendor, library):
        """Of the names that the plugin looks up."""
        if not library.exists():
            self.skipTest(f"{library} is not installed")
        texts = self.run_tool("strings", self.plugin(vendor)).stdout
        wanted = set(re.findall(r"^(?:cu|hip|_Z\d+hip)[A-Z]\w+$", texts, re.MULTILINE))
        self.assertGreater(len(wanted), 50)
        exported = self.run_tool("nm", "-D", "--defined-only", library).stdout
        return wanted - set(re.findall(r" T (\w+)", exported))
