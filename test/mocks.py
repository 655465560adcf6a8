"""What the Python tests of the GPU plugins share."""

import json
import os
import re
import shutil
from array import array
from pathlib import Path

from drivers import library_of, plugin_for, settings_for
from tools import BUILD, ToolTest

# Where ./dev puts NVIDIA's compilers on a machine that lacks them.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
TOOLS = Path(os.environ.get("PINION_DEV_TOOLS") or CACHE / "pinion-dev")
WHEEL = TOOLS / "nvcc/nvidia/cu13/bin"


def require(test, program):
    path = shutil.which(program) or shutil.which(program, path=f"/usr/local/cuda/bin:{WHEEL}")
    return path or test.skipTest(f"{program} is not installed")


def python_with_numpy(test):
    """That of ./dev, which has pytest too."""
    if not any(TOOLS.glob("linters/lib/*/site-packages/pytest")):
        test.skipTest("./dev has not installed NumPy and pytest")
    return TOOLS / "linters/bin/python"


def mock_path(test, name):
    path = library_of(name)
    return path if path.exists() else test.skipTest(f"the {name} mock was not built")


def plugin_path(test, name):
    path = BUILD / f"libpi_{name}.so"
    return path if path.exists() else test.skipTest(f"the {name} plugin was not built")


class ForeignTest(ToolTest):
    def settings(self, driver):
        """As `settings_for`. The test is skipped if the driver's plugin was not built."""
        plugin_path(self, plugin_for(driver))
        return settings_for(driver)

    def run_on(self, mock, image, kernel="mirror", variable="bias", status=0, **settings):
        """Runs test/gpu/foreign.c on an image, and gives its messages."""
        settings |= self.settings(mock)
        settings |= {"FOREIGN_IMAGE": image, "FOREIGN_KERNEL": kernel, "FOREIGN_VARIABLE": variable}
        program = BUILD / "test/gpu/foreign"
        return self.run_tool(program, plugin_for(mock), status=status, **settings).stderr

    def run_ptx(self, ptx, kernel, threads, words, status=0):
        """Launches one block on an array of 64-bit words. Gives those, and the finished process."""
        mock_path(self, "cuda")
        data = self.folder / "words"
        data.write_bytes(array("Q", [word % 2**64 for word in words]).tobytes())
        program = BUILD / "test/gpu/run_ptx"
        done = self.run_tool(program, ptx, kernel, threads, data, status=status)
        return array("Q", data.read_bytes()).tolist(), done


class DriverTest(ToolTest):
    def reason(self, vendor, driver):
        settings = {
            "PINION_PLUGINS": plugin_path(self, vendor),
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
        texts = self.run_tool("strings", plugin_path(self, vendor)).stdout
        wanted = set(re.findall(r"^(?:cu|hip|_Z\d+hip)[A-Z]\w+$", texts, re.MULTILINE))
        self.assertGreater(len(wanted), 50)
        exported = self.run_tool("nm", "-D", "--defined-only", library).stdout
        return wanted - set(re.findall(r" T (\w+)", exported))
